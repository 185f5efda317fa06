"""A material's roughness and metallic, as numbers or as channels of images."""

from typing import NamedTuple

import numpy as np
from bpy.types import ShaderNodeMath

from ...color.pixels import Pixels, opaque_value
from ..data import images
from .dependence import ImageUse, dependence_of, image_at
from .tracing import End, constant, resolve

_GREEN, _ALPHA = 1, 3
_LARGEST_SIDE = 2048  # Parts are told apart by far coarser samples than this.


class FinishMap(NamedTuple):
    use: ImageUse
    channel: int
    scale: float = 1.0

    def values(self) -> Pixels:
        """Bytes of the shape (height, width)."""
        pixels = images.read_pixels(self.use.image)
        step = -(-max(pixels.shape) // _LARGEST_SIDE)
        plane = pixels[::step, ::step, self.channel] * np.float32(self.scale / opaque_value(pixels))
        return np.asarray(np.nan_to_num(plane).clip(0, 1) * 255 + 0.5, np.uint8)


def finish_at(end: End) -> float | FinishMap | None:
    """None where neither can say what the input gets."""
    if stated := constant(end):
        return stated[0]
    output, groups = found = resolve(end)
    node = output.node
    if use := image_at(found):
        return FinishMap(use, _ALPHA if output.name == "Alpha" else _GREEN)
    inputs = [End(socket, groups) for socket in node.inputs]
    if node.type in ("SEPARATE_COLOR", "SEPXYZ") and (use := image_at(resolve(inputs[0]))):
        return FinishMap(use, list(node.outputs).index(output))
    if isinstance(node, ShaderNodeMath) and node.operation == "MULTIPLY":
        for one, other in (inputs[:2], inputs[1::-1]):
            if (scale := constant(other)) and isinstance(inner := finish_at(one), FinishMap):
                return inner._replace(scale=inner.scale * scale[0])
    # Ramps and the like change a map's values, but its edges stay where they are.
    return next((FinishMap(use, _GREEN) for use in dependence_of([end]).images), None)
