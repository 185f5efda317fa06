"""What a swatch's row shows of the color library."""

from bpy.types import UILayout

from ..stack.swatches import Swatch
from .base import button


def draw_color_name(layout: UILayout, swatch: Swatch) -> None:
    """A low line under the swatch, if its color has a name."""
    if swatch.new_name:
        row = layout.row()
        row.alignment, row.scale_y = "RIGHT", 0.8
        row.label(text=swatch.new_name, translate=False)


def draw_library_buttons(layout: UILayout, index: int) -> None:
    row = layout.row(align=True)
    button(row, "pick_from_library", icon="COLOR", index=index)
    button(row, "snap_to_library", "", "SNAP_ON", index=index)
