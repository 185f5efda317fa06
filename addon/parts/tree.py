"""Joins neighboring samples into ever larger areas, the cheapest joins first.

The tree's leaves are *patches*, a few cells each. Its level where the next join would cost more
than 1 holds the *regions*: connected areas that look like one thing.
"""

from dataclasses import dataclass

import numpy as np

from . import tuning
from .arrays import Floats, Ints, dots, least_in_groups, lengths, rows_at
from .merging import BorderGraph, cheapest_joins, picked, star_groups
from .model import Model
from .samples import Samples

_LIMITS = 1.3 ** np.arange(-9, 13)  # What a join may cost, stage by stage. One of them is 1.
_ROUNDS = 8  # At most, in each stage.
_PATCH_LIMIT = 0.3  # No dearer join is hidden inside a patch.
_LINKS_PER_STEP = 6  # Across the two borders of a strip, for each cell of its length.
_TIE = 0.02  # Keeps joins small first on a flat color, where they would all be free.


class AreaGraph(BorderGraph):
    """Nodes: area; and times area: the look, its square, and its grain.

    Borders: length; and times length: the toll, being a seam, and the step in look.
    """

    @property
    def looks(self) -> Floats:
        return self.nodes[:, 1:6] / self.nodes[:, :1]

    @property
    def variances(self) -> Floats:
        return np.maximum(self.nodes[:, 6:11] / self.nodes[:, :1] - self.looks**2, 0)

    def _on_both_sides(self, rows: Floats) -> Floats:
        return rows_at(rows, self.first) + rows_at(rows, self.second)

    def differences(self) -> Floats:
        """How strongly each border separates its two sides, whatever their size."""
        areas = self._on_both_sides(self.nodes[:, :1])
        scatter = self._on_both_sides(self.variances * self.nodes[:, :1])
        looks = self.looks
        gap = look_gaps(rows_at(looks, self.first), rows_at(looks, self.second), scatter / areas)
        # A step stands out against fine grain only: a gradient does not hide a sharp edge.
        grain = self._on_both_sides(self.nodes[:, 11:]) / areas
        step = lengths(self.borders[:, 3:] / np.sqrt(1 + tuning.GRAIN * grain**2))
        along = (tuning.BORDER_STEP * step + self.borders[:, 1]) / self.borders[:, 0]
        return np.asarray(tuning.MEAN_GAP * gap + along)

    def costs(self) -> Floats:
        size = 1 / (1 / self.areas[self.first] + 1 / self.areas[self.second])
        discount = (size / (size + tuning.SMALL)) ** tuning.SMALL_POWER
        floor = tuning.SMALL_ACROSS * self.borders[:, 2] / self.borders[:, 0]
        costs = (self.differences() + _TIE) * np.maximum(discount, floor)
        # Specks of light and shade belong to what is around them. A spot of another hue does not.
        tints, one, other = self.looks[:, 1:3], self.first, self.second
        spread = self.nodes[:, 12:14].sum(axis=1)
        noise = (spread[one] + spread[other]) / (self.areas[one] + self.areas[other])
        hue_gap = lengths(rows_at(tints, one) - rows_at(tints, other))
        hue_gap /= np.sqrt(1 + tuning.GRAIN * noise**2)
        return np.asarray(np.maximum(costs, tuning.OTHER_TINT * hue_gap * discount**0.4))


@dataclass(frozen=True, eq=False)
class MergeTree:
    patches: Ints  # Of each sample.
    graph: AreaGraph  # Of the patches.
    levels: Ints  # (levels, patches): what each patch belongs to, from itself upward.
    region_level: int

    @property
    def regions(self) -> Ints:
        """Of each patch."""
        return np.asarray(self.levels[self.region_level])


def look_gaps(looks: Floats, others: Floats, variances: Floats) -> Floats:
    """How much the mean looks of two areas differ, if they vary this much inside."""
    gaps = (looks - others) ** 2 / (1 + tuning.BUSY * variances)
    # Lightness is mostly shading, except between grays, which differ in nothing else.
    gray = np.minimum(grayness(looks), grayness(others))
    gaps[..., 0] *= (tuning.SHADING + (tuning.SHADING_GRAY - tuning.SHADING) * gray) ** 2
    return np.asarray(np.sqrt(gaps.sum(axis=-1)))


def grayness(looks: Floats) -> Floats:
    """From 1 for a gray to 0 for a clear color."""
    return np.asarray(1 / (1 + (looks[..., 1] ** 2 + looks[..., 2] ** 2) / tuning.GRAY_TINT**2))


def merge_tree(model: Model, samples: Samples, links: tuple[Ints, Ints]) -> MergeTree:
    graph = leaves = _sample_graph(model, samples, *links)
    patches: Ints = np.arange(len(samples.keys))
    levels: list[Ints] = []
    region_level = 0
    for limit in _LIMITS:
        for _ in range(_ROUNDS):
            if not levels and (len(graph.nodes) <= tuning.PATCHES or limit > _PATCH_LIMIT):
                leaves, levels = graph, [np.arange(len(graph.nodes))]
            groups = cheapest_joins(graph, graph.costs(), limit)
            left = int(groups.max()) + 1
            if left == len(groups):
                break
            graph = graph.joined(groups)
            if levels:
                levels.append(groups[levels[-1]])
            else:
                patches = groups[patches]
            if limit < _PATCH_LIMIT and left > 0.97 * len(groups):
                break  # The next stage takes the few that are left.
        if limit == 1:
            for _ in range(2):  # A wide blend is two strips.
                groups = _blend_joins(graph, 1 / len(patches))
                graph = graph.joined(groups)
                levels.append(groups[levels[-1]])
            groups = _wear_joins(graph)
            graph = graph.joined(groups)
            levels.append(groups[levels[-1]])
            region_level = len(levels) - 1
    return MergeTree(patches, leaves, np.array(levels, np.int32), region_level)


def _blend_joins(graph: AreaGraph, sample_area: float) -> Ints:
    """A thin strip that looks like a blend of its neighbors is their edge. It joins the nearer."""
    count, looks = len(graph.nodes), graph.looks
    ends, across = graph.both_ways
    length, _, seams = np.tile(graph.borders[:, :3].T, 2)
    around = np.bincount(ends, length, count)
    is_strip = _LINKS_PER_STEP * graph.areas < tuning.BLEND_WIDTH * around * sample_area**0.5
    is_strip &= np.bincount(ends, seams, count) < around / 2
    longest = least_in_groups(ends, -length, count)
    length[longest[longest >= 0]] = 0
    one, other = picked(across, longest), picked(across, least_in_groups(ends, -length, count))
    near, far = lengths(looks - looks[one]), lengths(looks - looks[other])
    is_strip &= near + far < tuning.BLEND_DETOUR * lengths(looks[one] - looks[other])
    return star_groups(
        graph, np.where(is_strip, np.where(near < far, one, other), np.arange(count))
    )


def _wear_joins(graph: AreaGraph) -> Ints:
    """A small area that differs from its neighbor mostly in roughness is a smudge or a scuff."""
    ends, across = graph.both_ways
    length, _, seams = np.tile(graph.borders[:, :3].T, 2)
    looks, areas = graph.looks.copy(), graph.areas
    rougher = abs(looks[ends, 3] - looks[across, 3])
    looks[:, 3] = 0
    gaps = look_gaps(looks[ends], looks[across], graph.variances[ends])
    worn = (gaps < np.minimum(rougher, tuning.WEAR_GAP)) & (seams < length / 2)
    worn &= areas[ends] < np.minimum(tuning.WEAR_AREA, tuning.WEAR_SHARE * areas[across])
    longest = least_in_groups(ends[worn], -length[worn], len(looks))
    return star_groups(graph, picked(across[worn], longest))


def _sample_graph(model: Model, samples: Samples, first: Ints, second: Ints) -> AreaGraph:
    objects = np.array([piece.object_number for piece in model.pieces])[samples.pieces]
    materials = np.array([piece.material_number for piece in model.pieces])[samples.pieces]
    kinds = (materials, objects, samples.shells, samples.islands)
    crossed = [each[first] != each[second] for each in kinds]
    tolls = np.select(crossed, (tuning.MATERIAL, tuning.OBJECT, tuning.LOOSE, tuning.SEAM))
    way = samples.positions[second] - samples.positions[first]
    turn = samples.normals[first] - samples.normals[second]
    valley = np.maximum(dots(turn, way) / (lengths(way) + 1e-12), 0)
    steps = samples.looks[second] - samples.looks[first]
    borders = np.column_stack(
        [np.ones(len(way)), tolls + tuning.CREASE * valley, crossed[3], steps]
    )
    borders *= np.sqrt(np.minimum(samples.areas[first], samples.areas[second]))[:, None]
    squares = samples.looks**2 + samples.variances
    nodes = np.column_stack(
        [np.ones(len(squares)), samples.looks, squares, np.sqrt(samples.variances)]
    )
    nodes = np.asfortranarray(nodes * samples.areas[:, None])
    return AreaGraph(nodes, first, second, np.asfortranarray(borders))
