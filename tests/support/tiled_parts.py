"""Tiles in a row that all lie on one palette, so that only their faces can tell parts apart."""

import bpy
import numpy as np
import scenes
from colorway.addon.blender.edit import parts
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_bytes

RED, GRAY, BLUE, GREEN = (
    [200, 40, 30, 255],
    [90, 90, 90, 255],
    [0, 80, 255, 255],
    [20, 160, 60, 255],
)
CELLS = {"Roof": 0.25, "Door": 0.25, "Wall": 0.75}
COLUMNS = 2 * len(CELLS)  # Each tile has a gap after it.


def add_tiles():
    """Red, red and gray, after Find Colors. Returns their stack."""
    palette = np.hstack([scenes.solid(color, (8, 8)) for color in (RED, GRAY)])
    material = scenes.new_material(scenes.user_image(palette))
    for k, (name, u) in enumerate(CELLS.items()):
        obj = scenes.new_quad(material, name, at=(2 * k, 0))
        obj.scale.y = 1 + k
        obj.data.uv_layers[0].uv.foreach_set("vector", [u, 0.5] * 4)
    bpy.context.view_layer.update()
    bpy.ops.colorway.find_colors()
    return Stack(material)


def click(name, **settings):
    bpy.ops.colorway.pick_part(point=(2 * list(CELLS).index(name) + 0.5, 0.5, 0), **settings)


def click_door():
    """The two red tiles are one thing, until the other is taken away."""
    click("Door")
    click("Roof", mode="remove")


def swatches(layer):
    return layer.read().values["swaps"]


def selected(layer):
    return next(k for k in swatches(layer) if k.id == parts.selected_swatch(layer))


def red_paint(layer):
    return next(k for k in swatches(layer) if not k.is_part and k.pick[0] > 0.5)


def paint(layer, swatch, color):
    layer.socket(f"swaps_{swatch.id}").default_value = from_bytes([color])[0]
    bpy.context.view_layer.update()
