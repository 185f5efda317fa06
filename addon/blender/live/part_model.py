"""The model that a layer's parts are found on, as `parts` takes it."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ... import parts
from ...arrays import Array
from ...cache import Recent
from ...errors import ColorwayError
from ...stack.swatches import Swatch
from ..data import rest_mesh
from ..data.rest_mesh import MeshLayers, RestMesh, checksums, transformed, undeformed
from ..data.saved import live_of
from ..data.uv_faces import face_values
from ..material.coating import Coating
from ..material.layer_nodes import LayerNode
from ..material.members import Members
from ..material.reading import Reading
from ..material.stack import Stack

_MOST_WEIGHED = 60_000  # Blender gives weights only one by one, which is slow for more vertices.


class PieceOrigin(NamedTuple):
    member: int  # Among those that are present.
    material: int
    triangles: Array  # Of its rest mesh.


@dataclass(frozen=True, eq=False)
class Analyzed:
    """Holds no data-block, so it outlasts an undo."""

    analysis: parts.Analysis
    origins: list[PieceOrigin]
    labels: Recent[Array]
    claims: Recent[parts.PaintClaims]


_analyses: Recent[Analyzed] = Recent(2)
_images: Recent[parts.ImageParts] = Recent(2)


class PartModel:
    """A snapshot. It is quick to make: the analysis is made on demand, and then kept."""

    def __init__(self, stacks: Sequence[Stack], layers: Sequence[LayerNode] = ()) -> None:
        self.coatings = {stack.material: Coating(Reading(stack)) for stack in stacks}
        self._layers = layers
        self._groups = cache(_groups_of)

    @cached_property
    def slots(self) -> dict[Object, list[Material | None]]:
        """For each mesh object with one of the materials, what its slots hold."""
        return {obj: held for obj, held in _slots() if any(k in self.coatings for k in held)}

    @cached_property
    def image(self) -> parts.ImageParts | None:
        """If no mesh wears the material, parts lie on its texture."""
        if self.slots or len(self.coatings) != 1:
            return None
        (coating,) = self.coatings.values()
        methods = [layer.method for layer in coating.reading.stack.layers]
        is_plain = coating.factor == (1, 1, 1) and not any(
            k.reads_codes or k.reads_stored for k in methods
        )
        if not (coating.has_share_map and is_plain and (texture := coating.texture)):
            return None
        return _images.get(coating.color_key, lambda: parts.ImageParts(texture.pixels()))

    @cached_property
    def members(self) -> Members:
        return Members(list(self.slots), self._layers)

    @property
    def has_faces(self) -> bool:
        """Whether the members have any with the materials that parts can be found on."""
        try:
            return bool(self.objects and self.analysis)
        except ColorwayError:
            return False

    @property
    def objects(self) -> list[Object]:
        return list(self.members.present)

    @property
    def materials(self) -> list[Material]:
        """Those of the members, in an order that no name has a say in."""
        worn = (material for obj in self.objects for material in self.slots[obj])
        return [each for each in dict.fromkeys(worn) if each and each in self.coatings]

    def faces_with(self, obj: Object, materials: Sequence[Material]) -> Array:
        """For each face, whether it has one of the materials."""
        with undeformed(obj) as mesh:
            numbers = face_values(mesh, "material_index")
        return np.array([each in materials for each in self.slots[obj]]).take(numbers, mode="clip")

    def mesh_key(
        self, obj: Object, materials: list[Material], of_faces: tuple[str, ...] = ()
    ) -> tuple[int, ...]:
        """Equal while the object's mesh and slots are, as far as parts go."""
        held = self.slots[obj]
        coatings = [self.coatings[each] for each in held if each in self.coatings]
        uv_maps = tuple(dict.fromkeys(each.mapping.uv_map for each in coatings))
        colors = tuple(dict.fromkeys(k.attribute for k in coatings if k.attribute is not None))
        numbers = (materials.index(each) if each in materials else -1 for each in held)
        return checksums(obj, MeshLayers(uv_maps, colors, of_faces)).whole, *numbers

    @property
    def key(self) -> str:
        materials, present = self.materials, self.members.present
        members = [(self.mesh_key(obj, materials), k.matrix) for obj, k in present.items()]
        return repr((members, [self.coatings[material].key for material in materials]))

    @cached_property
    def analyzed(self) -> Analyzed:
        """Ask for it only after all members have joined."""
        groups = tuple(group.name for obj in self.objects for group in obj.vertex_groups)
        names: Hashable = tuple(each.name for each in (*self.objects, *self.materials)), groups
        return _analyses.get(self.key, self._analyze, names)

    @property
    def analysis(self) -> parts.Analysis:
        return self.analyzed.analysis

    def _analyze(self) -> Analyzed:
        found = [each for k in range(len(self.materials)) for each in self._pieces(k)]
        model = parts.Model([piece for piece, _ in found])
        return Analyzed(parts.analyze(model), [origin for _, origin in found], Recent(8), Recent(3))

    def _pieces(self, number: int) -> Iterator[tuple[parts.ModelPiece, PieceOrigin]]:
        material = self.materials[number]
        coating = self.coatings[material]
        pixels, (roughness, metallic) = coating.with_holes(), coating.finishes()
        for k, (obj, member) in enumerate(self.members.present.items()):
            if material not in self.slots[obj]:
                continue
            rest = RestMesh.of(obj)
            triangles = np.flatnonzero(self.faces_with(obj, [material])[rest.faces])
            if not len(triangles):
                continue
            with undeformed(obj) as mesh:
                uv, colors = coating.mapping.corners(mesh), coating.corner_colors(mesh)
            matrix, corners = np.array(member.matrix), rest.corners[triangles]
            # An object that is scaled by -1 is inside out in model space.
            turn = slice(None, None, -1 if np.linalg.det(matrix) < 0 else 1)
            piece = parts.ModelPiece(
                transformed(matrix, rest.positions),
                rest.triangles[triangles][:, turn],
                None if uv is None else uv.astype(np.float32)[corners[:, turn]],
                pixels,
                coating.factor,
                None if colors is None else colors[corners[:, turn]],
                coating.has_holes,
                roughness,
                metallic,
                obj.name,
                material.name,
                k,
                number,
                self._groups(obj),
            )
            yield piece, PieceOrigin(k, number, triangles)

    def labels(self, swatches: Sequence[Swatch]) -> Array:
        """For each sample, 1 + the position of its part among the swatches, or 0."""
        clicks = tuple(self.members.in_model(k.clicks or parts.Clicks(())) for k in swatches)

        def locate() -> Array:
            return parts.locate(self.analysis, [self._usable(each) for each in clicks])

        return self.analyzed.labels.get(clicks, locate)

    def _usable(self, clicks: parts.Clicks) -> parts.Clicks:
        """Less those whose faces have since got another material, or become transparent."""

        def is_usable(point: parts.Point) -> bool:
            with suppress(ColorwayError):
                return parts.sample_at(self.analysis, point) >= 0
            return False

        return clicks.only(is_usable)

    def samples_at(self, points: Sequence[parts.Point]) -> list[int]:
        """Under a swatch's clicks."""
        placed = self._usable(self.members.in_model(parts.Clicks(points))).at
        return [parts.sample_at(self.analysis, point) for point in placed]

    def piece_at(self, point: parts.Point) -> tuple[Object, Coating]:
        """For a point in model space."""
        sample = parts.sample_at(self.analysis, point)
        origin = self.analyzed.origins[self.analysis.samples.pieces[sample]]
        return self.objects[origin.member], self.coatings[self.materials[origin.material]]

    def on_faces(self, per_piece: dict[int, Array], obj: Object) -> tuple[Array, Array]:
        """From values for the triangles of some pieces: a member's faces, and their values.

        A face is listed once for each of its triangles.
        """
        origins, member = self.analyzed.origins, self.objects.index(obj)
        own = [k for k in per_piece if origins[k].member == member]
        none = [np.zeros(0, np.int32)]
        triangles = np.concatenate(none + [origins[k].triangles for k in own])
        return RestMesh.of(obj).faces[triangles], np.concatenate(none + [per_piece[k] for k in own])


def _groups_of(obj: Object) -> parts.VertexGroups | None:
    if not obj.vertex_groups or len(RestMesh.of(obj).positions) > _MOST_WEIGHED:
        return None
    with undeformed(obj) as mesh:
        weighed = ([(k.weight, k.group) for k in vertex.groups] for vertex in mesh.vertices)
        numbers = np.array([max([(0.0, -1), *(k for k in each if k[0])])[1] for each in weighed])
    names = [group.name for group in obj.vertex_groups]
    return parts.VertexGroups(names, np.where(numbers < len(names), numbers, -1))


def _slots() -> Iterator[tuple[Object, list[Material | None]]]:
    for obj in bpy.data.objects:
        if isinstance(obj.data, Mesh) and obj.users:
            yield obj, [slot.material and live_of(slot.material) for slot in obj.material_slots]


def forget() -> None:
    _analyses.clear()
    _images.clear()
    rest_mesh.release()
