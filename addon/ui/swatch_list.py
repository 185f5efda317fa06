"""Draws a Paint Regions layer's swatches: each paint, and under it its parts."""

from dataclasses import dataclass

import blf
from bpy.types import Context, UILayout

from ..blender.data.animation import is_animated
from ..blender.edit import parts
from ..blender.material.layer_nodes import LayerNode
from ..blender.preview import thumbnails
from ..color.color_names import color_name
from ..color.colors import to_encoded, to_hex
from ..stack.shown_colors import shown_colors
from ..stack.swatches import Swatch, Swatches
from ..stack.uniting import in_list_order
from . import context as where
from . import library_fields, part_folding, part_tool, swatch_fields, swatch_finish
from .base import Menu, button, passed, registered
from .preview_settings import preview_settings

# Widths in pixels, at an interface scale of 1.
_COLOR, _HEX, _ICON, _PADDING = 34, 70, 20, 14
_MARGINS = 45  # Of the side panel, with its tabs.
_FAINT = 0.06  # Between sRGB values.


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
    folded = part_folding.folded_paints(layer)
    for index in in_list_order(swatches):
        if swatches[index].paint in folded and swatches[index].id != selected:
            continue
        row = _Row(context, layer, swatches, index, swatches[index].id == selected)
        if not row.paint:
            column.separator(factor=0.8)
        row.draw(column)
    layout.separator(factor=0.5)
    tools = layout.row(align=True)
    button(tools, "change_color_count", "Fewer", by=-1)
    button(tools, "change_color_count", "More", by=1)
    button(tools, "pick_color", "", "EYEDROPPER")
    button(tools, "paste_swatches", "", "PASTEDOWN")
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
        self.color = shown_colors(self.swatches)[self.swatch.id]
        self.finish_icon = (
            0 if self.is_selected else swatch_finish.row_icon(self.swatch, self.swatches)
        )

    def draw(self, layout: UILayout) -> None:
        # Splits keep the columns in line, where a row would share its width by the texts' lengths.
        width, rest = _width(self.context), _COLOR + _HEX + _ICON
        icons = bool(self.paint or part_folding.can_fold(self.swatch, self.swatches))
        icons += bool(self.finish_icon or self._is_faint())
        spare = width - _PADDING - _ICON * icons - self._text_width(self._name())
        if spare < rest:  # A long name gets a line of its own.
            self._draw_name(layout.row(align=True), spare)
        line = layout.split(factor=1 - rest / width, align=True)
        if spare < rest:
            line.label()
        else:
            self._draw_name(line.row(align=True), spare - rest)
        # With a gap, since a dark color would run into the dark field beside it.
        cells = line.split(factor=_COLOR / rest)
        self._draw_color(cells.row())
        code = cells.row(align=True)
        if self.socket.is_linked:
            code.label(text="Node")
        else:
            code.prop(self.socket, swatch_fields.HEX, text="")
        lock = "LOCKED" if self.swatch.locked else "UNLOCKED"
        code.prop(self.entry, "locked", text="", icon=lock)
        library_fields.draw_color_name(layout, self.swatch)
        if self.is_selected:
            self._draw_settings(layout.box().column())
            layout.separator(factor=0.5)

    def _name(self) -> str:
        """Under the paint Red, the part Red Top is just Top until it is selected."""
        name = name_of(self.swatch)
        short = name.removeprefix(f"{name_of(self.paint)} ") if self.paint else name
        return name if self.is_selected or short.isdigit() else short

    def _draw_name(self, row: UILayout, spare: float) -> None:
        if self.paint:
            follows = self.swatch.new is None
            icon = "LINKED" if follows else "UNLINKED"
            link = row.operator("colorway.follow_paint", text="", icon=icon, emboss=False)
            link.index, link.follow = self.index, not follows
        if self.is_selected:
            row.prop(self.entry, "name", text="", placeholder=name_of(self.swatch))
        else:  # A button centers its text. Spaces push it to the left.
            text = self._name() + " " * int(spare / self._text_width(" " * 10) * 10)
            name = row.operator("colorway.select_swatch", text=text, emboss=False, translate=False)
            name.index = self.index
        if part_folding.can_fold(self.swatch, self.swatches):
            part_folding.draw_arrow(row, self.layer, self.swatch)
        if self.finish_icon or self._is_faint():
            row.label(icon_value=self.finish_icon or thumbnails.color_icon(self.color))

    def _is_faint(self) -> bool:
        """Whether the color field is lost on the panel, whose color its outline has too."""
        outline = self.context.preferences.themes[0].user_interface.wcol_regular.outline
        return bool(abs(to_encoded([self.color])[0, :3] - outline[:3]).max() < _FAINT)

    def _text_width(self, text: str) -> float:
        blf.size(0, self.context.preferences.ui_styles[0].widget.points)
        return max(blf.dimensions(0, text)[0], 1)

    def _draw_color(self, layout: UILayout) -> None:
        if self.socket.is_linked:
            layout.label(icon="NODE")
            return
        # The socket itself wherever it shows the right color, since only it takes keyframes.
        is_led = self.paint and (self.paint.is_changed or self.paint.has_finish)
        can_follow = is_led and not is_animated(self.socket)
        layout.prop(self.socket, swatch_fields.COLOR if can_follow else "default_value", text="")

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
        library_fields.draw_library_buttons(layout, index)
        swatch_finish.draw_finish(layout, swatch, self.swatches)
        column = layout.column(align=True)
        contrast = self.layer.socket(f"swaps_{swatch.id}_contrast")
        row = column.row(align=True)
        row.active = not (swatch.is_part and swatch.new is None)  # It then has its paint's.
        row.prop(contrast, "default_value", text="Contrast", slider=True)
        if not swatch.is_part:  # On a model, a part's reach is set by growing and shrinking it.
            column.prop(self.entry, "softness", text="Softness", slider=True)
        else:
            column = layout.column(align=True)
            row = column.row(align=True)
            button(row, "resize_part", "Grow", index=index, steps=1)
            button(row, "resize_part", "Shrink", index=index, steps=-1)
            row = column.row(align=True)
            button(row, "add_faces", index=index)
            button(row, "remove_faces", index=index)


def _width(context: Context) -> float:
    assert context.region
    return max(context.region.width / (context.preferences.system.ui_scale or 1) - _MARGINS, 140)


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
        button(self.layout, "keyframe_finish", icon="KEY_HLT", index=index)
        button(self.layout, "remove_swatch", icon="X", index=index)
        self.layout.separator()
        for other, swatch in enumerate(swatches):
            if other != index and not (swatch.is_part or swatches[index].is_part):
                text, icon = f"Merge into {name_of(swatch)}", thumbnails.color_icon(swatch.pick)
                merge = self.layout.operator("colorway.merge_swatch", text=text, icon_value=icon)
                merge.index, merge.into = index, other
