"""How an image lies on the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bpy.types import Mesh, NodeSocket, Object, ShaderNodeMapping, ShaderNodeUVMap
from mathutils import Euler, Matrix

from ..data.uv_faces import Mapping, uv_layer
from .tracing import End, Groups, constant, resolve

Vectors = tuple[tuple[float, ...], ...]  # A Mapping node's location, rotation and scale.
_UNMOVED = ((0, 0, 0), (0, 0, 0), (1, 1, 1))


@dataclass(frozen=True)
class Placement:
    uv_map: str = ""  # Empty for the one that renders.
    start: tuple[str, str] | None = None  # Instead of a UV map: a node and output of the material.
    mappings: tuple[tuple[str, Vectors], ...] = ()  # Each Mapping node's type and vectors.

    def on(self, objects: Sequence[Object]) -> tuple[object, ...]:
        """Equal for two placements that come to the same on these objects."""
        meshes = (obj.data for obj in objects if isinstance(obj.data, Mesh) and not self.start)
        return self.start, self.mappings, tuple(uv_layer(mesh, self.uv_map) for mesh in meshes)

    @property
    def mapping(self) -> Mapping | None:
        """As one matrix on a UV map, unless it does not follow from one."""
        matrix = Matrix.Identity(4)
        for kind, (location, rotation, scale) in self.mappings:
            if kind == "NORMAL":
                return None
            own = Matrix.LocRotScale(None if kind == "VECTOR" else location, Euler(rotation), scale)
            matrix = (own.inverted_safe() if kind == "TEXTURE" else own) @ matrix
        return None if self.start else Mapping(self.uv_map, matrix)


def placement_of(socket: NodeSocket, groups: Groups = ()) -> Placement | None:
    """For a Vector input. None where it is worked out inside a group in no plain way."""
    output, inside = resolve(End(socket, groups))
    node = output.node
    if not output.is_output:
        return Placement() if output == socket else None
    if isinstance(node, ShaderNodeUVMap):
        return Placement(node.uv_map)
    if node.type == "TEX_COORD" and output.name == "UV":
        return Placement()
    if isinstance(node, ShaderNodeMapping) and node.inputs[0].is_linked:
        before = placement_of(node.inputs[0], inside)
        stated = [constant(End(each, inside)) for each in node.inputs[1:]]
        if before and all(stated):
            vectors = tuple((each * 3)[:3] for each in stated if each)
            more = () if vectors == _UNMOVED else ((node.vector_type, vectors),)
            return replace(before, mappings=before.mappings + more)
    return None if inside else Placement(start=(node.name, output.identifier))
