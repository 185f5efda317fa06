"""Steering a layer's swatches: which paints it has, in every colorway at once."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Material, Object

from ... import limits
from ...color.colors import Color, Palette, as_palette, to_hexes
from ...color.pixels import Pixels
from ...errors import ColorwayError
from ...methods import regions
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.recolor import recolor
from ..bake.samples import seen_textures
from ..data.changes import edit
from ..live.shared_layers import siblings
from ..material import own_values, swatch_notes
from ..material.colorways import Colorways, own_stacks
from ..material.layer_nodes import LayerNode
from ..material.owners import Owner
from ..material.stack import Stack, check_images
from ..material.swatch_notes import Swap, picks, same_paints
from . import editing


@edit()
def find_colors(materials: Sequence[Material], objects: Sequence[Object]) -> LayerNode:
    """Gives the materials one set of swatches, and returns the first one's layer.

    Those whose swatches have been edited keep them, and are looked at again.
    """
    stacks = {material: editing.editable_stack(material) for material in materials}
    for stack in stacks.values():
        check_images(stack)
    found = {material: _swatch_layer(stack, materials) for material, stack in stacks.items()}
    blank = [m for m, layer in found.items() if not layer or _is_blank(stacks[m], layer, materials)]
    first = found[blank[0]] if blank else None
    if first and _sharing(blank[0], first) == set(blank):
        blank = []  # They are one already.
    if blank:
        for material, added in zip(
            blank, editing.add_method(blank, regions.METHOD, objects), strict=True
        ):
            if old := found[material]:
                editing.remove_layers(Stack(material), [old])
            found[material] = added
    done = set(blank)
    for material, layer in found.items():
        assert layer
        if material not in done:
            done |= _sharing(material, layer)
            find_again(stacks[material], layer, objects, None)
        editing.select(stacks[material], layer)
    return next(filter(None, found.values()))


def _sharing(material: Material, layer: LayerNode) -> set[Material]:
    return {material, *(other for other, _ in siblings(material, layer))}


def _swatch_layer(stack: Stack, materials: Sequence[Material]) -> LayerNode | None:
    """The first Paint Regions layer of those that most of the materials share."""
    layers = (layer for layer in stack.layers if layer.method is regions.METHOD)
    return max(layers, key=lambda k: len(_sharing(stack.material, k) & {*materials}), default=None)


def changed_swaps(layer: Layer) -> list[Swap]:
    return [swap for swap in layer.values.get("swaps", ()) if len(set(to_hexes(swap))) > 1]


def _is_blank(stack: Stack, layer: LayerNode, materials: Sequence[Material]) -> bool:
    """Whether a new last layer in these materials can take its place with nothing lost."""
    variants = (each for (each,) in own_stacks(stack.material, [layer]).values())
    return (
        layer == stack.layers[-1]
        and _sharing(stack.material, layer) <= set(materials)
        and not (swatch_notes.locked_rows(layer) or own_values.keyed_parts(layer))
        and not any(changed_swaps(each) or each.values["limit"] for each in variants)
    )


@edit()
def find_again(
    stack: Stack, layer: LayerNode, objects: Sequence[Object], count: int | None
) -> None:
    if count and count > limits.SWATCHES:
        raise ColorwayError(f"A layer has at most {limits.SWATCHES} swatches")
    found = regions.find_colors(_textures(stack, layer, objects), count)
    paints = picks(found["swaps"])
    if count and len(paints) < count:
        raise ColorwayError("The texture has no further paint")
    dropped: dict[int, list[Swap]] = {}

    def change(number: int, old: Layer) -> Values:
        earlier = swatch_notes.dropped(layer, number)
        values, dropped[number] = _carried_over(old, found, earlier)
        return values

    editing.change_each(stack.material, layer, change)
    for each in (layer, *(node for _, node in siblings(stack.material, layer))):
        for number, swaps in dropped.items():
            swatch_notes.set_dropped(each, number, swaps)


def _carried_over(old: Layer, found: Values, dropped: list[Swap]) -> tuple[Values, list[Swap]]:
    """The found paints with the old layer's look, and the swaps that are lost until they return."""
    before, paints = old.values["swaps"], picks(found["swaps"])
    kept = same_paints(picks(before), paints)
    targets = list(_results(old, paints))
    back = {k: n for k, n in same_paints(picks(dropped), paints).items() if n not in kept.values()}
    for k, row in back.items():
        paint, target = dropped[k]
        targets[row] = paints[row] if paint == target else target
    values = {**found, "swaps": tuple(zip(paints, targets, strict=True))}
    gone = [swap for row, swap in enumerate(before) if row not in kept]
    now = _results(old.changed(values), picks(gone)) if gone else ()
    lost = [
        (paint, paint if len(set(to_hexes([paint, target]))) == 1 else target)
        for (paint, target), result in zip(gone, now, strict=True)
        if len(set(to_hexes([target, result]))) > 1
    ]
    return values, lost + [swap for k, swap in enumerate(dropped) if k not in back]


def _textures(stack: Stack, layer: LayerNode, objects: Sequence[Object]) -> list[Pixels]:
    """What reaches the layer, in every material that shares it."""
    uses = [(stack.material, layer), *siblings(stack.material, layer)]
    places = {s: s.layers.index(k) for m, k in uses if k in (s := Stack(m)).layers}
    for each in places:
        check_images(each)
    return seen_textures(list(places), objects, list(places.values()))


def _results(layer: Layer, colors: Palette) -> Palette:
    """What the layer makes of these colors now, so that new swatches carry on its look."""
    full = layer.changed({"enabled": True, "strength": 1.0, "limit": None})
    made = as_palette(recolor(np.array([colors], np.float32), [full])[0])
    pairs = zip(colors, made, to_hexes(colors), to_hexes(made), strict=True)
    return tuple(old if before == after else new for old, new, before, after in pairs)


def add_swatch(stack: Stack, layer: LayerNode, objects: Sequence[Object], color: Color) -> None:
    paints = picks(layer.read().values["swaps"])
    if to_hexes([color])[0] in to_hexes(paints):
        raise ColorwayError("That color has a swatch already")
    if len(paints) >= limits.SWATCHES:
        raise ColorwayError(f"A layer has at most {limits.SWATCHES} swatches")
    # The new pick takes its shades from whichever paints had them.
    plain = {"swaps": tuple((pick, pick) for pick in (*paints, color))}
    found = regions.refitted(_textures(stack, layer, objects), plain)

    def change(old: Layer) -> Values:
        return {**found, "swaps": (*old.values["swaps"], (color, _results(old, (color,))[0]))}

    editing.change_everywhere(stack.material, layer, change)


def reset_swatches(owner: Owner, layer: LayerNode, index: int = -1) -> None:
    """In the active colorway. −1 is all of them, also those that Fewer has dropped."""
    swaps = enumerate(own_values.read(layer).values["swaps"])
    reset = tuple((old, old if index in (k, -1) else new) for k, (old, new) in swaps)
    editing.set_values(owner, layer, {"swaps": reset})
    colorways = Colorways.of(owner)
    for each in (layer, *(node for _, node in siblings(owner, layer))) if index == -1 else ():
        swatch_notes.set_dropped(each, colorways.data.current if colorways else 0, [])


def remove_swatch(material: Owner, layer: LayerNode, index: int) -> None:
    """Its paint becomes an anchor, and so stays as it is."""

    def change(old: Layer) -> Values:
        swaps = list(old.values["swaps"])
        if index >= len(swaps):
            return {}
        paint, _ = swaps.pop(index)
        return {"swaps": tuple(swaps), "anchors": (*(old.values["anchors"] or ()), paint)}

    editing.change_everywhere(material, layer, change)


def merge_swatch(material: Owner, layer: LayerNode, index: int, into: int) -> None:
    def change(old: Layer) -> Values:
        has_both = max(index, into) < len(old.values["swaps"])
        return regions.merged(old.values, index, into) if has_both else {}

    editing.change_everywhere(material, layer, change)
