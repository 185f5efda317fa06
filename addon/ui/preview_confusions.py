"""A panel that appears when two colorways look alike to color-blind viewers."""

import bpy
from bpy.types import (
    Context,
    UILayout,
)

from ..blender.data import owned
from ..blender.material.colorways import Colorways
from ..blender.preview import confusions
from ..blender.preview.state import state
from ..color.vision import Confusion
from ..errors import ColorwayError
from . import context as where
from .base import in_all_editors, paragraph, redraw
from .colorway_list import ColorwaysPanel
from .preview_settings import preview_settings

_MOST_PAIRS = 5
_PAUSE = 0.4  # Seconds after the last edit, so that dragging a swatch costs nothing.


@in_all_editors
class ConfusionsPanel:
    bl_label, bl_options, parent = "Hard to Tell Apart", {"DEFAULT_CLOSED"}, ColorwaysPanel
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_confusions(context))

    def draw_header(self, context: Context) -> None:
        self.layout.label(icon="ERROR")

    def draw(self, context: Context) -> None:
        layout, found = self.layout, _confusions(context)
        paragraph(layout, context, "These look alike to color-blind viewers. Vary their lightness.")
        column = layout.column(align=True)
        for first, second, visions in found[:_MOST_PAIRS]:
            paragraph(column, context, f"{first} and {second} ({', '.join(visions)})", "DOT")
        if len(found) > _MOST_PAIRS:
            column.label(text=f"and {len(found) - _MOST_PAIRS} more")
        layout.prop(preview_settings(context), "vision", text="")


def _confusions(context: Context) -> list[Confusion]:
    material = where.current_material(context)
    colorways = material and Colorways.of(material)
    if not colorways:
        return []
    key, now = colorways.record.session_uid, (state.edits, *colorways.names)
    if state.pictures.confusions_asked.get(key) != now:
        state.pictures.confusions_asked[key] = now
        state.pictures.confusions_due.add(key)
        stop()
        bpy.app.timers.register(_compare, first_interval=_PAUSE, persistent=True)
    return state.pictures.confusions.get(key, [])


def _compare() -> None:
    for record in bpy.data.node_groups:
        if (
            record.session_uid in state.pictures.confusions_due
            and owned.kind(record) == owned.RECORD
        ):
            try:
                found = confusions.among(Colorways(record))
            except ColorwayError:  # The stack's own panel says what is wrong.
                found = []
            if found != state.pictures.confusions.get(record.session_uid, []):
                state.pictures.confusions[record.session_uid] = found
                redraw(bpy.context)
    state.pictures.confusions_due.clear()


def stop() -> None:
    if bpy.app.timers.is_registered(_compare):
        bpy.app.timers.unregister(_compare)
