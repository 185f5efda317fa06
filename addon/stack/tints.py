"""Sheen and specular tints, which follow the paint that they lie on.

A tint is seldom its paint's own color, so it cannot be looked up as one. Each material says which
swatch its tints follow, in the layer's `tints_follow`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..color.colors import Color, to_encoded
from ..color.spaces import from_srgb, largest, to_srgb
from ..formula.graph import Value
from ..formula.ops import TINY, clamp, dot, maximum, minimum, mix, select, shared
from ..paints.likeness import Bytes
from .swatches import Swatches
from .typical_finishes import owners

TINTS_FOLLOW = "tints_follow"
_PALE = 0.15  # A paint with less saturation than this counts as gray, more and more.
_MOST_GAIN = 3.0
_OTHER_COLOR = 0.01  # A paint that moves this far, squared, has become another color.
_SAME_PAINT = 0.06  # Between sRGB values.
_LEAST_COVER = 0.2


class TintLeaders(NamedTuple):
    """Positions among the swatches. A part leads only while it has a color of its own."""

    paint: int | None
    part: int | None
    is_whole: bool  # The material's dark base color is all that paint too.


@shared
def tint_like(tint: Value, old: Value, new: Value) -> Value:
    """The linear tint that is to `new` what it was to `old`. Those two are sRGB values."""
    values = to_srgb(clamp(tint))
    level, old_level, new_level = (maximum(largest(k), TINY) for k in (values, old, new))
    saturation, old_saturation = _saturation(values, level), _saturation(old, old_level)
    # How much of the paint's color the tint has. A white sheen on navy has none, and stays.
    share = 1 - maximum(old_saturation - saturation, 0.0) / maximum(old_saturation, _PALE)
    gain = minimum((1 - new_level) / maximum(1 - old_level, TINY), _MOST_GAIN)
    lighter = new_level + (level - old_level) * gain
    moved = select(level > old_level, lighter, level * new_level / old_level)
    result = mix(1.0, new / new_level, share) * mix(level, moved, minimum(share * 2, 1.0))
    return mix(tint, from_srgb(result), minimum(dot(new - old, new - old) / _OTHER_COLOR, 1.0))


def _saturation(values: Value, level: Value) -> Value:
    return 1 - minimum(values.x, values.y, values.z) / level


def named_by(swatches: Swatches, colors: Sequence[Color]) -> int | None:
    """The position of a paint that is one of these colors."""
    paints = {k: swatch.pick for k, swatch in enumerate(swatches) if not swatch.is_part}
    if not paints:
        return None
    picks, wanted = to_encoded(list(paints.values()))[:, :3], to_encoded(colors)[:, :3]
    gaps = np.linalg.norm(picks[:, None] - wanted, axis=2).min(axis=1)
    return list(paints)[gaps.argmin()] if gaps.min() < _SAME_PAINT else None


def covering(swatches: Swatches, shares: Bytes) -> dict[int, float]:
    """By position, the swatches that have a good deal of these share map texels, and how much."""
    counts = np.bincount(owners(shares, len(swatches)), minlength=len(swatches) + 1)[:-1]
    return {k: n / len(shares) for k, n in enumerate(counts) if n > _LEAST_COVER * len(shares)}


def most_alike(swatches: Swatches, cover: dict[int, float], tint: Color) -> int | None:
    """Of the paints that cover a material, the one that its tint was taken from."""

    def gap(position: int) -> float:
        paint, own = to_encoded([swatches[position].pick, tint])[:, :3] + 1e-3
        return float(np.linalg.norm(paint / paint.max() - own / own.max()) - cover[position] / 4)

    return min(cover, key=gap, default=None)


def leaders_text(swatches: Swatches, leaders: TintLeaders) -> str:
    """By id, so that it stays true while the list is edited."""
    ids = (-1 if k is None else swatches[k].id for k in leaders[:2])
    return " ".join(map(str, (*ids, int(leaders.is_whole))))


def leaders_in(swatches: Swatches, text: str) -> TintLeaders:
    paint, part, is_whole = map(int, text.split())
    positions = {swatch.id: k for k, swatch in enumerate(swatches)}
    return TintLeaders(positions.get(paint), positions.get(part), bool(is_whole))
