"""Generate, and how Scatter and Crowd grow with the number of materials."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from colorway.addon.blender.data import images
from colorway.addon.blender.edit.material_setup import set_up
from colorway.addon.color.pixels import Pixels
from PIL import Image

from .art import texture, textures
from .measure import empty_file, head, ms, once, row, textured_plane


def _sources(folder: Path, photo: Pixels) -> dict[str, Path]:
    codes = np.random.default_rng(0).choice(1 << 24, 5000, replace=False)
    for count in (5, 5000):
        lines = (f"Ink {k}: #{code:06x}" for k, code in enumerate(codes[:count]))
        (folder / f"{count}.hex").write_text("\n".join(lines))
    Image.fromarray(photo).convert("RGB").resize((6000, 4000)).save(folder / "photo.jpg")
    names = {"5 colors": "5.hex", "5,000 colors": "5000.hex", "24-megapixel photo": "photo.jpg"}
    return {title: folder / name for title, name in names.items()}


def twenty_colorways(options: Namespace, folder: Path) -> None:
    """Each is the first press after Find Colors, which also measures the swatches."""
    buttons, files = bpy.ops.colorway, _sources(folder, texture("photo", 1024, options.photo))
    presses = [partial(buttons.generate_from_file, filepath=str(k)) for k in files.values()]
    head("Texture", "Chance", *files)
    for title, pixels in textures(options):
        cells = []
        for press in (buttons.generate, *presses):
            textured_plane(pixels)
            once(buttons.find_colors)
            cells.append(ms(once(partial(press, count=20))))
        row(title, *cells)


def many_materials(options: Namespace, folder: Path) -> None:
    """The materials share one layer."""
    buttons, pixels = bpy.ops.colorway, texture("flat", 64, options.photo)
    head("Materials", "Generate 20", "Scatter", "Crowd of 20")
    for count in (1, 2) if options.tiny else (5, 50):
        empty_file()
        image = images.new_image("texture", pixels)
        for k in range(count):
            bpy.ops.mesh.primitive_plane_add(location=(3 * k, 0, 0))
            set_up(bpy.context.object, image)
        bpy.ops.object.select_all(action="SELECT")
        once(buttons.find_colors)
        times = [once(k) for k in (partial(buttons.generate, count=20), buttons.scatter_colorways)]
        _twenty_things()
        row(count, *map(ms, times), ms(once(buttons.crowd)))


def _twenty_things() -> None:
    """Copies of one hierarchy that has all the planes."""
    planes, link = list(bpy.data.objects), bpy.context.scene.collection.objects.link
    for k in range(20):
        link(root := bpy.data.objects.new("Thing", None))
        for plane in planes:
            if k:
                link(plane := plane.copy())
            plane.parent = root
    bpy.ops.object.select_all(action="SELECT")
