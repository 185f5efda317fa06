"""Between a part's clicks and the points that recipes and the pointer give."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from bpy.types import Material, Object

from ... import parts
from ...arrays import Array
from ...errors import ColorwayError
from ...parts import Point, written
from ...stack.swatches import Swatch, Swatches
from ..data.posed_mesh import PosedMesh
from ..data.rest_mesh import RestMesh, transformed, undeformed
from ..data.uv_faces import mesh_of
from ..material.ties import showing
from .part_model import PartModel

_ON_IT = 1e-4  # Where the model's longest side is 1.

Spot = tuple[Object, Array]  # A point of an object's rest mesh.


def points_of(swatches: Iterable[Swatch]) -> list[Point]:
    clicks = (swatch.clicks for swatch in swatches if swatch.clicks)
    return list(dict.fromkeys(point for each in clicks for point in (*each.at, *each.not_at)))


def tie_points(model: PartModel, points: Sequence[Point]) -> None:
    """Ties a recipe's points to the members. Raises ColorwayError for one that is on none."""
    if points and not model.has_faces:
        raise ColorwayError("Parts lie on a model, and no mesh has these materials")
    surface = PointFinder(model.objects)
    for point in points:
        obj, local = surface.under(point) if len(point) == 3 else _under_pixel(model, point)
        try:
            parts.sample_at(model.analysis, model.members.placed(obj, local))
        except ColorwayError:
            raise ColorwayError(
                f"The point {written(point)} is on a transparent area, or on another material"
            ) from None
        model.members.tie(obj, local, point)


class PointFinder:
    """Finds points in the world on some objects."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self.posed = {k: PosedMesh.of(k) for k in objects if RestMesh.of(k).face_count}
        filled = [each.positions for each in self.posed.values() if len(each.positions)]
        self.size = float(np.ptp(np.concatenate(filled), axis=0).max()) if filled else 0.0

    def under(self, point: Point, prefers_rest: bool = False, reach: float = parts.REACH) -> Spot:
        """On the model as it shows or, if it is nearer, as it is without its pose."""
        at, reach = np.array(point), reach * self.size

        def as_shown() -> list[tuple[float, Array, Object]]:
            near = (pair for pair in self.posed.items() if pair[1].is_near(at, reach))
            return [(*hit, obj) for obj, posed in near if (hit := posed.nearest(at))]

        def at_rest() -> list[tuple[float, Array, Object]]:
            objects = (obj for obj in self.posed if prefers_rest or _has_pose(obj))
            return [(*hit, obj) for obj in objects if (hit := _unposed(obj, at))]

        first, second = (at_rest, as_shown) if prefers_rest else (as_shown, at_rest)
        found = first()
        if min((gap for gap, *_ in found), default=np.inf) > _ON_IT * self.size:
            found += second()
        best = min(found, key=lambda each: each[0], default=None)
        if best is None or best[0] > reach:
            raise parts.off_surface(point)
        return best[2], best[1]


def _has_pose(obj: Object) -> bool:
    return bool(obj.find_armature() or mesh_of(obj).shape_keys)


def _unposed(obj: Object, point: Array) -> tuple[float, Array] | None:
    found = RestMesh.of(obj).nearest(transformed(np.array(obj.matrix_world.inverted_safe()), point))
    if found is None:
        return None
    in_world = transformed(np.array(obj.matrix_world), found[1])
    return float(np.linalg.norm(in_world - point)), found[1]


def _under_pixel(model: PartModel, point: Point) -> Spot:
    textures = {k: texture.image for k in model.materials if (texture := model.coatings[k].texture)}
    if len(set(textures.values())) != 1:
        raise ColorwayError(f"{written(point)} does not fit: a point on this model is [x, y, z]")
    width, height = next(iter(textures.values())).size
    u, v = (np.floor(point) + 0.5) / (width, height)
    found = 0 < u < 1 and 0 < v < 1 and under_texel(model, list(textures), (u, 1 - v))
    if not found:
        raise ColorwayError(f"The model does not show the pixel {written(point)} of its texture")
    return found


def under_texel(model: PartModel, materials: Sequence[Material], uv: Point) -> Spot | None:
    """The first place where a member shows this spot of the materials' texture."""
    for origin, piece in zip(model.analyzed.origins, model.analysis.model.pieces, strict=True):
        obj, material = model.objects[origin.member], model.materials[origin.material]
        if material not in materials or piece.uv is None:
            continue
        rest = RestMesh.of(obj)
        with undeformed(obj) as mesh:
            corners = model.coatings[material].mapping.corners(mesh)
        assert corners is not None
        on_texture = corners[rest.corners[origin.triangles]]
        if len(found := showing(rest, on_texture, np.array(uv), origin.triangles)):
            return obj, found[0]
    return None


def rounded(point: Array) -> Point:
    return tuple(float(f"{value:.7g}") for value in point)


def in_world(
    model: PartModel, swatches: Swatches, wearers: Mapping[Object, Sequence[Object]] | None = None
) -> Swatches:
    """With their clicks where the model is now. A part whose faces are all gone is left out.

    `wearers` has each member, and the objects of its shape to give the points on.
    """
    if image := model.image:
        kept = (replace(k, clicks=k.clicks and image.usable(k.clicks)) for k in swatches)
        return tuple(k for k in kept if not k.clicks or k.clicks.at)
    posed = cache(PosedMesh.of)

    def moved(points: Sequence[Point]) -> Iterable[Point]:
        for obj, local in (spot for point in points for spot in model.members.spots(point)):
            for wearer in wearers[obj] if wearers else [obj]:
                if (found := posed(wearer).in_world(local)) is not None:
                    yield rounded(found)

    def placed(swatch: Swatch) -> Swatch:
        if not (clicks := swatch.clicks):
            return swatch
        at, not_at = tuple(moved(clicks.at)), tuple(moved(clicks.not_at))
        return replace(swatch, clicks=clicks._replace(at=at, not_at=not_at))

    return tuple(k for k in map(placed, swatches) if not k.clicks or k.clicks.at)
