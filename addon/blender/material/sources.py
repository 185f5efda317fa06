"""Where a color comes from."""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from bpy.types import (
    Image,
    Node,
    NodeSocket,
    ShaderNodeAttribute,
    ShaderNodeMix,
    ShaderNodeMixRGB,
    ShaderNodeTexImage,
    ShaderNodeVectorMath,
    ShaderNodeVertexColor,
)

from ...color.colors import Color
from ...color.pixels import Pixels
from ...errors import ColorwayError
from ..data import images, working_space
from ..data.links import origin
from ..data.uv_faces import Mapping
from .placement import Placement, placement_of
from .tracing import End, constant, last_input, resolve

Factor = tuple[float, float, float]


class Flat(NamedTuple):
    color: Color


@dataclass(frozen=True)
class Texture:
    """An Image Texture node, perhaps times a constant color."""

    node: ShaderNodeTexImage
    entry: NodeSocket  # The input that the image is plugged into, on its way to the stack.
    factor: Factor = (1.0, 1.0, 1.0)
    as_srgb: bool = False  # Its bytes are read as sRGB, whatever color space the image has.

    @property
    def image(self) -> Image:
        if self.node.image is None:
            raise ColorwayError(f"Image node '{self.node.name}' has no image")
        return self.node.image

    @property
    def is_converted(self) -> bool:
        """Whether its colors are other than its bytes would be in sRGB."""
        return not (self.as_srgb or self.image.is_float or images.is_srgb(self.image))

    def pixels(self, tile: int = images.FIRST_TILE) -> Pixels:
        return (images.read_converted if self.is_converted else images.read_pixels)(
            self.image, tile
        )

    @property
    def placement(self) -> Placement | None:
        return placement_of(self.node.inputs["Vector"])

    @property
    def mapping(self) -> Mapping | None:
        """None unless a UV map lays it on."""
        placement = self.placement
        return placement.mapping if placement and self.node.projection == "FLAT" else None


class VertexColors(NamedTuple):
    """A color attribute, times an image or a flat color."""

    attribute: str  # Empty for the one that renders.
    times: Flat | Texture


@dataclass(frozen=True)
class Nodes:
    """Anything else. Only Cycles can say what it gives."""


ColorSource = Flat | Texture | VertexColors | Nodes


def trace(start: End, as_srgb: bool = False) -> ColorSource:
    """What reaches a color input."""
    factor, others = product(start)
    textures = [(node, k.socket) for k in others if (node := _image_node(k))]
    names = [name for k in others if (name := _color_attribute(k)) is not None]
    if len(textures) > 1 or len(names) > 1 or len(others) > len(textures) + len(names):
        return Nodes()
    plain = Texture(*textures[0], factor, as_srgb) if textures else Flat((*factor, 1.0))
    return VertexColors(names[0], plain) if names else plain


def product(start: End, stop: Container[NodeSocket] = ()) -> tuple[Factor, list[End]]:
    """An input's color as a constant, times the colors of other inputs."""
    end = last_input(start, "RGBA", stop)
    if end.socket not in stop and (stated := constant(end)):
        r, g, b, _ = working_space.read_color((stated * 3)[:3])
        return (r, g, b), []
    output = resolve(end, "RGBA", stop).socket
    sides = _multiplied(output.node, end.groups) if output.is_output else []
    # In another working space the product would be taken on other primaries.
    if not sides or working_space.from_rec709() is not None:
        return (1.0, 1.0, 1.0), [end]
    (first, these), (second, those) = (product(side, stop) for side in sides)
    r, g, b = map(math.prod, zip(first, second, strict=True))
    return (r, g, b), these + those


def is_multiply(node: Node) -> bool:
    if isinstance(node, ShaderNodeVectorMath):
        return node.operation == "MULTIPLY"
    return isinstance(node, ShaderNodeMix | ShaderNodeMixRGB) and node.blend_type == "MULTIPLY"


def _multiplied(node: Node, groups: tuple[Node, ...]) -> list[End]:
    """The two inputs of a Mix node that does nothing but multiply them."""
    if not isinstance(node, ShaderNodeMix | ShaderNodeMixRGB) or not is_multiply(node):
        return []
    share, *sides = (End(socket, groups) for socket in node.inputs if socket.enabled)
    clamped = node.use_clamp if isinstance(node, ShaderNodeMixRGB) else node.clamp_result
    is_plain = sides[0].socket.type == "RGBA" and constant(share) == (1,)
    return sides if is_plain and not (clamped or node.mute) else []


def _image_node(end: End) -> ShaderNodeTexImage | None:
    """One in the material's own tree, where a bake can take its place."""
    output = origin(end.socket)
    if output is None or end.groups or output.name != "Color" or output.node.mute:
        return None
    return output.node if isinstance(output.node, ShaderNodeTexImage) else None


def _color_attribute(end: End) -> str | None:
    output = origin(end.socket)
    node = output.node if output and output.name == "Color" else None
    if isinstance(node, ShaderNodeAttribute) and node.attribute_type == "GEOMETRY":
        return node.attribute_name or None
    return node.layer_name if isinstance(node, ShaderNodeVertexColor) else None
