"""The whole job on a model with many materials, against Blender's own import and export of it."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bpy
import colorway
import numpy as np
from colorway.addon.blender.data import images
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit.material_setup import set_up

from .art import texture
from .measure import best, command_line, empty_file, head, ms, once, row, run_python, times

_COLORWAYS = 8
_PLAIN = """
import bpy, os, sys
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[1])
bpy.ops.export_scene.gltf(filepath=sys.argv[2])
os._exit(0)
"""


def write_model(path: Path, count: int, side: int, photo: Path) -> Path:
    """Spheres of 960 triangles. Each has its own material, with another piece of the photo."""
    empty_file()
    pixels, dice = texture("photo", max(2048, 2 * side), photo), np.random.default_rng(0)
    for k in range(count):
        x, y = dice.integers(0, len(pixels) - side, 2)
        bpy.ops.mesh.primitive_uv_sphere_add(location=(3 * (k % 10), 3 * (k // 10), 0))
        piece = pixels[y : y + side, x : x + side].copy()
        set_up(bpy.context.object, images.new_image(f"texture{k}", piece))
    with quiet():
        bpy.ops.export_scene.gltf(filepath=str(path))
    return path


def through_blender(model: Path, out: Path) -> None:
    empty_file()
    bpy.ops.import_scene.gltf(filepath=str(model))
    bpy.ops.export_scene.gltf(filepath=str(out))


def button_steps(model: Path, out: Path) -> dict[str, Callable[[], object]]:
    buttons = bpy.ops.colorway
    return {
        "Import": lambda: (empty_file(), bpy.ops.import_scene.gltf(filepath=str(model))),
        "Find Colors": buttons.find_colors,
        "Generate": partial(buttons.generate, count=_COLORWAYS - 1),
        "Export Model": partial(buttons.export_model, filepath=str(out), replace=True),
        "Bake All": buttons.bake_all,
        "Scatter": buttons.scatter_colorways,
        "Bake": buttons.bake,
    }


def _pressed(model: Path, out: Path) -> dict[str, float]:
    return {name: once(step) for name, step in button_steps(model, out).items()}


def sixty_materials(options: Namespace, folder: Path) -> None:
    few, many = (1, 2) if options.tiny else (6, 60)
    out, recipe = folder / "out.glb", folder / "look.json"
    proposing = "--from", "random", "--count", _COLORWAYS - 1, "-o", recipe
    for side in options.sizes:
        small, large = (
            write_model(folder / f"{k}.glb", k, side, options.photo) for k in (few, many)
        )
        _pressed(small, out)  # So that no module's import is counted.
        plain = best(partial(through_blender, large, out))
        runs = [_pressed(small, out) for _ in range(2)]
        before = {name: min(each[name] for each in runs) for name in runs[0]}
        after = _pressed(large, out)
        head(f"{side}² textures", f"{few} materials", f"{many} materials", "Growth")
        for name, took in after.items():
            row(name, ms(before[name]), ms(took), times(took, before[name]))
        whole = sum(after[name] for name in ("Import", "Find Colors", "Generate", "Export Model"))
        head(f"{many} materials, {_COLORWAYS} colorways", "Import and export", "Ours", "Ratio")
        _against("Buttons, from the import to Export Model", plain, whole)
        _against("Export Model alone", plain, after["Export Model"])
        ours = once(partial(command_line, "generate", large, *proposing))
        ours += once(partial(command_line, "bake", large, "--recipe", recipe, "-o", out))
        theirs = once(partial(run_python, _PLAIN, large, out))
        _against("Commands `generate` and `bake`, with Blender's start", theirs, ours)
        ours = once(partial(colorway.export_file, large, out, recipe))
        _against("Python's `export_file`, with that recipe", plain, ours)


def _against(title: str, theirs: float, ours: float) -> None:
    row(title, ms(theirs), ms(ours), times(ours, theirs))
