"""The Finish menu, and what the Solid preview makes of it, on a red and a gray ball."""

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

BALLS = {"Red": (-1.2, (0.6, 0.02, 0.02, 1)), "Gray": (1.2, (0.3, 0.3, 0.3, 1))}


def _add_balls():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    for name, (x, color) in BALLS.items():
        bpy.ops.mesh.primitive_uv_sphere_add(location=(x, x / 2, 0), radius=1 + (x < 0) / 5)
        bpy.ops.object.shade_smooth()
        material = bpy.data.materials.new(name)
        material.node_tree.nodes["Principled BSDF"].inputs[0].default_value = color
        bpy.context.object.name = name
        bpy.context.object.data.materials.append(material)
    bpy.data.objects["Red"].select_set(True)


def _swatches(ui):
    stack = ui.module("addon.blender.material.stack").Stack(bpy.data.materials["Red"])
    return stack.read()[0].values["swaps"]


def _ball(ui, picture, name):
    region = ui.region()
    x, y = location_3d_to_region_2d(region, region.data, bpy.data.objects[name].location)
    x, y = round(region.x + x), round(region.y + y)
    return picture[-y - 30 : -y + 30, x - 30 : x + 30].reshape(-1, 3).astype(int)


def choosing(ui):
    with ui.inside():
        _add_balls()
        bpy.ops.colorway.find_colors()
        bpy.ops.colorway.select_swatch(index=0)
        bpy.ops.ed.undo_push()
    ui.area().spaces.active.overlay.show_overlays = False
    yield from ui.open_tab()
    x, y = yield from ui.find("colorway_hex", columns=(0.2,))  # The menu is beside it.
    yield from ui.click((x + 80, y))
    yield 0.5
    ui.screenshot("menu")
    yield from ui.press("ESC")
    seen = {}
    for finish in ("matte", "gloss", "gold"):
        with ui.inside():
            bpy.ops.colorway.set_finish("EXEC_DEFAULT", True, finish=finish)
        yield 0.4
        picture = ui.screenshot(finish)
        seen[finish] = [_ball(ui, picture, name) for name in BALLS]
    assert seen["gloss"][0][:, 1].max() > seen["matte"][0][:, 1].max() + 40
    red, green, blue = np.median(seen["gold"][0], axis=0)
    assert red > green > blue + 20
    assert np.array_equal(seen["gold"][1], seen["matte"][1])
    with ui.inside():
        bpy.ops.ed.undo()
    yield 0.3
    assert _swatches(ui)[0].finish == (0.12, 0, 0)


def dragging(ui):
    """A swatch is edited in one material. Returns what Blender then evaluates for the other."""

    def socket(material):
        return next(k for k in material.node_tree.nodes if k.type == "GROUP").inputs["Paint 1"]

    def evaluated():
        other = bpy.data.materials["Gray"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        return [round(each, 3) for each in socket(other).default_value]

    with ui.inside():
        _add_balls()
        bpy.ops.colorway.find_colors()
    yield 0.5
    for green in (0.25, 0.5, 0.75):
        socket(bpy.data.materials["Red"]).default_value = 0, green, 0, 1
        yield
    yield from ui.until(lambda: evaluated()[1] == 0.75)
    return evaluated()
