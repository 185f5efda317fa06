"""Steering a layer's swatches: which paints and parts it has, in every colorway at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Material, NodeTree, Object

from ... import limits
from ...color.colors import Color, Palette, to_encoded
from ...errors import ColorwayError
from ...methods import regions
from ...paints.finding import find_paints
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatch_maps import pick_gap
from ...stack.swatches import Swatch, Swatches, free_swatch_id
from ...stack.uniting import named
from ..data import images, rest_mesh
from ..data.changes import edit
from ..live.part_model import PartModel
from ..live.shared_layers import shared_nodes, sharing_materials
from ..material import own_values, swatch_notes
from ..material.colorways import Colorways, own_stacks
from ..material.layer_nodes import LayerNode
from ..material.owners import Owner
from ..material.stack import Stack, check_images
from . import editing, finding
from .swatch_list import SwatchList, check_swatch_count

_ABSENT = 40  # A paint that is this many levels from every color is no longer in the texture.
_SPECK = 0.002  # More offers a further paint before a part with less of the surface than this.


@images.reading_once()
@edit()
def find_colors(materials: Sequence[Material], objects: Sequence[Object]) -> LayerNode:
    """Gives the materials one list of swatches, and returns the first one's layer.

    Those whose swatches have been edited keep them, and get what they lack.
    """
    rest_mesh.forget()
    stacks = {material: editing.editable_stack(material) for material in materials}
    for stack in stacks.values():
        check_images(stack)
    found = {material: _swatch_layer(stack, materials) for material, stack in stacks.items()}
    edited: dict[NodeTree, bool] = {}
    blank = [m for m, k in found.items() if not k or _is_blank(stacks[m], k, materials, edited)]
    first = found[blank[0]] if blank else None
    if first and _sharing(blank[0], first) == set(blank):
        blank = []  # They are one already.
    if blank:
        found |= zip(blank, _begin([stacks[m] for m in blank], found, objects), strict=True)
    done = set(blank)
    for material, layer in found.items():
        assert layer
        if material not in done:
            done |= _sharing(material, layer)
            find_again(stacks[material], layer, objects, None)
        editing.select(stacks[material], layer)
    return next(filter(None, found.values()))


@images.reading_once()
def first_values(
    model: PartModel, positions: Sequence[int], objects: Sequence[Object], count: int | None = None
) -> Values:
    """For a new layer at these positions in the model's stacks. The objects join the model."""
    stacks = [coating.reading.stack for coating in model.coatings.values()]
    colors = finding.shown_colors(stacks, positions, objects)
    values = regions.find_colors(colors)
    if finding.can_find_parts(stacks, positions, objects):
        model.members.join(objects)
        values = finding.without_shading(model, values)

    def with_parts(paints: Values) -> list[Swatch]:
        first_id = free_swatch_id(paints["swaps"])
        return [swatch for swatch, _ in finding.ranked(model, paints, first_id, count)]

    found = with_parts(values)
    if count and len(found) < count:
        values = regions.find_colors(colors, len(values["swaps"]) + count - len(found))
        found = with_parts(values)
    return {**values, "swaps": finding.numbered(found)}


def _begin(
    stacks: Sequence[Stack], old: dict[Material, LayerNode | None], objects: Sequence[Object]
) -> list[LayerNode]:
    """New layers, in place of the old ones."""
    model, materials = PartModel(stacks), [stack.material for stack in stacks]
    positions = [len(stack.layers) - bool(old[stack.material]) for stack in stacks]
    layer = regions.METHOD.layer(first_values(model, positions, objects))
    swatches: Swatches = layer.values["swaps"]
    members = model.members if any(swatch.is_part for swatch in swatches) else None
    added = editing.add_layer(materials, layer, members=members)
    for material, node in zip(materials, added, strict=True):
        swatch_notes.note_found(node.tree, swatches)
        if replaced := old[material]:
            editing.remove_layers(Stack(material), [replaced])
    return added


def _sharing(material: Material, layer: LayerNode) -> set[Material]:
    return set(sharing_materials(material, layer))


def _swatch_layer(stack: Stack, materials: Sequence[Material]) -> LayerNode | None:
    """The first Paint Regions layer of those that most of the materials share."""
    layers = (layer for layer in stack.layers if layer.method is regions.METHOD)
    return max(layers, key=lambda k: len(_sharing(stack.material, k) & {*materials}), default=None)


def _is_blank(
    stack: Stack, layer: LayerNode, materials: Sequence[Material], edited: dict[NodeTree, bool]
) -> bool:
    """Whether a new last layer in these materials can take its place with nothing lost.

    `edited` remembers for shared layers whether any swatch is.
    """
    if layer != stack.layers[-1] or not _sharing(stack.material, layer) <= set(materials):
        return False
    variants = (each for (each,) in own_stacks(stack.material, [layer]).values())
    if layer.tree not in edited:
        listed = SwatchList(stack, layer)
        trees = (each.tree for _, each in listed.uses)
        edited |= dict.fromkeys(trees, any(map(listed.is_edited, listed.swatches)))
    return not (
        own_values.keyed_parts(layer)
        or any(each.values["limit"] for each in variants)
        or edited[layer.tree]
    )


@edit()
def find_again(
    stack: Stack, layer: LayerNode, objects: Sequence[Object], count: int | None
) -> None:
    """Without a count, adds what the list lacks. The swatches that stay are left as they are."""
    check_swatch_count(count or 0)
    editing.editable_stack(stack.material)
    rest_mesh.forget()
    if count is None:
        _complete(SwatchList(stack, layer, objects))
    while count is not None and len(layer.swatches) != count:
        step: Callable[[SwatchList], None] = _more if len(layer.swatches) < count else _fewer
        step(SwatchList(stack, layer, objects))


def _complete(listed: SwatchList) -> None:
    values = listed.values
    found = find_paints(listed.colors(listed.objects))
    kept = [swatch for swatch in listed.swatches if not _is_gone(listed, swatch, found)]
    away = [k for _, k in swatch_notes.aside(listed.layer.tree, 0)]
    known = tuple(k.pick for k in (*kept, *away) if not k.is_part)
    known += (*values["shades"], *(values["anchors"] or ()))
    colors = (color for color in found if not finding.is_among(color, known))
    further = [Swatch(id, k) for id, k in enumerate(colors, listed.next_id)]
    paints = named([*kept, *_less_shading(listed, kept, further)])
    new = [*paints[len(kept) :], *(part for part, _ in _further_parts(listed, (*paints, *away)))]
    new = list(finding.numbered(new[: max(limits.SWATCHES - len(kept), 0)], listed.next_id))
    listed.note_found(new)
    listed.store([*kept, *new])


def _less_shading(listed: SwatchList, kept: list[Swatch], further: list[Swatch]) -> list[Swatch]:
    """Of the further paints, those that a first Find Colors would list too."""
    if not further or not finding.can_find_parts(listed.stacks, listed.positions, listed.objects):
        return further
    listed.model.members.join(listed.objects)
    paints = (*(swatch for swatch in kept if not swatch.is_part), *further)
    left = finding.without_shading(listed.model, {**listed.values, "swaps": paints})["swaps"]
    return [paint for paint in further if paint in left]


def _is_gone(listed: SwatchList, swatch: Swatch, found: Palette) -> bool:
    """Whether it is an untouched paint that no object with the materials shows any more."""
    if swatch.is_part or finding.is_among(swatch.pick, found) or listed.is_edited(swatch):
        return False
    shown = listed.colors(list(listed.model.slots))
    return all(pick_gap(each, {"swaps": (swatch,)}) > _ABSENT for each in shown)


def _further_parts(
    listed: SwatchList, swatches: Swatches, count: int | None = None
) -> list[tuple[Swatch, float]]:
    if not finding.can_find_parts(listed.stacks, listed.positions, listed.objects):
        return []
    listed.model.members.join(listed.objects)
    first_id = max([listed.next_id, *(swatch.id + 1 for swatch in swatches)])
    found = finding.ranked(listed.model, {**listed.values, "swaps": swatches}, first_id, count)
    new = [(swatch, share) for swatch, share in found if swatch.is_part]
    listed.model.members.keep_to(listed.objects, range(first_id, first_id + len(new)))
    return new


def _more(listed: SwatchList) -> None:
    swatches = list(listed.swatches)
    if aside := swatch_notes.aside(listed.layer.tree, 0):
        swatches.insert(*aside[-1])
        listed.store(swatches)
        for _, layer in listed.uses:
            swatch_notes.take_back(layer.tree, aside[-1][1].id)
        return
    part, share = next(iter(_further_parts(listed, listed.swatches, limits.SWATCHES)), (None, 0.0))
    color = None if share > _SPECK else _further_paint(listed)
    if not (new := Swatch(listed.next_id, color) if color else part):
        raise ColorwayError("The model has no further paint or part")
    swatches = list(named([*swatches, replace(new, id=listed.next_id)]))
    listed.note_found(swatches[-1:])
    listed.store(swatches, _released(listed.values, color) if color else None)


def _further_paint(listed: SwatchList) -> Color | None:
    paints = listed.paints
    found = find_paints(listed.colors(listed.objects), len(paints) + 1)
    if not paints or not found:
        return next(iter(found), None)
    gaps = np.linalg.norm(to_encoded(found)[:, None] - to_encoded(paints), axis=2).min(axis=1)
    return found[gaps.argmax()] if gaps.max() > 0.01 else None


def _released(values: Values, color: Color) -> Values:
    """Without the anchors and merged shades that would compete with a new paint."""
    pairs = zip(values["shades"], values["shade_of"], strict=True)
    shades = [pair for pair in pairs if not finding.is_among(pair[0], (color,))]
    anchors = tuple(k for k in values["anchors"] or () if not finding.is_among(k, (color,)))
    return {
        "anchors": anchors or None,
        "shades": tuple(shade for shade, _ in shades),
        "shade_of": tuple(owner for _, owner in shades),
    }


def _fewer(listed: SwatchList) -> None:
    """The last swatch goes, an untouched one if there is any. More brings it back as it was."""
    parents = {swatch.paint for swatch in listed.swatches}
    last = [swatch for swatch in reversed(listed.swatches) if swatch.id not in parents]
    gone = next((swatch for swatch in last if not listed.is_edited(swatch)), last[0])
    position, colorways = listed.swatches.index(gone), Colorways.of(listed.material)
    stacks = own_stacks(listed.material, [listed.layer])
    has_entries = colorways is not None and len(colorways.entries) > 0
    variants = {
        colorways.number(name) if colorways and has_entries else 0: layer.values["swaps"][position]
        for name, (layer,) in stacks.items()
    }
    for _, layer in listed.uses:
        swatch_notes.put_aside(layer.tree, position, variants)
    listed.store([swatch for swatch in listed.swatches if swatch is not gone])


@edit()
def add_swatch(stack: Stack, layer: LayerNode, objects: Sequence[Object], color: Color) -> int:
    """Selects the paint that the color is a shade of, or else a new one. Returns its id."""
    editing.editable_stack(stack.material)
    listed = SwatchList(stack, layer, objects)
    id = finding.paint_under(listed.values, color)
    if id is None:
        id = listed.next_id
        listed.store(named([*listed.swatches, Swatch(id, color)]), _released(listed.values, color))
    for _, each in listed.uses:
        swatch_notes.select(each.tree, id)
    return id


def reset_swatches(owner: Owner, layer: LayerNode, index: int = -1) -> None:
    """In the active colorway. −1 is all of them, also those that Fewer has put aside."""
    swaps = enumerate(own_values.read(layer).values["swaps"])
    reset = tuple(swatch.plain if index in (k, -1) else swatch for k, swatch in swaps)
    editing.set_values(owner, layer, {"swaps": reset})
    colorways = Colorways.of(owner)
    for each in shared_nodes(owner, layer) if index == -1 else ():
        swatch_notes.forget_looks(each.tree, colorways.data.current if colorways else 0)


def remove_swatch(material: Owner, layer: LayerNode, index: int) -> None:
    """A paint becomes an anchor, and so stays as it is. A part's place goes back to its paint."""

    def change(old: Layer) -> Values:
        swaps = list(old.values["swaps"])
        if index >= len(swaps):
            return {}
        gone = swaps.pop(index)
        if gone.is_part:
            return {"swaps": tuple(swaps)}
        freed = (replace(k, paint=None) if k.paint == gone.id else k for k in swaps)
        return {"swaps": tuple(freed), "anchors": (*(old.values["anchors"] or ()), gone.pick)}

    editing.change_everywhere(material, layer, change)


def merge_swatch(material: Owner, layer: LayerNode, index: int, into: int) -> None:
    """Two paints become one, or two parts."""
    swatches = layer.swatches
    if max(index, into) >= len(swatches):
        return
    gone, heir = swatches[index], swatches[into]
    if gone.is_part != heir.is_part:
        raise ColorwayError("A paint merges only into a paint, and a part into a part")

    def change(old: Layer) -> Values:
        if not (gone.clicks and heir.clicks):
            return regions.merged(old.values, index, into)
        swaps = list(old.values["swaps"])
        at = (*heir.clicks.at, *gone.clicks.at)
        not_at = (*heir.clicks.not_at, *gone.clicks.not_at)
        swaps[into] = replace(swaps[into], clicks=heir.clicks._replace(at=at, not_at=not_at))
        del swaps[index]
        return {"swaps": tuple(swaps)}

    editing.change_everywhere(material, layer, change)
