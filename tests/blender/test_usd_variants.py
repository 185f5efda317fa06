"""Export Model to .usdz and .usdc."""

import zipfile

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import recipes
from colorway.addon.blender.export.model_export import ExportSettings, export_paths
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.files.images import decode_image, encode_image, read_image
from colorway.addon.files.recipes import parse_recipe
from exports import BLUE, BYTES, GREEN, RED, WHITE, color_of, exported, linked_copy
from models import assert_alike, new_cube, node, paint, picture, tints
from paintings import painting

bpy.utils.expose_bundled_modules()
from pxr import Sdf, Usd, UsdGeom, UsdShade, UsdValidation  # noqa: E402

pytestmark = pytest.mark.usefixtures("blender")


def opened(path, variant=None):
    """Through a layer of its own, which is how a user of USD chooses a variant."""
    layer = Sdf.Layer.CreateAnonymous()
    layer.subLayerPaths.append(str(path))
    layer.defaultPrim = Sdf.Layer.FindOrOpen(str(path)).defaultPrim
    stage = Usd.Stage.Open(layer)
    UsdGeom.SetStageUpAxis(stage, "Y")
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    if variant:
        assert variant in variant_set(stage).GetVariantNames()
        variant_set(stage).SetVariantSelection(variant)
    return stage


def variant_set(stage):
    return stage.GetDefaultPrim().GetVariantSet("colorway")


def imported(path, variant=None):
    opened(path, variant).GetRootLayer().Export(str(path.with_name(f"{variant}.usda")))
    scenes.reset()
    bpy.ops.wm.usd_import(filepath=str(path.with_name(f"{variant}.usda")))
    meshes = (obj for obj in bpy.data.objects if obj.type == "MESH")
    return sorted(meshes, key=lambda obj: obj.matrix_world.translation.x)


def assert_valid(path):
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    stage = Usd.Stage.Open(str(path))
    stage.SetEditTarget(stage.GetSessionLayer())
    for name in variant_set(stage).GetVariantNames() or [""]:
        variant_set(stage).SetVariantSelection(name)
        errors = UsdValidation.ValidationContext(validators).Validate(stage)
        assert [error.GetMessage() for error in errors] == []


def surface_values(stage, name):
    """What the one mesh's surface gets: a number, or the first row of a map."""
    (mesh,) = (prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh))
    material = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0]
    input = material.ComputeSurfaceSource()[0].GetInput(name)
    if not input.HasConnectedSource():
        return input.Get()
    source, channel, _ = input.GetConnectedSource()
    assert source.GetInput("sourceColorSpace").Get() == "raw" or channel == "a"
    k = "rgba".index(channel)
    scale, bias = (
        source.GetInput(key).Get()[k] if source.GetInput(key) else usual
        for key, usual in (("scale", 1), ("bias", 0))
    )
    return read_image(source.GetInput("file").Get().resolvedPath)[0, :, k] / 255 * scale + bias


@pytest.mark.parametrize("suffix", [".usdz", ".usdc"])
def test_each_variant_imports_with_its_colors(quad, tmp_path, suffix):
    Colorways.of(quad.active_material).data.active = 1
    report = exported([quad], tmp_path / f"Żółty stół{suffix}")
    path = report.paths[0]
    assert set(export_paths([quad], path)) == set(report.paths)
    assert_valid(path)
    assert variant_set(opened(path)).GetVariantSelection() == "Green"
    for name, color in BYTES.items():
        (obj,) = imported(path, name)
        assert color_of(obj) == color
    corner = obj.matrix_world @ obj.data.vertices[2].co
    assert corner[:] == pytest.approx((1, 1, 0), abs=1e-5)


def test_names_stay_safe_and_distinct(tmp_path):
    obj, _ = scenes.textured_quad(WHITE)
    names = ["Navy Blue", "Navy/Blue", "Crème", '"} def "x" {', "赤", "青", "2024"]
    tints([obj], {name: (k / 8, 0, 0) for k, name in enumerate(names)})
    report = exported([obj], tmp_path / "a.usdc")
    wanted = ["Navy_Blue", "Navy_Blue_2", "Creme", "def_x", "Colorway_5", "Colorway_6", "_2024"]
    assert sorted(variant_set(opened(report.paths[0])).GetVariantNames()) == sorted(wanted)
    assert "In USD, colorway '青' is called Colorway_6" in report.notes


def test_objects_that_show_different_colorways_open_so(quad, tmp_path):
    Colorways.of(quad.active_material).data.per_object = "assigned"
    other = linked_copy(quad, "Other")
    other["colorway"] = 2
    (path,) = exported([quad, other], tmp_path / "a.usdz").paths
    assert list(map(color_of, imported(path))) == [RED, GREEN]
    assert list(map(color_of, imported(path, "Blue"))) == [BLUE, BLUE]


def data_map(material, color, name):
    image = scenes.user_image(scenes.solid(color), name, "Non-Color")
    return node(material, "TexImage", image=image).outputs


def test_packed_and_separate_maps_keep_their_values(tmp_path):
    obj, material = scenes.textured_quad(scenes.solid((255, 255, 255, 153)))
    planes = node(material, "SeparateColor", data_map(material, (9, 102, 204), "orm")[0]).outputs
    paint(
        material,
        node(material, "Math", planes[1], 0.5, operation="MULTIPLY").outputs[0],
        "Roughness",
    )
    paint(material, planes[2], "Metallic")
    gloss = data_map(material, (51, 51, 51), "gloss")[0]
    paint(material, node(material, "Invert", 1.0, gloss).outputs[0], "Coat Weight")
    alpha = scenes.image_node(material).outputs["Alpha"]
    paint(
        material, node(material, "Math", alpha, 0.3, operation="GREATER_THAN").outputs[0], "Alpha"
    )
    normal = node(material, "NormalMap", 0.5, data_map(material, (204, 128, 230), "normal")[0])
    paint(material, normal.outputs[0], "Normal")
    tints([obj])
    path = exported([obj], tmp_path / "a.usdc").paths[0]
    assert_valid(path)
    wanted = {"roughness": 0.2, "metallic": 0.8, "clearcoat": 0.8, "opacity": 0.6}
    for name, value in {**wanted, "opacityThreshold": 0.3}.items():
        assert surface_values(opened(path, "Blue"), name) == pytest.approx(value, abs=0.003)
    assert tuple(read_image(tmp_path / "a_textures/normal.png")[0, 0]) == (172, 128, 247, 255)
    imported(path, "Blue")
    for socket, value in (("Roughness", 0.2), ("Metallic", 0.8), ("Coat Weight", 0.8)):
        with scenes.Showing(list(bpy.data.materials), socket):
            assert scenes.render(4, 4)[..., :3] == pytest.approx(value, abs=0.005)


def test_udim_tiles_are_all_inside(tmp_path):
    for tile, color in ((1001, (255, 255, 0)), (1002, (0, 255, 255))):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(scenes.solid(color)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.new(1002)
    tints([obj := scenes.new_quad(scenes.new_material(image))], {"Warm": (1, 1, 0)})
    with zipfile.ZipFile(exported([obj], tmp_path / "a.usdz").paths[0]) as package:
        tiles = [decode_image(package.read(k), k) for k in sorted(package.namelist()[1:])]
    assert [tuple(each[0, 0, :3]) for each in tiles] == [(255, 255, 0), GREEN]


def test_each_variant_has_its_finish(tmp_path):
    halves = np.hstack([scenes.solid((200, 30, 30), (8, 8)), scenes.solid((30, 160, 30), (8, 8))])
    obj, material = scenes.textured_quad(halves)
    gold = {"from": "#c81e1e", "to": "#e0b040", "roughness": 0.2, "metallic": 1, "coat": 0.6}
    layer = {"id": "paint", "method": "regions", "swaps": [{"from": "#c81e1e"}]}
    looks = {"Own": {}, "Gold": {"paint": {"swaps": [gold]}}}
    recipes.attach([material], parse_recipe({"layers": [layer], "colorways": looks}))
    path = exported([obj], tmp_path / "a.usdc").paths[0]
    for name, own, new in (("roughness", 0.5, 0.2), ("metallic", 0, 1), ("clearcoat", 0, 0.6)):
        assert surface_values(opened(path, "Own"), name) == pytest.approx(own, abs=0.005)
        ends = surface_values(opened(path, "Gold"), name)[[0, -1]]
        assert ends == pytest.approx((new, own), abs=0.005)


def test_an_ar_file_holds_small_textures_that_viewers_read(tmp_path):
    obj, material = scenes.textured_quad(painting(512))
    image = scenes.user_image(painting(512, seed=1), "rough.webp", "Non-Color", "webp")
    paint(material, node(material, "TexImage", image=image).outputs[0], "Roughness")
    tints([obj])
    (path,) = exported([obj], tmp_path / "a.usdz", ExportSettings(size=256, destination="ar")).paths
    assert_valid(path)
    with zipfile.ZipFile(path) as package:
        first, *textures = package.namelist()
        package.extractall(tmp_path)
    assert first == "a.usdc" and [name[-4:] for name in textures] == [".jpg"] * 4
    assert {read_image(tmp_path / name).shape for name in textures} == {(256, 256, 4)}


def test_turned_textures_new_uv_maps_and_plain_materials_look_the_same(tmp_path):
    turned, made = (scenes.new_material(name=name) for name in ("Turned", "Made"))
    uv = node(turned, "TexCoord").outputs["UV"]
    place = node(turned, "Mapping", uv, (0.1, 0.2, 0), (0, 0, 0.5), (2, 3, 1)).outputs[0]
    paint(turned, node(turned, "TexImage", place, image=scenes.user_image(painting(32))).outputs[0])
    paint(made, node(made, "TexCoord").outputs["Generated"])
    objects = [new_cube(turned), new_cube(made, at=(3, 0, 0))]
    objects[1].data.uv_layers[0].uv.foreach_set("vector", np.zeros(48, "f4"))
    tints(objects, {"Warm": (1, 0.8, 0.5), "Cold": (0.5, 0.8, 1)})
    objects[0].data.materials.append(scenes.new_material(name="Plain"))
    objects[0].data.polygons[5].material_index = 1
    path = exported(objects, tmp_path / "a.usdz").paths[0]
    assert_valid(path)
    Colorways.of(turned).data.active = 1
    shown = picture()
    imported(path, "Cold")
    assert_alike(shown, picture(), most=3, but=0.02)
