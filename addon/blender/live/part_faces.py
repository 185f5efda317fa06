"""Where parts are on a model's texels and faces, and the face attributes that say so.

A face's value is FOLLOWS_MAP, NO_PART, or 1 + the position of the part that has all of it.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ... import parts
from ...arrays import Array
from ...stack.swatches import Swatch
from ..data import rest_mesh
from ..data.rest_mesh import set_face_values, undeformed
from ..data.uv_faces import face_values, mesh_of
from ..material.layer_nodes import LayerNode
from ..material.stack import has_layers, materials_of
from .part_model import PartModel

FOLLOWS_MAP, NO_PART = 0, -1
_ALIKE = 0.02  # Linked duplicates whose parts differ on fewer of their faces stay linked.


def attribute_name(layer: LayerNode) -> str:
    """The dot keeps it out of the list of attributes, and out of exported files."""
    return f".colorway_parts_{_tag(layer)}"


def chosen_name(layer: LayerNode) -> str:
    """Of the faces that the user gave to a part: 1 + its id, and below 0 where it was taken."""
    return f".colorway_chosen_{_tag(layer)}"


def chosen_faces(obj: Object, layer: LayerNode) -> Array:
    return _on_faces(obj, chosen_name(layer))


def _on_faces(obj: Object, name: str) -> Array:
    with undeformed(obj) as mesh:
        return face_values(mesh, name)


def _tag(layer: LayerNode) -> str:
    return f"{zlib.crc32(layer.data.id.encode()):x}"  # An id may be too long for a name.


class PartFaces:
    """`mapped` are the materials that have a share map."""

    def __init__(
        self, model: PartModel, swatches: Sequence[Swatch], mapped: Sequence[Material], chosen: str
    ) -> None:
        self.model, self.model_key, self.chosen = model, model.key, chosen
        self.numbers = {swatch.id: k + 1 for k, swatch in enumerate(swatches) if swatch.is_part}
        self.labels = model.labels(swatches)
        labeling = parts.Labeling(model.analysis, self.labels)
        faces = model.analysis.faces
        self.whole = dict(enumerate(np.split(labeling.commonest, faces.starts[1:-1])))
        self._areas = dict(enumerate(np.split(faces.areas, faces.starts[1:-1])))
        self.values = {k: labels.astype(np.int32) for k, labels in self.whole.items()}
        self.maps: dict[Material, parts.PartMaps] = {}
        for number, material in enumerate(model.materials):
            maps = parts.PartMaps(labeling, number)
            if material in mapped and maps.has_parts and maps.has_page:
                self._follow(material, maps)

    def _follow(self, material: Material, maps: parts.PartMaps) -> None:
        self.maps[material] = maps
        for piece, faces in maps.faces.items():
            whole = np.where(self.values[piece] > 0, self.values[piece], NO_PART)
            self.values[piece] = np.where(faces == parts.FOLLOW_MAP, FOLLOWS_MAP, whole)

    def of_outsider(self, obj: Object) -> Array:
        return np.where(self.model.faces_with(obj, list(self.maps)), NO_PART, FOLLOWS_MAP)

    def of_member(self, obj: Object) -> Array:
        """Also for a member's duplicate."""
        members = self.model.members
        member = members.present.get(obj) or members.duplicates[obj]
        original = next(each for each, its in members.present.items() if its is member)
        found = self._by_face(original, self._without(members.barred_from(obj)))
        chosen = _on_faces(obj, self.chosen)
        for id, number in self.numbers.items() if chosen.any() else ():
            found[(chosen == -1 - id) & np.isin(found, (number, FOLLOWS_MAP))] = NO_PART
            found[chosen == 1 + id] = number
        return found

    def _without(self, ids: Sequence[int]) -> dict[int, Array]:
        barred = [self.numbers[id] for id in ids if id in self.numbers]
        if not barred:
            return self.values
        analysis = self.model.analysis
        spots, touched = analysis.samples.spots, np.zeros(len(analysis.faces.areas), bool)
        touched[spots.faces[np.isin(self.labels[spots.samples], barred)]] = True
        found = {}
        for piece, has_some in enumerate(np.split(touched, analysis.faces.starts[1:-1])):
            whole = self.whole[piece].astype(np.int32)
            others = np.where(np.isin(whole, [0, *barred]), NO_PART, whole)
            found[piece] = np.where(has_some, others, self.values[piece])
        return found

    def _by_face(self, obj: Object, values: dict[int, Array]) -> Array:
        """A face whose triangles differ goes by the largest."""
        faces, given = self.model.on_faces(values, obj)
        order = np.argsort(self.model.on_faces(self._areas, obj)[1], kind="stable")
        found = np.zeros(rest_mesh.RestMesh.of(obj).face_count, np.int32)
        found[faces[order]] = given[order]
        return found


def write_faces(model: PartModel, name: str, wanted: dict[Object, Array], may_unlink: bool) -> None:
    """Changes only the faces with the model's materials.

    Of linked duplicates that must differ, the first keeps the mesh and the others get a copy.
    """
    by_mesh: dict[Mesh, list[Object]] = defaultdict(list)
    for obj in wanted:
        by_mesh[mesh_of(obj)].append(obj)
    for mesh, objects in by_mesh.items():
        if mesh.library or mesh.override_library:
            continue
        kinds: list[tuple[Array, list[Object]]] = []
        for obj in objects:
            values = _merged(model, obj, name, wanted[obj])
            same = (k for v, k in kinds if not may_unlink or obj.library or _are_alike(v, values))
            if (group := next(same, None)) is None:
                kinds.append((values, group := []))
            group.append(obj)
        for k, (values, group) in enumerate(kinds):
            if not mesh.is_editmode and (k or _would_disturb(model, group[0], name, values)):
                copy = mesh.copy()
                for obj in group:
                    obj.data = copy
            set_face_values(group[0], name, values)
        rest_mesh.forget([mesh])


def _merged(model: PartModel, obj: Object, name: str, values: Array) -> Array:
    return np.where(model.faces_with(obj, list(model.coatings)), values, _on_faces(obj, name))


def _are_alike(these: Array, those: Array) -> bool:
    """A part that only one of them has counts however small it is."""
    same_parts = np.array_equal(np.unique(these), np.unique(those))
    return same_parts and bool((these != those).sum() <= _ALIKE * len(these))


def _would_disturb(model: PartModel, obj: Object, name: str, values: Array) -> bool:
    """Whether the mesh is also on an object with layers of its own, which may read these values."""
    mesh = mesh_of(obj)
    if mesh.users < 2 or np.array_equal(face_values(mesh, name), values):
        return False
    others = [each for each in bpy.data.objects if each.data == mesh and each not in model.slots]
    return any(map(has_layers, materials_of(others)))
