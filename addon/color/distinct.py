"""The distinct colors of an 8-bit image. Real textures have few, so formulas run on those alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..parallel import TILE, in_parts
from .pixels import OPAQUE, RGB_BITS, Pixels, as_words, from_words

_SORTED_UP_TO = 1 << 16  # Texels. Sorting so few is quicker than clearing a table of all colors.
_SLOT_BITS = 20  # A hash table of this size stays in the cache.
_MOST_UNIQUE = 0.95  # If more of a sample's colors occur once, the image has over half a million.
_FLAT_VALUES, _FLAT_SHARE = 8, 0.75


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
    by_rgb = _number(words, RGB_BITS + 1)
    if by_rgb is None:
        return None
    colors, index = by_rgb
    if words.min() >> 24 == 255:
        return Distinct(from_words(colors | OPAQUE), index)
    if len(colors) > 1 << 18:
        return None
    # A table of all RGBA values would take 4 GB, so alpha is paired with the color's number.
    by_pair = _number(index.astype(np.uint32) << 8 | words >> 24, len(colors) << 8)
    if by_pair is None:
        return None
    pairs, index = by_pair
    return Distinct(from_words(colors[pairs >> 8] | (pairs & 255) << 24), index)


def split_by(rows: Array, count: int, maps: Sequence[Pixels]) -> tuple[Array, Array]:
    """Splits rows until each has one texel in every 8-bit map.

    Gives the place in the image of a texel of each new row, and each texel's new row.
    """
    return _grouped([rows, *map(as_words, maps)], count)


def split_colors(pixels: Pixels, maps: Sequence[Pixels]) -> tuple[Array, Array] | None:
    """As `split_by` on the distinct colors, without finding those first. None as for them."""
    words = as_words(pixels)
    sample = words[:: len(words) // _SORTED_UP_TO | 1]
    if len(words) > _SORTED_UP_TO and len(np.unique(sample)) > _MOST_UNIQUE * len(sample):
        return None
    return _grouped([words, *map(as_words, maps)], len(words) // 32)


def is_mostly_flat(pixels: Pixels) -> bool:
    """Whether a few values fill most of an 8-bit image, as they do a painted mask."""
    words = as_words(pixels)
    _, counts = np.unique(words[:: len(words) // 4096 | 1], return_counts=True)
    return bool(np.sort(counts)[-_FLAT_VALUES:].sum() > _FLAT_SHARE * counts.sum())


def _grouped(columns: Sequence[Array], expected: int, attempt: int = 0) -> tuple[Array, Array]:
    """By a hash table, which is several times quicker than sorting and runs on all cores.

    Each slot keeps one of the texels that fall into it. Those that differ from it go again.
    """
    count = len(columns[0])
    bits = min(max(count.bit_length(), 8), max(_SLOT_BITS, int(expected).bit_length() + 2))
    factors = np.random.default_rng(attempt).integers(1 << 32, size=len(columns), dtype="u4") | 1
    holders, rows = np.full(1 << bits, -1, np.int32), np.empty(count, np.int32)

    def claim(part: slice) -> None:
        mixed = np.zeros(part.stop - part.start, np.uint32)
        for column, factor in zip(columns, factors, strict=True):
            np.add(mixed, column[part], out=mixed, casting="unsafe")
            mixed *= factor
            mixed ^= mixed >> 15
        mixed *= factors[0]
        rows[part] = slots = (mixed >> 32 - bits).astype(np.intp)
        holders[slots] = np.arange(part.start, part.stop, dtype=np.int32)

    in_parts(claim, count)
    is_used = holders >= 0
    places, numbers = holders[is_used], np.cumsum(is_used, dtype=np.int32) - 1
    held = [column[places] for column in columns]

    def settle(part: slice) -> Array:
        own = numbers.take(rows[part], out=rows[part], mode="wrap").astype(np.intp)
        differs = np.zeros(len(own), bool)
        for column, values in zip(columns, held, strict=True):
            differs |= values.take(own, mode="wrap") != column[part]
        return np.asarray(np.flatnonzero(differs) + part.start)

    others = np.concatenate([np.empty(0, np.intp), *in_parts(settle, count)])
    if not len(others):
        return places, rows
    more, their_rows = _grouped([column[others] for column in columns], len(others), attempt + 1)
    rows[others] = their_rows + len(places)
    return np.append(places, others[more]), rows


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
        ordered = np.sort(np.concatenate([found, part | OPAQUE]))
        found = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        if len(found) > most:
            break
    return found


def gather(texels: Pixels, index: Array) -> Pixels:
    """`texels[index]`, on all cores."""
    result = np.empty((len(index), 4), texels.dtype)
    in_parts(lambda p: texels.take(index[p], 0, result[p], mode="wrap"), len(index))
    return result
