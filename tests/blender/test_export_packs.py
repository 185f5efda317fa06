"""Many models in one run: from files, and from a collection."""

import json
import shutil
from pathlib import Path

import bpy
import colorway
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake.variants import Variant
from colorway.addon.blender.export.loading import load_model
from colorway.addon.cli import main
from colorway.addon.files.images import encode_image, read_image
from exports import BLUE, BYTES, color_of, files, linked_copy, plain_export
from models import Gltf, state, validate

pytestmark = pytest.mark.usefixtures("blender")
ATLAS = np.hstack([scenes.solid((200, 30, 30), (8, 8)), scenes.solid((30, 160, 30), (8, 8))])
NEW = {"Sky": (40, 120, 220), "Sun": (240, 200, 40)}


def write_recipe(*more):
    def swaps(color):
        return [{"from": "#c81e1e", "to": "#" + bytes(color).hex()}, *more]

    looks = {name: {"paint": {"swaps": swaps(color)}} for name, color in NEW.items()}
    layer = {"id": "paint", "method": "regions", "swaps": swaps(NEW["Sky"])}
    Path("look.json").write_text(json.dumps({"layers": [layer], "colorways": looks}))


def save_model(name, pixels=ATLAS, material="Paint", roughness=0.5, at=(0, 0)):
    scenes.reset()
    made = scenes.new_material(scenes.user_image(pixels, "atlas.png"), material)
    scenes.principled(made).inputs["Roughness"].default_value = roughness
    scenes.new_quad(made, "Prop", at)
    Path(name).parent.mkdir(exist_ok=True)
    plain_export(Path(name).absolute())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recipe()
    save_model("a.glb")
    save_model("b.glb", material="Other Name", at=(5, 0))
    save_model("c.glb", roughness=0.25)
    return tmp_path


@pytest.fixture
def baked(monkeypatch):
    """The colorway of each texture that is worked out."""
    calls, pixels = [], Variant.begin

    def counted(variant, *args):
        calls.append(variant.colorway)
        return pixels(variant, *args)

    monkeypatch.setattr(Variant, "begin", counted)
    return calls


def bake(*arguments):
    return main(["bake", *arguments, "--recipe", "look.json"])


def test_a_shared_atlas_is_baked_once_and_each_model_stays_itself(folder, baked):
    assert bake("*.glb", "--as", "glb", "-o", "out") == 0
    assert baked == ["Sky", "Sun"]
    for name in "abc":
        assert bake(f"{name}.glb", "-o", f"alone/{name}.glb") == 0
        ours, alone = (Gltf(folder / place / f"{name}.glb") for place in ("out", "alone"))
        assert ours.json == alone.json and ours.binary == alone.binary
        assert np.abs(np.subtract(ours.colors("", "Sun"), NEW["Sun"])).max() <= 1
    validate(ours.path)


def test_another_image_of_the_same_name_is_not_taken_for_the_atlas(folder):
    save_model("b.glb", ATLAS[:, ::-1].copy())
    report = colorway.export_pack("*.glb", "out", "look.json")
    firsts = [Gltf(path).colors("", "Sky")[0] for path in report.paths]
    assert firsts[0] == firsts[2] != firsts[1] == (30, 160, 30)
    report = colorway.bake_file("*.glb", "textures", "look.json", colorways=["Sun"])
    assert [path.name for path in report.paths] == ["atlas_Sun.png", "b_atlas_Sun.png"]
    assert report.notes == ["b.glb: Wrote b_atlas_Sun, since another model has another atlas_Sun"]


def test_a_pack_may_mix_formats(folder):
    load_model(Path("a.glb"))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "d.blend"))
    bpy.ops.export_scene.fbx(filepath=str(folder / "e.fbx"), path_mode="COPY", embed_textures=True)
    models = ["a.glb", "d.blend", "b.glb", "e.fbx", "c.glb", "a.glb"]
    paths = colorway.export_pack(models, "out", "look.json", kind="FBX", colorways=["Sun"]).paths
    assert [path.stem for path in paths] == list("adbec")
    for path in paths:
        assert np.abs(np.subtract(color_of(*load_model(path)), NEW["Sun"])).max() <= 1


def test_a_pack_of_blend_files_holds_nothing_of_each_other(folder):
    paths = colorway.export_pack("*.glb", "out", "look.json", kind="blend").paths
    (obj,) = load_model(paths[1])
    assert {material.name for material in bpy.data.materials} == {"Other Name", "Other Name Sky"}
    assert np.abs(np.subtract(color_of(obj), NEW["Sky"])).max() <= 1


def test_the_atlas_alone_is_written_once_and_never_over_an_input(folder, capfd):
    for name in "xy":
        load_model(Path("a.glb"))
        plain_export(folder / "pack" / f"{name}.gltf", export_format="GLTF_SEPARATE")
    before, options = (folder / "pack/atlas.png").read_bytes(), ("--pattern", "{image}")
    assert bake("pack/*.gltf", "--colorway", "Sun", *options, "-o", "pack") == 1
    assert "would overwrite an input" in capfd.readouterr().err
    assert (folder / "pack/atlas.png").read_bytes() == before
    assert bake("pack/*.gltf", "--colorway", "Sun", *options, "-o", "out") == 0
    assert files(folder / "out") == {folder / "out/atlas.png"}
    assert np.abs(read_image("out/atlas.png")[0, 0, :3] - np.array(NEW["Sun"])).max() <= 1


def test_all_bad_files_are_named_and_nothing_is_written(folder, capfd):
    Path("b.glb").write_bytes(Path("b.glb").read_bytes()[:200])
    Path("empty.glb").touch()
    before = files(folder)
    assert bake("a.glb", "b.glb", "c.glb", "empty.glb", "gone.obj", "--as", "glb", "-o", "out") == 1
    said = capfd.readouterr().err
    assert all(each in said for each in ("3 of 5", "b.glb", "empty.glb", "gone.obj"))
    assert "a.glb" not in said and files(folder) == before and not Path("out").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        (("a.glb", "more/A.glb", "--as", "glb", "-o", "out"), "would be written to one file"),
        (("a.glb", "b.glb", "--as", "glb", "-o", "."), "would overwrite an input"),
        (("a.glb", "b.glb", "-o", "out.glb"), "give --as and a folder"),
        (("a.glb", "--as", "glb", "-o", "out.glb"), "give a folder"),
    ],
)
def test_outputs_that_would_collide_are_refused(folder, capfd, arguments, message):
    shutil.copytree(folder, folder / "more")
    before = {path: path.read_bytes() for path in files(folder)}
    assert bake(*arguments) == 1 and message in capfd.readouterr().err
    assert {path: path.read_bytes() for path in files(folder)} == before


RED_HALF = {"name": "Half", "from": "#c81e1e", "at": [[0.25, 0.5, 0]]}


def test_a_part_acts_on_the_models_that_have_it_and_its_paint_on_the_others(folder, baked, capfd):
    save_model("b2.glb", at=(9, 0))
    save_model("d.glb", at=(7, 0))
    write_recipe(RED_HALF | {"to": "#000000"})
    assert bake("b.glb", "a.glb", "b2.glb", "c.glb", "d.glb", "--as", "glb", "-o", "out") == 0
    assert len(baked) <= 2 * 3  # Once for all that lack it.
    note = "b.glb and 2 more: Recolored by its paints, since it lacks the part 'Half'"
    assert note in capfd.readouterr().err
    for names, more in ((["a", "c"], [RED_HALF | {"to": "#000000"}]), (["b", "b2", "d"], [])):
        write_recipe(*more)
        for name in names:
            assert bake(f"{name}.glb", "-o", f"alone/{name}.glb") == 0
            ours, alone = (Gltf(folder / place / f"{name}.glb") for place in ("out", "alone"))
            assert ours.json == alone.json and ours.binary == alone.binary


def test_a_surface_that_lies_at_a_click_by_chance_is_no_part(folder, capfd):
    save_model("green.glb", ATLAS[:, ::-1])
    write_recipe(RED_HALF | {"to": "#000000"})
    assert bake("a.glb", "green.glb", "--as", "glb", "-o", "out") == 0
    assert "green.glb: Recolored by its paints, since it lacks" in capfd.readouterr().err


def test_one_found_part_alone_is_not_enough_on_another_model(folder, capfd):
    save_model("low.glb", at=(0, -0.4))
    found = RED_HALF | {"paint": 0, "to": "#000000"}
    write_recipe(found, {"name": "Corner", "at": [[0.9, 0.9, 0]]})
    assert bake("a.glb", "low.glb", "--as", "glb", "-o", "out") == 0
    assert "low.glb: Recolored by its paints, since it lacks" in capfd.readouterr().err


def test_the_shared_atlas_is_written_without_one_models_parts(folder):
    write_recipe(RED_HALF | {"to": "#000000"})
    assert bake("a.glb", "b.glb", "--colorway", "Sky", "--pattern", "{image}", "-o", "out") == 0
    assert read_image(folder / "out/atlas.png")[4, 4, :3].tolist() == list(NEW["Sky"])
    assert read_image(folder / "out/a_atlas.png")[4, 4, :3].tolist() == [0, 0, 0]


def test_a_part_that_no_model_has_stops_the_pack_only_if_it_has_a_look(folder, capfd):
    part = RED_HALF | {"at": [[0.25, 0.5, 3]]}
    write_recipe(part | {"roughness": 0})
    assert bake("*.glb", "--as", "glb", "-o", "out") == 1
    assert "no model has the part 'Half'" in capfd.readouterr().err
    assert not (folder / "out").exists()
    write_recipe(part)
    assert bake("*.glb", "--as", "glb", "-o", "out") == 0


def test_the_open_file_does_not_grow_with_the_pack(folder):
    def blocks(count):
        for number in range(count):
            shutil.copy("a.glb", f"copy{number}.glb")
        colorway.export_pack("copy*.glb", "out", "look.json")
        return len(bpy.data.user_map())

    assert blocks(2) == blocks(5)


def test_a_collection_gives_a_file_for_each_model(quad, tmp_path, baked):
    pack = bpy.data.collections.new("Pack")
    bpy.context.scene.collection.children.link(pack)
    car, wheel, slash, hidden = (linked_copy(quad, k) for k in ("Car", "Wheel", "a/b", "Hidden"))
    plain = scenes.new_quad(scenes.new_material(name="Plain"), "Rock")
    wheel.parent = car
    for obj in (car, slash, hidden, plain):
        pack.objects.link(obj)
    hidden.hide_set(True)
    bpy.ops.object.select_all(action="DESELECT")
    before, options = state(), {"models": "collection", "collection": "Pack"}
    bpy.ops.colorway.export_model(filepath=str(tmp_path), **options)
    assert state() == before and car.matrix_world.translation.x == 2
    assert baked == list(BYTES)
    assert {path.name for path in files(tmp_path)} == {"Car.glb", "a_b.glb", "Rock.glb"}
    file = Gltf(tmp_path / "Car.glb")
    assert {k["name"]: k.get("translation") for k in file.json["nodes"]} == {
        "Car": None,
        "Wheel": [2, 0, 0],
    }
    assert file.colors("", "Blue") == [BLUE, BLUE]
    with pytest.raises(RuntimeError, match="would be replaced"):
        bpy.ops.colorway.export_model(filepath=str(tmp_path), **options)


def test_a_bad_model_in_the_selection_is_named(quad, tmp_path):
    (tmp_path / "gone.png").write_bytes(encode_image(ATLAS))
    image = bpy.data.images.load(str(tmp_path / "gone.png"))
    other = scenes.new_quad(scenes.new_material(image), "Torn")
    colorway.attach([other.active_material], colorway.read_recipe([quad.active_material]))
    (tmp_path / "gone.png").unlink()
    image.reload()
    with pytest.raises(RuntimeError, match=r"1 of 2 models: Torn: .*missing"):
        bpy.ops.colorway.export_model(filepath=str(tmp_path / "out/a.glb"), models="each")
    assert not list(tmp_path.iterdir())
