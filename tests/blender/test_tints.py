"""Sheen and specular tints follow the paint that they lie on."""

import colorsys
from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import editing, swatches
from colorway.addon.blender.material.stack import materials_of
from colorway.addon.color.colors import from_hex, to_bytes
from colorway.addon.methods import regions
from materials import BLUE, GREEN, RED, Case, linear

pytestmark = pytest.mark.usefixtures("blender")
RUST = from_hex("#b7410e")
TINTS = "Sheen Tint", "Specular Tint"


def velvet(base, sheen, specular=(1, 1, 1)):
    case = Case()
    if base:
        case.set((*base, 1))
    for name, color in zip(TINTS, (sheen, specular), strict=True):
        case.set((*color[:3], 1), name)
    case.set(1, "Sheen Weight")
    case.set(0.5, "Specular IOR Level")
    return case


def shown(material, name):
    return scenes.rendered_texels([material], (4, 4), socket=name)[0][0, 0, :3].astype(int)


def hue(color):
    return colorsys.rgb_to_hsv(*np.asarray(color[:3], float))[0] * 360


def recolor(material, layer, position, color):
    listed = list(layer.read().values["swaps"])
    listed[position] = replace(listed[position], new=color)
    editing.set_values(material, layer, {"swaps": tuple(listed)})


def test_a_black_velvet_with_a_blue_sheen_is_navy_and_becomes_rust():
    fabric, legs = velvet((0.01,) * 3, (0.05, 0.17, 0.5), (0.1, 0.34, 1)), Case()
    legs.set((0.012, 0.012, 0.012, 1))
    legs.obj.location.x, legs.obj.scale = 2, (0.5, 0.5, 0.5)
    materials, names = [fabric.material, legs.material], ("Base Color", *TINTS)
    before = [shown(fabric.material, name) for name in names], shown(legs.material, names[0])
    layer = swatches.find_colors(materials, [fabric.obj, legs.obj])
    navy, black = (to_bytes([swatch.pick])[0, :3] for swatch in layer.swatches)
    assert 210 < hue(navy) < 230 and 80 < navy[2] < 128 and np.ptp(black) == 0
    assert scenes.gap([shown(fabric.material, name) for name in names], before[0]) == 0
    recolor(fabric.material, layer, 0, RUST)
    live = [shown(fabric.material, name) for name in names]
    assert all(10 < hue(color) < 30 and color[2] < color[0] * 0.7 for color in live)
    assert scenes.gap(shown(legs.material, names[0]), before[1]) == 0
    fabric.obj.select_set(True)
    bpy.ops.colorway.bake()
    assert scenes.gap([shown(fabric.obj.active_material, name) for name in names], live) <= 1


@pytest.mark.parametrize(
    ("sheen", "changed", "expected"),
    [
        (linear((255, 153, 153)), RED, 229),
        (linear((255, 153, 153)), GREEN, None),
        ((1, 1, 1), RED, None),
    ],
)
def test_a_tint_follows_only_its_own_paint(sheen, changed, expected):
    case = velvet(None, sheen)
    pairs = [(linear(k), linear(BLUE if k == changed else k)) for k in (RED, GREEN)]
    editing.add_layer([case.material], regions.METHOD.layer({"swaps": pairs}))
    result = shown(case.material, "Sheen Tint")
    if expected:
        assert hue(result) == pytest.approx(expected, abs=2) and result.min() > 130
    else:
        assert scenes.gap(result, to_bytes([sheen])[0, :3]) <= 1


def test_the_chairs_orange_sheen_follows_its_red_fabric(assets):
    bpy.ops.import_scene.gltf(filepath=str(assets / "models/sheen_chair/SheenChair.gltf"))
    objects = [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]
    (fabric,) = (material for material in materials_of(objects) if "Velvet" in material.name)
    layer = swatches.find_colors([fabric], objects)
    recolor(fabric, layer, 0, from_hex("#1f2f66"))
    sheen = shown(fabric, "Sheen Tint")
    assert 220 < hue(sheen) < 235 and sheen[2] > 0x66
