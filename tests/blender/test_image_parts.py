"""Parts of an image that no object wears."""

import json
from dataclasses import replace

import bpy
import colorway
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import derived_materials, parts, swatches
from colorway.addon.blender.live import sync
from colorway.addon.blender.material.stack import Stack
from colorway.addon.cli import main
from colorway.addon.color.colors import from_hex
from colorway.addon.derive.image_swatches import find_on_image
from colorway_scenes import BLUE, GREEN, RED, YELLOW
from tiled_models import tiles

pytestmark = pytest.mark.usefixtures("blender")
HAT, SHOES, GROUND = (0.5, 0.9), (0.5, 0.1), (0.02, 0.5)


def figure(hat=RED, shoes="#961e1e"):
    """A large hat and small, darker shoes, far apart on green."""
    pixels = np.empty((96, 48, 4), np.uint8)
    boxes = (np.s_[:], GREEN), (np.s_[2:26, 6:42], hat), (np.s_[82:92, 18:30], shoes)
    for box, color in boxes:
        pixels[box] = (*bytes.fromhex(color[1:]), 255)
    return pixels


@pytest.fixture
def stack(blender):
    material = derived_materials.sprite_material(scenes.user_image(figure()))
    swatches.find_colors([material], [])
    return Stack(material)


def recolor(stack, id, color):
    stack.layers[0].socket(f"swaps_{id}").default_value = from_hex(color)
    sync.sync([stack.material])


def shown(stack):
    """By the layer's own maps, which must be what its recipe gives."""
    pixels = colorway.recolor(figure(), stack.read())
    assert np.array_equal(
        pixels, colorway.recolor(figure(), colorway.read_recipe([stack.material]).layers)
    )
    return pixels


def test_the_command_and_the_button_list_the_same_parts(stack, tmp_path):
    listed = stack.layers[0].swatches
    assert [k.name for k in listed] == ["Green", "Red", "Red Top", "Red Bottom"]
    assert listed[2].paint == listed[1].id
    swatches.find_colors([stack.material], [])
    assert Stack(stack.material).layers[0].swatches == listed
    (tmp_path / "a.png").write_bytes(colorway.encode_image(figure()))
    assert main(["find", str(tmp_path / "a.png"), "-o", str(tmp_path / "a.json")]) == 0
    found = json.loads((tmp_path / "a.json").read_text())
    assert [k["name"] for k in found["layers"][0]["swaps"]] == [k.name for k in listed]
    found["layers"][0]["swaps"][3]["to"] = BLUE
    result = colorway.recolor(figure(), colorway.parse_recipe(found).layers)
    assert np.array_equal(result, figure(shoes=BLUE))


def test_clicks_select_add_and_take_away(stack):
    shape = parts.hovered(stack, [], SHOES).uv_triangles * (48, 96)
    assert abs(np.linalg.det(shape[:, 1:] - shape[:, :1])).sum() / 2 == pytest.approx(120)
    assert np.allclose([shape.min(axis=(0, 1)), shape.max(axis=(0, 1))], [(18, 4), (30, 14)])
    recolor(stack, id := parts.click(stack, [], SHOES), BLUE)
    assert np.array_equal(shown(stack), figure(shoes=BLUE)) and len(stack.layers[0].swatches) == 4
    parts.click(stack, [], HAT, "add")
    assert (shown(stack)[[10, 86], 24, :3].argmax(axis=1) == 2).all()
    assert len(stack.layers[0].swatches) == 3  # The hat's own part was untouched, and has gone.
    parts.click(stack, [], SHOES, "remove")
    assert shown(stack)[10, 24, :3].argmax() == 2 and (shown(stack)[40:] == figure()[40:]).all()
    with pytest.raises(colorway.ColorwayError, match="Nothing shows there"):
        parts.click(stack, [], (1.5, 0.5))
    assert parts.click(stack, [], GROUND) > id and not sync.problems


def test_a_recipe_with_pixels_is_attached_or_refused(stack):
    def attach(point):
        swaps = [{"at": [point], "to": YELLOW}]
        look = colorway.parse_recipe({"layers": [{"method": "regions", "swaps": swaps}]})
        colorway.attach([stack.material], look)

    attach([20, 10])
    for point in ([20, 100], [1, 2, 3]):
        with pytest.raises(colorway.ColorwayError, match="is not on the image"):
            attach(point)
    assert np.array_equal(shown(Stack(stack.material)), figure(hat=YELLOW))


def test_the_material_can_go_on_a_model_that_shows_only_some_of_the_image(stack):
    tiles(stack.material, (0,), 1)
    sync.sync([stack.material])
    assert not sync.problems
    assert bpy.ops.colorway.find_colors() == {"FINISHED"}


def test_a_found_recipe_suits_other_images_until_a_part_has_a_color():
    values = find_on_image(figure())
    green, red, *others = values["swaps"]
    changed = {**values, "swaps": (replace(green, new=from_hex(BLUE)), red, *others)}
    result = colorway.recolor(figure()[:2, :2], [colorway.METHODS["regions"].layer(changed)])
    assert others and (result == (*bytes.fromhex(BLUE[1:]), 255)).all()
