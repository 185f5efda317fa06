"""A bake finds its live material again, and renders do not prepare that material."""

import bpy
import pytest
import scenes
from colorway.addon.blender.data import owned
from colorway.addon.blender.data.saved import live_of
from colorway.addon.blender.edit import editing
from colorway.addon.methods.registry import METHODS

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


def red_quad():
    obj, live = scenes.textured_quad(scenes.solid((255, 255, 255)))
    (layer,) = editing.add_layer([live], METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)}))
    return obj, live, layer


def evaluated_materials():
    blocks = bpy.context.evaluated_depsgraph_get().ids
    return [block.name for block in blocks if isinstance(block, bpy.types.Material)]


def test_only_the_bake_is_evaluated_and_baking_again_adds_nothing():
    obj, live, _ = red_quad()
    for _ in range(2):
        ops.bake()
        assert evaluated_materials() == ["Paint Baked"] and live_of(obj.active_material) == live
    assert (len(bpy.data.materials), len(bpy.data.metaballs)) == (2, 1)
    ops.back_to_live()
    bpy.data.batch_remove([*owned.images(owned.BAKED), bpy.data.materials["Paint Baked"]])
    owned.sweep()
    assert not bpy.data.metaballs and live.users == 1


def test_the_way_back_survives_renaming_purging_save_as_and_appending(tmp_path):
    obj, live, _ = red_quad()
    ops.bake()
    live.name, obj.active_material.name = "Renamed", "Mine"
    bpy.data.orphans_purge(do_recursive=True)
    for name in ("first.blend", "second.blend"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / name))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / name))
    scenes.reset()
    scenes.new_material(name="Renamed")
    bpy.ops.wm.append(directory=f"{tmp_path / 'second.blend'}/Object/", filename="Quad")
    obj = bpy.context.view_layer.objects.active = bpy.data.objects["Quad"]
    ops.back_to_live()
    assert obj.active_material.name == "Renamed.001"
    ops.bake()
    assert scenes.baked_pixels(obj.active_material)[0, 0].tolist() == [255, 0, 0, 255]


def test_a_bake_that_points_straight_at_its_live_material_is_replaced():
    obj, live, _ = red_quad()
    ops.bake()
    obj.active_material.colorway.live = live
    for block in (obj.active_material, *owned.images(owned.BAKED)):
        block["colorway_of"] = live
    owned.sweep()
    ops.bake()
    assert evaluated_materials() == ["Paint Baked"] and len(list(owned.images(owned.BAKED))) == 1


def test_baking_again_at_another_frame_follows_the_keyframes():
    obj, _, layer = red_quad()
    for frame, color in ((1, (1, 0, 0, 1)), (9, (0, 0, 1, 1))):
        layer.socket("color").default_value = color
        layer.socket("color").keyframe_insert("default_value", frame=frame)
    for frame, wanted in ((1, [255, 0, 0, 255]), (9, [0, 0, 255, 255])):
        bpy.context.scene.frame_set(frame)
        ops.bake()
        assert scenes.baked_pixels(obj.active_material)[0, 0].tolist() == wanted
