"""Meshes that have vertex colors and no material, as generated and scanned ones come."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon import limits
from colorway.addon.blender.material.stack import Stack
from colorway.addon.cli import main
from colorway.addon.color.colors import to_bytes
from materials import BLUE, GREEN, RED, linear

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


def bare(color, slots=0):
    bpy.ops.mesh.primitive_plane_add()
    obj = bpy.context.object
    colors = obj.data.color_attributes.new("Scan", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", np.tile(linear(color), 4))
    for _ in range(slots):
        obj.data.materials.append(None)
    return obj


def picks(obj):
    swaps = Stack(obj.active_material).layers[0].read().values["swaps"]
    return sorted(map(tuple, to_bytes([old for old, _ in swaps])[:, :3].tolist()))


def test_find_colors_takes_all_selected_meshes_and_no_other():
    other, red, green = bare(BLUE), bare(RED, slots=2), bare(GREEN)
    red.select_set(True)
    for _ in range(2):
        assert ops.find_colors() == {"FINISHED"}
        assert scenes.gap(picks(red), sorted([RED, GREEN])) <= 1 and picks(green) == picks(red)
    assert list(red.data.materials) == [red.active_material] * 2
    assert not other.material_slots and len(bpy.data.materials) == 2


@pytest.mark.parametrize("add", [lambda: ops.add_layer(method="tint"), lambda: ops.add_look()])
def test_a_layer_goes_on_the_active_mesh(add):
    other, obj = bare(BLUE), bare(RED)
    other.select_set(True)
    assert add() == {"FINISHED"}
    stack = Stack(obj.active_material)
    assert stack.layers and stack.source.attribute == "Scan"
    assert not other.material_slots


@pytest.mark.parametrize("slots", [0, 2])
def test_a_refusal_leaves_the_mesh_bare(slots, monkeypatch):
    obj = bare(RED, slots)
    before = scenes.census()
    monkeypatch.setattr(limits, "LAYERS", 0)
    with pytest.raises(RuntimeError, match="the limit"):
        ops.find_colors()
    assert scenes.census() == before
    assert [slot.material for slot in obj.material_slots] == [None] * slots


@pytest.mark.parametrize("command, out", [("attach", "out.blend"), ("bake", "out.glb")])
def test_commands_recolor_them(command, out, tmp_path):
    bare(RED)
    model, out = str(tmp_path / "scan.blend"), str(tmp_path / out)
    bpy.ops.wm.save_as_mainfile(filepath=model)
    swap = f"#{bytes(RED).hex()}=#{bytes(BLUE).hex()}"
    assert main([command, model, "--swap", swap, "-o", out]) == 0
    scenes.reset()
    (bpy.ops.wm.open_mainfile if command == "attach" else bpy.ops.import_scene.gltf)(filepath=out)
    obj = next(obj for obj in bpy.data.objects if obj.type == "MESH")
    assert scenes.gap(shown(obj), BLUE) <= 2


def shown(obj):
    """The base color of a plane, rendered as emission."""
    obj.location = 0.5, 0.5, 0
    stack = Stack(obj.active_material)
    inputs = stack.shader.inputs
    stack.tree.links.new(inputs["Base Color"].links[0].from_socket, inputs["Emission Color"])
    inputs["Emission Strength"].default_value = 1
    return to_bytes([scenes.render(4, 4)[2, 2]])[0, :3]
