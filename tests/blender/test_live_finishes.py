"""Finishes in live materials: what reaches the shader, and what is left when they go."""

import subprocess
import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon import limits
from colorway.addon.blender.data.links import feed
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import sync
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.finish_maps import finish_source
from colorway.addon.blender.material.reading import Reading
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_bytes
from colorway.addon.color.pixels import MemoryPicture
from colorway.addon.methods import regions
from colorway.addon.parts.clicks import Clicks
from colorway.addon.stack.swatches import Swatch
from live_finishes import (
    INPUTS,
    RIGHT,
    SETUPS,
    SWATCHES,
    add_finish,
    data_map,
    made,
    rendered_finishes,
    swaps,
    worn,
)
from materials import RED, SIDE, Case, add, give, halves, linear

PLAIN_RED, SCRATCH, SPOT, PLAIN_GREEN = (0, 2), (3, 2), (9, 2), (0, 12)


pytestmark = pytest.mark.usefixtures("blender")


def near(expected):
    return pytest.approx(np.array(expected, float), abs=2e-3)


def finish_of(case):
    return rendered_finishes([case.material])[0]


def links_of(material):
    return scenes.tree_summary(material)[1]


def test_the_part_gets_the_value_and_keeps_its_wear():
    case, own = made("separate")
    add_finish([case.material], (0.7, 0, 1))
    result = finish_of(case)
    assert result[PLAIN_RED] == near((0.7, 0, 1))
    assert result[SPOT] == near((0.5, 0, 1))
    # The scratch lay 0.4 above, with 0.6 of room. It now has 0.3.
    assert result[SCRATCH] == near((0.7 + 0.4 / (1 + 0.4 * (1 / 0.3 - 1 / 0.6)), 0, 1))
    assert result[RIGHT] == near(own[RIGHT])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("packed", (1, 0.75, 0, False)),
        ("separate", (1, 1, 0, True)),
        ("smoothness", (1, -1, 1, True)),
        ("plain", 0.3),
        ("remapped", None),
    ],
)
def test_the_reading_says_the_same_before_and_after(name, expected):
    case, _ = made(name)
    for _ in range(2):
        found = finish_source(Reading.of(case.material).own_finish("roughness"))
        assert (found[1:] if isinstance(found, tuple) else found) == pytest.approx(expected)
        add_finish([case.material], (0.9,))


@pytest.mark.parametrize("name", SETUPS)
def test_taking_the_finish_or_the_layer_away_restores_the_material(name):
    case, _ = made(name)
    before = scenes.tree_summary(case.material)
    layer = add_finish([case.material])
    unfinished, nodes = links_of(case.material), len(layer.tree.nodes)
    editing.set_values(case.material, layer, swaps((0.9, 0.5, 1)))
    assert all(feed(case.shader.inputs[name]).node == layer.node for name in INPUTS)
    editing.set_values(case.material, layer, swaps())
    assert (links_of(case.material), len(layer.tree.nodes)) == (unfinished, nodes)
    assert not layer.settings.typical
    editing.set_values(case.material, layer, swaps((0.9, 0.5, 1)))
    editing.remove_stack(case.material)
    assert scenes.tree_summary(case.material) == before


def test_only_the_inputs_that_change_are_linked():
    case = Case()
    add_finish([case.material], (0.9, 0, 0))
    assert [case.shader.inputs[name].is_linked for name in INPUTS] == [True, False, False]


def test_colorways_switch_without_a_rebuild_and_objects_show_their_own():
    case, own = made("packed")
    layer = add_finish([case.material])
    colorways = Colorways.shared_by([case.material])
    colorways.add("Plain")
    colorways.add("Matte", lambda layer: swaps((0.8, 0)))
    colorways.add("Gold", lambda layer: swaps((), (0.2, 1)))
    built = layer.tree["colorway_signature"], links_of(case.material)
    for index in (1, 2, 0):
        colorways.switch(index)
        assert (layer.tree["colorway_signature"], links_of(case.material)) == built
    colorways.data.per_object = "assigned"
    for k in (1, 2):
        scenes.new_quad(case.material, at=(k, 0))["colorway"] = k + 1
    (row,) = rendered_finishes([case.material], render=lambda: [scenes.render(3 * SIDE, SIDE, 3)])
    plain, matte, gold = np.split(row, 3, axis=1)
    assert plain == near(own)
    assert [matte[PLAIN_RED], matte[PLAIN_GREEN]] == near([(0.8, 0, 0), own[PLAIN_GREEN]])
    assert [gold[PLAIN_RED], gold[PLAIN_GREEN]] == near([own[PLAIN_RED], (0.2, 1, 0)])


def test_keyframes_fade_a_finish_in_and_leave_the_colorway_as_it_was():
    case, _ = made("separate")
    layer = add_finish([case.material], (0.8,))
    colorways = Colorways.shared_by([case.material])
    colorways.add("Matte")
    colorways.add("Gloss", lambda layer: swaps((0.1,)))
    amount = layer.socket("swaps_0_roughness_amount")
    for frame, value in ((11, 1), (1, 0)):
        amount.default_value = value
        amount.keyframe_insert("default_value", frame=frame)
    for index in (1, 0):
        colorways.switch(index)
    for frame, expected in ((1, 0.4), (6, 0.6), (11, 0.8)):
        bpy.context.scene.frame_set(frame)
        assert finish_of(case)[PLAIN_RED][0] == near(expected)


def test_the_materials_own_keyframes_go_on():
    case, _ = made("plain")
    socket = case.shader.inputs["Roughness"]
    for frame, value in ((1, 0.1), (9, 0.6)):
        socket.default_value = value
        socket.keyframe_insert("default_value", frame=frame)
    add_finish([case.material], (0.9,))
    bpy.context.scene.frame_set(9)
    assert finish_of(case)[0, (2, 12), 0] == near((0.9, 0.6))


def test_a_layer_that_is_off_leaves_the_finish():
    case, own = made("packed")
    add_finish([case.material], (0.9, 0, 1)).node.mute = True
    assert finish_of(case) == near(own)


def test_one_list_on_several_materials_one_of_them_flat():
    cases = [made("packed")[0], made("smoothness")[0], Case()]
    cases[2].set(linear(RED))
    materials = [case.material for case in cases]
    layer = add_finish(materials)
    layer_values = swaps((0.15, 1))
    editing.set_values(materials[0], layer, layer_values)
    results = rendered_finishes(materials)
    assert [result[PLAIN_RED] for result in results] == near([(0.15, 1, 0)] * 3)


def test_strength_a_limit_and_a_second_layer():
    case, own = made("separate")
    mask = scenes.solid((0, 0, 0), (SIDE, SIDE))
    mask[:8] = 255
    add_finish([case.material], (0.8,), (1.0,), strength=0.5, limit=MemoryPicture("Mask", mask))
    result = finish_of(case)
    assert [result[PLAIN_RED][0], result[PLAIN_GREEN][0]] == near((0.6, 0.8))
    assert result[9:-1] == near(own[9:-1])
    add_finish([case.material], (0.3,))
    result = finish_of(case)
    assert [result[k][0] for k in (PLAIN_RED, (12, 2), PLAIN_GREEN)] == near((0.3, 0.3, 0.8))


def test_a_new_map_is_followed_and_a_duplicate_is_on_its_own():
    case, _ = made("separate")
    layer = add_finish([case.material], (0.7,))
    copy = case.material.copy()
    scenes.new_quad(copy, at=(2, 0))
    case.set(data_map(case, worn()[..., 0] // 2), "Roughness")
    bpy.context.view_layer.update()
    editing.set_values(case.material, layer, swaps((0.3,)))
    results = rendered_finishes([case.material, copy])
    assert [each[k][0] for each in results for k in (PLAIN_RED, SPOT)] == near((0.3, 0.2, 0.7, 0.5))


def test_a_part_alone_and_a_protected_one():
    case, _ = made("plain")
    case.set(linear(RED))
    others = [scenes.new_quad(case.material, at=(2 * k, 0)) for k in (1, 2)]
    for obj in others:
        obj.data.vertices[0].co.z -= 0.1 * obj.location.x  # So that they are not taken for copies.
    paint = SWATCHES[0].with_finish((0.9, 0, None))
    cap, logo = (
        Swatch(k, paint.old, clicks=Clicks(((2 * k + 0.9, 0.9, 0),), alike=False), paint=0)
        for k in (1, 2)
    )
    listed = paint, replace(cap, coat=1.0), replace(logo, new=logo.old)
    editing.add_layer([case.material], regions.METHOD.layer({"swaps": listed}))
    (row,) = rendered_finishes([case.material], render=lambda: [scenes.render(40, 8, 5)])
    assert row[2, (5, 21, 37)] == near([(0.9, 0, 0.25), (0.9, 0, 1), (0.3, 1, 0.25)])


def test_a_shader_in_a_group_takes_what_the_group_has_inputs_for():
    case = Case()

    def build(tree, given):
        shader = add(tree, "BsdfPrincipled", given["Color"])
        tree.links.new(given["Alpha"], shader.inputs["Roughness"])
        return shader.outputs[0]

    group = case.group({"Color": case.color, "Alpha": 0.5}, build)
    layer = add_finish([case.material], (0.9, 0, 0))
    assert feed(group.inputs[1]).node == layer.node
    assert not sync.problems.get(case.material.session_uid)
    editing.set_values(case.material, layer, swaps((0.9, 1, 0)))
    assert "Metallic is inside a node group" in sync.problems[case.material.session_uid]


def test_another_shader_gets_its_color_and_a_message():
    case = Case()
    case.surface(case.add("BsdfDiffuse", case.color).outputs[0])
    add_finish([case.material], (0.9,))
    assert "its shader is Diffuse BSDF" in sync.problems[case.material.session_uid]
    assert Stack(case.material).layers


def test_a_full_layer_of_finishes_fits_cycles_with_a_colorway_per_object():
    count, rng = limits.SWATCHES, np.random.default_rng(1)
    colors = np.array(np.unravel_index(np.arange(count), (4, 4, 4))).T * 70 + 20
    which = np.arange(SIDE * SIDE).reshape(SIDE, SIDE) // 4 % count
    case, _ = made("separate")
    case.texture.image = scenes.user_image(np.insert(colors, 3, 255, 1).astype(np.uint8)[which])
    coats = rng.random(count)
    listed = [
        Swatch(k, old, roughness=0.5, metallic=0.5) for k, old in enumerate(from_bytes(colors))
    ]
    listed = [replace(k, coat=coat) for k, coat in zip(listed, coats, strict=True)]
    editing.add_layer([case.material], regions.METHOD.layer({"swaps": listed}))
    colorways = Colorways.shared_by([case.material])
    colorways.add("Coated")
    colorways.add("Plain", lambda layer: {"swaps": [swatch.plain for swatch in listed]})
    colorways.data.per_object = "assigned"
    assert not sync.problems.get(case.material.session_uid)
    assert finish_of(case)[..., 2] == pytest.approx(coats[which], abs=0.01)


RENDER = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
tree = bpy.data.materials["Paint"].node_tree
roughness = tree.nodes["Principled BSDF"].inputs["Roughness"].links[0].from_socket
tree.links.new(roughness, tree.nodes["Material Output"].inputs[0])
bpy.ops.render.render(write_still=True)
os._exit(0)
"""


def test_a_saved_file_renders_without_the_addon_and_opens_whole(tmp_path):
    case, _ = made("packed")
    layer = add_finish([case.material], (0.7, 0, 1))
    expected, before = finish_of(case), layer.read().values["swaps"]
    scene, path = bpy.context.scene, str(tmp_path / "live.blend")
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1
    scene.camera.location, scene.render.filepath = (0.5, 0.5, 5), str(tmp_path / "shown.exr")
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.collection.objects.link(scene.camera)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    subprocess.run([sys.executable, "-c", RENDER, path], check=True, timeout=120)
    shown = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (SIDE, SIDE, 4))
    assert shown[::-1, :, 0] == near(expected[..., 0])
    bpy.ops.wm.open_mainfile(filepath=path)
    assert Stack(bpy.data.materials["Paint"]).read()[0].values["swaps"] == before


def test_each_paint_has_its_own_typical_value_also_behind_other_nodes():
    case, _ = made("separate")
    case.set(case.add("Gamma", case.color, 1.0).outputs[0])
    add_finish([case.material], (0.8,), (0.1,))
    result = finish_of(case)
    assert [result[k][0] for k in (PLAIN_RED, SPOT, PLAIN_GREEN)] == near((0.8, 0.6, 0.1))


@pytest.mark.parametrize("output", ["Color", "Alpha"])
def test_a_roughness_that_the_color_texture_gives(output):
    case, pixels = Case(), halves()
    pixels[..., 3] = worn()[..., 0]
    case.texture.image, case.texture.interpolation = scenes.user_image(pixels), "Closest"
    case.texture.image.alpha_mode = "CHANNEL_PACKED"
    case.set(case.texture.outputs[output], "Roughness")
    before, own = scenes.tree_summary(case.material), finish_of(case)
    first, second = SWATCHES
    listed = replace(first, new=second.old, roughness=0.7), replace(second, new=first.old)
    editing.add_layer([case.material], regions.METHOD.layer({"swaps": listed}))
    result = finish_of(case)
    assert Reading.of(case.material).keeps_data_in_alpha([]) == (output == "Alpha")
    assert result[PLAIN_RED][0] == near(0.7)
    assert result[RIGHT] == near(own[RIGHT])
    editing.remove_stack(case.material)
    assert scenes.tree_summary(case.material) == before


def test_a_shader_for_each_engine_gets_the_finish():
    case = Case()
    other = case.add("BsdfPrincipled", case.color)
    case.add("OutputMaterial", other.outputs[0], target="CYCLES")
    layer = add_finish([case.material], (0.9, 1))
    for name in INPUTS[:2]:
        assert {feed(k.inputs[name]).node for k in (case.shader, other)} == {layer.node}
    give(other.inputs["Roughness"], 0.3)
    bpy.context.view_layer.update()
    assert "they differ in Roughness" in sync.problems[case.material.session_uid]


def test_a_shader_with_another_color_keeps_its_finish():
    case = Case()
    dirt = case.add("BsdfPrincipled", (0.1, 0.1, 0.1, 1))
    case.surface(case.add("MixShader", 0.3, case.shader.outputs[0], dirt.outputs[0]).outputs[0])
    add_finish([case.material], (0.9, 1))
    assert [k.inputs["Metallic"].is_linked for k in (case.shader, dirt)] == [True, False]
