"""Numbers, keyframed materials and colorways per object, on the short way that a drag takes."""

import bpy
import previews
import pytest
from colorway.addon.blender.live import sync
from colorway.addon.blender.preview import surfaces
from colorway.addon.color.colors import to_hex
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


@pytest.fixture
def squares(blender):
    objects = [square(x) for x in range(3)]
    green_and_blue(*objects)
    return objects


def rebuilt_by(work):
    found, rebuild = [], sync._rebuild
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sync, "_rebuild", lambda owner: found.append(owner) or rebuild(owner))
        work()
        update()
    return found


def set_socket(obj, name, value):
    layer(obj).socket(name).default_value = value


def assign(objects, *names):
    colorways = listed(objects[0])
    for obj, name in zip(objects, names, strict=True):
        obj["colorway"] = colorways.number(name)
        obj.update_tag()
    colorways.data.per_object = "assigned"
    update()


def test_a_number_reaches_the_others_and_leaves_their_other_sockets(squares):
    first, second, _ = squares
    layer(second).input("alpha").default_value = 0.75
    update()
    assert rebuilt_by(lambda: set_socket(first, "strength", 0.0)) == [first.active_material]
    assert layer(second).input("alpha").default_value == 0.75
    assert rendered(3) == [RED] * 3
    set_socket(first, "strength", 1.0)
    update()
    assert rendered(3) == [BLUE] * 3


def test_keyframes_on_another_socket_stay_and_cost_no_rebuild(squares):
    first, keyed, _ = squares
    strength = layer(keyed).socket("strength")
    for frame, value in ((10, 0.0), (1, 1.0)):
        strength.default_value = value
        strength.keyframe_insert("default_value", frame=frame)
    update()
    bpy.context.scene.frame_set(10)
    assert rebuilt_by(lambda: paint(first, YELLOW)) == [first.active_material]
    assert swatches(keyed)["Blue"] == [YELLOW]
    assert rendered(3) == [YELLOW, RED, YELLOW]
    assert surfaces.of(keyed.active_material).layers("")[0].values["strength"] == 0


def test_objects_that_show_the_active_colorway_follow_it_without_new_tables(squares):
    assign(squares, "Green", "Blue", "Green")
    assert rebuilt_by(lambda: paint(squares[0], YELLOW)) == [squares[0].active_material]
    assert rendered(3) == [GREEN, YELLOW, GREEN]
    switch(squares[0], "Green")
    paint(squares[0], BLUE)
    assert rendered(3) == [BLUE, YELLOW, BLUE]


def test_a_value_that_all_colorways_had_changes_only_in_the_active_one(squares):
    assign(squares, "Green", "Blue", "Green")
    set_socket(squares[0], "strength", 0.0)
    update()
    assert rendered(3) == [GREEN, RED, GREEN]


@pytest.mark.gpu
def test_the_preview_moves_only_the_active_colorway(squares):
    def drawn():
        return [f"#{bytes(color[:3]).hex()}" for color in previews.drawn_scene(3, 1, 3)[0]]

    assign(squares, "Blue", "Blue", "Green")
    assert drawn() == [BLUE, BLUE, GREEN]
    paint(squares[0], YELLOW)
    assert drawn() == [YELLOW, YELLOW, GREEN]
    (shown,) = surfaces.of(squares[2].active_material).layers("Blue")
    assert to_hex(shown.values["swaps"][0].color) == YELLOW


def test_an_operator_syncs_each_material_once(squares):
    assert len(rebuilt_by(lambda: ops.reset_swatch(index=0))) == len(squares)
    assert rendered(3) == [RED] * 3


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="earlier, EEVEE gets the nodes as they are")
def test_a_first_change_leaves_the_nodes_that_eevee_compiles(blender):
    def compiled():
        inlined = obj.active_material.inline_shader_nodes()
        return [(k.type, [each.is_linked for each in k.inputs]) for k in inlined.node_tree.nodes]

    select(obj := square(0, (RED, YELLOW)))
    ops.find_colors()
    before = compiled()
    assert rendered() == [RED]
    paint(obj, BLUE)
    assert compiled() == before
    assert rendered() == [BLUE]
