"""Bakes and exports in which faces that share texels differ, with no help from Cycles."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake import cycles
from colorway.addon.blender.bake.image_files import ImageRequest, save_images
from colorway.addon.blender.bake.materials import keep_all
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.data.slots import back_to_live
from colorway.addon.blender.data.uv_faces import array_of
from colorway.addon.blender.edit import recipes
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.pixels import convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recipe import Recipe
from exports import exported, linked_copy, plain_export
from made_art import stripes
from models import Gltf, bake, node, paint, show_variant, validate

pytestmark = pytest.mark.usefixtures("blender")
SIDE = 16
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], "f4")
RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
LAYOUTS = {
    "stacked": [SQUARE] * 3,
    "mirrored": [SQUARE, SQUARE * (-1, 1) + (1, 0), SQUARE + np.array((2, -1))],
    "palette": [np.full((4, 2), 5.5 / SIDE)] * 3,
    "none": [None] * 3,
}


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    counted, run = [], cycles.CyclesBaker.bake
    monkeypatch.setattr(cycles.CyclesBaker, "bake", lambda *args: counted.append(1) or run(*args))
    return counted


def noise(seed=0, side=SIDE):
    pixels = np.random.default_rng(seed).integers(40, 256, (side, side, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def textured():
    material = scenes.new_material(scenes.user_image(noise()))
    scenes.image_node(material).interpolation = "Closest"
    return material


def with_roughness(material):
    image = scenes.user_image(noise(1, SIDE * 3)[..., [0, 0, 0, 3]], "rough.png", "Non-Color")
    rough = node(material, "TexImage", image=image, interpolation="Closest")
    paint(material, rough.outputs[0], "Roughness")
    return material


def row(material, uvs, numbers=(0, 1, 2), y=0):
    """Unit squares side by side, each with a number."""
    mesh = bpy.data.meshes.new("Row")
    points = [(x + k, v, 0) for k in range(len(uvs)) for x, v in SQUARE.tolist()]
    mesh.from_pydata(points, [], np.arange(len(points)).reshape(-1, 4).tolist())
    if uvs[0] is not None:
        mesh.uv_layers.new().uv.foreach_set("vector", np.ravel(uvs).astype("f4"))
    renumber(mesh, numbers)
    mesh.materials.append(material)
    obj = bpy.data.objects.new("Row", mesh)
    obj.location.y = y
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    return obj


def renumber(mesh, numbers):
    attribute = mesh.attributes.get("gradient") or mesh.attributes.new("gradient", "INT", "FACE")
    attribute.data.foreach_set("value", numbers)
    mesh.update()


def by_face(material, **colorways):
    """Each colorway has a color for each number. Half of the texture shows through."""
    colorways = colorways or {"A": (RED, GREEN, BLUE), "B": (BLUE, RED, GREEN)}
    ramps = {k: tuple(Ramp.even([c, c]) for c in colors) for k, colors in colorways.items()}
    values = {"ramps": next(iter(ramps.values())), "index_from": "face", "strength": 0.5}
    layer = METHODS["gradient_atlas"].layer(values, "atlas")
    changes = {name: {"atlas": {"ramps": each}} for name, each in ramps.items()}
    recipes.attach([material], Recipe((layer,), changes))


def seen(socket="Base Color", rows=1):
    with scenes.Showing([m for m in bpy.data.materials if m.users], socket):
        return convert(scenes.render(SIDE * 3, SIDE * rows, 3, rows), np.uint8)[..., :3]


def seen_in(material, name, rows=1):
    colorways = Colorways.of(material)
    colorways.switch(colorways.names.index(name))
    return seen(rows=rows)


def uvs_of(obj):
    return {k.name: array_of(k.uv, "vector", "f4", 2).tolist() for k in obj.data.uv_layers}


def imported(path):
    scenes.reset()
    load = {".glb": bpy.ops.import_scene.gltf, ".fbx": bpy.ops.wm.fbx_import}
    load.get(path.suffix, bpy.ops.wm.obj_import)(filepath=str(path))
    for material in bpy.data.materials:
        for each in (k for k in material.node_tree.nodes if k.type == "TEX_IMAGE"):
            each.interpolation = "Closest"
            if "rough" in each.image.name:  # The OBJ importer takes every map for a color.
                each.image.colorspace_settings.is_data = True
    return [obj for obj in bpy.data.objects if obj.type == "MESH"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("make", [textured, scenes.new_material], ids=["texture", "flat"])
def test_a_bake_looks_like_the_live_material(make, layout, passes):
    obj = row(make(), LAYOUTS[layout])
    by_face(obj.active_material)
    live, before = seen(), uvs_of(obj)
    assert len({tuple(live[8, x]) for x in (8, 24, 40)}) == 3
    bake([obj])
    assert scenes.gap(seen(), live) <= 1 and not passes
    assert len(obj.material_slots) == 1 and before.items() <= uvs_of(obj).items()
    if layout == "palette" and make is textured:
        assert scenes.baked_pixels(obj.active_material).shape == (SIDE, SIDE, 4)
    back_to_live([obj])
    assert scenes.gap(seen(), live) == 0


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
@pytest.mark.parametrize("is_baked", [False, True], ids=["live", "baked"])
@pytest.mark.parametrize("make", [textured, scenes.new_material], ids=["texture", "flat"])
def test_an_export_has_each_colorway_and_the_other_maps(make, is_baked, suffix, tmp_path, passes):
    material = with_roughness(make())
    obj = row(material, LAYOUTS["mirrored"])
    by_face(material)
    other, live, rough = seen_in(material, "B"), seen_in(material, "A"), seen("Roughness")
    if is_baked:
        bake([obj])
    report = exported([obj], tmp_path / f"model{suffix}")
    assert not report.notes and not passes
    (obj,) = imported(report.paths[0])
    assert len(obj.material_slots) == 1 and len(obj.data.loop_triangles) == 6
    assert scenes.gap(seen(), live) <= 1
    assert scenes.gap(seen("Roughness"), rough) <= 1
    if suffix == ".glb":
        assert "texCoord" not in str(Gltf(report.paths[0]).json["materials"])
        show_variant(1)
        assert scenes.gap(seen(), other) <= 1
        validate(report.paths[0])
    else:
        imported(report.paths[1])
        assert scenes.gap(seen(), other) <= 1


def test_meshes_with_other_uv_maps_keep_their_variants(tmp_path):
    material = textured()
    objects = [row(material, LAYOUTS["stacked"]), row(material, LAYOUTS["palette"], (2, 1, 1), 1)]
    objects[1].data.uv_layers.new(name="Lightmap")
    by_face(material)
    looks = [seen_in(material, name, 2) for name in "AB"]
    imported(exported(objects, tmp_path / "model.glb").paths[0])
    for number, look in enumerate(looks):
        show_variant(number)
        assert scenes.gap(seen(rows=2), look) <= 1


def test_an_older_bake_and_the_other_colorways_each_lie_right(tmp_path):
    material = textured()
    obj = row(material, LAYOUTS["stacked"], (0, 0, 0))
    by_face(material)
    bake([obj])
    worn = seen()
    renumber(obj.data, (0, 1, 2))
    exported([obj], tmp_path / "model.glb")
    back_to_live([obj])
    other = seen_in(material, "B")
    imported(tmp_path / "model.glb")
    assert scenes.gap(seen(), worn) <= 1
    show_variant(1)
    assert scenes.gap(seen(), other) <= 1


def test_blenders_own_gltf_export_is_right_too(tmp_path):
    obj = row(textured(), LAYOUTS["mirrored"])
    by_face(obj.active_material)
    live, before = seen(), uvs_of(obj)
    plain_export(tmp_path / "model.glb")
    assert uvs_of(obj) == before
    imported(tmp_path / "model.glb")
    assert scenes.gap(seen(), live) <= 1


@pytest.mark.parametrize("make", [textured, scenes.new_material], ids=["texture", "flat"])
def test_nothing_is_copied_where_no_colorway_tells_the_faces_apart(make):
    obj = row(make(), LAYOUTS["stacked"])
    by_face(obj.active_material, A=(RED,) * 3, B=(BLUE,) * 3)
    live, before = seen(), uvs_of(obj)
    bake([obj])
    assert scenes.gap(seen(), live) <= 1 and uvs_of(obj) == before
    sizes = [k.image.size[:] for k in obj.active_material.node_tree.nodes if k.type == "TEX_IMAGE"]
    assert sizes == [(SIDE, SIDE)] * (make is textured)


def test_all_colorways_share_one_layout():
    material = textured()
    obj = row(material, LAYOUTS["stacked"])
    by_face(material, Plain=(RED,) * 3, Parted=(RED, GREEN, BLUE))
    bake([obj])
    first = uvs_of(obj)
    back_to_live([obj])
    live = seen_in(material, "Parted")
    bake([obj])
    assert len(first) == 2 and uvs_of(obj) == first and scenes.gap(seen(), live) <= 1


def test_a_new_layout_spares_another_objects_bake_and_old_ones_do_not_pile_up():
    obj = row(textured(), LAYOUTS["stacked"])
    by_face(obj.active_material)
    twin = linked_copy(obj, "Twin")
    twin.location = 0, 1, 0
    bake([twin])
    kept = seen(rows=2)[:SIDE]
    for numbers in [(1, 0, 0), (0, 0, 1), (2, 1, 0), (0, 2, 2)] * 2:
        renumber(obj.data, numbers)
        back_to_live([obj])
        live = seen()
        bake([obj])
        assert scenes.gap(seen(rows=2), np.vstack([kept, live])) <= 1
        assert len(obj.data.uv_layers) <= 3


@pytest.mark.parametrize("in_folder", [False, True])
def test_bake_all_spares_a_worn_bake_that_lies_otherwise(in_folder, tmp_path):
    obj = row(textured(), LAYOUTS["stacked"])
    by_face(obj.active_material)
    folder = tmp_path if in_folder else None
    bake([obj], folder=folder)
    worn = seen()
    renumber(obj.data, (1, 1, 0))
    keep_all(Bake(plan([obj], True), BakeSettings(folder)).run())
    for image in bpy.data.images:
        image.reload()
    assert scenes.gap(seen(), worn) == 0


def test_a_share_map_is_read_once_for_all_colorways(monkeypatch):
    obj, material = scenes.textured_quad(stripes("#c82828", "#2850c8"))
    bpy.ops.colorway.find_colors()
    bpy.ops.colorway.generate_colorways(count=4)
    shares = Stack(material).read()[0].values["shares"].image
    read, plain = [], images.read_pixels
    monkeypatch.setattr(images, "read_pixels", lambda k, *tile: read.append(k) or plain(k, *tile))
    assert len(Bake(plan([obj], True)).run().textures) == 5
    assert read.count(shares) == 1


def test_emission_of_another_size_gets_the_same_copies(passes):
    material = textured()
    image = scenes.user_image(noise(2, SIDE * 3), "glow.png")
    glow = node(material, "TexImage", image=image, interpolation="Closest")
    paint(material, glow.outputs[0], "Emission Color")
    scenes.principled(material).inputs["Emission Strength"].default_value = 1
    obj = row(material, LAYOUTS["stacked"])
    by_face(material)
    live = seen(), seen("Emission Color")
    bake([obj])
    assert scenes.gap((seen(), seen("Emission Color")), live) <= 1 and not passes


def test_a_mapping_and_a_size_are_honored(passes):
    material = textured()
    texture = scenes.image_node(material)
    uv = node(material, "TexCoord").outputs["UV"]
    plug(node(material, "Mapping", uv, (0.25, 0, 0), None, (0.5, 1, 1)).outputs[0], texture.inputs)
    obj = row(material, LAYOUTS["stacked"])
    by_face(material)
    live = seen()
    bake([obj], size=128)
    assert scenes.gap(seen(), live) <= 1 and not passes
    assert max(scenes.baked_pixels(obj.active_material).shape) == 128


def test_udim_tiles_hold_their_own_copies(tmp_path, passes):
    for tile in (1001, 1002):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(noise(tile)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    if len(image.tiles) < 2:
        image.tiles.new(1002)
    material = scenes.new_material(image)
    scenes.image_node(material).interpolation = "Closest"
    island = SQUARE / 4 + 0.125
    obj = row(material, [island, *[island + np.array((1, 0))] * 2], (1, 0, 2))
    by_face(material)
    live = seen()
    bake([obj])
    assert scenes.gap(seen(), live) <= 1 and not passes


def test_it_works_from_edit_mode():
    obj = row(textured(), LAYOUTS["stacked"])
    by_face(obj.active_material)
    live = seen()
    bpy.ops.object.mode_set(mode="EDIT")
    bake([obj])
    bpy.ops.object.mode_set(mode="OBJECT")
    assert scenes.gap(seen(), live) <= 1


def test_vertex_colors_and_a_tiling_texture_go_through_cycles(passes):
    painted = scenes.new_material()
    paint(painted, node(painted, "VertexColor").outputs[0])
    tiling = scenes.new_material(scenes.user_image(scenes.solid((200, 100, 50))))
    objects = [row(painted, LAYOUTS["none"]), row(tiling, [SQUARE * 9] * 3, y=1)]
    colors = objects[0].data.color_attributes.new("Color", "FLOAT_COLOR", "CORNER")
    colors.data.foreach_set("color", [0.5, 0.4, 0.1, 1] * 12)
    for material in (painted, tiling):
        by_face(material)
    live = seen(rows=2)
    bake(objects)
    assert scenes.gap(seen(rows=2), live) <= 1 and passes


def test_save_image_refuses_only_what_one_image_cannot_hold(tmp_path):
    material = textured()
    thirds = [SQUARE * (0.25, 1) + (k * 0.375, 0) for k in range(3)]
    obj = row(material, thirds)
    by_face(material)
    live, request = seen(), ImageRequest(material, obj, tmp_path / "saved.png")
    saved = read_image(save_images(request)[0])
    assert scenes.gap(saved[:, [0, 6, 12], :3], live[:, ::SIDE]) <= 1
    row(material, thirds, (1, 1, 1), y=1)
    with pytest.raises(ColorwayError, match="share texels"):
        save_images(request._replace(path=tmp_path / "other.png"))
    assert not (tmp_path / "other.png").exists()
