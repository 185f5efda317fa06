"""Find Colors, the encoders and the exports, each against a Cycles bake of a plain ramp."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import bpy
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.methods.registry import METHODS

from .art import textures
from .measure import head, ms, once, row, textured_plane, time_and_memory, versus
from .peers import ramp_bake


def _buttons(folder: Path) -> dict[str, Callable[[], object]]:
    buttons = bpy.ops.colorway
    return {
        "Find Colors": buttons.find_colors,
        "Index Image": buttons.index_image,
        "To Grayscale": buttons.to_grayscale,
        "Split by Mask": lambda: buttons.split_by_mask(mask="texture"),
        "Pack Channels": lambda: buttons.pack_channels(red="texture", green="texture"),
        "Paints to Hue Zones": lambda: buttons.convert_regions(form="zones"),
        "Export Model": lambda: buttons.export_model(filepath=str(folder / "a.glb"), replace=True),
        "Export Game Shader": lambda: buttons.export_shader(directory=str(folder), replace=True),
    }


def every_tool(options: Namespace, folder: Path) -> None:
    head("Texture", "Cycles", *_buttons(folder), "Find Colors' memory")
    for title, pixels in textures(options):
        cycles, cells = ramp_bake(pixels, folder).baking, []
        editing.add_method([material := textured_plane(pixels)], METHODS["gradient"])
        _, memory = time_and_memory(bpy.ops.colorway.find_colors)
        editing.remove_layer(material, Stack(material).layers[-1])
        for name, press in _buttons(folder).items():
            if name.startswith("Paints"):
                once(bpy.ops.colorway.find_colors)
            cells.append(versus(once(press), cycles))
            bpy.context.object.active_material = material
            editing.remove_layers(Stack(material), Stack(material).layers[1:])
        row(title, ms(cycles), *cells, memory)
