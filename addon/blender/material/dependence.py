"""What the value at a socket depends on, followed through reroutes, muted nodes and groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..data.links import origin
from ..data.uv_faces import uv_layer
from .scene_values import output_value
from .sources import is_adapter

Groups = tuple[Any, ...]  # The group nodes that lead from the material's tree to a nested one.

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


class End(NamedTuple):
    """Where a value comes from: an output, or else an input with nothing plugged in."""

    socket: Any
    groups: Groups


def resolve(socket: Any, groups: Groups = (), kind: str | None = None) -> End:
    """With `kind`, it stops before a socket of another type, which would convert the value."""
    output = origin(socket)
    if output is None:
        return End(socket, groups)
    onward, inside = _passed_on(output, groups)
    if onward is None or kind not in (None, onward.type):
        return End(output, groups)
    return resolve(onward, inside, kind)


def _passed_on(output: Any, groups: Groups) -> End:
    """The input whose value this output merely repeats, if there is one."""
    node, inputs = output.node, []
    if is_adapter(node):
        return End(node.inputs[0], groups)
    if node.mute:
        passed = (link.from_socket for link in node.internal_links if link.to_socket == output)
        return End(next(passed, None), groups)
    if node.type == "GROUP_INPUT" and groups:
        inputs, groups = groups[-1].inputs, groups[:-1]
    elif node.type == "GROUP" and node.node_tree:
        ends = (k for k in node.node_tree.nodes if k.type == "GROUP_OUTPUT" and k.is_active_output)
        inputs, groups = [each for end in ends for each in end.inputs], (*groups, node)
    return End(next((k for k in inputs if k.identifier == output.identifier), None), groups)


@dataclass(frozen=True)
class Placement:
    """How an image lies on the model."""

    uv_map: str = ""  # Empty for the one that renders.
    start: tuple[str, str] | None = None  # Instead of a UV map: a node and output of the material.
    mappings: tuple[tuple[Any, ...], ...] = ()  # Each Mapping node's type and its three vectors.

    def on(self, objects: Sequence[Any]) -> tuple[Any, ...]:
        """Equal for two placements that come to the same on these objects."""
        meshes = (obj.data for obj in objects if obj.type == "MESH" and not self.start)
        return self.start, self.mappings, tuple(uv_layer(mesh, self.uv_map) for mesh in meshes)


_UNMOVED = ((0, 0, 0), (0, 0, 0), (1, 1, 1))


def placement_of(socket: Any, groups: Groups = ()) -> Placement | None:
    """For a Vector input. None where it is worked out inside a group in no plain way."""
    output, inside = resolve(socket, groups)
    node = output.node
    if not output.is_output:
        return Placement() if output == socket else None
    if node.type == "UVMAP" or (node.type == "TEX_COORD" and output.name == "UV"):
        return Placement(getattr(node, "uv_map", ""))
    if node.type == "MAPPING" and node.inputs[0].is_linked:
        before = placement_of(node.inputs[0], inside)
        vectors = tuple(_constant(resolve(each, inside).socket) for each in node.inputs[1:])
        if before and None not in vectors:
            more = () if vectors == _UNMOVED else ((node.vector_type, *vectors),)
            return replace(before, mappings=before.mappings + more)
    return None if inside else Placement(start=(node.name, output.identifier))


def _constant(socket: Any) -> tuple[float, ...] | None:
    if socket.is_output and socket.node.type != "VALUE":
        return None
    return tuple(np.resize(socket.default_value, 3).tolist())


@dataclass
class Dependence:
    images: list[End] = field(default_factory=list)  # An output of each Image Texture node.
    object_values: list[Any] = field(default_factory=list)  # Outputs that `output_value` knows.
    on_mesh: bool = False  # Other than through the way that its images lie.
    on_object: bool = False
    on_view: str = ""  # The name of a node that cannot be baked.

    @property
    def placements(self) -> list[Placement | None]:
        return [placement_of(end.socket.node.inputs["Vector"], end.groups) for end in self.images]


def dependence_of(sockets: Sequence[Any], objects: Sequence[Any]) -> Dependence:
    found = Dependence()
    for end, places_image in _feeding(sockets):
        output, node = end.socket, end.socket.node
        if _follows_view(output):
            found.on_view = node.label or node.name
        elif node.type in _PURE or node.mute:
            continue
        elif all(output_value(obj, output) is not None for obj in objects):
            found.object_values.append(output)
        elif node.type == "TEX_IMAGE" and node.image and not places_image:
            found.images.append(end)
        else:
            found.on_mesh |= not places_image
            found.on_object |= _follows_object(node)
    return found


def _feeding(sockets: Sequence[Any]) -> Iterator[tuple[End, bool]]:
    """Every output that these inputs read, and whether it only says where an image lies."""
    pending: list[tuple[Any, Groups, bool]] = [(socket, (), False) for socket in sockets]
    seen = set()
    for socket, groups, places_image in pending:
        end = resolve(socket, groups)
        if not end.socket.is_output or (end, places_image) in seen:
            continue
        seen.add((end, places_image))
        yield end, places_image
        node = end.socket.node
        placing = places_image or node.type == "TEX_IMAGE"
        pending += [(each, end.groups, placing) for each in node.inputs if each.enabled]


def _follows_view(output: Any) -> bool:
    node = output.node
    if node.type == "VECT_TRANSFORM":
        return "CAMERA" in (node.convert_from, node.convert_to)
    outputs = () if node.mute else _BY_VIEW.get(node.type, ())
    return outputs is None or output.name in outputs


def _follows_object(node: Any) -> bool:
    if node.type == "ATTRIBUTE":
        return bool(node.attribute_type != "GEOMETRY")
    return node.type in _BY_OBJECT or (node.type == "TEX_COORD" and node.object is not None)
