"""Colors that nodes make from texels alone, which Cycles bakes in texture space."""

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.edit import editing
from colorway.addon.files.images import encode_image
from models import (
    bake,
    encoded,
    linear,
    node,
    paint,
)
from node_colors import NEUTRAL, RED, baked_node, color_group, counted_passes, through

pytestmark = pytest.mark.usefixtures("blender")


def test_an_image_through_other_nodes_keeps_its_size_tiling_and_alpha():
    obj, live = scenes.textured_quad(probe_pixels()[:, :20])
    texture = scenes.image_node(live)
    uv = node(live, "TexCoord").outputs["UV"]
    plug(node(live, "Mapping", uv, (0.1, 0, 0), None, (3, 2, 1)).outputs[0], [texture.inputs[0]])
    paint(live, node(live, "Invert", 1, texture.outputs["Color"]).outputs[0])
    paint(live, texture.outputs["Alpha"], "Alpha")
    editing.add_layer([live], NEUTRAL)
    (baked,) = bake([obj])
    source, made = probe_pixels()[:, :20], scenes.baked_pixels(baked)
    assert np.array_equal(made[..., 3], source[..., 3])
    assert scenes.gap(made[..., :3], encoded(1 - linear(source[..., :3]))) <= 1
    assert feed(baked_node(baked).inputs[0]).node.inputs["Scale"].default_value[:] == (3, 2, 1)
    assert feed(scenes.principled(baked).inputs["Alpha"]).node == baked_node(baked)
    assert len(obj.data.uv_layers) == 1
    assert not any(each.type == "INVERT" for each in baked.node_tree.nodes)


def test_an_image_two_groups_deep_returns_its_bytes_and_lies_as_it_did(monkeypatch):
    passes = counted_passes(monkeypatch)

    def sampled(tree, _):
        uv = node(tree, "Mapping", node(tree, "UVMap").outputs[0], (0.25, 0, 0), None, (-1, 1, 1))
        image = scenes.user_image(probe_pixels()[:16, :16])
        return node(tree, "TexImage", uv.outputs[0], image=image).outputs[0]

    live = scenes.new_material()
    paint(live, through(live, color_group(lambda tree, _: through(tree, color_group(sampled)))))
    obj = scenes.new_quad(live)
    editing.add_layer([live], NEUTRAL)
    (baked,) = bake([obj])
    assert np.array_equal(scenes.baked_pixels(baked), probe_pixels()[:16, :16]) and not passes
    assert scenes.gap(*scenes.rendered_texels([live, baked], (16, 16))) <= 1


def test_udim_tiles_through_a_group_keep_their_own_sizes(tmp_path):
    for tile, color, side in ((1001, (255, 0, 255), 4), (1012, (0, 255, 0), 8)):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(scenes.solid(color, (side, side))))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.new(1012)
    live = scenes.new_material(image)
    invert = color_group(lambda tree, color: node(tree, "Invert", 1, color).outputs[0])
    paint(live, through(live, invert, scenes.image_node(live).outputs[0]))
    objects = [scenes.new_quad(live, at=(k, 0), uv_offset=(k, k)) for k in (0, 1)]
    editing.add_layer([live], NEUTRAL)
    made = baked_node(bake(objects)[0]).image
    assert np.array_equal(images.read_pixels(made, 1001), scenes.solid((0, 255, 0), (4, 4)))
    assert np.array_equal(images.read_pixels(made, 1012), scenes.solid((255, 0, 255), (8, 8)))


def test_a_deep_image_through_nodes_stays_deep():
    obj, live = scenes.textured_quad(np.array([[[4.5, 0.001, 0.25, 1]]], "f4"), format="exr")
    paint(live, node(live, "Gamma", scenes.image_node(live).outputs[0], 2).outputs[0])
    editing.add_layer([live], NEUTRAL)
    made = scenes.baked_pixels(bake([obj])[0])
    assert made[0, 0] == pytest.approx((20.25, 1e-6, 0.0625, 1), rel=1e-3)


def test_a_flat_color_through_nodes_stays_flat():
    live = scenes.new_material()
    paint(live, node(live, "Invert", 1, (0.2, 0.5, 0.0, 1)).outputs[0])
    obj = scenes.new_quad(live)
    (layer,) = editing.add_layer([live], RED)
    plug(node(live, "Math", 0.25, 0.25).outputs[0], [layer.socket("strength")])
    socket = scenes.principled(bake([obj])[0]).inputs["Base Color"]
    assert not socket.is_linked and not bpy.data.images
    assert socket.default_value[:] == pytest.approx((0.8, 0.25, 0.5, 1), abs=1e-4)


def test_a_texture_on_a_parameter_is_baked_in_texture_space():
    obj, live = scenes.textured_quad(scenes.solid((255, 255, 255), (1, 2)))
    (layer,) = editing.add_layer([live], RED)
    mask = scenes.user_image(np.array([[[0, 0, 0, 255], [255] * 4]], np.uint8), "mask", "Non-Color")
    plug(node(live, "TexImage", image=mask).outputs[0], [layer.socket("strength")])
    assert scenes.baked_pixels(bake([obj])[0]).tolist() == [[[255] * 4, [255, 0, 0, 255]]]


def test_objects_whose_color_tints_the_image_get_their_own_bakes():
    live = scenes.new_material(scenes.user_image(scenes.solid((255, 255, 255))))
    own = node(live, "ObjectInfo").outputs["Color"]
    mix = node(live, "MixRGB", 1, scenes.image_node(live).outputs[0], own, blend_type="MULTIPLY")
    paint(live, mix.outputs[0])
    objects = [scenes.new_quad(live, name) for name in "ABC"]
    objects[2].color = 0, 0, 1, 1
    editing.add_layer([live], NEUTRAL)
    assert len(bake(objects)) == 2
    made = [scenes.baked_pixels(obj.active_material)[0, 0, :3].tolist() for obj in objects]
    assert made == [[255, 255, 255], [255, 255, 255], [0, 0, 255]]
