"""File > Export > USD, Blender's own exporter."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from exports import BLUE, GREEN, RED, WHITE, color_of, linked_copy
from models import (
    assert_alike,
    new_cube,
    node,
    paint,
    picture,
    state,
    tints,
)

pytestmark = pytest.mark.usefixtures("blender")


def round_trip(path, **options):
    """The meshes that come back, by name, once the export has been moved."""
    before = state()
    bpy.ops.wm.usd_export(filepath=str(path.parent / "a" / path.name), **options)
    assert state() == before
    (path.parent / "a").rename(path.parent / "b")
    scenes.reset()
    bpy.ops.wm.usd_import(filepath=str(path.parent / "b" / path.name))
    return {obj.name: obj for obj in bpy.data.objects if obj.type == "MESH"}


@pytest.fixture(autouse=True)
def folder(tmp_path):
    (tmp_path / "a").mkdir()


@pytest.mark.parametrize("suffix", [".usd", ".usdc", ".usda", ".usdz"])
def test_the_recolored_texture_is_in_every_kind_of_file(quad, tmp_path, suffix):
    Colorways.of(quad.active_material).data.active = 2
    (obj,) = round_trip(tmp_path / f"out{suffix}").values()
    assert color_of(obj) == BLUE and obj.active_material.name == "Paint"


@pytest.mark.parametrize(
    "options", [{}, {"merge_parent_xform": True}, {"export_custom_properties": False}]
)
def test_each_object_has_what_it_shows(quad, tmp_path, options):
    Colorways.of(quad.active_material).data.per_object = "assigned"
    for number, name in ((2, "Second.001"), (3, "Third")):
        copy = linked_copy(quad, name)
        copy["colorway"] = copy.location.x = number
    loaded = round_trip(tmp_path / "out.usda", **options)
    in_a_row = sorted(loaded.values(), key=lambda obj: obj.matrix_world.translation.x)
    assert [color_of(obj) for obj in in_a_row] == [RED, GREEN, BLUE]


@pytest.mark.parametrize("options", [{}, {"triangulate_meshes": True, "rename_uvmaps": False}])
def test_a_procedural_color_gets_its_new_uv_map(tmp_path, options):
    live = scenes.new_material()
    paint(live, node(live, "TexCoord").outputs["Generated"])
    obj = new_cube(live)
    obj.data.uv_layers[0].uv.foreach_set("vector", np.zeros(48, "f4"))
    obj.data.materials.append(scenes.new_material(name="Plain"))
    obj.data.polygons[0].material_index = 1
    tints([obj], {"Warm": (1, 0.8, 0.5)})
    shown = picture()
    round_trip(tmp_path / "out.usdc", **options)
    assert_alike(shown, picture(), most=3, but=0.02)


def test_a_later_export_does_not_repaint_an_earlier_one_in_the_same_folder(tmp_path):
    _, live = scenes.textured_quad(WHITE)
    for name, color in (("first", (1.0, 0.0, 0.0, 1.0)), ("second", (0.0, 0.0, 0.0, 1.0))):
        editing.add_layer([live], METHODS["tint"].layer({"color": color}))
        bpy.ops.wm.usd_export(filepath=str(tmp_path / f"{name}.usda"))
    for name, color in (("first", RED), ("second", (0, 0, 0))):
        scenes.reset()
        bpy.ops.wm.usd_import(filepath=str(tmp_path / f"{name}.usda"))
        assert [color_of(obj) for obj in bpy.data.objects if obj.type == "MESH"] == [color]


def test_materialx_gets_the_recolored_texture_too(quad, tmp_path):
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "out.usda"), generate_materialx_network=True)
    text = (tmp_path / "out.usda").read_text()
    (name,) = set(text.split("@")[1::2])
    assert "outputs:mtlx:surface" in text and tuple(read_image(tmp_path / name)[0, 0, :3]) == RED


def test_a_material_that_cannot_be_baked_is_announced(quad, tmp_path, capfd):
    rim = scenes.new_material(name="Rim")
    paint(rim, node(rim, "Fresnel").outputs[0])
    scenes.new_quad(rim, "Other")
    editing.add_layer([rim], METHODS["tint"].layer())
    assert color_of(round_trip(tmp_path / "out.usdc")["Quad"]) == RED
    assert "Colorway: 'Rim' is exported without its layers" in capfd.readouterr().err


def test_udim_tiles_are_all_recolored(tmp_path):
    for tile, color in ((1001, (255, 255, 0)), (1002, (0, 255, 255))):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(scenes.solid(color)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.new(1002)
    tints([scenes.new_quad(scenes.new_material(image))], {"Warm": (1, 1, 0)})
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "out.usda"))
    (name,) = set((tmp_path / "out.usda").read_text().split("@")[1::2])
    tiles = (read_image(tmp_path / name.replace("<UDIM>", k)) for k in ("1001", "1002"))
    assert [tuple(each[0, 0, :3]) for each in tiles] == [(255, 255, 0), GREEN]
