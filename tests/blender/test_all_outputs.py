"""Unusual materials through every output: each shows what Cycles renders, or refuses clearly."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import editing, eyedropper, mesh_picks, parts
from colorway.addon.blender.export.game_shaders import engine_exports
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview import rendered, surfaces
from colorway.addon.blender.preview.state import state
from colorway.addon.color.colors import to_bytes
from colorway.addon.color.pixels import convert
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import read_image
from finish_cases import two_faces_on_one_cell
from gl_drawing import draw_glsl_exports
from materials import BLUE, GREEN, MATERIALS, RED, SIDE, Case, linear
from mathutils import Vector
from previews import drawn_scene

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway
COLUMNS = [4, 12]


def halves(picture):
    return np.asarray(picture)[
        len(picture) // 2, np.multiply(COLUMNS, picture.shape[1]) // SIDE, :3
    ]


def render(engine="cycles"):
    """Under this light, a matte surface shows its own color."""
    if "Sun" not in bpy.data.objects:
        sun = bpy.data.lights.new("Sun", "SUN")
        sun.energy, sun.angle = math.pi, 0
        bpy.context.scene.collection.objects.link(bpy.data.objects.new("Sun", sun))
    return halves(convert(scenes.render(SIDE, SIDE, engine=engine), np.uint8))


def recolored(name):
    build, _, _, paints = MATERIALS[name]
    case = Case()
    build(case)
    before = render()
    assert ops.find_colors() == {"FINISHED"}
    assert scenes.gap(render(), before) <= 1, "Find Colors alone changed the look"
    layer = Stack(case.material).layers[0]
    swaps = layer.read().values["swaps"]
    picks = to_bytes([old for old, _ in swaps])[:, :3]
    assert len(picks) == len(paints)
    numbers = [min(range(len(picks)), key=lambda k: scenes.gap(picks[k], p)) for p in paints]
    assert scenes.gap(picks[numbers], paints) <= 2
    changed = [(old, linear(BLUE) if k == numbers[0] else old) for k, (old, _) in enumerate(swaps)]
    editing.set_values(case.material, layer, {"swaps": tuple(changed)})
    case.after_layers(layer)
    bpy.context.view_layer.update()
    return case


def preview(case, folder):
    surfaces.of(case.material)
    rendered.catch_up()
    picture = drawn_scene(SIDE, SIDE)
    if note := state.file.notes[case.material.session_uid]:
        raise ColorwayError(note)
    return halves(picture)


def image(case, folder):
    try:
        ops.save_image(filepath=str(folder / "saved.png"))
    except RuntimeError as error:
        raise ColorwayError(str(error)) from None
    saved, mapping = (
        convert(read_image(folder / "saved.png"), np.uint8),
        Stack(case.material).source,
    )
    if not getattr(mapping, "mapping", None):
        return halves(saved)
    # It takes the place of the source, and so lies on the model as that does.
    u = np.array(mapping.mapping.rows[0]) @ [np.add(COLUMNS, 0.5) / SIDE, (0.5, 0.5), (1, 1)]
    u = u.clip(0, 0.999) if mapping.node.extension == "EXTEND" else u % 1
    return saved[0, (u * SIDE).astype(int), :3]


def shader(case, folder):
    (export,) = engine_exports([case.material], "glsl", "instance")
    return halves(draw_glsl_exports([export.files], (SIDE, SIDE))[0])


@pytest.mark.gpu
@pytest.mark.parametrize("name", MATERIALS)
def test_every_output_shows_what_is_rendered(name, tmp_path):
    _, refusals, expected, _ = MATERIALS[name]
    case = recolored(name)
    live = render()
    assert scenes.gap(live, np.round(expected)) <= 2
    refused = set()
    for output in (preview, image, shader):
        try:
            assert scenes.gap(output(case, tmp_path), live) <= 2, output.__name__
        except ColorwayError as error:
            assert len(str(error).strip().splitlines()) == 1
            refused.add(output.__name__)
    assert refused == refusals
    before = scenes.tree_summary(case.material), scenes.census()
    ops.export_model(filepath=str(tmp_path / "model.glb"))
    assert (scenes.tree_summary(case.material), scenes.census()) == before
    assert ops.bake() == {"FINISHED"} and case.obj.active_material != case.material
    assert scenes.gap(render(), live) <= 2, "bake"
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "model.glb"))
    assert scenes.gap(render(), live) <= 2, ".glb"


def parts_on_shared_texels(case):
    """Two loose faces on one red cell. The right one is a green part, and the paint is blue."""
    two_faces_on_one_cell(case, (0.25, 0.5))
    mesh = case.obj.data
    colors = mesh.color_attributes.new("Col", "FLOAT_COLOR", "CORNER")
    colors.data.foreach_set("color", linear(RED) * 8)
    ops.find_colors()
    stack, right, left = Stack(case.material), Vector((0.8, 0.5, 0)), Vector((0.2, 0.5, 0))
    part = parts.click(stack, [case.obj], eyedropper.Hit(case.obj, 1, right))
    parts.click(stack, [case.obj], eyedropper.Hit(case.obj, 0, left), "remove", part)
    layer = Stack(case.material).layers[0]
    swaps = layer.read().values["swaps"]
    swaps = [replace(k, new=linear(GREEN if k.id == part else BLUE)) for k in swaps]
    editing.set_values(case.material, layer, {"swaps": tuple(swaps)})


@pytest.mark.parametrize("kind", ["texture", "flat", "vertex colors", "emission"])
@pytest.mark.gpu
def test_parts_on_shared_texels_differ_in_every_output(kind, tmp_path):
    case = Case()
    if kind == "flat":
        case.set(linear(RED))
    if kind == "vertex colors":
        case.set(case.add("VertexColor", layer_name="Col").outputs[0])
    if kind == "emission":
        case.surface(case.add("Emission", case.color).outputs[0])
    parts_on_shared_texels(case)
    live = render()
    assert scenes.gap(live, (BLUE, GREEN)) <= 2
    if kind != "vertex colors":
        assert scenes.gap(preview(case, tmp_path), live) <= 2
        with pytest.raises(ColorwayError, match="is flat" if kind == "flat" else "share texels"):
            image(case, tmp_path)
        (export,) = engine_exports([case.material], "glsl", "vertex_color")
        mesh_picks.write_picks([case.obj], "vertex_color")
        carried = case.obj.data.color_attributes[mesh_picks.ATTRIBUTE].data
        for corner, color in zip((0, 4), live, strict=True):
            (drawn,) = draw_glsl_exports(
                [export.files], (SIDE, SIDE), given=carried[corner].color[:]
            )
            assert scenes.gap(halves(drawn)[0], color) <= 2
    case.obj.modifiers.new("Finer", "TRIANGULATE")
    before = scenes.tree_summary(case.material), scenes.census()
    ops.export_model(filepath=str(tmp_path / "model.glb"))
    assert (scenes.tree_summary(case.material), scenes.census()) == before
    assert ops.bake() == {"FINISHED"} and scenes.gap(render(), live) <= 2
    assert ops.back_to_live() == {"FINISHED"} and scenes.gap(render(), live) <= 2
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "model.glb"))
    assert scenes.gap(render(), live) <= 2


def test_most_materials_pass_with_no_refusal():
    refusals = [refused for _, refused, *_ in MATERIALS.values()]
    assert len(refusals) >= 33 and refusals.count(set()) >= 20


@pytest.mark.parametrize("name", MATERIALS)
def test_the_eyedropper_takes_a_found_color_and_removing_restores(name):
    build, _, _, paints = MATERIALS[name]
    case = Case()
    build(case)
    before = scenes.tree_summary(case.material)
    ops.find_colors()
    for x in (0.28, 0.78):
        stack, hit = eyedropper.surface_hit(bpy.context, Vector((x, 0.5, 1)), Vector((0, 0, -1)))
        color = to_bytes([eyedropper.texel_color(stack, 0, hit)])[0, :3]
        assert min(scenes.gap(color, paint) for paint in paints) <= 2
    ops.remove_stack()
    assert scenes.tree_summary(case.material) == before


@pytest.mark.parametrize("suffix", [".obj", ".fbx"])
@pytest.mark.parametrize(
    "name", ["diffuse", "flat_diffuse", "emission_shader", "outputs_inside_a_group", "toon"]
)
def test_other_model_formats_carry_the_color(name, suffix, tmp_path):
    recolored(name)
    path = str(tmp_path / f"model{suffix}")
    ops.export_model(filepath=path)
    scenes.reset()
    (bpy.ops.wm.obj_import if suffix == ".obj" else bpy.ops.wm.fbx_import)(filepath=path)
    material = next(obj for obj in bpy.data.objects if obj.type == "MESH").active_material
    shown = halves(scenes.rendered_texels([material], (SIDE, SIDE))[0])
    assert scenes.gap(shown, MATERIALS[name][2]) <= 2
