"""File > Export > glTF gets baked materials. It would take the source or a palette for the color.

The exporter calls `glTF2_pre_export_callback` and `glTF2_post_export_callback` in the top module of
each add-on that the preferences list.
"""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.app.handlers import persistent

_TOP = __name__.rsplit(".", 4)[0]
_pending = ExitStack()  # Undoes the export that is running.
_is_listed_by_us = False


def before_export(settings: dict[str, Any]) -> None:
    after_export()
    from ..data.temporary import Temporary
    from .plain_export import bake_for_export

    with Temporary() as temporary:
        if bake_for_export(temporary, settings):
            _undo_on_failure(temporary)
            _pending.push(temporary.pop_all())


@persistent  # type: ignore[untyped-decorator]
def after_export(*_: Any) -> None:
    _pending.close()


def _undo_on_failure(temporary: Any) -> None:
    """The exporter skips the second callback if its work raises, so that step is wrapped once.

    Should a later exporter lack that step, saving or the next export still undoes everything.
    """
    module = sys.modules.get("io_scene_gltf2.blender.exp.export")
    work: Callable[[Any], Any] | None = getattr(module, "__export", None)
    if work is None:
        return

    def guarded(settings: Any) -> Any:
        try:
            return work(settings)
        except BaseException:
            after_export()
            raise

    temporary.set(module, "__export", guarded)


@persistent  # type: ignore[untyped-decorator]
def _list_as_add_on(*_: Any) -> None:
    """For the Python package. Not in a window, which would save the entry and then miss it."""
    global _is_listed_by_us
    preferences: Any = bpy.context.preferences
    if bpy.app.background and _TOP not in preferences.addons:
        preferences.addons.new().module = _TOP
        _is_listed_by_us = True


def _hooks() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    undoing = (handlers.save_pre, handlers.load_pre, handlers.undo_pre)
    # Loading the factory settings empties the list of add-ons.
    return [*((each, after_export) for each in undoing), (handlers.load_post, _list_as_add_on)]


def register() -> None:
    for hooks, function in _hooks():
        hooks.append(function)
    _list_as_add_on()


def unregister() -> None:
    global _is_listed_by_us
    after_export()
    for hooks, function in _hooks():
        hooks.remove(function)
    preferences: Any = bpy.context.preferences
    if _is_listed_by_us and _TOP in preferences.addons:
        preferences.addons.remove(preferences.addons[_TOP])
    _is_listed_by_us = False
