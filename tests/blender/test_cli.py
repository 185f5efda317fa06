"""The `colorway` command."""

import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from checkout import python
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.data.operators import quiet
from colorway.addon.cli import main
from colorway.addon.files.images import encode_image, read_image
from PIL import Image

RECIPE = {
    "layers": [{"id": "paint", "method": "tint", "color": "#ff0000"}],
    "colorways": {"Red": {}, "../Blue": {"paint": {"color": "#0000ff"}}},
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "art.png").write_bytes(encode_image(probe_pixels()))
    (tmp_path / "look.json").write_text(json.dumps(RECIPE))
    return tmp_path


@pytest.fixture
def model(folder, blender):
    image = bpy.data.images.load(str(folder / "art.png"))
    material = scenes.new_quad(scenes.new_material(image)).active_material
    plug(
        scenes.image_node(material).outputs["Alpha"], [scenes.principled(material).inputs["Alpha"]]
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "quad.blend"))
    return folder


def files(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def only(channel):
    return probe_pixels() * np.array([k in (channel, 3) for k in range(4)], np.uint8)


def test_apply_writes_each_colorway(folder, capfd):
    assert main(["apply", "art.png", "--recipe", "look.json", "-o", "out"]) == 0
    red, blue = capfd.readouterr().out.split()
    assert Path(red) == Path("out/art_Red.png")
    assert Path(blue).match("out/art_*") and ".." not in blue
    assert np.array_equal(read_image(folder / red), only(0))
    assert np.array_equal(read_image(folder / blue), only(2))


def test_apply_options(folder):
    (folder / "two.hex").write_text("000000\nffffff\n")
    assert main(["apply", "art.png", "--palette", "two.hex", "-o", "one.PNG"]) == 0
    assert set(np.unique(read_image(folder / "one.PNG")[..., :3])) == {0, 255}
    assert (
        main(
            [
                "apply",
                "art.png",
                "--recipe",
                "look.json",
                "--colorway",
                "Red",
                "--format",
                "webp",
                "--size",
                "48",
                "-o",
                "out",
            ]
        )
        == 0
    )
    assert read_image(folder / "out/art_Red.webp").shape == (48, 48, 4)


def test_apply_writes_a_palette_cycle(folder):
    layer = {"method": "indexed", "palette": ["#ff0000", "#00ff00", "#0000ff"]}
    (folder / "cycle.json").write_text(json.dumps({"layers": [layer]}))
    assert (
        main(
            [
                "apply",
                "art.png",
                "--recipe",
                "cycle.json",
                "--cycle",
                "animation",
                "-o",
                "cycle.gif",
            ]
        )
        == 0
    )
    assert Image.open(folder / "cycle.gif").n_frames == 3


def test_two_inputs_with_one_name_get_two_outputs(folder):
    (folder / "b").mkdir()
    (folder / "b/art.png").write_bytes(encode_image(scenes.solid((9, 9, 9))))
    assert main(["apply", "art.png", "b/art.png", "--recipe", "look.json", "-o", "out"]) == 0
    assert len(files(folder / "out")) == 4


def test_every_kind_of_png_recolors_right(assets, folder):
    sources = sorted((assets / "images").glob("*.png"))
    assert (
        main(
            [
                "apply",
                *map(str, sources),
                *["--recipe", "look.json", "--colorway", "Red", "-o", "out"],
            ]
        )
        == 0
    )
    for source in sources:
        expected = read_image(source).copy()
        expected[..., 1:3] = 0
        assert np.array_equal(read_image(folder / f"out/{source.stem}_Red.png"), expected), source


def test_palette_prints_extracts_and_converts(folder, capfd):
    (folder / "flag.png").write_bytes(
        encode_image(np.array([[[255, 0, 0, 255]] * 2 + [[0, 0, 255, 255]]], np.uint8))
    )
    assert main(["palette", "flag.png", "--colors", "2", "-o", "flag.gpl"]) == 0
    assert main(["palette", "flag.gpl"]) == 0
    assert capfd.readouterr().out.split() == ["flag.gpl", "#ff0000", "#0000ff"]


@pytest.mark.parametrize(
    ("command", "status", "complaint"),
    [
        ("apply art.png -o out.png", 2, "--recipe"),
        ("paint", 2, "invalid choice"),
        ("apply gone.png --recipe look.json -o out", 1, "gone.png"),
        ("apply art.png look.json --recipe look.json -o out", 1, "look.json"),
        ("apply art.png --recipe art.png -o out", 1, "art.png"),
        ("apply art.png --swap #ff0000 -o out.png", 1, "#from=#to"),
        ("apply art.png --swap #ff0000=#0000ff -o art.png", 1, "art.png"),
        ("apply art.png --recipe look.json -o out.png", 1, "2 results"),
        ("apply art.png --recipe look.json --colorway Rde -o out", 1, "did you mean 'Red'"),
        ("apply art.png --recipe look.json --size 99999 -o out", 1, "too large"),
        ("apply art.png --recipe look.json -o art.png/out", 1, "art.png"),
        ("bake quad.blend -o out", 1, "no Colorway layers"),
        ("bake gone.glb --recipe look.json -o out", 1, "gone.glb"),
        ("attach quad.blend --recipe look.json -o quad.blend", 1, "quad.blend"),
        ("attach quad.blend --recipe look.json -o out.glb", 1, ".blend"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(model, capfd, command, status, complaint):
    before = files(model)
    with quiet():  # Flushes what Blender printed earlier, which Windows holds back.
        pass
    capfd.readouterr()
    assert main(command.split()) == status
    out, error = capfd.readouterr()
    assert out == "" and error.count("\n") == 1 and complaint in error
    assert files(model) == before and not (model / "out").exists()


def test_attach_then_bake(model, monkeypatch):
    assert main(["attach", "quad.blend", "--recipe", "look.json", "-o", "live/quad.blend"]) == 0
    monkeypatch.chdir(model.parent)  # Windows does not move the folder that a process is in.
    moved = model.rename(model.with_name(f"{model.name}-moved"))  # Its paths must be relative.
    assert main(["bake", f"{moved}/live/quad.blend", "-o", f"{moved}/out"]) == 0
    assert np.array_equal(read_image(moved / "out/art_Red.png"), only(0))
    assert (
        main(
            [
                "bake",
                f"{moved}/live/quad.blend",
                "--colorway",
                "../Blue",
                "-o",
                f"{moved}/baked.blend",
            ]
        )
        == 0
    )
    bpy.ops.wm.open_mainfile(filepath=f"{moved}/baked.blend")
    baked = bpy.data.objects["Quad"].active_material
    assert baked.name.startswith("Paint") and np.array_equal(scenes.baked_pixels(baked), only(2))


def test_bake_to_a_glb_and_export_a_shader(model):
    assert main(["bake", "quad.blend", "--recipe", "look.json", "-o", "quad.glb"]) == 0
    data = (model / "quad.glb").read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    variants = document["extensions"]["KHR_materials_variants"]["variants"]
    assert [variant["name"] for variant in variants] == ["Red", "../Blue"]
    for source in ("quad.blend", "art.png"):
        assert (
            main(f"export {source} --recipe look.json --engine godot -o {source}.out".split()) == 0
        )
        assert any(name.endswith(".gdshader") for name in files(model / f"{source}.out"))


def test_a_model_without_a_material_takes_an_image(folder, blender):
    (folder / "tri.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    assert (
        main(["bake", "tri.obj", "--image", "art.png", "--recipe", "look.json", "-o", "out"]) == 0
    )
    assert np.array_equal(read_image(folder / "out/art_Red.png"), only(0))


def _in_new_process(arguments, then="", **options):
    code = f"from colorway.addon.cli import main; status = main({arguments.split()}); {then}"
    return subprocess.run(
        python(f"{code}sys.exit(status)"), capture_output=True, text=True, **options
    )


def test_apply_starts_without_blender(folder):
    done = _in_new_process(
        "apply art.png --swap #ff0000=#0000ff -o out.png", "assert 'bpy' not in sys.modules; "
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on memory")
def test_oversized_input_is_refused_under_a_memory_cap(folder):
    import resource

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 20000, 20000, 8, 6, 0, 0, 0))
    (folder / "huge.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99)))
    )
    with (folder / "huge.json").open("wb") as stream:
        stream.truncate(4 << 30)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    for arguments in (
        "apply huge.png --recipe look.json -o out",
        "apply art.png --recipe huge.json -o out",
    ):
        done = _in_new_process(arguments, preexec_fn=cap)
        assert done.returncode == 1 and "huge." in done.stderr and "limit" in done.stderr
