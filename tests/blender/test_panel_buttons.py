"""Choosing a colorway after a bake, and the check of color vision."""

from types import SimpleNamespace

import bpy
import pytest
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.ui import baked_colorway
from colorway.addon.ui.preview_confusions import CheckColorVision
from scenes import new_material

ops = bpy.ops.colorway
TEAMS = {"Red": "c8502a", "Green": "6f8a2a", "Blue": "102080"}


@pytest.fixture
def live(blender):
    bpy.ops.mesh.primitive_cube_add()
    material = new_material()
    bpy.context.object.data.materials.append(material)
    ops.find_colors()
    for name, code in TEAMS.items():
        ops.add_colorway(name=name)
        Stack(material).layers[0].socket("swaps_0").colorway_hex = code
    return material


def test_the_list_shows_the_baked_colorway_and_another_goes_back(live):
    manager, cube = bpy.context.window_manager, bpy.context.object
    ops.bake()
    bake = cube.active_material
    Colorways.of(live).switch(0)  # As from another object, which is still live.
    assert baked_colorway.baked_name(bake) == "Blue" and manager.colorway_baked_row == 2
    manager.colorway_baked_row = 2
    with pytest.raises(RuntimeError, match="no colorway 'Pink'"):
        ops.back_to_live(colorway="Pink")
    assert cube.active_material == bake
    ops.back_to_live(colorway="Green")
    assert cube.active_material == live and Colorways.of(live).active_name == "Green"


def test_a_bake_of_a_removed_colorway_has_no_row(live):
    ops.bake()
    Colorways.of(live).remove(2)
    assert bpy.context.window_manager.colorway_baked_row == -1


def test_the_check_names_the_pair_that_looks_alike(live):
    report = CheckColorVision.run(SimpleNamespace(), bpy.context)
    assert report == "Hard to tell apart: Red and Green (deutan)"
