"""Add > Colorway in the Shader Editor."""

from typing import Self

import bpy
from bpy import props
from bpy.types import Context, Event, NodeTree, SpaceNodeEditor

from ..blender.data import owned
from ..blender.edit import editing
from ..blender.material.owners import Owner
from ..errors import ColorwayError
from ..methods.registry import METHODS
from . import context as where
from .base import Action, Menu, Status, button, field, registered
from .stack_operators import METHOD_ITEMS


@registered
class AddNode(Action):
    """Add a recolor node, to use on any color"""

    bl_idname, bl_label = "colorway.add_node", "Add Colorway Node"
    method: str = field(props.EnumProperty(name="Method", items=METHOD_ITEMS))

    @classmethod
    def description(cls, context: Context, fields: Self) -> str:
        return METHODS[fields.method].summary

    @staticmethod
    def needs(context: Context) -> tuple[Owner, NodeTree]:
        edited = where.edited_nodes(context)
        if not edited or edited[1].type != "SHADER" or owned.kind(edited[1]):
            raise ColorwayError("Open a material or world in the Shader Editor first")
        owned.check_editable(edited[1])
        return edited

    def run(self, context: Context) -> None:
        (owner, tree), space = self.needs(context), context.space_data
        assert isinstance(space, SpaceNodeEditor)
        layer = editing.add_loose(owner, METHODS[self.method])
        for node in tree.nodes:
            node.select = node == layer.node
        tree.nodes.active, layer.node.location = layer.node, space.cursor_location

    def invoke(self, context: Context, event: Event) -> Status:
        space, region = context.space_data, context.region
        if isinstance(space, SpaceNodeEditor) and region and region.type == "WINDOW":
            space.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        result = self.execute(context)
        if result == {"FINISHED"}:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result


@registered
class COLORWAY_MT_add_node(Menu):
    bl_label = "Colorway"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for id, method in METHODS.items():
            button(self.layout, "add_node", method.label, method=id)


def draw_entry(menu: Menu, context: Context) -> None:
    menu.layout.menu("COLORWAY_MT_add_node")
