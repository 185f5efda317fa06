"""File > Export: our entry, the warning in the exporters without a hook, and a hook's thread."""

import threading
from pathlib import Path

import bpy


def _browser():
    windows = bpy.context.window_manager.windows
    found = ((w, area) for w in windows for area in w.screen.areas if area.type == "FILE_BROWSER")
    return next(found, None)


def _dialog(ui, operator, name, finish):
    with ui.inside():
        operator("INVOKE_DEFAULT")
    yield from ui.until(_browser)
    yield 1.5
    window, area = _browser()
    area.spaces.active.params.directory = bytes(Path.cwd())
    yield 0.5
    ui.screenshot(name)
    with bpy.context.temp_override(window=window, area=area):
        finish()
    yield from ui.until(lambda: not _browser())
    yield 0.5


def steps(ui):
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    live = bpy.data.objects["Cube"].active_material
    tint = ui.module("addon.methods.registry").METHODS["tint"]
    ui.module("addon.blender.edit.editing").add_layer([live], tint.layer({"color": (1, 0, 0, 1)}))
    yield from ui.hover((ui.area().x + 400, ui.area().y + 600))
    with ui.inside():
        bpy.ops.wm.call_menu(name="TOPBAR_MT_file_export")
    yield 0.5
    ui.screenshot("menu")
    yield from ui.press("ESC")
    yield from _dialog(ui, bpy.ops.colorway.export_model, "export_model", bpy.ops.file.execute)
    assert Path("Cube.glb").read_bytes().startswith(b"glTF")

    module, said = ui.module("addon.ui.file_export"), []
    paragraph = module.paragraph
    module.paragraph = lambda *args: (said.append(args[2]), paragraph(*args))
    for name, operator in (("fbx", bpy.ops.export_scene.fbx), ("obj", bpy.ops.wm.obj_export)):
        yield from _dialog(ui, operator, name, bpy.ops.file.cancel)
        assert "'Material' will lose its color" in said[0] and "Export Model" in said[0]
        said.clear()
    yield from _dialog(ui, bpy.ops.export_scene.gltf, "gltf", bpy.ops.file.execute)
    assert not said and bpy.data.objects["Cube"].active_material == live

    ui.area("PROPERTIES").spaces.active.context = "COLLECTION"
    bpy.ops.collection.exporter_add(name="IO_FH_obj")
    yield from ui.until(lambda: said, timeout=10)
    ui.screenshot("collection")

    ran_in = []
    hand_over = ui.module("addon.blender.export.usd_hook").on_main_thread
    job = threading.Thread(
        target=hand_over, args=[lambda: ran_in.append(threading.current_thread())]
    )
    job.start()
    yield from ui.until(lambda: not job.is_alive())
    assert ran_in == [threading.main_thread()]
