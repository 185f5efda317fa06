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
from ...parts import Clicks
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatches import Swatch, Swatches
from ..data import owned, rest_mesh
from ..data.changes import edit
from ..data.rest_mesh import set_face_values, undeformed
from ..data.uv_faces import array_of, mesh_of
from ..live.part_faces import chosen_faces, chosen_name
from ..live.part_model import PartModel
from ..live.shared_layers import shared_nodes
from ..material import swatch_notes
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack, materials_of
from . import editing, image_parts, model_parts, swatches
from .eyedropper import Hit, Place
from .highlights import Highlight, highlight_of
from .swatch_list import SwatchList

Mode = Literal["select", "add", "remove"]


def hovered(stack: Stack, objects: Sequence[Object], place: Place, size: int = 0) -> Highlight:
    """What a plain click would select or make. `size` is in steps of the wheel, for a new part."""
    objects, layer = _with_clicked(objects, place), _layer_of(stack)
    model = SwatchList(stack, layer).model if layer else PartModel(_stacks_of(stack, objects))
    if (image := model.image) and not isinstance(place, Hit):
        pixel = image_parts.pixel_at(image, place)
        if layer and (part := image_parts.part_at(image, layer.swatches, pixel)):
            return _highlight(model, stack, layer, part.id)
        return image_parts.highlight(image, image.cells(Clicks((pixel,))), None)
    point = model.members.placed(*(spot := model_parts.spot_at(model, stack, objects, place)))
    if layer and (part := model_parts.part_at(model, layer, spot[0], point)):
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
        pixel = image_parts.pixel_at(image, place)
        id = image_parts.click(listed, image, pixel, part, mode == "add")
    else:
        spot = model_parts.spot_at(listed.model, stack, objects, place)
        id = model_parts.click(listed, spot, part, mode == "add", size)
    if not part:
        _protect(listed, id)
    select_swatch(stack, id)
    return id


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


def _protect(listed: SwatchList, id: int) -> None:
    """A listed part that has no color of its own anywhere gets the texture's, as a new one does."""
    if any(look.new for look in listed.looks_of(id)):
        return

    def change(old: Layer) -> Values:
        swaps: Swatches = old.values["swaps"]
        return {"swaps": tuple(replace(k, new=k.pick) if k.id == id else k for k in swaps)}

    editing.change_everywhere(listed.material, listed.layer, change)


def _need_part(listed: SwatchList, id: int | None) -> Swatch:
    if id is None or not listed.get(id).is_part:
        raise ColorwayError("Click a part first")
    return listed.get(id)


@edit()
def resize(stack: Stack, objects: Sequence[Object], swatch_id: int, steps: int) -> None:
    """Grows a part or, below 0, shrinks it. Past its limits, nothing changes."""
    listed = _list_of(editing.editable_stack(stack.material), objects)
    part = _need_part(listed, swatch_id)
    assert part.clicks
    if listed.model.image:
        listed.store(listed.with_changed(image_parts.resized(part, steps)))
        return
    clicks = part.clicks._replace(size=part.clicks.size + steps)
    before, after = (listed.model.labels([k]) for k in (part, replace(part, clicks=clicks)))
    if not np.array_equal(before, after):
        model_parts.reshape(listed, part, clicks)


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
    editing.set_values(listed.material, listed.layer, {"swaps": listed.with_changed(swatch)})


def selected_swatch(layer: LayerNode) -> int | None:
    """Its id. `layer.settings.swaps` has an entry for each swatch, in the order of the value."""
    id = swatch_notes.selected(layer.tree)
    return id if any(swatch.id == id for swatch in layer.swatches) else None


def select_swatch(stack: Stack, swatch_id: int | None) -> None:
    if layer := _layer_of(stack):
        for each in shared_nodes(stack.material, layer):
            swatch_notes.select(each.tree, swatch_id)
