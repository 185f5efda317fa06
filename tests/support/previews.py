"""Draws the previews off screen, and reads them back."""

from contextlib import contextmanager

import bpy
import gpu
import numpy as np
from colorway.addon.blender.data.images import BlenderPicture, as_image
from colorway.addon.blender.preview import image_view, model, painter, scene_index, surfaces
from colorway.addon.blender.preview.views import Showing, view_of
from colorway.addon.color.pixels import convert
from mathutils import Matrix


def start_gpu():
    if painter.has_gpu():
        return
    if hasattr(gpu, "init"):
        gpu.init()
        return

    class Starter(bpy.types.RenderEngine):
        bl_idname, bl_label, bl_use_gpu_context = "GPU_STARTER", "Starter", True

        def render(self, depsgraph):
            pass

    bpy.utils.register_class(Starter)
    scene = bpy.data.scenes.new("Starter")
    scene.camera = bpy.data.objects.new("Starter", bpy.data.cameras.new("Starter"))
    scene.collection.objects.link(scene.camera)
    scene.render.engine, scene.render.resolution_percentage = Starter.bl_idname, 1
    bpy.ops.render.render(scene=scene.name)
    bpy.data.batch_remove([scene.camera.data, scene.camera, scene])
    bpy.utils.unregister_class(Starter)


def looking_at(columns=1, rows=1):
    """From above, at the area from the origin to (columns, rows)."""
    middle = Matrix.Translation((-columns / 2, -rows / 2, 0))
    return Matrix.Diagonal((2 / columns, 2 / rows, -0.1, 1)) @ middle


@contextmanager
def canvas(width, height):
    """Yields a list, which holds the picture's bytes afterwards."""
    start_gpu()
    picture, target = [], gpu.types.GPUOffScreen(width, height, format="RGBA32F")
    with target.bind(), painter.drawing("LESS_EQUAL", write_depth=True):
        painter.bound_frame_buffer().clear(color=(0, 0, 0, 0), depth=1.0)
        yield picture
        picture.append(convert(painter.read_back(width, height), np.uint8))
    target.free()


def drawn_texels(material, size, showing=Showing()):
    """What the Image Editor draws, at one pixel a texel. `size` is (height, width)."""
    bpy.context.view_layer.update()
    return _drawn(surfaces.of(material, reread=True), size, showing)


def drawn_layers(image, layers):
    """The same, with no material."""
    layers = [k.with_pictures(lambda picture: BlenderPicture(as_image(picture))) for k in layers]
    surface = surfaces.Surface(surfaces.Start(image), {"": layers})
    return _drawn(surface, image.size[:][::-1], Showing())


def _drawn(surface, size, showing):
    with canvas(*size[::-1]) as picture:
        shapes = [painter.Shape(painter.quad(0, 0, 1, 1), Matrix.Identity(4))]
        look = view_of(surface, surface.active, showing)
        painter.paint(look, shapes, looking_at(), image_view.TEXELS)
    return picture[0]


def drawn_scene(width, height, columns=1, rows=1, showing=Showing(), light=None):
    """What Solid mode draws of the scene, from above."""
    start_gpu()
    placements = scene_index.of(bpy.context.evaluated_depsgraph_get()).instances
    camera = model.Camera(Matrix.Identity(4), looking_at(columns, rows), light)
    with canvas(width, height) as picture:
        model.draw(placements, camera, showing, {})
    return picture[0]
