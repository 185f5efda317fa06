"""Has Blender call our functions: when something happens, or after a pause."""

from collections.abc import Callable

import bpy

Callback = Callable[..., None]


class Hooks:
    """Functions, each followed by the lists of handlers or listeners that it belongs in."""

    def __init__(self, *entries: tuple[Callback, *tuple[list[Callback], ...]]) -> None:
        self._pairs = [(function, each) for function, *lists in entries for each in lists]

    def add(self, first: bool = False) -> None:
        for function, handlers in self._pairs:
            # Otherwise Blender drops it when a file is opened.
            handlers.insert(0 if first else len(handlers), bpy.app.handlers.persistent(function))

    def remove(self) -> None:
        for function, handlers in self._pairs:
            handlers.remove(function)


def after_pause(work: Callable[[], float | None], seconds: float) -> None:
    """Asking again before then starts the pause anew."""
    cancel(work)
    bpy.app.timers.register(work, first_interval=seconds)


def cancel(work: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(work):
        bpy.app.timers.unregister(work)
