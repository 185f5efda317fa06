"""Render All and the line sheet, against a script that renders a bake as many times."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import bpy
import colorway
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.material.colorways import Colorways

from .measure import best, command_line, empty_file, head, ms, once, row, times

_SAMPLES = 16


def _lit_demo(side: int) -> int:
    """Returns the number of its colorways."""
    empty_file()
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, 0.6))
    bpy.ops.object.camera_add(rotation=(1.3, 0, 0.5))
    scene = bpy.context.scene
    scene.camera = bpy.context.object
    bpy.ops.colorway.load_demo()
    rocket = bpy.context.object
    corners = [value for corner in rocket.bound_box for value in corner]
    depsgraph = bpy.context.evaluated_depsgraph_get()
    scene.camera.location = scene.camera.camera_fit_coords(depsgraph, corners)[0]
    scene.render.resolution_x = scene.render.resolution_y = side
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.cycles.samples, scene.cycles.use_denoising = _SAMPLES, False
    return len(Colorways.of(rocket.active_material).names)


def render_all(options: Namespace, folder: Path) -> None:
    buttons, model, page = bpy.ops.colorway, folder / "rocket.blend", folder / "sheet.html"
    ways = {
        "Render All": partial(buttons.render_all, directory=str(folder / "button"), replace=True),
        "Save Line Sheet": partial(buttons.line_sheet, filepath=str(page), replace=True),
        "`render`, with Blender's start": partial(command_line, "render", model, "-o", folder),
        "`render_file`": partial(colorway.render_file, model, folder / "python"),
    }
    head(f"The demo, {_SAMPLES} samples", "Renders of a bake", "Ours", "Ratio")
    for side in options.sizes:
        with quiet():
            count = _lit_demo(side)
            bpy.ops.wm.save_as_mainfile(filepath=str(model))
            buttons.bake()
        bpy.context.scene.render.filepath = str(folder / "plain.png")
        plain = count * best(partial(bpy.ops.render.render, write_still=True))
        buttons.back_to_live()
        for title, work in ways.items():
            ours = once(work)
            row(f"{title}, {count} at {side}²", ms(plain), ms(ours), times(ours, plain))
