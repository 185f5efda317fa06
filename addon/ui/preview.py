"""The previews' settings and panel, and the draw handlers that show them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context, SpaceImageEditor, SpaceView3D, UILayout

from ..blender.preview import image_view, painter, scene_index, solid_view, surfaces, watch
from ..blender.preview.state import state
from ..blender.preview.views import Showing
from ..errors import ColorwayError
from . import context as where
from . import preview_highlight, preview_sheet, preview_split
from .base import PropertyGroup, button, in_all_editors, paragraph, redraw, registered
from .preview_settings import PROPERTY, preview_settings, simulated_vision

if TYPE_CHECKING:
    from gpu.types import GPUFrameBuffer

_VISIONS = [
    ("normal", "Normal Vision", "Show colors as they are"),
    ("protan", "Protan", "As seen without red cones: reds darken, and look like greens"),
    (
        "deutan",
        "Deutan",
        "As seen without green cones: reds and greens look alike. The most common",
    ),
    ("tritan", "Tritan", "As seen without blue cones: blues and greens look alike"),
]
_PARTS = (watch, preview_highlight, preview_sheet, preview_split)
_handlers: list[tuple[type[SpaceView3D | SpaceImageEditor], object]] = []
_frame_buffers: "list[GPUFrameBuffer]" = []


def _setting(make: Callable[..., object], name: str, tip: str, **more: object) -> object:
    more.setdefault("update", lambda self, context: redraw(context))
    return make(name=name, description=tip, options=set(), **more)


@registered
class ColorwayPreviewSettings(PropertyGroup):
    fields = {
        "show": _setting(
            props.BoolProperty,
            "Preview",
            "Show stacks in Solid mode and in the Image Editor",
            default=True,
        ),
        "use_split": _setting(
            props.BoolProperty,
            "Before/After",
            "Show the original to the left of a line that you drag",
        ),
        "split": _setting(
            props.FloatProperty,
            "Split",
            "Where the line between before and after lies",
            default=0.5,
            min=0,
            max=1,
            subtype="FACTOR",
        ),
        "guide": _setting(
            props.BoolProperty,
            "Layer's Mask",
            "Show what the selected layer goes by: its mask, paints, zones or indices",
        ),
        "vision": _setting(
            props.EnumProperty,
            "Vision",
            "See the result as a color-blind viewer does",
            items=_VISIONS,
        ),
        "highlight": _setting(
            props.IntProperty,
            "Highlight",
            "The swatch of the selected layer whose paint is marked; -1 for none",
            default=-1,
            min=-1,
            update=preview_highlight.follow,
        ),
    }


@in_all_editors
class PreviewPanel:
    bl_label, bl_options, bl_order = "Preview", {"DEFAULT_CLOSED"}, 2
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        stack = where.editor(context) != "NODE_EDITOR" and where.current_stack(context)
        return bool(stack and stack.layers)

    def draw_header(self, context: Context) -> None:
        self.layout.prop(preview_settings(context), "show", text="")

    def draw_header_preset(self, context: Context) -> None:
        settings = preview_settings(context)
        row = self.layout.row()
        if settings.show and _problem(context):
            row.label(icon="INFO")
        # These change the colors, so they must show while the panel is closed.
        if settings.vision != "normal":
            row.label(text=settings.vision.title())
        if settings.guide:
            row.prop(settings, "guide", text="", icon="MOD_MASK")
        row.prop(settings, "use_split", text="", icon="MOD_MIRROR")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, preview_settings(context)
        if settings.show and (problem := _problem(context)):
            paragraph(layout, context, f"{problem}.", "INFO")
        column = layout.column()
        column.active = settings.show
        column.prop(settings, "use_split")
        if settings.use_split:
            column.prop(settings, "split")
        column.prop(settings, "guide")
        column.prop(settings, "vision", text="")
        button(layout, "contact_sheet", icon="IMGDISPLAY")
        button(layout, "check_color_vision", icon="HIDE_OFF")


def _problem(context: Context) -> str:
    """Why this editor has no preview, or only a rough one."""
    if not painter.has_gpu():
        return "Previews need a GPU, and Blender has none here"
    space, obj = context.space_data, where.current_object(context)
    in_image = isinstance(space, SpaceImageEditor)
    material = obj.active_material if obj and not in_image else where.current_material(context)
    assert material and isinstance(space, SpaceImageEditor | SpaceView3D)
    surfaces.of(material)
    many = f"Only {scene_index.MOST_OBJECTS:,} objects are previewed"
    return (
        (
            solid_view.obstacle(space)
            if isinstance(space, SpaceView3D)
            else image_view.obstacle(space)
        )
        or state.file.notes.get(material.session_uid, "")
        or ("" if in_image or scene_index.is_complete() else many)
    )


def _showing(context: Context) -> Showing:
    settings = preview_settings(context)
    vision = simulated_vision(context)
    if settings.highlight >= 0 and (mark := preview_highlight.mark()):
        return Showing(vision, layer=mark, highlight=settings.highlight)
    try:
        layer = where.need_layer(context)[1] if settings.guide else None
    except ColorwayError:
        layer = None
    return Showing(vision, layer=surfaces.mark_of(layer), guide=True) if layer else Showing(vision)


def _before_overlays() -> None:
    # Only now is the editor's own picture bound. Drawn into it, ours lies under all overlays.
    _frame_buffers[:] = [painter.bound_frame_buffer()]


def _draw() -> None:
    context = bpy.context
    settings = preview_settings(context)
    target = _frame_buffers.pop() if _frame_buffers else None
    if target is None or not settings.show or not surfaces.any_stack():
        return
    split = settings.split if settings.use_split else None
    if where.editor(context) == "VIEW_3D":
        solid_view.draw(context, target, _showing(context), split)
    elif material := where.current_material(context):
        image_view.draw(context, target, material, _showing(context), split)


def register() -> None:
    settings = props.PointerProperty(type=ColorwayPreviewSettings)
    setattr(bpy.types.WindowManager, PROPERTY, settings)
    for space in (SpaceView3D, SpaceImageEditor):
        for function, when in ((_before_overlays, "PRE_VIEW"), (_draw, "POST_VIEW")):
            _handlers.append((space, space.draw_handler_add(function, (), "WINDOW", when)))
    for module in _PARTS:
        module.register()


def unregister() -> None:
    for module in _PARTS:
        module.unregister()
    while _handlers:
        space, handler = _handlers.pop()
        space.draw_handler_remove(handler, "WINDOW")
    _frame_buffers.clear()
    delattr(bpy.types.WindowManager, PROPERTY)
