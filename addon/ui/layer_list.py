"""The list of a material's layers, and naming them."""

from bpy import props
from bpy.types import Context, Event, UILayout

from ..blender.data.changes import edit
from ..blender.live.shared_layers import siblings
from ..blender.material import own_values
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.stack import Stack
from . import context as where
from .base import Dialog, Status, button, field, registered


@registered
class RenameLayer(Dialog):
    """Give the layer another name"""

    bl_idname, bl_label = "colorway.rename_layer", "Rename Layer"
    bl_property = "name"  # Ready to be typed over.
    needs = staticmethod(where.need_layer)
    name: str = field(props.StringProperty(name="Name", options={"SKIP_SAVE"}))

    def invoke(self, context: Context, event: Event) -> Status:
        self.name = where.need_layer(context)[1].label
        return super().invoke(context, event)

    def run(self, context: Context) -> None:
        for layer in where.need_shared_layers(context):
            with edit(layer.node.id_data):
                layer.node.label = self.name.strip() or layer.method.label


def draw_layers(layout: UILayout, context: Context, stack: Stack) -> None:
    column = layout.box().column(align=True)
    current = where.need_layer(context)[1]
    for index, layer in enumerate(stack.layers):
        row, is_current = column.row(align=True), layer == current
        _draw_eye(row, layer, index)
        cell = row.row(align=True)
        cell.active = not is_off(layer)  # Not the eye, which could hardly be seen.
        name = cell.operator(
            "colorway.select_layer",
            text=layer.label,
            emboss=is_current,
            depress=is_current,
            translate=False,
        )
        name.index = index
        if is_current and (others := siblings(stack.material, layer)):
            count = row.row(align=True)
            count.ui_units_x = 2.4
            button(count, "unshare_layer", str(len(others) + 1), "LINKED")
    row = layout.row(align=True)
    row.popover("COLORWAY_PT_gallery", icon="ADD")
    button(row, "rename_layer", "", "GREASEPENCIL")
    button(row, "move_layer", "", "TRIA_UP", steps=-1)
    button(row, "move_layer", "", "TRIA_DOWN", steps=1)
    button(row, "remove_layer", "", "X")


def is_off(layer: LayerNode) -> bool:
    return bool(layer.node.mute or own_values.is_faded(layer))


def _draw_eye(layout: UILayout, layer: LayerNode, index: int) -> None:
    icon = "HIDE_ON" if is_off(layer) else "HIDE_OFF"
    if own_values.is_faded(layer):
        layout.operator("colorway.show_layer", text="", icon=icon, emboss=False).index = index
    else:
        layout.prop(layer.node, "mute", text="", icon=icon, emboss=False, icon_only=True)
