"""Baking a colorway with a finish, against Cycles mixing a plain color into the same two maps."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import (
    Material,
    ShaderNodeSeparateColor,
    ShaderNodeTexImage,
)
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import new_node, plug
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import Pixels

from .art import painted_mask, texture
from .measure import best, head, ms, row, textured_plane, versus
from .peers import mix_bake

_MANY = 8
_ORM = "occlusionRougnessMetalness.jpg"  # Beside the shoe's color, and spelled so.


def finish_bakes(options: Namespace, folder: Path) -> None:
    head("Color", "Packed map", "Cycles, two bakes and PNGs", "Bake", f"Bake All, mean of {_MANY}")
    for side in options.sizes:
        color, mask = texture("photo", side, options.photo), painted_mask(side)
        orms = [texture("photo", side // k, options.photo.with_name(_ORM)) for k in (1, 2)]
        # That keeps no detail, and is the least that nodes can do to change one part of a map.
        cycles = [mix_bake(each, mask, folder) for each in (color, orms[0])]
        theirs = sum(k.with_file for k in cycles)
        for orm in orms:
            _add_packed_map(material := textured_plane(color), orm)
            _give_finish(material)
            one = best(bpy.ops.colorway.bake, runs=5)
            _add_colorways(material)
            each_of_many = best(bpy.ops.colorway.bake_all) / _MANY
            sizes = (f"{len(each)}²" for each in (color, orm))
            row(*sizes, ms(theirs), versus(one, theirs), versus(each_of_many, theirs))


def _add_packed_map(material: Material, pixels: Pixels) -> None:
    stack = Stack(material)
    node, planes = (
        new_node(stack.tree, ShaderNodeTexImage),
        new_node(stack.tree, ShaderNodeSeparateColor),
    )
    node.image = images.new_image("orm", pixels, raw=True)
    plug(node.outputs["Color"], planes.inputs)
    plug(planes.outputs["Green"], [stack.shader.inputs["Roughness"]])
    plug(planes.outputs["Blue"], [stack.shader.inputs["Metallic"]])


def _give_finish(material: Material) -> None:
    """The main paint becomes matte red, and the second gold."""
    with quiet():
        bpy.ops.colorway.find_colors()
    layer = Stack(material).layers[0]
    main, second, *others = layer.read().values["swaps"]
    matte = replace(main, new=from_hex("#c83232"), roughness=0.75, metallic=0.0)
    gold = replace(second, new=from_hex("#ffe39d"), roughness=0.2, metallic=1.0)
    editing.set_values(material, layer, {"swaps": (matte, gold, *others)})


def _add_colorways(material: Material) -> None:
    """Each has another color and another roughness, so that no two share a map."""
    layer = Stack(material).layers[0]
    main, *others = layer.read().values["swaps"]
    shares = [(k + 1) / (_MANY + 1) for k in range(_MANY)]
    looks = [replace(main, new=(k, 0.2, 1 - k), roughness=k) for k in shares]
    Colorways.shared_by([material]).add_all(
        [(f"Look {k}", {layer: {"swaps": (look, *others)}}) for k, look in enumerate(looks)]
    )
