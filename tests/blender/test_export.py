"""Export Model and Blender's own glTF export, on models that the tests make."""

import os
import tracemalloc

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import plug, upstream
from colorway.addon.blender.edit import editing
from colorway.addon.blender.export.loading import load_model, model_files
from colorway.addon.blender.export.model_export import ExportSettings, export_model, export_paths
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.ramp import Ramp
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from models import (
    Gltf,
    assert_alike,
    bake,
    new_cube,
    node,
    paint,
    picture,
    show_variant,
    state,
    tints,
    validate,
)

pytestmark = pytest.mark.usefixtures("blender")

WHITE = scenes.solid((255, 255, 255))
BYTES = {"Red": (255, 0, 0), "Green": (0, 255, 0), "Blue": (0, 0, 255)}
RED, GREEN, BLUE = BYTES.values()
APPLY = ExportSettings(apply_modifiers=True)


@pytest.fixture
def quad(blender):
    obj, _ = scenes.textured_quad(WHITE)
    tints([obj])
    return obj


def exported(objects, path, settings=ExportSettings()):
    """Also checks that the scene is as it was, and that the report lists just what is on disk."""
    before, there = state(), files(path.parent)
    report = export_model(objects, path, settings)
    assert state() == before
    assert files(path.parent) == there | set(report.paths)
    return report


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def color_of(obj):
    base = scenes.principled(obj.active_material).inputs["Base Color"]
    image = next(each.image for each in upstream([base]) if each.type == "TEX_IMAGE")
    return tuple(images.read_pixels(image)[0, 0, :3].tolist())


def linked_copy(obj, name):
    copy = obj.copy()
    copy.name = name
    copy.location.x += 2
    bpy.context.scene.collection.objects.link(copy)
    return copy


@pytest.mark.parametrize("name", ["out.glb", "out put.GLTF"])
def test_one_file_holds_every_colorway_and_shares_what_does_not_change(quad, tmp_path, name):
    live = quad.active_material
    bump = node(live, "TexImage", image=scenes.user_image(scenes.solid((128, 128, 255)), "bump"))
    paint(live, node(live, "NormalMap", 1, bump.outputs[0]).outputs[0], "Normal")
    Colorways.of(live).data.active = 1
    report = exported([quad], tmp_path / name)
    file = Gltf(report.paths[0])
    assert report.paths[0] == tmp_path / name and not report.notes
    assert set(export_paths([quad], tmp_path / name)) == set(report.paths)
    assert file.variants == list(BYTES) and file.colors() == [GREEN]
    assert [file.colors(variant=each)[0] for each in BYTES] == [RED, GREEN, BLUE]
    assert sorted(k["name"] for k in file.json["materials"]) == sorted(f"Paint {k}" for k in BYTES)
    assert len(file.json["images"]) == 4 and len(file.json["meshes"]) == 1
    validate(file.path)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".OBJ"])
def test_a_file_for_each_colorway_carries_its_texture_when_moved(quad, tmp_path, suffix):
    scenes.new_quad(name="Not chosen")
    settings = ExportSettings(one_file=False)
    promised = export_paths([quad], tmp_path / "a" / f"out{suffix}", settings)
    report = exported([quad], tmp_path / "a" / f"out{suffix}", settings)
    assert [path.name for path in report.paths[:3]] == [f"out_{name}{suffix}" for name in BYTES]
    assert set(promised) == {path for path in report.paths if path.suffix != ".png"}
    (tmp_path / "a").rename(tmp_path / "b")
    for name, color in BYTES.items():
        (obj,) = load_model(tmp_path / "b" / f"out_{name}{suffix}")
        assert color_of(obj) == color and obj.active_material.name.startswith("Paint")


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_a_stack_without_colorways_gives_just_the_path(tmp_path, suffix):
    obj, live = scenes.textured_quad(WHITE)
    editing.add_layer([live], METHODS["tint"].layer({"color": (1.0, 0.0, 0.0, 1.0)}))
    assert exported([obj], tmp_path / f"out{suffix}").paths[0] == tmp_path / f"out{suffix}"
    assert color_of(*load_model(tmp_path / f"out{suffix}")) == RED


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_a_procedural_color_lies_right_in_every_format(tmp_path, suffix):
    live = scenes.new_material()
    paint(live, node(live, "TexCoord").outputs["Generated"])
    obj = new_cube(live)
    obj.data.uv_layers[0].uv.foreach_set("vector", np.zeros(48, "f4"))
    tints([obj], {"Warm": (1, 0.8, 0.5)})
    shown = picture()
    exported([obj], tmp_path / f"out{suffix}", ExportSettings(size=256))
    load_model(tmp_path / f"out{suffix}")
    assert_alike(shown, picture(), most=3, but=0.02)


@pytest.mark.parametrize("suffix", [".fbx", ".obj"])
def test_fbx_and_obj_keep_the_tinted_texture_of_a_material_with_no_layer(quad, tmp_path, suffix):
    other = scenes.new_material(scenes.user_image(WHITE), "Other")
    texture = scenes.image_node(other).outputs[0]
    paint(other, node(other, "MixRGB", 1, texture, (1, 1, 0, 1), blend_type="MULTIPLY").outputs[0])
    exported([quad, scenes.new_quad(other, "Other")], tmp_path / f"out{suffix}")
    loaded = load_model(tmp_path / f"out_Blue{suffix}")
    assert {obj.name: color_of(obj) for obj in loaded} == {"Quad": BLUE, "Other": (255, 255, 0)}


@pytest.mark.parametrize("modifier", ["SUBSURF", "MIRROR"])
def test_objects_that_share_a_mesh_keep_their_colorways_with_apply_modifiers(
    quad, tmp_path, modifier
):
    quad.modifiers.new("Modifier", modifier)
    other = linked_copy(quad, "Other")
    Colorways.of(quad.active_material).data.per_object = "assigned"
    quad["colorway"], other["colorway"] = 2, 3
    file = Gltf(exported([quad, other], tmp_path / "out.glb", APPLY).paths[0])
    assert (file.colors("Quad"), file.colors("Other")) == ([GREEN], [BLUE])
    assert all(file.colors(variant=name) == [color] * 2 for name, color in BYTES.items())
    assert file.json["accessors"][file.primitives("Quad")[0]["indices"]]["count"] > 6
    validate(file.path)


def test_a_model_that_is_baked_exports_its_colorways_and_shares_its_geometry(quad, tmp_path):
    other = linked_copy(quad, "Other")
    Colorways.of(quad.active_material).data.per_object = "assigned"
    other["colorway"] = 3
    bake([quad, other])
    file = Gltf(exported([quad, other], tmp_path / "out.glb").paths[0])
    assert (file.colors("Quad"), file.colors("Other")) == ([RED], [BLUE])
    assert file.colors(variant="Green") == [GREEN] * 2
    assert len({k["attributes"]["POSITION"] for k in file.primitives("")}) == 1


def test_each_copy_of_an_array_gets_its_own_procedural_color(tmp_path):
    live = scenes.new_material()
    place = node(
        live,
        "VectorMath",
        node(live, "TexCoord").outputs["Object"],
        (0.25,) * 3,
        operation="MULTIPLY",
    )
    paint(live, place.outputs[0])
    obj = scenes.new_quad(live)
    obj.modifiers.new("Array", "ARRAY").count = 3
    tints([obj], {"Warm": (1, 0.8, 0.5)})
    shown = picture()
    exported([obj], tmp_path / "out.glb", ExportSettings(apply_modifiers=True, size=256))
    load_model(tmp_path / "out.glb")
    assert_alike(shown, picture(), most=4, but=0.02)


def test_a_linked_model_exports_both_ways(quad, tmp_path):
    Colorways.of(quad.active_material).data.per_object = "assigned"
    linked_copy(quad, "Other")["colorway"] = 2
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "library.blend"))
    scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Quad", "Other"]
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    file = Gltf(exported(wanted.objects, tmp_path / "out.glb").paths[0])
    assert file.colors(variant="Blue") == [BLUE] * 2
    for each in (file, plain_export(tmp_path / "plain.glb")):
        assert (each.colors("Quad"), each.colors("Other")) == ([RED], [GREEN])


def test_a_material_that_lacks_a_colorway_keeps_what_it_shows(quad, tmp_path):
    other = scenes.new_quad(scenes.new_material(scenes.user_image(WHITE), "Other"), "Other")
    tints([other], {"Yellow": (1, 1, 0), "Blue": (0, 0, 1)})
    file = Gltf(exported([quad, other], tmp_path / "out.glb").paths[0])
    assert file.variants == [*BYTES, "Yellow"]
    assert file.colors("Other", "Green") == [(255, 255, 0)] and file.colors("Quad", "Yellow") == [
        RED
    ]
    assert file.colors(variant="Blue") == [BLUE] * 2


def test_udim_tiles_each_get_their_variants(tmp_path):
    for tile, color in ((1001, (255, 255, 0)), (1002, (0, 255, 255))):
        (tmp_path / f"skin.{tile}.png").write_bytes(encode_image(scenes.solid(color)))
    image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.new(1002)
    live = scenes.new_material(image)
    objects = [scenes.new_quad(live, "AB"[k], (k, 0), (k, 0)) for k in (0, 1)]
    tints(objects)
    file = Gltf(exported(objects, tmp_path / "out.glb").paths[0])
    assert file.colors("A", "Red") + file.colors("B", "Red") == [RED, (0, 0, 0)]
    assert file.colors("A", "Blue") + file.colors("B", "Blue") == [(0, 0, 0), BLUE]
    validate(file.path)


@pytest.mark.parametrize("format", ["jpeg", "webp", "png_indexed", "png16"])
def test_textures_take_the_chosen_format_and_size(quad, tmp_path, format):
    file = Gltf(
        exported([quad], tmp_path / "o.glb", ExportSettings(format=format, size=8)).paths[0]
    )
    assert {k["mimeType"] for k in file.json["images"]} == {
        "image/png" if "png" in format else f"image/{format}"
    }
    texels = file.texels(file.primitives("")[0], "Blue")
    assert texels.shape == (8, 8, 4)
    assert texels[0, 0] / np.iinfo(texels.dtype).max == pytest.approx((0, 0, 1, 1), abs=0.01)
    validate(file.path)


def test_parents_and_rigs_come_along_and_the_pose_and_mode_stay(quad, tmp_path):
    bpy.ops.object.armature_add()
    rig, holder = bpy.context.active_object, scenes.new_quad(name="Holder")
    bone = rig.pose.bones[0]
    for frame in (1, 5):
        bone.location.x = frame
        bone.keyframe_insert("location", frame=frame)
    quad.vertex_groups.new(name=bone.name).add(range(4), 1, "REPLACE")
    quad.modifiers.new("Mirror", "MIRROR")
    quad.modifiers.new("Rig", "ARMATURE").object = quad.parent = rig
    rig.parent = holder
    bpy.context.scene.frame_set(3)
    bone.scale, bone.location.y = (2, 2, 2), 7
    rig.hide_viewport = True
    bpy.ops.object.mode_set(mode="EDIT")
    file = Gltf(exported([quad], tmp_path / "out.glb", APPLY).paths[0])
    assert {k["name"] for k in file.json["nodes"]} == {"Quad", "Armature", "Bone", "Holder"}
    assert len(file.json["skins"]) == len(file.json["animations"]) == 1
    assert "WEIGHTS_0" in file.primitives("Quad")[0]["attributes"]
    load_model(exported([quad], tmp_path / "out.fbx", APPLY).paths[2])
    loaded = bpy.data.objects["Quad"]
    assert loaded.find_armature() and bpy.data.actions and len(loaded.data.polygons) == 2
    assert color_of(loaded) == BLUE
    validate(file.path)


AWKWARD = ["a/b", 'say "hi"', "..", "Red", "red", "赤 チーム", "é" * 200, "é" * 201, "%20#?", "CON"]


def test_awkward_names_keep_their_spelling_and_give_safe_distinct_files(tmp_path):
    obj, _ = scenes.textured_quad(WHITE)
    tints([obj], {name: (k / 10, 1, 0) for k, name in enumerate(AWKWARD)})
    for name in ("one.glb", "one.gltf"):
        file = Gltf(exported([obj], tmp_path / name).paths[0])
        assert file.variants == AWKWARD
        assert {k["name"] for k in file.json["materials"]} == {f"Paint {k}" for k in AWKWARD}
        assert len({file.colors(variant=each)[0] for each in AWKWARD}) == len(AWKWARD)
    paths = exported([obj], tmp_path / "each" / "out.obj").paths[: len(AWKWARD)]
    assert {path.parent for path in paths} == {tmp_path / "each"}
    assert len({path.name.casefold() for path in paths}) == len(AWKWARD)
    assert len({color_of(*load_model(path)) for path in paths}) == len(AWKWARD)
    validate(file.path)


# Instances.


def scatter(source, count=6):
    """An object whose geometry nodes put instances in a row, with `colorway` 1, 2, 3, 1, ..."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line, info, place, store, index, end = (
        tree.nodes.new(kind if kind.startswith("Node") else f"GeometryNode{kind}")
        for kind in [
            "MeshLine",
            "ObjectInfo",
            "InstanceOnPoints",
            "StoreNamedAttribute",
            "InputIndex",
            "NodeGroupOutput",
        ]
    )
    line.inputs["Count"].default_value, line.inputs["Offset"].default_value = count, (1, 0, 0)
    info.inputs["Object"].default_value = source
    store.domain, store.inputs["Name"].default_value = "INSTANCE", "colorway"
    plug(line.outputs[0], [place.inputs["Points"]])
    plug(info.outputs["Geometry"], [place.inputs["Instance"]])
    plug(place.outputs[0], [store.inputs["Geometry"]])
    plug(
        node(tree, "Math", index.outputs[0], 4, 1, operation="WRAP").outputs[0],
        [store.inputs["Value"]],
    )
    plug(store.outputs[0], [end.inputs[0]])
    obj = scenes.new_quad(name="Scatter")
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    source.location.y = -5
    return obj


def row_of_colors(count=6):
    with scenes.Showing([m for m in bpy.data.materials if m.users]):
        return scenes.render(count, 1, count)[0, :, :3].round().tolist()


@pytest.mark.parametrize("mode", ["assigned", "random"])
def test_geometry_nodes_instances_export_as_they_look(quad, tmp_path, mode):
    Colorways.of(quad.active_material).data.per_object = mode
    obj = scatter(quad)
    shown = row_of_colors()
    assert len({tuple(each) for each in shown}) > 1
    (note,) = exported([obj, quad], tmp_path / "out.glb").notes
    assert "'Scatter' need Apply Modifiers" in note
    file = Gltf(exported([obj], tmp_path / "out.glb", APPLY).paths[0])
    assert file.colors(variant="Green") == [GREEN] * 6
    load_model(file.path)
    assert row_of_colors() == shown
    validate(file.path)


@pytest.mark.parametrize("mode", ["off", "assigned"])
def test_collection_instances_export_as_they_look(quad, tmp_path, mode):
    Colorways.of(quad.active_material).data.per_object = mode
    collection = bpy.data.collections.new("Kit")
    collection.objects.link(quad)
    bpy.context.scene.collection.objects.unlink(quad)
    holders = [bpy.data.objects.new("Holder", None) for _ in range(3)]
    for k, obj in enumerate(holders):
        obj.instance_type, obj.instance_collection = "COLLECTION", collection
        obj.location.x, obj["colorway"] = k, 3 - k
        bpy.context.scene.collection.objects.link(obj)
    shown = row_of_colors(3)
    load_model(exported(holders, tmp_path / "out.glb").paths[0])
    assert row_of_colors(3) == shown
    show_variant(1)
    assert row_of_colors(3) == [[0, 1, 0]] * 3


# Failures.


def test_canceling_a_bake_leaves_no_file(quad, tmp_path):
    before = state()
    steps = Bake(plan([quad], True), BakeSettings(tmp_path / "new")).steps()
    assert [next(steps) for _ in range(3)] == pytest.approx([0, 1 / 3, 2 / 3])
    steps.close()
    assert not list(tmp_path.iterdir()) and state() == before


def jobs(obj):
    yield lambda folder: Bake(plan([obj], True), BakeSettings(folder)).run()
    for suffix in (".glb", ".gltf", ".fbx", ".obj"):
        yield lambda folder, suffix=suffix: export_model([obj], folder / f"out{suffix}")


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_disk_that_fills_up_leaves_the_old_files_and_the_scene(tmp_path):
    import resource

    rng = np.random.RandomState(1)
    obj, _ = scenes.textured_quad(rng.randint(0, 256, (64, 64, 4)).astype(np.uint8))
    tints([obj], {"Black": (0, 0, 0), "White": (1, 1, 1)})
    (tmp_path / "out.glb").write_bytes(b"old")
    before, limits = state(), resource.getrlimit(resource.RLIMIT_FSIZE)
    for job in jobs(obj):
        # The system itself then refuses to let a file grow, as it does on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, limits[1]))
        try:
            with pytest.raises(ColorwayError, match="too large"):
                job(tmp_path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert [(k.name, k.read_bytes()) for k in tmp_path.iterdir()] == [("out.glb", b"old")]
        assert state() == before


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_a_disk_that_fills_up_while_blender_writes_is_noticed(quad, tmp_path, suffix):
    import resource

    quad.modifiers.new("Fine", "SUBSURF").levels = 6
    before, limits = state(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
    try:
        with pytest.raises(ColorwayError, match="out"):
            export_model([quad], tmp_path / f"out{suffix}", APPLY)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir()) and state() == before


@pytest.mark.parametrize("why", ["a file", "read-only"])
def test_a_folder_that_cannot_be_written_is_named(quad, tmp_path, why):
    folder = tmp_path / "locked"
    folder.write_bytes(b"") if why == "a file" else folder.mkdir(0o500)
    if why == "read-only" and os.access(folder, os.W_OK):
        pytest.skip("this user may write anywhere")
    before = state()
    for job in jobs(quad):
        with pytest.raises(ColorwayError, match=r"locked.*cannot be written"):
            job(folder)
        assert list(tmp_path.rglob("*")) == [folder] and state() == before


def test_an_export_never_replaces_what_the_model_was_read_from(quad, tmp_path):
    export_model([quad], tmp_path / "model.gltf")
    (tmp_path / "model.gltf").rename(tmp_path / "source.gltf")
    objects = load_model(tmp_path / "source.gltf")
    tints(objects)
    inputs, there = model_files(tmp_path / "source.gltf"), files(tmp_path)
    assert set(inputs) == there
    with pytest.raises(ColorwayError, match="would overwrite an input"):
        export_model(objects, tmp_path / "model.gltf", protected=inputs)
    assert files(tmp_path) == there


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [("out.stl", {}, "must end in one of"), ("out.glb", {"format": "exr"}, "cannot hold OpenEXR")],
)
def test_an_impossible_export_is_refused(quad, tmp_path, name, settings, message):
    with pytest.raises(ColorwayError, match=message):
        export_model([quad], tmp_path / name, ExportSettings(**settings))
    assert not files(tmp_path)


def test_memory_does_not_grow_with_the_colorways_written_to_disk(tmp_path, monkeypatch):
    # With several threads, the peak depends on how their tiles happen to overlap.
    monkeypatch.setattr("colorway.addon.parallel.WORKERS", 1)
    noise = np.random.RandomState(1).randint(0, 256, (512, 512, 4)).astype(np.uint8)
    obj, _ = scenes.textured_quad(noise)

    def peak(count):
        tints([obj], {str(k): (1, 1, 1 - k / 99) for k in range(count)})
        tracemalloc.start()
        Bake(plan([obj], True), BakeSettings(tmp_path)).run()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(files(tmp_path)) == count and len(bpy.data.images) <= 2
        return most

    peak(2)  # Fills the caches.
    few = peak(2)
    assert peak(24) - few < noise.nbytes * 3


# Loading.


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf", ".fbx", ".obj", ".stl"])
@pytest.mark.parametrize("content", [None, b"", b"glTF{ this is no model \xff" * 9])
def test_a_bad_model_gets_one_line_and_no_chatter(tmp_path, capfd, suffix, content):
    path = tmp_path / f"bad{suffix}"
    if content is not None:
        path.write_bytes(content)
    capfd.readouterr()
    with pytest.raises(ColorwayError) as caught:
        load_model(path)
    assert str(caught.value).startswith(f"{path}: ") and "\n" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_a_blend_file_loads_with_its_stack(quad, tmp_path, capfd):
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend"))
    path = (tmp_path / "a.blend").rename(tmp_path / "A.BLEND")
    scenes.reset()
    capfd.readouterr()
    report = export_model(load_model(path), tmp_path / "out.glb", protected=model_files(path))
    assert capfd.readouterr() == ("", "")
    assert Gltf(report.paths[0]).colors(variant="Blue") == [BLUE]


# File > Export > glTF.


def plain_export(path, **options):
    bpy.ops.export_scene.gltf(filepath=str(path), **options)
    return Gltf(path)


@pytest.mark.parametrize("apply", [False, True])
def test_plain_export_has_what_each_object_shows(quad, tmp_path, apply):
    quad.modifiers.new("Fine", "SUBSURF")
    other = linked_copy(quad, "Other")
    Colorways.of(quad.active_material).data.per_object = "assigned"
    other["colorway"] = 3
    before = state()
    file = plain_export(tmp_path / "out.glb", export_apply=apply)
    assert (file.colors("Quad"), file.colors("Other")) == ([RED], [BLUE])
    assert state() == before
    validate(file.path)


def test_plain_export_has_the_recolored_texture_and_not_the_ramp(tmp_path):
    _, live = scenes.textured_quad(WHITE)
    ramp = Ramp.even([from_hex("#201040"), from_hex("#ffc040")])
    (layer,) = editing.add_layer([live], METHODS["gradient"].layer({"ramp": ramp}))
    file = plain_export(tmp_path / "out.gltf", export_format="GLTF_SEPARATE")
    assert file.colors() == [(0xFF, 0xC0, 0x40)] and len(file.json["images"]) == 1
    layer.node.mute = True
    assert plain_export(tmp_path / "out.glb").colors() == [(255, 255, 255)]


def test_plain_export_leaves_a_baked_material_as_it_is(quad, tmp_path):
    live = quad.active_material
    # The bake then goes on the object, where the exporter does not look once it applies modifiers.
    linked_copy(quad, "Other").select_set(False)
    quad.modifiers.new("Fine", "SUBSURF")
    bake([quad])
    Colorways.of(live).data.active = 2
    assert plain_export(tmp_path / "o.glb", use_selection=True, export_apply=True).colors() == [RED]


def test_a_failed_plain_export_leaves_the_live_materials_also_in_a_saved_file(quad, tmp_path):
    (tmp_path / "file").write_bytes(b"")
    bpy.context.scene.frame_set(0)  # Where a failed export leaves it, with or without Colorway.
    before = state()
    with pytest.raises(RuntimeError):
        plain_export(tmp_path / "file" / "folder" / "out.glb")
    assert state() == before
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "saved.blend"))
    (obj,) = load_model(tmp_path / "saved.blend")
    assert Stack(obj.active_material).layers and len(bpy.data.materials) == 1
    assert plain_export(tmp_path / "out.glb").colors() == [RED]


def test_plain_export_warns_of_a_material_that_cannot_be_baked(quad, tmp_path, capfd):
    rim = scenes.new_material(name="Rim")
    paint(rim, node(rim, "Fresnel").outputs[0])
    scenes.new_quad(rim, "Other")
    editing.add_layer([rim], METHODS["tint"].layer())
    assert plain_export(tmp_path / "out.glb").colors("Quad") == [RED]
    assert "'Rim' is exported without its layers" in "".join(capfd.readouterr())


def test_plain_export_warns_that_instances_share_one_colorway(quad, tmp_path, capfd):
    Colorways.of(quad.active_material).data.per_object = "random"
    scatter(quad)
    plain_export(tmp_path / "out.glb", export_apply=True)
    assert "use Colorway's Export Model" in "".join(capfd.readouterr())


def test_plain_export_works_after_the_factory_settings_were_loaded(tmp_path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    tints([scenes.textured_quad(WHITE)[0]])
    assert plain_export(tmp_path / "out.glb").colors() == [RED]
