"""Giving swatches named colors, and their choices for Generate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ... import limits
from ...color.named import NamedColor
from ...errors import ColorwayError
from ...generate.sources import usable
from ...stack.finishes import as_followed
from ...stack.shown_colors import shown_colors
from ...stack.swatch_choice import OWN, SwatchChoice
from ...stack.swatches import Swatch, Swatches
from ..material import own_values
from ..material.layer_nodes import LayerNode
from ..material.owners import Owner
from . import editing, library


def swatch_at(layer: LayerNode, index: int) -> Swatch:
    swatches: Swatches = own_values.read(layer).values["swaps"]
    if not 0 <= index < len(swatches):
        raise ColorwayError("That swatch is gone")
    return swatches[index]


def shown_color(layer: LayerNode, index: int) -> NamedColor:
    swatch = swatch_at(layer, index)
    return NamedColor(
        shown_colors(own_values.read(layer).values["swaps"])[swatch.id], swatch.new_name
    )


def set_colors(owner: Owner, layer: LayerNode, colors: Mapping[int, NamedColor]) -> None:
    """By position, in the active colorway."""
    swatches: Swatches = own_values.read(layer).values["swaps"]
    changed = list(swatches)
    for index, (color, name) in colors.items():
        finish = as_followed(swatch_at(layer, index), swatches).finish
        changed[index] = replace(swatches[index].with_finish(finish), new=color, new_name=name)
    editing.set_values(owner, layer, {"swaps": tuple(changed)})


def snap(owner: Owner, layer: LayerNode, index: int) -> list[NamedColor]:
    """To the library's nearest colors. −1 is every swatch that is changed and not locked."""
    swatches: Swatches = own_values.read(layer).values["swaps"]
    changed = [k for k, swatch in enumerate(swatches) if swatch.is_changed and not swatch.locked]
    if not (chosen := changed if index == -1 else [index]):
        raise ColorwayError("No swatch that is unlocked has a new color to snap")
    found = library.nearest_to([shown_color(layer, k).color for k in chosen])
    set_colors(owner, layer, dict(zip(chosen, found, strict=True)))
    return found


def paste(
    owner: Owner, layer: LayerNode, colors: Sequence[NamedColor], order: Sequence[int]
) -> int:
    """Onto the unlocked paints or, if there are more colors, onto all unlocked swatches.

    `order` has the positions as they are listed. Returns how many colors found a swatch.
    """
    swatches = layer.swatches
    unlocked = [k for k in order if not swatches[k].locked]
    if not unlocked:
        raise ColorwayError("All swatches are locked")
    paints = [k for k in unlocked if not swatches[k].is_part]
    given = library.with_names(usable(colors, once=False))
    pasted = dict(zip(paints if len(given) <= len(paints) else unlocked, given, strict=False))
    set_colors(owner, layer, pasted)
    return len(pasted)


def set_choice(owner: Owner, layer: LayerNode, index: int, choice: SwatchChoice | None) -> None:
    """For all colorways. None locks the swatch, and any choice unlocks it."""
    swatch = swatch_at(layer, index)
    swatches = list(own_values.read(layer).values["swaps"])
    swatches[index] = replace(swatch, locked=choice is None, choice=choice or swatch.choice)
    editing.set_values(owner, layer, {"swaps": tuple(swatches)})


def set_own_list(owner: Owner, layer: LayerNode, index: int, colors: Sequence[NamedColor]) -> None:
    """With no colors, the swatch goes back to a guess."""
    listed = tuple(library.with_names(usable(colors))) if colors else ()
    if len(listed) > limits.PALETTE_COLORS:
        raise ColorwayError(f"A swatch's own list holds {limits.PALETTE_COLORS} colors")
    set_choice(owner, layer, index, SwatchChoice(OWN, colors=listed) if listed else SwatchChoice())
