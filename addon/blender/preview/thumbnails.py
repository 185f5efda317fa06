"""Icons of methods, looks and colorways on the user's own texture.

Each function may be called while a panel is drawn, and gives 0 where there is nothing to show.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import wraps
from typing import ParamSpec

import numpy as np
from bpy.types import ImagePreview

from ...color.colors import Color, to_bytes
from ...color.gloss import ball
from ...color.palette_tools import turned
from ...color.pixels import MemoryPicture, Pixels
from ...color.ramp import Ramp
from ...errors import ColorwayError
from ...stack.method import Layer, Method
from ...stack.params import Map, Swaps
from ...stack.recolor import Source
from ..material.colorways import Colorways
from ..material.stack import Stack
from . import small
from .chips import CHIPS, chips_of
from .state import state

P = ParamSpec("P")
_ROW_SIDE = 32  # Of the smaller picture that Blender shows in lists and on buttons.
_FRAME, _FRAME_GRAY = ((1, 1), (1, 1), (0, 0)), 170


def _or_none(icon: Callable[P, int]) -> Callable[P, int]:
    """The panel says elsewhere what is wrong with a stack."""

    @wraps(icon)
    def guarded(*args: P.args, **more: P.kwargs) -> int:
        try:
            return icon(*args, **more)
        except ColorwayError:
            return 0

    return guarded


@_or_none
def method_icon(stack: Stack, method: Method) -> int:
    return _icon((method, small.source_key(stack)), lambda: method_picture(stack, method))


@_or_none
def look_icon(stack: Stack, layers: Sequence[Layer]) -> int:
    key = small.source_key(stack), small.layers_key(layers)
    return _icon(key, lambda: small.recolored(small.source_of(stack), layers))


@_or_none
def colorway_icon(stack: Stack, name: str) -> int:
    colorways = Colorways.of(stack.material)
    if not colorways or name not in colorways.names:
        return 0
    return look_icon(stack, [colorways.variant(layer, name) for layer in stack.layers])


def row_icons(stack: Stack, name: str) -> list[int]:
    """For a colorway in the list: its main colors, two in an icon, or else its texture."""
    try:
        chips = chips_of(stack, name)
    except ColorwayError:
        chips = ()
    if not chips:
        return [colorway_icon(stack, name)]
    return [_chips_icon(chips[k : k + 2]) for k in range(0, CHIPS, 2)]


def _chips_icon(colors: tuple[Color, ...]) -> int:
    def picture() -> Pixels:
        pixels = np.zeros((16, 16, 4), np.uint8)
        for k, color in enumerate(colors):
            pixels[:, 8 * k : 8 * k + 8] = (*[_FRAME_GRAY] * 3, 255)  # Or a black one is lost.
            pixels[1:-1, 8 * k : 8 * k + 8] = to_bytes([color[:3]])
        return pixels

    return _icon(("chips", colors), picture, _ROW_SIDE)


def ramp_icon(ramp: Ramp) -> int:
    row = np.linspace(0, 1, small.SIDE)
    return _icon(ramp, lambda: np.tile(to_bytes(ramp.at(row)), (small.SIDE * 3 // 4, 1, 1)))


def color_icon(color: Color) -> int:
    """A square in a light frame, so that a dark color shows on a dark panel."""

    def picture() -> Pixels:
        return np.pad(np.tile(to_bytes([color]), (14, 14, 1)), _FRAME, constant_values=_FRAME_GRAY)

    return _icon(color, lambda: picture() | np.array([0, 0, 0, 255], np.uint8), _ROW_SIDE)


def finish_icon(color: Color, finish: tuple[float, ...] | None) -> int:
    return _icon((color, finish), lambda: ball(color, finish, small.SIDE))


def method_picture(stack: Stack, method: Method) -> Pixels:
    source = small.source_of(stack)
    return small.recolored(source, [showy(method, source)])


def showy(method: Method, source: Source) -> Layer:
    """The method's starting layer. Where that would change nothing yet, with a first edit made."""
    layer = method.layer(method.start([source.incoming([])]))
    for name, param in method.params.items():
        value = layer.values[name]
        if isinstance(param, Swaps):
            layer = layer.changed({name: tuple(replace(k, new=turned(k.pick, 0.4)) for k in value)})
        elif isinstance(param, Map) and param.required:
            stripes = np.zeros((1, 64, 4), np.uint8)
            stripes[:, np.arange(64) // 16 % 2 == 1] = 255
            layer = layer.changed({name: MemoryPicture(name, stripes)})
        elif name == "to" and value == layer.values["from"] and np.ndim(value) == 2:
            layer = layer.changed({name: tuple(turned(color, 0.6) for color in value)})
    return layer


def _icon(key: Hashable, picture: Callable[[], Pixels], side: int = small.SIDE) -> int:
    """Those that are made anew at each step of a drag ask for a small `side`."""
    return state.pictures.icons.id_of(key, lambda preview: _fill(preview, picture(), side))


def _fill(preview: ImagePreview, pixels: Pixels, side: int) -> None:
    preview.image_size, preview.icon_size = (side,) * 2, (_ROW_SIDE,) * 2
    large = squared(pixels, side)[::-1].astype(np.float32) / 255
    large[..., :3] *= large[..., 3:]  # Blender draws previews as premultiplied.
    step = side // _ROW_SIDE
    preview.image_pixels_float.foreach_set(large.reshape(-1))
    preview.icon_pixels_float.foreach_set(
        large.reshape(_ROW_SIDE, step, _ROW_SIDE, step, 4).mean(axis=(1, 3)).reshape(-1)
    )


def squared(pixels: Pixels, side: int) -> Pixels:
    """Centered in a clear square, with crisp texels. Of a long strip, only the start shows."""
    shortest = min(pixels.shape[:2])
    if max(pixels.shape[:2]) > 2 * shortest:
        pixels = pixels[:shortest, :shortest]
    height, width = pixels.shape[:2]
    size = max(height, width)
    square = np.zeros((size, size, 4), np.uint8)
    square[(size - height) // 2 :, (size - width) // 2 :][:height, :width] = pixels
    picks = (np.arange(side) * 2 + 1) * size // (2 * side)
    return np.asarray(square[picks[:, None], picks])
