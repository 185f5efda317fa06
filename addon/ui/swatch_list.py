"""Draws a Paint Regions layer's swatches: each paint, and under it its parts."""

from dataclasses import dataclass

import blf
from bpy.types import Context, UILayout

from ..blender.data.animation import is_animated
from ..blender.edit import parts
from ..blender.material.layer_nodes import LayerNode
from ..blender.preview import thumbnails
from ..color.color_names import color_name
from ..color.colors import to_hex
from ..stack.swatches import Swatch, Swatches
from . import context as where
from . import part_tool, swatch_fields
from .base import Menu, button, passed, registered
from .preview_settings import preview_settings

# Widths in Blender's units, of which an icon has one.
_COLOR, _HEX, _MARGINS = 1.9, 3.0, 2.6
_UNIT = 20


def in_list_order(swatches: Swatches) -> list[int]:
    """Positions in `swatches`. Parts that are under no paint come last."""
    paints = {swatch.id: k for k, swatch in enumerate(swatches) if not swatch.is_part}

    def rank(k: int) -> tuple[int, bool]:
        swatch = swatches[k]
        paint = swatch.paint if swatch.is_part else swatch.id
        return len(swatches) if paint is None else paints.get(paint, len(swatches)), swatch.is_part

    return sorted(range(len(swatches)), key=rank)


def draw_swatches(layout: UILayout, context: Context, layer: LayerNode, swatches: Swatches) -> None:
    tool = layout.row()
    tool.scale_y = 1.3
    is_clicking = part_tool.is_running(context)
    tool.operator(
        "colorway.click_parts",
        text="Done Clicking" if is_clicking else "Click Parts",
        icon="RESTRICT_SELECT_OFF",
        depress=is_clicking,
    )
    layout.separator(factor=0.5)
    column, selected = layout.column(align=True), parts.selected_swatch(layer)
    for index in in_list_order(swatches):
        row = _Row(context, layer, swatches, index, swatches[index].id == selected)
        if not row.paint:
            column.separator(factor=0.8)
        row.draw(column)
    layout.separator(factor=0.5)
    tools = layout.row(align=True)
    button(tools, "change_color_count", "Fewer", by=-1)
    button(tools, "change_color_count", "More", by=1)
    button(tools, "pick_color", "", "EYEDROPPER")
    button(tools, "reset_swatch", "", "LOOP_BACK")


@dataclass
class _Row:
    context: Context
    layer: LayerNode
    swatches: Swatches
    index: int
    is_selected: bool

    def __post_init__(self) -> None:
        self.swatch, self.entry = self.swatches[self.index], self.layer.settings.swaps[self.index]
        self.paint = next((k for k in self.swatches if k.id == self.swatch.paint), None)
        self.socket = swatch_fields.socket_of(self.layer, self.swatch, self.swatches)

    def draw(self, layout: UILayout) -> None:
        row = layout.row(align=True)
        if self.paint:
            self._draw_link(row)
        self._draw_name(row.row(align=True))
        if not self._name_fits():  # The rest gets a line of its own.
            row = layout.row(align=True)
            row.label()
        self._draw_color(row)
        lock = "LOCKED" if self.swatch.locked else "UNLOCKED"
        row.prop(self.entry, "locked", text="", icon=lock, emboss=self.swatch.locked)
        if self.is_selected:
            self._draw_settings(layout.box().column())
            layout.separator(factor=0.5)

    def _draw_link(self, row: UILayout) -> None:
        follows, cell = self.swatch.new is None, row.row(align=True)
        icon = "LINKED" if follows else "UNLINKED"
        cell.active = follows
        link = cell.operator("colorway.follow_paint", text="", icon=icon, emboss=False)
        link.index, link.follow = self.index, not follows

    def _draw_name(self, cell: UILayout) -> None:
        if self.is_selected:
            cell.prop(self.entry, "name", text="")
            return
        name = cell.row(align=True)
        name.alignment = "LEFT"
        name.operator(
            "colorway.select_swatch", text=name_of(self.swatch), emboss=False, translate=False
        ).index = self.index

    def _name_fits(self) -> bool:
        region, preferences = self.context.region, self.context.preferences
        assert region
        blf.size(0, preferences.ui_styles[0].widget.points)
        units = region.width / (preferences.system.ui_scale or 1) / _UNIT
        room = units - _MARGINS - _COLOR - _HEX - 1 - bool(self.paint)
        return blf.dimensions(0, name_of(self.swatch))[0] <= room * _UNIT

    def _draw_color(self, row: UILayout) -> None:
        color, code = row.row(align=True), row.row(align=True)
        color.ui_units_x, code.ui_units_x = _COLOR, _HEX
        if self.socket.is_linked:
            color.label(icon="NODE")
            code.label(text="Node")
            return
        # The socket itself wherever it shows the right color, since only it takes keyframes.
        can_follow = self.paint and self.paint.is_changed and not is_animated(self.socket)
        color.prop(self.socket, swatch_fields.COLOR if can_follow else "default_value", text="")
        code.prop(self.socket, swatch_fields.HEX, text="")

    def _draw_settings(self, layout: UILayout) -> None:
        swatch, index = self.swatch, self.index
        row = layout.row(align=True)
        was = f"Was {to_hex(swatch.pick)[1:7].upper()}"
        row.label(text=was, icon_value=thumbnails.color_icon(swatch.pick))
        highlighted = preview_settings(self.context).highlight
        row.operator(
            "colorway.highlight_swatch", text="", icon="VIEWZOOM", depress=highlighted == index
        ).index = index
        row.context_pointer_set("colorway_swatch", self.entry)
        row.menu("COLORWAY_MT_swatch", text="", icon="DOWNARROW_HLT")
        column = layout.column(align=True)
        contrast = self.layer.socket(f"swaps_{swatch.id}_contrast")
        row = column.row(align=True)
        row.active = not (swatch.is_part and swatch.new is None)  # It then has its paint's.
        row.prop(contrast, "default_value", text="Contrast", slider=True)
        column.prop(self.entry, "softness", text="Softness", slider=True)
        if swatch.is_part:
            column = layout.column(align=True)
            row = column.row(align=True)
            button(row, "resize_part", "Grow", index=index, steps=1)
            button(row, "resize_part", "Shrink", index=index, steps=-1)
            row = column.row(align=True)
            button(row, "add_faces", index=index)
            button(row, "remove_faces", index=index)


def name_of(swatch: Swatch) -> str:
    return swatch.name or color_name(swatch.pick)


@registered
class COLORWAY_MT_swatch(Menu):
    """Reset, keyframe, remove or merge this swatch"""

    bl_label = "Swatch"

    def draw(self, context: Context) -> None:
        _, layer = where.need_layer(context)
        swatches: Swatches = layer.read().values["swaps"]
        index = list(layer.settings.swaps).index(passed(context, "swatch"))
        button(self.layout, "reset_swatch", icon="LOOP_BACK", index=index)
        button(self.layout, "keyframe_swatch", icon="KEY_HLT", index=index)
        button(self.layout, "remove_swatch", icon="X", index=index)
        self.layout.separator()
        for other, swatch in enumerate(swatches):
            if other != index and not (swatch.is_part or swatches[index].is_part):
                text, icon = f"Merge into {name_of(swatch)}", thumbnails.color_icon(swatch.pick)
                merge = self.layout.operator("colorway.merge_swatch", text=text, icon_value=icon)
                merge.index, merge.into = index, other
