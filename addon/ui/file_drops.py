"""Palette and gradient files that are dragged into Blender."""

from bpy.types import Context

from .base import EDITORS, FileHandler, registered


class _Drop(FileHandler):
    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type in EDITORS)


@registered
class COLORWAY_FH_palette(_Drop):
    bl_label, bl_import_operator = "Colorway Palette", "colorway.load_palette"
    bl_file_extensions = ".gpl;.hex;.pal;.ase;.aco;.act;.kpl"


@registered
class COLORWAY_FH_gradient(_Drop):
    bl_label, bl_import_operator = "Colorway Gradient", "colorway.load_ramp"
    bl_file_extensions = ".ggr"


class _DropOnPanel(_Drop):
    """Elsewhere, Blender has its own uses for these files."""

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.region and str(context.region.active_panel_category) == "Colorway")


@registered
class COLORWAY_FH_other_palette(_DropOnPanel):
    bl_label, bl_import_operator = "Colorway Palette", "colorway.load_palette"
    bl_file_extensions = ".txt;.json;.png"


@registered
class COLORWAY_FH_other_gradient(_DropOnPanel):
    bl_label, bl_import_operator = "Colorway Gradient", "colorway.load_ramp"
    bl_file_extensions = ".svg;.png"
