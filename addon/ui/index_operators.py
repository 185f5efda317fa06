"""Ordering an Indexed Palette, with the picture unchanged."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from bpy import props
from bpy.types import Context, Event, UILayout

from ..blender.edit import index_order
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.owners import Owner
from ..blender.preview import thumbnails
from ..color.colors import Color, Palette
from ..derive import reordering
from ..errors import ColorwayError
from . import context as where
from .base import Action, PropertyGroup, Status, field, hidden, registered
from .shown_image import show_instead, shown_id

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection_idprop

_ACROSS = 8


def need_indexed(context: Context) -> tuple[Owner, LayerNode]:
    owner, layer = where.need_layer(context)
    if layer.method.id != "indexed":
        raise ColorwayError("Select an Indexed Palette layer; Index Image makes one")
    return owner, layer


def reorder(
    context: Context,
    order: reordering.Order,
    run: reordering.Run | reordering.RunRule | None = None,
) -> None:
    owner, layer = need_indexed(context)
    old = shown_id(context)
    index_order.reorder(owner, layer, order, run)
    show_instead(context, index_order.index_image_of(owner, layer), old)


def shown_palette(layer: LayerNode) -> Palette:
    """As the picture has the colors, unless they are on the move."""
    values = layer.read().values
    return values["palette"] if index_order.is_cycling(layer) else reordering.shown_palette(values)


@registered
class ColorwayPaletteEntry(PropertyGroup):
    if TYPE_CHECKING:
        color: Color
        chosen: bool
    fields: ClassVar[dict[str, object]] = {
        "color": props.FloatVectorProperty(size=4),
        "chosen": props.BoolProperty(name="Cycle", description="Put this color in the run"),
    }


class OnEntries(Action):
    """A dialog that shows the palette's entries with their indices."""

    needs = staticmethod(need_indexed)
    entries: Sequence[ColorwayPaletteEntry] = field(
        hidden(props.CollectionProperty, type=ColorwayPaletteEntry)
    )

    def invoke(self, context: Context, event: Event) -> Status:
        values = need_indexed(context)[1].read().values
        entries = cast("bpy_prop_collection_idprop[ColorwayPaletteEntry]", self.entries)
        for color in shown_palette(need_indexed(context)[1]):
            entries.add().color = color
        width = 56 * _ACROSS * (1 if len(values["palette"]) <= 64 else 2)
        manager = context.window_manager
        return manager.invoke_props_dialog(self, width=width, confirm_text=self.bl_label)

    def draw_entries(self, layout: UILayout, can_choose: bool) -> None:
        across = _ACROSS * (1 if len(self.entries) <= 64 else 2)
        grid = layout.grid_flow(row_major=True, columns=across, even_columns=True, align=True)
        for index, entry in enumerate(self.entries):
            red, green, blue, alpha = entry.color
            icon = thumbnails.color_icon((red, green, blue, alpha))
            if can_choose:
                grid.prop(entry, "chosen", text=str(index), icon_value=icon, toggle=True)
            else:
                grid.label(text=str(index), icon_value=icon)
        for _ in range(-len(self.entries) % across):  # Or Blender would even out the rows.
            grid.label(text="")


@registered
class MoveEntry(OnEntries):
    """Give a color another index. The picture stays as it is, in every colorway"""

    bl_idname, bl_label = "colorway.move_palette_entry", "Move Color"
    index: int = field(props.IntProperty(name="From", description="Its index now", min=0))
    to: int = field(props.IntProperty(name="To", description="Its new index", min=0))

    def draw(self, context: Context) -> None:
        self.draw_entries(self.layout, False)
        row = self.layout.row(align=True)
        row.prop(self, "index")
        row.prop(self, "to")

    def run(self, context: Context) -> None:
        count = len(need_indexed(context)[1].read().values["palette"])
        order = reordering.moved(count, self.index, self.to)
        reorder(context, order, reordering.run_after_move(self.index))


@registered
class GatherEntries(OnEntries):
    """Choose colors, and put them side by side as the run that cycles. The picture stays"""

    bl_idname, bl_label = "colorway.gather_palette_entries", "Gather to Cycle"
    indices: str = field(hidden(props.StringProperty, description="In order, as in '4, 1, 7'"))

    def draw(self, context: Context) -> None:
        self.layout.label(text="Click the colors that should cycle")
        self.draw_entries(self.layout, True)

    def run(self, context: Context) -> str:
        if re.search(r"[^\d\s,]", self.indices):
            raise ColorwayError(f"{self.indices!r} is no list of indices; write it as '4, 1, 7'")
        clicked = [index for index, entry in enumerate(self.entries) if entry.chosen]
        chosen = clicked or [int(number) for number in re.findall(r"\d+", self.indices)]
        count = len(need_indexed(context)[1].read().values["palette"])
        order, run = reordering.gathered(count, chosen)
        reorder(context, order, run)
        return f"Indices {run[0]} to {run[1]} cycle; drag Offset to see them move"
