"""A studio picture of objects side by side."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import radians
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.types import ID, Camera, Light, Mesh, Object, Scene, SunLight
from mathutils import Matrix, Vector

from ..color.pixels import Pixels

if TYPE_CHECKING:
    from PIL.Image import Image

HEIGHT = 600  # pixels
BACKDROP = ("#fdfbf7", "#dfe4ee")  # its middle and its corners
SHADOW = "#3b3f58"


def render_lineup(objects: Sequence[Object]) -> Pixels:
    """Each object is scaled to one height. They and their scene are left as they were."""
    from PIL import Image, ImageFilter

    with _temporary() as made:
        scene = _studio(made)
        copies, width = _line_up(objects, scene, made)
        _add_camera(scene, width, made)
        subjects = _render(scene, percent=100, samples=12)
        # A soft shadow is the noisiest part, and there may be no denoiser. It loses nothing by
        # being rendered small and blurred.
        for copy in copies:
            copy.visible_camera, copy.visible_diffuse = False, True
        _add_floor(scene, width, made)
        shadow = _render(scene, percent=20, samples=32).getchannel("A")
    shadow = shadow.resize(subjects.size, Image.Resampling.BICUBIC)
    picture = _backdrop(subjects.size)
    # Squared, which keeps the contact shadows and clears the haze around them.
    shadow = shadow.filter(ImageFilter.GaussianBlur(6)).point(lambda a: 1.3 * a * a / 255)
    picture.paste(SHADOW, mask=shadow)
    return np.array(Image.alpha_composite(picture, subjects))


@contextmanager
def _temporary() -> Iterator[list[ID]]:
    made: list[ID] = []
    try:
        yield made
    finally:
        bpy.data.batch_remove(made)


def _add(scene: Scene, data: Light | Camera | Mesh, made: list[ID]) -> Object:
    added = bpy.data.objects.new(data.name, data)
    made += [data, added]
    scene.collection.objects.link(added)
    return added


def _set(settings: object, **values: object) -> None:
    """For what Cycles and the color configuration add at run time, which no type stub lists."""
    for name, value in values.items():
        setattr(settings, name, value)


def _studio(made: list[ID]) -> Scene:
    scene = bpy.data.scenes.new("Lineup")
    world = bpy.data.worlds.new("Lineup")
    made += [scene, world]
    scene.world = world
    if bpy.app.version < (5, 0, 0):
        world.use_nodes = True
    assert world.node_tree
    sky = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value = (0.43, 0.46, 0.53, 1)
    # One lamp and a sky that is not sampled as a lamp: choosing among lamps is what makes noise.
    _set(world.cycles, sampling_method="NONE")
    sun = bpy.data.lights.new("Sun", "SUN")
    assert isinstance(sun, SunLight)
    sun.energy, sun.color, sun.angle = 2.5, (1.0, 0.95, 0.87), radians(25)
    _add(scene, sun, made).rotation_euler = (radians(48), 0, radians(-38))
    _set(scene.render, engine="CYCLES", film_transparent=True)
    _set(scene.view_settings, view_transform="Standard")
    _set(scene.cycles, use_denoising=False, use_light_tree=False, max_bounces=1)
    return scene


def _line_up(objects: Sequence[Object], scene: Scene, made: list[ID]) -> tuple[list[Object], float]:
    """Copies of height 1 that stand in a row around the origin, and the row's width."""
    copies, width = [], 0.0
    for original in objects:
        copy = original.copy()
        made.append(copy)
        scene.collection.objects.link(copy)
        copy.parent, copy.hide_render = None, False
        copy.visible_diffuse = copy.visible_glossy = False  # bounced light is slow to clear
        box = np.array([original.matrix_world @ Vector(corner) for corner in copy.bound_box])
        low, size = box.min(axis=0), np.ptp(box, axis=0)
        room = size[0] / size[2] + 0.1
        copy.matrix_world = (
            Matrix.Translation((width + room / 2, 0, 0))
            @ Matrix.Rotation(radians(-9), 4, "Z")
            @ Matrix.Scale(1 / size[2], 4)
            @ Matrix.Translation(-(low + size * (0.5, 0.5, 0)))
            @ original.matrix_world
        )
        copies.append(copy)
        width += room
    for copy in copies:
        copy.location.x -= width / 2
    return copies, width


def _add_camera(scene: Scene, width: float, made: list[ID]) -> None:
    wide, high, distance = width + 0.3, 1.3, 9.0
    lens = bpy.data.cameras.new("Camera")
    lens.sensor_fit = "VERTICAL"
    lens.lens = lens.sensor_height * distance / high
    scene.camera = _add(scene, lens, made)
    scene.camera.matrix_world = (
        Matrix.Translation((0, 0, 0.46))
        @ Matrix.Rotation(radians(79), 4, "X")
        @ Matrix.Translation((0, 0, distance))
    )
    scene.render.resolution_x = round(HEIGHT * wide / high / 10) * 10
    scene.render.resolution_y = HEIGHT


def _add_floor(scene: Scene, width: float, made: list[ID]) -> None:
    floor = bpy.data.meshes.new("Floor")
    square = [(x * (width + 9), y * 9.0, 0.0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    floor.from_pydata(square, [], [(0, 1, 2, 3)])
    _add(scene, floor, made).is_shadow_catcher = True


def _render(scene: Scene, percent: int, samples: int) -> "Image":
    from PIL import Image

    scene.render.resolution_percentage = percent
    _set(scene.cycles, samples=samples)
    bpy.ops.render.render(scene=scene.name)
    # Python can read a render's pixels only from a file.
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "render.png")
        result.save_render(str(path), scene=scene)
        with Image.open(path) as file:
            return file.convert("RGBA")


def _backdrop(size: tuple[int, int]) -> "Image":
    from PIL import Image, ImageOps

    glow = Image.radial_gradient("L").resize(size, Image.Resampling.BILINEAR)
    return ImageOps.colorize(glow, *BACKDROP).convert("RGBA")
