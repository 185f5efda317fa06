"""What to draw to show where a part is."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from bpy.types import Image, Object

from ... import parts
from ...arrays import Array
from ..data.posed_mesh import PosedMesh
from ..data.rest_mesh import RestMesh, corner_weights, transformed
from ..live.part_model import PartModel


class Highlight(NamedTuple):
    """What to draw for a part, on the model as it is posed and on the stack's texture."""

    triangles: Array  # (n, 3, 3) in world space: the faces that it has whole.
    points: Array  # (m, 3) in world space: where it has only some of a face.
    uv_triangles: Array  # (k, 3, 2)
    uv_points: Array  # (j, 2)
    swatch_id: int | None  # None if a click would make a new swatch.


_NOTHING = tuple(np.zeros((0, *shape), np.float32) for shape in ((3, 3), (3,), (3, 2), (2,)))
NOWHERE = Highlight(_NOTHING[0], _NOTHING[1], _NOTHING[2], _NOTHING[3], None)


def highlight_of(
    model: PartModel,
    taken: Array,
    image: Image | None,
    left_out: Collection[Object] = (),
    chosen: dict[Object, Array] | None = None,
) -> Highlight:
    """`taken` marks samples. `chosen` is 1 for faces that were added, and -1 if taken away."""
    analysis, objects, materials = model.analysis, model.objects, model.materials
    spots, starts = analysis.samples.spots, analysis.faces.starts
    inside, count = taken[spots.samples], len(analysis.faces.areas)
    some = np.bincount(spots.faces[inside], minlength=count)
    whole = (some > 0) & (some == np.bincount(spots.faces, minlength=count))
    found: list[tuple[Array, ...]] = [_NOTHING]
    posed: dict[Object, PosedMesh] = {}
    for number, origin in enumerate(model.analyzed.origins):
        obj, own = objects[origin.member], slice(starts[number], starts[number + 1])
        rest = RestMesh.of(obj)
        if chosen and obj in chosen:
            verdicts = chosen[obj][rest.faces[origin.triangles]]
            whole[own] = np.where(verdicts, verdicts > 0, whole[own])
            some[own] *= verdicts == 0
        if obj in left_out or not (some[own].any() or whole[own].any()):
            continue
        partly = np.zeros(count, bool)
        partly[own] = (some[own] > 0) & ~whole[own]
        dots = np.flatnonzero(inside & partly[spots.faces])
        posed[obj] = posed.get(obj) or PosedMesh.of(obj)
        if posed[obj].has_own_faces:
            shapes = _on_new_faces(model, number, posed[obj], taken, whole, partly), _NOTHING[1]
        else:
            shapes = _on_moved_faces(model, number, posed[obj], whole[own], dots)
        uv = analysis.model.pieces[number].uv
        texture = model.coatings[materials[origin.material]].texture
        is_shown = texture is not None and texture.image == image
        flat = (uv[whole[own]], spots.uv[dots]) if is_shown and uv is not None else _NOTHING[2:]
        found.append((*shapes, *flat))
    a, b, c, d = (np.concatenate([each[k] for each in found], dtype=np.float32) for k in range(4))
    return Highlight(a, b, c, d, None)


def _on_moved_faces(
    model: PartModel, piece: int, posed: PosedMesh, whole: Array, dots: Array
) -> tuple[Array, Array]:
    """Where the pose puts the piece's `whole` triangles, and the spots numbered in `dots`."""
    faces, spots = model.analysis.faces, model.analysis.samples.spots
    origin, rest = model.analyzed.origins[piece], posed.origins.rest
    corners = rest.triangles[origin.triangles]
    under = corners[spots.faces[dots] - faces.starts[piece]]
    matrix = np.array(model.members.present[model.objects[origin.member]].matrix)
    at = spots.positions[dots] * faces.scale + faces.origin
    weights = corner_weights(transformed(matrix, rest.positions[under]), at)
    return posed.positions[corners[whole]], np.einsum("nc,ncx->nx", weights, posed.positions[under])


def _on_new_faces(
    model: PartModel, piece: int, posed: PosedMesh, taken: Array, whole: Array, partly: Array
) -> Array:
    """The triangles that modifiers have made, by the sample under the middle of each."""
    analysis: parts.Analysis = model.analysis
    origin = model.analyzed.origins[piece]
    rows = np.full(len(posed.origins.rest.triangles), -1)
    rows[origin.triangles] = analysis.faces.starts[piece] + np.arange(len(origin.triangles))
    triangles, points = posed.origins.on_rest
    faces = rows[triangles]
    shown = (faces >= 0) & whole[faces]
    unsure = np.flatnonzero((faces >= 0) & partly[faces])
    matrix = np.array(model.members.present[model.objects[origin.member]].matrix)
    at = (transformed(matrix, points[unsure]) - analysis.faces.origin) / analysis.faces.scale
    samples = analysis.samples.at(faces[unsure], at)
    shown[unsure] = (samples >= 0) & taken[samples]
    return np.asarray(posed.positions[posed.origins.unposed.triangles[shown]])
