"""Render All, the line sheet's contents, and the render command."""

import json
import re
from math import radians
from pprint import pformat

import bpy
import colorway
import colorway_scenes as squares
import models
import numpy as np
import pytest
import scenes
from coloraide import Color
from colorway.addon.blender.data import owned
from colorway.addon.blender.data.temporary import Temporary
from colorway.addon.blender.render import stage
from colorway.addon.blender.render.job import RenderJob
from colorway.addon.blender.render.options import RenderOptions
from colorway.addon.blender.render.scene_setup import SceneSetup
from colorway.addon.cli import main
from colorway.addon.errors import ColorwayError
from colorway_scenes import BLUE, GREEN, RED, ops
from line_sheets import Page, middle, off_by, picture, table_rows

pytestmark = pytest.mark.usefixtures("blender")
TINY = {"size": 24, "samples": 16}


def with_look(layers, colorways=None, colors=(RED,)):
    square = squares.square(colors=colors)
    scenes.principled(square.active_material).inputs["Roughness"].default_value = 0.75
    recipe = colorway.parse_recipe({"layers": layers, "colorways": colorways or {}})
    colorway.attach([square.active_material], recipe)
    return square


def in_colors(*codes):
    """A matte square with a colorway for each color, which is also its name."""
    colorways = {code: {"paint": {"swaps": [[RED, code]]}} for code in codes}
    return with_look([{"id": "paint", "method": "regions", "swaps": [[RED, RED]]}], colorways)


def rendered(objects, folder, **options):
    """By file name. Also checks that all is as it was, and that the folder holds nothing else."""
    before = everything()
    report = RenderJob(objects, "m", folder, RenderOptions(**TINY | options)).run()
    assert everything() == before and sorted(folder.iterdir()) == sorted(report.paths)
    return {path.stem.removeprefix("m_"): picture(path) for path in report.paths}


def table(objects, folder):
    RenderJob(objects, "m", folder / "m.csv").run()
    return table_rows((folder / "m.csv").read_bytes())


def everything():
    squares.update()
    scene, data = bpy.context.scene, bpy.data
    settings = scene.render, scene.render.image_settings, scene.cycles, scene.view_settings
    plain = ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM")
    layered = [k for k in data.materials if k.colorway.record]
    found = (
        models.state(),
        [list(kind) for kind in (data.worlds, data.cameras, data.lights, data.images)],
        [
            repr(getattr(k, p.identifier))
            for k in settings
            for p in k.bl_rna.properties
            if p.type in plain
        ],
        (
            scene.camera,
            scene.world,
            list(scene.collection.all_objects),
            len(scene.timeline_markers),
        ),
        [colorway.read_recipe([k]).per_object for k in layered],
        [k.colorway.record.colorway_list.active for k in layered],
    )
    # The hidden tables of colorways that objects pick are made anew, under numbered names.
    return re.sub(r"(\.Colorway [\w ]+)\.\d{3}", r"\1", pformat(found))


def add(data, name, at, turn=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.rotation_euler = at, turn
    bpy.context.scene.collection.objects.link(obj)
    return obj


def camera(name, x=0.5):
    lens = bpy.data.cameras.new(name)
    lens.type, lens.ortho_scale = "ORTHO", 4
    return add(lens, name, (x, 0.5, 5))


def sun(strength=np.pi):
    lamp = bpy.data.lights.new("Sun", "SUN")
    lamp.energy, lamp.color = strength, (1, 1, 1)
    return add(lamp, "Sun", (0, 0, 9))


def test_matte_swatches_that_face_the_camera_render_in_their_color(tmp_path):
    codes = "#e4572e", "#12a594", "#2b3252", "#808080", "#202020", "#f0f0f0", "#f7c531"
    square = in_colors(*codes)
    square.rotation_euler.x = radians(90)
    pictures = rendered([square], tmp_path / "out", samples=64)
    assert list(pictures) == list(codes)
    gaps = {
        code: Color(code).delta_e(Color("srgb", middle(pixels) / 255), method="2000")
        for code, pixels in pictures.items()
    }
    assert max(gaps.values()) <= 2.5, gaps
    for pixels in pictures.values():
        assert pixels.shape == (24, 24, 4) and pixels[12, 12, 3] == 255 and pixels[0, 0, 3] < 9


def test_what_is_unlit_renders_in_exactly_its_color(tmp_path):
    square = in_colors("#ffffff", "#102040")
    tree = square.active_material.node_tree
    glow = tree.nodes.new("ShaderNodeEmission")
    tree.links.new(squares.layer(square).output("color"), glow.inputs["Color"])
    tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    pictures = rendered([square], tmp_path / "out")
    assert all(off_by(middle(pixels), code) <= 1 for code, pixels in pictures.items())


@pytest.mark.parametrize("scale", [0.003, 400])
def test_the_studio_frames_the_model_with_its_modifiers_and_nothing_else(tmp_path, scale):
    square, other = in_colors(GREEN), squares.square()
    square.modifiers.new("Solidify", "SOLIDIFY").thickness = 0.6
    square.modifiers.new("Array", "ARRAY").count = 3
    square.scale, square.location = [scale] * 3, (7 * scale, 0, 3 * scale)
    other.scale, other.location = [100 * scale] * 3, (-50 * scale, -50 * scale, 0)
    (pixels,) = rendered([square], tmp_path / "out", size=64, samples=2).values()
    rows, columns = np.nonzero(pixels[..., 3] > 127)
    assert 2 <= columns.min() <= 6 and 57 <= columns.max() <= 61
    assert abs(rows.min() + rows.max() - 63) <= 4
    assert middle(pixels).argmax() == 1


def test_the_scenes_cameras_and_lights_are_used(tmp_path):
    square, scene = in_colors(GREEN, BLUE), bpy.context.scene
    scene.camera, _, lamp = camera("Top"), camera("Beside", 1.5), sun(np.pi / 4)
    camera("Spare").hide_render = True
    scene.timeline_markers.new("Cut", frame=1).camera = scene.camera
    scene.render.resolution_x, scene.render.resolution_y = 200, 100
    scene.render.use_border, scene.render.border_max_x = True, 0.1
    scene.render.keyframe_insert("film_transparent")
    pictures = rendered([square], tmp_path / "out", size=48)
    assert list(pictures) == [f"{k}_{view}" for k in (GREEN, BLUE) for view in ("Top", "Beside")]
    top, beside = pictures[f"{GREEN}_Top"], pictures[f"{GREEN}_Beside"]
    assert top.shape == (24, 48, 4)
    assert [k[12, [12, 24], 3].tolist() for k in (top, beside)] == [[0, 255], [255, 0]]
    assert abs(middle(top)[1] - 94) <= 6  # A quarter of the light of #b4.

    lamp.hide_render = True
    pictures = rendered([square], tmp_path / "no lamp", size=48)
    assert off_by(middle(pictures[f"{BLUE}_Top"]), BLUE) <= 12
    assert list(rendered([square], tmp_path / "studio", studio=True)) == [GREEN, BLUE]


def test_a_view_transform_stays_unless_it_fades_colors(tmp_path):
    square, view = in_colors("#e4572e"), bpy.context.scene.view_settings
    sun(np.pi)

    def red(transform, **options):
        view.view_transform = transform
        folder = tmp_path / f"{transform}{len(options)}"
        return middle(rendered([square], folder, **options)["#e4572e"])

    assert off_by(red("AgX"), "#e4572e") <= 12
    assert red("AgX", true_colors=False)[0] < 205
    assert red("Raw")[1] < 50


def test_a_new_files_camera_and_lamp_do_not_count(tmp_path):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.batch_remove(bpy.data.materials)
    square = in_colors(GREEN)
    assert rendered([square], tmp_path / "auto")[GREEN].shape == (24, 24, 4)
    assert rendered([square], tmp_path / "asked", studio=False, size=32)[GREEN].shape == (18, 32, 4)


@pytest.mark.parametrize("how", ["assigned", "random", "baked", "in Edit Mode"])
def test_every_colorway_shows_whatever_the_model_wears(tmp_path, how):
    square = squares.green_and_blue(squares.square())
    if how == "baked":
        ops.bake()
    elif how == "in Edit Mode":
        bpy.ops.object.mode_set(mode="EDIT")
    else:
        square["colorway"] = 1
        squares.listed(square).data.per_object = how
        owned.sweep()  # A group that only one colorway at a time needed is spare now.
    pictures = rendered([square], tmp_path / "out", samples=4)
    assert {name: middle(k).argmax() for name, k in pictures.items()} == {"Green": 1, "Blue": 2}
    if how == "assigned":
        assert squares.rendered() == [GREEN]


def test_ramps_change_from_picture_to_picture_and_instances_are_framed(tmp_path):
    ramps = {name: {"g": {"ramp": [code, code]}} for name, code in {"G": GREEN, "B": BLUE}.items()}
    square = with_look([{"id": "g", "method": "gradient", "ramp": [RED, RED]}], ramps)
    holder = add(None, "Holder", (9, 9, 0))
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
    holder.instance_collection.objects.link(square)
    bpy.context.scene.collection.objects.unlink(square)
    pictures = rendered([holder], tmp_path / "out")
    assert off_by(middle(pictures["G"]), GREEN) <= 12 and off_by(middle(pictures["B"]), BLUE) <= 12


def test_toon_shaders_stay_with_eevee():
    square = in_colors(BLUE)
    tree, shader = square.active_material.node_tree, scenes.principled(square.active_material)
    toon = tree.nodes.new("ShaderNodeShaderToRGB")
    tree.links.new(shader.outputs[0], toon.inputs[0])
    tree.links.new(toon.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    with (
        Temporary() as temporary
    ):  # Compiling EEVEE's shaders would take longer than all else here.
        stage.Stage(temporary, [square], [square.active_material], SceneSetup(), RenderOptions())
        assert ["EEVEE" in scene.render.engine for scene in bpy.data.scenes] == [True, True]


def test_a_glowing_plane_or_a_bright_world_is_the_scenes_light():
    plane = scenes.new_quad(scenes.new_material())
    glow = plane.active_material.node_tree.nodes.new("ShaderNodeEmission")
    assert not SceneSetup.around(None).is_lit
    glow.inputs["Strength"].default_value = 20
    assert SceneSetup.around(None).lights == [plane]
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.objects.remove(bpy.data.objects["Light"])
    assert not SceneSetup.around(False).is_lit
    bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = [1] * 4
    assert SceneSetup.around(None).is_lit


@pytest.mark.skipif(bpy.app.version < (5, 0, 0), reason="there is only one working space")
def test_colors_are_true_in_another_working_space(tmp_path):
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    assert off_by(middle(rendered([in_colors(RED)], tmp_path / "out")[RED]), RED) <= 10


def test_a_linked_model_is_refused(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {in_colors(GREEN, BLUE)})
    scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.objects = ["Quad"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    with pytest.raises(ColorwayError, match="make it local"):
        rendered(wanted.objects, tmp_path / "out")


def test_canceling_and_failing_leave_everything_as_it_was(tmp_path, monkeypatch):
    square = squares.green_and_blue(squares.square())
    squares.listed(square).data.per_object = "random"
    owned.sweep()  # A group that only one colorway at a time needed is spare now.
    (tmp_path / "m_Green.png").write_bytes(b"earlier")
    before, colors = everything(), squares.swatches(square)
    steps = RenderJob([square], "m", tmp_path, RenderOptions(**TINY)).steps()
    assert [next(steps), next(steps)] == [0, 0.5]
    steps.close()
    assert everything() == before

    def no_room(pixels):
        raise MemoryError

    monkeypatch.setattr(stage, "true_to_color", no_room)
    with pytest.raises(MemoryError):
        RenderJob([square], "m", tmp_path / "m.html", RenderOptions(**TINY)).run()
    assert everything() == before and squares.swatches(square) == colors
    assert {k.name: k.read_bytes() for k in tmp_path.iterdir()} == {"m_Green.png": b"earlier"}


def test_the_buttons_ask_before_replacing_and_never_replace_a_texture(tmp_path):
    square = squares.green_and_blue(squares.square())
    ops.render_all(directory=str(tmp_path), size=8, samples=1)
    with pytest.raises(RuntimeError, match="would be replaced"):
        ops.render_all(directory=str(tmp_path), size=8, samples=1)
    bpy.data.images.load(str(tmp_path / "Quad_Blue.png"))
    with pytest.raises(RuntimeError, match="overwrite an input"):
        ops.render_all(directory=str(tmp_path), replace=True)
    ops.line_sheet(filepath=str(tmp_path / "sheet.html"), title="Spring", **TINY)
    page = Page((tmp_path / "sheet.html").read_bytes())
    assert {"Spring", "Green", GREEN.upper(), "Blue", BLUE.upper()} <= set(page.texts)
    assert [middle(picture(url)).argmax() for url in page.all("img", "src")] == [1, 2]
    square.hide_render = True
    with pytest.raises(RuntimeError, match="Nothing to render"):
        ops.line_sheet(filepath=str(tmp_path / "sheet.csv"))


def test_the_table_lists_parts_under_their_paint_as_they_show(tmp_path):
    swaps = [
        {"name": "Body", "from": RED},
        {"name": "Stripe", "from": BLUE},
        {"name": "Cap", "from": RED, "at": [[0.1, 0.5, 0]]},
    ]
    matte = {"to": GREEN, "to_name": "Fern", "roughness": 0.75, "metallic": 0, "coat": 0}
    gold = {"to": [1, 0.766, 0.336], "roughness": 0.2, "metallic": 1, "coat": 0}
    colorways = {
        "Follows": {"paint": {"swaps": [swaps[0] | matte, *swaps[1:]]}},
        "Own": {"paint": {"swaps": [*swaps[:2], swaps[2] | gold]}},
        "Off": {"paint": {"swaps": [swaps[0] | matte, *swaps[1:]], "enabled": False}},
        "Dimmed": {"dim": {"enabled": True}},
    }
    dim = {"id": "dim", "method": "tint", "color": [0.5, 0.5, 0.5], "enabled": False}
    layers = [{"id": "paint", "method": "regions", "swaps": swaps}, dim]
    rows = table([with_look(layers, colorways, (RED, BLUE))], tmp_path)
    assert [row[1] for row in rows] == ["Body", "Cap", "Stripe"] * 4
    assert [row[2:] for row in rows[:2]] == [["Fern", GREEN.upper(), "Matte"]] * 2
    assert rows[4] == ["Own", "Cap", "Gold", "#FFE39D", "Gold"]
    assert rows[6][3:] == [RED.upper(), ""] and rows[6][2] != "Fern"
    assert rows[9][3] == "#921A1A"


def test_stacks_without_swatches_list_their_colors(tmp_path):
    tinted = with_look([{"method": "tint", "color": GREEN}])
    assert [row[:2] + row[3:] for row in table([tinted], tmp_path)] == [
        ["recolored", "Tint", GREEN.upper(), ""]
    ]
    turned = with_look([{"method": "adjust", "hue": 1 / 3}], colors=("#ff0000", "#0000ff"))
    assert [row[3] for row in table([turned], tmp_path)] == ["#00FF00", "#FF0000"]


def test_materials_are_listed_once_if_they_share_layers_and_else_by_name(tmp_path):
    pair = [squares.square(), squares.square(2)]
    squares.green_and_blue(*pair)
    assert [row[:2] for row in table(pair, tmp_path)] == [["Green", "Red"], ["Blue", "Red"]]
    third = squares.square(4)
    squares.select(third)
    ops.find_colors()
    assert [(row[1], row[3].lower()) for row in table([*pair, third], tmp_path)[:2]] == [
        ("Paint: Red", GREEN),
        ("Paint.002: Red", RED),
    ]


def test_the_command_and_the_function_render_a_file(tmp_path, capsys):
    squares.square()
    model, recipe, out = tmp_path / "tile.glb", tmp_path / "look.json", tmp_path / "out"
    bpy.ops.export_scene.gltf(filepath=str(model))
    looks = {k: {"p": {"swaps": [[RED, v]]}} for k, v in {"../A": GREEN, "b": BLUE}.items()}
    layers = [{"id": "p", "method": "regions", "swaps": [[RED, RED]]}]
    recipe.write_text(json.dumps({"layers": layers, "colorways": looks}))
    command = ["render", str(model), "--recipe", str(recipe), "--size", "16", "--samples", "2"]
    capsys.readouterr()
    assert main([*command, "-o", str(out)]) == 0
    assert capsys.readouterr().out.split() == [str(out / k) for k in ("tile___A.png", "tile_b.png")]
    assert middle(picture(out / "tile_b.png")).argmax() == 2
    for wrong in (["-o", str(out / "a.pdf")], ["--viewer", "-o", str(out)]):
        assert main([*command, *wrong]) == 1
    assert capsys.readouterr().err.count("\n") == 2 and len(list(out.iterdir())) == 2

    report = colorway.render_file(model, str(tmp_path / "b.csv"), recipe, colorways=["b"])
    assert [row[::3] for row in table_rows(report.paths[0].read_bytes())] == [["b", BLUE.upper()]]
    with pytest.raises(ColorwayError, match="size"):
        colorway.render_file(model, out, recipe, size=2)
