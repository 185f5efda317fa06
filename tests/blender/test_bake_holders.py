"""A bake keeps its live material, and renders have nothing to do with that."""

import bpy
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.methods.registry import METHODS
from colorway_scenes import select

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


@pytest.fixture
def baked():
    obj, live = scenes.textured_quad(scenes.solid((200, 200, 200)))
    editing.add_layer([live], METHODS["tint"].layer({"color": (1, 0, 0, 1)}))
    select(obj)
    ops.bake()
    return obj, live


def evaluated():
    return {block.original for block in bpy.context.evaluated_depsgraph_get().ids}


def test_a_render_gets_the_bake_and_neither_the_live_material_nor_its_texture(baked):
    obj, live = baked
    assert obj.active_material.colorway.live == live
    assert obj.active_material in evaluated()
    assert evaluated().isdisjoint([live, scenes.image_node(live).image, *bpy.data.node_groups])


def test_keyframes_that_the_live_material_gets_later_still_play(baked):
    _, live = baked
    socket = Stack(live).layers[0].socket("strength")
    for frame in (1, 11):
        socket.default_value = frame // 11
        socket.keyframe_insert("default_value", frame=frame)
    bpy.context.scene.frame_set(6)
    assert socket.default_value == pytest.approx(0.5)
    for _ in range(2):  # That is no edit to the bake, which so gives way to the next.
        ops.bake()
    assert len(bpy.data.materials) == 2


def test_a_driver_in_the_live_material_goes_on(baked):
    obj, live = baked
    socket = Stack(live).layers[0].socket("strength")
    driver = socket.driver_add("default_value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = obj, "location.x"
    ops.bake()
    obj.location.x = 0.25
    bpy.context.view_layer.update()
    assert socket.default_value == pytest.approx(0.25)


def test_baking_again_adds_nothing(baked):
    before = scenes.census()
    ops.bake()
    assert scenes.census() == before and len(bpy.data.texts) == 1


def test_the_live_material_survives_purging_and_saving_twice(baked, tmp_path):
    for _ in range(2):
        bpy.data.orphans_purge(do_recursive=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    select(obj := bpy.data.objects["Quad"])
    ops.back_to_live()
    assert obj.active_material.name == "Paint" and len(Stack(obj.active_material).layers) == 1


@pytest.mark.parametrize("link", [False, True])
def test_it_comes_along_into_another_file_and_brings_no_object(baked, tmp_path, link):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    scenes.reset()
    bring = bpy.ops.wm.link if link else bpy.ops.wm.append
    bring(directory=str(tmp_path / "a.blend" / "Object"), filename="Quad")
    assert bpy.data.objects.keys() == ["Quad"]
    obj = bpy.data.objects[0]
    assert len(Stack(obj.active_material.colorway.live).layers) == 1


def test_nothing_holds_a_live_material_once_its_bake_is_gone(baked):
    obj, _ = baked
    bpy.data.batch_remove([obj.active_material, scenes.image_node(obj.active_material).image])
    bpy.data.orphans_purge(do_recursive=True)
    assert not bpy.data.texts and "Paint" not in bpy.data.materials


def test_a_copy_of_a_bake_leads_back_too_and_a_deleted_live_material_is_none(baked):
    obj, live = baked
    assert obj.active_material.copy().colorway.live == live
    bpy.data.materials.remove(live)
    assert obj.active_material.colorway.live is None


def test_a_bake_that_points_straight_to_its_live_material_is_replaced(baked):
    obj, live = baked
    obj.active_material.colorway.live = live
    live.colorway["live"] = {}  # What Blender stores for a pointer that was only ever read.
    for block in (obj.active_material, scenes.image_node(obj.active_material).image):
        block["colorway_of"] = live
    before = scenes.census()
    ops.bake()
    assert scenes.census() == before and live not in evaluated()
