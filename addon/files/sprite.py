"""Layered art in memory."""

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..color.pixels import Pixels, convert, opaque_value
from ..errors import ColorwayError
from ..parallel import TILE, in_parts


@dataclass(frozen=True, eq=False)
class SpriteLayer:
    """`left` and `top` count from the canvas's top left corner. A layer may reach outside it."""

    name: str
    left: int
    top: int
    pixels: Pixels
    opacity: float = 1.0
    visible: bool = True


@dataclass(frozen=True, eq=False)
class Sprite:
    width: int
    height: int
    layers: tuple[SpriteLayer, ...]  # From the bottom to the top.
    notes: tuple[str, ...] = ()  # What the file holds that the layers cannot show.


def check_layers(count: int, texels: int) -> None:
    if count > limits.ATLAS_RAMPS:  # Each layer takes a ramp from the atlas.
        raise ColorwayError(f"too many layers; the limit is {limits.ATLAS_RAMPS:,}")
    if texels > limits.IMAGE_TEXELS:
        raise ColorwayError(
            f"the layers are too large; the limit is {limits.IMAGE_TEXELS:,} pixels in all"
        )


def flatten(sprite: Sprite) -> Pixels:
    """The visible layers as one image. Stored values are blended, as in a paint program."""
    kinds = (layer.pixels.dtype for layer in sprite.layers)
    kind = max(kinds, key=lambda k: k.itemsize, default=np.dtype(np.uint8))
    result = np.empty((sprite.height, sprite.width, 4), kind)
    top = opaque_value(result)

    def blend(rows: slice) -> None:
        total = np.zeros(result[rows].shape, np.float32)  # Multiplied by alpha.
        for layer in sprite.layers:
            below, above = overlap(total, layer.pixels, layer.left, layer.top - rows.start)
            if layer.visible and above.size:
                color = np.divide(convert(above, kind), top, dtype=np.float32)
                alpha = color[..., 3:] * np.float32(layer.opacity)
                color[..., 3] = 1
                below += (color - below) * alpha
        np.divide(total[..., :3], total[..., 3:], out=total[..., :3], where=total[..., 3:] > 0)
        result[rows] = total if kind.kind == "f" else np.rint(total.clip(0, 1) * top)

    in_parts(blend, sprite.height, max(1, TILE // sprite.width))
    return result


def overlap(base: Pixels, other: Pixels, left: int, top: int) -> tuple[Pixels, Pixels]:
    """Views of the parts that cover each other, with `other` placed at `left` and `top`."""
    base, other = base[max(top, 0) :, max(left, 0) :], other[max(-top, 0) :, max(-left, 0) :]
    height, width = np.minimum(base.shape[:2], other.shape[:2])
    return base[:height, :width], other[:height, :width]
