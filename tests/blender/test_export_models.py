"""Baking and exporting the public models."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import upstream
from colorway.addon.blender.data.saved import live_of
from colorway.addon.blender.edit import editing
from colorway.addon.blender.edit.material_setup import set_up
from colorway.addon.blender.export.loading import load_model
from colorway.addon.blender.export.model_export import ExportSettings, export_model
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import materials_of
from colorway.addon.methods.registry import METHODS
from models import (
    Gltf,
    assert_alike,
    bake,
    encoded,
    linear,
    picture,
    show_variant,
    state,
    tints,
    validate,
)

pytestmark = pytest.mark.usefixtures("blender")

MODELS = {
    "greenman": "greenman/greenman.glb",
    "knight": "kaykit_knight/Knight.glb",
    "truck": "kenney_truck/vehicle-truck-red.glb",
    "plane": "plane_obj/plane.obj",
    "chair": "sheen_chair/SheenChair.gltf",
    "tree": "tree/scene.gltf",
    "shoe": "variants_shoe/MaterialsVariantsShoe.gltf",
    "vertex colors": "vertex_color_test/VertexColorTest.glb",
}
OWN_VARIANTS = {
    "shoe": ["midnight", "beach", "street"],
    "chair": ["Mango Velvet", "Peacock Velvet"],
}
WARM = (1.0, 0.5, 0.2)
EIGHT = {f"Team {k}": (1 - k / 9, (k * 3 % 8 + 1) / 8, (k + 1) / 8) for k in range(8)}


@pytest.fixture
def load(assets):
    def load(name):
        path = assets / "models" / MODELS[name]
        objects = load_model(path)
        if name == "plane":
            set_up(objects[0], bpy.data.images.load(str(path.parent / "plane_diffuse.png")))
        return objects

    return load


def unfilter(materials):
    """Cycles filters before it decodes sRGB, so between texels a tint before and after differ."""
    for each in (each for material in materials for each in material.node_tree.nodes):
        if each.type == "TEX_IMAGE":
            each.interpolation = "Closest"


def texture_and_factor(material):
    """Read from the nodes that the importer made, without the add-on's own tracing."""
    nodes = list(upstream([scenes.principled(material).inputs["Base Color"]]))
    image = next((each.image for each in nodes if each.type == "TEX_IMAGE"), None)
    factors = [each.inputs[7].default_value[:3] for each in nodes if each.type == "MIX"]
    return image, np.prod([(1, 1, 1), *factors], axis=0)


@pytest.mark.parametrize("name", [name for name in MODELS if name != "vertex colors"])
def test_every_textured_model_bakes_right(load, name):
    objects = load(name)
    assert "Icosphere" not in bpy.data.objects
    sources = {m: texture_and_factor(m) for m in materials_of(objects)}
    actions = len(bpy.data.actions)
    editing.add_layer(list(sources), METHODS["tint"].layer({"color": (*WARM, 1.0)}))
    unfilter(sources)
    live = picture()
    baked = {live_of(material): material for material in bake(objects)}
    assert_alike(live, picture(), most=1)
    assert len(bpy.data.actions) == actions
    for material, (image, factor) in sources.items():
        if image:
            source, made = images.read_pixels(image), scenes.baked_pixels(baked[material])
            expected = encoded(linear(source[::3, ::3, :3]) * factor * WARM)
            assert scenes.gap(made[::3, ::3, :3], expected) <= 1
            assert np.array_equal(made[..., 3], source[..., 3])


def test_the_trees_cutout_stays_a_cutout(load, assets, tmp_path):
    objects = load("tree")
    tints(objects)
    original = Gltf(assets / "models" / MODELS["tree"]).json["materials"]
    file = Gltf(export_model(objects, tmp_path / "tree.glb").paths[0])
    (leaves,) = (m for m in original if "alphaMode" in m)
    made = [m for m in file.json["materials"] if m["name"].startswith(leaves["name"])]
    assert [m["alphaMode"] for m in made] == [leaves["alphaMode"]] * 3
    assert len(file.json["images"]) == 6


def test_the_vertex_color_model_bakes_and_exports_as_it_looks(load, tmp_path):
    objects = load("vertex colors")
    tints(objects, {"Warm": WARM})
    live = picture(side=160)
    export_model(objects, tmp_path / "model.glb")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "plain.glb"), export_vertex_color="ACTIVE")
    bake(objects)
    assert_alike(live, picture(side=160), most=6, but=0.01)
    for name in ("model.glb", "plain.glb"):
        load_model(tmp_path / name)
        assert_alike(live, picture(side=160), most=6, but=0.01)
    primitives = Gltf(tmp_path / "model.glb").primitives("")
    assert any("COLOR_1" in each["attributes"] for each in primitives)
    validate(tmp_path / "model.glb")


@pytest.mark.parametrize(("name", "apply"), [("shoe", False), ("chair", False), ("knight", True)])
def test_eight_colorways_come_back_from_one_file(load, tmp_path, name, apply):
    objects = load(name)
    if name == "knight":  # Sampling all of its 76 actions would take most of a minute.
        bpy.data.batch_remove(sorted(bpy.data.actions, key=lambda k: k.users)[:-1][:-2])
    for obj in (obj for obj in objects if apply and obj.type == "MESH"):
        obj.modifiers.new("Triangles", "TRIANGULATE")
    colorways = Colorways.of(tints(objects, EIGHT)[0])
    sockets = ["Base Color", "Sheen Tint"] if name == "chair" else ["Base Color"]
    live = []
    for colorways.data.active in range(8):
        live.append([picture(socket, 48) for socket in sockets])
    before, actions = state(), {action.name for action in bpy.data.actions}
    report = export_model(objects, tmp_path / "out.glb", ExportSettings(apply_modifiers=apply))
    assert state() == before
    assert not report.notes
    file = Gltf(tmp_path / "out.glb")
    assert file.variants == [*EIGHT, *OWN_VARIANTS.get(name, ())]
    assert {each["name"] for each in file.json.get("animations", ())} == actions
    assert len(file.json.get("skins", ())) == (name == "knight")
    assert (
        len(file.json["images"]) == {"shoe": 8 + 2 + 3, "chair": 3 * 8 + 3 + 5, "knight": 8}[name]
    )
    load_model(file.path)
    for number, shown in enumerate(live):
        show_variant(number)
        for socket, each in zip(sockets, shown, strict=True):
            assert_alike(each, picture(socket, 48), most=2, but=0.02)
    validate(file.path)


def test_plain_export_keeps_the_shoes_own_variants_and_recolors_the_shown_one(load, tmp_path):
    (shoe,) = (obj for obj in load("shoe") if obj.type == "MESH")
    tints([shoe], {"Red": (1, 0, 0)})
    before = state()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    assert state() == before
    file = Gltf(tmp_path / "out.glb")
    (primitive,) = file.primitives("")
    assert file.variants == ["midnight", "beach", "street"]
    for variant in (None, "midnight", "beach"):
        assert file.texels(primitive, variant)[..., 1].any() == (variant == "beach")
