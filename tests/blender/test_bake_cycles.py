"""Baking what cannot be read from one image's texels."""

import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from colorway.addon.blender.bake import cycles, materials
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.data.slots import back_to_live
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import sync
from colorway.addon.blender.material.colorways import Colorways, shown_colorway
from colorway.addon.blender.material.scene_values import object_random
from colorway.addon.color.islands import holds_a_bake, nearest_used
from colorway.addon.color.pixels import MemoryPicture, convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.color.triangles import layer_counts
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from hypothesis import given
from hypothesis import strategies as st
from models import (
    PRIMARIES,
    assert_alike,
    bake,
    encoded,
    linear,
    new_cube,
    node,
    paint,
    picture,
    state,
    tints,
)

pytestmark = pytest.mark.usefixtures("blender")

NEUTRAL = METHODS["tint"].layer()
RED = METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)})
WARM = METHODS["tint"].layer({"color": (1.0, 0.6, 0.3, 1.0)})
ATLAS = METHODS["gradient_atlas"].layer(
    {"ramps": tuple(Ramp.even([(*color, 1.0)] * 2) for color in PRIMARIES.values())}
)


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


@pytest.fixture
def passes(monkeypatch):
    """Counts Cycles' bakes."""
    counted, run = [], cycles.CyclesBaker.bake
    monkeypatch.setattr(cycles.CyclesBaker, "bake", lambda *args: counted.append(1) or run(*args))
    return counted


# Colors that depend only on texels.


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


def test_an_image_two_groups_deep_returns_its_bytes_and_lies_as_it_did(passes):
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


# Colors that depend on the mesh.


@pytest.mark.parametrize("uvs", [True, False])
def test_a_32_texel_bake_of_a_procedural_cube_has_no_dark_seams(uvs):
    obj = new_cube(noisy(), uvs)
    editing.add_layer([obj.active_material], WARM)
    live = picture()
    (baked,) = bake([obj], size=32)
    made, shown = scenes.baked_pixels(baked), picture()
    assert made.shape == (32, 32, 4) and baked_node(baked).interpolation == "Linear"
    assert made[..., 0].min() > 100 and made[..., 3].min() == 255
    # Eight texels across a face blur the noise a little. Half a texel of black would cost over 40.
    assert_alike(live, shown, most=8, but=0.01)
    assert scenes.gap(live, shown) < 20
    assert [k.name for k in obj.data.uv_layers] == ["UVMap" if uvs else "Colorway"]


def test_a_new_uv_map_comes_only_with_the_bake_and_is_used_again():
    obj = new_cube(noisy())
    obj.data.uv_layers[0].uv.foreach_set("vector", np.tile(np.float32([0, 0, 1, 0, 1, 1, 0, 1]), 6))
    editing.add_layer([obj.active_material], WARM)
    live, before = picture(), state()
    made = Bake(plan([obj], False)).run()
    assert state() == before
    (baked,) = materials.put_on_model(made)
    assert_alike(live, picture())
    assert scenes.baked_pixels(baked).shape == (1024, 1024, 4)
    assert scenes.baked_pixels(baked).dtype == np.uint8
    maps = obj.data.uv_layers
    assert [(k.name, k.active, k.active_render) for k in maps] == [
        ("UVMap", True, True),
        ("Colorway", False, False),
    ]
    first = state()["objects"][obj.name][2]
    bake([obj], size=16)
    assert state()["objects"][obj.name][2] == first


def test_cycles_bakes_once_for_all_colorways(passes):
    obj = new_cube(noisy())
    tints([obj])
    looks = plan([obj], True)
    assert not passes
    assert len(Bake(looks, BakeSettings(size=16)).run().textures) == 3 and len(passes) == 1


def test_two_materials_of_a_mesh_share_the_new_map_and_other_images_are_spared():
    obj = new_cube(noisy("A"), uvs=False)
    other = scenes.new_material(scenes.user_image(scenes.solid((9, 99, 199))), "Plain")
    other.node_tree.nodes.active = scenes.image_node(other)
    for material in (noisy("B"), other, None, noisy("On no face")):
        obj.data.materials.append(material)
    obj.data.polygons.foreach_set("material_index", [0, 1, 2, 0, 1, 1])
    for name, layer in (("A", WARM), ("B", RED), ("On no face", RED)):
        editing.add_layer([bpy.data.materials[name]], layer)
    assert len(assert_bakes_as_it_looks([obj])) == 2
    assert len(obj.data.uv_layers) == 1 and not scenes.image_node(other).image.is_dirty


def test_objects_that_share_a_mesh_share_a_bake_unless_their_place_matters():
    live = noisy()
    first = new_cube(live)
    second = first.copy()
    second.location.x = 3
    bpy.context.scene.collection.objects.link(second)
    editing.add_layer([live], WARM)
    assert len(bake([first, second], size=16)) == 1
    noise = live.node_tree.nodes["Noise Texture"]
    plug(node(live, "NewGeometry").outputs["Position"], [noise.inputs["Vector"]])
    bake([first, second], size=16)
    assert scenes.gap(*(scenes.baked_pixels(k.active_material) for k in (first, second))) > 20


def test_all_that_is_baked_on_one_mesh_shares_its_new_layout():
    live = noisy()
    plug(
        node(live, "NewGeometry").outputs["Normal"],
        [live.node_tree.nodes["Noise Texture"].inputs[0]],
    )
    paint(live, node(live, "TexCoord").outputs["Generated"], "Emission Color")
    scenes.principled(live).inputs["Emission Strength"].default_value = 1
    first = new_cube(live, uvs=False)
    second = first.copy()
    second.location.x, second.scale.z = 3, 0.2
    bpy.context.scene.collection.objects.link(second)
    editing.add_layer([live], WARM)
    glow, made = (
        picture("Emission Color"),
        Bake(plan([first, second], False), BakeSettings(size=256)),
    )
    assert len(made.notes) == 2 and "'Cube' lie on a new UV map" in made.notes[0]
    assert len(materials.put_on_model(made.run())) == 2
    assert_alike(glow, picture("Emission Color"), most=4, but=0.02)


def test_an_image_of_a_material_that_geometry_nodes_set_is_never_baked_on():
    obj = new_cube(noisy())
    other = scenes.new_material(scenes.user_image(scenes.solid((9, 99, 199))), "Other")
    other.node_tree.nodes.active = scenes.image_node(other)
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeInputIndex", "GeometryNodeSetMaterial", "NodeGroupOutput"
    start, index, setter, end = map(tree.nodes.new, kinds)
    plug(start.outputs[0], [setter.inputs["Geometry"]])
    plug(index.outputs[0], [setter.inputs["Selection"]])
    plug(setter.outputs[0], [end.inputs[0]])
    setter.inputs["Material"].default_value = other
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    editing.add_layer([obj.active_material], WARM)
    assert scenes.baked_pixels(bake([obj], size=32)[0])[..., 0].min() > 100
    assert not scenes.image_node(other).image.is_dirty


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Blender 4.5 has only one working space")
@pytest.mark.parametrize("space", ["Linear Rec.2020", "ACEScg"])
def test_red_stays_red_in_another_working_space(space):
    bpy.ops.wm.set_working_color_space(working_space=space)
    plain, through_nodes = (scenes.textured_quad(scenes.solid((255, 0, 0))) for _ in range(2))
    live = through_nodes[1]
    paint(live, node(live, "MixRGB", 0, scenes.image_node(live).outputs[0]).outputs[0])
    for obj, material in (plain, through_nodes):
        editing.add_layer([material], NEUTRAL)
        assert scenes.gap(scenes.baked_pixels(bake([obj])[0]), scenes.solid((255, 0, 0))) <= 1


_UNDER_ACES = """
import checkout, colorway, scenes
from colorway.addon.blender.edit import editing
from colorway.addon.methods.registry import METHODS
from models import bake, node, paint
colorway.register()
try:
    scenes.reset()
    for through_nodes in (False, True):
        obj, live = scenes.textured_quad(scenes.solid((255, 0, 0)))
        if through_nodes:
            paint(live, node(live, "MixRGB", 0, scenes.image_node(live).outputs[0]).outputs[0])
        editing.add_layer([live], METHODS["tint"].layer())
        print("texel", *scenes.baked_pixels(bake([obj])[0])[0, 0])
finally:
    colorway.unregister()
"""


def test_red_stays_red_under_an_aces_configuration():
    variables = {**os.environ, "OCIO": "ocio://cg-config-v2.1.0_aces-v1.3_ocio-v2.3"}
    done = subprocess.run(
        [sys.executable, "-c", _UNDER_ACES],
        cwd=Path(__file__).parents[1] / "support",
        env=variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "aces" in (done.stdout + done.stderr).lower()
    texels = [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("texel")]
    assert len(texels) == 2 and scenes.gap(texels, (255, 0, 0, 255)) <= 1


def test_vertex_colors_and_their_alpha_are_baked_behind_the_cutoff():
    live = scenes.new_material()
    obj = scenes.new_quad(live)
    colors = obj.data.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", [0, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 0])
    vertex = node(live, "VertexColor", layer_name="Color")
    paint(live, vertex.outputs["Color"])
    paint(live, node(live, "Math", vertex.outputs["Alpha"], operation="ROUND").outputs[0], "Alpha")
    editing.add_layer([live], RED)
    (baked,) = bake([obj], size=512)
    across, made = (np.arange(512) + 0.5) / 512, scenes.baked_pixels(baked)[100]
    assert scenes.gap(made[:, 0], encoded(across)) <= 1 and not made[:, 1:3].any()
    assert scenes.gap(made[:, 3], np.rint(across * 255)) <= 1
    cutoff = feed(scenes.principled(baked).inputs["Alpha"]).node
    assert cutoff.operation == "ROUND" and feed(cutoff.inputs[0]).node == baked_node(baked)
    assert not any(each.type == "VERTEX_COLOR" for each in baked.node_tree.nodes)


def test_a_mask_on_another_uv_map_lies_where_it_shows():
    obj, live = scenes.textured_quad(scenes.solid((200, 150, 250)))
    second = obj.data.uv_layers.new(name="Second")
    second.uv.foreach_set("vector", [-1, 0, -1, -1.5, 1, -1.5, 1, 0])
    mask = MemoryPicture("mask", np.maximum(probe_pixels()[:3, :3], (0, 0, 0, 255)).astype("u1"))
    (layer,) = editing.add_layer([live], RED.changed({"limit": mask}))
    plug(node(live, "UVMap", uv_map="Second").outputs[0], [layer.input("uv")])
    sync.sync([live])
    assert_bakes_as_it_looks([obj], but=0)


def test_a_face_attribute_picks_each_faces_gradient():
    obj = new_cube(scenes.new_material(scenes.user_image(probe_pixels())))
    obj.data.uv_layers[0].uv.foreach_set("vector", np.full(48, 0.5, "f4"))
    obj.data.attributes.new("gradient", "INT", "FACE").data.foreach_set(
        "value", [0, 1, 2, -1, 1, 3]
    )
    editing.add_layer([obj.active_material], ATLAS.changed({"index_from": "face"}))
    assert_bakes_as_it_looks([obj], but=0.02)


def test_a_layer_that_changes_alpha_works_on_a_procedural_color():
    obj = scenes.new_quad(noisy())
    fade = METHODS["gradient"].layer({"ramp": Ramp.even([(1, 0, 0, 0.0), (0, 1, 0, 1.0)])})
    live = obj.active_material
    scenes.principled(live).inputs["Alpha"].default_value = 0.5
    editing.add_layer([live], fade)
    (baked,) = bake([obj], size=64)
    assert scenes.gap(*scenes.rendered_texels([live, baked], (16, 16))) <= 2


def test_a_spiral_is_unwrapped_without_overlap():
    turns = np.linspace(0, 4 * np.pi, 41)
    points = [(r * np.cos(a), r * np.sin(a), a / 10) for a in turns for r in (0.5, 1)]
    obj = scenes.new_quad(noisy())
    obj.data.clear_geometry()
    obj.data.from_pydata(points, [], [(k, k + 1, k + 3, k + 2) for k in range(0, 80, 2)])
    editing.add_layer([obj.active_material], WARM)
    assert_bakes_as_it_looks([obj])


def test_it_works_from_edit_mode_and_on_a_hidden_object():
    hidden, obj = new_cube(noisy("A"), False), new_cube(noisy("B"), False, (3, 0, 0))
    editing.add_layer([obj.active_material, hidden.active_material], WARM)
    hidden.hide_viewport = hidden.hide_render = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bake([obj, hidden], size=256)
    assert obj.mode == "EDIT" and bpy.context.selected_objects == [obj]
    assert bpy.context.scene.render.engine != "CYCLES"
    bpy.ops.object.mode_set(mode="OBJECT")
    hidden.hide_viewport = hidden.hide_render = False
    baked = picture()
    assert back_to_live([obj, hidden]) == 2
    assert_alike(picture(), baked)


@pytest.mark.parametrize(("kind", "output"), [("Fresnel", 0), ("LightPath", 0), ("TexCoord", 5)])
def test_what_follows_the_view_is_refused_by_name(kind, output):
    def seen(tree, _):
        return node(tree, kind, label="Rim").outputs[output]

    obj = scenes.new_quad(scenes.new_material())
    paint(obj.active_material, through(obj.active_material, color_group(seen)))
    editing.add_layer([obj.active_material], RED)
    before = state()
    with pytest.raises(ColorwayError, match="'Paint' cannot be baked: node 'Rim' follows the view"):
        bake([obj])
    assert state() == before


def test_a_procedural_color_on_text_says_what_it_needs():
    bpy.ops.object.text_add()
    obj = bpy.context.active_object
    obj.data.materials.append(noisy())
    editing.add_layer([obj.active_material], RED)
    with pytest.raises(ColorwayError, match="convert it to a mesh"):
        bake([obj])


# A colorway or a gradient for each object.

NAMES = ["Quad", "Quad.001", "b", "Größe", "騎士", "x" * 63, "Tree 7", "~", "Cube", "Rock", "Hat"]


def test_object_random_is_the_renderers():
    material = scenes.new_material()
    paint(material, node(material, "ObjectInfo").outputs["Random"])
    for k, name in enumerate(NAMES):
        scenes.new_quad(material, name, at=(k, 0))
    with scenes.Showing([material]):
        shown = scenes.render(len(NAMES), 1, len(NAMES))[0, :, 0]
    assert shown == pytest.approx([object_random(name) for name in NAMES], abs=1e-3)


@pytest.mark.parametrize("by", ["assigned", "random", "atlas object", "atlas random"])
def test_each_object_bakes_as_it_looks(by):
    live = scenes.new_material(scenes.user_image(scenes.solid((255, 255, 255))))
    objects = [scenes.new_quad(live, name, at=(k, 0)) for k, name in enumerate(NAMES)]
    for k, obj in enumerate(objects):
        obj.data, obj["colorway"], obj["gradient"] = objects[0].data, k % 4, k - 2
    if by.startswith("atlas"):
        editing.add_layer([live], ATLAS.changed({"index_from": by.split()[1]}))
    else:
        tints(objects)
        Colorways.of(live).data.per_object = by
    with scenes.Showing([live]):
        shown = convert(scenes.render(len(NAMES), 1, len(NAMES)), np.uint8)[0]
    assert len(bake(objects)) == len(np.unique(shown, axis=0)) == 3
    assert np.array_equal([scenes.baked_pixels(k.active_material)[0, 0] for k in objects], shown)
    assert by != "assigned" or shown_colorway(live, objects[2]) == "Green"


# The layout arithmetic.

_points = st.tuples(*[st.floats(0, 1, width=32)] * 2)


@given(st.lists(st.tuples(_points, _points, _points), min_size=1, max_size=4))
def test_layer_counts_agree_with_a_test_of_every_center(triangles):
    uv = np.array(triangles)
    y, x = (np.indices((16, 16)) + 0.5) / 16
    sides = np.array(
        [
            [
                (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])
                for a, b in zip(t, np.roll(t, 1, 0), strict=True)
            ]
            for t in uv
        ]
    )
    inside = (sides > 0).all(axis=1) | (sides < 0).all(axis=1)
    clear = (abs(sides) > 1e-6).all(axis=(0, 1))
    assert np.array_equal(layer_counts(uv, 16)[clear], inside.sum(axis=0)[clear])


@given(st.sets(st.tuples(st.integers(0, 19), st.integers(0, 29)), min_size=1, max_size=12))
def test_every_texel_is_filled_from_a_used_one_and_a_neighbor_from_next_door(places):
    used = np.zeros((20, 30), bool)
    used[tuple(np.array(list(places)).T)] = True
    index = nearest_used(used)
    assert used.ravel()[index].all() and index.min() >= 0
    far = abs(np.array(np.divmod(index, 30)) - np.indices(used.shape)).max(axis=0)
    assert not far[used].any()
    for row, column in places:
        assert far[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max() <= 1


def test_which_layouts_hold_a_bake():
    square = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)
    area = np.ones(2)
    assert holds_a_bake(square, area) and holds_a_bake(1 - square / 2, area)
    assert not holds_a_bake(square + 0.5, area)
    assert not holds_a_bake(square * [[[1]], [[0]]], area)
    assert not holds_a_bake(square / 2 + [[[0, 0.01]], [[0, 0]]], area)
