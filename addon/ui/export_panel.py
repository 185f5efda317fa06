"""The ways out of the add-on, each with a few words on what it gives."""

from bpy.types import Context, UILayout

from ..blender.data.saved import material_data
from ..blender.material.reading import Reading
from . import context as where
from .bake_operators import output_settings
from .base import button, in_all_editors, large_button

# The operator, its button's text, and what it gives. The texts fit the default side panel.
_SHADER = ("export_shader", "Game Shader", "Recolors in a game")
_FOR_MODELS = (
    ("bake", "Bake", "This look, on the model"),
    ("bake_all", "Bake All", "Textures for all looks"),
    ("save_image", "Save Image", "This texture as a file"),
    _SHADER,
)


@in_all_editors
class BakePanel:
    bl_label, bl_order = "Bake and Export", 2
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return where.in_shader_tree(context) and where.has(where.need_layers, context)

    def draw(self, context: Context) -> None:
        layout = self.layout
        if where.editor(context) == "IMAGE_EDITOR":
            _draw_main(layout, "save_image", "FILE_IMAGE", "This colorway, or a file for each")
            _draw_other(layout, *_SHADER)
            return
        _draw_main(layout, "export_model", "EXPORT", "A model file with all colorways")
        column = layout.column(align=True)
        for way in _FOR_MODELS:
            _draw_other(column, *way)
        row = layout.row(align=True)
        button(row, "render_all", icon="RENDER_RESULT")
        button(row, "line_sheet", "Line Sheet", "FILE_TEXT")


def _draw_main(layout: UILayout, operator: str, icon: str, gives: str) -> None:
    column = layout.column(align=True)
    large_button(column, operator, icon)
    caption = column.row()
    caption.alignment, caption.active = "CENTER", False
    caption.label(text=gives)


def _draw_other(layout: UILayout, operator: str, text: str, gives: str) -> None:
    row = layout.split(factor=0.39)
    button(row, operator, text)
    caption = row.row()
    caption.active = False
    caption.label(text=gives)


@in_all_editors
class OutputPanel:
    bl_label, bl_options, parent = "Output", {"DEFAULT_CLOSED"}, BakePanel
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, output_settings(context)
        layout.row().prop(settings, "to", expand=True)
        if settings.to == "folder":
            layout.prop(settings, "folder", text="")
        layout.prop(settings, "pattern", text="")
        layout.prop(settings, "format", text="")
        layout.prop(settings, "size")
        stack = where.need_layers(context)
        for switch in Reading(stack).switches:
            layout.prop(material_data(stack.material), switch)
        layout.operator_menu_enum("colorway.write_picks", "pick", text="Store in Mesh")
