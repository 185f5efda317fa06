"""Export Model on collection instances and geometry nodes."""

import bpy
import pytest
from colorway.addon.blender.export.loading import load_model
from colorway.addon.blender.export.model_export import ExportSettings
from colorway.addon.blender.material.colorways import Colorways
from exports import APPLY, GREEN, exported, row_of_colors, scatter
from models import (
    Gltf,
    show_variant,
    validate,
)

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.parametrize("mode", ["assigned", "random"])
def test_geometry_nodes_instances_export_as_they_look(quad, tmp_path, mode):
    Colorways.of(quad.active_material).data.per_object = mode
    obj = scatter(quad)
    shown = row_of_colors()
    assert len({tuple(each) for each in shown}) > 1
    (note,) = exported(
        [obj, quad], tmp_path / "out.glb", ExportSettings(apply_modifiers=False)
    ).notes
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
