"""The colors that a line sheet lists for each colorway."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Material, Object

from ...color.color_names import shade_names
from ...color.colors import Color, Palette, as_palette, to_hexes
from ...files.line_sheet.content import Chip
from ...methods import regions
from ...paints.finding import find_paints
from ...stack import params
from ...stack.finishes import as_followed, finish_name, ready_finish
from ...stack.method import Layer
from ...stack.recipe import UNNAMED
from ...stack.recolor import Source
from ...stack.shown_colors import shown_colors
from ...stack.swatches import Swatch
from ...stack.uniting import in_list_order, named
from ..bake.samples import seen_textures
from ..material.colorways import Colorways, stacks_of
from ..material.stack import Stack

_MOST_LISTED = 12  # A longer palette or ramp says less than the main colors that it makes.


def chips_of(
    materials: Sequence[Material], objects: Sequence[Object], names: Sequence[str]
) -> dict[str, list[Chip]]:
    """By colorway. Materials that share their layers are listed once."""
    groups: dict[tuple[str, ...], list[Stack]] = {}
    for stack in map(Stack, materials):
        key = tuple(layer.data.share or layer.tree.name_full for layer in stack.layers)
        groups.setdefault(key, []).append(stack)
    groups.pop((), None)
    listed = {each[0].material.name: _group_chips(each, objects, names) for each in groups.values()}
    return {name: _told_apart({k: v[name] for k, v in listed.items()}) for name in names}


def _group_chips(
    group: Sequence[Stack], objects: Sequence[Object], names: Sequence[str]
) -> dict[str, list[Chip]]:
    material = group[0].material
    stacks, colorways = stacks_of(material, group[0].layers), Colorways.of(material)
    shown = stacks[colorways.active_name if colorways else UNNAMED]
    layers = {name: stacks.get(name, shown) for name in names}
    found = {name: _stack_chips(each) for name, each in layers.items()}
    if not all(found.values()):
        paints = find_paints(seen_textures(group, objects, [0] * len(group)))
        swatches = named(Swatch(id, paint) for id, paint in enumerate(paints))
        plain = [Chip(swatch.name, swatch.pick, "") for swatch in swatches]
        found = {name: found[name] or _after(plain, layers[name]) for name in names}
    return found


def _stack_chips(layers: Sequence[Layer]) -> list[Chip]:
    """Its swatches or, without any, the colors that its layers paint with."""
    has_swatches = any(layer.values.get("swaps") for layer in layers)
    chips_in = _swatch_chips if has_swatches else _setting_chips
    return [
        chip
        for k, layer in enumerate(layers, 1)
        for chip in _after(list(chips_in(layer)), layers[k:])
    ]


def _swatch_chips(layer: Layer) -> Iterator[Chip]:
    swatches = named(layer.values.get("swaps", ()))
    colors = shown_colors(swatches)
    strength = min(max(layer.values["strength"], 0), 1) * layer.enabled
    for swatch in (swatches[k] for k in in_list_order(swatches)):
        pick, color = np.array([swatch.pick, colors[swatch.id]])
        (mixed,) = as_palette(pick + (color - pick) * strength)
        look = as_followed(swatch, swatches)
        name = look.new_name or (
            ready.label if (ready := ready_finish(look)) and ready.color else ""
        )
        if name and to_hexes([mixed]) != to_hexes([look.color]):
            name = f"Shade of {name}" if strength == 1 else ""
        finish = finish_name(look) if look.has_finish and strength else ""
        yield Chip(swatch.name, mixed, name, finish, swatch.paint is not None)


def _setting_chips(layer: Layer) -> Iterator[Chip]:
    own = layer.method.own_params if layer.enabled else ()
    for param in (each for each in own if each.shown(layer.values) and not each.is_key):
        value = layer.values[param.name]
        if value and isinstance(param, params.ColorSocket):
            is_plain = param.name == "color"
            yield Chip(layer.method.label if is_plain else param.label, value, "")
        elif value and isinstance(param, params.ColorList | params.Gradient):
            colors: Palette = value if isinstance(param, params.ColorList) else value.colors
            for number, color in enumerate(colors if len(colors) <= _MOST_LISTED else (), 1):
                yield Chip(f"{param.label} {number}", color, "")


def _after(chips: list[Chip], layers: Sequence[Layer]) -> list[Chip]:
    """As later layers change them. Those that act only in places are left out."""
    everywhere = [k for k in layers if k.enabled and not k.pictures and k.method != regions.METHOD]
    if not (chips and everywhere):
        return chips
    before: list[Color] = [chip.color for chip in chips]
    after = as_palette(Source(np.array([before], np.float32)).recolor(everywhere)[0])
    return [
        chip if old == new else replace(chip, color=color, color_name="")
        for chip, color, old, new in zip(
            chips, after, to_hexes(before), to_hexes(after), strict=True
        )
    ]


def _told_apart(by_material: dict[str, list[Chip]]) -> list[Chip]:
    """A name that several materials use gets the material's in front. Every color gets a name."""
    uses = Counter(part for chips in by_material.values() for part in {k.part for k in chips})
    return [
        replace(
            chip,
            part=f"{material}: {chip.part}" if uses[chip.part] > 1 else chip.part,
            color_name=chip.color_name or shade_names((chip.color,))[0],
        )
        for material, chips in by_material.items()
        for chip in chips
    ]
