"""Previews of parts, on texels of their own and on shared ones."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview import confusions, meshes, shaders, small, surfaces, textures
from colorway.addon.blender.preview.views import SIGNAL, Showing
from colorway.addon.color.colors import from_bytes, to_bytes
from colorway.addon.color.ramp import Ramp
from colorway.addon.methods.registry import METHODS
from previews import drawn_scene, drawn_texels
from tiled_parts import (
    BLUE,
    COLUMNS,
    GRAY,
    GREEN,
    RED,
    add_tiles,
    click_door,
    paint,
    red_paint,
    selected,
    swatches,
)

pytestmark = [pytest.mark.usefixtures("blender"), pytest.mark.gpu]


def tiles(showing=Showing()):
    return drawn_scene(COLUMNS, 1, COLUMNS, showing=showing)[0, ::2]


@pytest.fixture
def stack():
    """The door is blue."""
    made = add_tiles()
    click_door()
    paint(made.layers[0], selected(made.layers[0]), BLUE)
    return made


def test_parts_on_one_cell_differ_and_an_edit_builds_nothing(stack, monkeypatch):
    layer = stack.layers[0]
    assert scenes.gap(tiles(), [RED, BLUE, GRAY]) <= 1
    for module, name in ((shaders, "_create"), (textures, "upload"), (meshes, "upload")):
        monkeypatch.setattr(module, name, lambda *_, name=name: pytest.fail(name))
    paint(layer, red_paint(layer), GREEN)
    assert scenes.gap(tiles(), [GREEN, BLUE, GRAY]) <= 1
    bpy.ops.colorway.follow_paint()
    assert scenes.gap(tiles(), [GREEN, GREEN, GRAY]) <= 1


def test_beside_a_gradient_atlas_that_reads_another_face_attribute(stack):
    ramps = tuple(Ramp.even(from_bytes([color])) for color in ([0, 0, 0], [255, 255, 255]))
    atlas = {"ramps": ramps, "index_from": "face", "strength": 0.5}
    editing.add_layer([stack.material], METHODS["gradient_atlas"].layer(atlas))
    bpy.data.meshes["Roof"].attributes.new("gradient", "INT", "FACE").data[0].value = 1
    bpy.data.objects["Roof"].update_tag()
    expected = (np.array(from_bytes([RED, BLUE, GRAY]))[:, :3] + [[1], [0], [0]]) / 2
    assert scenes.gap(tiles(), to_bytes(expected)) <= 1
    assert not surfaces.of(stack.material).start.note


def test_the_highlight_and_the_guide_tell_parts_apart(stack):
    layer = stack.layers[0]
    mark, door = surfaces.mark_of(layer), selected(layer)

    def marked(swatch):
        index = [each.id for each in swatches(layer)].index(swatch.id)
        drawn = tiles(Showing(layer=mark, highlight=index))
        return [scenes.gap(color, to_bytes([SIGNAL])[0]) <= 1 for color in drawn]

    assert marked(door) == [False, True, False]
    assert marked(red_paint(layer)) == [True, False, False]
    assert len(np.unique(tiles(Showing(layer=mark, guide=True)), axis=0)) == 3
    bpy.ops.colorway.follow_paint()
    assert marked(red_paint(layer)) == [True, True, False]


def test_small_pictures_show_a_part_that_has_no_texels_of_its_own(stack):
    layer = stack.layers[0]
    picture = small.recolored(small.source_of(stack), stack.read())
    assert min(scenes.gap(color, BLUE) for color in picture[-1]) <= 1
    colorways = Colorways.shared_by([stack.material])
    for name, color in (("Red", (200, 60, 50)), ("Green", (100, 140, 40))):
        colorways.add(name)
        paint(layer, selected(layer), color)
    assert [pair[:2] for pair in confusions.among(colorways)] == [("Red", "Green")]


@pytest.mark.parametrize("side", [small.SIDE, 40])
def test_a_part_with_texels_of_its_own_shows_in_flat_pictures(side):
    pixels = scenes.solid(GRAY, (200, 300))
    pixels[20:180, 20:120] = pixels[80:120, 220:280] = RED
    _, material = scenes.textured_quad(pixels)
    bpy.ops.colorway.find_colors()
    bpy.ops.colorway.pick_part(uv=(0.2, 0.5))
    layer = Stack(material).layers[0]
    bpy.ops.colorway.pick_part(uv=(0.83, 0.5), mode="remove")
    paint(layer, selected(layer), BLUE)
    pixels[20:180, 20:120] = BLUE
    assert scenes.gap(drawn_texels(material, (200, 300)), pixels) <= 1
    source = small.source_of(Stack(material))
    source = type(source)(small.shrunk(source.pixels, side))
    expected = small.shrunk(small.shrunk(pixels), side)
    assert scenes.gap(small.recolored(source, [layer.read()]), expected) <= 1


def test_up_close_an_edge_blends_the_new_colors_and_no_old_one():
    pixels = np.hstack([scenes.solid(color, (8, 4)) for color in (RED, GRAY)])
    _, material = scenes.textured_quad(pixels)
    bpy.ops.colorway.find_colors()
    layer = Stack(material).layers[0]
    paint(layer, red_paint(layer), BLUE)
    grayness = (np.arange(8)[:, None] + 0.5) / 8
    blue, gray = np.array(from_bytes([BLUE, GRAY]))
    expected = to_bytes(blue + (gray - blue) * grayness)
    assert scenes.gap(drawn_scene(64, 64)[32, 28:36], expected) <= 1
