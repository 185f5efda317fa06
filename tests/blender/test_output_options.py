"""JPEG bakes, and what a game shader's export takes from its options."""

import json
import re

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.edit import editing
from colorway.addon.cli import main
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from materials import RED, Case, linear

pytestmark = pytest.mark.usefixtures("blender")
CLEAR_RED = np.full((16, 16, 4), (200, 40, 40, 0), np.uint8)


def tinted(image=None, alpha_to=None):
    if image:
        obj = scenes.new_quad(scenes.new_material(image))
    else:
        obj, _ = scenes.textured_quad(CLEAR_RED)
    material = obj.active_material
    if alpha_to:
        alpha = scenes.image_node(material).outputs["Alpha"]
        plug(alpha, [scenes.principled(material).inputs[alpha_to]])
    editing.add_layer([material], METHODS["tint"].layer({"color": (1, 0, 1, 1)}))
    return obj


def baked_as_jpeg(objects, folder):
    return Bake(plan(objects, False), BakeSettings(folder, format="jpeg")).run().paths


@pytest.mark.parametrize("alpha_to", [None, "Roughness"])
def test_alpha_that_hides_nothing_does_not_whiten_a_jpeg(alpha_to, tmp_path):
    (path,) = baked_as_jpeg([tinted(alpha_to=alpha_to)], tmp_path)
    assert path.suffix == ".jpg" and scenes.gap(read_image(path), (200, 0, 40, 255)) <= 2


def test_a_cutout_is_baked_to_png_also_beside_an_opaque_use_of_its_image(tmp_path):
    opaque = tinted()
    cutout = tinted(scenes.image_node(opaque.active_material).image, "Alpha")
    paths = {path.suffix: path for path in baked_as_jpeg([opaque, cutout], tmp_path)}
    assert paths.keys() == {".jpg", ".png"}
    assert not read_image(paths[".png"])[..., 3].any()


@pytest.mark.parametrize("source", ["button", "art.png", "quad.blend"])
def test_unity_exports_to_two_folders_get_their_own_guids(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tinted()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "quad.blend"))
    (tmp_path / "art.png").write_bytes(encode_image(scenes.solid((200, 40, 40), (4, 4))))

    def guids(folder):
        if source == "button":
            bpy.ops.colorway.export_shader(directory=str(folder), engine="unity", replace=True)
        else:
            look = ["--swap", "#c82828=#2846c8"] * (source == "art.png")
            assert main(["export", source, *look, "--engine", "unity", "-o", str(folder)]) == 0
        return {re.search(r"guid: (\w+)", k.read_text())[1] for k in folder.glob("*.meta")}

    first, second = guids(tmp_path / "a"), guids(tmp_path / "b")
    textures = 3 if source == "art.png" else 2  # A swap has a share map too.
    assert len(first) == len(second) == textures and first.isdisjoint(second)
    assert guids(tmp_path / "a") == first


def test_an_exported_image_gets_only_its_materials_layers(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "art.png").write_bytes(encode_image(CLEAR_RED))
    hull = {"id": "hull", "method": "tint", "color": "#ff0000"}
    sail = {"id": "sail", "method": "posterize", "levels": 2, "materials": ["Sail"]}

    def export(layers, *options):
        (tmp_path / "look.json").write_text(json.dumps({"layers": layers}))
        look = ["--recipe", "look.json", *options]
        if main(["export", "art.png", *look, "--engine", "glsl", "-o", "out"]):
            return capfd.readouterr().err
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    both = [{**hull, "materials": ["Hull"]}, sail]
    assert "--material" in export(both) and not (tmp_path / "out").exists()
    assert export(both, "--material", "Hull") == export([hull])


@pytest.mark.parametrize("kind", ["MIRROR", "ARRAY"])
def test_copies_that_differ_in_color_are_refused_and_equal_ones_are_baked(kind):
    case = Case()
    case.obj.modifiers.new("Copies", kind)
    case.set(case.ramp(case.add("TexGradient").outputs[1]))
    (layer,) = editing.add_layer([case.material], METHODS["tint"].layer())
    with pytest.raises(RuntimeError, match=r"'Copies' makes .* share their UVs"):
        bpy.ops.colorway.bake()
    assert case.obj.active_material == case.material
    plug(case.vertex_colors(), [layer.input("color")])
    assert bpy.ops.colorway.bake() == {"FINISHED"}


def test_a_glow_past_white_is_baked_as_bright_as_it_is():
    case = Case()
    case.set(case.add("HueSaturation", 0.5, 1, 4, 1, case.color).outputs[0], "Emission Color")
    case.set(1, "Emission Strength")
    editing.add_layer([case.material], METHODS["tint"].layer())
    bpy.ops.colorway.bake()
    glow = scenes.baked_pixels(case.obj.active_material, "Emission Color")
    assert glow[0, 0, 0] == pytest.approx(4 * linear(RED)[0], rel=0.01)
