"""All colorways of a material side by side, on the model or as textures."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Image, Material, Object
from mathutils import Matrix, Quaternion

from ...arrays import Array
from ...color.contact_sheet import cell_side, contact_sheet, trimmed
from ...color.pixels import Pixels, convert
from ...files.images import read_image
from ..data import images, owned
from ..data.saved import live_of
from ..material.colorways import stacks_of
from ..material.stack import Stack, materials_of
from . import model, painter, rendered, scene_index, small, surfaces
from .scene_index import Instance
from .views import Showing, vision_layer

SHEET = "sheet"  # The kind of image.
_THREE_QUARTERS = Quaternion((0, 0, 1), 0.6) @ Quaternion((1, 0, 0), 1.25)


def of_textures(stack: Stack, vision: str = "") -> Pixels:
    stacks = stacks_of(stack.material, stack.layers)
    surfaces.of(stack.material)
    rendered.catch_up()
    side = 2 * cell_side(len(stacks))
    source = small.picture_of(stack, side)
    last = [vision_layer(vision)] if vision else []
    pictures = {
        name: small.recolored(source, [*each, *last], side=side) for name, each in stacks.items()
    }
    return contact_sheet(pictures, lettering)


def of_model(
    material: Material,
    objects: Sequence[Object],
    rotation: Quaternion | None = None,
    vision: str = "",
) -> Pixels | None:
    """The objects, seen from `rotation`. None if none of them shows the material in Solid mode."""
    if not painter.has_gpu():
        return None
    for each in materials_of(objects):
        surfaces.of(each)
    rendered.catch_up()
    found = scene_index.of_objects(bpy.context.evaluated_depsgraph_get(), objects)
    instances = [each for each in found if each.mesh.batches]
    worn = {each for instance in instances for each in instance.materials if each}
    live = {each: live_of(each) for each in worn if surfaces.of(each)}
    if material not in live.values():
        return None
    every = {each: surfaces.read(source, every_colorway=True) for each, source in live.items()}
    names = list(stacks_of(material, []))
    camera = _framing(instances, rotation or _THREE_QUARTERS)

    def pictures() -> Iterator[Pixels]:
        for name in names:
            shown = {
                each: _only(surface, name) if surface else None for each, surface in every.items()
            }
            yield _picture(instances, camera, vision, shown, 2 * cell_side(len(names)))

    return contact_sheet(dict(zip(names, trimmed(list(pictures())), strict=True)), lettering)


def _only(surface: surfaces.Surface, name: str) -> surfaces.Surface:
    layers = surface.colorways.get(name) or surface.colorways.get(surface.active, [])
    return replace(surface, colorways={name: layers}, views={})


def _framing(instances: Sequence[Instance], rotation: Quaternion) -> model.Camera:
    view = rotation.inverted().to_matrix().to_4x4()
    corners = np.concatenate(
        [
            np.array([(*corner, 1) for corner in product(*zip(*k.mesh.box or (), strict=True))])
            @ np.array(view @ k.matrix).T
            for k in instances
        ]
    )[:, :3]
    size = np.ptp(corners, axis=0) + 1e-6
    across = 1.98 / size[:2].max()
    fit = Matrix.Diagonal((across, across, -1 / size.max(), 1))
    middle = Matrix.Translation(-(corners.min(axis=0) + size / 2))
    return model.Camera(middle @ view, fit, model.studio_light())


def _picture(
    instances: Sequence[Instance],
    camera: model.Camera,
    vision: str,
    shown: dict[Material, surfaces.Surface | None],
    side: int,
) -> Pixels:
    canvas = gpu.types.GPUOffScreen(side, side, format="RGBA16F")
    with canvas.bind(), painter.drawing("LESS_EQUAL", write_depth=True):
        painter.bound_frame_buffer().clear(color=(0, 0, 0, 0), depth=1.0)
        model.draw(instances, camera, Showing(vision), {}, shown.get)
        floats = painter.read_back(side, side)
    canvas.free()
    return convert(floats, np.uint8)


def lettering(text: str, width: int, height: int) -> Array:
    """The text's coverage, centered, in Blender's own fonts: they have every script."""
    import imbuf

    text, room = " ".join(text.split()), width - 8
    for share in (0.5, 0.44, 0.38, 0.32):  # Smaller first, and only then shorter.
        blf.size(0, height * share)
        if blf.dimensions(0, text)[0] <= room:
            break
    while blf.dimensions(0, text)[0] > room and len(text) > 1:
        text = text[:-2] + "…"
    canvas = imbuf.new((width, height))
    with blf.bind_imbuf(0, canvas):
        blf.color(0, 1, 1, 1, 1)
        blf.position(0, (width - blf.dimensions(0, text)[0]) / 2, height * 0.32, 0)
        blf.draw_buffer(0, text)
    with (
        tempfile.TemporaryDirectory() as folder
    ):  # Blender 4.5 gives up the pixels in no other way.
        path = Path(folder, "label.png")
        imbuf.write(canvas, filepath=str(path))
        return np.asarray(read_image(path)[..., 3] / 255)


def keep(pixels: Pixels) -> Image:
    """As a packed image, in place of the sheet before."""
    image = images.new_image("Contact Sheet", pixels)
    for old in list(owned.images(SHEET)):
        old.user_remap(image)
        bpy.data.images.remove(old)
    image.name = "Contact Sheet"
    return owned.mark(image, SHEET)
