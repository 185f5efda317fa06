"""Shows that the zip works, and that the harness can click and does notice errors."""

import bpy


def installed(ui):
    import isal.isal_zlib
    import PIL.Image

    yield from ui.open_tab()
    sidebar = ui.screenshot("tab", ui.region(kind="UI"))
    assert sidebar.std() > 5, "the screenshot is blank"
    return [module.__file__ for module in (ui.module("addon.ui"), PIL.Image, isal.isal_zlib)]


def _show_panel(ui, draw):
    settings = {"bl_space_type": "VIEW_3D", "bl_region_type": "UI", "bl_category": "Probe"}
    members = {"bl_label": "Probe", "draw": lambda self, context: draw(self.layout), **settings}
    bpy.utils.register_class(type("PROBE_PT_panel", (bpy.types.Panel,), members))
    yield from ui.open_tab("Probe")


def simulated_input(ui):
    cube = bpy.data.objects["Cube"]

    def draw(layout):
        layout.prop(cube, "name")
        layout.prop(cube, "location", index=0)
        layout.operator("object.shade_smooth")

    yield from _show_panel(ui, draw)
    yield from ui.click_on("object.shade_smooth")
    assert cube.data.polygons[0].use_smooth
    x, y = yield from ui.find("location")
    yield from ui.drag((x, y), (x + 60, y))
    assert cube.location.x > 0
    yield from ui.click_on("name")
    yield from ui.type("Red Team\n")
    assert cube.name == "Red Team"


def error_in_draw(ui):
    yield from _show_panel(ui, lambda layout: 1 / 0)


def wrong_property(ui):
    yield from _show_panel(ui, lambda layout: layout.prop(bpy.context.scene, "no_such_name"))
