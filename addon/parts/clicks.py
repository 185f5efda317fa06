"""From clicks to the samples that they mean."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import ColorwayError
from . import tuning
from .analysis import Analysis
from .arrays import Flags, Floats, Ints, lengths
from .model import blended
from .samples import looks_of
from .things import goes_with
from .tree import MergeTree, look_gaps

Point = tuple[float, ...]

MOST_PARTS = 255
REACH = 0.02  # How far off the surface a point may be, where the model's longest side is 1.
_COST_UNITS = 1 << 16
_WHEEL_STEP = 1.15  # One step changes the area by at least this factor.


class Clicks(NamedTuple):
    """A part, as plain data."""

    at: Sequence[Point]
    not_at: Sequence[Point] = ()
    size: int = 0  # Steps of the mouse wheel: above 0 it grows, below 0 it shrinks.
    alike: bool = True  # Whether a click also takes the same thing elsewhere: the other shoe.

    def only(self, keeps: Callable[[Point], bool]) -> "Clicks":
        at, not_at = (tuple(filter(keeps, points)) for points in (self.at, self.not_at))
        return self._replace(at=at, not_at=not_at)


def locate(analysis: Analysis, parts: Sequence[Clicks]) -> Ints:
    """For each sample its label: 1 for the first of `parts`, and so on, or 0 for none."""
    if len(parts) > MOST_PARTS:
        raise ColorwayError(f"{len(parts)} parts are too many; the limit is {MOST_PARTS}")
    inside = [[sample_at(analysis, point) for point in part.at] for part in parts]
    outside = [[sample_at(analysis, point) for point in part.not_at] for part in parts]
    taken = [_taken(analysis, *each) for each in zip(parts, inside, outside, strict=True)]
    labels = np.zeros(len(analysis.samples.keys), np.uint8)
    placed: list[int] = []
    # Smaller parts, and then later ones, lie on top, but leave the others their own clicks.
    for k in sorted(range(len(parts)), key=lambda k: -int(taken[k].sum())):
        if rivals := [sample for sample in placed if taken[k][sample] and sample not in inside[k]]:
            taken[k] = taken[k] & _taken(analysis, parts[k], inside[k], outside[k] + rivals)
        labels[taken[k]] = k + 1
        placed += inside[k]
    return labels


def hover(analysis: Analysis, clicks: Clicks) -> Flags:
    """The samples that these clicks would take, if there were no other parts."""
    return np.asarray(locate(analysis, [clicks]) > 0)


def sample_at(analysis: Analysis, point: Point) -> int:
    """The sample under a point, so that `labels[sample_at(...)]` is the part that was clicked."""
    return analysis.remembered(("sample", tuple(point)), lambda: _find_sample(analysis, point))


def _find_sample(analysis: Analysis, point: Point) -> int:
    faces, samples = analysis.faces, analysis.samples
    face, weights = _on_surface(analysis, point)
    number = int(faces.pieces_of(np.array(face)))
    piece, own = analysis.model.pieces[number], np.array([face - faces.starts[number]])
    uv = piece.uv_at(own, weights)
    color = piece.colors_at(own, weights, uv)
    island = samples.face_islands[face]
    start, end = np.searchsorted(samples.islands, [island, island + 1])
    position = blended(faces.corners[[face]], weights)
    distances = lengths(samples.positions[start:end] - position) / samples.cell
    if start == end or (not color[0, 3] and distances.min() > 1.5):
        raise ColorwayError(f"The point {written(point)} is on a transparent area")
    # At the edge of a part, the color that was clicked says which side is meant.
    gaps = lengths(samples.looks[start:end] - samples.gain * looks_of(color, piece.finishes_at(uv)))
    return int(start + (distances**2 + np.minimum(gaps, 3)).argmin())


def _on_surface(analysis: Analysis, point: Point) -> tuple[int, Floats]:
    faces, is_image = analysis.faces, analysis.model.is_image
    if len(point) != (2 if is_image else 3):
        form = "an image is [x, y]" if is_image else "a model is [x, y, z]"
        raise ColorwayError(f"{written(point)} does not fit: a point on {form}")
    if is_image:
        width, height = analysis.model.pieces[0].positions[2, :2]
        if not (0 <= point[0] < width and 0 <= point[1] < height):
            size = f"{width:.0f} × {height:.0f}"
            raise ColorwayError(f"The point {written(point)} is outside the image, which is {size}")
    position = np.array([*np.floor(point) + 0.5, 0] if is_image else point, np.float64)
    for reach in (REACH / 100, REACH):  # Nearly always the first is enough, and it is quicker.
        if found := faces.nearest((position - faces.origin) / faces.scale, reach):
            return found[0], found[1][None]
    raise off_surface(point)


def off_surface(point: Point) -> ColorwayError:
    return ColorwayError(
        f"The point {written(point)} is not on the model's surface; is it from another model?"
    )


def written(point: Point) -> str:
    return "[" + ", ".join(f"{value:.6g}" for value in point) + "]"


def _taken(analysis: Analysis, part: Clicks, inside: list[int], outside: list[int]) -> Flags:
    """The samples of one part. They are remembered, so do not change them in place."""
    key = "taken", part.size, part.alike, tuple(inside), tuple(outside)
    return analysis.remembered(key, lambda: _take(analysis, part, inside, outside))


def _take(analysis: Analysis, part: Clicks, inside: list[int], outside: list[int]) -> Flags:
    tree = analysis.tree
    claimed = np.zeros(len(tree.regions), bool)
    for patch in tree.patches[inside]:
        claimed |= _claim(analysis, patch, part)
    outside = [sample for sample in outside if sample not in inside]
    if not outside or not inside:
        return np.asarray(claimed[tree.patches])
    ins, outs = tree.patches[inside], tree.patches[outside]
    typical = ~_are_details(analysis, outs)
    claimed &= ~_more_like_outside(analysis, ins, outs[claimed[outs] & typical])
    taken = _won(analysis, claimed, ins, outs, part.alike)[tree.patches]
    for patch in np.intersect1d(ins, outs):
        members = np.flatnonzero(tree.patches == patch)
        near, far = (_sample_gaps(analysis, members, each) for each in (inside, outside))
        taken[members] = near < far
    return np.asarray(taken)


def _claim(analysis: Analysis, patch: int, part: Clicks) -> Flags:
    """The patches that one click takes."""
    tree = analysis.tree
    things, areas = analysis.things[tree.regions], tree.graph.areas
    start = _level_meant(tree, patch)

    def at_level(k: int, alike: bool) -> Flags:
        own = tree.levels[k] == tree.levels[k, patch]
        return np.isin(things, things[own]) if alike and k >= tree.region_level else own

    claimed, steps = at_level(start, part.alike), abs(part.size)
    for k in range(start + 1, len(tree.levels)) if part.size > 0 else range(start, -1, -1):
        if not steps:
            break
        other = at_level(k, part.alike and part.size > 0)
        if abs(np.log(areas[other].sum() / areas[claimed].sum())) > np.log(_WHEEL_STEP):
            claimed, steps = other, steps - 1
    return claimed


def _level_meant(tree: MergeTree, patch: int) -> int:
    """The regions' level or, for a detail that looks unlike its region, the detail's."""
    nodes, look = tree.graph.nodes, tree.graph.looks[patch]
    for k in range(tree.region_level, 0, -1):
        around = tree.graph._replace(
            nodes=nodes[tree.levels[k] == tree.levels[k, patch]].sum(axis=0)[None]
        )
        if look_gaps(look, around.looks[0], around.variances[0]) < tuning.ODD_DETAIL:
            return k
    return 0


def _region_gaps(analysis: Analysis) -> Floats:
    """How much each patch differs from its region."""
    traits, tree = analysis.traits, analysis.tree
    return look_gaps(tree.graph.looks, traits.looks[tree.regions], traits.variances[tree.regions])


def _are_details(analysis: Analysis, patches: Ints) -> Flags:
    """Whether each patch is unlike its region, or is more like another of them that is."""
    tree, gaps = analysis.tree, _region_gaps(analysis)[patches]
    looks, spread = tree.graph.looks[patches], analysis.traits.variances[tree.regions[patches]]
    is_odd = gaps >= tuning.ODD_OUTSIDE
    apart = look_gaps(looks[:, None], looks[is_odd], spread[:, None])
    return np.asarray(is_odd | (apart < gaps[:, None]).any(axis=1))


def _more_like_outside(analysis: Analysis, ins: Ints, outs: Ints) -> Flags:
    """Patches of the regions that came along only for being alike, and go with a `not_at`."""
    regions = analysis.tree.regions
    clicked = np.unique(regions[ins])
    refused = np.setdiff1d(regions[outs], clicked)
    dropped = np.zeros(len(analysis.things), bool)
    for thing in np.unique(analysis.things[refused]):
        kin = np.flatnonzero(analysis.things == thing)
        dropped[kin] = goes_with(analysis.traits, kin, np.intersect1d(refused, kin), clicked)
    dropped[refused], dropped[clicked] = True, False
    return np.asarray(dropped[regions])


def _won(analysis: Analysis, claimed: Flags, ins: Ints, outs: Ints, alike: bool) -> Flags:
    """The claimed patches that are nearer to a click inside than to one outside."""
    outs = outs[claimed[outs]]
    if not len(outs):
        return claimed
    graph, centers = analysis.tree.graph, analysis.patch_centers
    within = claimed[graph.first] & claimed[graph.second]
    first, second = graph.first[within], graph.second[within]
    # Borders count by how they stand out here, since the user has said that there is one.
    differences = graph.differences()[within]
    usual = (np.median(differences) if within.any() else 0) + tuning.PATH_NOISE
    costs = np.maximum(differences / usual - 1, 0) ** 2
    costs += tuning.PATH_LENGTH * lengths(centers[first] - centers[second])
    if alike:  # What is said of one half of a mirrored model holds for the other.
        twins = np.array(analysis.twin_patches)
        twins = twins[:, claimed[twins].all(axis=0)]
        first, second = np.append(first, twins[0]), np.append(second, twins[1])
        costs = np.append(costs, np.full(twins.shape[1], tuning.PATH_TWIN))
    looks, variances = graph.looks, graph.variances

    def distances(starts: Ints) -> tuple[Floats, Ints]:
        paths, nearest = _shortest_paths(len(claimed), first, second, costs, starts)
        return paths + tuning.PATH_LOOK * look_gaps(looks, looks[nearest], variances), nearest

    (near, _), (far, rivals) = distances(ins), distances(outs)
    # A click on a door's handle takes the handle away, and not the door.
    odd, spread = _region_gaps(analysis), analysis.traits.variances[analysis.tree.regions]
    unlike = np.isin(rivals, outs[_are_details(analysis, outs)])
    unlike &= look_gaps(looks, looks[rivals], spread) > odd
    won = claimed & ((near <= far) | unlike)
    won[outs], won[ins] = False, True
    return won


def _shortest_paths(
    count: int, first: Ints, second: Ints, costs: Floats, starts: Ints
) -> tuple[Floats, Ints]:
    """For each node, the cost from the nearest start, and that start."""
    # One integer holds both, so that the least cost brings its start along.
    steps = np.tile((costs * _COST_UNITS).astype(np.int64) * count, 2)
    tails, heads = np.append(first, second), np.append(second, first)
    unreached = np.iinfo(np.int64).max
    best = np.full(count, unreached)
    best[starts] = starts
    changed = best < unreached
    while len(at := np.flatnonzero(changed[tails])):
        before = best.copy()
        np.minimum.at(best, heads[at], best[tails[at]] + steps[at])
        changed = best < before
    return np.where(best < unreached, best // count / _COST_UNITS, np.inf), best % count


def _sample_gaps(analysis: Analysis, members: Ints, clicked: list[int]) -> Floats:
    samples = analysis.samples
    space = lengths(samples.positions[members, None] - samples.positions[clicked]) / samples.cell
    looks = lengths(samples.looks[members, None] - samples.looks[clicked])
    return np.asarray((space / 4 + looks).min(axis=1))
