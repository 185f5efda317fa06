"""Marking where a swatch's paint lies. The mark goes as soon as a swatch changes."""

from contextlib import suppress
from typing import NamedTuple

import bpy
from bpy import props
from bpy.app import handlers
from bpy.types import Context, Material

from ..blender.data.hooks import Hooks
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.stack import Stack
from ..blender.preview import surfaces
from ..errors import ColorwayError
from .base import Action, field, hidden, redraw, registered
from .preview_settings import PreviewSettings, preview_settings
from .swatch_operators import need_stacked_swatches


class _Marked(NamedTuple):
    material: int  # Its `session_uid`, which outlasts an undo.
    layer: tuple[int, str]
    swaps: object


_marked: list[_Marked] = []


def _state(material: Material, layer: LayerNode) -> _Marked:
    return _Marked(material.session_uid, surfaces.mark_of(layer), layer.read().values["swaps"])


def follow(settings: PreviewSettings, context: Context) -> None:
    """After `highlight` was set: it is about the layer that is selected now."""
    _marked.clear()
    with suppress(ColorwayError):
        if settings.highlight >= 0:
            stack, layer = need_stacked_swatches(context)
            _marked.append(_state(stack.material, layer))
    redraw(context)


def mark() -> tuple[int, str] | None:
    return _marked[0].layer if _marked else None


@registered
class HighlightSwatch(Action):
    """Show where this paint lies, on the model and in the image"""

    bl_idname, bl_label = "colorway.highlight_swatch", "Highlight"
    bl_options = {"INTERNAL"}
    needs = staticmethod(need_stacked_swatches)
    index: int = field(hidden(props.IntProperty, min=0))

    def run(self, context: Context) -> None:
        if self.index >= len(need_stacked_swatches(context)[1].read().values["swaps"]):
            raise ColorwayError(f"The layer has no swatch {self.index}")
        settings = preview_settings(context)
        settings.highlight = -1 if settings.highlight == self.index else self.index
        settings.show |= settings.highlight >= 0


def _end_if_changed(*_: object) -> None:
    if _marked and not _is_unchanged(_marked[0]):
        preview_settings(bpy.context).highlight = -1


def _is_unchanged(marked: _Marked) -> bool:
    material = next((m for m in bpy.data.materials if m.session_uid == marked.material), None)
    with suppress(ColorwayError):
        for layer in Stack(material).layers if material else ():
            if material and surfaces.mark_of(layer) == marked.layer:
                return _state(material, layer) == marked
    return False


_HOOKS = Hooks(
    (_end_if_changed, handlers.depsgraph_update_post, handlers.undo_post, handlers.load_post)
)


def register() -> None:
    _HOOKS.add()


def unregister() -> None:
    _HOOKS.remove()
    _marked.clear()
