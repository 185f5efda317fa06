"""File > Export > USD gets baked materials. Blender calls these hooks once the stage is filled."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol

import bpy
from bpy.types import Depsgraph, Material

if TYPE_CHECKING:
    from pxr import Usd, UsdShade

_PATIENCE = 60  # Seconds. Blender may be waiting for the export to end, as it does when it quits.
_written: dict[str, Material] = {}  # By their path on the stage that is being filled.
_classes: list[type] = []


class ExportContext(Protocol):
    def get_stage(self) -> "Usd.Stage": ...
    def get_depsgraph(self) -> Depsgraph: ...


class _Hook:
    bl_idname, bl_label = "colorway", "Colorway"
    bl_description = "Exports materials with their layers baked in"

    @staticmethod
    def on_material_export(_: object, material: Material, written: "UsdShade.Material") -> bool:
        _written[str(written.GetPath())] = material.original
        return True

    @staticmethod
    def on_export(context: ExportContext) -> bool:
        from . import usd

        stage, graph, written = context.get_stage(), context.get_depsgraph(), dict(_written)
        _written.clear()
        on_main_thread(lambda: usd.finish(stage, graph, written))
        return True


def on_main_thread(work: Callable[[], None]) -> None:
    """From the menu, USD is exported in a thread of its own, which must not change the scene."""
    if threading.current_thread() is threading.main_thread():
        work()
        return
    result: Future[None] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                work()
                result.set_result(None)
            except Exception as error:
                result.set_exception(error)

    bpy.app.timers.register(run)
    try:
        result.result(_PATIENCE)
    except TimeoutError:
        result.cancel()  # This does nothing once the work has begun.
        result.result()


def has_usd() -> bool:
    """Some builds of Blender lack it."""
    return bool(getattr(bpy.app.build_options, "usd"))  # noqa: B009


def register() -> None:
    if has_usd():
        # As a Python module, Blender aborts if it has a hook and cannot import its own `pxr`.
        bpy.utils.expose_bundled_modules()
        _classes.append(type("COLORWAY_USD_bakes", (_Hook, bpy.types.USDHook), {}))
        bpy.utils.register_class(_classes[-1])


def unregister() -> None:
    while _classes:
        bpy.utils.unregister_class(_classes.pop())
