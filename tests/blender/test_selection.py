"""What the buttons do to the selection, to hierarchies, and to what is not selected."""

import bpy
import pytest
import scenes
from colorway.addon.blender.data import images
from colorway.addon.blender.material.stack import Stack
from colorway.addon.files.images import encode_image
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
    stripes,
    swatches,
    switch,
)

pytestmark = pytest.mark.usefixtures("blender")


def test_remove_stack_undoes_find_colors_on_the_selection():
    objects = [square(x) for x in range(3)]
    before = [scenes.tree_summary(obj.active_material) for obj in objects[:2]]
    green_and_blue(*objects)
    ops.scatter_colorways()
    kept = rendered(3)[2]
    select(*objects[:2])
    ops.remove_stack()
    assert [scenes.tree_summary(obj.active_material) for obj in objects[:2]] == before
    assert rendered(3) == [RED, RED, kept] and "colorway" not in objects[0]


def test_find_colors_on_all_after_each_alone_gives_one_shared_layer():
    objects = [square(x) for x in range(3)]
    for obj in objects[:2]:
        select(obj)
        ops.find_colors()
    select(*objects)
    for _ in range(2):
        ops.find_colors()
        assert [len(Stack(obj.active_material).layers) for obj in objects] == [1, 1, 1]
    paint(objects[0], BLUE)
    assert rendered(3) == [BLUE] * 3


def test_find_colors_on_all_keeps_each_one_s_edits():
    objects = [square(x) for x in range(3)]
    for obj, color in zip(objects, (GREEN, BLUE), strict=False):
        select(obj)
        ops.find_colors()
        paint(obj, color)
    select(*objects)
    ops.find_colors()
    assert [len(Stack(obj.active_material).layers) for obj in objects] == [1, 1, 1]
    assert rendered(3) == [GREEN, BLUE, RED]


def _holder(name, data=None, parent=None):
    obj = bpy.data.objects.new(name, data)
    obj.parent = parent
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _characters(kind, count=4):
    """Each is a torso and a sleeve, side by side."""
    material = green_and_blue(square()).active_material
    bpy.data.objects.remove(bpy.context.object)
    meshes = [scenes.new_quad(material, at=(x, 0)) for x in range(count * 2)]
    crowd = _holder("Crowd")
    for torso, sleeve in zip(meshes[::2], meshes[1::2], strict=True):
        if kind == "mesh":
            sleeve.parent, sleeve.location.x = torso, 1
        elif kind == "empty":
            torso.parent = sleeve.parent = _holder("Root")
        else:
            torso.parent = rig = _holder("Rig", bpy.data.armatures.new("Rig"), crowd)
            sleeve.modifiers.new("Rig", "ARMATURE").object = rig
    return meshes


@pytest.mark.parametrize("kind", ["mesh", "empty", "rig"])
def test_a_hierarchy_is_one_thing_for_scatter_and_assign(kind):
    meshes = _characters(kind)
    select(meshes[1])
    ops.assign_colorway()
    switch(meshes[0], "Green")
    assert rendered(8) == [BLUE] * 2 + [GREEN] * 6
    select(*meshes)
    for seed in range(3):
        ops.scatter_colorways(seed=seed)
        seen = rendered(8)
        assert seen[::2] == seen[1::2] and seen.count(GREEN) == 4


def test_one_object_of_a_hierarchy_can_be_assigned_on_request():
    meshes = _characters("empty", 1)
    select(meshes[1])
    ops.assign_colorway(whole=False)
    switch(meshes[0], "Green")
    assert rendered(2) == [GREEN, BLUE]


def test_assign_leaves_other_lists_and_unselected_objects_as_they_look():
    stranger = green_and_blue(square())
    switch(stranger, "Green")
    ops.assign_colorway()
    mine = green_and_blue(square(1))
    for x in range(2, 8):
        scenes.new_quad(mine.active_material, at=(x, 0))
    listed(mine).data.per_object = "random"
    before = rendered(8)
    select(mine, stranger)
    ops.assign_colorway()
    assert rendered(8) == [GREEN, BLUE, *before[2:]] and GREEN in before[2:]


def _select_faces(obj, *numbers):
    for face in obj.data.polygons:
        face.select = face.index in numbers


@pytest.mark.parametrize("joined", [True, False])
def test_selected_faces_limit_a_shared_layer_in_all_its_materials(joined):
    first, second = square(), square(1)
    green_and_blue(first, second)
    if joined:
        bpy.ops.object.join()
    select(first)
    for vertex in first.data.vertices:
        vertex.select = vertex.index < 4
    for edge in first.data.edges:
        edge.select = edge.vertices[0] < 4
    _select_faces(first, 0)
    bpy.ops.object.mode_set(mode="EDIT")
    ops.limit_to_faces()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert rendered(2) == [BLUE, RED]


def test_limits_can_be_made_object_by_object():
    objects = [square(x) for x in range(3)]
    green_and_blue(*objects)
    for obj in objects[:2]:
        select(obj)
        _select_faces(obj, 0)
        ops.limit_to_faces()
    assert rendered(3) == [BLUE, BLUE, RED]


@pytest.mark.parametrize("overlapping", [True, False])
def test_a_limit_on_one_udim_tile_never_acts_on_another(overlapping, tmp_path):
    for tile in (1001, 1002):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(stripes(RED)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.get(1002) or image.tiles.new(1002)
    material = scenes.new_material(image)
    objects = [scenes.new_quad(material, at=(x, 0)) for x in (0, 1)]
    for tile, obj in enumerate(objects):
        for corner in obj.data.uv_layers[0].uv:
            corner.vector.x = corner.vector.x * 0.4 + tile * (1 if overlapping else 1.5)
    green_and_blue(*objects)
    select(objects[1])
    _select_faces(objects[1], 0)
    if overlapping:
        for operator in (ops.limit_to_faces, ops.paint_limit):
            with pytest.raises(RuntimeError, match="UDIM"):
                operator()
        assert layer(objects[1]).settings.limit is None
    else:
        ops.limit_to_faces()
        assert rendered(2) == [RED, BLUE]


def test_copy_stack_copies_a_limit_only_where_it_fits():
    source = green_and_blue(square())
    _select_faces(source, 0)
    ops.limit_to_faces()
    alike, other = square(1), square(2)
    other.data.uv_layers[0].uv[2].vector = 0.5, 0.5
    select(source, alike, other)
    ops.copy_stack()
    for name in ("Green", "Blue"):
        switch(alike, name)
        ours, theirs = layer(source).settings.limit, layer(alike).settings.limit
        assert ours != theirs and (images.read_pixels(ours) == images.read_pixels(theirs)).all()
        assert layer(other).settings.limit is None


def test_copy_stack_within_a_model_keeps_one_list():
    body, hat = square(), square(1, (YELLOW, RED))
    green_and_blue(body)
    hat.parent = body
    select(body, hat)
    ops.copy_stack()
    assert listed(body) == listed(hat) and swatches(hat) == swatches(body)
    assert listed(body).active_name == "Blue"
