"""Steering a layer's swatches: which paints it has, in every colorway at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import limits
from ...color.colors import Color, Palette, as_palette, to_hexes
from ...color.pixels import Pixels
from ...errors import ColorwayError
from ...methods import regions
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.recolor import recolor
from ..bake.samples import seen_textures
from ..live.shared_layers import siblings
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack, check_images
from . import editing


def find_colors(materials: Sequence[Any], objects: Sequence[Any]) -> LayerNode:
    """Looks again, keeping the edits, where the materials share such a layer. Else adds one."""
    stack = editing.editable_stack(materials[0])
    for layer in stack.layers:
        sharing = {materials[0], *(other for other, _ in siblings(materials[0], layer))}
        if layer.method is regions.METHOD and sharing >= set(materials):
            find_again(stack, layer, objects, None)
            editing.select(stack, layer)
            return layer
    return editing.add_method(materials, regions.METHOD, objects)[0]


def find_again(stack: Stack, layer: LayerNode, objects: Sequence[Any], count: int | None) -> None:
    if count and count > limits.SWATCHES:
        raise ColorwayError(f"A layer has at most {limits.SWATCHES} swatches")
    found = regions.find_colors(_textures(stack, layer, objects), count)
    picks = tuple(old for old, _ in found["swaps"])
    if count and len(picks) < count:
        raise ColorwayError("The texture has no further paint")
    editing.change_everywhere(
        stack.material,
        layer,
        lambda old: {**found, "swaps": tuple(zip(picks, _results(old, picks), strict=True))},
    )


def _textures(stack: Stack, layer: LayerNode, objects: Sequence[Any]) -> list[Pixels]:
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


def add_swatch(stack: Stack, layer: LayerNode, objects: Sequence[Any], color: Color) -> None:
    picks = [old for old, _ in layer.read().values["swaps"]]
    if to_hexes([color])[0] in to_hexes(picks):
        raise ColorwayError("That color has a swatch already")
    if len(picks) >= limits.SWATCHES:
        raise ColorwayError(f"A layer has at most {limits.SWATCHES} swatches")
    # The new pick takes its shades from whichever paints had them.
    plain = {"swaps": tuple((pick, pick) for pick in (*picks, color))}
    found = regions.refitted(_textures(stack, layer, objects), plain)

    def change(old: Layer) -> Values:
        return {**found, "swaps": (*old.values["swaps"], (color, _results(old, (color,))[0]))}

    editing.change_everywhere(stack.material, layer, change)


def remove_swatch(material: Any, layer: LayerNode, index: int) -> None:
    """Its paint becomes an anchor, and so stays as it is."""

    def change(old: Layer) -> Values:
        swaps = list(old.values["swaps"])
        if index >= len(swaps):
            return {}
        paint, _ = swaps.pop(index)
        return {"swaps": tuple(swaps), "anchors": (*(old.values["anchors"] or ()), paint)}

    editing.change_everywhere(material, layer, change)


def merge_swatch(material: Any, layer: LayerNode, index: int, into: int) -> None:
    def change(old: Layer) -> Values:
        has_both = max(index, into) < len(old.values["swaps"])
        return regions.merged(old.values, index, into) if has_both else {}

    editing.change_everywhere(material, layer, change)
