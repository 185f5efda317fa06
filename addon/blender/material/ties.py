"""Ties a click to a mesh, so that it stays on its part when the mesh is edited."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...arrays import Array
from ..data.rest_mesh import RestMesh, corner_weights, undeformed
from ..data.uv_faces import array_of, uv_layer

_UNMOVED, _NEAR = 1e-4, 0.03  # Where the mesh's longest side is 1.
_MOST_ON_TEXEL = 2  # Mirrored halves. More faces than that lie on a palette, and tell nothing.


class Tie(NamedTuple):
    member: str  # The token of the object: see `members`.
    local: list[float]  # On the rest mesh.
    vertices: list[int]  # Empty while the surface that was clicked is gone.
    weights: list[float]
    uv: list[float]

    @classmethod
    def at(cls, member: str, obj: Object, local: Array) -> "Tie":
        """At the nearest point of a mesh that has faces."""
        rest = RestMesh.of(obj)
        found = rest.nearest(local)
        assert found
        triangle, point = found
        vertices, uvs = rest.triangles[triangle], _uvs(obj)
        weights = corner_weights(rest.positions[vertices][None], point)[0]
        uv = [] if uvs is None else (weights @ uvs[rest.corners[triangle]]).tolist()
        return cls(member, point.tolist(), vertices.tolist(), weights.tolist(), uv)

    def followed(self, obj: Object, same_topology: bool) -> "Tie":
        """After an edit. It goes by its vertices, or else by where it was, or else by its texel."""
        rest = RestMesh.of(obj)
        if same_topology and self.vertices:
            return self._replace(local=(self.weights @ rest.positions[self.vertices]).tolist())
        local = np.array(self.local)
        # An edit that only adds vertices leaves the others their numbers.
        if self.vertices and max(self.vertices) < len(rest.positions) and len(rest.triangles):
            moved = self.weights @ rest.positions[self.vertices]
            again = self.at(self.member, obj, moved)
            has_uv = self.uv and again.uv and np.allclose(again.uv, self.uv, atol=1e-4)
            if has_uv and is_on(obj, moved):
                return again
        if found := rest.nearest(local):
            gap = np.linalg.norm(found[1] - local) / _size(rest)
            if gap > _UNMOVED and (on_texel := self._on_texel(obj, rest)) is not None:
                return self.at(self.member, obj, on_texel)
            if gap <= _NEAR:
                return self.at(self.member, obj, local)
        return self._replace(vertices=[])

    def _on_texel(self, obj: Object, rest: RestMesh) -> Array | None:
        if not self.uv or (uvs := _uvs(obj)) is None:
            return None
        points = showing(rest, uvs[rest.corners], np.array(self.uv))
        if not 0 < len(points) <= _MOST_ON_TEXEL:
            return None
        return np.asarray(points[np.linalg.norm(points - self.local, axis=1).argmin()])


def is_on(obj: Object, local: Array) -> bool:
    rest = RestMesh.of(obj)
    found = rest.nearest(local)
    return found is not None and bool(np.linalg.norm(found[1] - local) <= _UNMOVED * _size(rest))


def _size(rest: RestMesh) -> float:
    return float(np.ptp(rest.positions, axis=0).max()) or 1.0


def showing(rest: RestMesh, uv: Array, spot: Array, among: Array | slice = slice(None)) -> Array:
    """The points of the mesh that show a spot of the texture. `uv` is (triangles, 3, 2)."""
    low, high = uv.min(axis=1), uv.max(axis=1)
    spots = spot + np.ceil(low - spot - 1e-6)  # The texture repeats.
    near = np.flatnonzero((spots <= high + 1e-6).all(axis=1))
    weights = corner_weights(uv[near], spots[near])
    inside = weights.min(axis=1) > -1e-5
    corners = rest.positions[rest.triangles[among][near[inside]]]
    return np.asarray(np.einsum("nc,ncx->nx", weights[inside], corners))


def _uvs(obj: Object) -> Array | None:
    with undeformed(obj) as mesh:
        layer = uv_layer(mesh, "")
        return array_of(layer.uv, "vector", "f4", 2) if layer else None
