"""The faces that were added to parts or removed from them, as a recipe gives them.

That is a point on each of their triangles, in world space, with the model at rest.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...arrays import Array
from ...parts import Point
from ...stack.swatches import Swatch, Swatches
from ..data import rest_mesh
from ..data.rest_mesh import RestMesh, set_face_values, transformed
from ..material.layer_nodes import LayerNode
from .part_faces import chosen_faces, chosen_name
from .part_points import PointFinder, rounded


def with_chosen_faces(
    layer: LayerNode, swatches: Swatches, wearers: Mapping[Object, Sequence[Object]]
) -> Swatches:
    """`wearers` has each member, and the objects of its shape to give the points on."""
    chosen = {obj: chosen_faces(obj, layer) for obj in wearers}

    def points(value: int) -> tuple[Point, ...]:
        found: list[Point] = []
        for obj in (obj for obj, values in chosen.items() if value in values):
            rest = RestMesh.of(obj)
            middles = rest.positions[rest.triangles[chosen[obj][rest.faces] == value]].mean(axis=1)
            for wearer in wearers[obj]:
                found += map(rounded, transformed(np.array(wearer.matrix_world), middles))
        return tuple(found)

    return tuple(replace(k, faces=points(1 + k.id), not_faces=points(-1 - k.id)) for k in swatches)


def faces_under(objects: Sequence[Object], swatches: Iterable[Swatch]) -> dict[Object, Array]:
    """The reverse, as `chosen_faces` has them. Raises ColorwayError for a point that is on none."""
    swatches = list(swatches)
    marks = [(point, -1 - k.id) for k in swatches for point in k.not_faces]
    marks += [(point, 1 + k.id) for k in swatches for point in k.faces]
    if not marks:
        return {}
    surface, found = PointFinder(objects), dict[Object, Array]()
    for point, value in marks:
        obj, local = surface.under(point, prefers_rest=True)
        rest = RestMesh.of(obj)
        if obj not in found:
            found[obj] = np.zeros(rest.face_count, np.int32)
        if hit := rest.nearest(local):
            found[obj][rest.faces[hit[0]]] = value
    return found


def choose_faces(layer: LayerNode, found: Mapping[Object, Array]) -> None:
    for obj, values in found.items():
        set_face_values(obj, chosen_name(layer), np.where(values, values, chosen_faces(obj, layer)))
    rest_mesh.forget()
