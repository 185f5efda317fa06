"""The selected swatch's controls: a row under the list, and more in a sub-panel."""

from bpy.types import Context, UILayout

from ..blender.edit import parts
from ..blender.material.layer_nodes import LayerNode
from ..blender.preview import thumbnails
from ..color.color_names import color_name
from ..color.colors import to_hex
from ..stack.swatches import Swatch, Swatches
from . import context as where
from . import swatch_fields, swatch_finish
from .base import Menu, button, passed, registered
from .preview_settings import preview_settings


def name_of(swatch: Swatch) -> str:
    return swatch.name or color_name(swatch.pick)


def selected_index(layer: LayerNode) -> int | None:
    id = parts.selected_swatch(layer)
    return next((k for k, entry in enumerate(layer.settings.swaps) if entry.id == id), None)


def opened_for(context: Context) -> tuple[Swatches, int]:
    """In a swatch's menu: the layer's swatches, and which of them the menu is about."""
    layer = where.need_layer(context)[1]
    return layer.swatches, list(layer.settings.swaps).index(passed(context, "swatch"))


def draw_selected(layout: UILayout, layer: LayerNode, swatches: Swatches) -> None:
    if (index := selected_index(layer)) is None:
        row = layout.row()
        row.active = False
        row.label(text="Select a swatch for its hex and finish")
        return
    swatch, columns = swatches[index], layout.split(factor=0.32)
    code, row = columns.row(), columns.row(align=True)
    socket = swatch_fields.socket_of(layer, swatch, swatches)
    code.enabled = not socket.is_linked
    code.prop(socket, swatch_fields.HEX, text="")
    swatch_finish.draw_finish(row, swatch, swatches)
    button(row, "pick_from_library", "", "COLOR", index=index)
    row.context_pointer_set("colorway_swatch", layer.settings.swaps[index])
    row.menu("COLORWAY_MT_swatch", text="", icon="DOWNARROW_HLT")


def draw_swatch_settings(layout: UILayout, context: Context, layer: LayerNode) -> None:
    swatches: Swatches = layer.read().values["swaps"]
    if (index := selected_index(layer)) is None:
        layout.label(text="Select a swatch in the list")
        return
    swatch, row = swatches[index], layout.row(align=True)
    was = f"Was {to_hex(swatch.pick)[1:7].upper()}"
    row.label(text=was, icon_value=thumbnails.color_icon(swatch.pick))
    is_marked = preview_settings(context).highlight == index
    row.operator(
        "colorway.highlight_swatch", text="Highlight", icon="VIEWZOOM", depress=is_marked
    ).index = index
    if swatch.new_name:
        layout.label(text=swatch.new_name, icon="COLOR", translate=False)
    column = layout.column(align=True)
    row = column.row(align=True)
    row.active = not (swatch.is_part and swatch.new is None)  # It then has its paint's.
    contrast = layer.socket(f"swaps_{swatch.id}_contrast")
    row.prop(contrast, "default_value", text="Contrast", slider=True)
    if not swatch.is_part:  # On a model, a part's reach is set by growing and shrinking it.
        column.prop(layer.settings.swaps[index], "softness", text="Softness", slider=True)
        return
    column = layout.column(align=True)
    row = column.row(align=True)
    button(row, "resize_part", "Grow", index=index, steps=1)
    button(row, "resize_part", "Shrink", index=index, steps=-1)
    row = column.row(align=True)
    button(row, "add_faces", index=index)
    button(row, "remove_faces", index=index)


@registered
class COLORWAY_MT_swatch(Menu):
    """Reset, keyframe, remove or merge this swatch"""

    bl_label = "Swatch"

    def draw(self, context: Context) -> None:
        swatches, index = opened_for(context)
        button(self.layout, "reset_swatch", icon="LOOP_BACK", index=index)
        button(self.layout, "snap_to_library", icon="SNAP_ON", index=index)
        button(self.layout, "keyframe_swatch", icon="KEY_HLT", index=index)
        button(self.layout, "keyframe_finish", icon="KEY_HLT", index=index)
        button(self.layout, "remove_swatch", icon="X", index=index)
        self.layout.separator()
        for other, swatch in enumerate(swatches):
            if other != index and not (swatch.is_part or swatches[index].is_part):
                text, icon = f"Merge into {name_of(swatch)}", thumbnails.color_icon(swatch.pick)
                merge = self.layout.operator("colorway.merge_swatch", text=text, icon_value=icon)
                merge.index, merge.into = index, other
