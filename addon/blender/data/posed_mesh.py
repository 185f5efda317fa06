"""A mesh as its pose and modifiers show it, and where its points were before them."""

from dataclasses import dataclass, replace
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...arrays import Array
from ...cache import Recent
from .rest_mesh import RestMesh, checksums, corner_weights, positions_of, transformed
from .temporary import Temporary
from .uv_faces import attribute_values

_origins: "Recent[Origins]" = Recent(64)


@dataclass(frozen=True, eq=False)
class Origins:
    """How the posed mesh comes from the rest mesh. Posing does not change it."""

    rest: RestMesh
    # The posed mesh's triangles at their rest positions. It is `rest` unless modifiers add faces.
    unposed: RestMesh

    @cached_property
    def on_rest(self) -> tuple[Array, Array]:
        """For the middle of each posed triangle: the triangle of the rest mesh, and the point."""
        middles = self.unposed.positions[self.unposed.triangles].mean(axis=1)
        return self.rest.nearest_to_each(middles)


@dataclass(frozen=True, eq=False)
class PosedMesh:
    origins: Origins
    positions: Array  # In world space.

    @classmethod
    def of(cls, obj: Object) -> "PosedMesh":
        rest, mesh = RestMesh.of(obj), _evaluated(obj)
        counts = (len(mesh.vertices), len(mesh.polygons)) if mesh else None
        if counts in (None, (len(rest.positions), rest.face_count)):
            origins = Origins(rest, rest)
        else:
            version = checksums(obj).shape, counts
            origins = _origins.get(obj.session_uid, lambda: Origins(rest, _unposed(obj)), version)
            mesh = _evaluated(obj)
        positions = positions_of(mesh) if mesh else rest.positions
        return cls(origins, transformed(np.array(obj.matrix_world), positions))

    @property
    def has_own_faces(self) -> bool:
        """Whether modifiers have added or removed any."""
        return self.origins.unposed is not self.origins.rest

    @cached_property
    def _in_world(self) -> RestMesh:
        return replace(self.origins.unposed, positions=self.positions)

    def is_near(self, point: Array, reach: float) -> bool:
        """Whether its bounding box is, which is quick to tell."""
        low, high = self._box
        return bool(((low - reach <= point) & (point <= high + reach)).all())

    @cached_property
    def _box(self) -> tuple[Array, Array]:
        points = self.positions
        return points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)

    def nearest(self, point: Array) -> tuple[float, Array] | None:
        """How far a point in the world is from the surface, and where that is on the rest mesh."""
        if not (found := self._in_world.nearest(point)):
            return None
        triangle, on_surface = found
        gap = float(np.linalg.norm(on_surface - point))
        return gap, self._at_rest(np.array([triangle]), on_surface)

    def on_face(self, face: int, point: Array) -> Array:
        """Where a point in the world, on a face of the posed mesh, is on the rest mesh."""
        start, end = np.searchsorted(self.origins.unposed.faces, [face, face + 1])
        if start == end and (found := self.nearest(point)):  # As in Edit Mode, with modifiers.
            return found[1]
        return self._at_rest(np.arange(start, end), point)

    def _at_rest(self, triangles: Array, point: Array) -> Array:
        rest, unposed = self.origins.rest, self.origins.unposed
        vertices = unposed.triangles[triangles]
        weights = corner_weights(self.positions[vertices], point)
        best = weights.min(axis=1).argmax()
        local = np.asarray(weights[best] @ unposed.positions[vertices[best]])
        found = rest.nearest(local) if self.has_own_faces else None
        return found[1] if found else local

    def in_world(self, local: Array) -> Array | None:
        """Where a point of the rest mesh shows."""
        unposed = self.origins.unposed
        if not (found := unposed.nearest(local)):
            return None
        vertices = unposed.triangles[found[0]]
        weights = corner_weights(unposed.positions[vertices][None], found[1])[0]
        return np.asarray(weights @ self.positions[vertices])


def _evaluated(obj: Object) -> Mesh | None:
    """None in Edit Mode, and for an object that the scene does not show."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    is_usable = evaluated.is_evaluated and obj.mode != "EDIT"
    return evaluated.data if is_usable and isinstance(evaluated.data, Mesh) else None


def _unposed(obj: Object) -> RestMesh:
    """Modifiers carry the rest position along like any other attribute."""
    with Temporary() as temporary:
        temporary.set(obj, "add_rest_position_attribute", True)
        mesh = _evaluated(obj)
        assert mesh
        posed, stated = RestMesh.read(mesh), mesh.attributes.get("rest_position")
        if stated is None or stated.domain != "POINT":  # A remesh keeps no attributes.
            return posed
        positions = attribute_values(stated, "vector", "f4", 3)
    return replace(posed, positions=positions)
