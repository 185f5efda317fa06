"""The Solid preview on objects: their meshes, instances, holes and colorways."""

import bpy
import numpy as np
import previews
import pytest
import scenes
from cases import SIDE
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.preview import (
    scene_index,
)
from colorway.addon.blender.preview.views import Showing
from colorway.addon.color.colors import from_bytes
from colorway.addon.color.pixels import convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import recolor
from preview_cases import BLUE, GREEN, RED, WARM, WHITE, colors_across, opaque_probe, stacked, tint
from previews import drawn_scene

pytestmark = [pytest.mark.usefixtures("blender"), pytest.mark.gpu]

SIZE = (SIDE, SIDE)


def test_a_scene_without_stacks_is_never_gone_through(monkeypatch):
    obj = scenes.new_quad(scenes.new_material())
    monkeypatch.setattr(
        scene_index, "_materials", lambda obj: pytest.fail("an object was looked at")
    )
    obj.location.x = 1
    assert scene_index.of(bpy.context.evaluated_depsgraph_get()).instances == []


def test_moving_objects_costs_no_new_index():
    obj, _, _ = stacked(scenes.solid(WHITE), tint(RED))
    other = scenes.new_quad(at=(1, 0))
    previews.start_gpu()
    found = scene_index.of(bpy.context.evaluated_depsgraph_get())
    obj.location.x, other.location.x = 1, 0
    assert colors_across(2) == [[0] * 4, RED]
    assert scene_index.of(bpy.context.evaluated_depsgraph_get()) is found


def test_hiding_showing_and_deleting():
    obj, material, _ = stacked(scenes.solid(WHITE), tint(RED))
    scenes.new_quad(material, at=(1, 0))
    for frame, obj.hide_viewport in ((1, True), (2, False), (3, True)):
        obj.keyframe_insert("hide_viewport", frame=frame)
    for frame, expected in ((1, [0] * 4), (2, RED), (3, [0] * 4), (2, RED)):
        bpy.context.scene.frame_set(frame)
        assert colors_across(2) == [expected, RED]
    bpy.data.objects.remove(obj)
    assert colors_across(2) == [[0] * 4, RED]
    bpy.data.materials.remove(material)
    assert colors_across(2) == [[0] * 4] * 2


def test_geometry_nodes_instances():
    obj, _, _ = stacked(scenes.solid(WHITE), tint(RED))
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"
    start, scatter, end = map(tree.nodes.new, kinds)
    plug(start.outputs[0], [scatter.inputs["Points"], scatter.inputs["Instance"]])
    plug(scatter.outputs[0], [end.inputs[0]])
    assert colors_across(3) == [RED, [0] * 4, [0] * 4]
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    assert colors_across(3) == [RED, RED, [0] * 4]
    scatter.inputs["Scale"].default_value = 2, 1, 1
    assert colors_across(3) == [RED] * 3


def test_the_first_layer_and_the_last_removal_are_noticed():
    _, material = scenes.textured_quad(scenes.solid(WHITE))
    assert colors_across(1) == [[0] * 4]
    editing.add_layer([material], tint(RED))
    assert colors_across(1) == [RED]
    editing.remove_stack(material)
    assert colors_across(1) == [[0] * 4]


@pytest.mark.parametrize("extension", ["REPEAT", "EXTEND", "MIRROR", "CLIP"])
def test_uv_map_mapping_and_extension_are_those_of_a_render(extension):
    obj, material, _ = stacked(opaque_probe())
    second = obj.data.uv_layers.new(name="Second")
    second.uv.foreach_set("vector", [0, 1, 0, 0, 1, 0, 1, 1])
    nodes, texture = material.node_tree.nodes, scenes.image_node(material)
    uv, mapping = nodes.new("ShaderNodeUVMap"), nodes.new("ShaderNodeMapping")
    uv.uv_map, texture.extension, texture.interpolation = "Second", extension, "Closest"
    mapping.inputs["Location"].default_value = 0.25, 0.5, 0
    plug(uv.outputs[0], [mapping.inputs[0]])
    plug(mapping.outputs[0], [texture.inputs[0]])
    drawn = drawn_scene(*SIZE)
    with scenes.Showing([material]):
        rendered = convert(scenes.render(*SIZE), np.uint8)
    assert scenes.gap(drawn[..., :3], rendered[..., :3]) <= 1


def test_colors_blend_between_texels_and_indices_do_not():
    pixels = np.array([[(80, 0, 0, 255), (250, 0, 0, 255)]], np.uint8)
    _, material, layer = stacked(pixels, tint(WHITE))
    assert len(np.unique(drawn_scene(16, 1)[0], axis=0)) == 8
    editing.remove_layer(material, layer)
    palette = from_bytes([RED, GREEN, BLUE, WHITE])
    editing.add_layer([material], METHODS["indexed"].layer({"palette": palette}))
    assert drawn_scene(16, 1)[0].tolist() == [GREEN] * 8 + [WHITE] * 8


def test_modifiers_shape_keys_and_edit_mode():
    obj, _, _ = stacked(scenes.solid(WHITE), tint(RED))
    nothing = [0] * 4
    assert colors_across(3) == [RED, nothing, nothing]
    obj.modifiers.new("Array", "ARRAY")
    assert colors_across(3) == [RED, RED, nothing]
    obj.shape_key_add()
    key = obj.shape_key_add()
    for point in key.data:
        point.co.x += 1
    for frame, key.value in ((1, 0), (5, 1)):
        key.keyframe_insert("value", frame=frame)
    for frame, expected in ((1, [RED, RED, nothing]), (5, [nothing, RED, RED])):
        bpy.context.scene.frame_set(frame)
        assert colors_across(3) == expected
    obj.modifiers.clear()
    bpy.ops.object.mode_set(mode="EDIT")
    assert colors_across(3) == [RED, nothing, nothing]
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.hide()
    assert colors_across(3) == [nothing] * 3


def test_holes_only_where_the_material_uses_alpha():
    _, material, _ = stacked(np.array([[WHITE, (255, 255, 255, 0)]], np.uint8), tint(RED))
    behind = scenes.new_quad(scenes.new_material())
    behind.location.z, behind.active_material.diffuse_color = -1, (0, 0, 1, 1)
    assert drawn_scene(2, 1)[0].tolist() == [RED, RED]
    alpha = scenes.principled(material).inputs["Alpha"]
    plug(scenes.image_node(material).outputs["Alpha"], [alpha])
    assert drawn_scene(2, 1)[0].tolist() == [RED, BLUE]
    opacity = material.node_tree.nodes.new("ShaderNodeTexImage")
    opacity.image = scenes.user_image(np.array([[(0, 0, 0, 255), WHITE]], np.uint8))
    plug(opacity.outputs["Color"], [alpha])
    assert drawn_scene(2, 1)[0].tolist() == [BLUE, RED]


def team_quads(count):
    obj, material, _ = stacked(scenes.solid(WHITE), tint(RED))
    colorways = Colorways.shared_by([material])
    for name, color in (("Red", RED), ("Green", GREEN), ("Blue", BLUE)):
        colorways.add(name, lambda layer, color=color: {"color": from_bytes([color])[0]})
    return [obj, *(scenes.new_quad(material, at=(k, 0)) for k in range(1, count))], colorways


def rendered_across(material, count):
    with scenes.Showing([material]):
        return convert(scenes.render(count, 1, count), np.uint8)[0].tolist()


def test_each_object_shows_its_assigned_colorway():
    objects, colorways = team_quads(3)
    objects[0]["colorway"], objects[2]["colorway"] = 3, 2
    assert colors_across(3) == [RED] * 3
    colorways.data.per_object = "assigned"
    assert colors_across(3) == [BLUE, RED, GREEN]


def test_objects_and_instances_pick_the_random_colorway_of_a_render():
    objects, colorways = team_quads(4)
    colorways.data.per_object = "random"
    group = bpy.data.collections.new("Group")
    group.objects.link(objects[0])
    for k in range(4, 10):
        empty = bpy.data.objects.new("Instance", None)
        empty.instance_type, empty.instance_collection, empty.location.x = "COLLECTION", group, k
        bpy.context.scene.collection.objects.link(empty)
    drawn = colors_across(10)
    assert len({tuple(color) for color in drawn[4:]}) > 1
    assert drawn == rendered_across(objects[0].active_material, 10)


@pytest.mark.parametrize("index_from", ["object", "face"])
def test_atlas_indices(index_from):
    ramps = tuple(Ramp.even(from_bytes([color])) for color in (RED, GREEN, BLUE))
    layer = METHODS["gradient_atlas"].layer({"ramps": ramps, "index_from": index_from})
    obj, material, _ = stacked(scenes.solid(WHITE), layer)
    for each, index in ((obj, 2), (scenes.new_quad(material, at=(1, 0)), 1)):
        if index_from == "object":
            each["gradient"] = index
        else:
            each.data.attributes.new("gradient", "INT", "FACE").data[0].value = index
        each.update_tag()
    assert colors_across(2) == [BLUE, GREEN]


def test_an_edit_reaches_the_materials_that_share_the_layer():
    quads = [scenes.new_quad(scenes.new_material(), at=(k, 0)) for k in (0, 1)]
    layer = METHODS["blend"].layer({"mode": "overwrite", "color": (1, 0, 0, 1)})
    first, _ = editing.add_layer([quad.active_material for quad in quads], layer)
    assert colors_across(2) == [RED, RED]
    first.socket("color").default_value = 0, 0, 1, 1
    assert colors_across(2) == [BLUE, BLUE]


def test_a_bake_shows_its_texture_and_has_the_original_as_its_before():
    obj, material, _ = stacked(opaque_probe())
    bpy.ops.colorway.bake()
    assert obj.active_material != material
    assert scenes.gap(drawn_scene(*SIZE), recolor(opaque_probe(), [WARM])) <= 1
    assert scenes.gap(drawn_scene(*SIZE, showing=Showing(before=True)), opaque_probe()) <= 1
