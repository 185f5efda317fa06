"""How far each cell is from being a pick's, by rules of thumb about color and edges."""

from typing import NamedTuple

import numpy as np

from . import tuning
from .cells import CellGrid, plain_gaps
from .likeness import Floats, Numbers, PickBlend, Picks, best_blend, shade_place, squared

_RIVAL_BIN = np.array([[0.1], [0.008], [0.008]], np.float32)
_MOST_RIVALS = 10


class CellDistances(NamedTuple):
    """The arrays have a row for each pick or channel, and a column for each cell."""

    picks: Picks
    colors: Floats  # For two picks to share. Pooled only where rough, since it bends a gradient.
    places: Floats  # Pooled with those of the cells around.
    own: Floats  # By the cell's own color.
    near: Floats  # Pooled.
    wide: Floats  # As a highlight or deep shadow.
    off: Floats  # The plain difference from the pick.
    from_pick: Floats  # The sum of edges on the way from the pick's very color,
    from_shades: Floats  # and from its plain shades.
    ranks: Floats  # The least says which pick a cell is most like.
    result: Floats  # A cell that is nearer than 1 is the pick's.

    @classmethod
    def of(cls, grid: CellGrid, picks: Picks) -> "CellDistances":
        count, own = len(picks.stored), picks.distances(grid.places)
        pooled = grid.pooled(np.concatenate([np.minimum(own, tuning.POOL_CAP), grid.colors]))
        near = with_neighbors(own, pooled[:count])
        colors = with_neighbors(grid.colors, pooled[count:])
        places = shade_place(colors)
        off = _gaps(places, picks)
        # Pooling flattens a highlight, and with it a pick made there. A smooth cell needs none.
        seeds = np.minimum(off, _gaps(grid.places, picks) + tuning.SEED_SCATTER * grid.scatter)
        from_pick = _paths(grid, (seeds / tuning.SEED - 0.5) * 2, tuning.SPREAD, 1)
        apart = np.minimum(from_pick / tuning.SPREAD, 1)
        # Whatever lies around it, a pick's color is its own.
        spread = np.minimum(
            near * (tuning.JOINED + (tuning.APART - tuning.JOINED) * apart), own * 4
        )
        # Each paint then follows its shading into highlights and deep shadows.
        wide, growth = picks.distances(places, wide=True), _growth(picks)
        from_shades = _paths(grid, (spread - 0.6) * 4, growth, 3)
        grown = np.sqrt(np.square(from_shades / growth) + wide * wide)
        ranks = np.minimum(spread, grown + spread * 0.25)
        result = np.maximum(np.minimum(spread, grown), _rivalry(grid, picks, places, own))
        smooth = (2 - grid.scatter / tuning.BLEND_SCATTER).clip(0, 1)
        blended = colors + (grid.colors - colors) * smooth
        planes = blended, places, own, near, wide, off, from_pick, from_shades, ranks, result
        return cls(picks, *(each.reshape(len(each), -1) for each in planes))

    def blend(self, first: Numbers, at: Numbers | slice = slice(None)) -> PickBlend:
        """The cells `at`, each as a blend of its `first` pick with another."""
        joined = (2 - self.from_pick[:, at] * (2 / tuning.SPREAD)).clip(0, 1)
        colors = self.colors[:, at]
        return best_blend(self.picks, colors, shade_place(colors), first, joined)


def with_neighbors(own: Floats, pooled: Floats) -> Floats:
    return pooled * (1 - tuning.OWN) + own * tuning.OWN


def _gaps(places: Floats, picks: Picks) -> Floats:
    return np.stack([plain_gaps(places - pick[:, None, None]) for pick in picks.places.T])


def _paths(grid: CellGrid, starts: Floats, unit: Floats | float, most: float) -> Floats:
    """The least sums of edges and a start, which counts in `unit`s. None lies beyond `most`."""
    costs = np.maximum(starts, 0) * unit + (starts > most)
    return grid.path_costs(np.minimum(costs, 1), 1, tuning.STEP_FLOOR)


def _growth(picks: Picks) -> Floats:
    """A hue vouches for a shade across a slight edge. A gray has only the lack of edges."""
    saturations = np.linalg.norm(picks.places[1:], axis=0)[:, None, None]
    growth = tuning.GROWTH * np.square(saturations / tuning.GRAY_TINT)
    return np.asarray(growth.clip(tuning.GROWTH_GRAY, tuning.GROWTH))


def _rivalry(grid: CellGrid, picks: Picks, places: Floats, own: Floats) -> Floats:
    """The least distance of each cell from each pick: over 1 if it is a common, unpicked paint.

    Without this, one gap in an edge would let a pale color flood the white beside it.
    """
    others = own.min(axis=0) > tuning.RIVAL_FROM
    found, weights = places[:, others], grid.weights[others] / grid.weights.sum()
    bins = np.rint(found / _RIVAL_BIN).astype(np.intp) & 255
    _, which = np.unique(bins[0] | bins[1] << 8 | bins[2] << 16, return_inverse=True)
    sizes = np.bincount(which, weights)
    least = np.zeros_like(own)
    for number in np.argsort(-sizes)[: min((sizes > tuning.RIVAL_SHARE).sum(), _MOST_RIVALS)]:
        rival = found[:, which == number].mean(axis=1)
        at_risk = picks.distances(rival[:, None], wide=True)[:, 0] < 1 + tuning.FADE
        offsets = places - rival[:, None, None]
        offsets[0] *= tuning.RIVAL_LIGHTNESS
        gaps = np.sqrt(squared(offsets))
        near = gaps < 2 * tuning.RIVAL_SIZE
        for pick in np.flatnonzero(at_risk):
            plane, tint = least[pick], picks.places[1:, pick]
            # What has much the same tint as a pick may well be its shade.
            apart = float(np.linalg.norm(tint - rival[1:]))
            if apart > max(_RIVAL_BIN[1, 0], tuning.RIVAL_TINT * np.linalg.norm(tint)):
                size = min(apart / 2, tuning.RIVAL_SIZE)
                plane[near] = np.maximum(plane[near], 2 - gaps[near] / size)
    return least
