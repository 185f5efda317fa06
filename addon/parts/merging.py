"""Areas and their borders, and one round of joining them."""

from typing import NamedTuple, Self

import numpy as np

from .arrays import Floats, Ints, least_in_groups, rows_at, scattered, sums


class BorderGraph(NamedTuple):
    """Nodes and borders hold sums, so that joining is adding."""

    nodes: Floats  # The first column is the area.
    first: Ints
    second: Ints
    borders: Floats  # Columns after the third are steps from the first area to the second.

    @property
    def areas(self) -> Floats:
        return self.nodes[:, 0]

    @property
    def both_ways(self) -> tuple[Ints, Ints]:
        """Each border twice: the area on one side, and the one across it."""
        return np.append(self.first, self.second), np.append(self.second, self.first)

    def joined(self, groups: Ints) -> Self:
        count = int(groups.max()) + 1
        one, other = groups[self.first], groups[self.second]
        kept = one != other
        one, other, borders = one[kept], other[kept], rows_at(self.borders, np.flatnonzero(kept))
        borders[:, 3:] *= np.where(one > other, -1.0, 1.0)[:, None]
        keys = np.minimum(one, other) * count + np.maximum(one, other)
        keys, same = np.unique(keys, return_inverse=True)
        nodes = sums(groups, self.nodes, count)
        return type(self)(nodes, keys // count, keys % count, sums(same, borders, len(keys)))


def cheapest_joins(graph: BorderGraph, costs: Floats, limit: float) -> Ints:
    """A group for each area, as `joined` takes them. `costs` are those of the borders."""
    cheap = costs < limit
    one, other = graph.first[cheap], graph.second[cheap]
    ends, across = np.concatenate([one, other]), np.concatenate([other, one])
    best = least_in_groups(ends, np.tile(costs[cheap], 2), len(graph.nodes))
    return star_groups(graph, picked(across, best))


def picked(across: Ints, choices: Ints) -> Ints:
    """The neighbor that each node chose, or the node itself if it had no choice."""
    found = np.arange(len(choices))
    found[choices >= 0] = across[choices[choices >= 0]]
    return found


def star_groups(graph: BorderGraph, target: Ints) -> Ints:
    """Each node joins its target, if that is larger and is not leaving itself."""
    own = np.arange(len(target))
    sizes = graph.areas * (1 + scattered(len(own)))
    leaving = sizes[target] > sizes
    roots = np.where(leaving & ~leaving[target], target, own)
    return np.asarray((np.cumsum(roots == own) - 1)[roots])
