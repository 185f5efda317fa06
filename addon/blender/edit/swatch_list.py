"""A layer's swatches, read and stored for all its colorways and materials at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ... import limits
from ...color.colors import Palette, as_palette, to_hexes
from ...color.pixels import Pixels
from ...errors import ColorwayError
from ...paints.likeness import SOFTNESS
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.recolor import Source
from ...stack.swatches import Swatch, Swatches, finish_keys
from ..data.changes import edit
from ..live import places
from ..live.part_model import PartModel
from ..live.part_points import points_of
from ..material import own_values, swatch_notes
from ..material.colorways import own_stacks
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from . import editing, finding


class SwatchList:
    """A layer's swatches and the model that they lie on, for one edit."""

    def __init__(self, stack: Stack, layer: LayerNode, objects: Sequence[Object] = ()) -> None:
        self.material, self.layer, self.objects = stack.material, layer, objects
        self.uses = places.uses_of(stack.material, layer) or [(stack, layer)]
        self.model: PartModel = places.model_of(self.uses)
        self.values = own_values.read(layer).values
        self.swatches: Swatches = self.values["swaps"]

    @property
    def stacks(self) -> list[Stack]:
        return [stack for stack, _ in self.uses]

    @property
    def positions(self) -> list[int]:
        return [stack.layers.index(layer) for stack, layer in self.uses]

    @property
    def next_id(self) -> int:
        return max(swatch_notes.next_id(layer.tree) for _, layer in self.uses)

    @property
    def paints(self) -> Palette:
        return tuple(swatch.pick for swatch in self.swatches if not swatch.is_part)

    def get(self, id: int) -> Swatch:
        if found := [swatch for swatch in self.swatches if swatch.id == id]:
            return found[0]
        raise ColorwayError("That swatch is gone")

    def with_changed(self, changed: Swatch) -> Swatches:
        """With this one in place of the swatch that has its id."""
        return tuple(changed if each.id == changed.id else each for each in self.swatches)

    def colors(self, objects: Sequence[Object]) -> list[Pixels]:
        return finding.shown_colors(self.stacks, self.positions, objects)

    def looks_of(self, id: int) -> list[Swatch]:
        """The swatch in each colorway."""
        stacks = own_stacks(self.material, [self.layer]).values()
        return [k for (layer,) in stacks for k in layer.values["swaps"] if k.id == id]

    def is_edited(self, swatch: Swatch) -> bool:
        """In any way, in any colorway."""
        looks = self.looks_of(swatch.id)
        keyed = {name for _, layer in self.uses for name in own_values.keyed_parts(layer)}
        return (
            any(k.is_changed or k.has_finish or k.new_name or (k.is_part and k.new) for k in looks)
            or (swatch.locked or swatch.softness != SOFTNESS)
            or swatch.name not in swatch_notes.found_names(self.layer.tree)
            or not keyed.isdisjoint(finish_keys(swatch.id))
            or any(k in keyed or self.layer.socket(k).is_linked for k in swatch.sockets())
        )

    def store(self, swatches: Sequence[Swatch], more: Values | None = None) -> None:
        """Each colorway keeps its looks. A new part has the look that it is given here in all of
        them, and a new paint the color that each gave its shades until now."""
        if len(swatches) > len(self.swatches):
            check_swatch_count(len(swatches))
        paints = {swatch.id for swatch in swatches if not swatch.is_part}
        records = [k if k.paint in paints else replace(k, paint=None) for k in swatches]
        tree = self.layer.tree

        def change(number: int, old: Layer) -> Values:
            looks = {k.id: k for _, k in swatch_notes.aside(tree, number)}
            looks |= {swatch.id: swatch for swatch in old.values["swaps"]}
            found = (k.with_look(looks[k.id]) if k.id in looks else _new(old, k) for k in records)
            return {**(more or {}), "swaps": tuple(found)}

        with edit():
            editing.change_each(self.material, self.layer, change)
            if any(swatch.is_part for swatch in (*swatches, *self.swatches)):
                away = [swatch for _, swatch in swatch_notes.aside(tree, 0)]
                self.model.members.keep_only(set(points_of([*swatches, *away])))
                self.model.members.save(layer for _, layer in self.uses)
            with edit(*(stack.tree for stack in self.stacks)):
                self.swatches = tuple(records)

    def note_found(self, swatches: Sequence[Swatch]) -> None:
        for _, layer in self.uses:
            swatch_notes.note_found(layer.tree, swatches)


def check_swatch_count(count: int) -> None:
    if count > limits.SWATCHES:
        raise ColorwayError(f"A layer has at most {limits.SWATCHES} swatches")


def _new(layer: Layer, swatch: Swatch) -> Swatch:
    """A new paint carries on the layer's look, since it takes its shades from the others."""
    paints = [each for each in layer.values["swaps"] if not each.is_part]
    if not swatch.is_part and any(paint.has_finish for paint in paints):
        under = finding.paint_under(layer.values, swatch.pick)
        swatch = next((swatch.with_finish(k.finish) for k in paints if k.id == under), swatch)
    if swatch.is_part or not any(paint.is_changed for paint in paints):
        return swatch
    full = {"enabled": True, "strength": 1.0, "limit": None, "swaps": paints}
    source = Source(np.array([[swatch.pick]], np.float32))
    (made,) = as_palette(source.recolor([layer.without_derived().changed(full)])[0])
    return swatch if len(set(to_hexes([swatch.pick, made]))) == 1 else replace(swatch, new=made)
