"""A color that nodes make shows in Solid mode by itself, and follows their edits."""

import bpy
import numpy as np


def _share(ui, name, color):
    """Of the pixels on the cube, those in which one of red, green and blue stands out."""
    picture = ui.screenshot(name, ui.region()).astype(int)[..., :3]
    row, column = (length // 2 for length in picture.shape[:2])
    picture = picture[row - 40 : row + 40, column - 40 : column + 40]
    others = np.delete(picture, color, axis=2).max(axis=2)
    return float((picture[..., color] > others + 50).mean())


def steps(ui):
    tree = bpy.context.object.active_material.node_tree
    checker = tree.nodes.new("ShaderNodeTexChecker")
    checker.inputs["Color1"].default_value = 0.6, 0.02, 0.02, 1
    tree.links.new(checker.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    yield from ui.open_tab()
    with ui.inside():
        bpy.ops.colorway.find_colors()
    blocks = len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.materials)
    yield from ui.until(lambda: _share(ui, "red", 0) > 0.25)
    checker.inputs["Color1"].default_value = 0.02, 0.02, 0.6, 1
    yield from ui.until(lambda: _share(ui, "blue", 2) > 0.25)
    ui.screenshot("window")
    return blocks == (len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.materials))
