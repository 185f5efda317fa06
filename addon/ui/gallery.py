"""Add Layer: every method and ready look, shown on the user's own texture."""

import textwrap

from bpy.types import Context, UILayout

from ..blender.preview import thumbnails
from ..derive.presets import presets
from ..methods.registry import METHODS
from . import context as where
from .base import Panel, button, registered

# What people need most comes first. Methods that are in no group follow under More.
_GROUPS = {
    "For Any Texture": ("regions", "adjust", "gradient", "blend"),
    "For Pixel Art": ("palette_swap", "indexed", "palettize", "posterize"),
    "For Gray Textures and Masks": ("tint", "mask_tint", "channel_tint", "gradient_atlas"),
}


@registered
class COLORWAY_PT_gallery(Panel):
    """Choose a way to recolor"""

    bl_label = "Add Layer"
    bl_space_type, bl_region_type = "VIEW_3D", "WINDOW"  # Only ever a popover.
    bl_ui_units_x = 44

    def draw(self, context: Context) -> None:
        stack = where.current_stack(context)
        listed = {id for ids in _GROUPS.values() for id in ids}
        others = tuple(id for id in METHODS if id not in listed)
        for heading, ids in (*_GROUPS.items(), ("More", others)):
            grid = self._grid(heading)
            for method in map(METHODS.__getitem__, ids):
                icon = thumbnails.method_icon(stack, method) if stack else 0
                _card(grid, icon, method.label, method.summary, "add_layer", method=method.id)
        grid = self._grid("Ready Looks")
        for id, look in presets().items():
            icon = thumbnails.look_icon(stack, look.layers) if stack else 0
            _card(grid, icon, look.label, look.summary, "add_look", look=id)

    def _grid(self, heading: str) -> UILayout:
        self.layout.label(text=heading)
        self.layout.separator(type="LINE", factor=0.3)
        return self.layout.grid_flow(row_major=True, columns=4, even_columns=True, even_rows=True)


def _card(
    grid: UILayout, icon: int, label: str, summary: str, operator: str, **fields: object
) -> None:
    row = grid.row(align=True)
    row = row.split(factor=0.33)
    row.template_icon(icon_value=icon, scale=3.6)
    column = row.column(align=True)
    button(column, operator, label, "NONE", **fields)
    lines = column.column(align=True)
    lines.scale_y = 0.65
    for line in textwrap.wrap(summary, 24):
        lines.label(text=line)
