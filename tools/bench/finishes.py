"""Baking a colorway with a finish, against Cycles baking the same two maps."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import (
    Material,
    NodeSocket,
    ShaderNodeMixRGB,
    ShaderNodeSeparateColor,
    ShaderNodeTexImage,
)
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, new_node, plug, remove_unused
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import Pixels

from .art import texture
from .measure import best, cycles_bake, head, ms, row, textured_plane, versus

_ORM = "occlusionRougnessMetalness.jpg"  # Beside the shoe's color, and spelled so.


def finish_bakes(options: Namespace, folder: Path) -> None:
    head("Color", "Packed map", "Cycles, two bakes", "Bake operator", "Cycles with its two PNGs")
    for side in (side for side in options.sizes if side <= 2048):
        for divisor in (1, 2):
            color = texture("photo", side, options.photo)
            orm = texture("photo", side // divisor, options.photo.with_name(_ORM))
            material = textured_plane(color)
            baking, saving = _cycles_times(material, _add_packed_map(material, orm), side, folder)
            _give_finish(material)
            ours = best(bpy.ops.colorway.bake)
            sizes = (f"{len(each)}²" for each in (color, orm))
            row(*sizes, ms(baking), versus(ours, baking), versus(ours, saving))


def _add_packed_map(material: Material, pixels: Pixels) -> NodeSocket:
    stack = Stack(material)
    node, planes = (
        new_node(stack.tree, ShaderNodeTexImage),
        new_node(stack.tree, ShaderNodeSeparateColor),
    )
    node.image = images.new_image("orm", pixels, raw=True)
    plug(node.outputs["Color"], planes.inputs)
    plug(planes.outputs["Green"], [stack.shader.inputs["Roughness"]])
    plug(planes.outputs["Blue"], [stack.shader.inputs["Metallic"]])
    return node.outputs["Color"]


def _cycles_times(
    material: Material, packed: NodeSocket, side: int, folder: Path
) -> tuple[float, float]:
    """Without and with saving. Each map is mixed with a plain color by a ready mask.

    That keeps no detail, and is the least that nodes can do to change one part of a map.
    """
    baking = saving = 0.0
    tree = Stack(material).tree
    mix, mask = new_node(tree, ShaderNodeMixRGB), new_node(tree, ShaderNodeTexImage)
    mask.image = images.new_image("mask", texture("flat", side, folder), raw=True)
    plug(mask.outputs["Color"], mix.inputs[:1])
    with cycles_bake(material) as (bake, image):
        emission = next(node for node in tree.nodes if node.type == "EMISSION")
        outputs = feed(emission.inputs[0]), packed
        plug(mix.outputs[0], emission.inputs[:1])
        for output in outputs:
            plug(output, mix.inputs[1:2])
            baking += best(bake, runs=2)
            saving += best(lambda: image.save(filepath=str(folder / "map.png"), save_copy=True))
    remove_unused(tree, [mix, mask])
    return baking, baking + saving


def _give_finish(material: Material) -> None:
    """The main paint becomes matte red, and the second gold."""
    with quiet():
        bpy.ops.colorway.find_colors()
    layer = Stack(material).layers[0]
    main, second, *others = layer.read().values["swaps"]
    matte = replace(main, new=from_hex("#c83232"), roughness=0.75, metallic=0.0)
    gold = replace(second, new=from_hex("#ffe39d"), roughness=0.2, metallic=1.0)
    editing.set_values(material, layer, {"swaps": (matte, gold, *others)})
