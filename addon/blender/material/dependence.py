"""What the value at a socket depends on: images, the mesh, the object or the view."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bpy.types import (
    Image,
    Node,
    NodeSocket,
    Object,
    ShaderNodeAttribute,
    ShaderNodeTexCoord,
    ShaderNodeTexImage,
    ShaderNodeVectorTransform,
)

from ..data.links import unchanging
from ..data.uv_faces import Mapping
from .layer_nodes import LayerNode
from .placement import Placement, placement_of
from .scene_values import output_value
from .tracing import End, Groups, is_layer, resolve

# These give the same for the same inputs, wherever they are on the model.
_PURE = {
    *("MIX", "MIX_RGB", "HUE_SAT", "GAMMA", "INVERT", "BRIGHTCONTRAST", "VALTORGB", "RGBTOBW"),
    *("CURVE_RGB", "CURVE_VEC", "CURVE_FLOAT", "MATH", "VECT_MATH", "MAP_RANGE", "CLAMP"),
    *("SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ", "COMBXYZ", "MAPPING", "VECTOR_ROTATE"),
    *("RGB", "VALUE", "BLACKBODY", "WAVELENGTH"),
}
# By node, the outputs that follow the camera or the lights. None stands for all.
_BY_VIEW: dict[str, tuple[str, ...] | None] = {
    **dict.fromkeys(("SHADERTORGB", "FRESNEL", "LAYER_WEIGHT", "LIGHT_PATH", "LIGHT_FALLOFF")),
    "CAMERA": None,
    "NEW_GEOMETRY": ("Incoming", "Backfacing"),
    "TEX_COORD": ("Camera", "Window", "Reflection"),
}
# These differ between objects that share a mesh.
_BY_OBJECT = {
    *("NEW_GEOMETRY", "OBJECT_INFO", "VECT_TRANSFORM", "AMBIENT_OCCLUSION"),
    *("BUMP", "BEVEL", "NORMAL_MAP", "TANGENT", "PARTICLE_INFO"),
}


class ImageUse(NamedTuple):
    """An Image Texture node that has an image."""

    node: ShaderNodeTexImage
    image: Image
    groups: Groups

    @property
    def placement(self) -> Placement | None:
        return placement_of(self.node.inputs["Vector"], self.groups)

    @property
    def mapping(self) -> Mapping | None:
        """None unless its place follows from a UV map."""
        return placement.mapping if (placement := self.placement) else None


def image_at(end: End) -> ImageUse | None:
    node = end.socket.node
    if end.socket.is_output and isinstance(node, ShaderNodeTexImage) and node.image:
        return ImageUse(node, node.image, end.groups)
    return None


@dataclass
class Dependence:
    images: list[ImageUse] = field(default_factory=list)
    layers: list[LayerNode] = field(default_factory=list)  # Their values differ by colorway.
    object_values: list[NodeSocket] = field(default_factory=list)  # `output_value` knows these.
    on_mesh: bool = False  # Other than through the way that its images lie.
    on_object: bool = False
    on_position: bool = False  # So it differs between the copies that modifiers make of a face.
    on_view: str = ""  # The name of a node that cannot be baked.

    @property
    def placements(self) -> list[Placement | None]:
        return [use.placement for use in self.images]


@unchanging()
def dependence_of(inputs: Sequence[End], objects: Sequence[Object] = ()) -> Dependence:
    found = Dependence()
    for end, places_image in feeding(inputs):
        output, node = end.socket, end.socket.node
        if _follows_view(output):
            found.on_view = node.label or node.name
        elif node.type in _PURE or node.mute:
            continue
        elif is_layer(node):
            found.layers.append(LayerNode(node))
        elif objects and all(output_value(obj, output) is not None for obj in objects):
            found.object_values.append(output)
        elif (use := image_at(end)) and not places_image:
            found.images.append(use)
        else:
            found.on_mesh |= not places_image
            found.on_object |= _follows_object(node)
            found.on_position |= _follows_position(output)
    return found


def feeding(inputs: Sequence[End]) -> Iterator[tuple[End, bool]]:
    """Every output that these inputs read, and whether it only says where an image lies."""
    pending = [(each, False) for each in inputs]
    seen = set()
    for start, places_image in pending:
        end = resolve(start)
        if not end.socket.is_output or (end, places_image) in seen:
            continue
        seen.add((end, places_image))
        yield end, places_image
        node = end.socket.node
        read = LayerNode(node).inputs_of(end.socket) if is_layer(node) else node.inputs
        for each in (each for each in read if each.enabled):
            places = node.type == "TEX_IMAGE" or (is_layer(node) and each.type == "VECTOR")
            pending.append((End(each, end.groups), places_image or places))


def _follows_view(output: NodeSocket) -> bool:
    node = output.node
    if isinstance(node, ShaderNodeVectorTransform):
        return "CAMERA" in (node.convert_from, node.convert_to)
    outputs = () if node.mute else _BY_VIEW.get(node.type, ())
    return outputs is None or output.name in outputs


def _follows_object(node: Node) -> bool:
    if isinstance(node, ShaderNodeAttribute):
        return node.attribute_type != "GEOMETRY"
    return node.type in _BY_OBJECT or (isinstance(node, ShaderNodeTexCoord) and bool(node.object))


def _follows_position(output: NodeSocket) -> bool:
    node = output.node
    if node.type in ("TEX_COORD", "NEW_GEOMETRY"):
        return output.name in ("Generated", "Object", "Position", "Normal", "True Normal")
    # A procedural texture with nothing plugged in reads the Generated coordinates.
    vector = node.inputs.get("Vector") if node.type.startswith("TEX_") else None
    return bool(vector and node.type != "TEX_IMAGE" and not vector.is_linked)
