"""A layer's own name: in its siblings, in a saved file and in recipes."""

import json

import bpy
import pytest
from colorway.addon.blender.material.stack import Stack
from colorway.addon.errors import ColorwayError
from colorway.addon.files.recipes import parse_recipe
from scenes import new_material

NAME = 'Tröt "*/ {image} \\ 色'


def _labels():
    return [
        [layer.label for layer in Stack(bpy.data.materials[name]).layers] for name in ("A", "B")
    ]


@pytest.fixture
def two_materials(blender):
    """One shared Paint Regions layer, and a Tint that only the first has."""
    bpy.ops.mesh.primitive_cube_add()
    mesh = bpy.context.object.data
    for name, color in (("A", (0.8, 0.1, 0.1, 1)), ("B", (0.1, 0.1, 0.8, 1))):
        material = new_material(name=name)
        material.node_tree.nodes["Principled BSDF"].inputs[0].default_value = color
        mesh.materials.append(material)
    mesh.polygons[0].material_index = 1
    bpy.ops.colorway.find_colors()
    bpy.ops.colorway.rename_layer(name=f" {NAME} ")
    bpy.ops.colorway.add_layer(method="tint")


def test_a_name_is_shared_and_saved(two_materials, tmp_path):
    path = str(tmp_path / "named.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert _labels() == [[NAME, "Tint"], [NAME]]
    bpy.ops.colorway.select_layer(index=0)
    bpy.ops.colorway.rename_layer(name=" ")
    assert _labels() == [["Paint Regions", "Tint"], ["Paint Regions"]]


def test_a_name_goes_through_a_recipe(two_materials, tmp_path):
    path = tmp_path / "named.json"
    bpy.ops.colorway.add_colorway()
    bpy.ops.colorway.save_recipe(filepath=str(path))
    assert [k.get("name") for k in json.loads(path.read_text("utf-8"))["layers"]] == [NAME, None]
    bpy.ops.colorway.remove_stack()
    bpy.ops.colorway.load_recipe(filepath=str(path))
    assert _labels() == [[NAME, "Tint"], [NAME]]


@pytest.mark.parametrize("name", [3, None, "a\0b", "\ud800"])
def test_a_name_must_be_text(name):
    with pytest.raises(ColorwayError, match="layer 1: 'name' must be text"):
        parse_recipe({"layers": [{"method": "tint", "name": name}]})
