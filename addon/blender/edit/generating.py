"""Adding colorways: the next one, many at once, or one for each of a crowd."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
from bpy.types import Material, Object

from ... import limits
from ...color.color_names import color_name
from ...color.colors import to_hexes
from ...generate.proposing import Brief, Proposal, propose
from ...generate.subjects import Subject, swatches_of, worth_coloring
from ...methods import regions
from ...stack.params import Values
from ...stack.swatches import Swatch
from ..data import rest_mesh
from ..data.changes import edit, quietly
from ..live.share_images import stamp_of
from ..material import generated, own_values
from ..material.colorways import OBJECT_PROPERTY, Colorways, check_count
from ..material.generated import Origin
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack, materials_of
from . import assigning, coverages

ORIGINAL = "Original"


@edit()
def start_list(colorways: Colorways) -> None:
    """Keeps the present look as a colorway, after the texture's own if swatches have changed it."""
    layers = [own_values.read(node) for node in colorways.layers()]
    swatches = (swatch for layer in layers for swatch in layer.values.get("swaps", ()))
    changed = [swatch.color for swatch in swatches if swatch.is_changed or swatch.has_finish]
    # Other layers have no values that are sure to give the texture's own colors.
    if not changed or any(layer.method is not regions.METHOD for layer in layers):
        colorways.add(ORIGINAL)
        return
    colorways.add(color_name(changed[0]))
    reset = colorways.add(ORIGINAL, lambda k: {"swaps": tuple(map(_unchanged, k.values["swaps"]))})
    colorways.move(reset, 0)


def _unchanged(swatch: Swatch) -> Swatch:
    """A part that protects its color goes on doing so."""
    return (
        swatch if swatch.new and not swatch.is_changed and not swatch.has_finish else swatch.plain
    )


def worn_materials(colorways: Colorways) -> list[Material]:
    return _worn(colorways.materials)


def _worn(materials: Sequence[Material]) -> list[Material]:
    """A list may still hold a material that a prepared one has replaced on the model."""
    worn = set(materials_of(bpy.data.objects))
    return [each for each in materials if each in worn] or list(materials)


class _Shared(NamedTuple):
    """A layer and those that are edited as one with it."""

    material: Material  # Of the first.
    layers: list[LayerNode]


def _shared_layers(materials: Sequence[Material]) -> list[_Shared]:
    """Those that get new colors."""
    found: dict[object, _Shared] = {}
    layers = {material: Stack(material).layers for material in materials}
    for material in _worn(materials):
        own = layers[material]
        for k in worth_coloring([own_values.read(layer) for layer in own]):
            found.setdefault(own[k].data.share or own[k].tree, _Shared(material, []))
    for material, own in layers.items():
        for layer in own:
            if shared := found.get(layer.data.share or layer.tree):
                is_first = material == shared.material
                shared.layers.insert(0 if is_first else len(shared.layers), layer)
    return list(found.values())


def _proposed(
    materials: Sequence[Material],
    objects: Sequence[Object],
    brief: Brief,
    leaving: Sequence[str] = (),
) -> tuple[list[_Shared], list[Proposal]]:
    """`leaving` are the colorways that the new ones take the place of."""
    rest_mesh.forget()
    shared, subjects, taken = _shared_layers(materials), [], {ORIGINAL}
    for material, (layer, *_) in shared:
        colorways = Colorways.of(material)
        variants = colorways.own_variants(layer) if colorways else {}
        taken.update(variants)
        others = [v for k, v in variants.items() if k not in leaving]
        measured = coverages.measured(material, layer, objects)
        subjects.append(Subject(own_values.read(layer), measured, others))
    return shared, propose(subjects, brief, taken.difference(leaving))


def list_for(materials: Sequence[Material], objects: Sequence[Object], brief: Brief) -> Colorways:
    """One list for all the materials. Theirs are merged only if the brief can then be met."""
    lists = set(map(Colorways.of, materials))
    filled = [each for each in lists if each and each.entries]
    if filled and len(lists) > 1:
        check_count(len({name for each in filled for name in each.names}) + brief.count)
        all = dict.fromkeys([*materials, *(k for each in filled for k in each.materials)])
        _proposed(list(all), objects, replace(brief, count=1))
    return Colorways.shared_by(materials)


def _by_layer(shared: list[_Shared], proposal: Proposal) -> dict[LayerNode, Values]:
    pairs = zip(shared, proposal.values, strict=True)
    return {layer: values for each, values in pairs for layer in each.layers}


def generate(colorways: Colorways, objects: Sequence[Object], brief: Brief) -> list[str]:
    """Returns the new colorways' names. There are fewer than asked if more would look alike."""
    check_count((len(colorways.entries) or 2) + brief.count)
    shared, proposals = _proposed(colorways.materials, objects, brief)
    with edit():
        return _add(colorways, shared, proposals, brief.crowd)


def _add(
    colorways: Colorways, shared: list[_Shared], proposals: list[Proposal], is_crowd: bool
) -> list[str]:
    if not colorways.entries:
        start_list(colorways)
    names = colorways.add_all([(each.name, _by_layer(shared, each)) for each in proposals])
    _note(colorways, shared, names, is_crowd)
    return names


def _note(colorways: Colorways, shared: list[_Shared], names: list[str], is_crowd: bool) -> None:
    stamps = _stamps(colorways, shared)
    made = {colorways.number(name): Origin(name, stamps[name], is_crowd) for name in names}
    generated.note_origins(colorways, made)


def _stamps(colorways: Colorways, shared: list[_Shared]) -> dict[str, str]:
    """By name. Equal while a colorway's colors, contrasts and finishes are."""
    looks: dict[str, list[object]] = {name: [] for name in colorways.names}
    for _, (layer, *_) in shared:
        for name, variant in colorways.own_variants(layer).items():
            swatches = swatches_of(variant)
            numbers = [round(v or 0, 3) for k in swatches for v in (k.contrast, *k.finish)]
            looks[name] += [to_hexes([k.color for k in swatches]), numbers]
    return {name: stamp_of(each)[:12] for name, each in looks.items()}


def shuffle(colorways: Colorways, objects: Sequence[Object], brief: Brief) -> str:
    """Gives the active colorway other colors, and returns its name. Original gets a copy."""
    name, index = colorways.active_name, colorways.data.active
    if not colorways.entries or name == ORIGINAL:
        (name,) = generate(colorways, objects, brief)
        colorways.switch(colorways.names.index(name))
        return name
    origin = generated.origins(colorways).get(colorways.data.current)
    brief = replace(brief, crowd=bool(origin and origin.is_of_crowd))
    shared, (proposal,) = _proposed(colorways.materials, objects, brief, [name])
    with colorways.editing():
        for layer, values in _by_layer(shared, proposal).items():
            colorways.write(layer, values)
        if origin and origin.name == name:  # A name that the user gave stays.
            with quietly():
                colorways.entries[index].name = name = proposal.name
            _note(colorways, shared, [name], brief.crowd)
    return name


def crowd(colorways: Colorways, things: Sequence[Sequence[Object]], brief: Brief) -> int:
    """Gives each thing a colorway of its own, and returns how many there are for them.

    They take the place of those that an earlier crowd gave these things, unless edited since.
    """
    objects = [obj for thing in things for obj in thing]
    assigning.check_assignable(colorways, objects)
    spare = _spare(colorways, objects)
    room = limits.COLORWAYS - (len(colorways.entries) or 2) + len(spare)
    check_count(limits.COLORWAYS - room + 1)
    brief = replace(brief, count=min(len(things), room), crowd=True)
    shared, proposals = _proposed(colorways.materials, objects, brief, spare)
    with edit():
        colorways.remove_all(spare)
        numbers = [colorways.number(name) for name in _add(colorways, shared, proposals, True)]
        assigning.deal(colorways, things, numbers, brief.seed)
    return len(numbers)


def _spare(colorways: Colorways, objects: Sequence[Object]) -> list[str]:
    origins = {k: v for k, v in generated.origins(colorways).items() if v.is_of_crowd}
    if not origins:
        return []
    own = {obj.get(OBJECT_PROPERTY) for obj in objects}
    own -= {obj.get(OBJECT_PROPERTY) for obj in set(colorways.objects()).difference(objects)}
    stamps = _stamps(colorways, _shared_layers(colorways.materials))
    return [
        entry.name
        for entry in colorways.entries
        if entry.number in own
        and origins.get(entry.number) == Origin(entry.name, stamps[entry.name], True)
    ]
