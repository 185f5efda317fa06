"""What color alone says about a texel: how far it is from being a shade of a pick, or a blend.

Colors are sRGB values from 0 to 1, with the channels on the first axis.
"""

from collections.abc import Sequence
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..color.colors import Color, to_bytes
from ..color.spaces import from_srgb, to_oklab
from ..errors import ColorwayError
from . import tuning

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]

MOST_PICKS = 64
SOFTNESS = 0.5
SHARP = 0.02  # Half the distance over which a paint fades where nothing calls for a gradient.
_OFF_BLEND = 0.12  # How far a blend may lie from the line between two picks, for each unit of it.
_BLACK_LEVEL = 0.002  # OKLab is endlessly steep at black, where a byte of noise would be a hue.


def shade_place(colors: Floats) -> Floats:
    """Lightness and two axes of tint. Shading hardly changes the tint."""
    linear = from_srgb.on(np.moveaxis(colors, 0, -1)) + np.float32(_BLACK_LEVEL)
    place = np.ascontiguousarray(np.moveaxis(to_oklab.on(linear), -1, 0), np.float32)
    place[1:] /= place[0] + np.float32(tuning.FLARE)
    return place


def squared(vectors: Floats) -> Floats:
    return inner(vectors, vectors)


def inner(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


class Picks(NamedTuple):
    stored: Bytes  # (picks, 3)
    colors: Floats  # (3, picks)
    places: Floats  # (3, picks)
    reach: Floats  # What each pick's softness multiplies its range of shades by.

    @classmethod
    def of(cls, picks: Sequence[Color], softness: Sequence[float] | None = None) -> "Picks":
        if len(picks) > MOST_PICKS:
            raise ColorwayError(f"Paint Regions has {len(picks)} paints; the limit is {MOST_PICKS}")
        soft = np.array([SOFTNESS] * len(picks) if softness is None else softness, np.float32)
        if len(soft) != len(picks) or not ((soft >= 0) & (soft <= 1)).all():
            raise ColorwayError("Each paint needs one softness, from 0 to 1")
        linear = np.array(picks, np.float64).reshape(-1, 4)[:, :3]
        stored = to_bytes(linear / linear.max(axis=1, initial=1, keepdims=True))[:, :3]
        colors = np.ascontiguousarray(stored.T / np.float32(255), np.float32)
        return cls(stored, colors, shade_place(colors), np.exp2(2 * soft - 1))

    def distances(self, places: Floats, wide: bool = False) -> Floats:
        """From each pick (first axis) to each place. Shades lie nearer than about 1.

        `wide` takes in the highlights and deep shadows that only their neighbors can vouch for.
        """
        pairs = zip(self.places.T.tolist(), self.reach, strict=True)
        return np.stack([_distance(places, pick, wide) / reach for pick, reach in pairs])


class _ShadeRange(NamedTuple):
    hue: float
    duller: float
    highlight: float
    richer: float
    darker: float
    lighter: float

    @classmethod
    def of(cls, saturation: float, wide: bool) -> "_ShadeRange":
        richer = tuning.RICHER + tuning.RICHER_GAIN * saturation
        darker = tuning.DARKER + tuning.DARKER_GAIN * saturation
        lighter = tuning.LIGHTER + tuning.LIGHTER_GAIN * saturation
        if wide:
            hue = tuning.WIDE_HUE + tuning.WIDE_HUE_GAIN * saturation
            duller = tuning.WIDE_DULLER + tuning.WIDE_DULLER_GAIN * saturation
            darker, lighter = darker + tuning.WIDE_LIGHTNESS, lighter + tuning.WIDE_LIGHTNESS
            return cls(hue, duller, tuning.WIDE_HIGHLIGHT * saturation, richer, darker, lighter)
        hue = tuning.HUE + tuning.HUE_GAIN * saturation
        duller = tuning.DULLER + tuning.DULLER_GAIN * saturation
        return cls(hue, duller, tuning.HIGHLIGHT * saturation, richer, darker, lighter)


def along_and_across(places: Floats, pick: list[float]) -> tuple[Floats, Floats]:
    """How much richer than the pick's each tint is, and how far to the side of its hue."""
    _, a, b = pick
    saturation = hypot(a, b)
    x, y = (a / saturation, b / saturation) if saturation > 1e-6 else (1.0, 0.0)
    return places[1] * x + places[2] * y - saturation, places[2] * x - places[1] * y


def _distance(places: Floats, pick: list[float], wide: bool) -> Floats:
    lightness, saturation = pick[0], hypot(*pick[1:])
    allowed = _ShadeRange.of(saturation, wide)
    step = places[0] - lightness
    lighter = np.maximum(step, 0)
    along, across = along_and_across(places, pick)
    # However light a highlight is, it does not have the opposite hue.
    most = max(allowed.duller, tuning.DULLER + saturation * 0.9)
    duller = np.minimum(allowed.duller + allowed.highlight * lighter, most)
    across /= allowed.hue
    along = np.maximum(along / allowed.richer, -along / duller)
    if wide:
        shadow = 1 + tuning.WIDE_SHADOW * (lighter - step) / lightness
        # A duller color of another hue is no nearer for being dull.
        own = np.sqrt(places[1] * places[1] + places[2] * places[2])
        turn = np.maximum((saturation + tuning.WIDE_GRAY) / (own + tuning.WIDE_GRAY), 1)
        across, along = across * turn / shadow, along / shadow
    step = np.maximum(lighter / allowed.lighter, step / -allowed.darker)
    return np.asarray(np.sqrt(across * across + along * along + step * step), np.float32)


def faded(distance: Floats, width: Floats | float) -> Floats:
    """A share that falls from 1 to 0 around the distance 1."""
    return np.asarray(np.clip(0.5 + (1 - distance) / (2 * width), 0, 1), np.float32)


class PickBlend(NamedTuple):
    """Colors, each as a blend of two picks."""

    first: Numbers
    second: Numbers
    along: Floats  # The second pick's share.
    distance: Floats  # From being that blend, where the two are known to run into each other.

    def texels(self, total: Floats) -> Bytes:
        return packed(self.first, self.second, total * (1 - self.along), total * self.along)


def best_blend(
    picks: Picks, colors: Floats, places: Floats, first: Numbers, joined: Floats
) -> PickBlend:
    """The blend of each color's `first` pick with another that explains it best.

    `joined` says from 0 to 1 whether each pick (first axis) runs smoothly into each color. One that
    does not is a candidate only if it is a shade of the first.
    """
    apart = picks.distances(picks.places)
    kin = np.minimum(apart, apart.T) < tuning.KIN
    # Mostly by tint, or a light shade of a dark pick would go to a light pick of another hue.
    scale = np.array([[tuning.MIX_LIGHTNESS], [1], [1]], np.float32)
    ends = picks.places * scale
    start = ends.take(first, axis=1)
    offset = places * scale - start
    least = squared(offset)
    second, along, link = first.copy(), np.zeros_like(least), np.zeros_like(least)
    for number, end in enumerate(ends.T):
        at = np.flatnonzero((kin[number][first] | (joined[number] > 0)) & (first != number))
        share, miss = located(offset.take(at, axis=1), end[:, None] - start.take(at, axis=1))
        better = miss < least[at]
        at = at[better]
        second[at], along[at], least[at] = number, share[better], miss[better]
        link[at] = joined[number][at]
    link = np.minimum(link, joined[first, np.arange(len(first))])
    start = picks.colors.take(first, axis=1)
    gap = picks.colors.take(second, axis=1) - start
    straight, miss = located(colors - start, gap)
    off = np.sqrt(miss / (squared(gap) + np.float32(1e-9))) / _OFF_BLEND
    # A true gradient is shared as it was blended, so that it stays as even as it was.
    along += (straight - along) * link * np.clip(2 - 4 * off, 0, 1)
    along = np.clip((along - tuning.PURE) / (1 - 2 * tuning.PURE), 0, 1)
    return PickBlend(first, second, along, off / 2 + 3 * (1 - link))


def located(offset: Floats, gap: Floats) -> tuple[Floats, Floats]:
    """How far along `gap` the nearest point to `offset` lies, and its squared distance."""
    along = np.clip(inner(offset, gap) / (squared(gap) + np.float32(1e-9)), 0, 1)
    return along, squared(offset - gap * along)


def by_color(picks: Picks, colors: Floats) -> Bytes:
    """The texels of a share map for `colors` (3, n), each of which is a shade of a pick or not."""
    places = shade_place(colors)
    distances = picks.distances(places) * tuning.BY_COLOR
    blend = best_blend(picks, colors, places, distances.argmin(axis=0), np.zeros_like(distances))
    return blend.texels((distances.min(axis=0) < 1).astype(np.float32))


def packed(
    first: NDArray[np.integer], second: NDArray[np.integer], share: Floats, other_share: Floats
) -> Bytes:
    """Texels of a share map: two picks' numbers and their shares, the larger first."""
    total = (np.minimum(share + other_share, 1) * 255 + 0.5).astype(np.int32)
    less = np.minimum((np.minimum(share, other_share) * 255 + 0.5).astype(np.int32), total >> 1)
    swap = (second.astype(np.int32) - first.astype(np.int32)) * (other_share > share)
    major, minor = first.astype(np.int32) + swap, second.astype(np.int32) - swap
    words = major * (total > 0) | minor * (less > 0) << 8 | (total - less) << 16 | less << 24
    return np.asarray(words, "<i4")[..., None].view(np.uint8)
