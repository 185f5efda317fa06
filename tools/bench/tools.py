"""Find Colors, the encoders and the exports, each against one Cycles bake of the same texture."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import bpy
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.methods.registry import METHODS

from .art import texture
from .measure import (
    best,
    cycles_time,
    extra_memory,
    head,
    ms,
    row,
    textured_plane,
    versus,
)


def _buttons(folder: Path) -> dict[str, Callable[[], object]]:
    buttons = bpy.ops.colorway
    return {
        "Find Colors": buttons.find_colors,
        "Index Image": buttons.index_image,
        "To Grayscale": buttons.to_grayscale,
        "Split by Mask": lambda: buttons.split_by_mask(mask="texture"),
        "Pack Channels": lambda: buttons.pack_channels(red="texture", green="texture"),
        "Export Model": lambda: buttons.export_model(filepath=str(folder / "model.glb")),
        "Export Game Shader": lambda: buttons.export_shader(directory=str(folder), replace=True),
    }


def every_tool(options: Namespace, folder: Path) -> None:
    head("Texture", "Cycles", *_buttons(folder), "Find Colors' memory")
    for side, kind in ((side, kind) for side in options.sizes for kind in options.art):
        material = textured_plane(texture(kind, side, options.photo))
        editing.add_method([material], METHODS["gradient"])
        cycles, cells = cycles_time(material), []
        memory = extra_memory(bpy.ops.colorway.find_colors)
        editing.remove_layer(material, Stack(material).layers[-1])
        for press in _buttons(folder).values():
            cells.append(versus(best(press, runs=1), cycles))
            bpy.context.object.active_material = material
            editing.remove_layers(Stack(material), Stack(material).layers[1:])
        row(f"{kind} {side}²", ms(cycles), *cells, f"{memory:,} MB")
