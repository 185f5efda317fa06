"""An artist's whole job, done with the mouse and the keyboard."""

from importlib import import_module

import bpy
import numpy as np
from driver import PACKAGE


def _material():
    saved = import_module(f"{PACKAGE}.addon.blender.data.saved")
    return saved.live_of(bpy.context.object.active_material)


def _layers(ui):
    return ui.module("addon.blender.material.stack").Stack(_material()).layers


def _names():
    record = _material().colorway.record
    return record.colorway_list.colorways.keys() if record else []


def _is_baked():
    return bpy.context.object.active_material != _material()


def _model(ui, name):
    """The middle of the viewport, clear of the sidebar and the overlays' text."""
    yield 0.5
    view = ui.screenshot(name, ui.region())
    return view[150:-50, 300:-350].astype(int)


def _changed(before, after):
    return (np.abs(before - after).max(axis=2) > 12).mean()


def _shortcut(ui, key, **modifiers):
    region = ui.region()
    yield from ui.hover((region.x + 200, region.y + 200))
    yield from ui.press(key, **modifiers)
    yield 0.3


def _change_swatch(ui):
    path = _layers(ui)[0].socket("swaps_0").path_from_id("default_value")
    x, y = yield from ui.find(path, columns=(0.22,))
    yield from ui.click((x, y))
    yield 0.5
    # The picker opens with its wheel under the swatch.
    yield from ui.drag((x + 70, y - 110), (x + 20, y - 90))
    yield from ui.click((x, 10))  # A click outside confirms it.


def _drag_stop(ui, ramp):
    x, y = yield from ui.find("color_ramp", columns=(0.3,))
    while ui.hovered().endswith(("color_mode", "interpolation")):
        y -= 10
        yield from ui.move((x, y))
    sidebar = ui.region(kind="UI")
    left, width = sidebar.x + 16, sidebar.width - 55
    start = left + width * ramp.elements[-2].position
    yield from ui.drag((start, y - 4), (start - width * 0.15, y - 4))


def whole_job(ui):
    bpy.context.preferences.view.smooth_view = 0
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    ui.module("addon.demo.model").add_model(bpy.context)
    with ui.inside():
        bpy.ops.view3d.view_selected()
        bpy.ops.ed.undo_push()
    yield from ui.open_tab()

    yield from ui.click_on("find_colors")
    found = yield from _model(ui, "found")
    assert sum(not swatch.is_part for swatch in _layers(ui)[0].swatches) == 5

    yield from _change_swatch(ui)
    recolored = yield from _model(ui, "swatch")
    assert _changed(found, recolored) > 0.02
    yield from _shortcut(ui, "Z", ctrl=True)
    assert _changed(found, (yield from _model(ui, "swatch-undone"))) < 0.001
    yield from _shortcut(ui, "Z", ctrl=True, shift=True)

    with ui.inside():
        bpy.ops.colorway.add_layer(True, method="gradient")
    mapped = yield from _model(ui, "gradient")
    layer = _layers(ui)[1]
    table = layer.data.tables[0].image.pixels[:]
    yield from _drag_stop(
        ui, ui.module("addon.blender.material.ramp_widgets").widget(layer.tree, "ramp").color_ramp
    )
    dragged = yield from _model(ui, "dragged")
    assert _changed(mapped, dragged) > 0.01 and layer.data.tables[0].image.pixels[:] != table
    yield from _shortcut(ui, "Z", ctrl=True)
    assert _layers(ui)[1].data.tables[0].image.pixels[:] == table
    yield from _shortcut(ui, "Z", ctrl=True, shift=True)

    with ui.inside():
        bpy.ops.colorway.select_layer(True, index=0)
    yield 0.5
    yield from ui.click_on("add_colorway", start=350)
    yield from ui.type("\n")
    assert _names() == ["Original", "Colorway"]

    yield 0.5
    yield from ui.click_on("colorway.bake(", columns=(0.2,), upward=True)
    yield from ui.until(_is_baked)
    assert _changed(dragged, (yield from _model(ui, "baked"))) < 0.01
    yield from _shortcut(ui, "Z", ctrl=True)
    assert not _is_baked() and not any("Baked" in m.name for m in bpy.data.materials)
    yield from _shortcut(ui, "Z", ctrl=True, shift=True)
    assert _is_baked()

    path = str(ui.folder / "job.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    yield 0.5
    package = ui.module("addon").__name__.removesuffix(".addon")
    bpy.ops.preferences.addon_disable(module=package)
    yield 0.3
    bpy.ops.preferences.addon_enable(module=package)
    yield 0.3
    yield from ui.open_tab()
    yield from ui.click_on("back_to_live")
    assert not _is_baked()
    assert _changed(dragged, (yield from _model(ui, "reopened"))) < 0.01


def every_panel(ui):
    """Draws each method's settings and every menu, in all three editors."""
    with ui.inside():
        bpy.ops.colorway.load_demo()
    for editor in ("NODE_EDITOR", "IMAGE_EDITOR"):
        yield from ui.split(editor, 0.33)
    ui.area("NODE_EDITOR").ui_type = "ShaderNodeTree"
    ui.area("IMAGE_EDITOR").spaces.active.image = (
        ui.module("addon.blender.material.stack").Stack(_material()).image
    )
    for cls in ui.module("addon.ui.base").classes:
        if "DEFAULT_CLOSED" in getattr(cls, "bl_options", ()):
            cls.bl_options = set()
    package = ui.module("addon.ui")
    package.unregister()
    package.register()
    for editor in ("VIEW_3D", "NODE_EDITOR", "IMAGE_EDITOR"):
        yield from ui.open_tab(area=editor)
    ui.screenshot("editors")
    for method in ui.module("addon.methods.registry").METHODS:
        with ui.inside():
            bpy.ops.colorway.add_layer(method=method)
        yield
        yield from _open_menus(ui, _layers(ui)[-1])
        with ui.inside():
            bpy.ops.colorway.remove_layer()
    for menu in ("stack", "colorways", "add_node"):
        yield from _open_menu(ui, f"COLORWAY_MT_{menu}")
    with ui.inside():
        bpy.ops.wm.call_panel(name="COLORWAY_PT_gallery")
    yield 0.5
    ui.screenshot("gallery")
    yield from ui.press("ESC")

    with ui.inside("NODE_EDITOR"):
        bpy.ops.colorway.add_node(method="gradient")
    yield 0.5
    ui.screenshot("loose-node")
    assert len(_layers(ui)) == 1 and _material().node_tree.nodes.active.label == "Gradient Map"


def _open_menus(ui, layer):
    menus = {"gradient_atlas": ("ramp", "ramps"), "palettize": ("palette", "palette")}
    if layer.method.id in menus:
        menu, param = menus[layer.method.id]
        yield from _open_menu(ui, f"COLORWAY_MT_{menu}", colorway_param=param)
    if layer.method.id == "regions":
        with ui.inside():
            bpy.ops.colorway.select_swatch(index=len(layer.swatches) - 1)
        yield from _open_menu(ui, "COLORWAY_MT_swatch", colorway_swatch=layer.settings.swaps[0])


def _open_menu(ui, name, **members):
    def draw(menu, context):
        for key, value in members.items():
            kind = "string" if isinstance(value, str) else "pointer"
            getattr(menu.layout, f"context_{kind}_set")(key, value)
        menu.layout.menu_contents(name)

    with ui.inside():
        bpy.context.window_manager.popup_menu(draw)
    yield
    yield from ui.press("ESC")


def picking_and_canceling(ui):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with ui.inside():
        bpy.ops.colorway.load_demo()
        bpy.ops.view3d.view_selected()
        bpy.ops.colorway.add_layer(method="replace")
        _layers(ui)[1].socket("from").default_value = 0, 0, 0, 1
    yield 1
    region = ui.region()
    with ui.inside():
        bpy.ops.colorway.pick_color("INVOKE_DEFAULT", param="from")
    yield from ui.click((region.x + region.width / 2, region.y + region.height / 2))
    assert max(_layers(ui)[1].socket("from").default_value[:3]) > 0.02

    settings = bpy.context.scene.colorway_bake
    settings.to, settings.folder, settings.size = "folder", str(ui.folder / "out"), 3000
    with ui.inside():
        assert bpy.ops.colorway.bake_all("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield 0.05
    yield from ui.press("ESC")
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert not (ui.folder / "out").exists()

    settings.size = 16
    (ui.folder / "out").mkdir()
    mine = ui.folder / "out" / "rocket_Classic.png"
    mine.write_bytes(b"mine")
    with ui.inside():
        assert bpy.ops.colorway.bake_all("INVOKE_DEFAULT") == {"CANCELLED"}
    yield 0.5
    ui.screenshot("asking")
    assert mine.read_bytes() == b"mine"
    yield from ui.press("R")
    others = [mine.with_name(f"rocket_{name}.png") for name in ("Lagoon", "Midnight", "Bumblebee")]
    yield from ui.until(lambda: all(path.exists() for path in others), 20)


def _press(ui, operator, **fields):
    """With an undo step, as a button has."""
    with ui.inside():
        operator("EXEC_DEFAULT", True, **fields)
    yield


def _red_cube(ui):
    tree = _material().node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Red", 64, 64)
    texture.image.generated_color = 0.8, 0.1, 0.1, 1
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    yield from _press(ui, bpy.ops.colorway.find_colors)


def undo_in_edit_mode(ui):
    yield from _red_cube(ui)
    for name in "XY":
        yield from _press(ui, bpy.ops.colorway.add_colorway, name=name)
    yield from _press(ui, bpy.ops.object.mode_set, mode="EDIT")
    yield from _press(ui, bpy.ops.mesh.select_all, action="DESELECT")
    _layers(ui)[0].socket("swaps_0").default_value = 0, 0, 1, 1
    yield
    yield from _press(ui, bpy.ops.colorway.remove_colorway)
    assert _names() == ["X"]
    yield from _shortcut(ui, "Z", ctrl=True)
    assert _names() == ["X", "Y"] and bpy.context.mode == "EDIT_MESH"
    assert _layers(ui)[0].socket("swaps_0").default_value[:] == (0, 0, 1, 1)
    yield from _shortcut(ui, "Z", ctrl=True, shift=True)
    assert _names() == ["X"]
    yield from _press(ui, bpy.ops.colorway.remove_stack)
    yield from _shortcut(ui, "Z", ctrl=True)
    assert _names() == ["X"] and len(_layers(ui)) == 1


def the_first_stroke_on_a_limit_shows(ui):
    yield from _red_cube(ui)
    yield from _press(ui, bpy.ops.colorway.paint_limit)
    yield 1
    region = ui.region()
    x, y = region.x + region.width // 2, region.y + region.height // 2
    yield from ui.drag((x - 20, y), (x + 20, y), steps=2)
    yield 0.5
    assert max(_layers(ui)[0].settings.limit.pixels[:][::4]) > 0.9


def the_eye_of_one_colorway(ui):
    yield from _red_cube(ui)
    _layers(ui)[0].socket("swaps_0").default_value = 0, 0, 1, 1
    yield from _press(ui, bpy.ops.colorway.add_colorway)
    yield from _press(ui, bpy.ops.colorway.assign_colorway)
    ui.open_panel("layers")
    yield from ui.open_tab()
    eye = yield from ui.find("mute", columns=(0.1, 0.14), start=150)
    yield from ui.click(eye)
    yield 0.5
    ui.screenshot("off")
    assert _layers(ui)[0].socket("strength").default_value == 0
    yield from ui.click(eye)
    yield 0.5
    assert _layers(ui)[0].socket("strength").default_value == 1
