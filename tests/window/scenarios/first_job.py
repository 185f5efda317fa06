"""The README's steps with the mouse and the keyboard, on a model with a long list of swatches."""

import json
import struct
from pathlib import Path

import bpy

LOOKS = {"Ember": (10, -45), "Forest": (-50, 25), "Night": (50, 25)}  # From the wheel's middle.
HEIGHT = 1000  # Of the window that the main job must fit.


def _stack(ui):
    saved = ui.module("addon.blender.data.saved")
    material = saved.live_of(bpy.context.object.active_material)
    return ui.module("addon.blender.material.stack").Stack(material)


def _colorways(ui):
    return ui.module("addon.blender.material.colorways").Colorways.of(_stack(ui).material)


def _is_baked(ui):
    return bpy.context.object.active_material != _stack(ui).material


def _browser(ui):
    return next((area for area in ui.window.screen.areas if area.type == "FILE_BROWSER"), None)


def _variants(path):
    data = path.read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    return [each["name"] for each in document["extensions"]["KHR_materials_variants"]["variants"]]


def _actions(ui):
    """Each is a click, a drag, a key, or a word with its Enter."""
    yield ui.press("N")
    yield ui.open_tab()  # One click, on a tab whose place Blender does not tell.
    yield ui.click_on("find_colors")
    path = _stack(ui).layers[0].socket("swaps_0").path_from_id("default_value")
    for k, (name, (right, up)) in enumerate(LOOKS.items()):
        yield ui.click_on("add_colorway", columns=(0.84,) if k else (0.5,), start=420)
        yield ui.type(f"{name}\n")
        assert _colorways(ui).active_name == name
        yield ui.click_on(path, columns=(0.22,), start=45)
        yield _turn_wheel(ui, right, up)
    ui.screenshot("colorways")
    yield ui.click_on("export_model", upward=True, start=135)
    yield _confirm_export(ui)


def _turn_wheel(ui, right, up):
    x, y = ui.mouse
    yield 0.3
    yield from ui.drag((x + 60, y - 110), (x + 60 + right, y - 110 + up), steps=2)
    for below in (300, 380, 440, 500):  # The picker closes when the pointer leaves it.
        yield from ui.hover((x + 180, y - below), pause=0.02)


def _confirm_export(ui):
    yield from ui.until(lambda: _browser(ui))
    yield 0.3
    area = _browser(ui)
    area.spaces.active.params.directory = bytes(Path.cwd())  # In place of the home folder.
    yield 0.3
    yield from ui.click((area.x + area.width - 60, area.y + 20))
    yield from ui.until(lambda: not _browser(ui) and list(Path().glob("*.glb")))


def steps(ui, model):
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    # Or each move over the sidebar would draw the model again, which is slow in software.
    bpy.context.preferences.system.use_region_overlap = False
    with ui.inside():
        bpy.ops.object.delete()
        bpy.ops.import_scene.gltf(filepath=model)
        bpy.ops.view3d.view_selected()
        bpy.ops.ed.undo_push()
    yield from ui.hover((ui.region().x + 200, ui.region().y + 200))
    count = 0
    for action in _actions(ui):
        yield from action
        count += 1
    assert _variants(next(Path().glob("*.glb"))) == ["Original", *LOOKS]
    layer = _stack(ui).layers[0]
    looks = _colorways(ui).variants(layer).values()
    assert len({look.values["swaps"][0].color for look in looks}) == len(looks)

    assert ui.window.height <= HEIGHT and len(layer.swatches) >= 16
    yield 0.3
    yield from ui.find("line_sheet", columns=(0.7,), upward=True)  # The last of the main job.
    yield from _select_a_part(ui)
    yield from _bake_and_choose_another(ui)
    return count


def _select_a_part(ui):
    layer = _stack(ui).layers[0]
    index = next(k for k, swatch in enumerate(layer.swatches) if swatch.is_part)
    x, y = yield from ui.find(f"follow_paint(index={index},", columns=(0.16,), start=45)
    yield from ui.click((x + 110, y))
    assert ui.module("addon.blender.edit.parts").selected_swatch(layer) == layer.swatches[index].id


def _bake_and_choose_another(ui):
    yield from ui.click_on("colorway.bake(", columns=(0.2,), upward=True)
    yield from ui.until(lambda: _is_baked(ui))
    yield 0.5
    bake = bpy.context.object.active_material
    assert ui.module("addon.ui.baked_colorway").baked_name(bake) == "Night"
    ui.screenshot("baked")
    x, y = yield from ui.find("colorway_baked_row", start=120)
    yield from ui.click((x, y - 21))  # The second row.
    assert not _is_baked(ui) and _colorways(ui).active_name == "Ember"
    yield from ui.press("Z", ctrl=True)
    assert _is_baked(ui) and _colorways(ui).active_name == "Night"
