"""A layered sprite's game export says where each layer lies, and which gradient it has."""

import json
from math import pi

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.choices import ENGINES
from colorway.addon.files.images import encode_image, read_image
from mathutils import Vector

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


@pytest.fixture
def moth(blender, tmp_path):
    """On a canvas of 8 x 4, which is 2 m wide: a body, and a 3 x 2 wing at (5, 1)."""
    wing = scenes.solid((200, 200, 200, 0), (4, 8))
    wing[1:3, 5:, 3] = 255
    (tmp_path / "moth").mkdir()
    for name, pixels in (("1 body", scenes.solid((90, 90, 90), (4, 8))), ("2 翅", wing)):
        (tmp_path / "moth" / f"{name}.png").write_bytes(encode_image(pixels))
    ops.import_layered(filepath=str(tmp_path / "moth"))
    return bpy.context.object.parent


def exported(folder, engine="glsl"):
    ops.export_shader(directory=str(folder), engine=engine, replace=True)
    return json.loads(next(folder.glob("*_layers.json")).read_text("utf-8"))


@pytest.mark.parametrize("engine", ENGINES)
def test_the_layout_puts_the_picture_together_again(moth, tmp_path, engine):
    layout = exported(tmp_path / "game", engine)
    sheet, (sprite,) = read_image(tmp_path / "game" / layout["texture"]), layout["sprites"]
    picture = np.zeros(sprite["size"][::-1], int)
    for layer in sprite["layers"]:
        (x, y, width, height), (left, top) = layer["region"], map(int, layer["position"])
        cell = sheet[y : y + height, x : x + width]
        np.copyto(picture[top:, left:][:height, :width], cell[..., 0], where=cell[..., 3] > 0)
    expected = np.full((4, 8), 90)
    expected[1:3, 5:] = 200
    assert np.array_equal(picture, expected)
    assert [(k["name"][-1], k["gradient"]) for k in sprite["layers"]] == [("y", 0), ("翅", 1)]
    assert "_layers.json" in next((tmp_path / "game").glob("*_readme.txt")).read_text("utf-8")


def test_it_follows_what_the_artist_did_to_the_layers(moth, tmp_path):
    before = exported(tmp_path / "game")["sprites"][0]["layers"][1]["position"]
    body, wing = sorted(moth.children, key=lambda each: -each.location.y)
    moth.location.x, moth.scale.z = 7, 3  # The sprite's place in the scene does not count.
    wing.location += Vector((0.5, 1, -0.25))
    wing.rotation_euler.y, wing["gradient"] = pi / 2, 0
    body.hide_set(True)
    back, front = exported(tmp_path / "game")["sprites"][0]["layers"]
    assert (back["name"], back["gradient"], front["visible"]) == (wing.name, 0, False)
    assert back["position"] == [before[0] + 2, before[1] + 1]
    assert (back["x_axis"], back["y_axis"]) == ([0, 1], [-1, 0])


def test_a_duplicate_gets_a_scene_of_its_own(moth, tmp_path):
    moth.select_set(True)
    bpy.ops.object.duplicate(linked=True)
    sprites = exported(tmp_path / "game", "godot")["sprites"]
    assert [(k["name"], len(k["layers"])) for k in sprites] == [("moth", 2), ("moth.001", 2)]
    assert len(list((tmp_path / "game").glob("*.tscn"))) == 2
