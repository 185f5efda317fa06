"""Runs inside Blender: installs the zip, then advances the scenario one step per timer tick."""

import json
import runpy
import sys
import traceback
from pathlib import Path

import bpy

INPUTS = Path(__file__).parent
sys.path.insert(0, str(INPUTS))

from driver import PACKAGE, Driver  # noqa: E402

PAUSE = 0.1
job = json.loads((INPUTS / "job.json").read_text())
ui = Driver(INPUTS.parent, Path(job["assets"]))
errors = []


def collect(*exception):
    """Errors in drawing code, handlers and timers never reach the script or the exit status."""
    errors.append(exception[1])
    traceback.print_exception(*exception)


def steps():
    bpy.ops.extensions.package_install_files(
        filepath=job["package"], repo="user_default", enable_on_install=True
    )
    assert PACKAGE in bpy.context.preferences.addons, "the zip did not install and enable"
    yield
    scenario = runpy.run_path(job["script"])[job["function"]]
    result = yield from scenario(ui, **job["arguments"])
    yield  # one more redraw, for errors in what the last step changed
    (INPUTS / "result.json").write_text(json.dumps(result))


def tick(running=steps()):
    try:
        if not errors:
            pause = next(running)
            return PAUSE if pause is None else pause
    except StopIteration:
        pass
    except Exception:
        collect(*sys.exc_info())
    try:
        if errors:
            ui.screenshot("failure")
    finally:
        sys.exit(1 if errors else 0)


sys.excepthook = collect
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.view.smooth_view = 0
bpy.app.timers.register(tick, first_interval=0.5, persistent=True)
