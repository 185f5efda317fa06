"""Colors that depend on the mesh, which Cycles bakes on its UVs or on new ones."""

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from colorway.addon.blender.bake import materials
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.data.slots import back_to_live
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import sync
from colorway.addon.color.pixels import MemoryPicture
from colorway.addon.color.ramp import Ramp
from colorway.addon.errors import ColorwayError
from colorway.addon.methods.registry import METHODS
from models import (
    assert_alike,
    bake,
    encoded,
    new_cube,
    node,
    paint,
    picture,
    state,
    tints,
)
from node_colors import (
    ATLAS,
    RED,
    WARM,
    assert_bakes_as_it_looks,
    baked_node,
    color_group,
    counted_passes,
    noisy,
    through,
)

pytestmark = pytest.mark.usefixtures("blender")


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


def test_cycles_bakes_once_for_all_colorways(monkeypatch):
    passes = counted_passes(monkeypatch)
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
