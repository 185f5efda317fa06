"""Roughness, metallic and coat through Bake, against values worked out by hand."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake import run
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed
from colorway.addon.blender.edit import eyedropper, parts
from colorway.addon.blender.export.model_export import ExportSettings
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import read_image
from exports import exported, linked_copy
from finish_cases import (
    CHANGED,
    FROM_TEXELS,
    LOOKS,
    MATTE,
    OWN,
    PLAIN_CHANGED,
    PLAIN_OWN,
    SOCKETS,
    WITH_CYCLES,
    about,
    coarser,
    color_behind_nodes,
    data_map,
    finished,
    gray,
    import_glb,
    lying_otherwise,
    map_at,
    names_in,
    on_two_tiles,
    orm,
    packed,
    plain,
    roughness,
    seen,
    separate,
    shader_input,
    show,
    smoothness,
    to_folder,
    two_faces_on_one_cell,
    vertex_colors,
)
from materials import BLUE, RED, SIDE, linear
from mathutils import Vector
from models import Gltf, show_variant, state, validate
from node_colors import counted_passes

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    return counted_passes(monkeypatch)


@pytest.mark.parametrize("build", FROM_TEXELS + WITH_CYCLES)
def test_every_output_has_the_finish(build, tmp_path, passes):
    own, changed = (PLAIN_OWN, PLAIN_CHANGED) if build is plain else (OWN, CHANGED)
    case = finished(build)
    assert seen() == about(changed), "live"
    size = 64 if build in (vertex_colors, lying_otherwise) else None  # These are baked on the mesh.
    bpy.context.scene.colorway_bake.size = size or 0
    exported([case.obj], tmp_path / "model.glb", ExportSettings(size=size))
    assert ops.bake() == {"FINISHED"} and seen() == about(changed), "baked"
    baked = case.obj.active_material
    assert not Stack(baked).layers and all(
        k.type != "GROUP" or k.name == "Occlusion" for k in baked.node_tree.nodes
    )
    assert all(map_at(baked, socket).colorspace_settings.is_data for socket in SOCKETS)
    assert bool(passes) == (build in WITH_CYCLES)
    import_glb(tmp_path / "model.glb")
    assert seen() == about(changed), ".glb"
    show_variant(1)
    assert seen() == about(own), "the variant with no finish"
    show_variant(2)
    assert seen() == about(changed), "the variant in another color"
    if build in (packed, smoothness, plain, lying_otherwise):
        validate(tmp_path / "model.glb")


@pytest.mark.parametrize(("build", "times"), [(packed, 1), (coarser, 2), (color_behind_nodes, 1)])
def test_a_packed_map_stays_packed_and_keeps_its_other_planes(build, times, tmp_path):
    case = finished(build)
    report = exported([case.obj], tmp_path / "model.gltf")
    ops.bake()
    baked = case.obj.active_material
    sockets = "Roughness", "Metallic", baked.node_tree.nodes["Occlusion"].inputs[0]
    (image,) = {map_at(baked, socket) for socket in sockets}
    before = orm(SIDE // times).repeat(times, 0).repeat(times, 1)
    (file,) = (path for path in report.paths if path.stem == "orm_Matte")
    for after in (images.read_pixels(image), read_image(file)):
        assert np.array_equal(after[..., [0, 3]], before[..., [0, 3]])
        assert np.array_equal(after[:, SIDE // 2 :], before[:, SIDE // 2 :])
    assert bpy.data.images["orm.png"] not in [getattr(k, "image", 0) for k in baked.node_tree.nodes]
    document = Gltf(report.paths[0])
    matte, own, blue = (document.material(document.primitives("")[0], name) for name in LOOKS)
    rough = [k["pbrMetallicRoughness"]["metallicRoughnessTexture"] for k in (matte, own, blue)]
    sources = [
        document.json["textures"][k["index"]]["source"] for k in (*rough, matte["occlusionTexture"])
    ]
    assert sources[0] == sources[2] == sources[3] != sources[1]
    assert "KHR_materials_clearcoat" not in own.get("extensions", {})
    (kept,) = (path for path in report.paths if path.stem == "orm")
    assert kept.read_bytes() == images.stored_bytes(bpy.data.images["orm.png"])


@pytest.mark.parametrize(
    ("build", "maps"),
    [
        (packed, ["orm"]),
        (separate, ["metal", "rough"]),
        (smoothness, ["smooth", "texture_metallic"]),
        (plain, ["texture_metallic", "texture_roughness"]),
    ],
)
def test_colorways_with_one_finish_share_its_maps(build, maps, tmp_path):
    finished(build)
    to_folder(tmp_path)
    for _ in range(2):
        ops.bake_all()
        wanted = [f"{name}_Matte" for name in (*maps, "texture_coat")]
        assert names_in(tmp_path) == sorted([*wanted, *(f"texture_{name}" for name in LOOKS)])
    if build is smoothness:
        assert read_image(tmp_path / "smooth_Matte.png")[[10, 1, 10], [3, 3, 12], 0].tolist() == [
            51,
            102,
            102,
        ]


def test_a_finish_that_changes_nothing_keeps_the_materials_own_maps():
    case = finished(packed, {"Same": {"roughness": 0.4, "metallic": 1.0, "coat": 0.0}})
    before = set(bpy.data.images)
    ops.bake()
    assert [image.name for image in set(bpy.data.images) - before] == ["texture_Same"]
    assert map_at(case.obj.active_material, "Roughness").name == "orm.png"
    assert seen() == about(OWN)


def test_a_material_with_no_texture_gets_plain_values(tmp_path):
    case = finished(lambda c: c.set(linear(RED)))
    document = Gltf(exported([case.obj], tmp_path / "model.glb").paths[0])
    matte, own, blue = (document.material(document.primitives("")[0], name) for name in LOOKS)
    assert "images" not in document.json
    for material, wanted in ((matte, (0.8, 0, 0.6)), (own, (0.4, 1, 0)), (blue, (0.8, 0, 0.6))):
        pbr, coat = (
            material["pbrMetallicRoughness"],
            material.get("extensions", {}).get("KHR_materials_clearcoat", {}),
        )
        found = pbr["roughnessFactor"], pbr.get("metallicFactor", 1), coat.get("clearcoatFactor", 0)
        assert found == pytest.approx(wanted, abs=1e-4)
    assert blue["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx(linear(BLUE), abs=1e-3)
    ops.bake()
    sockets = [shader_input(case.obj.active_material, name) for name in SOCKETS]
    assert [k.default_value for k in sockets] == pytest.approx([0.8, 0, 0.6], abs=1e-4)
    assert not any(map(feed, sockets))


def test_a_flat_color_keeps_its_roughness_maps_detail(passes):
    def build(c):
        c.set(linear(RED))
        plane = np.where(roughness() == 51, 51, 102).astype(np.uint8)
        c.set(data_map(c, gray(plane), "rough.png").outputs[0], "Roughness")

    case = finished(build)
    ops.bake()
    assert seen() == about([(0.8, 0.6, 0.8), (0, 0, 0), (0.6, 0.6, 0.6)]) and not passes
    assert not shader_input(case.obj.active_material, "Base Color").is_linked


@pytest.mark.parametrize("build", [packed, plain, lambda c: c.set(linear(RED))])
def test_parts_on_shared_texels_differ_in_finish_alone(build, tmp_path, passes):
    case = finished(lambda c: (build(c), two_faces_on_one_cell(c)), {"Matte": {}, "Own": {}})
    stack, left, right = Stack(case.material), Vector((0.2, 0.5, 0)), Vector((0.8, 0.5, 0))
    part = parts.click(stack, [case.obj], eyedropper.Hit(case.obj, 0, left))
    parts.click(stack, [case.obj], eyedropper.Hit(case.obj, 1, right), "remove", part)
    layer = Stack(case.material).layers[0]
    swaps = [replace(k, **MATTE) if k.id == part else k for k in layer.read().values["swaps"]]
    Colorways.of(case.material).write(layer, {"swaps": tuple(swaps)})
    wanted = np.array([(0.8, 0.8, 0.4), (0, 0, 1), (0.6, 0.6, 0)])
    assert seen() == about(wanted)
    show(case, "Own")  # The default material then lacks maps that a variant has.
    for suffix in ("glb", "fbx"):
        exported([case.obj], tmp_path / f"model.{suffix}")
    show(case, "Matte")
    ops.bake()
    assert seen() == about(wanted) and not passes
    assert len(case.obj.data.uv_layers) == 2
    ops.back_to_live()
    assert len(case.obj.data.uv_layers) == 1 and seen() == about(wanted)
    import_glb(tmp_path / "model.glb")
    assert seen() == about(PLAIN_OWN)
    show_variant(0)
    assert seen() == about(wanted)
    assert "texCoord" not in str(Gltf(tmp_path / "model.glb").json["materials"])
    scenes.reset()
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "model_Matte.fbx"))
    assert seen()[:2] == about(wanted[:2])


def test_a_mask_limits_the_baked_finish(passes):
    case = finished(packed)
    mask = scenes.user_image(gray(np.where(roughness(32) == 51, 0, 255).astype("u1")), "mask")
    layer = Stack(case.material).layers[0]
    Colorways.of(case.material).write(layer, {"limit": images.BlenderPicture(mask)})
    ops.bake()
    assert seen() == about([(0.8, 0.2, 0.6), (0, 1, 1), (0.6, 0, 0)]) and not passes


def test_bake_all_names_the_one_map_that_two_colorways_share():
    case = finished(separate, {"Matte": MATTE, "Gloss": {**MATTE, "roughness": 0.1, "coat": 0}})
    notes = Bake(plan([case.obj], every_colorway=True)).run().notes
    assert notes == ["'Gloss' shares the metallic map of 'Matte': metal_Matte"]


@pytest.mark.parametrize("form", ["zones", "masked"])
@pytest.mark.parametrize("look", [MATTE, {"new": linear(BLUE)}])
def test_converting_says_when_it_leaves_finishes_behind(form, look, capfd):
    finished(plain, {"Own": {}, "Other": look})
    ops.convert_regions(form=form)
    assert ("The finishes stay with the original" in capfd.readouterr().out) == (look is MATTE)


def test_each_udim_tile_gets_its_finish(tmp_path):
    def build(c):
        c.set(on_two_tiles(tmp_path, c), "Roughness")

    finished(build)
    live = seen(2)
    to_folder(tmp_path / "out")
    ops.bake_all()
    assert [k for k in names_in(tmp_path / "out") if "rough" in k] == [
        "rough_Matte.1001",
        "rough_Matte.1002",
    ]
    ops.bake()
    assert seen(2) == about(live) and live == about(CHANGED)


def test_each_object_is_baked_in_its_own_colorway():
    case = finished(packed)
    other = linked_copy(case.obj, "Other")
    other.location.x = 1
    other.select_set(True)
    colorways = Colorways.of(case.material)
    colorways.data.per_object = "assigned"
    case.obj["colorway"], other["colorway"] = colorways.number("Matte"), colorways.number("Own")
    ops.bake()
    assert seen() == about(CHANGED) and seen(2) == about(OWN)
    assert map_at(other.active_material, "Roughness").name == "orm.png"


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_new_bake_replaces_the_maps_of_the_last(in_folder, tmp_path):
    case = finished(packed)
    if in_folder:
        to_folder(tmp_path)
    live = scenes.tree_summary(case.material)
    ops.bake()
    once = scenes.census()
    ops.bake()
    assert scenes.census() == once
    ops.back_to_live()
    assert scenes.tree_summary(case.material) == live
    show(case, "Own")
    ops.bake()
    assert seen() == about(OWN)
    assert not [image for image in bpy.data.images if "Matte" in image.name]


def test_bake_all_gives_a_worn_bake_its_new_finish(tmp_path):
    case = finished(packed)
    to_folder(tmp_path)
    show(case, "Blue")
    ops.bake()
    layer = Stack(case.material).layers[0]
    red, green = layer.read().values["swaps"]
    Colorways.of(case.material).write(layer, {"swaps": (replace(red, roughness=1.0), green)})
    ops.bake_all()
    assert seen()[0, 0] == about(1)


def test_size_and_format_do_not_bend_the_data(tmp_path):
    case = finished(separate)
    Bake(plan([case.obj], False), BakeSettings(tmp_path, format="jpeg", size=SIDE // 2)).run()
    pixels = read_image(tmp_path / "rough_Matte.png")
    assert pixels.shape == (SIDE // 2, SIDE // 2, 4) and pixels[6, [1, 6], 0].tolist() == [204, 153]
    Bake(plan([case.obj], False), BakeSettings(tmp_path, format="png16")).run(remember=False)
    assert read_image(tmp_path / "rough_Matte.png")[10, 3, 0] == 204 * 257


def test_a_failure_at_the_last_map_leaves_all_as_it_was(tmp_path, monkeypatch):
    finished(packed)
    to_folder(tmp_path)
    before, calls, encode = state(), [], run.encode_image

    def failing(*args, **more):
        calls.append(1)
        if len(calls) == 3:
            raise ColorwayError("The disk is full")
        return encode(*args, **more)

    monkeypatch.setattr(run, "encode_image", failing)
    with pytest.raises(RuntimeError, match="disk is full"):
        ops.bake()
    assert state() == before and not names_in(tmp_path)


def test_a_missing_map_is_named(tmp_path):
    case = finished(separate)
    image = map_at(case.material, Stack(case.material).layers[0].input("roughness"))
    image.filepath_raw = str(tmp_path / "gone.png")
    image.unpack(method="REMOVE")
    image.reload()
    with pytest.raises(RuntimeError, match=r"'rough\.png' is missing"):
        ops.bake()
