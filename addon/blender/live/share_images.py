"""Share maps as packed images.

Each is known by a stamp of what it was made from, and never changes. So all materials with the same
texture and swatches have one between them, and a copy or an undo step can keep the one that it has.
"""

import hashlib
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from bpy.types import Image

from ...arrays import Array
from ...cache import Recent
from ...color.colors import to_hexes
from ...color.pixels import MemoryPicture, Pixels, as_words, from_words
from ...color.triangles import texels_at
from ...files import png
from ...files.images import decode_image
from ...paints.likeness import Bytes
from ...paints.overlays import laid_over
from ...paints.share_map import ShareMap
from ...parallel import TILE, in_parts
from ...parts import Clicks, ImageParts, PartMaps
from ...stack.method import Layer, PlainImage
from ...stack.recolor import Source
from ...stack.swatch_maps import SOUGHT, sought_colors, with_parts
from ...stack.swatches import Swatches
from ..data import images, owned
from ..material.coating import Coating

_STAMP, _ON_SOURCE, _UNMENDED = "colorway_stamp", "colorway_on_source", "colorway_unmended"
_PAINTS, _POSITIONS = "colorway_paints", "colorway_positions"
# The first part with a share of 255: on a page, and in a share map.
_WHOLE_WORD, _WHOLE_TEXEL = 0xFF01, 0xFF0000
_LOOKED_AT = 1 << 16
_LARGE_MAP = 1 << 24  # In bytes. Of smaller ones, more are kept.


@dataclass
class _PaintMap:
    """When a part comes or goes, the paints after it get other numbers but stay where they are."""

    key: str
    texels: Bytes
    positions: list[int]  # Of the paints among the swatches.
    is_on_source: bool
    is_in_image: bool = False

    def numbered(self, positions: list[int]) -> Bytes:
        if positions != self.positions:
            new = np.arange(256, dtype=np.uint16)
            new[self.positions] = positions
            pairs, table = self.texels.reshape(-1).view(np.uint16)[::2], new[:, None] << 8 | new
            in_parts(lambda run: np.copyto(pairs[run], table.take(pairs[run])), len(pairs))
            self.positions = positions
        return self.texels


def _put_aside(found: _PaintMap) -> None:
    """Finding parts reads the maps of all materials before any is in an image."""
    if not found.is_in_image:
        data = png.encode(found.texels, alpha=True)
        _aside.get(found.key, lambda: (data, found.positions, found.is_on_source))


_paint_maps: Recent[_PaintMap] = Recent(8, _put_aside, lambda k: k.texels.nbytes / _LARGE_MAP)
_aside: Recent[tuple[bytes, list[int], bool]] = Recent(16, weight=lambda k: len(k[0]) / _LARGE_MAP)
_spots: Recent[bytes] = Recent(64)  # Compressed, since a click changes only one of many.


def stamp_of(*values: object) -> str:
    return hashlib.sha1(ascii(values).encode()).hexdigest()


def paint_stamp(coating: Coating, layer: Layer, above: Sequence[str]) -> str:
    """`above` has the methods of the layers that come first."""
    given = (tuple(layer.values[name] or ()) for name in SOUGHT)
    return stamp_of(coating.color_key, *_sought(*given), above)


@lru_cache(maxsize=16)  # Each material that shares the layer asks, at every sync.
def _sought(*given: tuple[object, ...]) -> tuple[object, object]:
    sought = sought_colors(dict(zip(SOUGHT, given, strict=True)))
    return to_hexes([each.color for each in sought]) if sought else [], [k[1:] for k in sought]


def paint_image(coating: Coating, layer: Layer, above: Sequence[Layer]) -> Image:
    """The map of the layer's paints alone."""
    stamp = paint_stamp(coating, layer, [each.method.id for each in above])
    if image := _known(stamp):
        return image
    key, positions, found = _paints_of(coating, layer, above)
    image = _new("Paints", stamp, found.numbered(positions))
    image[_ON_SOURCE], image[_PAINTS], image[_POSITIONS] = found.is_on_source, key, positions
    found.is_in_image = True
    return image


def paints_at(coating: Coating, layer: Layer, above: Sequence[Layer], uv: Array) -> Bytes:
    """The paints' map at these points of the texture, with the paints numbered in their order."""
    *_, found = _paints_of(coating, layer, above)
    texels, ranks = texels_at(found.texels, uv), np.zeros(256, np.uint8)
    ranks[found.positions] = range(len(found.positions))
    texels[:, :2] = ranks[texels[:, :2]]
    return texels


def paints_key(coating: Coating, layer: Layer, above: Sequence[Layer]) -> str:
    """A stamp of the paints' map that no part changes."""
    return paint_stamp(coating, _paints_alone(layer), [each.method.id for each in above])


def _positions(layer: Layer) -> list[int]:
    return [k for k, swatch in enumerate(layer.values["swaps"]) if not swatch.is_part] or [0]


def _paints_alone(layer: Layer) -> Layer:
    paints = [layer.values["swaps"][k].plain for k in _positions(layer)]
    return layer.without_derived().changed({"swaps": paints})


def _paints_of(
    coating: Coating, layer: Layer, above: Sequence[Layer]
) -> tuple[str, list[int], _PaintMap]:
    """Their key, their positions among the swatches, and their map."""
    key, positions = paints_key(coating, layer, above), _positions(layer)
    if earlier := next((k for k in owned.images(owned.SHARES) if k.get(_PAINTS) == key), None):
        return key, positions, _map_in(earlier)
    return key, positions, _paint_maps.get(key, partial(_paint_map, key, coating, layer, above))


def _paint_map(key: str, coating: Coating, layer: Layer, above: Sequence[Layer]) -> _PaintMap:
    if aside := _aside.take(key):
        return _PaintMap(key, decode_image(aside[0], "Paints").copy(), *aside[1:])
    layer = _paints_alone(layer)
    source, count = _source(coating), len(layer.values["swaps"])
    picture = MemoryPicture("Original", source.incoming([]))
    texture = PlainImage(picture, bool(above), partial(source.incoming, above), Recent(2))
    found = layer.method.place(layer.values, texture)
    return _PaintMap(key, found["shares"].pixels(), [*range(count)], bool(found.get("original")))


def _map_in(paints: Image) -> _PaintMap:
    def read() -> _PaintMap:
        positions, is_on_source = list(paints[_POSITIONS]), bool(paints[_ON_SOURCE])
        return _PaintMap(paints[_PAINTS], images.read_pixels(paints), positions, is_on_source, True)

    return _paint_maps.get(paints[_PAINTS], read)


def _texels_of(paints: Image) -> Bytes:
    if _PAINTS not in paints:  # From an earlier version.
        return images.read_pixels(paints)
    return _map_in(paints).numbered(list(paints[_POSITIONS]))


def original_image(coating: Coating, paints: Image) -> Image | None:
    """The colors that a layer repaints, if they are not those that reach it."""
    if not paints[_ON_SOURCE] or not coating.texture:
        return None
    if coating.factor == (1, 1, 1) and not coating.texture.is_converted:
        return coating.texture.image
    stamp = stamp_of(coating.color_key)
    return _known(stamp) or _new("Original", stamp, _source(coating).incoming([]), raw=False)


def part_image(paints: Image, maps: PartMaps, model_key: str) -> Image:
    """The paints with the parts laid over them."""
    stamp = stamp_of(paints[_STAMP], model_key, maps.key)
    if known := _known(stamp):
        return known
    data = _laid(_texels_of(paints), maps.page())
    return _stamped(images.packed_image(".Colorway Parts", data, "png", raw=True), stamp)


def mended_image(paints: Image, key: object, mend: Callable[[Bytes], Bytes | None]) -> Image:
    """What `mend` makes of the paints' texels, if anything. `key` says what that depends on."""
    if known := _known(stamp := stamp_of(paints[_STAMP], key)):
        return known
    if (texels := mend(_texels_of(paints))) is None:
        return paints
    image = _new("Mended", stamp, texels)
    image[_UNMENDED] = paints  # Keeps it in the file, for when the parts change.
    return image


def spot_image(
    paints: Image, image: ImageParts, swatches: Swatches, acting: Collection[int]
) -> Image:
    """The same for an image that no object wears, just as `colorway apply` has it.

    That is slow, so parts whose ids are not `acting` are laid roughly, to be highlighted.
    """
    placed = [(n, image.usable(k.clicks), k) for n, k in enumerate(swatches) if k.clicks]
    spots = [(n, clicks, k.softness, k.id in acting) for n, clicks, k in placed if clicks.at]

    def shares(clicks: Clicks, softness: float, acts: bool) -> Bytes:
        def packed() -> bytes:
            found = image.clicked.spot(clicks.at, clicks.not_at, softness).shares
            return zlib.compress(found.data, 1)

        if not acts:
            return image.rough_shares(clicks, softness)
        data = zlib.decompress(_spots.get((clicks, softness), packed, image))
        return np.frombuffer(data, np.uint8).reshape(image.pixels.shape[:2])

    if known := _known(stamp := stamp_of(paints[_STAMP], spots)):
        return known
    laid = ((n, shares(clicks, softness, acts)) for n, clicks, softness, acts in spots)
    return _new("Parts", stamp, with_parts(ShareMap(_texels_of(paints)), laid).texels)


def _laid(under: Bytes, page: Bytes) -> bytes:
    """As a PNG file. `page` has each texel's label and share."""
    words, (height, width) = page.view(np.uint16).reshape(-1), page.shape[:2]
    soft, blended = _soft_texels(under, page)

    def rows(some: slice) -> Bytes:
        start, end = some.start * width, some.stop * width
        own, result = words[start:end], under[some].copy()
        above, step = as_words(result), _WHOLE_TEXEL - _WHOLE_WORD
        np.add(own, step, out=above, where=own >= _WHOLE_WORD, dtype=above.dtype)
        here = slice(*np.searchsorted(soft, [start, end]))
        above[soft[here] - start] = blended[here]
        return result

    return png.encode_rows(rows, height)


def _soft_texels(under: Bytes, page: Bytes) -> tuple[Array, Array]:
    """Those that a part has only some of, and what they become, as words."""
    words = page.view(np.uint16).reshape(-1)

    def soft_in(run: slice) -> Array:
        is_soft = words[run] - np.uint16(256) < _WHOLE_WORD - 257
        return np.flatnonzero(is_soft) + int(run.start)

    soft = np.concatenate(in_parts(soft_in, len(words), 4 * TILE))
    # Some of a part's whole texels tell `laid_over` what the part lies on.
    step = len(words) // _LOOKED_AT | 1
    chosen = np.append(soft, np.flatnonzero(words[::step] >= _WHOLE_WORD) * step)
    (labels, shares), found = page.reshape(-1, 2).take(chosen, axis=0).T, as_words(under)[chosen]
    for label in np.unique(labels[: len(soft)]).tolist():
        own = np.flatnonzero(labels == label)
        on = ShareMap(from_words(found[own])[None])
        found[own] = as_words(laid_over(on, label - 1, shares[own][None]).texels)
    return soft, found[: len(soft)]


def _source(coating: Coating) -> Source:
    pixels = coating.pixels()
    assert pixels is not None
    return Source(pixels, coating.factor)


def _known(stamp: str) -> Image | None:
    return next((image for image in owned.images(owned.SHARES) if image[_STAMP] == stamp), None)


def _new(title: str, stamp: str, pixels: Pixels, raw: bool = True) -> Image:
    return _stamped(images.new_image(f".Colorway {title}", pixels, raw), stamp)


def _stamped(image: Image, stamp: str) -> Image:
    owned.mark(image, owned.SHARES)[_STAMP] = stamp
    return image
