"""A bake finds its live material again."""

import bpy
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.methods.registry import METHODS

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


def red_quad():
    obj, live = scenes.textured_quad(scenes.solid((255, 255, 255)))
    (layer,) = editing.add_layer([live], METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)}))
    return obj, live, layer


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


def test_baking_again_at_another_frame_follows_the_keyframes():
    obj, _, layer = red_quad()
    for frame, color in ((1, (1, 0, 0, 1)), (9, (0, 0, 1, 1))):
        layer.socket("color").default_value = color
        layer.socket("color").keyframe_insert("default_value", frame=frame)
    for frame, wanted in ((1, [255, 0, 0, 255]), (9, [0, 0, 255, 255])):
        bpy.context.scene.frame_set(frame)
        ops.bake()
        assert scenes.baked_pixels(obj.active_material)[0, 0].tolist() == wanted
