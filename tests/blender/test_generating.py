"""Generate, Shuffle, Crowd and the color library, by the panel's buttons."""

import bpy
import numpy as np
import pytest
import scenes
import tiled_models
from colorway.addon.blender.edit import coverages, library, recipes
from colorway.addon.blender.material.colorways import own_stacks, shown_colorway
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview.chips import chips_of
from colorway.addon.color.colors import to_hex
from colorway.addon.files.images import encode_image
from colorway.addon.stack.recolor import recolor
from colorway_scenes import (
    GREEN,
    RED,
    layer,
    listed,
    paint,
    select,
    square,
    swatches,
    switch,
    update,
)
from generating import BRAND, LOGO, SOLE, UPPER, generated, shoe, write_gpl

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


@pytest.fixture
def obj(blender):
    obj, _ = scenes.textured_quad(shoe())
    ops.find_colors()
    return obj


@pytest.fixture
def brand(blender, tmp_path):
    ops.load_library(filepath=write_gpl(tmp_path / "brand.gpl"))


def named(obj):
    """Each colorway's swatches as (color, name)."""
    stacks = own_stacks(obj.active_material, [layer(obj)])
    return {
        n: [(to_hex(k.color), k.new_name) for k in v.values["swaps"]] for n, (v,) in stacks.items()
    }


def active(obj):
    return [(to_hex(k.color), k.new_name) for k in layer(obj).read().values["swaps"]]


def test_generating_from_the_library_keeps_the_original_and_shows_chips(obj, brand):
    before = active(obj)
    ops.generate(source="library", count=5)
    made = named(obj)
    assert made.pop("Original") == before and sorted(made) == sorted(BRAND.values())
    assert {each for colors in made.values() for each in colors} <= set(BRAND.items())
    stack = Stack(obj.active_material)
    assert list(map(to_hex, chips_of(stack, "Original")[:2])) == [UPPER, SOLE]
    assert to_hex(chips_of(stack, "Harbor")[0]) == "#172a46"


def test_changing_an_entry_changes_it_in_every_colorway_also_after_reopening(obj, brand, tmp_path):
    ops.generate(source="library", count=4)
    paint(obj, "#172a46", row=3)  # The entry's color, but not by its name.
    before, name = named(obj), obj.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    entry = library.data().entries["Harbor"]
    entry.color, entry.name = (0, 0, 1), "Deep Sea"
    new = {("#172a46", "Harbor"): ("#0000ff", "Deep Sea")}
    assert (
        named(bpy.data.objects[name])
        == {n: [new.get(k, k) for k in v] for n, v in before.items()}
        != before
    )


def test_a_name_does_not_stay_on_a_changed_color(obj, brand):
    ops.add_colorway()
    ops.pick_from_library(index=0, name="ember 18-1448")
    assert active(obj)[0] == ("#e4572e", "Ember 18-1448")
    paint(obj, "#e05028")
    assert active(obj)[0] == ("#e05028", "")
    switch(obj, "Original")
    switch(obj, "Colorway")
    assert recipes.read_recipe([obj.active_material]).layers[0].values["swaps"][0].new_name == ""
    ops.snap_to_library()
    assert active(obj)[:2] == [("#e4572e", "Ember 18-1448"), (SOLE, "")]


def test_loading_twice_adds_nothing_and_unnamed_colors_get_names(brand, tmp_path):
    ops.load_library(filepath=str(tmp_path / "brand.gpl"))
    ops.paste_library(codes="#e4572e #1b2c52 #1c2c52")
    assert [each.name for each in library.colors()] == [*BRAND.values(), "Navy", "Navy 2"]


def test_pasted_codes_skip_locked_swatches(obj, brand):
    layer(obj).settings.swaps[1].locked = True
    ops.paste_swatches(codes="172A46, #123456")
    assert active(obj) == [("#172a46", "Harbor"), (SOLE, ""), ("#123456", ""), (LOGO, "")]


def test_shuffle_changes_only_the_active_colorway_and_keeps_what_is_locked(obj, brand):
    ops.generate(source="library", count=2)
    ops.set_choice(index=2, choice="fixed")
    before, was, name = named(obj), active(obj), listed(obj).active_name
    ops.shuffle(seed=1)
    after, now = named(obj), active(obj)
    assert now[2] == was[2] and now != was and set(now) <= set(BRAND.items())
    assert listed(obj).active_name.startswith(now[0][1])
    del before[name], after[listed(obj).active_name]
    assert after == before
    listed(obj).entries[1].name = "Mine"
    ops.shuffle()
    switch(obj, "Original")
    ops.shuffle()
    assert listed(obj).names[1] == "Mine" and named(obj)["Original"] == before["Original"]


def test_choices_hold_for_all_colorways_and_travel_in_a_recipe(obj, tmp_path):
    ops.set_choice(index=1, choice="same", same_as=3)
    ops.add_to_own_list(index=3, codes="Sun #ffff00\n#000080\n#123456")
    ops.remove_from_own_list(index=3, position=2)
    ops.save_recipe(filepath=str(tmp_path / "look.json"))
    ops.load_recipe(filepath=str(tmp_path / "look.json"))
    ops.generate(count=4)
    for _, sole, _, logo in list(named(obj).values())[1:]:
        assert sole == logo and logo in {("#ffff00", "Sun"), ("#000080", "")}


def test_a_refusal_leaves_everything(obj):
    for entry in layer(obj).settings.swaps:
        entry.locked = True
    for press, cause in (
        (ops.generate, "locked"),
        (lambda: ops.generate(source="library"), "empty"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            press()
    assert list(named(obj)) == ["recolored"]


def test_materials_that_share_a_layer_get_the_same_colors_and_the_larger_leads(brand):
    small, large = square(0, (RED,)), square(1, (GREEN,))
    large.scale = 3, 3, 1
    update()
    select(small, large)
    ops.find_colors()
    ops.generate(source="library", count=3)
    assert swatches(small) == swatches(large)
    assert all(name == colors[0][1] for name, colors in list(named(large).items())[1:])


def test_a_crowd_has_a_colorway_each_and_a_second_press_keeps_only_what_was_edited(obj):
    crowd = [obj, *(obj.copy() for _ in range(5))]
    for each in crowd[1:]:
        bpy.context.scene.collection.objects.link(each)
    select(*crowd)
    ops.crowd()
    first = [shown_colorway(obj.active_material, each) for each in crowd]
    assert len(set(first)) == 6 and len(bpy.data.materials) == 1
    switch(obj, first[0])
    paint(obj, "#010203")
    kept = {name: swatches(obj)[name] for name in ("Original", first[0], first[5])}
    select(*crowd[:5])
    ops.crowd(seed=1)
    second = [shown_colorway(obj.active_material, each) for each in crowd]
    assert len(set(second)) == 6 and second[5] == first[5]
    assert set(listed(obj).names) == {*kept, *second} and kept.items() <= swatches(obj).items()


def test_palette_rows_become_colorways(tmp_path):
    obj, material = scenes.textured_quad(shoe())
    rows = [[(128, 128, 128, 255), (200, 40, 40, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]]
    (tmp_path / "rows.png").write_bytes(encode_image(np.array(rows, np.uint8)))
    (tmp_path / "other.png").write_bytes(encode_image(np.array(rows, np.uint8) // 2))
    with pytest.raises(RuntimeError, match="no key row"):
        ops.load_key_rows(filepath=str(tmp_path / "other.png"))
    assert not Stack(material).layers
    ops.load_key_rows(filepath=str(tmp_path / "rows.png"))
    original, blue = (recolor(shoe(), k) for k in own_stacks(material, [layer(obj)]).values())
    wanted = shoe()
    wanted[wanted[..., 0] == 128] = 0, 0, 255, 255
    assert np.array_equal(original, shoe()) and np.array_equal(blue, wanted)


def test_the_command_gives_a_model_just_the_colorways_asked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiled_models.three_cells()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    first, again = (generated(write_gpl("brand.gpl"), 4, model="a.blend") for _ in range(2))
    assert len(first) == 4 and first == again
    assert {k["to"] for swaps in first.values() for k in swaps.values() if "to" in k} <= set(BRAND)


def test_guesses_are_measured_when_asked_for(obj):
    assert coverages.remembered(layer(obj)) is None
    ops.show_guesses()
    assert len(coverages.remembered(layer(obj)).areas) == len(layer(obj).swatches)
