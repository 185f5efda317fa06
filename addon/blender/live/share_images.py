"""Share maps as packed images.

Each is known by a stamp of what it was made from, and never changes. So all materials with the same
texture and swatches have one between them, and a copy or an undo step can keep the one that it has.
"""

import hashlib
from collections.abc import Sequence
from functools import partial

import numpy as np
from bpy.types import Image

from ...color.colors import to_hexes
from ...color.pixels import MemoryPicture, Pixels
from ...paints.likeness import Bytes
from ...paints.share_map import ShareMap
from ...paints.spots import laid_over
from ...stack.method import Layer, PlainImage
from ...stack.recolor import Source
from ...stack.swatch_maps import sought_colors
from ..data import images, owned
from ..data.cache import Recent
from ..material.coating import Coating

_STAMP, _ON_SOURCE = "colorway_stamp", "colorway_on_source"
_texels: Recent[Bytes] = Recent(2)


def stamp_of(*values: object) -> str:
    return hashlib.sha1(ascii(values).encode()).hexdigest()


def paint_stamp(coating: Coating, layer: Layer, above: Sequence[str]) -> str:
    """`above` has the methods of the layers that come first."""
    sought = sought_colors(layer.values)
    colors = to_hexes([each.color for each in sought]) if sought else []
    return stamp_of(coating.color_key, colors, [each[1:] for each in sought], above)


def paint_image(coating: Coating, layer: Layer, above: Sequence[Layer]) -> Image:
    """The map of the layer's paints alone."""
    stamp = paint_stamp(coating, layer, [each.method.id for each in above])
    if image := _known(stamp):
        return image
    source, records = _source(coating), [swatch.plain for swatch in layer.values["swaps"]]
    picture = MemoryPicture("Original", source.incoming([]))
    texture = PlainImage(picture, bool(above), partial(source.incoming, above), {})
    found = layer.method.place(layer.without_derived().changed({"swaps": records}).values, texture)
    image = _new("Paints", stamp, _texels.get(stamp, found["shares"].pixels))
    image[_ON_SOURCE] = found.get("original") is not None
    return image


def original_image(coating: Coating, paints: Image) -> Image | None:
    """The colors that a layer repaints, if they are not those that reach it."""
    if not paints[_ON_SOURCE] or not coating.texture:
        return None
    if coating.factor == (1, 1, 1) and not coating.texture.is_converted:
        return coating.texture.image
    stamp = stamp_of(coating.color_key)
    return _known(stamp) or _new("Original", stamp, _source(coating).incoming([]), raw=False)


def part_image(paints: Image, page: Bytes | None) -> Image:
    """The paints with the parts laid over them. `page` has each texel's label and share."""
    if page is None or not page[..., 1].any():
        return paints
    stamp = stamp_of(paints[_STAMP], hashlib.sha1(np.ascontiguousarray(page).data).hexdigest())
    under = partial(_texels.get, paints[_STAMP], lambda: images.read_pixels(paints))
    return _known(stamp) or _new("Parts", stamp, _laid(under(), page))


def _laid(under: Bytes, page: Bytes) -> Bytes:
    result = under.copy()
    texels, (labels, shares) = result.reshape(-1, 4), page.reshape(-1, 2).T
    inside = np.flatnonzero((labels > 0) & (shares > 0))
    own = labels[inside]
    for label in np.flatnonzero(np.bincount(own)).tolist():
        at = inside[own == label]  # Only these, which spares a pass over the map for each part.
        texels[at] = laid_over(ShareMap(texels[at][None]), label - 1, shares[at][None]).texels[0]
    return result


def _source(coating: Coating) -> Source:
    pixels = coating.pixels()
    assert pixels is not None
    return Source(pixels, coating.factor)


def _known(stamp: str) -> Image | None:
    return next((image for image in owned.images(owned.SHARES) if image[_STAMP] == stamp), None)


def _new(title: str, stamp: str, pixels: Pixels, raw: bool = True) -> Image:
    image = owned.mark(images.new_image(f".Colorway {title}", pixels, raw), owned.SHARES)
    image[_STAMP] = stamp
    return image
