"""Clicking parts of a model. Its clicks are tied to the rest mesh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ... import parts
from ...errors import ColorwayError
from ...parts import Clicks, Point
from ...stack.swatches import Swatch, Swatches
from ..data import owned
from ..data.posed_mesh import PosedMesh
from ..data.rest_mesh import transformed
from ..data.uv_faces import mesh_of
from ..live.part_model import PartModel
from ..live.part_points import Spot, under_texel
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from . import finding
from .eyedropper import Hit, Place
from .part_refusals import nothing_left, nothing_shows, taken_by
from .swatch_list import SwatchList

_ALIKE = 0.5  # Between the looks of two samples.


def click(listed: SwatchList, spot: Spot, part: Swatch | None, adds: bool, size: int) -> int:
    """Changes `part`, or else selects one."""
    model = listed.model
    point = model.members.tie(*spot)
    if part:
        if adds:
            model.members.allow(spot[0], part.id)
        reshape(listed, part, _with_click(model, part, point, adds))
    elif part := part_at(model, listed.layer, spot[0], point):
        _move_click(listed, part, point)
    return part.id if part else _make_part(listed, Clicks((point,), size=size))


def spot_at(model: PartModel, stack: Stack, objects: Sequence[Object], place: Place) -> Spot:
    """Where a click is on the rest mesh. The objects join the model."""
    model.members.join(objects or model.slots)
    if isinstance(place, Hit):
        owned.check_editable(mesh_of(place.obj))
        if place.obj not in model.members.present:
            raise ColorwayError(f"'{place.obj.name}' has no faces of its own with these swatches")
        in_world = transformed(np.array(place.obj.matrix_world), np.array(place.point))
        spot: Spot | None = place.obj, PosedMesh.of(place.obj).on_face(place.face, in_world)
    elif not model.has_faces:
        raise ColorwayError("No object wears this image, and its pixels are not its colors")
    else:
        textures = ((k, coating.texture) for k, coating in model.coatings.items())
        alike = [k for k, texture in textures if texture and texture.image == stack.image]
        spot = under_texel(model, alike, place)
    if spot is None:
        raise ColorwayError("The model does not show that spot of the image")
    try:
        parts.sample_at(model.analysis, model.members.placed(*spot))
    except ColorwayError:
        raise nothing_shows() from None
    return spot


def part_at(model: PartModel, layer: LayerNode, obj: Object, point: Point) -> Swatch | None:
    """The part that a click selects. A detail on one, such as a logo, is a part of its own."""
    analysis, records = model.analysis, layer.swatches
    labels, sample = model.labels(records), parts.sample_at(analysis, point)
    if not labels[sample] or records[labels[sample] - 1].id in model.members.barred_from(obj):
        return None
    taken, regions_of = parts.hover(analysis, Clicks((point,))), analysis.tree.regions
    region = regions_of[analysis.tree.patches] == regions_of[analysis.tree.patches[sample]]
    is_detail = not taken[region].all() and 2 * taken.sum() < (labels == labels[sample]).sum()
    return None if is_detail else records[int(labels[sample]) - 1]


def _make_part(listed: SwatchList, clicks: Clicks) -> int:
    model, id = listed.model, listed.next_id
    old = finding.part_color(model, clicks, listed.positions)
    taken = [swatch.name for swatch in listed.swatches]
    inside = parts.hover(model.analysis, clicks)
    name = parts.name_of(model.analysis, inside, old, taken)
    paint = finding.paint_on(finding.paints_of(model, listed.values), inside, old)
    part = Swatch(id, old, name, clicks, paint, new=old)
    model.members.keep_to(listed.objects, [id])
    listed.store(_making_room(listed, (*listed.swatches, part), part))
    return id


def _move_click(listed: SwatchList, part: Swatch, point: Point) -> None:
    """Of four tires, the one that was clicked last must stay when the others are taken away."""
    model, clicks = listed.model, part.clicks
    if not clicks or len(clicks.at) > 1 or clicks.not_at:
        return
    tree = model.analysis.tree
    if len(set(tree.regions[tree.patches[model.samples_at([*clicks.at, point])]])) == 1:
        return
    moved = replace(part, clicks=clicks._replace(at=(point,)))
    if np.array_equal(model.labels([part]), model.labels([moved])):
        listed.store(listed.with_changed(moved))


def _with_click(model: PartModel, part: Swatch, point: Point, is_inside: bool) -> Clicks:
    """A click takes back an opposite one on the same spot."""
    clicks, sample = part.clicks, parts.sample_at(model.analysis, point)
    assert clicks

    def elsewhere(points: Sequence[Point]) -> tuple[Point, ...]:
        return tuple(each for each in points if sample not in model.samples_at([each]))

    at, not_at = elsewhere(clicks.at), elsewhere(clicks.not_at)
    if not is_inside:  # One more of several things is taken away whole, and a lone one divided.
        at = tuple(k for k in at if not _is_same_area(model, k, sample)) or at
    if not is_inside and not at:
        raise nothing_left(part)
    if is_inside:
        return clicks._replace(at=(*at, point), not_at=not_at)
    return clicks._replace(at=at, not_at=(*not_at, point))


def _is_same_area(model: PartModel, click: Point, sample: int) -> bool:
    """Whether nothing tells the two apart: they are in one region, and look alike."""
    tree, looks = model.analysis.tree, model.analysis.samples.looks
    return any(
        tree.regions[tree.patches[other]] == tree.regions[tree.patches[sample]]
        and np.linalg.norm(looks[other] - looks[sample]) < _ALIKE
        for other in model.samples_at([click])
    )


def reshape(listed: SwatchList, part: Swatch, clicks: Clicks) -> None:
    changed = replace(part, clicks=clicks)
    listed.store(_making_room(listed, listed.with_changed(changed), changed))


def _making_room(listed: SwatchList, records: Swatches, part: Swatch) -> Swatches:
    """Untouched parts that lie within this one go. Others give up the spot of its last click."""
    assert part.clicks
    model = listed.model
    wanted = model.labels([part]) > 0

    def is_swallowed(other: Swatch) -> bool:
        samples = model.samples_at(other.clicks.at) if other.clicks else []
        is_inside = bool(samples) and bool(wanted[samples].all()) and other.id != part.id
        # A part on a larger one, such as a logo, leaves that one as it is.
        return (
            is_inside
            and not listed.is_edited(other)
            and bool(wanted[model.labels([other]) > 0].mean() > 0.5)
        )

    kept = [swatch for swatch in records if not is_swallowed(swatch)]
    last = part.clicks.at[-1]
    for label in model.labels(kept)[model.samples_at([last])].tolist():
        if label and (rival := kept[label - 1]).id != part.id and rival.clicks:
            own = model.labels([replace(part, clicks=Clicks((last,)))]) > 0
            at = tuple(k for k in rival.clicks.at if not own[model.samples_at([k])].any())
            if not at:
                raise taken_by(rival)
            clicks = rival.clicks._replace(at=at, not_at=(*rival.clicks.not_at, last))
            kept[label - 1] = replace(rival, clicks=clicks)
    return tuple(kept)
