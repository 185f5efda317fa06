"""Small models to export, and ways to export them and read them back."""

import bpy
import scenes
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import plug, upstream
from colorway.addon.blender.export.model_export import ExportSettings, export_model
from models import (
    Gltf,
    node,
    state,
    tints,
)

WHITE = scenes.solid((255, 255, 255))
BYTES = {"Red": (255, 0, 0), "Green": (0, 255, 0), "Blue": (0, 0, 255)}
RED, GREEN, BLUE = BYTES.values()
APPLY = ExportSettings(apply_modifiers=True)


def tinted_quad():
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


def plain_export(path, **options):
    bpy.ops.export_scene.gltf(filepath=str(path), **options)
    return Gltf(path)
