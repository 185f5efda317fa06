"""Clicks on pixel art, where every step is an edge and a thing may be one pixel wide.

A click takes the pixels of its own ramp that are joined to it.
"""

from typing import NamedTuple

import numpy as np

from ..color.distinct import few_words
from ..color.pixels import as_words, from_words
from ..paints import tuning
from ..paints.cells import color_planes
from ..paints.finding import paints_among
from ..paints.likeness import Bytes, Mask, Picks, shade_place
from ..paints.palette_art import PALETTE_SIZE, enlargement, palette_colors
from ..paints.tones import find_tones
from .arrays import Ints, joined_to
from .windows import Box

_MOST_FLAT = 0.3  # With more pixels amid their own color, it is flat art.
_LEAST_PIXELS = 4  # For each color. A grid of blocks that seldom repeat is a palette.
_LOOKED_AT = 1 << 20
_FIRST_REACH = 64  # In pixels. Most things are small, and most sheets are large.


class PixelArt(NamedTuple):
    scale: int  # The side of a pixel, in texels.
    words: Ints  # Of the pixels.
    paints: Picks  # Those of Find Colors, and then their far shades.
    owners: Ints  # The paint that each of them is.

    @classmethod
    def of(cls, image: Bytes) -> "PixelArt | None":
        if palette_colors(image) is None:
            return None
        words = as_words(image).reshape(image.shape[:2])
        scale = enlargement(words)
        words = words[::scale, ::scale]
        if not _is_fine(words):
            return None
        paints, shades, shade_of = paints_among(find_tones([image]), None)
        owners = np.array([paints.index(each) for each in (*paints, *shade_of)])
        return cls(scale, words, Picks.of((*paints, *shades)), owners)

    def taken(self, row: int, column: int, pick: Picks) -> tuple[Box, Mask]:
        """The texels that a click on this one takes, within a box."""
        at, reach = (row // self.scale, column // self.scale), _FIRST_REACH
        while True:
            top, left = (max(k - reach, 0) for k in at)
            words = _seen(self.words[top : at[0] + reach + 1, left : at[1] + reach + 1])
            own = at[0] - top, at[1] - left
            found = self._joined(words, own, pick)
            if abs(np.argwhere(found) - own).max() < reach:
                break
            reach *= 4
        found = found.repeat(self.scale, axis=0).repeat(self.scale, axis=1)
        top, left = top * self.scale, left * self.scale
        return np.s_[top : top + len(found), left : left + found.shape[1]], found

    def _joined(self, words: Ints, own: tuple[int, int], pick: Picks) -> Mask:
        """An outline runs across corners, and lets nothing lighter through them."""
        colors, which = np.unique(words, return_inverse=True)
        which, places = which.reshape(words.shape), shade_place(color_planes(from_words(colors)))
        paints = self.owners[self.paints.distances(places).argmin(axis=0)]
        distances = pick.distances(places)[0]
        # Skin and hair may be as near as two shades of either, but they are different paints.
        is_same: Mask = paints == paints[int(which[own])]
        most = np.where(is_same, tuning.SPOT_PIXELS, tuning.SPOT_PIXELS_ACROSS)
        is_shade = (distances < most) & ((colors > 0) == (words[own] > 0))
        is_shade[which[own]] = True
        is_darker = (places[0] < pick.places[0]) & (colors > 0)
        return joined_to(is_shade[which], own, is_darker[which])


def _seen(words: Ints) -> Ints:
    """With 0 for all that is transparent."""
    return np.asarray(words * (words >> 24 > 0))


def _is_fine(words: Ints) -> bool:
    """Whether few pixels lie amid their own color. That of the corner may be a backdrop."""
    rows = np.arange(0, len(words), words.size // _LOOKED_AT | 1)
    above, here, below = (_seen(words[(rows + k).clip(0, len(words) - 1)]) for k in (-1, 0, 1))
    if len(few_words([here.ravel().astype(np.uint32)], PALETTE_SIZE)) * _LEAST_PIXELS > here.size:
        return False
    beside = np.pad(here, ((0, 0), (1, 1)), "edge")
    drawn = (here > 0) & (here != here[0, 0])
    flat = (here == above) & (here == below) & (here == beside[:, 2:]) & (here == beside[:, :-2])
    return bool(np.count_nonzero(flat & drawn) < _MOST_FLAT * np.count_nonzero(drawn))
