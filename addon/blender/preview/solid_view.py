"""The preview in Solid mode.

Blender's picture has no holes where a texture is cut out, so ours is drawn on its own, with its own
depth, and then copied to where Blender shows the previewed objects.
"""

from collections.abc import Sequence
from dataclasses import replace

import gpu
from bpy.types import Context, ImagePaint, SpaceView3D, View3DShading
from gpu.types import GPUFrameBuffer, GPUTexture
from mathutils import Matrix

from ...color.colors import from_encoded
from ..data import working_space
from . import model, painter, scene_index, shaders, surfaces
from .painter import Shape
from .scene_index import Instance
from .state import state
from .views import Showing


def obstacle(space: SpaceView3D) -> str:
    """What the user would have to change for this viewport to have a preview."""
    shading = space.shading
    if shading.type != "SOLID":
        return "The preview is drawn in Solid mode"
    if shading.color_type not in ("MATERIAL", "TEXTURE"):
        return "Set the viewport's Color to Material or Texture to see the preview"
    if shading.show_xray and shading.xray_alpha < 1:
        return "Turn off X-Ray to see the preview"
    return "Clear the clipping region to see the preview" if space.region_3d.use_clip_planes else ""


def draw(
    context: Context, under_overlays: GPUFrameBuffer, showing: Showing, split: float | None
) -> None:
    space, view = context.space_data, context.region_data
    assert isinstance(space, SpaceView3D) and view and context.view_layer.depsgraph
    instances = [] if obstacle(space) else scene_index.of(context.view_layer.depsgraph).instances
    paint = context.tool_settings.image_paint
    shown = [
        k for k in instances if k.obj.visible_get(viewport=space) and not _is_painted(k, paint)
    ]
    if not any(instance.wears for instance in shown):
        return
    shading = space.shading
    camera = model.Camera(
        view.view_matrix,
        view.window_matrix,
        None if shading.light == "FLAT" else model.studio_light(shading.studio_light),
        shading.show_backface_culling,
    )
    size = width, _ = tuple(gpu.state.viewport_get()[2:])
    canvas = state.pictures.canvases.get(
        size, lambda: gpu.types.GPUOffScreen(*size, format="RGBA16F")
    )
    # Objects that are set to show in front have a depth of their own.
    for in_front in sorted({instance.obj.show_in_front for instance in shown}):
        group = [instance for instance in shown if instance.obj.show_in_front == in_front]
        with canvas.bind(), painter.drawing("LESS_EQUAL", write_depth=True):
            painter.bound_frame_buffer().clear(color=(*_background(context, shading), 0), depth=1.0)
            for before, side in painter.sides(split, width):
                settings = {**side, **painter.into_working_space()}
                drawn = model.draw(group, camera, replace(showing, before=before), settings)
        with under_overlays.bind(), painter.drawing("NONE" if in_front else "LESS_EQUAL"):
            pieces = [(m, shape) for _, m, shape in model.pieces(group, camera) if m in drawn]
            cut = [shape for material, shape in pieces if drawn[material].cutoff]
            for only_holes, shapes in ((False, [shape for _, shape in pieces]), (True, cut)):
                _cover(shapes, camera.projection, canvas.texture_color, only_holes)


def _cover(
    shapes: Sequence[Shape], projection: Matrix, picture: GPUTexture, only_holes: bool
) -> None:
    if shapes:
        shader = shaders.cover_shader(only_holes)
        shader.bind()
        shader.uniform_sampler("picture", picture)
        painter.draw(shader, shapes, projection)


def _is_painted(instance: Instance, paint: ImagePaint) -> bool:
    """Whether the user is painting a map that the preview does not show, such as the roughness."""
    obj = instance.obj
    if obj.mode != "TEXTURE_PAINT" or not obj.active_material:
        return False
    material = obj.active_material
    slots = material.texture_paint_images[:]
    canvas = slots[material.paint_active_slot] if slots else None
    canvas = paint.canvas if paint.mode == "IMAGE" else canvas
    return canvas is not None and canvas.session_uid not in surfaces.images_in_use()


def _background(context: Context, shading: View3DShading) -> tuple[float, ...]:
    world = context.scene.world
    if shading.background_type == "VIEWPORT":
        return tuple(shading.background_color)
    if shading.background_type == "WORLD" and world:
        return tuple(world.color)
    theme = context.preferences.themes[0].view_3d.space.gradients.high_gradient
    return working_space.scene_color(from_encoded([theme[:3]])[0])[:3]
