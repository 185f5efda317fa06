"""The Generate dialog, the library's search, and the panels that start closed."""

import bpy

CODES = "Ember #e4572e\nHarbor #172a46\nMoss #4f7a3a"


def from_the_library(ui):
    with ui.inside():
        bpy.ops.colorway.find_colors()
        bpy.ops.colorway.paste_library(codes=CODES)
    material = bpy.data.objects["Cube"].active_material
    (layer,) = ui.module("addon.blender.material.stack").Stack(material).layers
    ui.open_panel("library")
    ui.open_panel("choices")
    yield from ui.open_tab()
    with ui.inside():
        bpy.ops.colorway.show_guesses()
    assert ui.module("addon.blender.edit.coverages").remembered(layer)

    yield from ui.hover((ui.region().x + 300, ui.region().y + 300))
    with ui.inside():
        bpy.ops.colorway.generate("INVOKE_DEFAULT", count=3)
    yield 0.3
    yield from ui.press("RET")
    colorways = ui.module("addon.blender.material.colorways").Colorways
    yield from ui.until(lambda: colorways.of(material))
    assert set(colorways.of(material).names) == {"Original", "Ember", "Harbor", "Moss"}

    wanted = "Moss" if layer.swatches[0].new_name != "Moss" else "Ember"
    with ui.inside():
        bpy.ops.colorway.pick_from_library("INVOKE_DEFAULT", index=0)
    yield 0.3
    yield from ui.type(f"{wanted.lower()}\n")
    yield from ui.until(lambda: layer.swatches[0].new_name == wanted, 10)
    ui.screenshot("library")
