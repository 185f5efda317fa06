"""The texel under the pointer, rather than the lit color on the screen."""

from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.interpolate import poly_3d_calc

from ...color.colors import Color, as_palette
from ...color.pixels import convert
from ...errors import ColorwayError
from ..bake.samples import colors_at
from ..data.uv_faces import mapping_of, uv_layer
from ..material.sources import Texture
from ..material.stack import Stack


def surface_hit(context: Any, start: Any, direction: Any) -> tuple[Stack, tuple[float, float]]:
    """The stack where a ray meets the scene, and the place on its texture."""
    depsgraph = context.evaluated_depsgraph_get()
    is_hit, point, _, index, obj, matrix = context.scene.ray_cast(depsgraph, start, direction)
    if not is_hit or obj.type != "MESH":
        raise ColorwayError("Click on the model")
    obj = obj.evaluated_get(depsgraph)
    mesh, slots = obj.to_mesh(), obj.material_slots
    try:
        face = mesh.polygons[index]
        material = slots[face.material_index].material if face.material_index < len(slots) else None
        if material is None:
            raise ColorwayError("That face has no material")
        stack = Stack(material.original.colorway.live or material.original)
        return stack, _texture_place(stack, mesh, face, matrix.inverted_safe() @ point)
    finally:
        obj.to_mesh_clear()


def _texture_place(stack: Stack, mesh: Any, face: Any, point: Any) -> tuple[float, float]:
    source = stack.source
    mapping = mapping_of(source.node.inputs["Vector"] if isinstance(source, Texture) else None)
    layer = mapping and uv_layer(mesh, mapping.uv_map)
    if not (mapping and layer):
        if isinstance(source, Texture):
            raise ColorwayError("This texture is not laid on by a UV map; pick in the Image Editor")
        return 0.5, 0.5
    weights = poly_3d_calc([mesh.vertices[k].co for k in face.vertices], point)
    u, v = np.dot(weights, [layer.uv[k].vector[:] for k in face.loop_indices])
    place = mapping.matrix @ Vector((u, v, 0))
    return place.x, place.y


def texel_color(stack: Stack, position: int, place: tuple[float, float]) -> Color:
    """The color that reaches the layer at `position`."""
    texel = colors_at(stack, stack.read()[:position], np.array([place]))
    return as_palette(convert(texel, np.float32)[1, 1, :3])[0]
