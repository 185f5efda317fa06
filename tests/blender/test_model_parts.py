"""Parts on a model: found, clicked, kept through edits, and kept off other objects."""

import bpy

# isort: split
import bmesh
import numpy as np
import pytest
import scenes
from colorway import parse_recipe
from colorway.addon.blender.data import images, owned
from colorway.addon.blender.edit import editing, parts, recipes, swatches
from colorway.addon.blender.live import places, sync
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex, to_hex
from colorway.addon.errors import ColorwayError
from colorway_scenes import BLUE, GREEN, RED, YELLOW, layer, ops, rendered, select, switch, update
from tiled_models import (
    atlas,
    click,
    hit,
    one_cell_twice,
    recolor,
    remove_swatch,
    three_cells,
    tiles,
)

pytestmark = pytest.mark.usefixtures("blender")
MODELS = pytest.mark.parametrize("make", [three_cells, one_cell_twice])


def paint_id(obj, color):
    return next(k.id for k in layer(obj).swatches if not k.is_part and to_hex(k.pick) == color)


def with_blue_first(make):
    obj = make()
    ops.find_colors()
    recolor(obj, click(0.4), BLUE)
    return obj


def users_data(obj):
    mesh = obj.data
    own = sorted(k.name for k in mesh.attributes if not k.name.startswith(".colorway"))
    return [k.co[:] for k in mesh.vertices], [k.vector[:] for k in mesh.uv_layers[0].uv], own


def recipe(*swaps, **more):
    return parse_recipe({"layers": [{"id": "p", "method": "regions", "swaps": swaps}], **more})


@MODELS
def test_a_part_follows_its_paint_until_it_has_a_color(make):
    obj = make()
    before = users_data(obj)
    ops.find_colors()
    found = layer(obj).swatches
    assert [k.paint for k in found if k.is_part] == [paint_id(obj, RED)] * 2
    assert len({k.name for k in found}) == 4 and rendered(3) == [RED, RED, GREEN]
    recolor(obj, paint_id(obj, RED), YELLOW)
    assert rendered(3) == [YELLOW, YELLOW, GREEN]
    recolor(obj, id := click(0.4), BLUE)
    assert rendered(3) == [BLUE, YELLOW, GREEN] and len(layer(obj).swatches) == 4
    parts.follow_paint(Stack(obj.active_material), id)
    assert rendered(3) == [YELLOW, YELLOW, GREEN] and users_data(obj) == before
    assert not sync.problems


@MODELS
def test_shift_adds_and_ctrl_takes_away(make):
    obj = with_blue_first(make)
    click(1.4, "add")
    assert rendered(3) == [BLUE, BLUE, GREEN]
    click(0.4, "remove")
    assert rendered(3) == [RED, BLUE, GREEN]
    with pytest.raises(ColorwayError, match="Nothing would be left"):
        click(1.4, "remove")
    remove_swatch(Stack(obj.active_material), parts.selected_swatch(layer(obj)))
    assert rendered(3) == [RED, RED, GREEN]


def test_a_clicked_part_keeps_its_color_and_the_first_click_makes_the_layer():
    obj = three_cells()
    editing.add_method([obj.active_material], swatches.regions.METHOD, [obj])
    click(1.4)
    recolor(obj, paint_id(obj, RED), BLUE)
    assert rendered(3) == [BLUE, RED, GREEN]
    editing.remove_stack(obj.active_material)
    recolor(obj, click(2.4), YELLOW)
    assert rendered(3) == [RED, RED, YELLOW]


def test_a_click_on_the_image_takes_the_part_that_shows_there():
    obj = three_cells()
    ops.find_colors()
    stack = Stack(obj.active_material)
    recolor(obj, parts.click(stack, [obj], (0.5, 0.5)), BLUE)
    assert rendered(3) == [RED, BLUE, GREEN]
    with pytest.raises(ColorwayError, match="does not show"):
        parts.click(stack, [obj], (0.5, 0.05))


@pytest.mark.parametrize("modifier", [None, "SUBSURF", "MIRROR"])
def test_hovering_shows_the_part_where_it_is_now_and_changes_nothing(modifier):
    obj = one_cell_twice()
    if modifier:
        obj.modifiers.new("Modifier", modifier)
    obj.location.x = 10
    update()
    stack, place = hit(8.6 if modifier == "MIRROR" else 11.4)
    shown = parts.hovered(stack, [obj], place)
    away = abs(shown.triangles[..., 0] - 10)
    assert away.min() >= 0.999 and away.max() <= 1.801 and shown.swatch_id is None
    assert not stack.layers and not obj.keys() and not obj.add_rest_position_attribute
    recolor(obj, parts.click(stack, [obj], place), BLUE)
    obj.location.x = 0
    assert rendered(3, 0.5) == [RED, BLUE, GREEN]


@MODELS
@pytest.mark.parametrize("how", ["apply", "move", "subdivide", "subdivide and move"])
def test_parts_stay_through_mesh_edits(make, how):
    obj = with_blue_first(make)
    if how == "apply":
        obj.location.y = 20
        bpy.ops.object.transform_apply()
        obj.location.y = -20
    else:
        bpy.ops.object.mode_set(mode="EDIT")
        mesh = bmesh.from_edit_mesh(obj.data)
        if "subdivide" in how:
            bmesh.ops.subdivide_edges(mesh, edges=mesh.edges[:], cuts=2, use_grid_fill=True)
        for vertex in mesh.verts if "move" in how else ():
            vertex.co.z -= 0.5 * (vertex.co.x < 0.9)
        bpy.ops.object.mode_set(mode="OBJECT")
    update()
    assert rendered(3) == [BLUE, RED, GREEN] and not sync.problems


def test_maps_are_made_again_only_when_what_they_follow_changes(monkeypatch, tmp_path):
    obj = with_blue_first(one_cell_twice)
    made, make = [], places._Places.make
    monkeypatch.setattr(places._Places, "make", lambda self: made.append(make(self)))
    recolor(obj, paint_id(obj, RED), YELLOW)
    ops.add_colorway(name="Other")
    obj.location.x, obj.name, obj.active_material.name = 0.01, "Renamed", "Too"
    obj.modifiers.new("Modifier", "TRIANGULATE")
    update()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not made and rendered(3) == [BLUE, YELLOW, GREEN]
    obj = bpy.context.object
    node = Stack(obj.active_material).source.node
    node.image = images.new_image("Flipped", images.read_pixels(node.image)[:, ::-1].copy())
    update()
    assert len(made) == 1 and rendered(3)[1:] == [GREEN, YELLOW]


@MODELS
@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("when", ["before", "between"])
def test_an_unselected_copy_gets_no_new_part(make, linked, when):
    obj = make()
    if when == "between":
        editing.add_method([obj.active_material], swatches.regions.METHOD, [obj])
        click(2.4)
    bpy.ops.object.duplicate(linked=linked)
    other = bpy.context.object
    other.location.x = 3
    before = other.data, users_data(other)
    select(obj)
    update()
    if when == "before":
        ops.find_colors()
        assert (obj.data == other.data) == linked
    recolor(obj, click(0.4), BLUE)
    assert rendered(6) == [BLUE, RED, GREEN, RED, RED, GREEN]
    assert (other.data, users_data(other)) == before


@MODELS
def test_a_later_duplicate_has_the_parts_and_can_go_its_own_way(make):
    obj = with_blue_first(make)
    bpy.ops.object.duplicate()
    other = bpy.context.object
    other.location.x = 3
    update()
    assert rendered(6) == [BLUE, RED, GREEN] * 2
    other.active_material = other.active_material.copy()
    update()
    click(4.4 - 1)
    click(4.4, "add")
    bpy.data.objects.remove(tiles(obj.active_material, (0,), 3, x=9))
    assert rendered(6) == [BLUE, RED, GREEN, BLUE, BLUE, GREEN]


def test_a_model_that_gets_the_material_later_has_no_part():
    obj = with_blue_first(three_cells)
    tiles(obj.active_material, (0,), 3, x=3)
    assert rendered(4) == [BLUE, RED, GREEN, RED]


def test_materials_with_one_texture_share_their_map_and_leave_nothing_behind():
    first = one_cell_twice()
    second = tiles(first.active_material.copy(), (1,), 2, x=3)
    ops.find_colors()
    recolor(first, click(0.4), BLUE)
    assert layer(first).settings.paint_shares == layer(second).settings.paint_shares
    editing.remove_stacks([first.active_material, second.active_material])
    assert not list(owned.images(owned.SHARES)) and not first.keys()
    assert not [k for k in first.data.attributes if "colorway" in k.name]


@pytest.mark.parametrize("in_edit_mode", [False, True])
def test_selected_faces_are_added_and_removed(in_edit_mode):
    obj = with_blue_first(three_cells)
    for face, change in ((1, parts.add_faces), (0, parts.remove_faces)):
        for vertex in obj.data.vertices:
            vertex.select = vertex.index // 4 == face
        for each in (*obj.data.edges, *obj.data.polygons):
            each.select = each.vertices[0] // 4 == face
        bpy.ops.object.mode_set(mode="EDIT" if in_edit_mode else "OBJECT")
        assert change(Stack(obj.active_material), [obj], parts.selected_swatch(layer(obj))) == 1
        bpy.ops.object.mode_set(mode="OBJECT")
    assert rendered(3) == [RED, BLUE, GREEN]


def test_order_names_and_edits_survive_more_fewer_and_finding_again():
    obj = with_blue_first(three_cells)
    parts.rename(Stack(obj.active_material), click(1.4), "Door")
    ops.add_colorway(name="Second")
    recolor(obj, paint_id(obj, GREEN), YELLOW)
    before = recipes.read_recipe([obj.active_material])
    for by in (-1, -1, -1, 1, 1, 1):
        ops.change_color_count(by=by)
    ops.find_colors()
    assert recipes.read_recipe([obj.active_material]).stacks() == before.stacks()
    assert rendered(3) == [BLUE, RED, YELLOW]


def test_finding_on_some_of_an_atlas_leaves_the_rest_and_its_edits():
    material = atlas(RED, YELLOW)
    first, second = tiles(material, (0,), 2), tiles(material, (1,), 2, x=1)
    select(first)
    ops.find_colors()
    recolor(first, paint_id(first, RED), GREEN)
    assert rendered(2) == [GREEN, YELLOW]
    select(first, second)
    ops.find_colors()
    recolor(first, paint_id(first, YELLOW), BLUE)
    for chosen in ([first], [first, second]):
        select(*chosen)
        ops.find_colors()
        assert rendered(2) == [GREEN, BLUE]


def test_the_eyedropper_selects_the_paint_that_has_the_shade():
    obj = tiles(atlas(RED, GREEN), (0, 1), 2)
    ops.find_colors()
    before = layer(obj).swatches
    id = swatches.add_swatch(Stack(obj.active_material), layer(obj), [obj], from_hex("#b82525"))
    assert id == parts.selected_swatch(layer(obj)) == paint_id(obj, RED)
    assert layer(obj).swatches == before


def test_keyframes_stay_on_their_swatch_and_pass_to_no_other():
    obj = tiles(atlas(RED, GREEN, YELLOW), (0, 1, 2), 3)
    ops.find_colors()
    stack, ids = Stack(obj.active_material), [k.id for k in layer(obj).swatches]
    for id in ids[::2]:
        recolor(obj, id, BLUE)
        layer(obj).socket(f"swaps_{id}").keyframe_insert("default_value", frame=1)
    for id in ids[:2]:
        remove_swatch(stack, id)
    new = [swatches.add_swatch(stack, layer(obj), [obj], from_hex(k)) for k in (YELLOW, GREEN)]
    bpy.context.scene.frame_set(2)
    assert rendered(3) == [BLUE, GREEN, YELLOW] and not set(new) & set(ids)


def test_a_second_layer_lands_on_its_target_whatever_the_first_does():
    obj = tiles(atlas(RED, GREEN), (0, 1), 2)
    ops.find_colors()
    first = layer(obj).socket(f"swaps_{paint_id(obj, RED)}")
    first.default_value = from_hex(YELLOW)
    (second,) = editing.add_method([obj.active_material], swatches.regions.METHOD, [obj])
    recolor(obj, next(k.id for k in second.swatches if to_hex(k.pick) == RED), BLUE)
    first.default_value = from_hex("#101010")
    assert rendered(2) == [BLUE, GREEN]


@MODELS
def test_a_recipe_has_points_in_the_world(make):
    obj = make()
    obj.location.z = -2
    update()
    part = {"at": [[1.4, 0.5, -10]], "to": BLUE}
    more = {"A": {}, "B": {"p": {"swaps": [[RED, YELLOW], {**part, "to": GREEN}]}}}
    recipes.attach([obj.active_material], recipe(part, colorways=more))
    assert rendered(3) == [RED, BLUE, GREEN]
    switch(obj, "B")
    obj.location.z = -3
    assert rendered(3) == [YELLOW, GREEN, GREEN]
    saved = recipes.read_recipe([obj.active_material])
    found = saved.layers[0].values["swaps"][0]
    assert np.allclose(found.clicks.at, [(1.4, 0.5, -11)]) and to_hex(found.old) == RED
    recipes.attach([obj.active_material], saved)
    assert rendered(3) == [RED, BLUE, GREEN]


def test_a_point_on_a_posed_model_is_where_it_shows_or_where_it_rests():
    obj = three_cells()
    obj.shape_key_add()
    key = obj.shape_key_add()
    for point in key.data:
        point.co.z -= 1
    key.value = 1
    update()
    for z in (-9, -8):
        recipes.attach([obj.active_material], recipe({"at": [[1.4, 0.5, z]], "to": BLUE}))
        assert rendered(3) == [RED, BLUE, GREEN]


@pytest.mark.parametrize("at", [[1.4, 0.5, 1], [40, 0, 0], [500, 3]])
def test_a_point_off_the_surface_is_refused_and_changes_nothing(at):
    obj = with_blue_first(three_cells)
    with pytest.raises(ColorwayError, match=r"not on the model's surface|does not show the pixel"):
        recipes.attach([obj.active_material], recipe({"at": [at], "to": YELLOW}))
    assert rendered(3) == [BLUE, RED, GREEN]


@pytest.mark.parametrize("source", ["texture", "flat", "vertex colors", "nodes"])
def test_a_mesh_without_uvs_has_parts(source):
    obj = tiles(atlas(RED), (0, 0), 1)
    obj.data.uv_layers.remove(obj.data.uv_layers[0])
    stack = Stack(obj.active_material)
    if source != "texture":
        stack.tree.links.remove(stack.entry.links[0])
        stack.entry.default_value = from_hex(RED)
    if source == "vertex colors":
        colors = obj.data.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
        colors.data.foreach_set("color", from_hex(RED) * 8)
        stack.tree.links.new(stack.tree.nodes.new("ShaderNodeVertexColor").outputs[0], stack.entry)
    if source == "nodes":
        node = stack.tree.nodes.new("ShaderNodeTexChecker")
        node.inputs[1].default_value = node.inputs[2].default_value = from_hex(RED)
        stack.tree.links.new(node.outputs[0], stack.entry)
    recolor(obj, click(0.4), BLUE)
    assert scenes.gap(*(list(bytes.fromhex(k[1:])) for k in (rendered(2)[0], BLUE))) <= 1
    assert rendered(2)[1] == RED


def test_the_found_recipe_gives_what_find_colors_does():
    obj = one_cell_twice()
    found = recipes.model_recipe([obj]).layers[0].values["swaps"]
    assert not Stack(obj.active_material).layers and not obj.keys()
    assert len(recipes.model_recipe([obj], 3).layers[0].values["swaps"]) == 3
    ops.find_colors()
    assert [(k.id, k.name, k.paint) for k in found] == [
        (k.id, k.name, k.paint) for k in layer(obj).swatches
    ]


def test_a_part_lands_on_its_color_after_the_texture_is_replaced():
    obj = with_blue_first(three_cells)
    remove_swatch(Stack(obj.active_material), click(1.4))
    click(1.4)  # Which protects it.
    ops.add_colorway(name="Kept")
    Stack(obj.active_material).source.node.image = Stack(atlas(YELLOW, YELLOW, GREEN)).image
    update()
    assert rendered(3) == [BLUE, YELLOW, GREEN]


def test_a_part_stays_when_its_object_is_joined_to_another():
    material = atlas(RED, GREEN)
    first, second = tiles(material, (0,), 2), tiles(material, (1,), 2, x=1)
    ops.find_colors()
    recolor(first, click(0.4), BLUE)
    select(second, first)
    bpy.ops.object.join()
    update()
    assert rendered(2) == [BLUE, GREEN]


@MODELS
def test_undo_and_redo_bring_a_part_s_maps_back(make):
    name = with_blue_first(make).name
    bpy.ops.ed.undo_push()
    click(1.4, "add")
    bpy.ops.ed.undo_push()
    for step, second in ((bpy.ops.ed.undo, RED), (bpy.ops.ed.redo, BLUE)):
        step()
        assert Stack(bpy.data.objects[name].active_material).layers and not sync.problems
        assert rendered(3) == [BLUE, second, GREEN]


@MODELS
def test_parts_are_the_same_after_a_bake_and_the_way_back(make):
    obj = with_blue_first(make)
    before = users_data(obj)
    for step in (ops.bake, ops.bake, ops.back_to_live):
        step()
        update()
        assert rendered(3) == [BLUE, RED, GREEN]
    assert users_data(obj)[:2] == before[:2] and not sync.problems


def test_a_linked_mesh_with_the_material_is_left_alone_and_gets_no_part(tmp_path):
    obj = with_blue_first(three_cells)
    bpy.data.libraries.write(str(tmp_path / "mesh.blend"), {tiles(None, (0,), 3, x=9).data})
    with bpy.data.libraries.load(str(tmp_path / "mesh.blend"), link=True) as (given, wanted):
        wanted.meshes = given.meshes
    other = bpy.context.object
    other.data, other.location.x = wanted.meshes[0], 3
    other.material_slots[0].link = "OBJECT"
    other.active_material = obj.active_material
    update()
    assert rendered(4) == [BLUE, RED, GREEN, RED]
    assert not [k for k in other.data.attributes if "colorway" in k.name]
    with pytest.raises(ColorwayError, match="make it local"):
        click(3.4)


def test_strength_is_a_slider_from_0_to_1():
    obj = with_blue_first(three_cells)
    assert layer(obj).socket("strength").bl_idname == "NodeSocketFloatFactor"
