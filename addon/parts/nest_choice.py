"""Chooses which of a click's nested areas is meant: the one that is most like a whole thing.

No one strength of edge ends every thing. A panel's seam is fainter than a cloak's folds. So a small
network weighs clues about each area. `paints/tuning.py` says how to fit it again.
"""

from pathlib import Path

import numpy as np

from ..paints.clues import eased
from ..paints.likeness import Floats as Clues
from ..paints.weighing import fitted_network
from .arrays import Floats, Ints
from .nests import Nest

WEIGHTS = Path(__file__).with_name("weights.json")
_MOST_EDGE, _MOST_STEP = 0.15, 0.3
_FAINT = (0.004, 0.012, 0.03)  # Edges that a border may be too weak to count as.
_CLEAR = 0.04
_NO_JOIN = 30.0  # The cost of going on from the largest area.
_LEANING = 10.0  # How far Softness shifts the log odds for each step of e in size.


def level_odds(nest: Nest) -> Floats:
    leaning = _LEANING * np.log2(nest.pick.reach[0]) * np.log(nest.sums())
    return np.asarray(fitted_network(WEIGHTS).odds(area_clues(nest)) + leaning)


def area_clues(nest: Nest) -> Clues:
    """As (clues, areas)."""
    sizes = nest.sums()
    ends = nest.levels[nest.links.first], nest.levels[nest.links.second]
    inner, outer = np.minimum(*ends), np.maximum(*ends)
    edges = np.minimum(nest.links.edges, _MOST_EDGE)
    steps = np.minimum(nest.links.plain, _MOST_STEP)
    at = np.flatnonzero(inner < outer)
    clues = [
        *_of_growth(nest, sizes),
        *_of_border(nest, np.sqrt(sizes), inner[at], outer[at], edges[at], steps[at]),
        *_of_surface(nest, np.sqrt(sizes), outer, edges, steps),
        *_of_color(nest, sizes),
    ]
    return np.stack(np.broadcast_arrays(*clues), dtype=np.float32)


def _of_growth(nest: Nest, sizes: Floats) -> list[Floats]:
    """How large each area is, and what it takes to get to it and past it."""
    size, costs = np.log(sizes), np.log([*nest.costs, _NO_JOIN])
    growth = np.pad(np.diff(size), 1)
    of_all, of_reached = size - np.log(len(nest.levels)), size - size[-1]
    is_last = np.sign(of_reached) + 1
    return [size, of_all, of_reached, is_last, costs[:-1], costs[1:], growth[:-1], growth[1:]]


def _of_border(
    nest: Nest, sides: Floats, inner: Ints, outer: Ints, edges: Floats, steps: Floats
) -> list[Floats]:
    """How clear each area's outline is, above all where more of the clicked color lies beyond."""

    def along(values: Floats) -> Floats:
        return np.maximum(nest.sums(values, inner) - nest.sums(values, outer), 0)

    is_open = (outer < len(nest.costs)).astype(np.float32)
    length, opening = along(np.ones(len(inner))) + 1e-3, along(is_open)
    weak = [opening, *(along(is_open * np.exp(-edges / faint)) for faint in _FAINT)]
    return [
        eased(length / sides, 1),
        eased(along(edges) / length, 0.004),
        eased(along(steps) / length, 0.01),
        eased((along(is_open * edges) + _MOST_EDGE) / (opening + 1), 0.004),
        eased((along(is_open * steps) + _MOST_STEP) / (opening + 1), 0.01),
        eased(along(np.exp(-edges / _FAINT[1])) / sides, 0.1),
        *(eased(each / sides, 0.1) for each in weak),
        *(each / length for each in weak),
    ]


def _of_surface(
    nest: Nest, sides: Floats, levels: Ints, edges: Floats, steps: Floats
) -> list[Floats]:
    """How rough each area is inside, and how much of a line runs through it."""
    count = nest.sums(None, levels) + 1
    lines = (edges > _CLEAR).astype(np.float32)
    edge, step, line = (nest.sums(each, levels) / count for each in (edges, steps, lines))
    return [eased(edge, 0.002), eased(step, 0.004), eased(line * sides, 0.1)]


def _of_color(nest: Nest, sizes: Floats) -> list[Floats]:
    """How plainly each area is the clicked paint, and how much it varies."""
    places, pick = nest.grid.places.reshape(3, -1), nest.pick.places
    lightness, a, b = (
        np.maximum(nest.sums(each * each) / sizes - (nest.sums(each) / sizes) ** 2, 0)
        for each in places
    )
    return [
        nest.sums(nest.paint) / sizes,
        nest.sums(np.minimum(nest.wide, 2)) / sizes,
        eased(np.sqrt(lightness), 0.02),
        eased(np.sqrt(a + b), 0.004),
        pick[0],
        eased(np.hypot(pick[1], pick[2]), 0.02),
    ]
