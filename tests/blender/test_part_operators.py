"""The swatch list's fields, and the operators that scripts call in place of clicks."""

import bpy
import pytest
import scenes
from colorway.addon.blender.data.animation import is_animated
from colorway.addon.color.colors import BLACK, to_bytes
from colorway.addon.color.pixels import convert
from colorway.addon.parts import Clicks
from colorway.addon.stack.swatches import Swatch
from colorway.addon.stack.uniting import in_list_order
from colorway.addon.ui import part_folding, swatch_fields
from tiled_parts import (
    BLUE,
    COLUMNS,
    GRAY,
    GREEN,
    RED,
    add_tiles,
    click,
    click_door,
    paint,
    red_paint,
    selected,
    swatches,
)

ops = bpy.ops.colorway


@pytest.fixture
def layer(blender):
    return add_tiles().layers[0]


def renders(*colors):
    with scenes.Showing([bpy.data.materials["Paint"]]):
        drawn = convert(scenes.render(COLUMNS, 1, COLUMNS), "u1")[0, ::2]
    return scenes.gap(drawn, colors) <= 1


def test_parts_are_listed_under_their_paints():
    def part(id, paint):
        return Swatch(id, BLACK, clicks=Clicks([(0, 0)]), paint=paint)

    listed = part(7, None), part(3, 9), Swatch(5, BLACK), Swatch(9, BLACK), part(1, 5), part(2, 9)
    assert [listed[k].id for k in in_list_order(listed)] == [5, 1, 9, 3, 2, 7]


def test_a_script_clicks_adds_and_takes_away(layer):
    click_door()
    ops.rename_swatch(name="Trim")
    paint(layer, selected(layer), BLUE)
    assert selected(layer).name == "Trim" and renders(RED, BLUE, GRAY)
    click("Roof", mode="add")
    assert renders(BLUE, BLUE, GRAY)
    click("Door", mode="remove")
    assert renders(BLUE, RED, GRAY)
    bpy.data.meshes["Door"].polygons[0].select = True
    for name in ("Roof", "Wall"):
        bpy.data.meshes[name].polygons[0].select = False
    ops.add_faces()
    assert renders(BLUE, BLUE, GRAY)
    ops.remove_faces()
    assert renders(BLUE, RED, GRAY)


def test_the_fields_of_a_part_show_what_the_model_shows(layer):
    def field():
        return swatch_fields.socket_of(layer, selected(layer), swatches(layer))

    click_door()
    ops.follow_paint()
    paint(layer, red_paint(layer), GREEN)
    assert field().colorway_hex == "14A03C"
    assert to_bytes([field().colorway_color[:]])[0].tolist() == GREEN
    field().colorway_hex = "no color"
    assert selected(layer).new is None
    field().colorway_hex = "#c8281e"  # The texture's own red, which is then kept.
    assert to_bytes([selected(layer).new])[0].tolist() == RED
    ops.follow_paint()
    ops.follow_paint(follow=False)
    paint(layer, red_paint(layer), BLUE)
    assert field().colorway_hex == "14A03C"


def test_a_keyframe_keeps_the_color_that_a_part_showed(layer):
    click_door()
    ops.follow_paint()
    paint(layer, red_paint(layer), GREEN)
    ops.keyframe_swatch()
    paint(layer, red_paint(layer), BLUE)
    bpy.context.scene.frame_set(5)
    assert is_animated(layer.socket(f"swaps_{selected(layer).id}"))
    assert renders(BLUE, GREEN, GRAY)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ops.pick_part(), "either a point"),
        (lambda: ops.pick_part(point=(0.5, 0.5, 3)), "not on the model"),
        (lambda: ops.select_swatch(index=99), "no swatch 99"),
        (lambda: ops.resize_part(index=0), "is a paint"),
        (lambda: ops.click_parts(), "needs a mouse"),
    ],
)
def test_bad_calls_change_nothing(layer, call, message):
    before = swatches(layer)
    with pytest.raises(RuntimeError, match=message):
        call()
    assert swatches(layer) == before


@pytest.mark.parametrize("colors", [(BLUE, RED), (RED, BLUE)])
def test_of_a_listed_pair_the_clicked_one_stays(layer, colors):
    clicked, other = ("Roof", "Door") if colors[0] == BLUE else ("Door", "Roof")
    click(other)
    click(clicked)
    click(other, mode="remove")
    paint(layer, selected(layer), BLUE)
    assert renders(*colors, GRAY)


def test_folding_hides_one_paint_s_parts_or_all_and_changes_no_swatch(layer):
    click_door()
    before, red = swatches(layer), red_paint(layer).id
    paints = {swatch.id for swatch in before if not swatch.is_part}
    for is_all, expected in (
        (False, {red}),
        (False, set()),
        (True, paints),
        (False, paints - {red}),
    ):
        ops.fold_parts(paint=red, all=is_all)
        assert part_folding.folded_paints(layer) == expected
    assert swatches(layer) == before
