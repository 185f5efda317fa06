"""A material's roughness, metallic and coat, as numbers or as channels of images."""

from typing import NamedTuple

import numpy as np
from bpy.types import ShaderNodeMath, ShaderNodeSeparateColor

from ...color.pixels import Pixels, opaque_value
from ...color.spaces import LUMINANCE
from ..data import images
from .dependence import ImageUse, dependence_of, image_at
from .tracing import End, constant, resolve

GREEN, ALPHA = 1, 3
_LARGEST_SIDE = 2048  # Parts are told apart by far coarser samples than this.


class FinishMap(NamedTuple):
    """The value is the channel, as its color space gives it, times `scale` plus `offset`."""

    use: ImageUse
    channel: int
    scale: float = 1.0
    offset: float = 0.0
    # The whole color is plugged in, so Blender takes its luminance. If gray, that is `channel`.
    is_luminance: bool = False

    def values(self) -> Pixels:
        """Bytes of the shape (height, width), which are good enough to find edges by."""
        pixels = images.read_pixels(self.use.image)
        step = -(-max(pixels.shape) // _LARGEST_SIDE)
        plane = pixels[::step, ::step, self.channel] * np.float32(self.scale / opaque_value(pixels))
        plane += np.float32(self.offset)
        return np.asarray(np.nan_to_num(plane).clip(0, 1) * 255 + 0.5, np.uint8)


def finish_source(end: End) -> float | FinishMap | None:
    """Exactly what a number input gets. None where other nodes make it."""
    if stated := constant(end):
        return stated[0] if len(stated) == 1 else float(np.dot(stated[:3], LUMINANCE))
    output, groups = found = resolve(end)
    node = output.node
    if use := image_at(found):
        is_alpha = output.name == "Alpha"
        return FinishMap(use, ALPHA if is_alpha else GREEN, is_luminance=not is_alpha)
    inputs = [End(socket, groups) for socket in node.inputs]
    if node.type == "SEPXYZ" or (isinstance(node, ShaderNodeSeparateColor) and node.mode == "RGB"):
        inner = finish_source(inputs[0])
        if isinstance(inner, FinishMap) and inner.is_luminance and _is_color(inputs[0]):
            return inner._replace(channel=list(node.outputs).index(output), is_luminance=False)
    elif node.type == "RGBTOBW":
        return finish_source(inputs[0])
    elif node.type == "INVERT" and (share := constant(inputs[0])):
        return _scaled(finish_source(inputs[1]), 1 - 2 * share[0], share[0])
    elif isinstance(node, ShaderNodeMath):
        return _calculated(node, *map(finish_source, inputs[:2]))
    return None


def _is_color(end: End) -> bool:
    """Whether an image's color has not been made a number on its way."""
    output, groups = resolve(end)
    if output.node.type == "INVERT":
        return _is_color(End(output.node.inputs[1], groups))
    return output.type == "RGBA"


def _calculated(
    node: ShaderNodeMath, a: float | FinishMap | None, b: float | FinishMap | None
) -> float | FinishMap | None:
    if isinstance(b, float):
        rules = {"MULTIPLY": (b, 0.0), "ADD": (1.0, b), "SUBTRACT": (1.0, -b)}
    elif isinstance(a, float):
        rules, a = {"MULTIPLY": (a, 0.0), "ADD": (1.0, a), "SUBTRACT": (-1.0, a)}, b
    else:
        return None
    found = _scaled(a, *rules[node.operation]) if node.operation in rules else None
    if not node.use_clamp or found is None:
        return found
    if isinstance(found, FinishMap):
        return found if 0 <= found.offset <= 1 and 0 <= found.offset + found.scale <= 1 else None
    return min(max(found, 0.0), 1.0)


def _scaled(
    found: float | FinishMap | None, scale: float, offset: float
) -> float | FinishMap | None:
    if isinstance(found, FinishMap):
        return found._replace(scale=found.scale * scale, offset=found.offset * scale + offset)
    return None if found is None else found * scale + offset


def finish_at(end: End) -> float | FinishMap | None:
    """As `finish_source`, but a map behind ramps and the like counts: its edges stay put."""
    if (found := finish_source(end)) is not None:
        return found
    return next((FinishMap(use, GREEN) for use in dependence_of([end]).images), None)
