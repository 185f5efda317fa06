"""Help: the main job in a few steps, and the manual that comes in the zip."""

from pathlib import Path

import bpy
from bpy.types import Context, Event

from ..errors import ColorwayError
from .base import Action, Status, registered

_MANUAL = Path(__file__).resolve().parents[2] / "manual" / "README.html"
_STEPS = (
    ("COLOR", "Select a model, and press Find Colors."),
    ("BRUSH_DATA", "Change a paint, and its parts follow. Or change just one part."),
    ("RESTRICT_SELECT_OFF", "If a part has no swatch, press Click Parts and click it."),
    ("ADD", "Press New Colorway before each new look, or Generate for many."),
    ("EXPORT", "Press Export Model for one file with all colorways."),
)


@registered
class Help(Action):
    """See the first steps, and open the manual"""

    bl_idname, bl_label = "colorway.help", "Help"
    bl_options = set()

    def invoke(self, context: Context, event: Event) -> Status:
        return context.window_manager.invoke_props_dialog(
            self, width=420, title="Colorway in Five Steps", confirm_text="Open Manual"
        )

    def draw(self, context: Context) -> None:
        for icon, text in _STEPS:
            self.layout.label(text=text, icon=icon)

    def run(self, context: Context) -> None:
        if not _MANUAL.exists():
            raise ColorwayError("Only the zip has the manual; read README.md in the source")
        bpy.ops.wm.url_open(url=_MANUAL.as_uri())
