"""An export looks like the screen: worn bakes, edits to them, modifiers, and nothing hidden."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.export.loading import load_model
from colorway.addon.blender.export.model_export import ExportSettings, export_model
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.errors import ColorwayError
from exports import (
    BLUE,
    BYTES,
    GREEN,
    RED,
    WHITE,
    color_of,
    exported,
    linked_copy,
    plain_export,
)
from models import (
    Gltf,
    bake,
    node,
    paint,
    tints,
    validate,
)

pytestmark = pytest.mark.usefixtures("blender")


YELLOW = (255, 255, 0)


def roughness(file, name="", variant=None):
    material = file.material(file.primitives(name)[0], variant)
    return round(material["pbrMetallicRoughness"]["roughnessFactor"], 3)


def repaint(material, color):
    """As Texture Paint leaves it: not saved."""
    image = scenes.image_node(material).image
    image.pixels.foreach_set(np.tile(np.float32([*color, 255]) / 255, 16))


def test_each_object_goes_out_in_the_bake_that_it_wears(quad, tmp_path):
    colorways = Colorways.of(quad.active_material)
    other, live = linked_copy(quad, "Other"), linked_copy(quad, "Live")
    bake([quad])
    colorways.data.active = 1
    bake([other])
    colorways.data.active = 2
    file = Gltf(exported([quad, other, live], tmp_path / "out.glb").paths[0])
    assert [file.colors(name) for name in ("Quad", "Other", "Live")] == [[RED], [GREEN], [BLUE]]
    assert all(file.colors(variant=name) == [color] * 3 for name, color in BYTES.items())
    validate(file.path)


def test_paint_on_a_bake_stays_in_its_colorway_and_other_edits_reach_all(quad, tmp_path):
    (baked,) = bake([quad])
    repaint(baked, YELLOW)
    scenes.principled(baked).inputs["Roughness"].default_value = 0.125
    bump = node(baked, "TexImage", image=scenes.user_image(scenes.solid((128, 128, 255)), "bump"))
    paint(baked, node(baked, "NormalMap", 1, bump.outputs[0]).outputs[0], "Normal")
    file = Gltf(exported([quad], tmp_path / "out.glb").paths[0])
    assert [file.colors(variant=k)[0] for k in (None, *BYTES)] == [YELLOW, YELLOW, GREEN, BLUE]
    assert {roughness(file, variant=name) for name in BYTES} == {0.125}
    assert all("normalTexture" in each for each in file.json["materials"])
    paths = exported([quad], tmp_path / "out.obj").paths[:3]
    for path, color in zip(paths, (YELLOW, GREEN, BLUE), strict=True):
        (obj,) = load_model(path)
        assert color_of(obj) == color
        shader = scenes.principled(obj.active_material)
        assert shader.inputs["Roughness"].default_value == pytest.approx(0.125, abs=0.01)
    validate(file.path)


def test_a_color_node_added_to_a_bake_is_exported_by_both_ways(quad, tmp_path):
    (baked,) = bake([quad])
    paint(baked, node(baked, "Invert", 1, scenes.image_node(baked).outputs[0]).outputs[0])
    scenes.principled(baked).inputs["Roughness"].default_value = 0.125
    file = Gltf(exported([quad], tmp_path / "out.glb").paths[0])
    assert file.colors() == plain_export(tmp_path / "plain.glb").colors() == [(0, 255, 255)]
    assert file.colors(variant="Blue") == [BLUE] and roughness(file, variant="Blue") == 0.125


def test_edits_to_a_flat_bake_reach_the_other_colorways(tmp_path):
    live = scenes.new_material()
    scenes.principled(live).inputs["Base Color"].default_value = (1, 1, 1, 1)
    obj = scenes.new_quad(live)
    tints([obj])
    scenes.principled(*bake([obj])).inputs["Roughness"].default_value = 0.125
    file = Gltf(exported([obj], tmp_path / "out.glb").paths[0])
    blue = file.material(file.primitives("")[0], "Blue")["pbrMetallicRoughness"]
    assert blue["baseColorFactor"] == pytest.approx([0, 0, 1, 1], abs=1e-4)
    assert blue["roughnessFactor"] == 0.125


def test_a_worn_bake_takes_the_chosen_size(quad, tmp_path):
    repaint(*bake([quad]), YELLOW)
    file = Gltf(exported([quad], tmp_path / "out.glb", ExportSettings(size=8)).paths[0])
    assert file.texels(file.primitives("")[0]).shape == (8, 8, 4) and file.colors() == [YELLOW]


def hide(obj, how):
    if how == "eye":
        obj.hide_set(True)
    elif how in ("hide_viewport", "hide_render"):
        setattr(obj, how, True)
    else:
        collection = bpy.data.collections.new("Spare")
        bpy.context.scene.collection.children.link(collection)
        collection.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
        setattr(bpy.context.view_layer.layer_collection.children["Spare"], how, True)


@pytest.mark.parametrize("how", ["eye", "hide_viewport", "hide_render", "exclude"])
@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_what_is_hidden_is_left_out_and_its_children_stay_in_place(quad, tmp_path, how, suffix):
    holder, spare = scenes.new_quad(name="Holder", at=(3, 0)), linked_copy(quad, "Spare")
    quad.parent = holder
    for obj in (holder, spare):
        obj.select_set(False)
        hide(obj, how) if obj == spare or how != "exclude" else obj.hide_set(True)
    objects = [quad, holder, spare]
    before = [(obj.data, obj.data.name, obj.visible_get()) for obj in objects]
    report = export_model(objects, tmp_path / f"out{suffix}")
    assert [(obj.data, obj.data.name, obj.visible_get()) for obj in objects] == before
    assert report.notes == ["Hidden, and so left out: 'Spare'"]
    (obj,) = (k for k in load_model(report.paths[0]) if k.type == "MESH" and k.data.polygons)
    assert min((obj.matrix_world @ k.co).x for k in obj.data.vertices) == pytest.approx(3)


def test_a_model_that_is_all_hidden_is_refused(quad, tmp_path):
    quad.hide_set(True)
    with pytest.raises(ColorwayError, match="hidden"):
        export_model([quad], tmp_path / "out.glb")


def test_a_hidden_object_of_an_instanced_collection_is_left_out(quad, tmp_path):
    collection, spare = bpy.data.collections.new("Kit"), linked_copy(quad, "Spare")
    for obj in (quad, spare):
        collection.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    spare.hide_viewport = True
    bpy.ops.object.collection_instance_add(collection="Kit")
    bpy.ops.colorway.export_model(filepath=str(tmp_path / "out.glb"))
    assert Gltf(tmp_path / "out.glb").colors() == [RED]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_modifiers_are_applied_unasked_and_shape_keys_survive(quad, tmp_path, suffix):
    face = scenes.new_quad(quad.active_material, "Face")
    quad.modifiers.new("Mirror", "MIRROR")
    face.modifiers.new("Fine", "SUBSURF")
    for name in ("Basis", "Smile"):
        face.shape_key_add(name=name)
    report = exported([quad, face], tmp_path / f"out{suffix}")
    assert report.notes == ["'Face' is exported with its shape keys, and so without its modifiers"]
    loaded = {obj.name: obj.data for obj in load_model(report.paths[0])}
    assert sum(k.area for k in loaded["Quad"].polygons) == pytest.approx(2)
    assert "Smile" in loaded["Face"].shape_keys.key_blocks and loaded["Quad"].name == "Quad"


def test_a_material_without_layers_is_baked_only_where_exporters_need_it(quad, tmp_path):
    plain, inverted, rim = (
        scenes.new_material(scenes.user_image(scenes.solid(RED), name), name)
        for name in ("Plain", "Inverted", "Rim")
    )
    paint(inverted, node(inverted, "Invert", 1, scenes.image_node(inverted).outputs[0]).outputs[0])
    paint(rim, node(rim, "Fresnel").outputs[0])
    others = [scenes.new_quad(each, each.name) for each in (plain, inverted, rim)]
    report = exported([quad, *others], tmp_path / "out.glb")
    file = Gltf(report.paths[0])
    assert file.colors("Plain") == [RED] and file.colors("Inverted") == [(0, 255, 255)]
    assert {"Plain", "Inverted", "Rim"} < {each["name"] for each in file.json["materials"]}
    (note,) = report.notes
    assert note.startswith("'Rim' is exported as it is") and "Fresnel" in note


@pytest.mark.parametrize("suffix", [".fbx", ".obj"])
def test_an_unlit_color_reaches_formats_that_have_only_lit_ones(tmp_path, suffix):
    obj, live = scenes.textured_quad(WHITE)
    surface = live.node_tree.get_output_node("ALL").inputs["Surface"]
    plug(node(live, "Emission", scenes.image_node(live).outputs[0]).outputs[0], [surface])
    live.node_tree.nodes.remove(scenes.principled(live))
    tints([obj])
    assert color_of(*load_model(exported([obj], tmp_path / f"out{suffix}").paths[2])) == BLUE


def test_flat_colors_stay_in_the_range_that_gltf_allows(tmp_path):
    objects = [scenes.new_quad(scenes.new_material(name=name), name) for name in ("Live", "Plain")]
    for obj in objects:
        inputs = scenes.principled(obj.active_material).inputs
        inputs["Sheen Weight"].default_value = inputs["Emission Strength"].default_value = 1
        for name in ("Base Color", "Sheen Tint", "Emission Color", "Specular Tint"):
            inputs[name].default_value = (3, 0.5, 0, 1)
    tints(objects[:1], {"Same": (1, 1, 1)})
    file = Gltf(exported(objects, tmp_path / "out.glb").paths[0])
    plain = plain_export(tmp_path / "plain.glb")
    for each, name in ((file, "Live"), (file, "Plain"), (plain, "Live")):
        material = each.material(each.primitives(name)[0])
        assert material["extensions"]["KHR_materials_sheen"]["sheenColorFactor"][0] == 1
        assert max(material["emissiveFactor"]) <= 1
    validate(file.path)
