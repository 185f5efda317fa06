"""The Finish menu's buttons."""

import bpy
import numpy as np
import previews
import pytest
import scenes
from colorway.addon import limits
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import capacity
from colorway.addon.blender.live.layer_groups import formulas
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview import model
from colorway.addon.color.colors import to_hex
from colorway.addon.methods import regions
from colorway.addon.parts.clicks import Clicks
from colorway.addon.stack.finishes import finish_name
from colorway.addon.stack.swatches import Swatch
from live_finishes import SWATCHES, add_finish, made, rendered_finishes
from materials import RED, SIDE, Case, linear

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


def swatches_of(case):
    return Stack(case.material).read()[0].values["swaps"]


def test_each_colorway_keeps_its_finish_also_through_a_recipe(tmp_path):
    case, _ = made("packed")
    add_finish([case.material])
    colorways = Colorways.shared_by([case.material])
    for name in ("Gold", "Matte", "Plain"):
        colorways.add(name)
    for index, finish in enumerate(("gold", "matte")):
        colorways.switch(index)
        ops.set_finish(index=0, finish=finish)
    ops.save_recipe(filepath=str(tmp_path / "look.json"))
    scenes.reset()
    case, _ = made("separate")
    ops.load_recipe(filepath=str(tmp_path / "look.json"))
    found = []
    for index in range(3):
        Colorways.of(case.material).switch(index)
        red = swatches_of(case)[0]
        shown = rendered_finishes([case.material])[0][0, 2, :2].astype(float).round(3).tolist()
        found.append((finish_name(red), to_hex(red.color), shown))
    assert found == [
        ("Gold", "#ffe39d", [0.2, 1]),
        ("Matte", "#c82828", [0.75, 0]),
        ("As It Is", "#c82828", [0.4, 1]),
    ]


@pytest.mark.parametrize("name", ["separate", "plain"])
def test_a_slider_starts_where_the_swatch_is(name):
    case, own = made(name)
    add_finish([case.material])
    for channel in ("roughness", "metallic", "coat"):
        ops.toggle_finish_value(index=0, channel=channel)
    assert swatches_of(case)[0].finish == pytest.approx(own[0, 0], abs=1e-3)
    assert rendered_finishes([case.material])[0] == pytest.approx(own, abs=2e-3)
    ops.toggle_finish_value(index=0, channel="metallic")
    assert swatches_of(case)[0].metallic is None
    ops.reset_swatch()
    assert not swatches_of(case)[0].has_finish


def test_as_it_is_fades_into_chrome_in_every_material():
    materials = [made(name)[0].material for name in ("separate", "plain")]
    add_finish(materials)
    Colorways.of(materials[0]).add("Only")
    ops.keyframe_finish(index=1)
    bpy.context.scene.frame_set(11)
    ops.set_finish(index=1, finish="chrome")
    ops.keyframe_finish(index=1)
    for frame, expected in ((1, [(0.6, 0), (0.3, 1)]), (11, [(0.06, 1)] * 2)):
        bpy.context.scene.frame_set(frame)
        shown = [each[0, 12, :2] for each in rendered_finishes(materials)]
        assert shown == pytest.approx(np.array(expected), abs=2e-3)


def test_a_shader_that_has_no_finish_refuses_and_stays_as_it_was():
    case = Case()
    case.surface(case.add("Emission", case.color).outputs[0])
    add_finish([case.material])
    before = scenes.tree_summary(case.material)
    with pytest.raises(RuntimeError, match="its shader is Emission; use a Principled BSDF"):
        ops.set_finish(index=0, finish="gold")
    assert scenes.tree_summary(case.material) == before


def test_a_part_that_gets_its_own_color_keeps_the_finish_that_it_showed():
    case = Case()
    part = Swatch(2, linear(RED), clicks=Clicks(((0.2, 0.5, 0),)), paint=0)
    (layer,) = editing.add_layer(
        [case.material], regions.METHOD.layer({"swaps": (*SWATCHES, part)})
    )
    ops.set_finish(index=0, finish="matte")
    layer.socket("swaps_2").colorway_hex = "2040c0"
    assert (finish_name(swatches_of(case)[2]), to_hex(swatches_of(case)[2].new)) == (
        "Matte",
        "#2040c0",
    )


def test_a_swatch_that_fewer_took_comes_back_with_its_finish():
    case, _ = made("plain")
    add_finish([case.material], (0.1,), (0.9, 0.5))
    ops.change_color_count(by=-1)
    ops.change_color_count(by=1)
    assert [k.finish for k in swatches_of(case)] == [(0.1, None, None), (0.9, 0.5, None)]


def test_the_room_that_finishes_take_in_eevee_is_counted():
    case, _ = made("packed")
    layer = add_finish([case.material], (0.1, 1, 1), (0.9, 0.5))
    wanted = formulas(layer, layer.read())
    counted = capacity.uniform_bytes(wanted.program.graph, wanted.program)
    assert 0.9 < counted / capacity.node_bytes([layer.node]) < 1.3
    assert counted < limits.EEVEE_UNIFORM_BYTES / 4


@pytest.mark.gpu
def test_the_preview_shows_a_finish_only_under_a_light():
    case, _ = made("plain")
    add_finish([case.material])

    def drawn():
        bpy.context.view_layer.update()
        lights = None, model.studio_light()
        return [previews.drawn_scene(SIDE, SIDE, light=light)[0, 2] for light in lights]

    flat, lit = drawn()
    ops.set_finish(index=0, finish="matte")
    matte = drawn()
    ops.set_finish(index=0, finish="metallic_paint")
    metal = drawn()
    assert scenes.gap([matte[0], metal[0]], flat) == 0
    assert scenes.gap(matte[1][0], lit[0]) < 8 < scenes.gap(metal[1], matte[1])
