"""Parts on their way through recipes and Copy Stack, and recipes that do not fit the model."""

import json

import bpy
import colorway
import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import parts
from colorway.addon.blender.material.stack import Stack
from colorway.addon.cli import main
from colorway.addon.color.colors import from_hex, to_hex
from colorway.addon.methods import regions
from colorway_scenes import BLUE, GREEN, RED, YELLOW, layer, ops, rendered, select, update
from tiled_models import atlas, click, recolor, three_cells, tiles

pytestmark = pytest.mark.usefixtures("blender")


def with_the_second_face_for_the_first():
    obj = three_cells()
    ops.find_colors()
    recolor(obj, id := click(0.4), BLUE)
    for face, change in ((1, parts.add_faces), (0, parts.remove_faces)):
        obj.data.polygons.foreach_set("select", np.arange(3) == face)
        change(Stack(obj.active_material), [obj], id)
    return obj


@pytest.mark.parametrize("modifier", [None, "SUBSURF"])
def test_a_recipe_holds_faces_that_were_added_and_removed(modifier, tmp_path):
    obj = with_the_second_face_for_the_first()
    if modifier:
        obj.modifiers.new("Modifier", modifier)
    ops.add_colorway(name="One")
    ops.add_colorway(name="Two")
    ops.save_recipe(filepath=str(tmp_path / "a.json"))
    bpy.ops.wm.read_homefile(use_empty=True)
    obj = three_cells()
    for _ in range(2):
        ops.load_recipe(filepath=str(tmp_path / "a.json"))
        assert rendered(3) == [RED, BLUE, GREEN]
    ops.save_recipe(filepath=str(tmp_path / "b.json"))
    first, second = (json.loads((tmp_path / k).read_text())["layers"] for k in ("a.json", "b.json"))
    assert [k.get("faces") for k in first[0]["swaps"]] == [
        k.get("faces") for k in second[0]["swaps"]
    ]


def test_copy_stack_takes_parts_to_the_same_shape_and_paints_to_any_other():
    source = with_the_second_face_for_the_first()
    recolor(source, next(k.id for k in layer(source).swatches if k.name == "Green"), YELLOW)
    same = tiles(atlas(RED, RED, GREEN), (0, 1, 2), 3, x=3)
    other = tiles(atlas(RED, RED, GREEN), (2, 0), 3, x=6)
    select(source, same, other)
    ops.copy_stack()
    assert rendered(8) == [RED, BLUE, YELLOW] * 2 + [YELLOW, RED]
    select(source, other)
    ops.copy_stack()
    assert not any(swatch.is_part for swatch in layer(other).swatches)


def test_a_click_protects_a_listed_part_in_every_colorway():
    obj = three_cells()
    ops.find_colors()
    red = next(k.id for k in layer(obj).swatches if k.name == "Red")
    for name, color in (("Yellow", YELLOW), ("Blue", BLUE)):
        ops.add_colorway(name=name)
        recolor(obj, red, color)
    count = len(layer(obj).swatches)
    click(1.4)
    assert rendered(3) == [BLUE, RED, GREEN] and len(layer(obj).swatches) == count
    stacks = colorway.read_recipe([obj.active_material]).stacks().values()
    assert [sum(k.is_part and bool(k.new) for k in each.values["swaps"]) for (each,) in stacks] == [
        1,
        1,
    ]


def rigged():
    """Each square has a bone. The second one's has moved it over to where a fourth would be."""
    obj = three_cells()
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.data.bones[0].name = "DEF-door.L"
    obj.vertex_groups.new(name="Roof").add(range(4), 1, "REPLACE")
    obj.vertex_groups.new(name="DEF-door.L").add(range(4, 8), 1, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    rig.pose.bones[0].location.x = 2
    select(obj)
    update()
    return obj, rig.pose.bones[0]


def test_parts_follow_an_armature_and_are_named_after_its_bones():
    obj, bone = rigged()
    ops.find_colors()
    assert {k.name for k in layer(obj).swatches if k.is_part} == {"Roof", "Door"}
    ops.pick_part(point=(3.4, 0.5, -8))
    recolor(obj, parts.selected_swatch(layer(obj)), BLUE)
    assert rendered(4)[::3] == [RED, BLUE]
    shown = parts.highlight(Stack(obj.active_material), parts.selected_swatch(layer(obj)))
    assert np.allclose([shown.triangles[..., 0].min(), shown.triangles[..., 0].max()], [3, 3.8])
    posed = colorway.read_recipe([obj.active_material])
    colorway.attach([obj.active_material], posed)
    bone.location.x = 0
    update()
    assert rendered(3) == [RED, BLUE, GREEN]


def by_operator(obj, path):
    ops.load_recipe(filepath=str(path))


def by_python(obj, path):
    colorway.attach([obj.active_material], colorway.load_recipe(path))


def by_command(obj, path):
    model, out = path.with_name("model.blend"), path.with_name("out.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(model))
    if main(["attach", str(model), "--recipe", str(path), "-o", str(out)]):
        assert not out.exists()
        bpy.ops.wm.open_mainfile(filepath=str(model))
        raise RuntimeError
    bpy.ops.wm.open_mainfile(filepath=str(out))


WAYS = pytest.mark.parametrize("way", [by_operator, by_python, by_command])


def recipe_file(folder, *swaps):
    path = folder / "look.json"
    path.write_text(json.dumps({"layers": [{"method": "regions", "swaps": swaps}]}))
    return path


@WAYS
@pytest.mark.parametrize(
    "swap",
    [
        {"at": [[0.4, 0.5, 1]]},
        {"at": [[0.4, 0.5, 0]], "not": [[0.4, 0.5, 1]]},
        {"at": [[0.4, 0.5, 0]], "faces": [[0.4, 0.5, 1]]},
    ],
)
def test_a_point_off_the_surface_gets_one_message(way, swap, tmp_path, capsys):
    obj = three_cells()
    ops.find_colors()
    recolor(obj, click(1.4), YELLOW)
    capsys.readouterr()
    with pytest.raises((RuntimeError, colorway.ColorwayError)) as error:
        way(obj, recipe_file(tmp_path, [GREEN, BLUE], {**swap, "to": BLUE}))
    (line,) = (str(error.value) or capsys.readouterr().err).strip().splitlines()
    assert "The point [0.4, 0.5, 1] is not on the model's surface; is it from another" in line
    assert rendered(3) == [RED, YELLOW, GREEN]


@WAYS
def test_parts_from_a_model_with_other_colors_land_on_theirs_or_stay(way, tmp_path):
    changed = {"from": YELLOW, "at": [[0.4, 0.5, 0]], "to": BLUE}
    protected = {"from": YELLOW, "at": [[1.4, 0.5, -8]], "to": YELLOW}
    way(three_cells(), recipe_file(tmp_path, [RED, GREEN], changed, protected))
    assert rendered(3) == [BLUE, RED, GREEN]


@WAYS
def test_a_recipe_recolors_a_part_of_a_mesh_without_uvs(way, tmp_path):
    obj = tiles(atlas(RED), (0, 0), 1)
    obj.data.uv_layers.remove(obj.data.uv_layers[0])
    way(obj, recipe_file(tmp_path, {"at": [[0.4, 0.5, 0]], "to": BLUE}))
    assert scenes.gap(*(list(bytes.fromhex(k[1:])) for k in (rendered(2)[0], BLUE))) <= 1
    assert rendered(2)[1] == RED


def test_a_part_is_listed_under_no_paint_that_leaves_it_as_it_is(monkeypatch):
    def only_two(tones, count):
        return (from_hex(RED), from_hex(BLUE)), (), ()

    monkeypatch.setattr(regions, "paints_among", only_two)
    obj = tiles(atlas(RED, GREEN, BLUE), (0, 1, 2, 2), 3)
    ops.find_colors()
    (green,) = (k for k in layer(obj).swatches if to_hex(k.pick) == GREEN)
    for paint in (k for k in layer(obj).swatches if not k.is_part):
        recolor(obj, paint.id, YELLOW)
    assert green.paint is None and rendered(3) == [YELLOW, GREEN, YELLOW]
