"""Models made of unit squares along X, which have parts that are easy to name."""

import bpy
import numpy as np
import scenes
from colorway.addon.blender.edit import eyedropper, parts, swatches
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway_scenes import GREEN, RED, update
from mathutils import Vector


def atlas(*colors):
    """A material whose texture has a cell of 16 × 16 texels for each color."""
    cells = [scenes.solid(bytes.fromhex(color[1:]), (16, 16)) for color in colors]
    obj, _ = scenes.textured_quad(np.hstack(cells))
    material = obj.active_material
    bpy.data.meshes.remove(obj.data)
    return material


def tiles(material, cells, count, x=0, first_size=0.5):
    """Each square shows one of the texture's `count` cells. The second lies far below."""
    corners, uv = [], []
    for k, cell in enumerate(cells):
        size = 0.5 if k else first_size
        for a, b in ((0, 0), (1, 0), (1, 1), (0, 1)):
            corners.append((k + a * 0.8, b * 0.6 * 1.7**k, -8 * (k == 1)))
            uv += [(cell + 0.5 + (a - 0.5) * size) / count, 0.5 + (b - 0.5) * size]
    mesh = bpy.data.meshes.new("Tiles")
    mesh.from_pydata(corners, [], np.arange(len(corners)).reshape(-1, 4).tolist())
    mesh.uv_layers.new().uv.foreach_set("vector", uv)
    mesh.materials.append(material)
    obj = bpy.data.objects.new("Tiles", mesh)
    bpy.context.scene.collection.objects.link(obj)
    obj.location.x = x
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    update()
    return obj


def three_cells():
    """Red, red and green, each on texels of its own."""
    return tiles(atlas(RED, RED, GREEN), (0, 1, 2), 3)


def one_cell_twice():
    """Red, red and green, where the first has one texel from the middle of the second."""
    return tiles(atlas(RED, GREEN), (0, 0, 1), 2, first_size=0)


def hit(x, y=0.5):
    return eyedropper.surface_hit(bpy.context, Vector((x, y, 5)), Vector((0, 0, -1)))


def click(x, mode="select", y=0.5):
    stack, place = hit(x, y)
    return parts.click(stack, bpy.context.selected_objects, place, mode)


def recolor(obj, id, color):
    Stack(obj.active_material).layers[-1].socket(f"swaps_{id}").default_value = from_hex(color)
    update()


def remove_swatch(stack, id):
    (layer,) = stack.layers
    swatches.remove_swatch(stack.material, layer, [k.id for k in layer.swatches].index(id))
