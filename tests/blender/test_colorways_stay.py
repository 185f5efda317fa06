"""A colorway changes only when the user edits it."""

import json
import random

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data import images
from colorway.addon.blender.edit import recipes
from colorway.addon.blender.material.colorways import stacks_of
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex, to_hex, to_hexes
from colorway_scenes import (
    BLUE,
    GREEN,
    RED,
    YELLOW,
    green_and_blue,
    layer,
    listed,
    ops,
    paint,
    rendered,
    select,
    square,
    swatches,
    switch,
    update,
)

pytestmark = pytest.mark.usefixtures("blender")
BOTH = {"Green": [GREEN], "Blue": [BLUE]}


def bytes_of(*colors):
    return [list(bytes.fromhex(color[1:7])) for color in colors]


def baked(*objects):
    select(*objects)
    ops.bake()
    found = [scenes.baked_pixels(obj.active_material)[0, 0, :3].tolist() for obj in objects]
    ops.back_to_live()
    return found


def test_the_first_add_keeps_the_original():
    obj = square()
    ops.find_colors()
    ops.add_colorway()
    paint(obj, BLUE)
    assert swatches(obj) == {"Original": [RED], "Colorway": [BLUE]}


def test_the_first_add_keeps_an_edited_look_too():
    obj = square()
    ops.find_colors()
    paint(obj, GREEN)
    ops.add_colorway()
    assert rendered() == [GREEN]
    paint(obj, BLUE)
    assert list(swatches(obj).items()) == [
        ("Original", [RED]),
        ("Green", [GREEN]),
        ("Colorway", [BLUE]),
    ]


def _animate(obj, how):
    """The swatch is yellow at frame 10."""
    socket = layer(obj).socket("swaps_0")
    if how == "driver":
        for curve, value in zip(socket.driver_add("default_value"), from_hex(YELLOW), strict=True):
            curve.driver.expression = repr(value)
        listed(obj).data.active = listed(obj).data.active
    for frame, color in ((10, YELLOW), (1, BLUE)) if how != "driver" else ():
        socket.default_value = from_hex(color)
        socket.keyframe_insert("default_value", frame=frame)
    if how == "strip":
        animation = obj.active_material.node_tree.animation_data
        animation.nla_tracks.new().strips.new("Strip", 1, animation.action)
        animation.action = None
    update()
    bpy.context.scene.frame_set(10)


@pytest.mark.parametrize("how", ["keys", "strip", "driver"])
def test_animation_shows_in_all_colorways_and_changes_none(how, tmp_path):
    obj = green_and_blue(square())
    _animate(obj, how)
    for name in ("Green", "Blue", "Green"):
        switch(obj, name)
        assert rendered() == [YELLOW]
    shown = stacks_of(obj.active_material, [layer(obj)]).values()
    assert [to_hex(each.values["swaps"][0][1]) for (each,) in shown] == [YELLOW] * 2
    saved = recipes.read_recipe([obj.active_material]).stack("Green")
    assert to_hex(saved[0].values["swaps"][0][1]) == GREEN
    obj.active_material.node_tree.animation_data_clear()
    obj.active_material.update_tag()
    update()
    assert rendered() == [GREEN] and swatches(obj) == BOTH


def test_keyframes_do_not_reach_the_colorways_of_a_sharing_material():
    obj, other = square(), square(1)
    green_and_blue(obj, other)
    _animate(obj, "keys")
    switch(obj, "Green")
    assert rendered(2) == [YELLOW, GREEN] and swatches(other) == BOTH


def _assigned_pair():
    obj = green_and_blue(square())
    other = scenes.new_quad(obj.active_material, at=(1, 0))
    for each, name in ((other, "Green"), (obj, "Blue")):
        select(each)
        switch(obj, name)
        ops.assign_colorway()
    return obj, other


def test_the_eye_turns_a_layer_off_in_one_colorway_on_screen_and_in_the_bake():
    obj, other = _assigned_pair()
    layer(obj).node.mute = True
    for name in ("Blue", "Green", "Blue"):
        switch(obj, name)
        assert rendered(2) == [RED, GREEN] and baked(obj, other) == bytes_of(RED, GREEN)
    ops.show_layer(index=0)
    assert rendered(2) == [BLUE, GREEN]
    layer(obj).node.mute = True
    update()
    listed(obj).data.per_object = "off"
    assert layer(obj).node.mute and layer(obj).socket("strength").default_value == 1


def test_locks_stay_in_their_own_stack():
    first, second = square(), square(1, (GREEN,))
    for obj in (first, second):
        select(obj)
        ops.find_colors()
    layer(first).settings.swaps[0].locked = True
    select(first, second)
    ops.generate_colorways(how="hues", count=1)
    assert list(swatches(first).values()) == [[RED], [RED]]
    assert list(swatches(second).values()) == [[GREEN], ["#b428a0"]]


def test_a_lock_follows_its_paint_and_shows_in_sharing_materials():
    first, second = square(0, (RED, GREEN, BLUE)), square(1, (RED, GREEN, BLUE))
    ops.find_colors()
    layer(second).settings.swaps[1].locked = True
    ops.remove_swatch(index=0)
    locked = [[k.pick for k in layer(obj).swatches if k.locked] for obj in (first, second)]
    assert list(map(to_hexes, locked)) == [[GREEN]] * 2


def test_recipes_keep_locks_the_per_object_mode_and_assignments(tmp_path):
    obj, other = _assigned_pair()
    layer(obj).settings.swaps[0].locked = True
    ops.move_colorway(steps=-1)
    path = tmp_path / "look.json"
    ops.save_recipe(filepath=str(path))
    document = json.loads(path.read_text())
    assert (document["per_object"], document["layers"][0]["swaps"][0]["locked"]) == (
        "assigned",
        True,
    )
    ops.load_recipe(filepath=str(path))
    assert layer(obj).settings.swaps[0].locked and rendered(2) == [BLUE, GREEN]
    third = square(2)
    select(other, third)
    switch(other, "Green")
    ops.copy_stack()
    assert layer(third).settings.swaps[0].locked
    assert (listed(third).data.per_object, listed(third).active_name) == ("assigned", "Green")


def test_more_brings_back_what_fewer_dropped_in_every_colorway():
    obj = square(0, (RED, GREEN, BLUE, YELLOW))
    ops.find_colors()
    dice = random.Random(0)
    for name in "AB":
        ops.add_colorway(name=name)
        for row in range(4):
            paint(obj, f"#{dice.randrange(1 << 24):06x}", row)
    before = swatches(obj)
    for by in (-1, -1, 1, -1, 1, 1):
        ops.change_color_count(by=by)
    assert swatches(obj) == before


def test_a_copied_material_stays_in_its_model_s_list():
    body, hat = square(), square(1)
    green_and_blue(body, hat)
    hat.active_material = hat.active_material.copy()
    update()
    switch(body, "Green")
    assert listed(body) == listed(hat) and rendered(2) == [GREEN, GREEN]
    paint(body, YELLOW)
    assert rendered(2) == [YELLOW, YELLOW]


def test_a_copy_of_a_whole_model_gets_one_list_of_its_own():
    body, hat = square(), square(1)
    green_and_blue(body, hat)
    bpy.ops.object.duplicate()
    copies = sorted(bpy.context.selected_objects, key=lambda obj: obj.location.x)
    for obj in copies:
        obj.location.x += 2
    bpy.ops.object.make_single_user(object=True, obdata=True, material=True)
    update()
    switch(copies[0], "Green")
    assert rendered(4) == [BLUE, BLUE, GREEN, GREEN]
    paint(copies[1], YELLOW)
    assert rendered(4) == [BLUE, BLUE, YELLOW, YELLOW] and swatches(body) == BOTH


def test_editing_a_material_that_was_copied_for_a_duplicate_leaves_the_first_model():
    body, hat = square(), square(1)
    green_and_blue(body, hat)
    other = scenes.new_quad(hat.active_material.copy(), at=(2, 0))
    paint(other, YELLOW)
    assert rendered(3) == [BLUE, BLUE, YELLOW]


def test_merging_lists_keeps_the_colorway_of_an_object_that_has_both():
    obj, _ = _assigned_pair()
    ops.move_colorway(steps=-1)
    obj.data.materials.append(square(5).active_material)
    select(obj)
    ops.copy_stack()
    assert rendered(2) == [BLUE, GREEN]


def _paint_limit(obj, value):
    ops.paint_limit()
    bpy.ops.object.mode_set(mode="OBJECT")
    _fill(layer(obj).settings.limit, value)


def _fill(image, value):
    image.pixels.foreach_set(np.tile(np.float32([value] * 3 + [1]), len(image.pixels) // 4))
    image.update_tag()


def test_a_copied_material_has_its_own_limit_with_the_unsaved_strokes():
    obj = green_and_blue(square())
    _paint_limit(obj, 1)
    copy = scenes.new_quad(obj.active_material.copy(), at=(1, 0))
    assert images.read_pixels(layer(copy).settings.limit).min() == 255
    switch(copy, "Green")
    _fill(layer(copy).settings.limit, 0)
    assert images.read_pixels(layer(obj).settings.limit).min() == 255


def test_a_new_limit_leaves_other_colorways_their_own():
    obj = green_and_blue(square())
    _paint_limit(obj, 1)
    painted, layer(obj).settings.limit = layer(obj).settings.limit, None
    _paint_limit(obj, 0)
    switch(obj, "Green")
    assert layer(obj).settings.limit == painted


def test_make_local_takes_the_layers_and_the_list_along(tmp_path):
    names = [obj.name for obj in (square(), square(1))]
    green_and_blue(*bpy.data.objects)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    scenes.reset()
    bpy.ops.wm.link(
        directory=str(tmp_path / "library.blend/Object"), files=[{"name": k} for k in names]
    )
    select(*bpy.data.objects)
    bpy.ops.object.make_local(type="SELECT_OBDATA_MATERIAL")
    select(*(obj for obj in bpy.data.objects if not obj.library))
    ops.add_colorway(name="Mine")
    paint(bpy.context.object, YELLOW)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    first, second = (bpy.data.objects[name] for name in names)
    assert swatches(first) == swatches(second) == {**BOTH, "Mine": [YELLOW]}
    assert listed(first) == listed(second)


@pytest.mark.parametrize("form", ["zones", "masked"])
def test_converting_keeps_every_colorway(form):
    obj = green_and_blue(square(0, (YELLOW, RED)))
    ops.add_colorway(name="Plain")
    ops.reset_swatch()
    paint(obj, BLUE, 1)
    original = obj.active_material
    ops.convert_regions(form=form)
    assert obj.active_material != original and listed(obj).active_name == "Plain"
    for name, colors in {
        "Green": (GREEN, RED),
        "Blue": (BLUE, RED),
        "Plain": (YELLOW, BLUE),
    }.items():
        switch(obj, name)
        assert scenes.gap(bytes_of(*rendered(), *rendered(across=0.9)), bytes_of(*colors)) <= 2


def test_converting_is_refused_where_colorways_differ_above_the_layer():
    obj = square()
    ops.add_layer(method="adjust")
    ops.find_colors()
    ops.add_colorway()
    Stack(obj.active_material).layers[0].socket("value").default_value = 0.5
    before = scenes.census()
    with pytest.raises(RuntimeError, match="differ above"):
        ops.convert_regions()
    assert scenes.census() == before


def test_store_in_mesh_leaves_the_colors_that_the_material_shows():
    obj = scenes.new_quad(scenes.new_material())
    colors = obj.data.color_attributes
    colors.new("Col", "FLOAT_COLOR", "CORNER").data.foreach_set("color", from_hex(RED) * 4)
    colors.default_color_name = colors.active_color_name = "Col"
    tree = obj.active_material.node_tree
    base = scenes.principled(obj.active_material).inputs["Base Color"]
    tree.links.new(tree.nodes.new("ShaderNodeVertexColor").outputs[0], base)
    ops.add_layer(method="adjust")
    before = rendered()
    ops.write_picks(pick="vertex_color")
    assert rendered() == before != ["#000000"] and colors.keys() == ["Col", "Colorway"]
