"""The distinct colors of an 8-bit image. Real textures have few, so formulas run on those alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..parallel import TILE, in_parts
from .pixels import Pixels, as_words, from_words

_RGB = 0xFFFFFF
_SORTED_UP_TO = 1 << 16  # Texels. Sorting so few is quicker than clearing a table of all colors.


class Distinct(NamedTuple):
    texels: Pixels  # Shape (n, 4).
    rows: Array  # For each texel of the image, its row in `texels`.


def find_distinct(pixels: Pixels) -> Distinct | None:
    """None for other than 8-bit pixels, and where too many differ for this to save time."""
    if pixels.dtype != np.uint8:
        return None
    words = as_words(pixels)
    if len(words) <= _SORTED_UP_TO:
        found, index = np.unique(words, return_inverse=True)
        return Distinct(from_words(found), index)
    by_rgb = _number(words, _RGB + 1)
    if by_rgb is None:
        return None
    colors, index = by_rgb
    if words.min() >> 24 == 255:
        return Distinct(from_words(colors | 255 << 24), index)
    if len(colors) > 1 << 18:
        return None
    # A table of all RGBA values would take 4 GB, so alpha is paired with the color's number.
    by_pair = _number(index.astype(np.uint32) << 8 | words >> 24, len(colors) << 8)
    if by_pair is None:
        return None
    pairs, index = by_pair
    return Distinct(from_words(colors[pairs >> 8] | (pairs & 255) << 24), index)


def split_by(rows: Array, count: int, maps: Sequence[Pixels]) -> tuple[Array, Array]:
    """Splits `count` rows until each has one texel in every 8-bit map.

    Gives the place in the image of a texel of each new row, and each texel's new row.
    """
    rows = rows.astype(np.int32)
    places = np.zeros(count, np.int32)
    places[rows] = np.arange(len(rows), dtype=np.int32)
    for words in map(as_words, maps):
        # Most colors have the same map texel everywhere, so only the others need sorting.
        others = np.flatnonzero(words[places][rows] != words)
        keys = rows[others].astype(np.int64) << 32 | words[others]
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        rows[others] = which + len(places)
        places = np.append(places, others[firsts])
    return places, rows


def _number(keys: Array, possible: int) -> tuple[Array, Array] | None:
    """The distinct keys, less any bits above `possible`, and each key's place among them."""
    mask = (1 << (possible - 1).bit_length()) - 1
    seen = np.zeros(mask + 1, np.bool_)

    def places(part: slice) -> NDArray[np.intp]:
        return np.bitwise_and(keys[part], mask, dtype=np.intp)

    def mark(part: slice) -> None:
        seen[places(part)] = True

    in_parts(mark, len(keys))
    found = np.flatnonzero(seen)
    if len(found) > len(keys) // 3:
        return None
    numbers = np.empty(mask + 1, np.uint16 if len(found) <= 1 << 16 else np.uint32)
    numbers[found] = np.arange(len(found))
    index = np.empty(len(keys), numbers.dtype)
    in_parts(lambda p: numbers.take(places(p), out=index[p], mode="wrap"), len(keys))
    return found, index


def few_words(arrays: Sequence[NDArray[np.uint32]], most: int) -> NDArray[np.uint32]:
    """The distinct colors, made opaque. It stops early, with only some, past `most` of them."""
    found = np.empty(0, np.uint32)
    for part in (each[k : k + TILE] for each in arrays for k in range(0, len(each), TILE)):
        ordered = np.sort(np.concatenate([found, part | np.uint32(255 << 24)]))
        found = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        if len(found) > most:
            break
    return found


def gather(texels: Pixels, index: Array) -> Pixels:
    """`texels[index]`, on all cores."""
    result = np.empty((len(index), 4), texels.dtype)
    in_parts(lambda p: texels.take(index[p], 0, result[p], mode="wrap"), len(index))
    return result
