"""Add > Colorway in the Shader Editor."""

from typing import Any

import bpy
from bpy import props

from ..blender.data import owned
from ..blender.edit import editing
from ..errors import ColorwayError
from ..methods.registry import METHODS
from .base import Action, Menu, button, registered
from .stack_operators import METHOD_ITEMS


@registered
class AddNode(Action):
    """Add a recolor node, to use on any color"""

    bl_idname, bl_label = "colorway.add_node", "Add Colorway Node"
    fields = {"method": props.EnumProperty(name="Method", items=METHOD_ITEMS)}

    @classmethod
    def description(cls, context: Any, fields: Any) -> str:
        return METHODS[fields.method].summary

    @staticmethod
    def needs(context: Any) -> Any:
        tree = getattr(context.space_data, "edit_tree", None)
        if not isinstance(tree, bpy.types.ShaderNodeTree) or owned.kind(tree):
            raise ColorwayError("Open a material or world in the Shader Editor first")
        owned.check_editable(tree)
        return tree

    def run(self, context: Any) -> None:
        tree, space = self.needs(context), context.space_data
        layer = editing.add_loose(space.id if tree.is_embedded_data else tree, METHODS[self.method])
        for node in tree.nodes:
            node.select = node == layer.node
        tree.nodes.active, layer.node.location = layer.node, space.cursor_location

    def invoke(self, context: Any, event: Any) -> set[str]:
        if context.region.type == "WINDOW":
            context.space_data.cursor_location_from_region(
                event.mouse_region_x, event.mouse_region_y
            )
        result = self.execute(context)
        if result == {"FINISHED"}:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result


@registered
class COLORWAY_MT_add_node(Menu):
    bl_label = "Colorway"

    def draw(self, context: Any) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for id, method in METHODS.items():
            button(self.layout, "add_node", method.label, method=id)


def draw_entry(menu: Any, context: Any) -> None:
    menu.layout.menu("COLORWAY_MT_add_node")
