"""Divides colors wholly among some paints, to rank the paints and to list parts under them.

A color is taken for a blend of two paints, in some light. Every pair of paints offers its best
blend, and the offers are averaged with weights that fall steeply with their error.
"""

from itertools import combinations

import numpy as np

from ..arrays import Array
from ..color.spaces import stored

_FLARE = 0.25  # Added to the brightness that tints are divided by, since noise has none to spare.
_BRIGHTNESS = 0.35  # Brightness is mostly shading, so it counts for less than tint.
_AXES = np.array([[1 / 3] * 3, [0.816, -0.408, -0.408], [0.0, 0.707, -0.707]])
# What a blend costs, as a share of the squared gap between its paints. Half of this share at each
# end of the gap counts as the paint alone: a slightly darker gray is shaded, not part black.
_BRIGHTNESS_DOUBT = 0.45  # For paints that differ in brightness alone.
_LEAST_DOUBT = 0.002  # So that a paint wins over a blend that passes right through it.
_STEEPNESS = 4.0


def unmixed(colors: Array, paints: Array) -> Array:
    """The share of each paint (columns) in each color (rows). Both are linear RGB."""
    if len(paints) == 1:
        return np.ones((len(colors), 1))
    places, ends = _place(colors), _place(paints)
    shares = np.zeros((len(paints), len(colors)))
    for first, second in combinations(range(len(paints)), 2):
        gap, offset = ends[second] - ends[first], places - ends[first]
        length = gap @ gap + 1e-12
        doubt = length * (_LEAST_DOUBT + _BRIGHTNESS_DOUBT * (gap[0] ** 2 / length) ** 2)
        along = ((offset @ gap - doubt / 2) / (length - doubt)).clip(0, 1)
        error = ((offset - np.outer(along, gap)) ** 2).sum(axis=1) + doubt * along * (1 - along)
        weight = (error + 1e-8) ** -_STEEPNESS
        shares[first] += (1 - along) * weight
        shares[second] += along * weight
    # Dividing by brightness moved each blend toward its brighter paint. This undoes it.
    shares /= ends[:, :1] / _BRIGHTNESS + _FLARE
    return np.asarray(shares / shares.sum(axis=0)).T


def _place(colors: Array) -> Array:
    """Brightness and tint. Shading hardly changes the tint, and a soft edge is a straight line."""
    places = stored.on(colors) @ _AXES.T
    places[:, 1:] /= places[:, :1] + _FLARE
    return np.asarray(places * (_BRIGHTNESS, 1, 1))
