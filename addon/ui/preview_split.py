"""The line between before and after, which the user drags."""

from collections.abc import Sequence

import blf
import bpy
import gpu
from bpy.types import Context, Event, Gizmo, GizmoGroup, Gizmos, SpaceImageEditor, SpaceView3D

from ..blender.preview import image_view, scene_index, solid_view
from . import context as where
from .base import Status
from .preview_settings import preview_settings

_REACH = 7  # Pixels from the line that still grab it.
_WHITE, _DARK = (1.0, 1.0, 1.0, 0.9), (0.0, 0.0, 0.0, 0.45)


def _column(context: Context) -> int:
    assert context.region
    return round(preview_settings(context).split * context.region.width)


class COLORWAY_GT_split(Gizmo):
    bl_idname = "COLORWAY_GT_split"
    __slots__ = ("before",)

    def test_select(self, context: Context, location: Sequence[int] | None) -> int:
        assert location
        reach = _REACH * context.preferences.system.ui_scale
        return 0 if abs(location[0] - _column(context)) <= reach else -1

    def invoke(self, context: Context, event: Event) -> Status:
        self.before = preview_settings(context).split
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event, tweak: object) -> Status:
        assert context.region
        share = event.mouse_region_x / context.region.width
        # Never so far out that it cannot be grabbed again.
        preview_settings(context).split = min(max(share, 0.02), 0.98)
        return {"RUNNING_MODAL"}

    def exit(self, context: Context, cancel: bool | None) -> None:
        if cancel:
            preview_settings(context).split = self.before

    def draw(self, context: Context) -> None:
        assert context.region
        x, height, unit = (
            _column(context),
            context.region.height,
            context.preferences.system.ui_scale,
        )
        half, grip = (2 if self.is_highlight else 1) * unit, 22 * unit
        gpu.state.blend_set("ALPHA")
        for color, more in ((_DARK, unit), (_WHITE, 0)):
            _box(x, half + more, 0, height, color)
            _box(x, 4 * unit + more, height / 2 - grip - more, height / 2 + grip + more, color)
        blf.size(0, 12 * unit)
        blf.color(0, *_WHITE)
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 6, 0, 0, 0, 0.8)
        for text, left in (
            ("Before", -10 * unit - blf.dimensions(0, "Before")[0]),
            ("After", 10 * unit),
        ):
            blf.position(0, x + left, 16 * unit, 0)
            blf.draw(0, text)
        blf.disable(0, blf.SHADOW)
        gpu.state.blend_set("NONE")


def _box(x: float, half: float, bottom: float, top: float, color: tuple[float, ...]) -> None:
    from gpu_extras.batch import batch_for_shader

    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(x - half, bottom), (x + half, bottom), (x - half, top), (x + half, top)]
    shader.uniform_float("color", color)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)


class _Split:
    bl_label, bl_region_type = "Before/After", "WINDOW"
    bl_options = {"PERSISTENT", "SCALE"}
    gizmos: Gizmos

    @classmethod
    def poll(cls, context: Context) -> bool:
        settings, space = preview_settings(context), context.space_data
        if not settings.show or not settings.use_split:
            return False
        if isinstance(space, SpaceView3D):
            return not solid_view.obstacle(space) and not scene_index.is_empty()
        assert isinstance(space, SpaceImageEditor)
        return not image_view.obstacle(space) and where.current_material(context) is not None

    def setup(self, context: Context) -> None:
        self.gizmos.new(COLORWAY_GT_split.bl_idname).use_draw_modal = True


_CLASSES = [
    COLORWAY_GT_split,
    *(
        type(name, (_Split, GizmoGroup), {"bl_idname": name, "bl_space_type": editor})
        for name, editor in (
            ("COLORWAY_GGT_model_split", "VIEW_3D"),
            ("COLORWAY_GGT_image_split", "IMAGE_EDITOR"),
        )
    ),
]
register, unregister = bpy.utils.register_classes_factory(_CLASSES)
