"""Tells from a color alone how much of each paint it holds.

Each paint has one or more keys: colors that are known to be that paint. A texel is taken for a
blend of two keys, in some light. Every pair of keys offers its best blend, and the offers are
averaged with weights that fall steeply with their error, so the result has no jumps.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Array
from ..color.colors import to_hexes
from ..color.quantize import squared_distances
from ..color.spaces import stored
from ..formula.graph import Value, lift
from ..formula.ops import clamp, dot, power, shared, vector

T = TypeVar("T", Value, Array)

_FLARE = 0.25  # Added to the brightness that tints are divided by, since noise has none to spare.
_BRIGHTNESS = 0.35  # Brightness is mostly shading, so it counts for less than tint.
# What a blend costs, as a share of the squared gap between its keys. Half of this share at each end
# of the gap counts as the key alone: a slightly darker gray is shaded, not blended with black.
_BRIGHTNESS_DOUBT = 0.45  # For keys that differ in brightness alone.
_LEAST_DOUBT = 0.002  # So that a key wins over a blend that passes right through it.
_STEEPNESS = 4.0
_MOST_PAIRS = 40  # Keeps a node tree quick to build and inside Cycles' stack.


@shared
def paint_place(color: Value) -> Value:
    """Brightness and tint. Shading hardly changes the tint, and a soft edge is a straight line."""
    encoded = stored(color)
    level = dot(encoded, 1 / 3)
    redness, greenness = dot(encoded, (0.816, -0.408, -0.408)), dot(encoded, (0.0, 0.707, -0.707))
    return vector(level * _BRIGHTNESS, redness / (level + _FLARE), greenness / (level + _FLARE))


@shared
def unmix(place: Value, start: Value, gap: Value, fit: Value, scales: Value) -> Value:
    """The shares of two keys in a color, as X and Y, times how well their blend explains it."""
    offset = place - start
    along = clamp(dot(offset, gap) * fit.x - fit.y)
    miss = offset - gap * along
    error = dot(miss, miss) + fit.z * along * (1 - along)
    # The floor and the factor keep the power inside float32.
    return vector(1 - along, along, 0.0) * scales * power(error * 10 + 1e-7, -_STEEPNESS)


class Unmixing(NamedTuple):
    """What `paint_shares` needs to know about some paints and their shades."""

    pairs: tuple[tuple[int, int], ...]  # The two owners that each offer is for.
    # For each pair, a row of each argument of `unmix`.
    starts: Array
    gaps: Array
    fits: Array
    scales: Array
    # An owner is a paint or, past the last paint, a shade that lies between two. These are those
    # two, and in a row of `splits` their parts of it.
    between: tuple[tuple[int, int], ...]
    splits: Array
    paint_count: int

    @classmethod
    def of(cls, paints: Array, shades: Sequence[tuple[Array, int]]) -> "Unmixing":
        """From linear colors. Each shade comes with its paint's number, or twice with two."""
        keys, owned = _distinct_keys(paints, shades)
        places = paint_place.on(keys)
        levels = paint_place.on(paints)[:, 0]
        between: list[tuple[int, int]] = []
        owners, splits = [], []
        for place, (first, *others) in zip(places, owned, strict=True):
            owners.append(len(paints) + len(between) if others else first)
            if others:
                steps = abs(levels[[others[0], first]] - place[0]) + 1e-6
                between.append((first, others[0]))
                splits.append([*steps / steps.sum(), 0])
        is_paint = np.arange(len(keys)) < len(_distinct_keys(paints, ())[0])
        ends = np.array(_likely_pairs(places, is_paint))
        pairs = tuple((owners[first], owners[second]) for first, second in ends)
        parts = np.array(splits).reshape(-1, 3)
        constants = _constants(places[ends], np.array([a != b for a, b in pairs]))
        return cls(pairs, *constants, tuple(between), parts, len(paints))

    def shares(self, colors: Array) -> Array:
        """Of each paint (columns) in linear `colors` (rows)."""
        constants = (self.starts, self.gaps, self.fits, self.scales)
        offers = unmix.on(paint_place.on(colors), *(rows[:, None] for rows in constants))
        offers = offers.swapaxes(1, 2)
        found = np.array(_collected(self, offers, self.splits, np.zeros(len(colors))))
        return np.asarray(found / found.sum(axis=0)).T


class UnmixingInputs:
    """An `Unmixing` as a formula gets it."""

    pairs: tuple[tuple[int, int], ...]
    starts: list[Value]
    gaps: list[Value]
    fits: list[Value]
    scales: list[Value]
    between: tuple[tuple[int, int], ...]
    splits: list[Value]
    paint_count: int


def paint_shares(color: Value, p: UnmixingInputs) -> list[Value]:
    """Each paint's share of a color, times some factor."""
    place = paint_place(color)
    offers = []
    for rows in zip(p.starts, p.gaps, p.fits, p.scales, strict=True):
        offers.append(unmix(place, *rows))
        # Z is 0. Waiting for it keeps Cycles from starting all pairs at once and filling its stack.
        place = place + offers[-1].z
    splits = [(split.x, split.y) for split in p.splits]
    return _collected(p, ((offer.x, offer.y) for offer in offers), splits, lift(0.0))


def _collected(
    p: Unmixing | UnmixingInputs,
    offers: Iterable[Sequence[T]],
    splits: Iterable[Sequence[T]],
    nothing: T,
) -> list[T]:
    sums: dict[int, T] = {}

    def give(owners: tuple[int, int], *parts: T) -> None:
        for owner, part in zip(owners, parts, strict=True):
            sums[owner] = sums[owner] + part if owner in sums else part

    for owners, offer in zip(p.pairs, offers, strict=True):
        give(owners, offer[0], offer[1])
    for shade, (owners, split) in enumerate(zip(p.between, splits, strict=True), p.paint_count):
        give(owners, sums[shade] * split[0], sums[shade] * split[1])
    return [sums.get(paint, nothing) for paint in range(p.paint_count)]


def _distinct_keys(
    paints: Array, shades: Sequence[tuple[Array, int]]
) -> tuple[Array, list[list[int]]]:
    """The keys, paints first, and whose each is. Of colors with equal bytes, the first counts."""
    colors = np.array([*paints, *(color for color, _ in shades)], np.float64)
    numbers = [*range(len(paints)), *(paint for _, paint in shades)]
    first: dict[str, int] = {}
    owned: dict[int, list[int]] = {}
    for k, name in enumerate(to_hexes(colors)):
        key = first.setdefault(name, k)
        if key == k or key >= len(paints):
            owned.setdefault(key, []).append(numbers[k])
    return colors[list(owned)], list(owned.values())


def _constants(ends: Array, of_two_paints: Array) -> tuple[Array, Array, Array, Array]:
    """The arguments of `unmix`, from the places (pairs, 2, 3) of the keys."""
    gaps = ends[:, 1] - ends[:, 0]
    lengths = (gaps**2).sum(axis=1) + 1e-12
    like_shading = (gaps[:, 0] ** 2 / lengths) ** 2
    doubts = lengths * (_LEAST_DOUBT + _BRIGHTNESS_DOUBT * like_shading * of_two_paints)
    spans = lengths - doubts
    fits = np.column_stack([1 / spans, doubts / spans / 2, doubts])
    # Dividing by brightness moved each blend toward its brighter key. This undoes it.
    scales = 1 / (ends[..., 0] / _BRIGHTNESS + _FLARE)
    return ends[:, 0], gaps, fits, np.column_stack([scales, np.zeros(len(ends))])


def _likely_pairs(places: Array, is_paint: Array) -> list[tuple[int, int]]:
    """All pairs if they are few. Otherwise those are left out that pass close by a third key."""
    if len(places) == 1:
        return [(0, 0)]
    pairs = list(combinations(range(len(places)), 2))
    if len(pairs) <= _MOST_PAIRS:
        return pairs
    ends = np.array(pairs)
    lengths = squared_distances(places, places)[ends[:, 0], ends[:, 1]]
    others = squared_distances(places[ends].mean(axis=1), places)
    np.put_along_axis(others, ends, np.inf, axis=1)
    clearance = others.min(axis=1) / (lengths + 1e-12)
    order = np.argsort(-clearance * np.where(is_paint[ends].all(axis=1), 8, 1), kind="stable")
    needed = order[np.unique(ends[order], return_index=True)[1] // 2].tolist()  # One for each key.
    chosen = list(dict.fromkeys([*needed, *order.tolist()]))
    return [pairs[k] for k in sorted(chosen[: max(_MOST_PAIRS, len(set(needed)))])]
