"""What a stack must and must not touch in a material that someone else wired."""

import json
import subprocess

import bpy
import numpy as np
import pytest
import scenes
from checkout import python
from colorway.addon import limits
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.edit import editing
from colorway.addon.blender.export.game_shaders import engine_exports
from colorway.addon.blender.live import capacity, sync
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.reading import Reading
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.material.tracing import constant
from colorway.addon.blender.preview import rendered, sheet, surfaces
from colorway.addon.color.colors import from_bytes, to_bytes
from colorway.addon.color.ramp import Ramp
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.program import compile_stack
from colorway.addon.stack.recolor import recolor
from gl_drawing import draw_glsl_exports
from materials import BLUE, GRAY, GREEN, RED, SIDE, Case, add, halves, linear, times
from PIL import Image
from previews import drawn_scene, start_gpu

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway
HALF = METHODS["tint"].layer({"color": (0.5, 0.5, 0.5, 1)})
TO_BLUE = METHODS["regions"].layer(
    {"swaps": ((linear(RED), linear(BLUE)),), "anchors": (linear(GREEN),)}
)


def shown(case, socket="Base Color"):
    return scenes.rendered_texels([case.obj.active_material], (4, 4), socket=socket)[0][0, 0, :3]


def picks(case):
    swaps = Stack(case.material).layers[0].read().values["swaps"]
    return sorted(map(tuple, to_bytes([old for old, _ in swaps])[:, :3].tolist()))


def test_data_inputs_and_a_white_gloss_keep_their_links():
    case = Case()
    case.set(case.color, "Roughness")
    bump, gloss = case.add("Bump"), case.add("BsdfAnisotropic", (1, 1, 1, 1))
    plug(case.color, [bump.inputs["Height"]])
    case.set(bump.outputs[0], "Normal")
    case.surface(case.add("MixShader", 0.2, case.shader.outputs[0], gloss.outputs[0]).outputs[0])
    (layer,) = editing.add_layer([case.material], HALF)
    assert [link.to_socket.name for link in layer.output("color").links] == ["Base Color"]
    assert feed(case.shader.inputs["Roughness"]) == feed(bump.inputs["Height"]) == case.color
    assert not gloss.inputs[0].is_linked


def test_a_second_texture_gets_swatches_but_a_shader_wired_later_is_left_alone():
    case = Case()
    rust = case.add("BsdfDiffuse", case.picture(halves(BLUE, BLUE)).outputs[0])
    mix = case.add("MixShader", 0.5, case.shader.outputs[0], rust.outputs[0])
    case.surface(mix.outputs[0])
    ops.find_colors()
    assert picks(case) == sorted([RED, GREEN, BLUE])
    before = case.add("BsdfDiffuse", case.color)
    case.surface(case.add("MixShader", 0.5, mix.outputs[0], before.outputs[0]).outputs[0])
    bpy.context.view_layer.update()
    assert feed(before.inputs[0]) == case.color and feed(rust.inputs[0]).node.type == "GROUP"


def test_a_texture_that_is_multiplied_in_is_not_recolored_twice():
    def build(tree, given):
        return add(tree, "BsdfDiffuse", times(tree, given[0], given[1])).outputs[0]

    case = Case()
    other = case.add("TexImage", image=case.texture.image).outputs[0]
    group = case.group({"Base Color": case.color, "Shade": other}, build)
    editing.add_layer([case.material], HALF)
    assert feed(group.inputs["Shade"]) == other


def test_a_picture_inside_a_group_is_refused_by_name():
    def build(tree, given):
        inside = add(tree, "TexImage", image=case.texture.image).outputs[0]
        return add(tree, "BsdfDiffuse", times(tree, inside, given[0])).outputs[0]

    case = Case()
    case.group({"Tint": (1, 1, 1, 1)}, build)
    with pytest.raises(ColorwayError, match="inside node group 'Shader'"):
        Stack(case.material)


def test_colors_that_follow_the_view_are_found_in_their_ramp():
    case = Case()
    lit = case.add("ShaderToRGB", case.add("BsdfDiffuse").outputs[0])
    case.surface(case.add("Emission", case.ramp(lit.outputs[0])).outputs[0])
    ops.find_colors()
    assert picks(case) == sorted([RED, GREEN])


def test_a_glow_of_another_color_gets_a_swatch():
    case = Case()
    case.set(case.picture(halves((0, 0, 0), BLUE)).outputs[0], "Emission Color")
    case.set(1, "Emission Strength")
    ops.find_colors()
    assert picks(case) == sorted([RED, GREEN, BLUE])


@pytest.mark.parametrize("how", ["own alpha", "another image", "transparent shader", "unused"])
def test_alpha_hides_paints_only_where_it_is_transparency(how):
    case = Case()
    if how == "another image":
        case.set(case.picture(halves((0, 0, 0), (255, 255, 255))).outputs[0], "Alpha")
    else:
        case.texture.image = scenes.user_image(halves((*RED, 0), GREEN))
    alpha = case.texture.outputs["Alpha"]
    if how == "own alpha":
        case.set(alpha, "Alpha")
    if how == "transparent shader":
        clear = case.add("BsdfTransparent").outputs[0]
        case.surface(case.add("MixShader", alpha, clear, case.shader.outputs[0]).outputs[0])
    ops.find_colors()
    assert picks(case) == sorted([GREEN, RED] if how == "unused" else [GREEN])


def test_a_layer_that_cuts_holes_leaves_data_in_alpha_out_of_it():
    case = Case()
    case.texture.image = scenes.user_image(halves((*RED, 20), (*GREEN, 20)))
    case.set(case.texture.outputs["Alpha"], "Roughness")
    swap = {"from": from_bytes([GREEN]), "to": ((0, 0, 0, 0),)}
    editing.add_layer([case.material], METHODS["palette_swap"].layer(swap))
    for _ in range(2):
        material = case.obj.active_material
        assert scenes.rendered_texels([material], (4, 4))[0][0, ::3, 3].tolist() == [255, 0]
        assert (
            feed(scenes.principled(material).inputs["Roughness"]).node.image == case.texture.image
        )
        ops.bake()


@pytest.mark.parametrize("space", ["Display P3", "AgX Base sRGB", "Filmic sRGB", "Non-Color"])
def test_an_images_color_space_is_kept_live_and_baked(space):
    case = Case()
    case.texture.image = scenes.user_image(halves((255, 0, 0)), color_space=space)
    floats = {"size": (4, 4), "kind": np.float32}
    before = scenes.rendered_texels([case.material], **floats)[0]
    ops.find_colors()
    for _ in range(2):
        after = scenes.rendered_texels([case.obj.active_material], **floats)[0]
        assert np.allclose(after, before, rtol=0.02, atol=0.004)
        ops.bake()
    assert case.texture.image.colorspace_settings.name == space


def keyframe(socket, *values):
    for frame, value in zip((1, 10), values, strict=True):
        socket.default_value = value
        socket.keyframe_insert("default_value", frame=frame)
    bpy.context.scene.frame_set(1)


@pytest.mark.parametrize("name", ["Base Color", "Emission Color", "Sheen Tint"])
def test_the_materials_own_keyframes_go_on_playing(name):
    case = Case()
    case.set(linear(RED), name)
    case.set(1, "Emission Strength")
    case.set(1, "Sheen Weight")
    keyframe(case.shader.inputs[name], linear(RED), linear(GREEN))
    editing.add_layer([case.material], TO_BLUE)
    copy = case.material.copy()
    for material in (case.material, copy):
        case.obj.active_material = material
        for frame, color in ((10, GREEN), (1, BLUE)):
            bpy.context.scene.frame_set(frame)
            assert scenes.gap(shown(case, name), color) <= 2
    ops.remove_stack()
    bpy.context.scene.frame_set(10)
    assert not copy.node_tree.animation_data.drivers
    assert scenes.gap(shown(case, name), GREEN) <= 1


def test_an_emission_that_fades_in_is_recolored():
    case = Case()
    case.set(case.color, "Emission Color")
    keyframe(case.shader.inputs["Emission Strength"], 0, 1)
    editing.add_layer([case.material], TO_BLUE)
    bpy.context.scene.frame_set(10)
    assert scenes.gap(shown(case, "Emission Color"), BLUE) <= 2


def test_a_velvets_tints_follow_and_survive_more_swatches():
    case = Case()
    tints = "Sheen Tint", "Specular Tint"
    for name in tints:
        case.set(linear(RED), name)
    case.set(1, "Sheen Weight")
    case.set(0.5, "Specular IOR Level")
    before = scenes.tree_summary(case.material)
    (layer,) = editing.add_layer([case.material], TO_BLUE)
    number = list(layer.node.inputs).index(layer.socket("swaps_0"))
    for more in (((linear(GRAY), linear(GRAY)),), ()):
        editing.set_values(case.material, layer, {"swaps": TO_BLUE.values["swaps"] + more})
        assert list(layer.node.inputs).index(layer.socket("swaps_0")) == number
        assert all(scenes.gap(shown(case, name), BLUE) <= 2 for name in tints)
    ops.bake()
    assert scenes.gap(shown(case, "Specular Tint"), BLUE) <= 2
    ops.back_to_live()
    ops.remove_stack()
    assert scenes.tree_summary(case.material) == before


@pytest.mark.parametrize("flat", [False, True])
def test_each_colorway_of_a_layer_before_a_node_is_baked(flat, tmp_path):
    case = Case()
    if flat:
        case.set(linear(RED))
    (first,) = editing.add_layer([case.material], TO_BLUE)
    (second,) = editing.add_layer([case.material], METHODS["tint"].layer())
    plug(case.add("Gamma", first.output("color"), 1).outputs[0], [second.input("color")])
    colorways = Colorways.shared_by([case.material])
    colorways.add("Blue")
    colorways.switch(colorways.add("Gray"))
    first.write({"swaps": ((linear(RED), linear(GRAY)),)})
    ops.export_model(filepath=str(tmp_path / "a.glb"), one_file=False)
    with pytest.raises(ColorwayError, match="node between layers"):
        engine_exports([case.material], "glsl", "instance")
    for name, color in (("Blue", BLUE), ("Gray", GRAY)):
        scenes.reset()
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / f"a_{name}.glb"))
        case.obj = bpy.context.scene.objects[0]
        assert scenes.gap(shown(case), color) <= 2


def test_a_recipe_takes_a_constant_node_and_refuses_a_texture(tmp_path):
    case = Case()
    (layer,) = editing.add_layer([case.material], HALF)
    value = case.add("Value")
    value.outputs[0].default_value = 0.25
    plug(value.outputs[0], [layer.socket("strength")])
    ops.save_recipe(filepath=str(tmp_path / "a.json"))
    assert json.loads((tmp_path / "a.json").read_text())["layers"][0]["strength"] == 0.25
    plug(case.color, [layer.socket("strength")])
    with pytest.raises(RuntimeError, match="cannot hold the nodes that feed 'Strength'"):
        ops.save_recipe(filepath=str(tmp_path / "b.json"))
    assert not (tmp_path / "b.json").exists()


def test_another_image_shows_without_the_addon(tmp_path):
    case = Case()
    case.texture.image = scenes.user_image(halves((*RED, 128)))
    editing.add_layer([case.material], METHODS["tint"].layer())
    assert scenes.gap(shown(case), RED) <= 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    code = f"""
import bpy, scenes
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "a.blend")!r})
material = bpy.data.materials["Paint"]
scenes.image_node(material).image = scenes.user_image(scenes.solid({BLUE}))
assert scenes.gap(scenes.rendered_texels([material], (4, 4))[0][..., :3], {BLUE}) <= 1
"""
    done = subprocess.run(python(code), capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr


def test_save_image_writes_every_tile_in_the_output_format_and_size(tmp_path):
    for tile, color in ((1001, RED), (1002, GREEN)):
        (tmp_path / f"u.{tile}.png").write_bytes(encode_image(halves(color, color)))
    case = Case()
    image = case.texture.image = bpy.data.images.load(str(tmp_path / "u.1001.png"))
    image.source = "TILED"
    if len(image.tiles) < 2:
        image.tiles.new(1002)
    editing.add_layer([case.material], TO_BLUE)
    settings = bpy.context.scene.colorway_bake
    settings.format, settings.size = "png_indexed", 4
    ops.save_image(filepath=str(tmp_path / "out" / "x.png"))
    for tile, color in ((1001, BLUE), (1002, GREEN)):
        path = tmp_path / "out" / f"x.{tile}.png"
        with Image.open(path) as saved:
            assert (saved.mode, saved.size) == ("P", (4, 4))
        assert scenes.gap(read_image(path)[..., :3], color) <= 1


@pytest.mark.gpu
def test_a_game_shader_keeps_holes_and_sides():
    case = Case()
    mask = case.picture(halves((60, 60, 60), (200, 200, 200)), color_space="Non-Color")
    case.set(case.add("Math", mask.outputs[0], operation="ROUND").outputs[0], "Alpha")
    editing.add_layer([case.material], TO_BLUE)
    (export,) = engine_exports([case.material], "glsl", "instance")
    drawn = draw_glsl_exports([export.files], (SIDE, SIDE))[0]
    assert drawn[8, [4, 12]].tolist() == [[0, 0, 0, 0], [*GREEN, 255]]
    for one_sided in (False, True):
        case.material.use_backface_culling = one_sided
        (export,) = engine_exports([case.material], "godot", "instance")
        assert (b"cull_disabled" in export.files["Paint_3d.gdshader"]) != one_sided


@pytest.mark.gpu
def test_the_preview_of_nodes_follows_their_edits():
    case = Case()
    factor = case.add("Invert", 1, case.color)
    case.set(factor.outputs[0])
    editing.add_layer([case.material], METHODS["tint"].layer())
    for share, red in ((1, 174), (0, 200)):
        factor.inputs[0].default_value = share
        bpy.context.view_layer.update()
        census = scenes.census()
        surfaces.of(case.material)
        rendered.catch_up()
        assert abs(int(drawn_scene(SIDE, SIDE)[8, 4, 0]) - red) <= 1 and scenes.census() == census


@pytest.mark.gpu
def test_the_contact_sheet_draws_textures_that_have_no_stack():
    case = Case()
    case.set(linear(GRAY))
    editing.add_layer([case.material], HALF)
    other = scenes.new_quad(scenes.new_material(scenes.user_image(halves(RED, RED))), at=(1, 0))
    start_gpu()
    picture = sheet.of_model(case.material, [case.obj, other]).astype(int)
    assert (picture[..., 0] > picture[..., 1] + 60).mean() > 0.03


def test_one_bad_layer_does_not_stop_the_others():
    case = Case()
    (bad,) = editing.add_layer([case.material], METHODS["tint"].layer())
    (good,) = editing.add_layer([case.material], METHODS["gradient"].layer())
    bad.data.method = "from_the_future"
    good.write({"ramp": Ramp.even([linear(BLUE), linear(BLUE)])})
    assert "newer Colorway" in sync.problems[case.material.session_uid]
    assert scenes.gap(shown(case), BLUE) <= 1


def large_palette(count=256):
    palette = from_bytes(np.random.RandomState(3).randint(0, 256, (count, 3)))
    return METHODS["palettize"].layer({"palette": palette, "dither": "bayer"})


@pytest.mark.gpu
def test_the_largest_palette_fits_eevee_with_dither_and_emission():
    case = Case()
    case.set(case.color, "Emission Color")
    case.set(1, "Emission Strength")
    (layer,) = editing.add_layer([case.material], large_palette())
    program = compile_stack([large_palette()])
    counted, estimated = (
        capacity.node_bytes([layer.node]),
        capacity.uniform_bytes(program.graph, program),
    )
    assert 0.9 * counted < 2 * estimated < 1.2 * counted < 1.2 * limits.EEVEE_UNIFORM_BYTES
    expected = recolor(halves(), [large_palette()])
    assert scenes.gap(scenes.rendered_texels([case.material], (SIDE, SIDE))[0], expected) <= 1


def test_past_eevees_limits_nothing_is_changed():
    case = Case()
    for _ in range(2):
        editing.add_layer([case.material], large_palette())
    (layer,) = editing.add_layer([case.material], large_palette(8))
    before = scenes.tree_summary(case.material), scenes.census(), layer.read()
    with pytest.raises(ColorwayError, match="EEVEE allows 64"):
        editing.add_layer([case.material], large_palette())
    with pytest.raises(ColorwayError, match="EEVEE allows 64"):
        editing.set_values(case.material, layer, large_palette().values)
    assert (scenes.tree_summary(case.material), scenes.census(), layer.read()) == before


def test_a_blended_material_has_room_for_fewer_textures():
    case = Case()
    for _ in range(21):
        case.picture(halves())
    case.material.surface_render_method = "BLENDED"
    with pytest.raises(ColorwayError, match="EEVEE allows 22"):
        editing.add_layer([case.material], METHODS["gradient"].layer())
    case.material.surface_render_method = "DITHERED"
    assert editing.add_layer([case.material], METHODS["gradient"].layer())


def test_the_reading_knows_the_finish_inside_a_group():
    def build(tree, given):
        return add(tree, "BsdfPrincipled", given[0], 0.75, 0.25).outputs[0]

    case = Case()
    case.group({"Color": case.color}, build)
    reading = Reading.of(case.material)
    assert (constant(reading.metallic), constant(reading.roughness)) == ((0.75,), (0.25,))
