"""A panel that appears when two colorways look alike to color-blind viewers."""

from typing import Any

import bpy

from ..blender.data import owned
from ..blender.material.colorways import Colorways
from ..blender.preview import confusions, surfaces
from ..color.vision import Confusion
from ..errors import ColorwayError
from . import context as where
from .base import in_all_editors, paragraph, redraw
from .panels import ColorwaysPanel

_MOST_PAIRS = 5
_PAUSE = 0.4  # Seconds after the last edit, so that dragging a swatch costs nothing.
# By the `session_uid` of a list of colorways: what was found, and the state that was asked about.
_found: dict[int, list[Confusion]] = {}
_asked: dict[int, Any] = {}
_waiting: set[int] = set()


@in_all_editors
class ConfusionsPanel:
    bl_label, bl_options, parent = "Hard to Tell Apart", {"DEFAULT_CLOSED"}, ColorwaysPanel
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(_confusions(context))

    def draw_header(self, context: Any) -> None:
        self.layout.label(icon="ERROR")

    def draw(self, context: Any) -> None:
        layout, found = self.layout, _confusions(context)
        paragraph(layout, context, "These look alike to color-blind viewers. Vary their lightness.")
        column = layout.column(align=True)
        for first, second, visions in found[:_MOST_PAIRS]:
            paragraph(column, context, f"{first} and {second} ({', '.join(visions)})", "DOT")
        if len(found) > _MOST_PAIRS:
            column.label(text=f"and {len(found) - _MOST_PAIRS} more")
        layout.prop(context.window_manager.colorway_preview, "vision", text="")


def _confusions(context: Any) -> list[Confusion]:
    material = where.current_material(context)
    colorways = material and Colorways.of(material)
    if not colorways:
        return []
    key, state = colorways.record.session_uid, (surfaces.edits, colorways.names)
    if _asked.get(key) != state:
        _asked[key] = state
        _waiting.add(key)
        _cancel()
        bpy.app.timers.register(_compare, first_interval=_PAUSE, persistent=True)
    return _found.get(key, [])


def _compare() -> None:
    for record in bpy.data.node_groups:
        if record.session_uid in _waiting and owned.kind(record) == owned.RECORD:
            try:
                found = confusions.among(Colorways(record))
            except ColorwayError:  # The stack's own panel says what is wrong.
                found = []
            if found != _found.get(record.session_uid, []):
                _found[record.session_uid] = found
                redraw(bpy.context)
    _waiting.clear()


def _cancel() -> None:
    if bpy.app.timers.is_registered(_compare):
        bpy.app.timers.unregister(_compare)


def stop() -> None:
    _cancel()
    for store in (_found, _asked, _waiting):
        store.clear()
