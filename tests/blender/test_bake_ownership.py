"""A bake replaces only what an earlier one made for the same objects, if nobody touched it."""

import gc
import shutil

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data import images, seals
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.data.saved import live_of
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from colorway_scenes import select
from models import new_cube, node, paint, tints

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway
RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)


@pytest.fixture(params=["pack", "folder"])
def saved(request, tmp_path):
    """A saved file whose bakes go to either place."""
    bpy.context.scene.colorway_bake.to = request.param
    save(tmp_path / "first.blend")
    return tmp_path


@pytest.fixture
def folder(tmp_path):
    bpy.context.scene.colorway_bake.to = "folder"
    save(tmp_path / "first.blend")
    return tmp_path / "colorways"


def save(path, **options):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def reopen(path=None):
    if path is None:
        bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(path or bpy.data.filepath))
    return bpy.data.objects


def tinted(name="A"):
    white = bpy.data.images.get("white") or scenes.user_image(scenes.solid((255,) * 3), "white")
    obj = scenes.new_quad(scenes.new_material(white, f"Paint {name}"), name)
    editing.add_layer([obj.active_material], METHODS["tint"].layer())
    return obj


def live(obj):
    return live_of(obj.active_material)


def bake(obj, color, operator=ops.bake):
    values = {"color": (*(part / 255 for part in color), 1.0)}
    editing.set_values(live(obj), Stack(live(obj)).layers[0], values)
    select(obj)
    assert operator() == {"FINISHED"}


def duplicate(obj, name="B", linked=False):
    select(obj)
    bpy.ops.object.duplicate(linked=linked)
    bpy.context.object.name = name
    return bpy.context.object


def image_on(material):
    return feed(scenes.principled(material).inputs["Base Color"]).node.image


def shows(obj):
    """As the file or the packed bytes are now, whatever Blender has in memory."""
    image = image_on(getattr(obj, "active_material", obj))
    image.reload()
    return tuple(images.read_pixels(image)[0, 0, :3])


def names(folder):
    return sorted(path.name for path in folder.glob("*.png"))


def test_baking_again_leaves_no_litter(saved):
    bake(tinted(), RED)
    before = scenes.census(), names(saved / "colorways")
    for color in (GREEN, BLUE):
        obj = reopen()["A"]
        bake(obj, color)
        assert shows(obj) == color
        ops.back_to_live()
        bake(obj, color)
        assert (scenes.census(), names(saved / "colorways")) == before


def test_looking_at_a_bake_or_playing_it_is_no_edit(saved):
    obj = tinted()
    roughness = scenes.principled(live(obj)).inputs["Roughness"]
    for frame in (1, 10):
        roughness.default_value = frame / 10
        roughness.keyframe_insert("default_value", frame=frame)
    node(live(obj), "ValToRGB"), node(live(obj), "RGBCurve")
    bake(obj, RED)
    before = scenes.census()
    scenes.principled(obj.active_material).select ^= True
    bpy.context.scene.frame_set(5)
    assert shows(obj) == RED
    bake(obj, GREEN)
    assert scenes.census() == before


@pytest.mark.parametrize("linked", [False, True])
def test_an_unselected_duplicate_keeps_its_bake(saved, linked):
    first = tinted()
    bake(first, RED)
    second = duplicate(first, linked=linked)
    bake(second, GREEN)
    before = scenes.census(), names(saved / "colorways")
    bake(second, BLUE)
    assert (scenes.census(), names(saved / "colorways")) == before
    objects = reopen()
    assert (shows(objects["A"]), shows(objects["B"])) == (RED, BLUE)


def test_back_to_live_leaves_a_linked_duplicate_baked():
    first = tinted()
    bake(first, RED)
    second = duplicate(first, linked=True)
    ops.back_to_live()
    assert second.active_material == live(first) != first.active_material


@pytest.mark.parametrize("worn", [True, False])
def test_a_copy_of_a_bake_stays(saved, worn):
    first = tinted()
    bake(first, RED)
    mine = first.active_material.copy()
    name = mine.name
    if worn:
        first.active_material = mine
    else:
        mine.use_fake_user = True
    bake(first, GREEN)
    assert shows(reopen()["A"]) == GREEN and shows(bpy.data.materials[name]) == RED


def _paint(material):
    image = image_on(material)
    image.pixels = np.tile((1.0, 1.0, 0.0, 1.0), 16)
    return image


def _paint_and_save(material):
    image = _paint(material)
    image.pack() if image.packed_file else image.save()


def _rewire(material):
    plug(scenes.image_node(material).outputs[0], [scenes.principled(material).inputs["Metallic"]])


EDITS = {
    "value": lambda m: setattr(scenes.principled(m).inputs["Roughness"], "default_value", 0.1),
    "node": lambda m: node(m, "TexNoise"),
    "link": _rewire,
    "node setting": lambda m: setattr(scenes.image_node(m), "interpolation", "Cubic"),
    "ramp": lambda m: m.node_tree.nodes["Color Ramp"].color_ramp.elements.new(0.5),
    "keyframe": lambda m: scenes.principled(m).inputs["IOR"].keyframe_insert("default_value"),
    "setting": lambda m: setattr(m, "use_backface_culling", True),
    "name": lambda m: setattr(m, "name", "Mine"),
    "property": lambda m: m.__setitem__("sku", 7),
    "image setting": lambda m: setattr(image_on(m), "alpha_mode", "NONE"),
    "unsaved paint": _paint,
    "saved paint": _paint_and_save,
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_bake_stays(saved, edit):
    obj = tinted()
    node(live(obj), "ValToRGB")
    bake(obj, RED)
    edited = obj.active_material
    EDITS[edit](edited)
    name, summary = edited.name, scenes.tree_summary(edited)
    for color in (GREEN, BLUE):
        bake(obj, color)
    assert len(bpy.data.materials) == 3 and shows(obj) == BLUE
    if edit == "unsaved paint":
        assert image_on(edited).pixels[:3] == (1, 1, 0)
    reopen()
    assert scenes.tree_summary(bpy.data.materials[name]) == summary
    assert shows(bpy.data.materials[name]) == (YELLOW if edit == "saved paint" else RED)


def test_an_edited_bake_outlives_back_to_live(saved):
    obj = tinted()
    bake(obj, RED)
    EDITS["name"](obj.active_material)
    ops.back_to_live()
    reopen()
    assert shows(bpy.data.materials["Mine"]) == RED


def test_a_file_that_was_painted_in_another_program_stays(folder):
    obj = tinted()
    bake(obj, RED)
    (folder / "white_recolored.png").write_bytes(encode_image(scenes.solid(YELLOW)))
    bake(obj, GREEN, lambda: ops.bake(replace=True))
    assert tuple(read_image(folder / "white_recolored.png")[0, 0, :3]) == YELLOW
    assert shows(obj) == GREEN


def test_a_deleted_folder_is_simply_made_again(folder):
    obj = tinted()
    bake(obj, RED)
    before = scenes.census()
    shutil.rmtree(folder)
    bake(obj, GREEN)
    assert names(folder) == ["white_recolored.png"] and scenes.census() == before


def test_a_baked_image_that_the_user_put_in_another_material_stays(saved):
    obj = tinted()
    bake(obj, RED)
    other = scenes.new_quad(scenes.new_material(image_on(obj.active_material), "Other"))
    bake(obj, GREEN)
    assert (shows(obj), shows(other)) == (GREEN, RED)


def test_two_materials_of_one_image_share_no_name_or_path(saved):
    first, second = tinted("A"), tinted("B")
    for colors in ((RED, GREEN), (BLUE, YELLOW)):
        bake(first, colors[0])
        bake(second, colors[1])
        assert (shows(first), shows(second)) == colors
        paths = [image_on(obj.active_material).filepath for obj in (first, second)]
        assert [path.rpartition("white")[2] for path in paths] == [
            "_recolored.png",
            "_recolored_2.png",
        ]


def test_packed_bakes_with_names_in_any_script_have_their_own_paths():
    tints([tinted()], {"红": (1, 0, 0), "蓝": (0, 0, 1)})
    ops.bake_all()
    paths = sorted(image.filepath for image in bpy.data.images if image.use_fake_user)
    assert paths == ["//white_红.png", "//white_蓝.png"]


def test_bake_all_keeps_the_files_of_another_material(folder):
    first, second = tinted("A"), tinted("B")
    for obj, color in ((first, RED), (second, GREEN), (second, BLUE)):
        bake(obj, color, ops.bake_all)
    assert [tuple(read_image(folder / k)[0, 0, :3]) for k in names(folder)] == [RED, BLUE]


def test_bake_all_keeps_what_fits_only_another_mesh(saved):
    material = scenes.new_material()
    paint(material, node(material, "TexNoise").outputs["Color"])
    editing.add_layer([material], METHODS["tint"].layer())
    bpy.context.scene.colorway_bake.size = 16
    cubes = [new_cube(material) for _ in range(2)]
    for cube in (*cubes, *cubes):
        bake(cube, RED, ops.bake_all)
    assert len(names(saved / "colorways") or bpy.data.images) == 2


def test_bake_and_bake_all_take_turns_without_litter(saved):
    obj = tinted()
    tints([obj], {"Red": (1, 0, 0), "Blue": (0, 0, 1)})
    ops.bake()
    ops.bake_all()
    before = scenes.census(), names(saved / "colorways")
    for operator in (ops.bake, ops.bake_all) * 2:
        bake(obj, GREEN, operator)
        assert shows(obj) == GREEN and seals.is_untouched(obj.active_material)
        assert (scenes.census(), names(saved / "colorways")) == before
    Colorways.of(live(obj)).switch(1)
    ops.bake_all()
    assert shows(obj) == GREEN


def test_bake_all_to_a_folder_leaves_a_packed_bake_packed(folder):
    obj = tinted()
    bpy.context.scene.colorway_bake.to = "pack"
    bake(obj, RED)
    bpy.context.scene.colorway_bake.to = "folder"
    bake(obj, GREEN, ops.bake_all)
    assert shows(obj) == RED and names(folder) == ["white_recolored.png"]


@pytest.mark.parametrize("how", ["save as", "save elsewhere", "save copy", "copy the file"])
@pytest.mark.parametrize("rebaked", [0, 1])
def test_two_blends_keep_their_own_textures(folder, how, rebaked):
    bake(tinted(), RED)
    reopen()
    first = folder.parent / "first.blend"
    second = folder.parent / ("old/second.blend" if how == "save elsewhere" else "second.blend")
    shutil.copy(first, second) if how == "copy the file" else save(second, copy=how == "save copy")
    blends = first, second
    for color in (GREEN, BLUE):
        bake(reopen(blends[rebaked])["A"], color)
        assert shows(reopen()["A"]) == color
    assert shows(reopen(blends[1 - rebaked])["A"]) == RED
    assert len(list(folder.parent.rglob("*.png"))) == 2


def test_looking_into_other_blends_leaves_blender_sound(folder):
    obj = tinted()
    for number in range(8):
        bake(obj, RED)
        save(folder.parent / f"{number}.blend", copy=True)
        gc.collect()  # This crashes on a reference that was freed twice.
    assert len(names(folder)) == 8


def test_a_moved_project_still_owns_its_files(tmp_path):
    bpy.context.scene.colorway_bake.to = "folder"
    save(tmp_path / "here/model.blend")
    bake(tinted(), RED)
    reopen()
    (tmp_path / "here").rename(tmp_path / "there")
    bake(reopen(tmp_path / "there/model.blend")["A"], GREEN)
    assert names(tmp_path / "there/colorways") == ["white_recolored.png"]


def test_a_damaged_blend_beside_the_file_does_no_harm(folder):
    obj = tinted()
    bake(obj, RED)
    (folder.parent / "broken.blend").write_bytes(b"not a blend")
    bake(obj, GREEN)
    assert names(folder) == ["white_recolored.png"]


def test_a_bake_of_the_first_release_stays(saved):
    obj = tinted()
    bake(obj, RED)
    old = obj.active_material
    for block in (old, image_on(old)):  # That release set only the other properties.
        for key in ("colorway_seal", "colorway_pixels", "colorway_for"):
            block.pop(key, None)
    bpy.context.scene.pop("colorway_files", None)
    name = old.name
    bake(obj, GREEN)
    assert shows(reopen()["A"]) == GREEN and shows(bpy.data.materials[name]) == RED


def test_a_linked_folder_keeps_its_name(folder, tmp_path):
    (tmp_path / "far/away").mkdir(parents=True)
    try:
        folder.symlink_to(tmp_path / "far/away", target_is_directory=True)
    except OSError:
        pytest.skip("this user may not make links")
    obj = tinted()
    bake(obj, RED)
    path = image_on(obj.active_material).filepath
    assert path.replace("\\", "/") == "//colorways/white_recolored.png"


def test_a_bake_that_an_object_cannot_wear_writes_nothing(folder, tmp_path):
    obj = tinted()
    bpy.data.libraries.write(str(tmp_path / "props.blend"), {scenes.new_quad(name="Prop")})
    with bpy.data.libraries.load(str(tmp_path / "props.blend"), link=True) as (_, wanted):
        wanted.objects = ["Prop"]
    (prop,) = wanted.objects
    bpy.context.scene.collection.objects.link(prop)
    prop.data.materials.append(live(obj))
    select(obj, prop)
    with pytest.raises(RuntimeError, match="is linked"):
        ops.bake()
    assert not folder.exists()


def test_an_object_whose_instances_show_their_own_colorways_stays_live():
    tree, rock = tinted("Tree"), tinted("Rock")
    (material,) = tints([tree], {"Red": (1, 0, 0), "Blue": (0, 0, 1)})
    Colorways.of(material).data.per_object = "random"
    bpy.data.collections.new("Trees").objects.link(tree)
    bpy.ops.object.collection_instance_add(collection="Trees")
    select(tree)
    with pytest.raises(RuntimeError, match="'Tree' stays live"):
        ops.bake()
    select(tree, rock)
    ops.bake()
    assert tree.active_material == material and rock.active_material != live(rock)
