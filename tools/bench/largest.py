"""Find Colors on the largest texture that Colorway takes. All of Blender should fit in 6 GB."""

from argparse import Namespace
from pathlib import Path

import bpy
import numpy as np
from colorway.addon.blender.edit.material_setup import set_up
from colorway.addon.files.png import encode_rows

from .art import texture
from .measure import empty_file, head, megabytes, ms, row, time_and_memory

_ALLOWED = 6 * 1024  # MB.


def _write_photo(path: Path, side: int, photo: Path) -> None:
    """Enlarged strip by strip, so that making it does not count as memory."""
    small = texture("photo", min(side, 2048), photo)
    places = np.arange(side) * len(small) // side
    path.write_bytes(encode_rows(lambda rows: small[places[rows]].take(places, axis=1), side))


def find_colors(options: Namespace, folder: Path) -> None:
    head("Texture", "Find Colors", "Extra memory", "Blender's peak", "Share of 6 GB")
    for side in options.sizes:
        _write_photo(path := folder / f"{side}.png", side, options.photo)
        empty_file()
        bpy.ops.mesh.primitive_plane_add()
        set_up(bpy.context.object, bpy.data.images.load(str(path)))
        seconds, extra = time_and_memory(bpy.ops.colorway.find_colors)
        peak = megabytes("VmHWM")
        row(f"{side}²", ms(seconds), extra, f"{peak:,} MB", f"{peak / _ALLOWED:.2f}")
