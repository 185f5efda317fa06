"""The list that Find Colors shows: paints, and under them the things that share one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..color.color_names import color_name
from ..color.colors import Color, Palette, from_bytes, to_bytes
from ..paints.unmix import unmixed
from . import tuning
from .analysis import Analysis, sample_points
from .arrays import Flags, Floats, Ints, lengths, sums
from .clicks import Clicks, Point, hover
from .describing import name_of
from .names import numbered

MOST_SWATCHES = 32
_USUAL_MOST = 20
_TINY = 2e-4  # Of the visible surface. A smaller thing is never listed.
_DEPTH_STEPS = 8
_TRIES = 8
_PURE = 0.3  # A sample whose looks vary less than this is one paint.


class FoundSwatch(NamedTuple):
    name: str
    color: Color
    paint: int  # Its own number in `paints`, or that of the paint that it is under.
    clicks: Clicks | None  # None for a paint.
    share: float  # Of the visible surface.


def found(
    analysis: Analysis,
    paints: Palette,
    count: int | None = None,
    is_blotchy: Callable[[Flags, Color], bool] | None = None,
) -> list[FoundSwatch]:
    """The first `count` swatches, or as many as suit the model. A paint comes before its parts.

    A paint's only thing needs no swatch of its own, unless it `is_blotchy` without one.
    """
    if not paints:
        return []
    (held, sizes), seen, things = _held(analysis, paints), analysis.seen, analysis.sample_things

    def is_needed(thing: int) -> bool:
        inside = things == thing
        return bool(is_blotchy and is_blotchy(inside, typical_color(analysis, inside)))

    depths = _depths(analysis, things)
    swatches: list[FoundSwatch] = []
    for paint, thing in _listed(held, sizes, count, is_needed):
        if thing is None:
            color, share = paints[paint], float(held[:, paint].sum())
            swatches.append(FoundSwatch(color_name(color), color, paint, None, share))
            continue
        inside = things == thing
        color = typical_color(analysis, inside)
        clicks = Clicks((_best_point(analysis, inside, depths, seen),))
        name = name_of(analysis, inside, color, [swatch.name for swatch in swatches], seen)
        swatches.append(FoundSwatch(name, color, paint, clicks, float(sizes[thing])))
    names = numbered([swatch.name for swatch in swatches])
    return [swatch._replace(name=name) for swatch, name in zip(swatches, names, strict=True)]


def usual_paints(analysis: Analysis, paints: Palette) -> list[int]:
    """The numbers of those that `found` lists without a count, in its order. This is quicker."""
    listed = _listed(*_held(analysis, paints), None, lambda thing: False)
    return [paint for paint, thing in listed if thing is None]


def typical_color(analysis: Analysis, inside: Flags) -> Color:
    """The color that stands for some samples, such as `labels == 1`. There must be at least one."""
    samples = analysis.samples
    # Samples of fine lettering are blends of two paints, and stand for neither.
    areas = samples.areas[inside] / (_PURE + samples.variances[inside, :3].sum(axis=1))
    looks = samples.looks[inside, :3]
    middle = []
    for values in looks.T:
        order = np.argsort(values, kind="stable")
        middle.append(values[order[np.searchsorted(np.cumsum(areas[order]), areas.sum() / 2)]])
    best = np.argsort(lengths(looks - middle), kind="stable")[: len(looks) // 50 + 1]
    return from_bytes(to_bytes([np.median(samples.colors[inside][best], axis=0)]))[0]


def _held(analysis: Analysis, paints: Palette) -> tuple[Floats, Floats]:
    """How much of the visible surface each paint (columns) has on each thing, and each thing."""
    things, seen = analysis.sample_things, analysis.seen
    held = sums(things, _shares(analysis, paints) * seen[:, None], int(things.max()) + 1)
    return held, np.bincount(things, seen)


def _shares(analysis: Analysis, paints: Palette) -> Floats:
    """Each paint's share (columns) of each sample."""
    tree, samples = analysis.tree, analysis.samples
    colors = sums(tree.patches, samples.colors * samples.areas[:, None], len(tree.regions))
    shares = unmixed(colors / tree.graph.areas[:, None], np.array(paints)[:, :3])
    return np.asarray(shares[tree.patches])


def _listed(
    held: Floats, sizes: Floats, count: int | None, is_needed: Callable[[int], bool]
) -> list[tuple[int, int | None]]:
    ranked = _ranked(held, sizes, is_needed)[:MOST_SWATCHES]
    if count is None:
        worthy = sum(thing is None or sizes[thing] >= tuning.LEAST_PART for _, thing in ranked)
        count = min(int(worthy), max(_USUAL_MOST, held.shape[1]))
    return ranked[: max(count, 1)]


def _ranked(
    held: Floats, sizes: Floats, is_needed: Callable[[int], bool]
) -> list[tuple[int, int | None]]:
    """Paints as (paint, None) and parts as (paint, thing), the most important first."""
    totals = held.sum(axis=0)
    entries: list[tuple[float, int, int | None]] = []
    for paint, total in enumerate(totals.tolist()):
        things = np.flatnonzero((held.argmax(axis=1) == paint) & (sizes > _TINY))
        # However small, a paint comes before all parts that are too small for the usual list.
        entries.append((max(total, *sizes[things], tuning.LEAST_PART) * 2, paint, None))
        for thing in things.tolist():
            most = max(tuning.WHOLE_PAINT * total, tuning.ONE_PAINT * sizes[thing])
            if held[thing, paint] < most or is_needed(thing):
                entries.append((float(sizes[thing]), paint, thing))
    return [(paint, thing) for _, paint, thing in sorted(entries, key=lambda entry: -entry[0])]


def _depths(analysis: Analysis, things: Ints) -> Floats:
    """How many links each sample lies from the edge of its thing, up to a limit."""
    first, second = analysis.links
    edge = np.zeros(len(things), bool)
    crossing = things[first] != things[second]
    depths = np.zeros(len(things))
    for _ in range(_DEPTH_STEPS):
        edge[first[crossing]] = edge[second[crossing]] = True
        depths += ~edge
        crossing = edge[first] != edge[second]
    return depths


def _best_point(analysis: Analysis, inside: Flags, depths: Floats, seen: Floats) -> Point:
    """A point deep inside, in plain view and of a usual color, which small edits leave inside."""
    samples, faces = analysis.samples, analysis.faces
    members = np.flatnonzero(inside)
    areas, looks = samples.areas[members], samples.looks[members]
    regions = analysis.tree.regions[analysis.tree.patches[members]]
    merits = depths[members] + 3 * seen[members] / areas + 3 * analysis.traits.areas[regions]
    merits -= lengths(looks - np.average(looks, axis=0, weights=areas))
    points: list[Point] = []
    for position in sample_points(analysis, members[np.argsort(-merits, kind="stable")[:_TRIES]]):
        if analysis.model.is_image:
            points.append(tuple(int(value) for value in position[:2]))
        else:
            points.append(tuple(position.round(6 - int(np.log10(faces.scale))).tolist()))
    # A point may be taken for a detail or, where two surfaces coincide, for the other one.
    exact = (point for point in points if (hover(analysis, Clicks([point])) == inside).all())
    return next(exact, points[0])
