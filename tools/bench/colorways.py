"""What each further colorway costs, with its PNG, against a Cycles bake and save of a ramp."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Material
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit import editing, parts
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.methods.registry import METHODS

from .art import texture
from .measure import best, head, ms, row, textured_plane, time_and_memory, versus
from .parts import places_on, shoe
from .peers import CyclesTimes, ramp_bake

_PARTS, _FEW, _MANY = 12, 2, 16


def shoe_with_parts(side: int, count: int) -> Material:
    """Those that Find Colors lists, and more from clicks."""
    obj = shoe(side, 0)
    with quiet():
        bpy.ops.colorway.find_colors()
    for _, (stack, place) in zip(range(5 * count), places_on(obj), strict=False):
        if _part_count(obj.active_material) >= count:
            break
        parts.click(stack, [obj], place, size=-3)  # Small, to leave room for more.
    return obj.active_material


def _part_count(material: Material) -> int:
    return sum(k.is_part for k in Stack(material).layers[0].read().values.get("swaps", ()))


def add_colorways(material: Material, count: int) -> None:
    """Up to this many. Each gives every paint and every part a color of its own."""
    colorways, layer = Colorways.shared_by([material]), Stack(material).layers[0]
    if not layer.swatches:
        bpy.ops.colorway.generate_colorways(count=count - max(len(colorways.entries), 1))
        return
    dice, swatches = np.random.default_rng(count), layer.read().values["swaps"]
    looks = {
        f"Look {k}": tuple(replace(each, new=tuple(dice.random(3))) for each in swatches)
        for k in range(len(colorways.entries), count)
    }
    colorways.add_all([(name, {layer: {"swaps": look}}) for name, look in looks.items()])


def _baking(material: Material, cycles: CyclesTimes, folder: Path) -> list[str]:
    taken, memory, settings = [], [], bpy.context.scene.colorway_bake
    settings.to, settings.folder = "folder", str(folder)
    for count in (_FEW, _MANY):
        with quiet():
            add_colorways(material, count)
        memory.append(time_and_memory(bpy.ops.colorway.bake_all)[1])
        taken.append(best(bpy.ops.colorway.bake_all))
    further = (taken[1] - taken[0]) / (_MANY - _FEW)
    size = np.mean([k.stat().st_size for k in folder.glob("*.png")]) / cycles.file_size
    ratios = (versus(each, cycles.with_file) for each in (further, taken[1] / _MANY))
    return [ms(cycles.with_file), *ratios, f"{size:.2f}", ", ".join(memory)]


def further_colorways(options: Namespace, folder: Path) -> None:
    columns = "Each further colorway", f"Mean of {_MANY}", "PNG size over Blender's"
    head("Bake All", "Cycles bake and save", *columns, f"Extra memory, {_FEW} and {_MANY}")
    for side in options.sizes:
        pixels = texture("photo", side, options.photo)
        cycles = ramp_bake(pixels, folder)
        material = shoe_with_parts(side, 2 if options.tiny else _PARTS)
        title = f"The shoe at {side}², {_part_count(material)} parts"
        row(title, *_baking(material, cycles, folder / f"parts{side}"))
        editing.add_method([material := textured_plane(pixels)], METHODS["gradient"])
        row(f"A gradient at {side}²", *_baking(material, cycles, folder / f"gradient{side}"))
