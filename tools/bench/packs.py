"""A pack of models that share an atlas, against Blender's own import and export of them."""

import json
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import bpy
import colorway
import numpy as np
from colorway.addon.blender.data.operators import quiet
from colorway.addon.color.colors import from_bytes, to_hexes

from .measure import best, head, ms, row, textured_plane, time_and_memory, times
from .scenes import through_blender

_CELLS = np.random.default_rng(0).integers(50, 220, (4, 8, 4), np.uint8) | np.uint8([0, 0, 0, 255])
_COLORS = ("#e4572e", "#2e8b57", "#f2d13c", "#6a3fb5")


def write_pack(folder: Path, count: int) -> list[Path]:
    """Props of about 1,000 triangles on a 512² palette of gradients, as game kits have them."""
    atlas = _CELLS.repeat(128, axis=0).repeat(64, axis=1)
    atlas[..., :3] -= (np.arange(512, dtype=np.uint8) % 128 // 4)[:, None, None]
    material = textured_plane(atlas)
    paths = [folder / f"prop{number:03}.glb" for number in range(count)]
    for number, path in enumerate(paths):
        bpy.data.objects.remove(bpy.context.object)
        bpy.ops.mesh.primitive_uv_sphere_add(segments=24 + number % 16)
        bpy.context.object.data.materials.append(material)
        with quiet():
            bpy.ops.export_scene.gltf(filepath=str(path))
    return paths


def write_recipe(path: Path) -> Path:
    paints = to_hexes(from_bytes(_CELLS[0, :2]))
    swaps = [[[paint, color] for paint in paints] for color in _COLORS]
    layer = {"id": "paint", "method": "regions", "swaps": swaps[0]}
    colorways = {f"Look {k}": {"paint": {"swaps": each}} for k, each in enumerate(swaps, 1)}
    path.write_text(json.dumps({"layers": [layer], "colorways": colorways}))
    return path


def _through_blender(paths: Sequence[Path], out: Path) -> None:
    for path in paths:
        through_blender(path, out)


def against_blender(options: Namespace, folder: Path) -> None:
    counts = (2,) if options.tiny else (10, 100)
    paths, recipe = write_pack(folder, max(counts)), write_recipe(folder / "look.json")
    head("Models, 4 colorways", "Blender's import and export", "Colorway", "Ratio", "Extra memory")
    colorway.export_pack(paths[:1], folder / "warm", recipe)  # So that no import is counted.
    for count in counts:
        pack = partial(colorway.export_pack, paths[:count], folder / "ours", recipe)
        plain = partial(_through_blender, paths[:count], folder / "theirs.glb")
        theirs, (ours, memory) = best(plain), time_and_memory(pack)
        row(count, ms(theirs), ms(ours), times(ours, theirs), memory)
