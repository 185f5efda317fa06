"""Render All and Save Line Sheet: through the file browser, beside the window, and canceled."""

from pathlib import Path

import bpy


def _browser():
    windows = bpy.context.window_manager.windows
    found = ((w, area) for w in windows for area in w.screen.areas if area.type == "FILE_BROWSER")
    return next(found, None)


def start(ui, operator, name, **settings):
    yield from ui.hover((ui.area().x + 400, ui.area().y + 600))
    with ui.inside():
        operator("INVOKE_DEFAULT", **settings)
    yield from ui.until(_browser)
    yield 0.5
    window, area = _browser()
    area.spaces.active.params.directory = bytes(Path.cwd())
    yield 0.3
    ui.screenshot(name)
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.file.execute()
    yield from ui.until(lambda: bpy.app.is_job_running("RENDER"))


def finished(ui):
    yield from ui.until(lambda: not ui.window.modal_operators, timeout=240)


def steps(ui):
    preferences, data = bpy.context.preferences, bpy.data
    preferences.view.filebrowser_display_type = "SCREEN"
    with ui.inside():
        bpy.ops.colorway.find_colors()
        bpy.ops.colorway.generate_colorways(how="hues", count=2)
    listed = data.objects["Cube"].active_material.colorway.record.colorway_list

    def state():
        blocks = (*data.scenes, *data.objects, *data.worlds, *data.cameras, *data.images)
        return blocks, listed.active, preferences.view.render_display_type, ui.window.scene

    before = state()
    yield from start(ui, bpy.ops.colorway.render_all, "render_all", size=64, samples=16)
    yield from ui.press("ESC")
    yield from finished(ui)
    assert state() == before and not list(Path.cwd().glob("*Cube*"))
    assert not list(Path.cwd().glob(".colorway*"))

    yield from start(ui, bpy.ops.colorway.line_sheet, "line_sheet", size=48, samples=2)
    yield from finished(ui)
    assert state() == before
    assert Path("Cube.html").read_text("utf-8").count("<img") == len(listed.colorways) > 1
