"""Clicking parts of a model, and changing a swatch's record.

Each function works on the stack's selected Paint Regions layer or else its last one, and on the
layers that other materials share with it. `objects` are those that the user is working on.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np
from bpy.types import Object

from ... import parts
from ...errors import ColorwayError
from ...methods import regions
from ...parts import Clicks, Point
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatches import Swatch, Swatches
from ..data import owned, rest_mesh
from ..data.changes import edit
from ..data.posed_mesh import PosedMesh
from ..data.rest_mesh import set_face_values, transformed, undeformed
from ..data.uv_faces import array_of, mesh_of
from ..live.part_faces import chosen_faces, chosen_name
from ..live.part_model import PartModel
from ..live.part_points import Spot, under_texel
from ..live.shared_layers import siblings
from ..material import swatch_notes
from ..material.colorways import own_stacks
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack, materials_of
from . import editing, finding, image_parts, swatches
from .eyedropper import Hit, Place
from .highlights import Highlight, highlight_of
from .part_refusals import nothing_left, nothing_shows, taken_by
from .swatches import SwatchList

__all__ = ["Highlight", "Mode", "PartClick"]

PartClick = Hit
Mode = Literal["select", "add", "remove"]
_ALIKE = 0.5  # Between the looks of two samples.


def hovered(stack: Stack, objects: Sequence[Object], place: Place, size: int = 0) -> Highlight:
    """What a plain click would select or make. `size` is in steps of the wheel, for a new part."""
    objects, layer = _with_clicked(objects, place), _layer_of(stack)
    model = SwatchList(stack, layer).model if layer else PartModel(_stacks_of(stack, objects))
    if (image := model.image) and not isinstance(place, Hit):
        pixel = image_parts.pixel_at(image, place)
        if layer and (part := image_parts.part_at(image, layer.swatches, pixel)):
            return _highlight(model, stack, layer, part.id)
        return image_parts.highlight(image, image.cells(Clicks((pixel,))), None)
    point = model.members.placed(*(spot := _spot(model, stack, objects, place)))
    if layer and (part := _part_at(model, layer, spot[0], point)):
        return _highlight(model, stack, layer, part.id)
    taken = parts.hover(model.analysis, Clicks((point,), size=size))
    return highlight_of(model, taken, stack.image, model.members.apart_from(objects))


def highlight(stack: Stack, swatch_id: int) -> Highlight:
    """Where a part is now."""
    listed = _list_of(stack)
    listed.get(swatch_id)
    return _highlight(listed.model, stack, listed.layer, swatch_id)


def _highlight(model: PartModel, stack: Stack, layer: LayerNode, id: int) -> Highlight:
    records = layer.swatches
    if image := model.image:
        part = next(swatch for swatch in records if swatch.id == id)
        cells = image.cells(part.clicks or Clicks(()), part.softness)
        return image_parts.highlight(image, cells, id)
    taken = model.labels(records) == [swatch.id for swatch in records].index(id) + 1
    barred = [obj for obj in model.objects if id in model.members.barred_from(obj)]
    chosen = {}
    for obj in (obj for obj in model.objects if chosen_name(layer) in mesh_of(obj).attributes):
        values = chosen_faces(obj, layer)
        chosen[obj] = np.where(values == id + 1, 1, -1 * ((values > 0) | (values == -1 - id)))
    return highlight_of(model, taken, stack.image, barred, chosen)._replace(swatch_id=id)


@edit()
def click(
    stack: Stack,
    objects: Sequence[Object],
    place: Place,
    mode: Mode = "select",
    swatch_id: int | None = None,
    size: int = 0,
) -> int:
    """Returns the id of the swatch that is selected afterwards.

    "select" makes a swatch if the place has none, and a layer if the stack has none. "add" and
    "remove" change the part `swatch_id`, or else the selected one.
    """
    stack, objects = editing.editable_stack(stack.material), _with_clicked(objects, place)
    rest_mesh.forget()
    if not _layer_of(stack) and mode == "select":
        stacks = _stacks_of(stack, objects)
        hovered(stack, objects, place)  # A refusal must leave no layer behind.
        swatches.find_colors([each.material for each in stacks], objects)
        stack = Stack(stack.material)
    listed = _list_of(stack, objects)
    chosen = selected_swatch(listed.layer) if swatch_id is None else swatch_id
    part = None if mode == "select" else _need_part(listed, chosen)
    if (image := listed.model.image) and not isinstance(place, Hit):
        id = _click_image(listed, image, image_parts.pixel_at(image, place), part, mode == "add")
    else:
        spot = _spot(listed.model, stack, objects, place)
        id = _click_model(listed, spot, part, mode == "add", size)
    if not part:
        _protect(listed, id)
    select_swatch(stack, id)
    return id


def _click_model(listed: SwatchList, spot: Spot, part: Swatch | None, adds: bool, size: int) -> int:
    """Changes `part`, or else selects one."""
    model = listed.model
    point = model.members.tie(*spot)
    if part:
        if adds:
            model.members.allow(spot[0], part.id)
        _reshape(listed, part, _with_click(model, part, point, adds))
    elif part := _part_at(model, listed.layer, spot[0], point):
        _move_click(listed, part, point)
    return part.id if part else _make_part(listed, Clicks((point,), size=size))


def _click_image(
    listed: SwatchList, image: parts.ImageParts, point: Point, part: Swatch | None, adds: bool
) -> int:
    if part:
        changed = image_parts.with_click(image, part, point, adds)
        if adds:
            listed.store(image_parts.making_room(image, listed, changed, point))
        else:
            _store_changed(listed, changed)
    elif not (part := image_parts.part_at(image, listed.swatches, point)):
        listed.store((*listed.swatches, part := image_parts.new_part(image, listed, point)))
    return part.id


def _store_changed(listed: SwatchList, part: Swatch) -> None:
    listed.store([part if swatch.id == part.id else swatch for swatch in listed.swatches])


def _with_clicked(objects: Sequence[Object], place: Place) -> list[Object]:
    return [*objects, place.obj] if isinstance(place, Hit) else list(objects)


def _layer_of(stack: Stack) -> LayerNode | None:
    layers = (editing.selected(stack), *reversed(stack.layers))
    return next((layer for layer in layers if layer and layer.method is regions.METHOD), None)


def _list_of(stack: Stack, objects: Sequence[Object] = ()) -> SwatchList:
    if not (layer := _layer_of(stack)):
        raise ColorwayError(f"'{stack.material.name}' has no swatches; press Find Colors with it")
    return SwatchList(stack, layer, objects)


def _stacks_of(stack: Stack, objects: Sequence[Object]) -> list[Stack]:
    """Those that a first click gives a layer."""
    found = []
    for material in dict.fromkeys([*materials_of(objects), stack.material]):
        with suppress(ColorwayError):
            owned.check_editable(material)
            if not _layer_of(each := Stack(material)):
                found.append(each)
    return found


def _spot(model: PartModel, stack: Stack, objects: Sequence[Object], place: Place) -> Spot:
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


def _part_at(model: PartModel, layer: LayerNode, obj: Object, point: Point) -> Swatch | None:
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
    part = Swatch(
        id, old, name, clicks, finding.paint_on(model, listed.values, inside, old), new=old
    )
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
        _store_changed(listed, moved)


def _protect(listed: SwatchList, id: int) -> None:
    """A listed part that has no color of its own anywhere gets the texture's, as a new one does."""
    stacks = own_stacks(listed.material, [listed.layer]).values()
    if any(k.new for (layer,) in stacks for k in layer.values["swaps"] if k.id == id):
        return

    def change(old: Layer) -> Values:
        swaps: Swatches = old.values["swaps"]
        return {"swaps": tuple(replace(k, new=k.pick) if k.id == id else k for k in swaps)}

    editing.change_everywhere(listed.material, listed.layer, change)


def _need_part(listed: SwatchList, id: int | None) -> Swatch:
    if id is None or not listed.get(id).is_part:
        raise ColorwayError("Click a part first")
    return listed.get(id)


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


def _reshape(listed: SwatchList, part: Swatch, clicks: Clicks) -> None:
    changed = replace(part, clicks=clicks)
    records = tuple(changed if swatch.id == part.id else swatch for swatch in listed.swatches)
    listed.store(_making_room(listed, records, changed))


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


@edit()
def resize(stack: Stack, objects: Sequence[Object], swatch_id: int, steps: int) -> None:
    """Grows a part or, below 0, shrinks it. Past its limits, nothing changes."""
    listed = _list_of(editing.editable_stack(stack.material), objects)
    part = _need_part(listed, swatch_id)
    assert part.clicks
    if listed.model.image:
        _store_changed(listed, image_parts.resized(part, steps))
        return
    clicks = part.clicks._replace(size=part.clicks.size + steps)
    before, after = (listed.model.labels([k]) for k in (part, replace(part, clicks=clicks)))
    if not np.array_equal(before, after):
        _reshape(listed, part, clicks)


def add_faces(stack: Stack, objects: Sequence[Object], swatch_id: int) -> int:
    """Gives a part the selected faces, in any mode. Returns how many there are."""
    return _choose_faces(stack, objects, swatch_id, swatch_id + 1)


def remove_faces(stack: Stack, objects: Sequence[Object], swatch_id: int) -> int:
    return _choose_faces(stack, objects, swatch_id, -1 - swatch_id)


@edit()
def _choose_faces(stack: Stack, objects: Sequence[Object], id: int, value: int) -> int:
    rest_mesh.forget()
    listed = _list_of(editing.editable_stack(stack.material), objects)
    _need_part(listed, id)
    model, found = listed.model, {}
    in_edit_mode = [obj for obj in objects if obj.mode == "EDIT"]
    for obj in (obj for obj in in_edit_mode or objects if obj in model.slots):
        with undeformed(obj) as mesh:
            selected = array_of(mesh.polygons, "select", "?")
        if (faces := selected & model.faces_with(obj, list(model.coatings))).any():
            owned.check_editable(mesh_of(obj))
            found[obj] = faces
    if not found:
        raise ColorwayError("Select some faces with these swatches in Edit Mode")
    model.members.join(found)
    for obj, faces in found.items():
        before = chosen_faces(obj, listed.layer)
        is_free = (value > 0) | (before <= 0) | (before == id + 1)
        set_face_values(obj, chosen_name(listed.layer), np.where(faces & is_free, value, before))
    rest_mesh.forget()
    listed.store(listed.swatches)
    return sum(int(faces.sum()) for faces in found.values())


def rename(stack: Stack, swatch_id: int, name: str) -> None:
    listed = _list_of(stack)
    if not name.strip():
        raise ColorwayError("A swatch needs a name")
    _put(listed, replace(listed.get(swatch_id), name=name.strip()))


def follow_paint(stack: Stack, swatch_id: int) -> None:
    """In the active colorway, the part gives up its own color."""
    listed = _list_of(stack)
    _put(listed, _need_part(listed, swatch_id).plain)


def _put(listed: SwatchList, swatch: Swatch) -> None:
    swaps = tuple(swatch if each.id == swatch.id else each for each in listed.swatches)
    editing.set_values(listed.material, listed.layer, {"swaps": swaps})


def remove_swatch(stack: Stack, swatch_id: int) -> None:
    listed = _list_of(stack)
    index = listed.swatches.index(listed.get(swatch_id))
    swatches.remove_swatch(stack.material, listed.layer, index)


def selected_swatch(layer: LayerNode) -> int | None:
    """Its id. `layer.settings.swaps` has an entry for each swatch, in the order of the value."""
    id = swatch_notes.selected(layer.tree)
    return id if any(swatch.id == id for swatch in layer.swatches) else None


def select_swatch(stack: Stack, swatch_id: int | None) -> None:
    if layer := _layer_of(stack):
        for each in (layer, *(node for _, node in siblings(stack.material, layer))):
            swatch_notes.select(each.tree, swatch_id)
