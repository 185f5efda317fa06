"""Recipes that `colorway find` wrote, with parts added by hand, and what they bake to."""

import json

import numpy as np
import pytest
from colorway.addon.cli import main
from colorway.addon.files.images import read_image
from colorway_scenes import BLUE, GREEN, RED, ops, rendered
from exports import plain_export
from models import Gltf
from tiled_models import atlas, one_cell_twice, tiles

pytestmark = pytest.mark.usefixtures("blender")


def write_recipe(path, *swaps):
    path.write_text(json.dumps({"layers": [{"method": "regions", "swaps": swaps}]}))
    return str(path)


def long_strip():
    """One red thing of four squares in a row, with a green square beside it."""
    obj = tiles(atlas(RED, GREEN), (0, 0, 0, 0, 1), 2)
    for vertex in obj.data.vertices:
        square, corner = divmod(vertex.index, 4)
        vertex.co = square + (corner in (1, 2)), corner > 1, 0
    return obj


@pytest.mark.parametrize(("listed", "left"), [({"paint": 0}, BLUE), ({}, RED)])
def test_an_added_click_replaces_the_found_part_but_not_another_added_one(listed, left, tmp_path):
    long_strip()
    other = {"from": RED, "at": [[0.7, 0.5, 0]], **listed}
    added = {"at": [[3.7, 0.5, 0]], "to": BLUE}
    ops.load_recipe(filepath=write_recipe(tmp_path / "a.json", {"from": RED}, other, added))
    shown = rendered(5, 0.7)
    assert [shown[0], *shown[3:]] == [left, BLUE, GREEN]


@pytest.mark.parametrize("options", [[], ["--web"]])
@pytest.mark.parametrize("is_shared", [True, False])
def test_textures_that_need_new_uvs_come_with_their_model(options, is_shared, tmp_path):
    one_cell_twice()
    plain_export(model := tmp_path / "tiles.glb")
    part = {"at": [[1.4, 0.5, -8] if is_shared else [2.4, 0.5, 0]], "alike": False, "to": BLUE}
    recipe, out = write_recipe(tmp_path / "a.json", part), tmp_path / "out"
    assert main(["bake", str(model), "--recipe", recipe, *options, "-o", str(out)]) == 0
    assert [k.name for k in out.glob("*.glb")] == ["tiles_new_uvs.glb"] * is_shared
    if is_shared:
        (texture,) = out.glob("*.png")
        written = Gltf(out / "tiles_new_uvs.glb")
        assert np.array_equal(written.texels(*written.primitives("Tiles")), read_image(texture))
