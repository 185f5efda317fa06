"""Where a Paint Regions layer's swatches act: the values that follow from a texture.

`shares` is a share map of the parts laid over the paints, in which numbers are positions in
`swaps`. A layer with parts also has `paint_shares`, the map of the paints alone, for a part that
follows its paint or a face that is no part. On a model, `parts` has mended it. A layer that has
others above it also has `original`, the colors that the maps were worked out on. It repaints those,
so its picks land on their targets whatever the layers above do.

    paints = paint_map(pixels, values)
    layer.changed(map_values(values, paints, with_parts(paints, [(position, shares), ...])))

Further channels compile with `Options(by_color=True)`. `Source` goes by the maps that a layer
brings, as a material does; only `ImageSource` works out missing ones.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..color.colors import Color, to_bytes, to_hexes
from ..color.pixels import MemoryPicture, Pixels, as_words, convert
from ..errors import ColorwayError
from ..paints.likeness import MOST_PICKS, SOFTNESS, Bytes, Picks
from ..paints.overlays import laid_over
from ..paints.share_map import ShareMap, share_map
from ..parts.spots import ClickedImage, Spot
from .method import PlainImage
from .params import Values
from .swatches import Swatch, Swatches

SOUGHT = ("swaps", "shades", "shade_of", "anchors")  # The values that say which colors are.
_MOST_COMPARED = 1 << 18
_ABSENT = 4  # A pick this many levels from every texel was not picked on that texture.


class SoughtColor(NamedTuple):
    color: Color
    softness: float
    position: int | None  # Of the paint that it counts as. An anchor is nobody's.


def sought_colors(values: Values) -> tuple[SoughtColor, ...]:
    """The layer's paints, then the shades that were merged into them, then its anchors."""
    swaps: Swatches = values["swaps"]
    paints = [SoughtColor(k.pick, k.softness, n) for n, k in enumerate(swaps) if not k.is_part]
    if not paints:
        return ()
    # Colors count as the same if their bytes are, since files and sockets round them.
    owners = {to_hexes([paint.color[:3]])[0]: paint for paint in reversed(paints)}
    nobody = SoughtColor(paints[0].color, SOFTNESS, None)
    shades = (
        owners.get(to_hexes([owner[:3]])[0], nobody)._replace(color=shade)
        for shade, owner in zip(values["shades"], values["shade_of"], strict=True)
    )
    anchors = (nobody._replace(color=anchor) for anchor in values["anchors"] or ())
    return (*paints, *shades, *anchors)[:MOST_PICKS]


def sought_picks(sought: Sequence[SoughtColor]) -> Picks:
    return Picks.of([each.color for each in sought], [each.softness for each in sought])


def paint_map(pixels: Pixels, values: Values) -> ShareMap:
    """The share map of the layer's paints."""
    sought = sought_colors(values)
    found = share_map(pixels, [k.color for k in sought], [k.softness for k in sought])
    if all(each.position == number for number, each in enumerate(sought)):
        return found
    positions = np.array([each.position or 0 for each in sought], np.uint8)
    is_paint = np.array([each.position is not None for each in sought])
    numbers = found.texels[..., :2]
    shares = found.texels[..., 2:] * is_paint[numbers]
    return ShareMap(np.concatenate([positions[numbers], shares], axis=-1))


def with_parts(paints: ShareMap, parts: Iterable[tuple[int, Bytes]]) -> ShareMap:
    """Each part is its position in `swaps`, and its share of every texel from 0 to 255."""
    for position, shares in parts:
        paints = laid_over(paints, position, shares)
    return paints


def map_values(values: Values, paints: ShareMap, whole: ShareMap) -> Values:
    """`shares` and `paint_shares`. They are one picture if `whole` is `paints`."""
    under = MemoryPicture("Paint Shares", paints.texels)
    has_parts = any(swatch.is_part for swatch in values["swaps"])
    return {
        "shares": under if whole is paints else MemoryPicture("Shares", whole.texels),
        "paint_shares": under if has_parts else None,
    }


def pick_gap(pixels: Pixels, values: Values) -> float:
    """How many levels the layer's worst paint is from any color of a texture."""
    texels = pixels.reshape(-1, 4)
    words = np.unique(as_words(convert(texels[:: len(texels) // _MOST_COMPARED | 1], np.uint8)))
    colors = words[:, None].view(np.uint8)[:, :3].astype(np.int16)
    picks = to_bytes([swatch.pick for swatch in values["swaps"] if not swatch.is_part])
    return max((float(abs(colors - k[:3]).max(axis=1).min()) for k in picks), default=0.0)


def placed_on_image(values: Values, texture: PlainImage) -> Values:
    """The maps for a plain image, and the colors of the parts that were only clicked."""
    swaps: Swatches = values["swaps"]
    if not swaps or values["shares"] is not None:
        return {}
    for swatch in swaps:
        if swatch.new and not _is_on_image(swatch):
            raise ColorwayError(
                f"{_title(swatch)} is a part of a model, and an image has no [x, y, z] points; "
                "use `colorway bake` on the model, or give [x, y] in pixels"
            )
    key = sought_colors(values), tuple(swatch.place for swatch in swaps)
    pixels, original = texture.picture.pixels(), texture.picture if texture.is_covered else None
    remembered = texture.remembered
    if original:
        gap = remembered((key, "gap"), lambda: pick_gap(pixels, values))
        # Picks that only the layers above bring about can be looked for only in their result.
        if gap > _ABSENT and pick_gap(incoming := texture.incoming(), values) < gap / 2:
            return _with_colors(swaps, *_image_maps(incoming, values))
    found = _with_colors(swaps, *remembered(key, lambda: _image_maps(pixels, values)))
    return {**found, "original": original}


def _title(swatch: Swatch) -> str:
    return repr(swatch.name) if swatch.name else "A swap with 'at'"


def _is_on_image(swatch: Swatch) -> bool:
    clicks = swatch.clicks
    return not clicks or all(len(point) == 2 for point in (*clicks.at, *clicks.not_at))


def _image_maps(pixels: Pixels, values: Values) -> tuple[Values, dict[int, Color]]:
    """The maps, and by position the color under each part's first click."""
    image, spots = ClickedImage(pixels), dict[int, Spot]()
    for position, swatch in enumerate(values["swaps"]):
        if (clicks := swatch.clicks) and _is_on_image(swatch):
            spots[position] = image.spot(clicks.at, clicks.not_at, swatch.softness)
    paints = paint_map(image.pixels, values)
    whole = with_parts(paints, ((position, spot.shares) for position, spot in spots.items()))
    return map_values(values, paints, whole), {k: spot.color for k, spot in spots.items()}


def _with_colors(swaps: Swatches, maps: Values, clicked: dict[int, Color]) -> Values:
    whole = (replace(each, old=each.old or clicked.get(k)) for k, each in enumerate(swaps))
    return {**maps, "swaps": tuple(whole)}
