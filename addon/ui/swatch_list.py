"""A Paint Regions layer's swatches, in a list that scrolls: each paint, and under it its parts."""

from dataclasses import dataclass
from functools import lru_cache

import blf
import bpy
from bpy import props
from bpy.types import Context, PropertyGroup, UILayout, WindowManager

from ..blender.data.animation import is_animated
from ..blender.data.saved import SwatchEntry
from ..blender.material import swatch_notes
from ..blender.material.layer_nodes import LayerNode
from ..blender.preview import thumbnails
from ..color.colors import Color, to_encoded
from ..stack.shown_colors import shown_colors
from ..stack.swatches import Swatches
from ..stack.uniting import in_list_order
from . import context as where
from . import part_folding, swatch_fields, swatch_finish
from .base import UIList, button, region_size, registered
from .swatch_settings import draw_selected, name_of, selected_index

_ACTIVE = "colorway_swatch_row"  # On the window manager, since a layer keeps an id and no index.
# In pixels, at an interface scale of 1.
_UNIT, _COLOR, _INDENT, _PADDING = 20, 46, 12, 14
_MARGINS = 66  # Of the side panel and the list, with their tabs and scroll bar.
_OTHERS = 590  # The height of the rest of the main job, down to the last way to export.
_FEWEST_ROWS = 6
_DARK = 0.27  # As the mean of its sRGB values. A darker color field is lost on the list.


@dataclass(frozen=True)
class _Listed:
    """The layer, read once for all the rows that Blender draws."""

    layer: LayerNode
    swatches: Swatches
    colors: dict[int, Color]  # What each shows, by id.
    folded: set[int]


class _Drawing:
    listed: _Listed | None = None
    active = -1  # Blender asks for it after the panel's code has run.


def draw_swatches(layout: UILayout, context: Context, layer: LayerNode, swatches: Swatches) -> None:
    selected, folded = selected_index(layer), part_folding.folded_paints(layer)
    _Drawing.active = -1 if selected is None else selected
    _Drawing.listed = listed = _Listed(layer, swatches, shown_colors(swatches), folded)
    count = sum(_is_shown(listed, index) for index in range(len(swatches)))
    rows = min(max(count, 2), max(int(region_size(context)[1] - _OTHERS) // _UNIT, _FEWEST_ROWS))
    lists = layer.settings, "swaps", context.window_manager, _ACTIVE
    try:
        layout.template_list("COLORWAY_UL_swatches", "", *lists, rows=rows, maxrows=rows)
    finally:
        _Drawing.listed = None  # An undo would free its node.
    draw_selected(layout, layer, swatches)
    tools = layout.row(align=True)
    button(tools, "change_color_count", "Fewer", by=-1)
    button(tools, "change_color_count", "More", by=1)
    button(tools, "pick_color", "", "EYEDROPPER")
    button(tools, "paste_swatches", "", "PASTEDOWN")
    button(tools, "reset_swatch", "", "LOOP_BACK")


def _is_shown(listed: _Listed, index: int) -> bool:
    return listed.swatches[index].paint not in listed.folded or index == _Drawing.active


@registered
class COLORWAY_UL_swatches(UIList):
    def filter_items(
        self, context: Context, data: PropertyGroup, name: str
    ) -> tuple[list[int], list[int]]:
        listed = _Drawing.listed
        assert listed
        wanted, order = self.filter_name.casefold(), in_list_order(listed.swatches)
        shown = [
            wanted in name_of(swatch).casefold() if wanted else _is_shown(listed, index)
            for index, swatch in enumerate(listed.swatches)
        ]
        return [self.bitflag_filter_item * k for k in shown], [*map(order.index, sorted(order))]

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: PropertyGroup,
        entry: SwatchEntry,
        icon: int,
        active: WindowManager,
        name: str,
        index: int,
    ) -> None:
        assert _Drawing.listed
        _Row(context, _Drawing.listed, entry, index).draw(layout)


class _Row:
    def __init__(self, context: Context, listed: _Listed, entry: SwatchEntry, index: int) -> None:
        self.context, self.listed, self.entry, self.index = context, listed, entry, index
        self.swatch = listed.swatches[index]
        self.paint = next((k for k in listed.swatches if k.id == self.swatch.paint), None)
        self.color = listed.colors[self.swatch.id]
        self.socket = swatch_fields.socket_of(listed.layer, self.swatch, listed.swatches)

    def draw(self, layout: UILayout) -> None:
        # Splits keep the columns in line, where a row would share its width by the texts' lengths.
        width, left = region_size(self.context)[0] - _MARGINS, _UNIT + _COLOR
        columns = layout.split(factor=min(left / width, 0.5))
        first = columns.split(factor=(_UNIT + _INDENT * bool(self.paint)) / left, align=True)
        self._draw_lead(first.row(align=True))
        self._draw_color(first.row())
        row, name = columns.row(align=True), name_of(self.swatch)
        row.prop(self.entry, "name", text="", emboss=False, placeholder=name)
        icon = swatch_finish.row_icon(self.swatch, self.listed.swatches) or self._frame()
        room = width - left - _UNIT * (1 + bool(icon)) - self._width(name)
        if self.swatch.new_name and self._width(self.swatch.new_name) < room:
            cell = row.row()
            cell.alignment, cell.active = "RIGHT", False
            cell.label(text=self.swatch.new_name, translate=False)
        if icon:
            row.label(icon_value=icon)
        lock = "LOCKED" if self.swatch.locked else "UNLOCKED"
        row.prop(self.entry, "locked", text="", icon=lock, emboss=False)

    def _draw_lead(self, row: UILayout) -> None:
        if self.paint:
            row.alignment = "RIGHT"
            follows = self.swatch.new is None
            icon = "LINKED" if follows else "UNLINKED"
            link = row.operator("colorway.follow_paint", text="", icon=icon, emboss=False)
            link.index, link.follow = self.index, not follows
        elif part_folding.can_fold(self.swatch, self.listed.swatches):
            part_folding.draw_arrow(row, self.listed.layer, self.swatch)
        else:
            row.label(icon="BLANK1")

    def _draw_color(self, layout: UILayout) -> None:
        if self.socket.is_linked:
            layout.label(icon="NODE")
            return
        # The socket itself wherever it shows the right color, since only it takes keyframes.
        is_led = self.paint and (self.paint.is_changed or self.paint.has_finish)
        can_follow = is_led and not is_animated(self.socket)
        layout.prop(self.socket, swatch_fields.COLOR if can_follow else "default_value", text="")

    def _frame(self) -> int:
        """A dark color once more, in a light frame, which a color field cannot have."""
        return thumbnails.color_icon(self.color) if _is_dark(self.color) else 0

    def _width(self, text: str) -> float:
        blf.size(0, self.context.preferences.ui_styles[0].widget.points)
        return blf.dimensions(0, text)[0] + _PADDING


@lru_cache(maxsize=256)
def _is_dark(color: Color) -> bool:
    return bool(to_encoded([color])[0, :3].mean() < _DARK)


def _select(_: WindowManager, index: int) -> None:
    for layer in where.need_shared_layers(bpy.context):
        swatch_notes.select(layer.tree, layer.swatches[index].id)
    _Drawing.active = index


def register() -> None:
    tip = "Click to select the swatch. Double-click its name to rename it"
    active = props.IntProperty(
        name="Swatch", description=tip, get=lambda _: _Drawing.active, set=_select
    )
    setattr(WindowManager, _ACTIVE, active)


def unregister() -> None:
    delattr(WindowManager, _ACTIVE)
