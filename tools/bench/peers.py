"""What an artist would do without Colorway: the fewest nodes that recolor, baked by Cycles.

Our own nodes are heavier than these, and timing Cycles on them would flatter us.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import (
    NodeSocket,
    NodeTree,
    ShaderNodeEmission,
    ShaderNodeMixRGB,
    ShaderNodeTexImage,
    ShaderNodeValToRGB,
)
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import new_node, plug
from colorway.addon.color.pixels import Pixels

from .measure import best, textured_plane


class CyclesTimes(NamedTuple):
    baking: float
    with_file: float
    file_size: int


def ramp_bake(pixels: Pixels, folder: Path, mask: Pixels | None = None) -> CyclesTimes:
    """Of a Color Ramp, mixed in by the mask if there is one. It empties the open file."""

    def nodes(tree: NodeTree, color: NodeSocket) -> NodeSocket:
        ramp = new_node(tree, ShaderNodeValToRGB)
        ramp.color_ramp.elements.new(0.5).color = 0.8, 0.1, 0.1, 1
        plug(color, ramp.inputs[:1])
        return ramp.outputs[0] if mask is None else _mixed(tree, mask, color, ramp.outputs[0])

    return _bake(pixels, len(pixels), folder, nodes)


def mix_bake(pixels: Pixels, mask: Pixels, folder: Path) -> CyclesTimes:
    """Of a plain color that the mask mixes in, at the mask's size. It empties the open file."""
    return _bake(pixels, len(mask), folder, lambda tree, color: _mixed(tree, mask, color, None))


def _mixed(tree: NodeTree, mask: Pixels, under: NodeSocket, over: NodeSocket | None) -> NodeSocket:
    mix, shares = new_node(tree, ShaderNodeMixRGB), new_node(tree, ShaderNodeTexImage)
    shares.image = images.new_image("mask", mask, raw=True)
    for output, socket in zip((shares.outputs[0], under, over), mix.inputs, strict=True):
        plug(output, [socket])
    return mix.outputs[0]


def _bake(
    pixels: Pixels, side: int, folder: Path, nodes: Callable[[NodeTree, NodeSocket], NodeSocket]
) -> CyclesTimes:
    """An emission bake at one sample, on a plane: the quickest that fills a whole texture."""
    tree, scene = textured_plane(pixels).node_tree, bpy.context.scene
    (source,) = (node for node in tree.nodes if isinstance(node, ShaderNodeTexImage))
    emission, target = new_node(tree, ShaderNodeEmission), new_node(tree, ShaderNodeTexImage)
    plug(nodes(tree, source.outputs[0]), emission.inputs[:1])
    plug(emission.outputs[0], [tree.get_output_node("ALL").inputs["Surface"]])
    image = bpy.data.images.new("baked", side, side, float_buffer=source.image.is_float)
    target.image, target.select, tree.nodes.active = image, True, target
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    baking = best(lambda: bpy.ops.object.bake(type="EMIT", margin=16), runs=2, enough=3)
    file = folder / "cycles.png"
    saving = best(lambda: image.save(filepath=str(file), save_copy=True), enough=1)
    return CyclesTimes(baking, baking + saving, file.stat().st_size)
