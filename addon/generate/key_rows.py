"""A palette image whose first row has a texture's colors, and each other row one look for them."""

from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..color.colors import Palette, from_bytes
from ..color.histogram import Textures, thinned
from ..color.named import NamedColor
from ..color.pixels import RGB_BITS, Pixels, as_words, convert
from ..errors import ColorwayError
from ..files.palettes.pictures import cells_of
from .naming import colorway_name

_MOST_TEXELS = 1 << 20


class KeyedLooks(NamedTuple):
    keys: Palette
    looks: list[Palette]  # Each has a color for each key.
    shares: Array  # Of the texture, for each key.

    def names(self, taken: set[str]) -> list[str]:
        """Each after the largest color that it changes."""
        order, names = np.argsort(-self.shares, kind="stable"), list[str]()
        for look in self.looks:
            changed = [NamedColor(look[k]) for k in order if look[k] != self.keys[k]]
            names.append(colorway_name(changed, {*taken, *names}))
        return names


def keyed_looks(image: Pixels, textures: Textures) -> KeyedLooks:
    """The keys may also be the first column, or the last row or column: whichever fits best."""
    cells = convert(cells_of(image), np.uint8)
    texels = np.concatenate(
        [as_words(convert(thinned(each, _MOST_TEXELS), np.uint8)) for each in textures]
    )
    colors, counts = np.unique(texels[texels >> 24 > 0] & RGB_BITS, return_counts=True)
    shares = dict(zip(colors.tolist(), (counts / (int(counts.sum()) or 1)).tolist(), strict=True))

    def shares_of(row: Pixels) -> Array:
        words = as_words(row).tolist()
        return np.array([shares.get(word & RGB_BITS, 0.0) for word in words])

    turned = cells.swapaxes(0, 1)
    ways = (cells, turned, np.roll(cells, 1, axis=0), np.roll(turned, 1, axis=0))
    rows = max(
        (way[:, _keys_in(way[0])] for way in ways), key=lambda k: round(shares_of(k[0]).sum(), 9)
    )
    if not shares_of(rows[0]).any():
        raise ColorwayError("its first row has none of the texture's colors, so it is no key row")
    if rows.shape[1] > limits.PALETTE_COLORS:
        raise ColorwayError(f"its key row has more than {limits.PALETTE_COLORS} colors")
    keys = rows[0] | np.array([0, 0, 0, 255], np.uint8)
    # An empty cell leaves its color as it is.
    filled = (np.where(row[:, 3:] > 0, row, keys) for row in rows[1:])
    looks = dict.fromkeys(from_bytes(row) for row in filled if (row != keys).any())
    if not looks:
        raise ColorwayError("it has a key row, but no other row with a look")
    return KeyedLooks(from_bytes(keys), list(looks), shares_of(rows[0]))


def _keys_in(row: Pixels) -> Array:
    """Where each color that is not clear comes first."""
    shown = np.flatnonzero(row[:, 3])
    words = as_words(row)[shown] & RGB_BITS
    return shown[np.sort(np.unique(words, return_index=True)[1])]
