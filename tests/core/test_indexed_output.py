"""An indexed file's indices, table and transparent entry are the artist's."""

import json
from pathlib import Path

import numpy as np
import pytest
from animation_files import by_pillow, gif
from colorway.addon.cli import main
from PIL import Image

KEY, RED, INK, GREEN = (255, 0, 255), (200, 40, 40), (10, 10, 10), (32, 160, 64)
TABLE = [KEY, RED, INK, RED, (0, 255, 255), INK, RED]
INDICES = [[3, 1, 2, 0], [5, 3, 3, 1]]
EXACT = {"method": "palette_swap", "from": ["#c82828"], "to": ["#20a040"]}
PAINT = {"method": "regions", "swaps": [["#c82828", "#20a040"]]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, indices=INDICES, table=TABLE, **options):
    image = Image.fromarray(np.array(indices, np.uint8))
    image.putpalette(np.ravel(table).tolist())
    image.save(name, **options)
    return name


def applied(name, *layers, more=()):
    Path("look.json").write_text(json.dumps({"layers": layers}))
    look = ["--recipe", "look.json"] if layers else []
    assert main(["apply", name, *look, *more, "--format", "png_indexed", "-o", "out.png"]) == 0
    with Image.open("out.png") as image:
        table = [tuple(row) for row in np.reshape(image.getpalette(), (-1, 3)).tolist()]
        return np.array(image).tolist(), table, image.info.get("transparency")


@pytest.mark.parametrize("layer", [EXACT, PAINT], ids=["exact", "paint"])
@pytest.mark.parametrize("clear", [0, 4, b"\0\xff\x80"])
def test_indices_doubles_spares_and_the_transparent_entry_stay(layer, clear):
    found = applied(save("a.png", transparency=clear), layer)
    assert found == (INDICES, [GREEN if color == RED else color for color in TABLE], clear)


@pytest.mark.parametrize("name", ["a.gif", "a.bmp", "a.tga", "a.tif"])
def test_other_indexed_formats_keep_their_indices(name):
    indices, table, _ = applied(save(name, optimize=False), EXACT)
    assert indices == INDICES and table[:4] == [KEY, GREEN, INK, GREEN]


def test_entries_that_become_alike_stay_apart_and_the_key_color_stays():
    found = applied(save("a.png", transparency=0), {"method": "tint", "color": "#000000"})
    assert found == (INDICES, [KEY] + [(0, 0, 0)] * 6, 0)


def test_resizing_blends_no_indices():
    assert applied(save("a.png"), EXACT, more=["--size", "6"])[0][0] == [3, 1, 1, 2, 0, 0]


@pytest.mark.parametrize("spares", [0, 249])
def test_a_limit_splits_an_entry_and_moves_no_other(spares):
    Image.fromarray(np.uint8([[0, 0, 0, 0], [0, 0, 255, 0]])).save("mask.png")
    table = TABLE + [(1, 2, 3)] * spares
    indices, found, _ = applied(save("a.png", table=table), {**EXACT, "limit": "mask.png"})
    new = 255 if spares else 7
    assert indices == [INDICES[0], [5, 3, new, 1]] and found == [*table[:new], GREEN]


def test_art_is_indexed_in_a_given_palettes_order():
    Image.fromarray(np.uint8([[(*INK, 255), (198, 42, 40, 255), (7, 7, 7, 0)]])).save("a.png")
    Path("p.hex").write_text("ffffff\nc82828\nffffff\n0a0a0a\n")
    indices, table, clear = applied("a.png", more=["--palette", "p.hex"])
    assert (indices, table[:4], clear) == ([[3, 1, 4]], [(255,) * 3, RED, (255,) * 3, INK], 4)


def test_an_index_texture_is_saved_with_its_layers_palette():
    Image.fromarray(np.uint8([[50, 0, 25]])).save("a.png")
    palette = ["#c82828", "#0a0a0a", "#c82828", "#20a040"]
    found = applied("a.png", {"method": "indexed", "palette": palette, "step": 25})
    assert found == ([[2, 0, 1]], [RED, INK, RED, GREEN], None)


def test_an_animation_keeps_its_indices():
    frames = [(0, 0, [[3, 1, 0]], 1, 0), (1, 0, [[2]], 1, 0)]
    Path("a.gif").write_bytes(gif((3, 1), TABLE[:4], frames))
    assert applied("a.gif", EXACT) == ([[3, 1, 0]], [KEY, GREEN, INK, GREEN], 0)
    assert main(["apply", "out.png", "--recipe", "look.json", "-o", "out.gif"]) == 0
    with Image.open("out.gif") as image:
        assert np.array(image).tolist() == [[3, 1, 0]] and image.info["transparency"] == 0
    assert by_pillow("out.gif")[0][1, 0, :, :3].tolist() == [[*GREEN], [*INK], [0, 0, 0]]


def test_real_indexed_files_keep_everything(assets):
    for path in sorted((assets / "images").glob("*3p*.png")):
        with Image.open(path) as image:
            indices, length = np.array(image).tolist(), len(image.getpalette()) // 3
            alphas = np.array(image.convert("RGBA"))[..., 3]
        found, table, _ = applied(str(path), {"method": "adjust", "hue": 0.3})
        assert (found, len(table)) == (indices, length), path
        assert np.array_equal(by_pillow("out.png")[0][0, ..., 3], alphas), path
