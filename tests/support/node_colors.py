"""Materials whose color only Cycles can work out, and layers to put on them."""

import bpy
import scenes
from colorway.addon.blender.bake import cycles
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.color.ramp import Ramp
from colorway.addon.methods.registry import METHODS
from models import (
    PRIMARIES,
    assert_alike,
    bake,
    node,
    paint,
    picture,
)

NEUTRAL = METHODS["tint"].layer()
RED = METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)})
ATLAS = METHODS["gradient_atlas"].layer(
    {"ramps": tuple(Ramp.even([(*color, 1.0)] * 2) for color in PRIMARIES.values())}
)
WARM = METHODS["tint"].layer({"color": (1.0, 0.6, 0.3, 1.0)})


def color_group(make):
    """A node group whose output is `make(tree, its color input)`."""
    tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Color", in_out=side, socket_type="NodeSocketColor")
    given, result = (tree.nodes.new(kind) for kind in ("NodeGroupInput", "NodeGroupOutput"))
    plug(make(tree, given.outputs[0]), [result.inputs[0]])
    return tree


def through(owner, tree, color=None):
    return node(owner, "Group", color, node_tree=tree).outputs[0]


def noisy(name="Paint"):
    """Smooth, and nowhere dark."""
    material = scenes.new_material(name=name)
    noise = node(material, "TexNoise")
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 1.5, 0
    paint(material, noise.outputs["Color"])
    return material


def baked_node(material):
    return feed(scenes.principled(material).inputs["Base Color"]).node


def assert_bakes_as_it_looks(objects, most=2, but=0.01, size=256):
    live = picture()
    baked = bake(objects, size=size)
    assert_alike(live, picture(), most, but)
    return baked


def counted_passes(monkeypatch):
    """A list that grows by one with each of Cycles' bakes."""
    counted, run = [], cycles.CyclesBaker.bake
    monkeypatch.setattr(cycles.CyclesBaker, "bake", lambda *args: counted.append(1) or run(*args))
    return counted
