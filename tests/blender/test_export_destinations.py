"""Each destination gets files that it can read."""

import json

import bpy
import colorway
import numpy as np
import pytest
import scenes
from colorway.addon.blender.export.loading import load_model
from colorway.addon.blender.export.model_export import ExportSettings, export_model
from colorway.addon.cli import main
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import read_image
from exports import exported
from models import Gltf, node, paint, tints, validate
from paintings import painting

pytestmark = pytest.mark.usefixtures("blender")


@pytest.fixture
def painted():
    """With a color, and a roughness map that is a WebP."""
    obj, material = scenes.textured_quad(painting(512))
    image = scenes.user_image(painting(512, seed=1), "rough.webp", "Non-Color", "webp")
    planes = node(material, "SeparateColor", node(material, "TexImage", image=image).outputs[0])
    paint(material, planes.outputs[1], "Roughness")
    tints([obj])
    return obj


def sizes():
    return {tuple(image.size) for image in bpy.data.images}


@pytest.mark.parametrize(("format", "kind"), [(None, "image/jpeg"), ("webp", "image/webp")])
def test_a_web_file_is_small_and_has_each_map_once(painted, tmp_path, format, kind):
    exact = exported([painted], tmp_path / "exact.glb")
    small = exported(
        [painted], tmp_path / "web.glb", ExportSettings(destination="web", format=format)
    )
    file, reference = Gltf(small.paths[0]), Gltf(exact.paths[0])
    assert (
        small.size < exact.size / 4
        and small.summary == f"Wrote web.glb, {-(-small.size // 1000)} kB"
    )
    assert [each["mimeType"] for each in file.json["images"]] == [kind] * 4
    for name in ("Red", "Green", "Blue"):
        ours, theirs = (k.texels(k.primitives("")[0], name) for k in (file, reference))
        assert np.abs(ours.astype(int) - theirs).mean() < 2.5
    validate(file.path)


@pytest.mark.parametrize("suffix", [".gltf", ".fbx", ".obj"])
def test_every_map_is_within_the_size(painted, tmp_path, suffix):
    settings = ExportSettings(size=200, destination="web")
    load_model(exported([painted], tmp_path / f"out{suffix}", settings).paths[0])
    assert sizes() == {(200, 200)}


@pytest.mark.parametrize("destination", ["godot", "unity", "ar"])
def test_those_that_read_no_variants_get_a_file_for_each(painted, tmp_path, destination):
    report = exported([painted], tmp_path / "a.glb", ExportSettings(destination=destination))
    assert [path.name for path in report.paths] == ["a_Red.glb", "a_Green.glb", "a_Blue.glb"]
    file = Gltf(report.paths[2])
    assert file.variants == [] and np.abs(np.array(file.colors()[0][:2])).max() <= 2
    assert destination == "godot" or "extensionsRequired" not in file.json
    validate(file.path)


@pytest.mark.parametrize(
    "name, settings, message",
    [
        ("a.usdz", {"destination": "godot"}, "for Godot, write .glb, .gltf or .fbx"),
        ("a.usdz", {"format": "webp"}, "cannot hold WebP textures; use PNG or JPEG"),
        ("a.glb", {"destination": "web", "quality": 101}, "from 1 to 100"),
        ("a.glb", {"destination": "webb"}, "destination"),
        ("a", {}, "must end in"),
    ],
)
def test_what_cannot_be_read_there_is_refused(quad, tmp_path, name, settings, message):
    with pytest.raises(ColorwayError, match=message):
        export_model([quad], tmp_path / name, ExportSettings(**settings))
    assert not list(tmp_path.iterdir())


def test_a_script_gets_lossless_textures_unless_it_asks(painted, tmp_path):
    bpy.ops.colorway.export_model(filepath=str(tmp_path / "web.glb"), destination="web", size=256)
    bpy.ops.colorway.export_model(filepath=str(tmp_path / "exact.glb"))
    web, exact = (Gltf(tmp_path / name) for name in ("web.glb", "exact.glb"))
    assert web.texels(web.primitives("")[0]).shape == (256, 256, 4)
    assert np.array_equal(exact.texels(exact.primitives("")[0])[..., 0], painting(512)[..., 0])


def test_the_command_and_the_functions_do_the_same(painted, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    capfd.readouterr()
    assert main(["bake", "a.blend", "--web", "--size", "256", "-o", "command/a.glb"]) == 0
    said = capfd.readouterr()
    report = colorway.export_file("a.blend", "script/a.glb", destination="web", size=256)
    assert said.err.strip() == report.summary
    assert (tmp_path / said.out.strip()).read_bytes() == report.paths[0].read_bytes()
    (path,) = colorway.bake_file("a.blend", "textures", colorways=["Blue"]).paths
    assert np.array_equal(read_image(path)[..., 2], painting(512)[..., 2])
    assert main(["bake", "a.blend", "--web", "--colorway", "Red", "-o", "small"]) == 0
    assert [path.name for path in (tmp_path / "small").iterdir()] == ["texture_Red.jpg"]


def test_the_shoe_in_five_colorways_is_under_five_megabytes(assets, tmp_path):
    colors = ("#e4572e", "#f2d13c", "#2e8b57", "#f0f0f0", "#6a3fb5")
    looks = {color: {"paint": {"swaps": [["#2a6f8f", color]]}} for color in colors}
    layer = {"id": "paint", "method": "regions", "swaps": [["#2a6f8f", colors[0]]]}
    (tmp_path / "look.json").write_text(json.dumps({"layers": [layer], "colorways": looks}))
    shoe = assets / "models/variants_shoe/MaterialsVariantsShoe.gltf"
    report = colorway.export_file(
        shoe, tmp_path / "a.glb", tmp_path / "look.json", destination="web"
    )
    assert report.size < 5_000_000 and Gltf(report.paths[0]).variants[:5] == list(colors)
    validate(report.paths[0])
