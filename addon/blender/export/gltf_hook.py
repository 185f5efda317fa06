"""File > Export > glTF gets baked materials. It would take the source or a palette for the color.

The exporter makes a `glTF2ExportUserExtension` from the top module of each add-on that the
preferences list, and calls its hooks.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import TracebackType
from typing import TYPE_CHECKING

import bpy
from bpy.app import handlers

from ..data.hooks import Hooks

if TYPE_CHECKING:
    from .gltf_file import Json

_TOP = __name__.rsplit(".", 4)[0]
_pending = ExitStack()  # Undoes the export that is running.
_is_paused = False
_is_listed_by_us = False


@contextmanager
def paused() -> Iterator[None]:
    """For Export Model, which has put its own materials on."""
    global _is_paused
    _is_paused = True
    try:
        yield
    finally:
        _is_paused = False


class ExportExtension:
    is_critical = True  # An error of ours stops the export, which would have the wrong colors.

    def pre_export_hook(self, settings: "Json") -> None:
        from ..data.temporary import Temporary
        from .plain_export import bake_for_gltf

        if _is_paused:
            return
        _undo()
        with Temporary() as temporary:
            if bake_for_gltf(temporary, settings):
                temporary.enter_context(_undoing_on_error())
                _pending.push(temporary.pop_all())

    def post_export_hook(self, settings: "Json") -> None:
        _undo()


def _undo(*_: object) -> None:
    _pending.close()


@contextmanager
def _undoing_on_error() -> Iterator[None]:
    """The exporter calls no hook after an error or Ctrl-C, but Blender hands those to Python's."""
    before, scene = sys.excepthook, bpy.context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe

    def on_error(
        kind: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        _undo()
        scene.frame_set(frame, subframe=subframe)
        before(kind, error, traceback)

    sys.excepthook = on_error
    try:
        yield
    finally:
        sys.excepthook = before


def is_served() -> bool:
    """Whether the exporter will find us."""
    return _TOP in bpy.context.preferences.addons


def _list_as_add_on(*_: object) -> None:
    """For the Python package. Not in a window, which would save the entry and then miss it."""
    global _is_listed_by_us
    preferences = bpy.context.preferences
    if bpy.app.background and not is_served():
        was_dirty = preferences.is_dirty
        preferences.addons.new().module = _TOP
        preferences.is_dirty, _is_listed_by_us = was_dirty, True


_HOOKS = Hooks(
    # Another add-on may call the exporter's code itself and catch its error. These undo the swap.
    (_undo, handlers.save_pre, handlers.load_pre, handlers.undo_pre),
    # Loading the factory settings empties the list of add-ons.
    (_list_as_add_on, handlers.load_post),
)


def register() -> None:
    _HOOKS.add()
    _list_as_add_on()


def unregister() -> None:
    global _is_listed_by_us
    _undo()
    _HOOKS.remove()
    preferences = bpy.context.preferences
    if _is_listed_by_us and is_served():
        was_dirty = preferences.is_dirty
        preferences.addons.remove(preferences.addons[_TOP])
        preferences.is_dirty = was_dirty
    _is_listed_by_us = False
