"""Check Color Vision: which colorways look alike to color-blind viewers."""

from bpy.types import Context, Event

from ..blender.preview import confusions
from . import context as where
from .base import Action, Status, registered
from .preview_settings import preview_settings

_MOST_PAIRS = 12
_NONE = "Color-blind viewers can tell all colorways apart"


@registered
class CheckColorVision(Action):
    """List the colorways that differ to most people, but look alike to color-blind viewers"""

    bl_idname, bl_label = "colorway.check_color_vision", "Check Color Vision"
    bl_options = set()
    needs = staticmethod(where.need_colorways)

    def run(self, context: Context) -> str:
        found = confusions.among(where.need_colorways(context))
        self._pairs = [f"{one} and {other} ({', '.join(visions)})" for one, other, visions in found]
        return f"Hard to tell apart: {'; '.join(self._pairs)}" if found else _NONE

    def invoke(self, context: Context, event: Event) -> Status:
        status = self.execute(context)
        if status != {"FINISHED"} or not self._pairs:
            return status
        return context.window_manager.invoke_popup(self, width=340)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.label(text="These are hard to tell apart. Vary their lightness.", icon="ERROR")
        column = layout.column(align=True)
        for pair in self._pairs[:_MOST_PAIRS]:
            column.label(text=pair, icon="DOT", translate=False)
        if len(self._pairs) > _MOST_PAIRS:
            column.label(text=f"and {len(self._pairs) - _MOST_PAIRS} more", icon="BLANK1")
        layout.prop(preview_settings(context), "vision", text="")
