"""The nested areas around a click on an image, from one patch to all that its shades reach.

Areas join across their weakest borders first, and a border counts by its whole length. So each area
ends along edges that the image really has.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..graphs import components
from ..paints import tuning
from ..paints.cells import WALL, CellGrid
from ..paints.likeness import Picks
from ..paints.rules import with_neighbors
from .arrays import Flags, Floats, Ints, least_in_groups, lengths, rows_at, scattered
from .merging import BorderGraph, cheapest_joins, picked

_FIRST_LIMIT, _RISE = 0.03, 2.0  # What a join may cost at first, and how that rises by stages.
_ROUNDS = 8  # At most, in each stage.
_HASTY, _FEW = 0.3, 0.07  # A cheaper stage ends when a round joins less than this share.
_TIE = 0.02  # Keeps joins small first on a flat color, where they would all be free.
_GROWTH = 1.1  # Within a stage, an area that is not this much larger replaces the one before.


class CellLinks(NamedTuple):
    """Pairs of cells that touch, and the steps between them."""

    first: Ints
    second: Ints
    plain: Floats
    edges: Floats

    @classmethod
    def of(cls, grid: CellGrid, cells: Flags) -> "CellLinks":
        """Those with at least one of the `cells`."""
        numbers, found = np.arange(cells.size).reshape(cells.shape), []
        for lines, marks, steps in ((numbers, cells, grid.down), (numbers.T, cells.T, grid.right)):
            kept = marks[:-1] | marks[1:]
            found.append([each[kept] for each in (lines[:-1], lines[1:], *steps)])
        return cls(*map(np.concatenate, zip(*found, strict=True)))

    def inside(self, cells: Flags) -> "CellLinks":
        """Those that lead from one of the `cells` to another, and across no hole."""
        kept = np.flatnonzero(cells[self.first] & cells[self.second] & (self.plain < WALL))
        return CellLinks(self.first[kept], self.second[kept], self.plain[kept], self.edges[kept])


class Nest(NamedTuple):
    """The arrays have a value for each cell. The area of a level includes all lower ones."""

    grid: CellGrid
    pick: Picks
    links: CellLinks
    paint: Flags  # The plain shades of the clicked color.
    wide: Floats  # The distance from it, as a highlight or deep shadow.
    levels: Ints  # `len(costs)` outside all areas.
    costs: list[float]  # What it took to reach each level.

    @classmethod
    def of(cls, grid: CellGrid, pick: Picks, clicked: int) -> "Nest":
        own, wide = (pick.distances(grid.places, k)[0] for k in (False, True))
        near = with_neighbors(own, grid.pooled(np.minimum(own, tuning.POOL_CAP)[None])[0])
        paint = near < tuning.SPOT_NEAR
        paint.flat[clicked] = True
        shades = paint | (wide < tuning.SPOT_WIDE)
        links = CellLinks.of(grid, shades)
        open_links = links.inside(shades.ravel())
        pieces = components(paint.size, open_links.first, open_links.second)
        reached = pieces == pieces[clicked]
        graph, patches = _patches(grid, paint.ravel(), open_links.inside(reached), reached)
        levels, costs = _levels(graph, int(patches[reached[:clicked].sum()]), paint.size**0.5)
        of_cells = np.full(paint.size, len(costs))
        of_cells[reached] = levels[patches]
        return cls(grid, pick, links, paint.ravel(), wide.ravel(), of_cells, costs)

    def area(self, level: int) -> Flags:
        return np.asarray(self.levels <= level).reshape(self.grid.weights.shape)

    def sums(self, values: Floats | Flags | None = None, levels: Ints | None = None) -> Floats:
        """For each area, the sum over its cells, or over other things that have `levels`."""
        count = len(self.costs)
        found = np.bincount(self.levels if levels is None else levels, values, count)
        return np.cumsum(found[:count], dtype=np.float64)


def _patches(
    grid: CellGrid, paint: Flags, links: CellLinks, cells: Flags
) -> tuple[BorderGraph, Ints]:
    """The graph after each of the `cells` has joined its most like neighbor, and their patches."""
    numbers, places = np.cumsum(cells) - 1, grid.places.reshape(3, -1).compress(cells, axis=1)
    count = places.shape[1]
    nodes = np.stack([np.ones(count), *places, paint[cells], places[1] ** 2 + places[2] ** 2])
    borders = np.stack([np.ones(len(links.edges)), np.minimum(links.edges, tuning.SPOT_MOST_EDGE)])
    graph = BorderGraph(nodes.T, numbers[links.first], numbers[links.second], borders.T)
    ends, across = graph.both_ways
    steps = np.tile(links.plain + scattered(len(links.plain)), 2)
    likest = picked(across, least_in_groups(ends, steps, count))
    patches = components(count, np.arange(count), likest)
    return graph.joined(patches), patches


def _levels(graph: BorderGraph, clicked: int, side: float) -> tuple[Ints, list[float]]:
    """The level of each patch, and the cost of each level."""
    sizes = graph.areas
    owners: Ints = np.arange(len(sizes))
    levels, costs, begun = np.where(owners == clicked, 0, -1), [_FIRST_LIMIT], 0.0
    for groups, limit in _joins(graph, side * tuning.SPOT_SMALL):
        owners = groups[owners]
        inside = owners == owners[clicked]
        if (added := inside & (levels < 0)).any():
            size = float(sizes[inside].sum())
            if size >= begun * _GROWTH or limit > costs[-1]:
                costs.append(limit)
                begun = size
            levels[added] = len(costs) - 1
    return levels, costs


def _joins(graph: BorderGraph, small: float) -> Iterator[tuple[Ints, float]]:
    """Round by round until one area is left: the groups, and what a join was allowed to cost."""
    limit = _FIRST_LIMIT
    while len(graph.first):
        limit *= _RISE
        for _ in range(_ROUNDS):
            groups = cheapest_joins(graph, _costs(graph, small), limit)
            if not (gone := len(groups) - 1 - groups.max()):
                break
            yield groups, limit
            graph = graph.joined(groups)
            if limit < _HASTY and gone < _FEW * len(groups):
                break


def _costs(graph: BorderGraph, small: float) -> Floats:
    areas, one, other = graph.areas, graph.first, graph.second
    means = graph.nodes[:, 1:] / areas[:, None]
    gaps = rows_at(means[:, :4], one) - rows_at(means[:, :4], other)
    gaps[:, 0] *= tuning.SPOT_LIGHTNESS
    # Between mottled areas, a gap in tint means less.
    mottle = np.maximum(means[:, 4] - means[:, 1] ** 2 - means[:, 2] ** 2, 0) * areas
    both = areas[one] + areas[other]
    tint = lengths(gaps[:, :3]) / (tuning.SPOT_TINT + np.sqrt((mottle[one] + mottle[other]) / both))
    edge = graph.borders[:, 1] / graph.borders[:, 0] / tuning.SPOT_EDGE
    size = areas[one] * areas[other] / both
    discount = (size / (size + small)) ** tuning.SPOT_SMALL_POWER
    neck = np.maximum(np.sqrt(size) / graph.borders[:, 0] - 1, 0) * tuning.SPOT_NECK
    paint = abs(gaps[:, 3]) / tuning.SPOT_PAINT
    return np.asarray((edge + tint + paint + neck + _TIE) * discount)
