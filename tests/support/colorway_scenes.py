"""Red squares with swatches and colorways, made with the panel's own buttons."""

import bpy
import numpy as np
import scenes
from colorway.addon.blender.material.colorways import Colorways, own_stacks
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex, to_hex

ops = bpy.ops.colorway
RED, GREEN, BLUE, YELLOW = "#c82828", "#28b43c", "#2846c8", "#e6c828"


def stripes(*colors):
    """The first is the widest, so that swatches come in this order."""
    rows = (bytes.fromhex(color[1:]) for color in colors)
    return np.hstack([scenes.solid(row, (16, 32 - 6 * k)) for k, row in enumerate(rows)])


def square(x=0, colors=(RED,)):
    obj, _ = scenes.textured_quad(stripes(*colors))
    obj.location.x = x
    return obj


def select(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def update():
    bpy.context.view_layer.update()


def layer(obj):
    return Stack(obj.active_material).layers[0]


def paint(obj, color, row=0):
    layer(obj).socket(f"swaps_{row}").default_value = from_hex(color)
    update()


def listed(obj):
    return Colorways.of(obj.active_material)


def switch(obj, name):
    listed(obj).data.active = listed(obj).names.index(name)
    update()


def green_and_blue(*objects):
    """Gives the objects one swatch and two colorways, of which Blue is active."""
    select(*objects)
    ops.find_colors()
    for name, color in (("Green", GREEN), ("Blue", BLUE)):
        ops.add_colorway(name=name)
        paint(objects[0], color)
    return objects[0]


def swatches(obj):
    """Each colorway's own swatch colors."""
    stacks = own_stacks(obj.active_material, [layer(obj)])
    return {name: [to_hex(new) for _, new in k.values["swaps"]] for name, (k,) in stacks.items()}


def rendered(columns=1, across=0.1):
    """What Cycles shows at a point of each unit square along X."""
    with scenes.Showing({k.material for obj in bpy.data.objects for k in obj.material_slots}):
        row = scenes.render(columns * 5, 5, columns)[2, int(across * 5) :: 5]
    return [to_hex(color) for color in row]
