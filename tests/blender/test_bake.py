"""Baking in texture space, onto the model."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.data.slots import back_to_live
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.ramp import Ramp
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import recolor
from models import bake, new_cube, node, paint

pytestmark = pytest.mark.usefixtures("blender")

NEUTRAL = METHODS["tint"].layer()
RED = METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)})
HALF = METHODS["tint"].layer({"color": (0.5, 0.5, 0.5, 1.0)})
SUNSET = METHODS["gradient"].layer({"ramp": Ramp.even([from_hex("#201040"), from_hex("#ffc040")])})


def baked_with(pixels, layer, **image_settings):
    obj, material = scenes.textured_quad(pixels, **image_settings)
    editing.add_layer([material], layer)
    return obj, material, bake([obj])[0]


def test_neutral_stack_returns_the_source_bytes():
    _, _, baked = baked_with(probe_pixels(), NEUTRAL)
    assert np.array_equal(scenes.baked_pixels(baked), probe_pixels())


def test_gray_survives_three_rounds_of_bake_save_and_reload(tmp_path):
    scenes.textured_quad(scenes.solid((128, 128, 128), (1, 1)))
    for _ in range(3):
        obj = bpy.data.objects["Quad"]
        editing.add_layer([obj.active_material], NEUTRAL)
        image = feed(scenes.principled(bake([obj])[0]).inputs["Base Color"]).node.image
        obj.active_material = scenes.new_material(image)
        bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "gray.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "gray.blend"))
    assert scenes.baked_pixels(bpy.data.objects["Quad"].active_material).tolist() == [
        [[128, 128, 128, 255]]
    ]


def test_alpha_is_kept_and_does_not_darken():
    pixels = np.array([[[255, 0, 0, 0], [255, 0, 0, 128], [255, 0, 0, 255]]], np.uint8)
    _, live, baked = baked_with(pixels, HALF)
    # Half of linear 1 is byte 188.
    assert scenes.baked_pixels(baked).tolist() == [[[188, 0, 0, a] for a in (0, 128, 255)]]
    for shown in scenes.rendered_texels([live, baked], (1, 3)):
        assert shown[0, :, 0].tolist() == [188] * 3


def test_metal_bakes_its_color_and_keeps_its_other_maps():
    obj, material = scenes.textured_quad(scenes.solid((255, 0, 0)))
    shader = scenes.principled(material)
    shader.inputs["Metallic"].default_value = 1
    plug(scenes.image_node(material).outputs["Color"], [shader.inputs["Roughness"]])
    editing.add_layer([material], HALF)
    (baked,) = bake([obj])
    assert scenes.baked_pixels(baked)[0, 0].tolist() == [188, 0, 0, 255]
    assert scenes.baked_pixels(baked, "Roughness")[0, 0].tolist() == [255, 0, 0, 255]
    assert not any(node.type == "GROUP" for node in baked.node_tree.nodes)


def test_the_tag_of_an_8_bit_image_does_not_matter():
    _, live, baked = baked_with(probe_pixels(), SUNSET, color_space="Non-Color")
    expected = recolor(probe_pixels(), [SUNSET])
    assert np.array_equal(scenes.baked_pixels(baked), expected)
    assert scenes.gap(scenes.rendered_texels([live], (24, 24))[0][..., :3], expected[..., :3]) <= 1


def test_baking_again_replaces_the_bake_and_live_comes_back():
    obj, live, _ = baked_with(probe_pixels(), RED)
    before = scenes.census()
    editing.set_values(live, Stack(live).layers[0], HALF.values)
    (baked,) = bake([obj])
    assert scenes.census() == before
    assert obj.active_material == baked
    assert np.array_equal(scenes.baked_pixels(baked), recolor(probe_pixels(), [HALF]))
    back_to_live([obj])
    assert obj.active_material == live


def test_unsaved_paint_is_baked_and_the_source_stays():
    obj, material = scenes.textured_quad(scenes.solid((10, 20, 30), (1, 1)))
    image = scenes.image_node(material).image
    image.pixels = [1, 1, 1, 1]
    editing.add_layer([material], RED)
    assert scenes.baked_pixels(bake([obj])[0]).tolist() == [[[255, 0, 0, 255]]]
    assert image.is_dirty and image.pixels[:] == (1, 1, 1, 1)


def test_flat_color_stays_flat():
    obj = scenes.new_quad(scenes.new_material())
    scenes.principled(obj.active_material).inputs["Base Color"].default_value = 0.8, 0.4, 0.2, 1
    editing.add_layer([obj.active_material], HALF)
    socket = scenes.principled(bake([obj])[0]).inputs["Base Color"]
    assert not socket.is_linked and not bpy.data.images
    assert socket.default_value[:] == pytest.approx((0.4, 0.2, 0.1, 1))


def test_a_limit_turns_a_flat_color_into_a_texture():
    from colorway.addon.color.pixels import MemoryPicture

    mask = np.array([[[0, 0, 0, 255], [255] * 4]], np.uint8)
    obj = scenes.new_quad(scenes.new_material())
    scenes.principled(obj.active_material).inputs["Base Color"].default_value = 1, 1, 1, 1
    editing.add_layer([obj.active_material], RED.changed({"limit": MemoryPicture("mask", mask)}))
    assert scenes.baked_pixels(bake([obj])[0]).tolist() == [[[255] * 4, [255, 0, 0, 255]]]


def test_objects_that_were_not_chosen_keep_the_live_material():
    obj, live = scenes.textured_quad(probe_pixels())
    twin = obj.copy()
    bpy.context.scene.collection.objects.link(twin)
    editing.add_layer([live], RED)
    (baked,) = bake([obj])
    assert (obj.active_material, twin.active_material) == (baked, live)
    back_to_live([obj])
    assert obj.material_slots[0].link == "DATA" and obj.active_material == live


def test_materials_that_share_an_image_share_its_bake_only_if_it_is_the_same():
    image = scenes.user_image(probe_pixels())
    objects = [scenes.new_quad(scenes.new_material(image, name)) for name in "ABC"]
    for obj, layer in zip(objects, (RED, RED, HALF), strict=True):
        editing.add_layer([obj.active_material], layer)
    made = [scenes.image_node(material).image for material in bake(objects)]
    assert [image.name for image in made] == ["A_texture_recolored"] * 2 + ["C_texture_recolored"]


def test_keyframes_of_the_live_material_survive():
    obj, live = scenes.textured_quad(probe_pixels())
    (layer,) = editing.add_layer([live], RED)
    layer.socket("strength").keyframe_insert("default_value", frame=1)
    bake([obj])
    (action,) = bpy.data.actions
    assert len(action.layers[0].strips[0].channelbags[0].fcurves) == 1


def test_alpha_of_a_ramp_reaches_the_baked_material():
    fade = METHODS["gradient"].layer({"ramp": Ramp.even([(1, 0, 0, 0.0), (1, 0, 0, 1.0)])})
    _, live, baked = baked_with(probe_pixels(), fade)
    expected = recolor(probe_pixels(), [fade])
    for shown in scenes.rendered_texels([live, baked], (24, 24)):
        assert scenes.gap(shown, expected) <= 1


def test_sheen_and_emission_follow_but_black_does_not_start_to_glow():
    obj, live = scenes.textured_quad(probe_pixels())
    shader = scenes.principled(live)
    glow = live.node_tree.nodes.new("ShaderNodeTexImage")
    glow.image = scenes.user_image(np.array([[[0, 0, 0, 255], [255] * 4]], np.uint8), "glow")
    plug(glow.outputs[0], [shader.inputs["Emission Color"]])
    shader.inputs["Emission Strength"].default_value = shader.inputs[
        "Sheen Weight"
    ].default_value = 1
    editing.add_layer([live], SUNSET)
    (baked,) = bake([obj])
    expected = [[[0, 0, 0, 255], [0xFF, 0xC0, 0x40, 255]]]
    assert scenes.baked_pixels(baked, "Emission Color").tolist() == expected
    assert (
        scenes.gap(scenes.rendered_texels([live], (1, 2), socket="Emission Color")[0], expected)
        <= 1
    )
    sheen = scenes.principled(baked).inputs["Sheen Tint"]
    assert sheen.default_value[:] == pytest.approx(from_hex("#ffc040"), abs=1e-4)


@pytest.mark.parametrize("format", ["png16", "exr"])
def test_deep_sources_keep_their_precision(format):
    deep = np.array([[[1001, 30003, 65000, 65535], [40000, 123, 7, 30000]]], np.uint16)
    pixels = (
        deep
        if format == "png16"
        else np.array([[[4.5, 0.001, 0.3, 1], [0.2, 0.4, 0.6, 0.5]]], "f4")
    )
    _, live, baked = baked_with(pixels, NEUTRAL, format=format)
    assert scenes.baked_pixels(baked) == pytest.approx(pixels, rel=1e-5)
    shown = scenes.rendered_texels([live, baked], (1, 2))
    assert scenes.gap(*shown) <= 1


@pytest.mark.parametrize("packed", [True, False])
def test_every_udim_tile_is_recolored(tmp_path, packed):
    for tile, color in ((1001, (255, 255, 0)), (1002, (128, 0, 255))):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(scenes.solid(color)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.new(1002)
    live = scenes.new_material(image)
    objects = [scenes.new_quad(live, at=(k, 0), uv_offset=(k, 0)) for k in (0, 1)]
    editing.add_layer([live], RED)
    (baked,) = bake(objects, folder=None if packed else tmp_path / "out")
    with scenes.Showing([baked]):
        shown = scenes.render(2, 1, columns=2)
    assert shown[0, :, :3] == pytest.approx(np.array([[1, 0, 0], [0.21586, 0, 0]]), abs=1e-3)


def test_a_shader_two_groups_deep_bakes_beside_an_empty_slot():
    def wrapped(inner):
        tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
        tree.interface.new_socket("Paint", socket_type="NodeSocketColor")
        tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        color = tree.nodes.new("NodeGroupInput").outputs[0]
        shader = (
            node(tree, "Group", color, node_tree=inner)
            if inner
            else node(tree, "BsdfPrincipled", color)
        )
        plug(shader.outputs[0], [tree.nodes.new("NodeGroupOutput").inputs[0]])
        return tree

    obj, live = scenes.textured_quad(scenes.solid((255, 255, 255)))
    live.node_tree.nodes.remove(scenes.principled(live))
    group = node(
        live, "Group", scenes.image_node(live).outputs[0], node_tree=wrapped(wrapped(None))
    )
    plug(group.outputs[0], [live.node_tree.get_output_node("ALL").inputs["Surface"]])
    obj.data.materials.append(None)
    editing.add_layer([live], RED)
    (baked,) = bake([obj])
    assert np.array_equal(images.read_pixels(Stack(baked).image), scenes.solid((255, 0, 0)))
    assert [slot.material for slot in obj.material_slots] == [baked, None]


_WITHOUT_THE_ADD_ON = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
for name in ("Quad", "Cube"):
    shader = bpy.data.objects[name].active_material.node_tree.nodes["Principled BSDF"]
    image = shader.inputs["Base Color"].links[0].from_node.image
    print("texel", *(round(part * 255) for part in image.pixels[:4]))
"""


def test_a_saved_bake_opens_without_the_add_on(tmp_path):
    baked_with(scenes.solid((255, 255, 255)), HALF)
    live = scenes.new_material(name="Procedural")
    white = (1, 1, 1, 1)
    paint(live, node(live, "TexChecker", None, white, white).outputs[0])
    editing.add_layer([live], RED)
    bake([new_cube(live, uvs=False)], size=16)
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "baked.blend"))
    command = [sys.executable, "-c", _WITHOUT_THE_ADD_ON, tmp_path / "baked.blend"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    texels = [line for line in lines if line.startswith("texel")]
    assert texels == ["texel 188 188 188 255", "texel 255 0 0 255"]


@pytest.mark.parametrize("tag", ["sRGB", "Non-Color"])
def test_a_baked_index_texture_never_shows_an_index_in_between(tag):
    palette = tuple({80: (1, 0, 0, 1), 250: (0, 0, 1, 1)}.get(k, (0, 1, 0, 1)) for k in range(256))
    pixels = np.array([[[80, 80, 80, 255], [250, 250, 250, 255]]], np.uint8)
    layer = METHODS["indexed"].layer({"palette": palette})
    _, _, baked = baked_with(pixels, layer, color_space=tag)
    assert scenes.baked_pixels(baked).tolist() == [[[255, 0, 0, 255], [0, 0, 255, 255]]]
    assert not scenes.rendered_texels([baked], (4, 16))[0][..., 1].any()


def test_a_folder_bake_never_replaces_a_source(tmp_path):
    source = tmp_path / "texture.png"
    source.write_bytes(encode_image(probe_pixels()))
    obj = scenes.new_quad(scenes.new_material(bpy.data.images.load(str(source))))
    editing.add_layer([obj.active_material], RED)
    before = scenes.census()
    with pytest.raises(ColorwayError, match=r"texture\.png"):
        bake([obj], folder=tmp_path, pattern="{image}")
    assert np.array_equal(read_image(source), probe_pixels()) and scenes.census() == before


def test_only_files_that_others_wrote_count_as_foreign(tmp_path):
    obj, material = scenes.textured_quad(probe_pixels())
    editing.add_layer([material], RED)

    def planned():
        return Bake(plan([obj], False), BakeSettings(folder=tmp_path))

    (path,) = planned().run().paths
    assert planned().foreign_files() == []
    path.write_bytes(b"touched up by hand")
    assert planned().foreign_files() == [tmp_path / "texture_recolored.png"]


def test_size_is_that_of_the_longer_side():
    obj, material = scenes.textured_quad(scenes.solid((200, 100, 50), (8, 16)))
    editing.add_layer([material], NEUTRAL)
    assert np.array_equal(
        scenes.baked_pixels(bake([obj], size=4)[0]), scenes.solid((200, 100, 50), (2, 4))
    )


def test_a_missing_image_is_named(tmp_path):
    obj, material = scenes.textured_quad(probe_pixels())
    editing.add_layer([material], RED)
    image = scenes.image_node(material).image = bpy.data.images.new("gone", 1, 1)
    image.source, image.filepath = "FILE", str(tmp_path / "gone.png")
    with pytest.raises(ColorwayError, match="'gone' is missing"):
        bake([obj])
    assert obj.active_material == material and images.stem(image) == "gone"
