"""Export Model, on models that the tests make."""

from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.blender.export.loading import load_model
from colorway.addon.blender.export.model_export import ExportSettings, export_model, export_paths
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from exports import (
    APPLY,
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
    assert_alike,
    bake,
    new_cube,
    node,
    paint,
    picture,
    show_variant,
    state,
    tints,
    validate,
)

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.parametrize("name", ["out.glb", "out put.GLTF"])
def test_one_file_holds_every_colorway_and_shares_what_does_not_change(quad, tmp_path, name):
    live = quad.active_material
    bump = node(live, "TexImage", image=scenes.user_image(scenes.solid((128, 128, 255)), "bump"))
    paint(live, node(live, "NormalMap", 1, bump.outputs[0]).outputs[0], "Normal")
    Colorways.of(live).data.active = 1
    report = exported([quad], tmp_path / name)
    file = Gltf(report.paths[0])
    assert report.paths[0] == tmp_path / name and not report.notes
    assert set(export_paths([quad], tmp_path / name)) == set(report.paths)
    assert file.variants == list(BYTES) and file.colors() == [GREEN]
    assert [file.colors(variant=each)[0] for each in BYTES] == [RED, GREEN, BLUE]
    assert sorted(k["name"] for k in file.json["materials"]) == sorted(f"Paint {k}" for k in BYTES)
    assert len(file.json["images"]) == 4 and len(file.json["meshes"]) == 1
    validate(file.path)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".OBJ"])
def test_a_file_for_each_colorway_carries_its_texture_when_moved(quad, tmp_path, suffix):
    scenes.new_quad(name="Not chosen")
    settings = ExportSettings(one_file=False)
    promised = export_paths([quad], tmp_path / "a" / f"out{suffix}", settings)
    report = exported([quad], tmp_path / "a" / f"out{suffix}", settings)
    assert [path.name for path in report.paths[:3]] == [f"out_{name}{suffix}" for name in BYTES]
    assert set(promised) == {path for path in report.paths if path.suffix != ".png"}
    (tmp_path / "a").rename(tmp_path / "b")
    for name, color in BYTES.items():
        (obj,) = load_model(tmp_path / "b" / f"out_{name}{suffix}")
        assert color_of(obj) == color and obj.active_material.name.startswith("Paint")


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_a_stack_without_colorways_gives_just_the_path(tmp_path, suffix):
    obj, live = scenes.textured_quad(WHITE)
    editing.add_layer([live], METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)}))
    assert exported([obj], tmp_path / f"out{suffix}").paths[0] == tmp_path / f"out{suffix}"
    assert color_of(*load_model(tmp_path / f"out{suffix}")) == RED


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_a_procedural_color_lies_right_in_every_format(tmp_path, suffix):
    live = scenes.new_material()
    paint(live, node(live, "TexCoord").outputs["Generated"])
    obj = new_cube(live)
    obj.data.uv_layers[0].uv.foreach_set("vector", np.zeros(48, "f4"))
    tints([obj], {"Warm": (1, 0.8, 0.5)})
    shown = picture()
    exported([obj], tmp_path / f"out{suffix}", ExportSettings(size=256))
    load_model(tmp_path / f"out{suffix}")
    assert_alike(shown, picture(), most=3, but=0.02)


@pytest.mark.parametrize("suffix", [".fbx", ".obj"])
def test_fbx_and_obj_keep_the_tinted_texture_of_a_material_with_no_layer(quad, tmp_path, suffix):
    other = scenes.new_material(scenes.user_image(WHITE), "Other")
    texture = scenes.image_node(other).outputs[0]
    paint(other, node(other, "MixRGB", 1, texture, (1, 1, 0, 1), blend_type="MULTIPLY").outputs[0])
    exported([quad, scenes.new_quad(other, "Other")], tmp_path / f"out{suffix}")
    loaded = load_model(tmp_path / f"out_Blue{suffix}")
    assert {obj.name: color_of(obj) for obj in loaded} == {"Quad": BLUE, "Other": (255, 255, 0)}


@pytest.mark.parametrize("modifier", ["SUBSURF", "MIRROR"])
def test_objects_that_share_a_mesh_keep_their_colorways_with_apply_modifiers(
    quad, tmp_path, modifier
):
    quad.modifiers.new("Modifier", modifier)
    other = linked_copy(quad, "Other")
    Colorways.of(quad.active_material).data.per_object = "assigned"
    quad["colorway"], other["colorway"] = 2, 3
    file = Gltf(exported([quad, other], tmp_path / "out.glb", APPLY).paths[0])
    assert (file.colors("Quad"), file.colors("Other")) == ([GREEN], [BLUE])
    assert all(file.colors(variant=name) == [color] * 2 for name, color in BYTES.items())
    assert file.json["accessors"][file.primitives("Quad")[0]["indices"]]["count"] > 6
    validate(file.path)


def test_a_model_that_is_baked_exports_its_colorways_and_shares_its_geometry(quad, tmp_path):
    other = linked_copy(quad, "Other")
    Colorways.of(quad.active_material).data.per_object = "assigned"
    other["colorway"] = 3
    bake([quad, other])
    file = Gltf(exported([quad, other], tmp_path / "out.glb").paths[0])
    assert (file.colors("Quad"), file.colors("Other")) == ([RED], [BLUE])
    assert file.colors(variant="Green") == [GREEN] * 2
    assert len({k["attributes"]["POSITION"] for k in file.primitives("")}) == 1


def test_each_copy_of_an_array_gets_its_own_procedural_color(tmp_path):
    live = scenes.new_material()
    place = node(
        live,
        "VectorMath",
        node(live, "TexCoord").outputs["Object"],
        (0.25,) * 3,
        operation="MULTIPLY",
    )
    paint(live, place.outputs[0])
    obj = scenes.new_quad(live)
    obj.modifiers.new("Array", "ARRAY").count = 3
    tints([obj], {"Warm": (1, 0.8, 0.5)})
    shown = picture()
    exported([obj], tmp_path / "out.glb", ExportSettings(apply_modifiers=True, size=256))
    load_model(tmp_path / "out.glb")
    assert_alike(shown, picture(), most=4, but=0.02)


def test_a_linked_model_exports_both_ways(quad, tmp_path):
    Colorways.of(quad.active_material).data.per_object = "assigned"
    linked_copy(quad, "Other")["colorway"] = 2
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "library.blend"))
    scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Quad", "Other"]
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    file = Gltf(exported(wanted.objects, tmp_path / "out.glb").paths[0])
    assert file.colors(variant="Blue") == [BLUE] * 2
    for each in (file, plain_export(tmp_path / "plain.glb")):
        assert (each.colors("Quad"), each.colors("Other")) == ([RED], [GREEN])


def test_a_material_that_lacks_a_colorway_keeps_what_it_shows(quad, tmp_path):
    other = scenes.new_quad(scenes.new_material(scenes.user_image(WHITE), "Other"), "Other")
    tints([other], {"Yellow": (1, 1, 0), "Blue": (0, 0, 1)})
    file = Gltf(exported([quad, other], tmp_path / "out.glb").paths[0])
    assert file.variants == [*BYTES, "Yellow"]
    assert file.colors("Other", "Green") == [(255, 255, 0)] and file.colors("Quad", "Yellow") == [
        RED
    ]
    assert file.colors(variant="Blue") == [BLUE] * 2


def test_udim_tiles_each_get_their_variants(tmp_path):
    for tile, color in ((1001, (255, 255, 0)), (1002, (0, 255, 255))):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(scenes.solid(color)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.new(1002)
    live = scenes.new_material(image)
    objects = [scenes.new_quad(live, "AB"[k], (k, 0), (k, 0)) for k in (0, 1)]
    tints(objects)
    file = Gltf(exported(objects, tmp_path / "out.glb").paths[0])
    assert file.colors("A", "Red") + file.colors("B", "Red") == [RED, (0, 0, 0)]
    assert file.colors("A", "Blue") + file.colors("B", "Blue") == [(0, 0, 0), BLUE]
    validate(file.path)


@pytest.mark.parametrize("format", ["jpeg", "webp", "png_indexed", "png16"])
def test_textures_take_the_chosen_format_and_size(quad, tmp_path, format):
    file = Gltf(
        exported([quad], tmp_path / "o.glb", ExportSettings(format=format, size=8)).paths[0]
    )
    assert {k["mimeType"] for k in file.json["images"]} == {
        "image/png" if "png" in format else f"image/{format}"
    }
    texels = file.texels(file.primitives("")[0], "Blue")
    assert texels.shape == (8, 8, 4)
    assert texels[0, 0] / np.iinfo(texels.dtype).max == pytest.approx((0, 0, 1, 1), abs=0.01)
    validate(file.path)


def test_parents_and_rigs_come_along_and_the_pose_and_mode_stay(quad, tmp_path):
    bpy.ops.object.armature_add()
    rig, holder = bpy.context.active_object, scenes.new_quad(name="Holder")
    bone = rig.pose.bones[0]
    for frame in (1, 5):
        bone.location.x = frame
        bone.keyframe_insert("location", frame=frame)
    quad.vertex_groups.new(name=bone.name).add(range(4), 1, "REPLACE")
    quad.modifiers.new("Mirror", "MIRROR")
    quad.modifiers.new("Rig", "ARMATURE").object = quad.parent = rig
    rig.parent = holder
    bpy.context.scene.frame_set(3)
    bone.scale, bone.location.y = (2, 2, 2), 7
    rig.hide_viewport = True
    bpy.ops.object.mode_set(mode="EDIT")
    file = Gltf(exported([quad], tmp_path / "out.glb", APPLY).paths[0])
    assert {k["name"] for k in file.json["nodes"]} == {"Quad", "Armature", "Bone", "Holder"}
    assert len(file.json["skins"]) == len(file.json["animations"]) == 1
    assert "WEIGHTS_0" in file.primitives("Quad")[0]["attributes"]
    load_model(exported([quad], tmp_path / "out.fbx", APPLY).paths[2])
    loaded = bpy.data.objects["Quad"]
    assert loaded.find_armature() and bpy.data.actions and len(loaded.data.polygons) == 2
    assert color_of(loaded) == BLUE
    validate(file.path)


AWKWARD = ["a/b", 'say "hi"', "..", "Red", "red", "赤 チーム", "é" * 200, "é" * 201, "%20#?", "CON"]


def test_awkward_names_keep_their_spelling_and_give_safe_distinct_files(tmp_path):
    obj, _ = scenes.textured_quad(WHITE)
    tints([obj], {name: (k / 10, 1, 0) for k, name in enumerate(AWKWARD)})
    for name in ("one.glb", "one.gltf"):
        file = Gltf(exported([obj], tmp_path / name).paths[0])
        assert file.variants == AWKWARD
        assert {k["name"] for k in file.json["materials"]} == {f"Paint {k}" for k in AWKWARD}
        assert len({file.colors(variant=each)[0] for each in AWKWARD}) == len(AWKWARD)
    paths = exported([obj], tmp_path / "each" / "out.obj").paths[: len(AWKWARD)]
    assert {path.parent for path in paths} == {tmp_path / "each"}
    assert len({path.name.casefold() for path in paths}) == len(AWKWARD)
    assert len({color_of(*load_model(path)) for path in paths}) == len(AWKWARD)
    validate(file.path)


@pytest.mark.parametrize("name", ["red\\", "red\nf 1 2 3", "red\r"])
def test_no_name_changes_the_faces_of_an_obj(tmp_path, name):
    obj, _ = scenes.textured_quad(WHITE)
    tints([obj], {name: (1, 0, 0)})
    colors = {"a b": GREEN, "a_b": BLUE, f"own {name}": (9, 9, 9)}
    others = [
        scenes.new_quad(scenes.new_material(scenes.user_image(scenes.solid(color)), each), each)
        for each, color in colors.items()
    ]
    loaded = load_model(exported([obj, *others], tmp_path / "out.obj").paths[0])
    assert [len(each.data.polygons) for each in loaded] == [1] * 4
    assert {color_of(each) for each in loaded} == {RED, *colors.values()}


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".obj"])
def test_a_relative_path_starts_at_the_working_directory(quad, tmp_path, monkeypatch, suffix):
    (tmp_path / "elsewhere").mkdir()
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "elsewhere" / "scene.blend"))
    monkeypatch.chdir(tmp_path)
    first = export_model([quad], Path(f"out{suffix}")).paths[0]
    assert not first.is_absolute() and color_of(*load_model(first)) == RED


def with_own_variants(quad, folder):
    """A model as it comes from a file that has the variants Red, Green and Blue."""
    return load_model(export_model([quad], folder / "source.glb").paths[0])


@pytest.mark.parametrize("modifier", [None, "MIRROR"])
def test_a_models_own_variants_survive_beside_the_colorways(quad, tmp_path, modifier):
    (obj,) = with_own_variants(quad, tmp_path)
    if modifier:
        obj.modifiers.new("Modifier", modifier)
    tints([obj], {"Black": (0, 0, 0), "Blue": (0.2159, 0, 0)})
    report = exported([obj], tmp_path / "out.glb")
    file, dark = Gltf(report.paths[0]), (128, 0, 0)
    assert file.variants == ["Black", "Blue", "Red", "Green", "Blue 2"]
    assert [file.colors(variant=k)[0] for k in file.variants] == [(0, 0, 0), dark, RED, GREEN, BLUE]
    assert report.notes == ["The model's own variant 'Blue' is now 'Blue 2'"]
    each = Gltf(exported([obj], tmp_path / "each.glb", ExportSettings(one_file=False)).paths[1])
    assert each.colors() == [dark] and each.colors(variant="Green") == [GREEN]
    assert "only glTF holds them" in exported([obj], tmp_path / "out.fbx").notes[0]
    validate(file.path)


def test_own_variants_of_a_blend_survive_and_blenders_option_for_them_stays_off(quad, tmp_path):
    tints(with_own_variants(quad, tmp_path), {"Black": (0, 0, 0)})
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.context.preferences.addons["io_scene_gltf2"].preferences.KHR_materials_variants_ui = False
    file = Gltf(exported(load_model(tmp_path / "a.blend"), tmp_path / "out.glb").paths[0])
    assert file.variants == ["Black", *BYTES] and file.colors(variant="Green") == [GREEN]


def test_the_own_variant_that_a_model_shows_is_the_one_exported(quad, tmp_path):
    (obj,) = with_own_variants(quad, tmp_path)
    show_variant(2)
    tints([obj], {"Same": (1, 1, 1)})
    assert Gltf(exported([obj], tmp_path / "out.glb").paths[0]).colors() == [BLUE]
    before = state()
    assert plain_export(tmp_path / "plain.glb").colors() == [BLUE] and state() == before
