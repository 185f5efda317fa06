"""The ramps of pixel art: runs of palette colors that shade one thing, and their picks."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..color.distinct import few_words
from ..color.histogram import Textures
from ..color.pixels import RGB_BITS, Pixels, as_words, convert, from_words
from . import tuning
from .cells import color_planes
from .likeness import Bytes, Floats, Mask, Numbers, Picks, by_color, shade_place
from .neighborhoods import are_blends, neighborhoods
from .palette_art import PALETTE_SIZE, enlargement, has_large_steps
from .ramp_joining import LaidPalette, flat_shares, share_beside

_GLANCE = 1 << 14  # So many values show that a photo has no palette.
_MOST_SHAPES = 9  # The kinds of neighborhood in a rectangle: its middle, sides and corners.
_FILLER = 0.5  # With more of its pixels amid itself, a color may just fill the rest of an atlas.


class PixelRamps(NamedTuple):
    words: Numbers  # The palette, sorted.
    numbers: Numbers  # Each color's ramp. One that is in none has a number to itself.
    sizes: Floats
    touching: Floats  # The share of each color's pixels that touch each other color.

    @classmethod
    def of(cls, textures: Textures) -> "PixelRamps":
        texels, weights = neighborhoods([_pixel_for_pixel(each) for each in textures])
        seen = as_words(texels).reshape(5, -1)
        words = np.unique(seen & RGB_BITS)
        if len(words) > PALETTE_SIZE or not has_large_steps((seen[0], seen[2]), (seen[0], seen[4])):
            return NO_RAMPS
        which = np.searchsorted(words, seen & RGB_BITS)
        if _is_regular(which, len(words)) or _is_soft(which, texels):
            return NO_RAMPS
        sizes = np.bincount(which[0], weights, len(words)).astype(np.float32)
        palette = LaidPalette.of(shade_place(color_planes(from_words(words))), which, sizes)
        return cls(words.astype(np.intp), palette.ramps(), sizes, palette.touching)

    @property
    def colors(self) -> Floats:
        return color_planes(from_words(self.words))

    def find(self, words: NDArray[np.integer]) -> tuple[Numbers, Numbers]:
        """Which of the `words` are colors of the palette, and where they are in it."""
        at = np.flatnonzero(np.isin(words & RGB_BITS, self.words, kind="sort"))
        return at, np.searchsorted(self.words, words[at] & RGB_BITS)

    def unshaded(self, texels: Bytes) -> Bytes:
        """With each ramp in its commonest color."""
        words = as_words(texels).copy()
        at, places = self.find(words)
        if len(at):
            mains = ((self.numbers[:, None] == self.numbers) * self.sizes).argmax(axis=1)
            words[at] ^= (self.words ^ self.words[mains]).astype(np.uint32)[places]
        return from_words(words).reshape(texels.shape)

    def shares(self, picks: Picks) -> Bytes:
        """A share map's texel for each color. A ramp goes to its picks whole, or stays whole."""
        colors = self.colors
        found, distances = by_color(picks, colors), picks.distances(shade_place(colors))
        for ramp in np.flatnonzero(np.bincount(self.numbers) > 1):
            own = self.numbers == ramp
            holders = self._holders(own, distances)
            # A shade may still lie between its pick and one that borders on the ramp.
            borders = share_beside(self.touching[distances.argmin(axis=1)] * own)
            is_apart = (found[:, 3] > 0) & (borders[found[:, 1]] < tuning.RAMP_MUTUAL)
            astray = own & (~np.isin(found[:, 0], holders) | (found[:, 2] == 0) | is_apart)
            found[astray] = _along_ramp(picks, holders, colors[:, astray])
        return found

    def _holders(self, ramp: Mask, distances: Floats) -> Numbers:
        """The picks that were made on the ramp, or else those of which most of it is a shade."""
        is_picked = distances.min(axis=1) < tuning.RAMP_PICKED
        if (is_on := is_picked & ramp[distances.argmin(axis=1)]).any():
            return np.flatnonzero(is_on)
        shades = ramp & (distances.min(axis=0) < 1)
        nearest = np.unique(distances.argmin(axis=0)[shades])
        least = tuning.RAMP_SECOND if is_picked[nearest].any() else 0.5
        return nearest if self.sizes[shades].sum() > least * self.sizes[ramp].sum() else nearest[:0]


NO_RAMPS = PixelRamps(np.zeros(0, int), np.zeros(0, int), np.zeros(0, "f4"), np.zeros((0, 0), "f4"))


def without_ramps(texture: Pixels) -> Pixels:
    """Pixel art, `unshaded`. Of other art, the texture itself."""
    step = isqrt(texture.size // _GLANCE) | 1
    some = as_words(convert(texture[::step, ::step], np.uint8))
    if len(few_words([some], PALETTE_SIZE)) > PALETTE_SIZE:
        return texture
    ramps = PixelRamps.of([texture])
    is_plain = len(np.unique(ramps.numbers)) == len(ramps.numbers)
    return texture if is_plain else ramps.unshaded(convert(texture, np.uint8))


def _pixel_for_pixel(texture: Pixels) -> Pixels:
    image = convert(texture, np.uint8)
    scale = enlargement(as_words(image).reshape(image.shape[:2]))
    return image[::scale, ::scale]


def _is_regular(which: Numbers, count: int) -> bool:
    """Whether the colors lie in stripes or the cells of an atlas, where touching means nothing."""
    shapes = np.unique(np.ravel_multi_index(tuple(which), (count,) * 5))
    is_filler = flat_shares(which, count) > _FILLER
    kinds = np.bincount(shapes // count**4)[which[0, ~is_filler[which[0]]]]
    return bool(kinds.sum() <= _MOST_SHAPES * len(kinds))


def _is_soft(which: Numbers, texels: Bytes) -> bool:
    """Whether many colors are soft edges, which would join any two paints like a ramp."""
    blends, pixels = np.bincount(which[0], are_blends(texels)), np.bincount(which[0])
    return bool((blends > tuning.RAMP_SOFT * pixels).mean() > tuning.RAMP_SOFT)


def _along_ramp(picks: Picks, numbers: Numbers, colors: Floats) -> Bytes:
    """`by_color` for some of the picks, which reach farther, unless they have no softness."""
    if not len(numbers):
        return np.zeros((colors.shape[1], 4), np.uint8)
    reach = picks.reach[numbers] * (2 * picks.reach[numbers]) ** tuning.RAMP_REACH
    some = Picks(picks.stored[numbers], picks.colors[:, numbers], picks.places[:, numbers], reach)
    texels = by_color(some, colors)
    texels[:, :2] = numbers[texels[:, :2]] * (texels[:, 2:] > 0)
    return texels
