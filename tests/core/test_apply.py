"""`colorway apply` on files as cameras, paint programs and shells hand them over."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from checkout import python
from coloraide import Color
from colorway.addon.cli import main
from colorway.addon.files.images import read_image
from image_samples import P3, REC709, UPRIGHT, gray_press, noise, profile, turned
from PIL import Image

SAME = ["--swap", "#ff00ff=#ff00ff"]
COMMAND = "from colorway.addon.cli import main; sys.exit(main(sys.argv[1:]))"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("art.png", [[(200, 40, 40)]])
    return tmp_path


def save(name, rows, **options):
    Image.fromarray(np.array(rows, np.uint8)).save(name, **options)


def recipe(*layers):
    Path("look.json").write_text(json.dumps({"layers": layers}))
    return ["--recipe", "look.json"]


def applied(name, *look):
    assert main(["apply", name, *(look or SAME), "-o", "out.png"]) == 0
    return read_image("out.png").astype(int)


def from_p3(color):
    return np.array(Color("display-p3", np.divide(color, 255)).convert("srgb").clip()[:3]) * 255


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
@pytest.mark.parametrize("orientation", UPRIGHT)
def test_a_photo_stays_upright(name, orientation):
    save(name, noise(opaque=True), exif=turned(orientation), lossless=True)
    assert np.array_equal(applied(name), UPRIGHT[orientation](noise(opaque=True)))


@pytest.mark.filterwarnings("ignore:.*EXIF")
@pytest.mark.parametrize(("exif", "shape"), [(turned(6), (7, 9)), (b"Exif\0\0junk", (9, 7))])
def test_a_jpeg_is_turned_unless_its_tags_are_damaged(exif, shape):
    save("a.jpg", noise()[..., :3], exif=exif)
    assert applied("a.jpg").shape[:2] == shape


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.tif"])
def test_a_profile_is_honored(name):
    pixels = noise()
    pixels[..., 3] |= 1
    save(name, pixels, icc_profile=profile(P3), lossless=True)
    found = applied(name)
    assert np.abs(found[..., :3] - np.apply_along_axis(from_p3, 2, pixels[..., :3])).max() < 2
    assert np.array_equal(found[..., 3], pixels[..., 3])


def test_a_press_profile_is_honored():
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save("a.jpg", icc_profile=gray_press())
    assert applied("a.jpg").min() >= 253


def test_a_gray_profile_is_honored():
    save("a.png", [[0, 55, 255]], icc_profile=profile((), gamma=1))
    assert applied("a.png")[0, :, 2].tolist() == [0, 128, 255]


@pytest.mark.parametrize("data", [profile(REC709), b"damaged", profile((), gamma=1)], ids=len)
def test_an_srgb_or_useless_profile_changes_no_bit(data):
    save("a.png", noise(64, 64), icc_profile=data)
    assert np.array_equal(applied("a.png"), noise(64, 64))


def test_a_profile_spoils_neither_exact_colors_nor_indices():
    save("a.png", [[(200, 40, 40), (60, 160, 70)]], icc_profile=profile(P3))
    swap = {"method": "palette_swap", "from": ["#c82828"], "to": ["#102030"]}
    swapped, kept = applied("a.png", *recipe(swap))[0, :, :3]
    assert swapped.tolist() == [16, 32, 48] and np.abs(kept - from_p3((60, 160, 70))).max() < 2
    grays = [f"#{k:02x}{k:02x}{k:02x}" for k in range(256)]
    indexed = {"method": "indexed", "palette": grays}
    assert applied("a.png", *recipe(indexed))[0, :, 1].tolist() == [200, 60]


def test_a_recipe_whose_layers_are_all_off():
    look = recipe({"method": "tint", "color": "#000000", "enabled": False})
    assert applied("art.png", *look).tolist() == [[[200, 40, 40, 255]]]


def test_a_cutout_saved_as_jpeg_shows_no_hidden_color():
    save("a.png", np.full((8, 8, 4), (0, 255, 0, 0)))
    assert main(["apply", "a.png", *SAME, "-o", "a.jpg"]) == 0
    assert read_image("a.jpg").min() == 255


def test_an_image_gets_the_layers_of_one_material(capsys):
    look = recipe(
        {"method": "tint", "color": "#ff0000", "materials": ["Hair*"]},
        {"method": "tint", "color": "#00ffff", "materials": ["Skin"]},
        {"method": "tint", "color": "#ffff00"},
    )
    save("Skin.png", [[(255, 255, 255)]])
    assert applied("Skin.png", *look).tolist() == [[[0, 255, 0, 255]]]
    assert applied("Skin.png", *look, "--material", "Hair.001").tolist() == [[[255, 0, 0, 255]]]
    assert main(["apply", "art.png", *look, "-o", "out"]) == 1
    assert "Hair*, Skin" in capsys.readouterr().err
    one = recipe({"method": "tint", "color": "#ff0000", "materials": ["Hair"]})
    assert applied("art.png", *one).tolist() == [[[200, 0, 0, 255]]]


@pytest.mark.parametrize("name", ["skin.dds", "skin.PSD", "skin.ktx2", "skin.gif", "a.3ds"])
def test_a_suffix_that_cannot_be_written_is_refused(name, capsys):
    assert main(["apply", "art.png", *SAME, "-o", name]) == 1
    assert f"cannot write {Path(name).suffix.lower()} files" in capsys.readouterr().err
    assert not Path(name).exists()


@pytest.mark.parametrize("name", ["skins-1.2", "skins.v2", "Dr. Who", ".hidden", "there.dds"])
def test_folders_with_a_dot_in_their_name(name):
    Path("there.dds").mkdir()
    assert main(["apply", "art.png", *SAME, "-o", name]) == 0
    assert Path(name, "art_recolored.png").is_file()


def test_wildcards_that_the_shell_left(capsys):
    Path("set [1]").mkdir()
    for name in ("b.png", "a.png", "c.jpg"):
        save(f"set [1]/{name}", [[(1, 2, 3)]])
    assert main(["apply", "set [1]/*.png", *SAME, "-o", "out"]) == 0
    assert [Path(line).name[0] for line in capsys.readouterr().out.splitlines()] == ["a", "b"]
    assert main(["apply", "*.tga", *SAME, "-o", "out"]) == 1
    assert "*.tga: no file matches" in capsys.readouterr().err
    assert main(["apply", "*.png", *SAME, "-o", "art.png"]) == 1  # Still an input.


def test_single_quotes_that_the_shell_left():
    assert applied("art.png", "--swap", "'#c82828=#2040d0'").tolist() == [[[32, 64, 208, 255]]]


def test_any_name_can_be_printed_into_a_pipe():
    def run(image):
        command = [*python(COMMAND), "apply", image, *SAME, "-o", "Żółty.png"]
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)

    assert run("art.png").stdout == "Żółty.png\n"
    assert run("赤.png").stderr.startswith("colorway: 赤.png: cannot be read")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGBREAK" if os.name == "nt" else "SIGHUP"])
def test_a_request_to_stop_leaves_nothing(folder, name):
    save("second.png", [[(1, 2, 3)]])
    stop_midway = (
        "import signal; from colorway.addon.commands import apply\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"
        f"apply.show_progress = lambda share: signal.raise_signal(signal.{name})\n"
    )
    command = [*python(stop_midway + COMMAND), "apply", "art.png", "second.png", *SAME, "-o", "a/b"]
    assert subprocess.run(command).returncode == 128 + getattr(signal, name)
    assert {path.name for path in folder.iterdir()} == {"art.png", "second.png"}


def test_the_callers_signal_handlers_stay():
    before = signal.getsignal(signal.SIGTERM)
    applied("art.png")
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.skipif(sys.platform != "linux", reason="file names are always Unicode elsewhere")
def test_a_name_that_the_locale_cannot_spell():
    command = [*python(COMMAND.replace("[1:]", r"[1:] + ['caf\xe9.png']")), "apply", "art.png"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*command, *SAME, "-o"], capture_output=True, text=True, env=environment)
    assert done.stderr.endswith("use a UTF-8 locale\n") and len(list(Path().iterdir())) == 1
