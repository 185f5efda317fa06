"""The commands on .blend files as artists leave them: baked, linked, partly hidden."""

import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
import scenes
from checkout import python
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import has_layers
from colorway.addon.cli import main
from colorway.addon.files.images import encode_image, read_image
from models import Gltf, tints

LOOK = "--recipe look.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, blender):
    monkeypatch.chdir(tmp_path)
    Path("look.json").write_text(json.dumps({"layers": [{"method": "tint", "color": "#0000ff"}]}))
    return tmp_path


def quad(name="Quad"):
    white = scenes.user_image(scenes.solid((255, 255, 255)), name)
    return scenes.new_quad(scenes.new_material(white, name), name)


def save(name="model.blend", **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), **options)


def reopen(name):
    bpy.ops.wm.open_mainfile(filepath=str(Path(name).absolute()))
    return bpy.data.objects


def colorway(command):
    assert main(command.split()) == 0


def shows(obj):
    return scenes.rendered_texels([obj.active_material], (4, 4))[0][0, 0, :3].tolist()


def in_new_process(command, **options):
    code = f"from colorway.addon.cli import main; sys.exit(main({command.split()}))"
    return subprocess.run(python(code), capture_output=True, text=True, timeout=200, **options)


@pytest.fixture
def with_linked_prop():
    quad("Prop")
    save("props.blend")
    scenes.reset()
    quad()
    save()
    library = str(Path("props.blend").absolute())
    with bpy.data.libraries.load(library, link=True, relative=True) as (_, wanted):
        wanted.objects = ["Prop"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    Path("far.png").write_bytes(encode_image(scenes.solid((1, 2, 3))))
    for block in (bpy.data.images.load("//far.png"), bpy.data.movieclips.load("//far.png")):
        block.use_fake_user = True
    bpy.ops.file.make_paths_relative()
    save()


@pytest.mark.parametrize("command", ["attach", "bake"])
def test_a_linked_prop_is_left_alone_and_paths_stay_relative(with_linked_prop, capfd, command):
    colorway(f"{command} model.blend {LOOK} -o out/deep/blue.blend")
    assert "Left alone: 'Prop' is linked" in capfd.readouterr().err
    objects = reopen("out/deep/blue.blend")
    assert shows(objects["Quad"]) == [0, 0, 255] and objects["Prop"].library
    blocks = bpy.data.libraries[0], bpy.data.images["far.png"], bpy.data.movieclips[0]
    paths = [block.filepath.replace("\\", "/") for block in blocks]
    assert paths == ["//../../props.blend", "//../../far.png", "//../../far.png"]
    assert [path.name for path in Path("out/deep").iterdir()] == ["blue.blend"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("compress", [False, True])
def test_a_full_disk_leaves_the_old_blend(folder, capfd, compress):
    import resource

    quad()
    save(compress=compress)
    command = f"attach model.blend {LOOK} -o out.blend"
    colorway(command)
    good, there = Path("out.blend").read_bytes(), set(folder.iterdir())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def status_with(room):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            return main(command.split())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    for short_by in (len(good) // 2, len(good) // 10, 400):
        # A .blend holds memory addresses, so compressed it is sometimes small enough after all.
        while (status := status_with(len(good) - short_by)) == 0:
            smaller = Path("out.blend").read_bytes()
            assert (
                compress and len(smaller) <= len(good) - short_by and "Quad" in reopen("out.blend")
            )
            good = smaller
        assert status == 1 and "out.blend: cannot be written" in capfd.readouterr().err
        assert Path("out.blend").read_bytes() == good and set(folder.iterdir()) == there


@pytest.mark.parametrize("command", ["attach", "bake"])
def test_a_new_look_shows_on_a_model_that_was_baked(command):
    tints([quad()], {"Red": (1, 0, 0)})
    bpy.ops.colorway.bake()
    save()
    colorway(f"{command} model.blend {LOOK} -o blue.blend")
    assert shows(reopen("blue.blend")["Quad"]) == [0, 0, 255]


def test_textures_that_the_model_wears_are_not_replaced(capfd):
    tints([quad()], {"recolored": (1, 0, 0)})
    save()
    bpy.context.scene.colorway_bake.to = "folder"
    bpy.ops.colorway.bake()
    save()
    for _ in range(2):
        colorway(f"bake model.blend {LOOK} -o colorways")
    texels = [read_image(k)[0, 0, :3].tolist() for k in sorted(Path("colorways").iterdir())]
    assert texels == [[255, 0, 0], [0, 0, 255]]


def test_the_colorway_option_leaves_other_lists_as_they_show():
    tints([quad()], {"Red": (1, 0, 0), "Cyan": (0, 1, 1)})
    bpy.ops.colorway.bake()
    other = quad("Other")
    tints([other], {"Yellow": (1, 1, 0), "Green": (0, 1, 0), "Blue": (0, 0, 1)})
    Colorways.of(other.active_material).switch(1)
    save()
    for out in ("out.blend", "out.glb", "out"):
        colorway(f"bake model.blend --colorway Cyan -o {out}")
    assert [path.name for path in Path("out").iterdir()] == ["Quad_Cyan.png"]
    objects = reopen("out.blend")
    assert [shows(objects[k]) for k in ("Quad", "Other")] == [[0, 255, 255], [0, 255, 0]]
    assert Colorways.of(objects["Other"].active_material).names == ["Yellow", "Green", "Blue"]
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(Path("out.glb").absolute()))
    assert [shows(bpy.data.objects[k]) for k in ("Quad", "Other")] == [[0, 255, 255], [0, 255, 0]]


def _in_collection(obj):
    collection = bpy.data.collections.new(obj.name)
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(obj)
    collection.objects.link(obj)
    return bpy.context.view_layer.layer_collection.children[obj.name]


def test_bake_leaves_out_what_is_hidden_but_not_its_instances():
    quad()
    quad("Hidden").hide_set(True)
    quad("Disabled").hide_viewport = True
    _in_collection(quad("Excluded")).exclude = True
    _in_collection(quad("Closed")).hide_viewport = True
    _in_collection(quad("Tree")).exclude = True
    bpy.ops.object.collection_instance_add(collection="Tree")
    save()
    for out in ("out.glb", "out"):
        colorway(f"bake model.blend {LOOK} -o {out}")
    assert sorted(k.stem for k in Path("out").iterdir()) == ["Quad_recolored", "Tree_recolored"]
    assert sorted(k["name"] for k in Gltf("out.glb").json["meshes"]) == ["Quad", "Tree"]
    colorway(f"attach model.blend {LOOK} -o live.blend")
    assert has_layers(reopen("live.blend")["Hidden"].active_material)


def test_vertex_colors_need_no_material():
    colors = scenes.new_quad().data.color_attributes.new("Scan", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", [1, 0, 0.2159, 1] * 4)
    save()
    colorway(f"bake model.blend {LOOK} --size 8 -o out")
    (path,) = Path("out").iterdir()
    assert scenes.gap(read_image(path)[4, 4, :3], (0, 0, 128)) <= 1


def test_a_suffix_that_cannot_be_written_is_refused(capfd):
    quad()
    save()
    assert main(f"bake model.blend {LOOK} -o out.abc".split()) == 1
    assert "cannot write .abc" in capfd.readouterr().err and not Path("out.abc").exists()


@pytest.mark.parametrize("command", ["attach -o out.blend", "export --engine godot -o out"])
def test_only_paths_are_printed_under_a_studios_color_configuration(command):
    quad()
    save()
    config = next(Path(bpy.utils.resource_path("LOCAL")).rglob("config.ocio"))
    done = in_new_process(f"{command} model.blend {LOOK}", env=os.environ | {"OCIO": str(config)})
    lines = done.stdout.splitlines()
    assert done.returncode == 0 and lines and all(Path(line).is_file() for line in lines)


_WITH_A_CONSOLE = """
import logging, os
from colorway.addon.blender.data.operators import quiet
with open("CONOUT$", "w") as console:
    os.dup2(console.fileno(), 2)
sys.stderr = open(2, "w", closefd=False)
assert "Console" in type(sys.stderr.buffer.raw).__name__
logging.basicConfig()
held = sys.stderr
for _ in range(2):
    with quiet():
        logging.error("as the glTF add-on does")
        held.write("as any add-on may")
print("done")
"""


@pytest.mark.skipif(sys.platform != "win32", reason="needs a Windows console")
def test_writing_to_a_console_that_is_kept_quiet_breaks_nothing():
    options = {"creationflags": subprocess.CREATE_NO_WINDOW, "timeout": 200}  # A hidden console.
    done = subprocess.run(python(_WITH_A_CONSOLE), capture_output=True, text=True, **options)
    assert (done.returncode, done.stdout) == (0, "done\n")
