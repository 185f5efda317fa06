"""A layer that many materials share: built once, and dragged without reading them all again."""

from dataclasses import replace

import bpy
import previews
import pytest
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import dragging, handlers, layer_groups, sync
from colorway.addon.blender.preview import surfaces
from colorway.addon.color.colors import to_hex
from colorway_scenes import (
    BLUE,
    GREEN,
    RED,
    YELLOW,
    green_and_blue,
    layer,
    ops,
    paint,
    rendered,
    select,
    square,
    swatches,
    update,
)

pytestmark = pytest.mark.usefixtures("blender")


@pytest.fixture
def in_a_window(monkeypatch):
    monkeypatch.setattr(handlers, "can_wait", lambda: True)
    yield
    dragging.catch_up()
    handlers.cancel_waiting()  # A timer that is left makes Blender 4.5 hang at exit.


def counted(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or function(*args))
    return calls


def squares():
    """Each has its paints in other places, and so maps of its own."""
    return [square(0, (RED, YELLOW)), square(1, (YELLOW, RED)), square(2, (RED, RED, YELLOW))]


def row_of(obj, color):
    return next(k.id for k in layer(obj).swatches if to_hex(k.pick) == color)


def evaluated_color(obj):
    material = obj.active_material.evaluated_get(bpy.context.evaluated_depsgraph_get())
    node = material.node_tree.nodes[layer(obj).node.name]
    return to_hex(node.inputs[layer(obj).socket_number(".swaps_0")].default_value[:])


def test_the_nodes_are_built_once_and_each_material_reads_its_own_maps(monkeypatch):
    objects = squares()
    select(*objects)
    builds = counted(monkeypatch, layer_groups._Contents, "build")
    ops.find_colors()
    assert len(builds) == 1
    assert len({layer(obj).tree for obj in objects}) == 3
    assert len({layer(obj).settings.shares for obj in objects}) == 3
    paint(objects[1], BLUE, row_of(objects[1], RED))
    assert rendered(3) == [BLUE, YELLOW, BLUE]
    assert rendered(3, 0.9) == [YELLOW, BLUE, YELLOW]
    for obj in objects:
        read = {node.image for node in layer(obj).tree.nodes if node.type == "TEX_IMAGE"}
        own = layer(obj).settings.shares, layer(obj).settings.paint_shares
        assert read == {*own, *(k.image for k in layer(obj).data.tables)} - {None}


def test_a_drag_rebuilds_only_the_edited_material(monkeypatch, in_a_window):
    first, *others = (square(x) for x in range(3))
    green_and_blue(first, *others)
    dragging.catch_up()
    rebuilt = counted(monkeypatch, sync, "_rebuild")
    paint(first, YELLOW)
    assert rebuilt == [(first.active_material,)]
    assert all(swatches(obj) == {"Green": [GREEN], "Blue": [YELLOW]} for obj in others)
    dragging.catch_up()
    assert len(rebuilt) == 1
    assert [evaluated_color(obj) for obj in others] == [YELLOW] * 2
    paint(others[1], GREEN)
    assert rendered(3) == [GREEN] * 3


@pytest.mark.parametrize("keeps_data", [False, True])
def test_blender_hears_at_once_where_nothing_can_wait(request, keeps_data):
    first, second = square(0), square(1)
    green_and_blue(first, second)
    if keeps_data:
        request.getfixturevalue("in_a_window")
        bpy.context.scene.render.use_persistent_data = True
    paint(first, YELLOW)
    assert evaluated_color(second) == YELLOW


def test_a_keyframed_material_keeps_its_keys_and_takes_the_colorways_value(in_a_window):
    first, keyed, third = (square(x) for x in range(3))
    green_and_blue(first, keyed, third)
    layer(keyed).socket("swaps_0").keyframe_insert("default_value", frame=1)
    update()
    paint(first, YELLOW)
    assert swatches(keyed)["Blue"] == swatches(third)["Blue"] == [YELLOW]
    assert rendered(3) == [YELLOW, BLUE, YELLOW]


def test_a_first_finish_is_no_drag():
    first, second = square(0), square(1)
    green_and_blue(first, second)
    (swatch,) = layer(first).read().values["swaps"]
    for value in (0.25, 0.75):
        swaps = (replace(swatch, metallic=value),)
        editing.set_values(first.active_material, layer(first), {"swaps": swaps})
        assert layer(second).output("metallic").is_linked
        assert layer(second).read().values["swaps"][0].metallic == value


@pytest.mark.gpu
def test_the_preview_follows_a_drag_without_reading_the_others(monkeypatch, in_a_window):
    def drawn():
        return [f"#{bytes(color[:3]).hex()}" for color in previews.drawn_scene(3, 1, 3)[0]]

    first, *others = (square(x) for x in range(3))
    green_and_blue(first, *others)
    assert drawn() == [BLUE] * 3
    reads = counted(monkeypatch, surfaces, "read")
    paint(first, YELLOW)
    assert drawn() == [YELLOW] * 3
    dragging.catch_up()
    assert drawn() == [YELLOW] * 3
    assert set(reads) == {(first.active_material,)}
    layer(others[0]).node.mute = True
    update()
    assert drawn() == [RED] * 3
