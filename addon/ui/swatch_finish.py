"""A swatch's Finish menu: the ready finishes as pictures, and a slider for each value."""

from bpy import props
from bpy.types import Context, OperatorProperties, UILayout

from ..blender.edit import finishing, parts
from ..blender.material.layer_nodes import LayerNode
from ..blender.preview import thumbnails
from ..color.colors import Color
from ..stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ..stack.finishes import READY_FINISHES, as_followed, ready_finish
from ..stack.shown_colors import shown_colors
from ..stack.swatches import NO_FINISH, Finish, Swatch, Swatches, finish_keys
from . import context as where
from .base import Panel, button, field, registered
from .part_operators import OnSwatch
from .swatch_operators import need_stacked_swatches

_READY = [(each.id, each.label, each.tip) for each in READY_FINISHES.values()]
_CHANNELS = [(name, CHANNEL_KINDS[name].label, CHANNEL_KINDS[name].tip) for name in FINISH_CHANNELS]


@registered
class SetFinish(OnSwatch):
    """Give the swatch a finish, in this colorway"""

    bl_idname, bl_label = "colorway.set_finish", "Set Finish"
    bl_options = {"UNDO"}
    finish: str = field(props.EnumProperty(name="Finish", items=_READY))

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return READY_FINISHES[getattr(properties, "finish")].tip  # noqa: B009

    def run(self, context: Context) -> None:
        (stack, layer), swatch = need_stacked_swatches(context), self.swatch(context)[1]
        finishing.give_finish(stack, layer, swatch.id, READY_FINISHES[self.finish])


@registered
class ToggleFinishValue(OnSwatch):
    """Set this value for the swatch, or leave it as the material has it"""

    bl_idname, bl_label = "colorway.toggle_finish_value", "Set Finish Value"
    bl_options = {"UNDO"}
    channel: str = field(props.EnumProperty(name="Value", items=_CHANNELS))

    def run(self, context: Context) -> None:
        (stack, layer), swatch = need_stacked_swatches(context), self.swatch(context)[1]
        value = None
        if swatch.shown_finish[FINISH_CHANNELS.index(self.channel)] is None:
            value = finishing.present_value(stack, layer, swatch, self.channel)
        finishing.set_channel(stack, layer, swatch.id, self.channel, value)


@registered
class KeyframeFinish(OnSwatch):
    """Insert a keyframe for the finish. As It Is can have one too"""

    bl_idname, bl_label = "colorway.keyframe_finish", "Keyframe Finish"

    def run(self, context: Context) -> None:
        finishing.keyframe_finish(*need_stacked_swatches(context), self.swatch(context)[1])


@registered
class COLORWAY_PT_finish(Panel):
    """How glossy and how metallic the swatch is in this colorway"""

    bl_label = "Finish"
    bl_space_type, bl_region_type = "VIEW_3D", "WINDOW"  # Only ever a popover.
    bl_ui_units_x = 23

    def draw(self, context: Context) -> None:
        layer = where.need_layer(context)[1]
        swatches: Swatches = layer.read().values["swaps"]
        for swatch in (k for k in swatches if k.id == parts.selected_swatch(layer)):
            _draw_choices(self.layout, swatch, swatches)
            self.layout.separator(type="LINE")
            _draw_sliders(self.layout, layer, swatch)


def _draw_choices(layout: UILayout, swatch: Swatch, swatches: Swatches) -> None:
    grid = layout.grid_flow(row_major=True, columns=5, even_columns=True, even_rows=True)
    color, now = shown_colors(swatches)[swatch.id], ready_finish(swatch)
    for ready in READY_FINISHES.values():
        cell = grid.column(align=True)
        cell.template_icon(icon_value=_icon(ready.color or color, ready.values), scale=3.6)
        made = cell.operator("colorway.set_finish", text=ready.label, depress=ready == now)
        made.finish = ready.id


def _draw_sliders(layout: UILayout, layer: LayerNode, swatch: Swatch) -> None:
    column = layout.column(align=True)
    keys = finish_keys(swatch.id)
    for name, value, key in zip(FINISH_CHANNELS, swatch.shown_finish, keys, strict=False):
        row, label = column.row(align=True), CHANNEL_KINDS[name].label
        icon = "CHECKBOX_DEHLT" if value is None else "CHECKBOX_HLT"
        text = label if value is None else ""
        button(row, "toggle_finish_value", text, icon, channel=name)
        if value is not None:
            row.prop(layer.socket(key), "default_value", text=label, slider=True)


def _icon(color: Color, finish: Finish) -> int:
    """Values that stay the material's own are shown as the usual ones."""
    pairs = zip(FINISH_CHANNELS, finish, strict=True)
    values = tuple(CHANNEL_KINDS[name].usual if k is None else round(k, 2) for name, k in pairs)
    return thumbnails.finish_icon(color, None if finish == NO_FINISH else values)


def row_icon(swatch: Swatch, swatches: Swatches) -> int:
    """0 for a swatch that shows no finish."""
    if not any(each.has_finish for each in swatches if each.id in (swatch.id, swatch.paint)):
        return 0
    finish = as_followed(swatch, swatches).shown_finish
    return 0 if finish == NO_FINISH else _icon(shown_colors(swatches)[swatch.id], finish)


def draw_finish(layout: UILayout, swatch: Swatch, swatches: Swatches) -> None:
    """For the selected swatch."""
    shown = as_followed(swatch, swatches)
    ready, icon = ready_finish(shown), _icon(shown_colors(swatches)[swatch.id], shown.shown_finish)
    text = "Finish" if shown.shown_finish == NO_FINISH else ready.label if ready else "Custom"
    layout.popover(COLORWAY_PT_finish.__name__, text=text, icon_value=icon)
