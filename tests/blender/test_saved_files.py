"""Saved files: without the add-on, under another color setup, and from earlier releases."""

import os
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from cases import cases, probe_pixels
from checkout import python
from colorway.addon.blender.data import images
from colorway.addon.blender.edit import editing, recipes
from colorway.addon.blender.live import sync
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import to_bytes
from colorway.addon.files.images import read_image
from colorway.addon.files.recipes import load_recipe
from colorway.addon.stack.recolor import recolor

# One set for each released format. They are never made again: users' files are not either.
FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = sorted(path.stem for path in FIXTURES.glob("*.blend"))


def in_new_blender(code, **variables):
    options = {"env": os.environ | variables, "capture_output": True, "text": True, "timeout": 300}
    done = subprocess.run(python(code), **options)
    assert done.returncode == 0 and "Not freed" not in done.stdout + done.stderr, done.stderr[:2000]


def test_live_and_baked_render_the_same_without_the_addon(blender, tmp_path):
    objects = [scenes.textured_quad(probe_pixels())[0] for _ in range(2)]
    for obj in objects:
        for name in ("regions", "limit-and-strength", "palettize-dither-bayer"):
            editing.add_layer([obj.active_material], cases()[name])
    objects[0].select_set(False)
    bpy.ops.colorway.bake()
    names = [obj.active_material.name for obj in objects]
    expected = scenes.rendered_texels([obj.active_material for obj in objects], (24, 24))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "both.blend"))
    in_new_blender(f"""
import bpy, numpy, scenes
for _ in range(2):  # Saving without the add-on must lose nothing either.
    bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "both.blend")!r})
    bpy.ops.wm.save_mainfile()
assert not hasattr(bpy.types.Material, "colorway")
seen = scenes.rendered_texels([bpy.data.materials[name] for name in {names}], (24, 24))
numpy.save({str(tmp_path / "seen.npy")!r}, seen)
""")
    assert np.array_equal(np.load(tmp_path / "seen.npy"), expected) and expected[0][..., :3].any()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "both.blend"))
    bpy.ops.colorway.back_to_live()
    assert len(Stack(bpy.context.object.active_material).layers) == 3


def test_red_stays_red_under_an_aces_configuration():
    code = """
import bpy, colorway, numpy, scenes
from colorway.addon.blender.data import images, working_space
from colorway.addon.blender.edit import editing
colorway.register()
scenes.reset()
assert working_space.from_rec709() is not None
white = images.new_image("white", scenes.solid((255, 255, 255)))
obj = scenes.new_quad(scenes.new_material(white))
for layer in ({"method": "gradient", "ramp": ["#ffff00"]}, {"method": "tint", "color": "#ff00ff"}):
    editing.add_layer([obj.active_material], colorway.parse_recipe({"layers": [layer]}).layers[0])
assert scenes.gap(scenes.rendered_texels([obj.active_material], (4, 4))[0], (255, 0, 0, 255)) <= 1
bpy.ops.colorway.bake()
assert scenes.baked_pixels(obj.active_material)[0, 0].tolist() == [255, 0, 0, 255]
"""
    in_new_blender(code, OCIO="ocio://cg-config-latest")


def check_colorways(name, stacks, source):
    """Each fixture's picture has a row for each colorway, with the result of each layer alone.

    Paint Regions shades otherwise than it first did, so there the picks themselves are compared.
    """
    rows = np.vsplit(read_image(FIXTURES / f"{name}.png"), len(stacks))
    for row, layers in zip(rows, stacks.values(), strict=True):
        for expected, layer in zip(np.hsplit(row, len(layers)), layers, strict=True):
            compared = np.ones(source.shape[:2], bool)
            if swaps := layer.values.get("swaps"):
                picks = to_bytes([swatch.pick for swatch in swaps])[:, :3]
                compared = (source[..., None, :3] == picks).all(axis=3).any(axis=2)
            assert compared.any()
            assert scenes.gap(recolor(source, [layer])[compared], expected[compared]) <= 1


@pytest.mark.parametrize("name", RELEASED)
def test_released_recipe_gives_what_it_gave(name):
    recipe = load_recipe(FIXTURES / f"{name}.json")
    check_colorways(name, recipe.stacks(), probe_pixels())


@pytest.mark.parametrize("name", RELEASED)
def test_released_blend_opens_whole(blender, name):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / f"{name}.blend"))
    material = bpy.context.object.active_material
    source = images.read_pixels(Stack(material).image)
    stacks = recipes.read_recipe([material]).stacks()
    check_colorways(name, stacks, source)
    Colorways.of(material).data.active = 1
    assert bpy.ops.colorway.bake() == {"FINISHED"} and not sync.problems
    expected = recolor(source, list(stacks.values())[1])
    assert scenes.gap(scenes.baked_pixels(bpy.context.object.active_material), expected) <= 1


def test_there_are_fixtures():
    assert "format-1" in RELEASED
