"""Keeps the artist's indices through a recolor, since consoles and palette shaders read those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..color.colors import to_bytes
from ..color.pixels import RGB_BITS, Pixels, as_words, convert, from_words
from ..errors import ColorwayError
from ..methods.indexed import read_index, write_index
from ..parallel import TILE
from ..stack.method import Layer
from ..stack.recolor import Source
from .frames import goes_by_place

Indices = NDArray[np.uint8]


class IndexedArt(NamedTuple):
    indices: Indices
    table: Pixels  # A row of RGBA bytes for each index.

    @classmethod
    def of(cls, pixels: Pixels) -> "IndexedArt":
        """For 8-bit art that has no order of its own."""
        words, keys = as_words(pixels), np.empty(0, np.uint32)
        for start in range(0, len(words), TILE):
            _check_room(len(keys := np.union1d(keys, words[start : start + TILE])))
        return cls(first_places(keys, words).reshape(pixels.shape[:-1]), from_words(keys))

    @property
    def pixels(self) -> Pixels:
        words = as_words(self.table).take(self.indices, mode="clip")
        return from_words(words).reshape(*self.indices.shape, 4)

    @property
    def clear_index(self) -> int:
        """The first of the most transparent entries."""
        return int(self.table[:, 3].argmin())


def _check_room(count: int) -> None:
    if count > limits.PALETTE_COLORS:
        raise ColorwayError(
            f"An indexed PNG holds at most {limits.PALETTE_COLORS} colors and this image has more; "
            "add a Palettize layer or use plain PNG"
        )


def first_places(keys: NDArray[np.uint32], words: NDArray[np.uint32]) -> Indices:
    """Of each word, the first key that equals it."""
    order = np.argsort(keys, kind="stable").astype(np.uint8)
    parts = (words[start : start + TILE] for start in range(0, len(words), TILE))
    return np.concatenate([order[np.searchsorted(keys[order], part)] for part in parts])


def indexed_result(
    source: Source, layers: Sequence[Layer], result: Pixels, stored: IndexedArt | None
) -> IndexedArt | None:
    """The 8-bit `result` in the order that the artist gave. None if they gave none.

    That is the order of a last Palettize layer, else of the source file, else of a first Indexed
    Palette layer.
    """
    layers = [layer for layer in layers if layer.enabled]
    words = as_words(result)
    words = np.where(words >> 24 > 0, words, np.uint32(0))
    if layers and _snaps(layers[-1]):
        table = to_bytes(layers[-1].values["palette"])
        return _with_rest(np.zeros(result.shape[:2], np.uint8), table, words)
    given = stored or (_layer_indices(source, layers[0]) if layers else None)
    if given is None:
        return None
    indices = given.indices.reshape(result.shape[:2])
    table = _recolored_table(source, layers, given, words)
    if stored:
        hidden = (stored.table[:, 3] == 0) & (table[:, 3] == 0)
        # Programs know the transparent entry by its color too.
        table[hidden] = stored.table[hidden]
    if stored and not goes_by_place(layers):
        return IndexedArt(indices, table)
    return _with_rest(indices, table, words)


def _snaps(layer: Layer) -> bool:
    return layer.method.id == "palettize" and covers(layer) and not layer.values["keep"]


def covers(layer: Layer) -> bool:
    """Whether nothing of the source shows through."""
    return layer.values["strength"] >= 1 and layer.values["limit"] is None


def _layer_indices(source: Source, layer: Layer) -> IndexedArt | None:
    """Its table has, for each index, the texel that stands for it in the index texture."""
    values = layer.values
    if layer.method.id != "indexed" or len(values["palette"]) > limits.PALETTE_COLORS:
        return None
    count = len(values["palette"])
    indices = np.minimum(read_index(convert(source.incoming([]), np.uint8), values), count - 1)
    texels = np.full((count, 4), (0, 255 * (values["shade"] == "multiply"), 0, 255), np.uint8)
    return IndexedArt(indices.astype(np.uint8), write_index(texels, np.arange(count), values))


def _recolored_table(
    source: Source, layers: Sequence[Layer], art: IndexedArt, words: NDArray[np.uint32]
) -> Pixels:
    """Each entry becomes what most of its texels did. One that no texel shows goes by color."""
    tallies = [
        np.unique(
            art.indices.ravel()[part].astype(np.int64) << 32 | words[part], return_counts=True
        )
        for part in (slice(start, start + TILE) for start in range(0, len(words), TILE))
    ]
    pairs, which = np.unique(np.concatenate([k for k, _ in tallies]), return_inverse=True)
    counts = np.bincount(which, np.concatenate([k for _, k in tallies]))
    pairs = pairs[np.lexsort((-counts, -(pairs >> 24 & 255)))]  # The most opaque first.
    used, firsts = np.unique(pairs >> 32, return_index=True)
    became, before = pairs[firsts].astype(np.uint32), as_words(art.table)
    table = before.copy()
    if len(used) < len(table) or not became.all():
        anywhere = Source(art.table[None], source.factor, fixed=source.fixed)
        table = as_words(anywhere.recolor(_by_color(layers), np.uint8)).copy()
    became = np.where(became > 0, became, table[used] & RGB_BITS)
    for index, word in zip(used[::-1], became[::-1], strict=True):  # A spare follows its double.
        table[before == before[index]] = word
    table[used] = became
    return from_words(table)


def _by_color(layers: Sequence[Layer]) -> list[Layer]:
    """Without what acts only in one place."""

    def paints(layer: Layer) -> Layer:
        swaps = tuple(each for each in layer.values.get("swaps", ()) if not each.is_part)
        return layer.changed({"swaps": swaps}) if "swaps" in layer.values else layer

    return [paints(layer).without_derived() for layer in layers if layer.values["limit"] is None]


def _with_rest(indices: Indices, table: Pixels, words: NDArray[np.uint32]) -> IndexedArt:
    """Texels that their entry does not show take one that does, or a new one at the end."""
    keys = np.where(table[:, 3] > 0, as_words(table), np.uint32(0))
    wrong = keys[indices.ravel()] != words
    if not wrong.any():
        return IndexedArt(indices, table)
    new = np.setdiff1d(words[wrong], keys)
    spare = max(len(keys) + len(new) - limits.PALETTE_COLORS, 0)
    # A full table gives up entries that no texel uses, from its end.
    unused = np.setdiff1d(np.arange(len(keys)), indices.ravel()[~wrong])
    unused = unused[~np.isin(keys[unused], words[wrong]) & (keys[unused] > 0)][::-1][:spare]
    _check_room(len(keys) + len(new) - len(unused))
    entries, indices = np.append(as_words(table), new[spare:]), indices.copy()
    keys = np.append(keys, new[spare:])
    entries[unused] = keys[unused] = new[:spare]
    indices.ravel()[wrong] = first_places(keys, words[wrong])
    return IndexedArt(indices, from_words(entries))
