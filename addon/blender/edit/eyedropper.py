"""The color that a material has under the pointer, rather than the lit one on the screen."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Vector
from mathutils.interpolate import poly_3d_calc

from ...arrays import Array
from ...color.colors import Color, as_palette
from ...color.pixels import convert
from ...errors import ColorwayError
from ..bake.samples import colors_at
from ..data.rest_mesh import RestMesh, corner_weights, undeformed
from ..data.saved import live_of
from ..data.uv_faces import CornerValues
from ..material.reading import Reading
from ..material.stack import Stack


class Hit(NamedTuple):
    """A point on an object, as its modifiers leave it."""

    obj: Object
    face: int
    point: Vector  # In the object's own space.


Place = Hit | tuple[float, float]  # The second is a UV of the image.


def surface_hit(context: Context, start: Vector, direction: Vector) -> tuple[Stack, Hit]:
    """Where a ray meets the scene, and the stack there."""
    depsgraph = context.evaluated_depsgraph_get()
    is_hit, point, _, index, obj, matrix = context.scene.ray_cast(depsgraph, start, direction)
    if not is_hit or obj.type != "MESH":
        raise ColorwayError("Click on the model")
    obj = obj.evaluated_get(depsgraph)
    number, slots = obj.to_mesh().polygons[index].material_index, obj.material_slots
    obj.to_mesh_clear()
    material = slots[number].material if number < len(slots) else None
    if material is None:
        raise ColorwayError("That face has no material")
    hit = Hit(obj.original, index, matrix.inverted_safe() @ point)
    return Stack(live_of(material.original)), hit


def texel_color(stack: Stack, position: int, place: Place) -> Color:
    """The color that reaches the layer at `position`: on a model, or at a UV of its image."""
    is_placed = False

    def points(objects: Sequence[Object], values: CornerValues) -> Array | None:
        nonlocal is_placed
        found = _values_at(place, values) if isinstance(place, Hit) else np.array([place])
        is_placed = found is not None
        return found

    objects = [place.obj] if isinstance(place, Hit) else []
    samples = colors_at(Reading(stack), "color", position, objects, points)
    if not is_placed:
        raise ColorwayError(
            "This color is not laid on by a UV map, or follows the view; pick in the Image Editor"
        )
    return as_palette(convert(samples[0], np.float32)[1, 1:2, :3])[0]


def _values_at(hit: Hit, values: CornerValues) -> Array | None:
    evaluated = hit.obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, face, point = evaluated.to_mesh(), hit.face, hit.point
    try:
        if (corners := values(mesh)) is None:
            return None
        if len(corners) != len(mesh.loops):  # They are new UVs, for the mesh before its modifiers.
            return values_on_rest(hit.obj, np.array(point), lambda mesh: corners)
        polygon = mesh.polygons[face]
        weights = poly_3d_calc([mesh.vertices[k].co for k in polygon.vertices], point)
        return np.array([np.dot(weights, corners[list(polygon.loop_indices)])])
    finally:
        evaluated.to_mesh_clear()


def values_on_rest(obj: Object, local: Array, values: CornerValues) -> Array | None:
    """One row, for the nearest point of the mesh before its modifiers."""
    rest = RestMesh.of(obj)
    with undeformed(obj) as mesh:
        corners = values(mesh)
    if corners is None or not (found := rest.nearest(local)):
        return None
    triangle, point = found
    weights = corner_weights(rest.positions[rest.triangles[triangle]][None], point)
    return np.asarray(weights @ corners[rest.corners[triangle]])
