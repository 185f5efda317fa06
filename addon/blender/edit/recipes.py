"""Materials to recipes and back."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from glob import escape

import bpy
from bpy.types import Material, Object

from ...arrays import Array
from ...errors import ColorwayError
from ...files.recipes import free_id
from ...methods import regions
from ...parts import Clicks
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.recipe import Recipe, applies_to
from ...stack.swatches import Swatches, with_looks
from ..data import rest_mesh
from ..data.changes import edit, quietly
from ..data.hierarchy import root_of
from ..data.images import BlenderPicture, as_image
from ..live import part_points
from ..live.capacity import check_room
from ..live.duplicates import own_mask
from ..live.part_choices import choose_faces, faces_under
from ..live.part_model import PartModel
from ..material import own_values
from ..material.colorways import OBJECT_PROPERTY, Colorways, own_stacks
from ..material.layer_nodes import LayerNode
from ..material.members import Members
from ..material.reading import Reading
from ..material.stack import Stack, check_images, materials_of
from . import editing, finding, swatches
from .limit_masks import limits_fit
from .part_recipes import parts_in_world


@dataclass
class _Entry:
    layer: Layer
    variants: dict[str, Layer]
    materials: list[str]


def read_recipe(materials: Sequence[Material]) -> Recipe:
    """Layers that are the same in several materials appear once."""
    return _recipe_of(materials)


def _recipe_of(materials: Sequence[Material], onto: Sequence[Material] = ()) -> Recipe:
    entries: list[_Entry] = []
    moved: dict[LayerNode, Swatches] = {}
    for material in materials:
        for node in (stack := Stack(material)).layers:
            if node not in moved and any(swatch.is_part for swatch in node.swatches):
                moved |= parts_in_world(stack, node, onto)
        _merge(entries, material, moved)
    lists = [each for each in map(Colorways.of, materials) if each]
    colorways: dict[str, dict[str, Values]] = {name: {} for each in lists for name in each.names}
    layers: list[Layer] = []
    for entry in entries:
        id = free_id(entry.layer.id, {layer.id for layer in layers})
        patterns = (
            ("*",) if len(entry.materials) == len(materials) else map(escape, entry.materials)
        )
        layers.append(replace(entry.layer, id=id, materials=tuple(patterns)))
        for name in colorways.keys() & entry.variants.keys():
            colorways[name][id] = entry.variants[name].values
    per_object = lists[0].data.per_object if lists and colorways else "off"
    return Recipe(tuple(layers), colorways, per_object=per_object)


def _merge(entries: list[_Entry], material: Material, moved: dict[LayerNode, Swatches]) -> None:
    """`moved` has the layers' swatches, with their clicks as points in the world."""
    stack = Stack(material)
    reading = Reading(stack)

    def as_data(layers: Sequence[Layer]) -> list[Layer]:
        pairs = zip(stack.layers, reading.as_data(layers, "A recipe"), strict=True)
        return [_for_recipe(layer, moved.get(node)) for node, layer in pairs]

    stacks = {name: as_data(each) for name, each in own_stacks(material, stack.layers).items()}
    active = as_data([own_values.read(node) for node in stack.layers])
    place = 0
    for k, layer in enumerate(active):
        variants = {name: layers[k] for name, layers in stacks.items()}
        same = (
            n
            for n, e in enumerate(entries)
            if n >= place and (e.layer, e.variants) == (layer, variants)
        )
        found = next(same, None)
        if found is None:
            layer = replace(layer, name=stack.layers[k].given_name)
            entries.insert(found := place if k else len(entries), _Entry(layer, variants, []))
        entries[found].materials.append(material.name)
        place = found + 1


def _for_recipe(layer: Layer, moved: Swatches | None) -> Layer:
    swaps = {} if moved is None else {"swaps": with_looks(moved, layer.values["swaps"])}
    return layer.without_derived().changed(swaps)


def model_recipe(objects: Sequence[Object], count: int | None = None) -> Recipe:
    """What Find Colors would give a model that had no layers yet. Nothing is changed."""
    rest_mesh.forget()
    stacks = []
    for material in materials_of(objects):
        with suppress(ColorwayError):
            stacks.append(Stack(material))
    if not stacks:
        raise ColorwayError("it has no material with a color to change")
    model = PartModel(stacks)
    found = swatches.first_values(model, [0] * len(stacks), objects, count)
    found = {**found, "swaps": part_points.in_world(model, found["swaps"])}
    return Recipe((regions.METHOD.layer(found, "paint"),))


@edit()
def attach(
    materials: Sequence[Material], recipe: Recipe, objects: Sequence[Object] | None = None
) -> list[Material]:
    """Replaces the stacks of the materials that the recipe names, and returns those.

    Its parts are on the objects, or by default on any mesh with the materials.
    """
    rest_mesh.forget()
    users = [[m for m in materials if applies_to(layer, m.name)] for layer in recipe.layers]
    chosen = [m for m in materials if any(m in each for each in users)]
    if recipe.layers and not chosen:
        names = ", ".join(f"'{material.name}'" for material in materials[:8])
        raise ColorwayError(f"The recipe's 'materials' match none of these: {names}")
    stacks = {material: editing.editable_stack(material) for material in chosen}
    for material, stack in stacks.items():
        check_images(stack)
        check_room(stack, recipe.for_material(material.name).layers, replacing=True)
    placed, members, faces = _placed(recipe, users, stacks, objects)
    colorways, assigned = _in_blender(placed), _assigned_names(chosen)
    for material in chosen:
        editing.remove_stack(material)
    numbers = {}  # By the id that the layer got: a loose node may have taken the recipe's.
    for place, layer in enumerate(next(iter(colorways.values()))):
        if users[place]:
            added = editing.add_layer(users[place], layer, members=members[place])
            choose_faces(added[0], faces[place])
            numbers[added[0].data.id] = place
    if recipe.colorways and chosen:
        target = Colorways.shared_by(chosen)
        for name, layers in colorways.items():
            target.add(name, partial(_values_in, layers, numbers))
        with quietly():
            target.data.per_object = recipe.per_object
        for obj, name in assigned.items():
            obj[OBJECT_PROPERTY] = target.number(name) if name in target.names else 0
    return chosen


def _placed(
    recipe: Recipe,
    users: list[list[Material]],
    stacks: dict[Material, Stack],
    objects: Sequence[Object] | None,
) -> tuple[dict[str, list[Layer]], dict[int, Members | None], dict[int, dict[Object, Array]]]:
    """Each colorway's layers on the model; and by position, their members and chosen faces."""
    placed = {name: list(layers) for name, layers in recipe.stacks().items()}
    members: dict[int, Members | None] = {}
    faces: dict[int, dict[Object, Array]] = {}
    for place in (place for place, each in enumerate(users) if each):
        variants = [layers[place] for layers in placed.values()]
        own = [stacks[material] for material in users[place]]
        variants, members[place] = finding.placed_on_model(
            variants, own, objects, not any(users[:place])
        )
        present = list(on_model.present) if (on_model := members[place]) else []
        faces[place] = faces_under(present, variants[0].values.get("swaps", ()))
        for layers, variant in zip(placed.values(), variants, strict=True):
            layers[place] = variant
    for layer in (layer for layers in placed.values() for layer in layers):
        layer.method.check_nodes(layer.values)
    return placed, members, faces


def _assigned_names(materials: Sequence[Material]) -> dict[Object, str]:
    """The colorways that objects were given. A new list has other numbers for the same names."""
    return {
        obj: entry.name
        for colorways in set(filter(None, map(Colorways.of, materials)))
        for obj in colorways.objects()
        if not obj.library and set(filter(Colorways.of, materials_of([obj]))) <= set(materials)
        for entry in colorways.entries
        if entry.number == obj.get(OBJECT_PROPERTY)
    }


@edit()
def copy_stack(source: Material, targets: Sequence[Material]) -> list[Material]:
    """Returns the targets that got no limit masks, since the source's do not fit their UVs."""
    recipe, stack, colorways = _recipe_of([source], targets), Stack(source), Colorways.of(source)
    has_limit = any(k.values["limit"] for layers in recipe.stacks().values() for k in layers)
    unfit = [k for k in targets if has_limit and not limits_fit(stack, Stack(k))]
    listed = colorways.materials if colorways else []
    try:  # Parts go along to objects of the same shape.
        attach(targets, recipe)
    except ColorwayError:  # There, their faces have other materials.
        attach(targets, without_parts(recipe))
    for material in targets if has_limit else ():
        _fit_limits(material, material not in unfit)
    if colorways and colorways.entries:
        if copied := Colorways.of(targets[0]):
            copied.switch(colorways.data.active)
        # A model keeps one list.
        roots = {root_of(obj) for obj in colorways.objects()}
        mates = materials_of([obj for obj in bpy.data.objects if root_of(obj) in roots])
        if {*listed, *mates}.intersection(targets):
            Colorways.shared_by([source, *targets])
    return unfit


def without_parts(recipe: Recipe, but: Collection[Clicks] = ()) -> Recipe:
    """They are places on one model's faces, which no other has."""

    def paints(values: Values) -> Values:
        swaps = [k for k in values.get("swaps", ()) if not k.is_part or k.clicks in but]
        return {**values, "swaps": tuple(swaps)} if "swaps" in values else values

    layers = tuple(layer.changed(paints(layer.values)) for layer in recipe.layers)
    colorways = {
        name: {id: paints(values) for id, values in overrides.items()}
        for name, overrides in recipe.colorways.items()
    }
    return replace(recipe, layers=layers, colorways=colorways)


def _fit_limits(material: Material, fits: bool) -> None:
    mask = cache(lambda limit: own_mask(limit, material.name) if limit and fits else None)
    for layer in Stack(material).layers:
        editing.change_everywhere(
            material, layer, lambda old: {"limit": mask(old.values["limit"])}, shared=False
        )


def _values_in(layers: list[Layer], places: dict[str, int], layer: Layer) -> Values:
    own = layers[places[layer.id]] if layer.id in places else layer
    return own.values if own.method is layer.method else {}


def _in_blender(stacks: dict[str, list[Layer]]) -> dict[str, list[Layer]]:
    """With each image file made a data-block once, however many colorways use it."""
    layers = (layer for each in stacks.values() for layer in each)
    pictures = {picture for layer in layers for picture in layer.pictures.values()}
    imported = {picture: BlenderPicture(as_image(picture)) for picture in pictures}
    return {
        name: [layer.with_pictures(imported.__getitem__) for layer in each]
        for name, each in stacks.items()
    }
