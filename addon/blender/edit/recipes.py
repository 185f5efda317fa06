"""Materials to recipes and back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from glob import escape
from typing import Any

from ...color.histogram import Textures
from ...errors import ColorwayError
from ...files.recipes import free_id
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.recipe import Recipe, applies_to
from ...stack.recolor import completed_from
from ..bake.samples import STAND_IN, whole_source
from ..data.changes import edit
from ..data.images import BlenderPicture, as_image
from ..live.capacity import check_room
from ..material.colorways import Colorways, stacks_of
from ..material.stack import Stack, check_images
from . import editing


@dataclass
class _Entry:
    layer: Layer
    variants: dict[str, Layer]
    materials: list[str]


def read_recipe(materials: Sequence[Any]) -> Recipe:
    """Layers that are the same in several materials appear once."""
    entries: list[_Entry] = []
    for material in materials:
        _merge(entries, material)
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
    return Recipe(tuple(layers), colorways)


def _merge(entries: list[_Entry], material: Any) -> None:
    stack = Stack(material)
    stacks = stacks_of(material, stack.layers)
    place = 0
    for k, layer in enumerate(stack.read()):
        variants = {name: layers[k] for name, layers in stacks.items()}
        same = (
            n
            for n, e in enumerate(entries)
            if n >= place and (e.layer, e.variants) == (layer, variants)
        )
        found = next(same, None)
        if found is None:
            entries.insert(found := place if k else len(entries), _Entry(layer, variants, []))
        entries[found].materials.append(material.name)
        place = found + 1


@edit()
def attach(materials: Sequence[Any], recipe: Recipe) -> list[Any]:
    """Replaces the stacks of the materials that the recipe names, and returns those."""
    users = [[m for m in materials if applies_to(layer, m.name)] for layer in recipe.layers]
    chosen = [m for m in materials if any(m in each for each in users)]
    if recipe.layers and not chosen:
        names = ", ".join(f"'{material.name}'" for material in materials[:8])
        raise ColorwayError(f"The recipe's 'materials' match none of these: {names}")
    stacks = {material: editing.editable_stack(material) for material in chosen}
    for material, stack in stacks.items():
        check_images(stack)
        check_room(stack, recipe.for_material(material.name).layers, replacing=True)
    completed = _completed(recipe, users, stacks)
    for layer in (layer for layers in completed.values() for layer in layers):
        layer.method.check_nodes(layer.values)
    colorways = _in_blender(completed)
    for material in chosen:
        editing.remove_stack(material)
    places = {}  # By the id that the layer got: a loose node may have taken the recipe's.
    for place, layer in enumerate(next(iter(colorways.values()))):
        if users[place]:
            places[editing.add_layer(users[place], layer)[0].data.id] = place
    if recipe.colorways and chosen:
        target = Colorways.shared_by(chosen)
        for name, layers in colorways.items():
            target.add(name, partial(_values_in, layers, places))
    return chosen


def _values_in(layers: list[Layer], places: dict[str, int], layer: Layer) -> Values:
    own = layers[places[layer.id]] if layer.id in places else layer
    return own.values if own.method is layer.method else {}


def _completed(
    recipe: Recipe, users: list[list[Any]], stacks: dict[Any, Stack]
) -> dict[str, list[Layer]]:
    """Each colorway's layers, with what they take from the textures filled in."""
    source = cache(lambda material: whole_source(stacks[material]))

    def incoming(done: Sequence[Layer]) -> Textures:
        before = {m: [k for k in done if applies_to(k, m.name)] for m in users[len(done)]}
        return [source(m).incoming(each) for m, each in before.items()] or [STAND_IN]

    return {name: completed_from(layers, incoming) for name, layers in recipe.stacks().items()}


def _in_blender(stacks: dict[str, list[Layer]]) -> dict[str, list[Layer]]:
    """With each image file made a data-block once, however many colorways use it."""

    imported: Any = cache(lambda picture: BlenderPicture(as_image(picture)))

    return {
        name: [layer.with_pictures(imported) for layer in each] for name, each in stacks.items()
    }
