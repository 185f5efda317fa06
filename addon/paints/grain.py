"""On a coarse surface, lets each cell go with those around it, or the grain would leave specks."""

import numpy as np

from . import tuning
from .cells import CellGrid
from .likeness import Floats, Mask, squared

_NEAREST, _FARTHEST = 0.4, 2.0  # A cell beyond these distances pulls no harder on its neighbors.


def evened(grid: CellGrid, distance: Floats, may_be_shade: Mask) -> Floats:
    """Each cell's distance from the picks. Only those that may be shades can come nearer."""
    say = (grid.scatter / tuning.GRAIN_COARSE - 1).clip(0, 1) * (1 - tuning.OWN)
    if not say.any():
        return distance
    own = np.log(distance.clip(_NEAREST, _FARTHEST))
    steps = _steps(grid.places, grid.scatter), _steps(grid.places.swapaxes(1, 2), grid.scatter.T)
    change = (grid.pooled_across(own[None], steps, tuning.GRAIN_CELLS)[0] - own) * say
    nearer = np.minimum(distance, _FARTHEST) * np.exp(change)
    farther = distance * np.exp(np.maximum(change, 0))
    return np.asarray(np.where((change < 0) & may_be_shade, nearer, farther))


def _steps(places: Floats, scatter: Floats) -> Floats:
    """Grain is light and shade. A step of tint is an edge on any surface."""
    offsets = np.diff(places, axis=1)
    offsets[0] /= np.minimum(scatter[1:], scatter[:-1]) * tuning.GRAIN_STEP
    offsets[1:] /= tuning.GRAIN_TINT
    return np.sqrt(squared(offsets))
