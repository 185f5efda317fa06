"""Roughness, metallic and coat through the exports, against values worked out by hand."""

import json

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data import images
from colorway.addon.cli import main
from colorway.addon.files.images import read_image
from exports import exported, plain_export
from finish_cases import (
    CHANGED,
    OWN,
    SOCKETS,
    about,
    data_map,
    finished,
    gray,
    import_glb,
    map_at,
    on_two_tiles,
    packed,
    roughness,
    seen,
    shader_input,
    show,
    smoothness,
)
from materials import add
from models import Gltf, show_variant, state, validate
from node_colors import counted_passes

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    return counted_passes(monkeypatch)


def test_a_shader_inside_a_group_is_baked_and_exported(tmp_path):
    def build(c):
        def shader(tree, given):
            node = add(tree, "BsdfPrincipled", given["Color"], 1, given["Alpha"])
            tree.interface.items_tree["Alpha"].name = "Rough"
            return node.outputs[0]

        rough = data_map(c, gray(roughness()), "rough.png").outputs[0]
        c.tree.nodes.remove(c.shader)
        c.group({"Color": c.color, "Alpha": rough}, shader)

    case = finished(build)
    exported([case.obj], tmp_path / "model.glb")
    ops.bake()
    (group,) = (node for node in case.obj.active_material.node_tree.nodes if node.type == "GROUP")
    assert images.read_pixels(map_at(None, group.inputs[1]))[10, [3, 12], 0].tolist() == [204, 153]
    import_glb(tmp_path / "model.glb")
    assert seen() == about([CHANGED[0], *OWN[1:]])


@pytest.mark.parametrize(("is_inverted", "is_baked"), [(True, False), (False, True)])
def test_tiled_maps_are_exported_also_if_inverted_or_packed(is_inverted, is_baked, tmp_path):
    def build(c):
        stored = on_two_tiles(tmp_path, c, np.invert if is_inverted else np.array)
        c.set(c.add("Invert", int(is_inverted), stored).outputs[0], "Roughness")

    finished(build)
    live = seen(2)
    if is_baked:
        ops.bake()
    exported(list(bpy.context.scene.objects), tmp_path / "model.glb")
    import_glb(tmp_path / "model.glb")
    for number, wanted in enumerate((live, OWN)):
        show_variant(number)
        assert seen(2) == about(wanted)


def test_a_smoothness_map_inside_a_group_is_exported_as_roughness(tmp_path):
    def build(c):
        def inverted(tree, given):
            image = scenes.user_image(gray(255 - roughness()), "smooth.png", "Non-Color")
            return add(tree, "Invert", 1, add(tree, "TexImage", image=image).outputs[0]).outputs[0]

        node = c.group({}, inverted, has_output=False)
        node.node_tree.interface.items_tree["Shader"].socket_type = "NodeSocketFloat"
        c.set(node.outputs[0], "Roughness")

    exported([finished(build, {"Own": {}}).obj], tmp_path / "model.glb")
    import_glb(tmp_path / "model.glb")
    assert seen() == about(OWN)


def test_the_bottle_goes_out_matte_white_and_with_a_gold_cap(assets, tmp_path):
    source = assets / "parts/water_bottle/model.glb"
    body, cap = {"at": [[0.0, -0.3, 0.9]]}, {"at": [[0.01, 0.0, 1.6]]}
    white, gold = (
        {"to": "#f2f2f2", "roughness": 0.75, "metallic": 0},
        {"roughness": 0.2, "metallic": 1},
    )
    looks = {"White": [body | white, cap], "Gold": [body, cap | gold | {"to": "#ffe39d"}]}
    recipe = {
        "layers": [{"id": "paint", "method": "regions", "swaps": [body, cap]}],
        "colorways": {name: {"paint": {"swaps": swaps}} for name, swaps in looks.items()},
    }
    (tmp_path / "look.json").write_text(json.dumps(recipe))
    out = tmp_path / "bottle.gltf"
    assert main(["bake", str(source), "--recipe", str(tmp_path / "look.json"), "-o", str(out)]) == 0
    import_glb(source)
    color, own = (
        images.read_pixels(k).astype(int) for k in sorted(bpy.data.images, key=lambda k: k.name)
    )
    own = own.repeat(2, 0).repeat(2, 1)
    white, gold = (
        read_image(tmp_path / f"bottle_textures/BottleMat_rough_metal_{k}.png") for k in looks
    )
    is_brass = (abs(color[..., :3] - (189, 186, 109)).max(axis=2) < 8) & (own[..., 2] > 250)
    is_red = abs(color[..., :3] - (78, 24, 24)).max(axis=2) < 12
    assert np.median(white[is_brass], axis=0)[1:3] == pytest.approx([191, 0], abs=3)
    assert np.array_equal(gold[is_brass], own[is_brass])
    assert (white[is_red] == own[is_red]).all(axis=1).mean() > 0.99
    # The cap and the logo have one paint. Only the cap turns to metal.
    is_cap = gold[is_red][:, 2] > 200
    assert 0.3 < is_cap.mean() < 0.95
    assert (gold[is_red] == own[is_red]).all(axis=1)[~is_cap].mean() > 0.9
    assert all(np.array_equal(each[..., 0], own[..., 0]) for each in (white, gold))
    validate(out)


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize(("build", "worn"), [(packed, "Own"), (smoothness, "Matte")])
def test_a_worn_bake_goes_out_with_the_finish_of_each_colorway(build, worn, is_edited, tmp_path):
    case = finished(build)
    show(case, worn)
    ops.bake()
    if is_edited:
        shader_input(case.obj.active_material, "IOR").default_value = 1.25
    document = Gltf(exported([case.obj], tmp_path / "model.glb").paths[0])
    import_glb(document.path)
    for number, wanted in enumerate((CHANGED, OWN)):
        show_variant(number)
        assert seen() == about(wanted)


@pytest.mark.parametrize("is_baked", [False, True])
def test_blenders_own_gltf_export_has_the_finish(is_baked, tmp_path):
    finished(smoothness)
    if is_baked:
        ops.bake()
    before = state()
    plain_export(tmp_path / "model.glb")
    assert state() == before
    import_glb(tmp_path / "model.glb")
    assert seen() == about(CHANGED)


@pytest.mark.parametrize("suffix", [".fbx", ".obj"])
def test_fbx_and_obj_get_a_gray_map_for_each_channel(suffix, tmp_path):
    report = exported([finished(packed).obj], tmp_path / f"model{suffix}")
    assert report.notes == ["The coat is left out: FBX and OBJ have none"]
    for path, wanted in zip(report.paths, (CHANGED, OWN), strict=False):
        scenes.reset()
        (bpy.ops.wm.obj_import if suffix == ".obj" else bpy.ops.import_scene.fbx)(
            filepath=str(path)
        )
        for socket in SOCKETS[:2]:  # The OBJ importer takes every map for a color.
            map_at(bpy.data.materials[0], socket).colorspace_settings.is_data = True
        assert seen()[:2] == about(wanted[:2])
