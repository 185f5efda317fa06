"""Whole models: pictures of them, what glTF files hold, and all that an export could disturb."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path
from urllib.parse import unquote

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake import materials
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.data.uv_faces import array_of
from colorway.addon.blender.edit import recipes
from colorway.addon.blender.export import own_variants
from colorway.addon.blender.material.stack import materials_of
from colorway.addon.color.pixels import convert
from colorway.addon.files.images import decode_image, read_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recipe import Recipe
from mathutils import Euler, Matrix

PRIMARIES = {"Red": (1, 0, 0), "Green": (0, 1, 0), "Blue": (0, 0, 1)}
_VALIDATE = """
const fs = require('fs'), path = require('path'), [modules, file] = process.argv.slice(1);
const read = name => new Uint8Array(fs.readFileSync(name));
require(path.join(modules, 'gltf-validator')).validateBytes(read(file), {
  maxIssues: 0,
  externalResourceFunction: async uri => read(path.resolve(file, '..', decodeURIComponent(uri))),
}).then(report => console.log(JSON.stringify(report.issues.messages)));
"""


def linear(encoded):
    share = encoded / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def encoded(value):
    return np.rint(
        np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055) * 255
    )


def tints(objects, colors=PRIMARIES):
    """Gives the objects' materials a colorway for each color."""
    colorways = {name: {"tint": {"color": (*color, 1.0)}} for name, color in colors.items()}
    recipe = Recipe((METHODS["tint"].layer(id="tint"),), colorways)
    return recipes.attach(materials_of(objects), recipe)


def bake(objects, **settings):
    return materials.put_on_model(Bake(plan(objects, False), BakeSettings(**settings)).run())


def node(owner, kind, *inputs, **settings):
    """A new shader node. Each of `inputs` is an output to plug in, a value, or None."""
    made = getattr(owner, "node_tree", owner).nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(made, name, value)
    for socket, value in zip(made.inputs, inputs, strict=False):
        if isinstance(value, bpy.types.NodeSocket):
            plug(value, [socket])
        elif value is not None:
            socket.default_value = value
    return made


def paint(material, output, socket="Base Color"):
    plug(output, [scenes.principled(material).inputs[socket]])


def new_cube(material, uvs=True, at=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(calc_uvs=uvs, location=at)
    obj = bpy.context.active_object
    obj.data.materials.append(material)
    return obj


def picture(socket="Base Color", side=96, turn=(-1.0, 0.5, 0.3)):
    """Bytes of what reaches an input of the shader, all over the scene, seen at an angle."""
    scene, rotation = bpy.context.scene, Euler(turn).to_matrix().to_4x4()
    points = np.concatenate(
        [
            (array_of(each.object.data.vertices, "co", "f4", 3) @ matrix[:3, :3].T + matrix[:3, 3])
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.object.type == "MESH"
            for matrix in [np.array(rotation @ each.matrix_world)]
        ]
    )
    low, span = points.min(axis=0), np.ptp(points, axis=0).max()
    stand = bpy.data.objects.new("Stand", None)
    # Not quite filling the view, so that no sample falls exactly on an edge.
    stand.matrix_basis = Matrix.Scale(0.987 / span, 4) @ Matrix.Translation(-low) @ rotation
    roots = [obj for obj in scene.objects if obj.parent is None]
    scene.collection.objects.link(stand)
    for obj in roots:
        obj.parent = stand
    with scenes.Showing([m for m in bpy.data.materials if m.users], socket):
        floats = scenes.render(side, side)
    for obj in roots:
        obj.parent = None
    bpy.data.objects.remove(stand)
    return convert(floats, np.uint8)[..., :3]


def assert_alike(a, b, most=2, but=0.0):
    """All but a share of the pixels that show something are within `most` of each other."""
    shown = a.any(axis=2) | b.any(axis=2)
    gaps = np.abs(a.astype(int) - b).max(axis=2)[shown]
    assert shown.mean() > 0.02
    assert (gaps > most).mean() <= but, (
        np.percentile(gaps, (50, 90, 99, 100)),
        (gaps > most).mean(),
    )


def state():
    context, data = bpy.context, bpy.data

    def of_object(obj):
        slots = [(slot.link, slot.material) for slot in obj.material_slots]
        maps = [
            (k.name, k.active, k.active_render, [each.vector[:] for each in k.uv[:64]])
            for k in getattr(obj.data, "uv_layers", ())
        ]
        pose = [bone.matrix_basis.copy() for bone in obj.pose.bones] if obj.pose else None
        modifiers = [(each.show_viewport, each.show_render) for each in obj.modifiers]
        action = obj.animation_data and obj.animation_data.action
        variants = [(k.material_slot_index, k.material) for k in own_variants.entries(obj)]
        shown = obj.select_get(), obj.hide_viewport, obj.mode, obj.instance_type
        return obj.data, slots, maps, pose, modifiers, action, variants, shown

    return {
        **scenes.census(),
        "collections": [each.name for each in data.collections],
        "objects": {obj.name: of_object(obj) for obj in context.scene.objects},
        "trees": {m.name: scenes.tree_summary(m) for m in data.materials},
        "active": context.view_layer.objects.active,
        "scene": (
            context.scene,
            context.scene.frame_current,
            context.scene.get("colorway_files"),
        ),
        "render": (context.scene.render.engine, context.scene.cycles.samples),
        "variants": context.preferences.addons[
            "io_scene_gltf2"
        ].preferences.KHR_materials_variants_ui,
    }


class Gltf:
    def __init__(self, path):
        self.path, data = Path(path), Path(path).read_bytes()
        if data.startswith(b"glTF"):
            (length,) = struct.unpack_from("<I", data, 12)
            data, self.binary = data[20 : 20 + length], data[28 + length :]
        self.json = json.loads(data)

    @property
    def variants(self):
        found = self.json.get("extensions", {}).get("KHR_materials_variants", {})
        return [variant["name"] for variant in found.get("variants", ())]

    def primitives(self, name):
        nodes = (k for k in self.json["nodes"] if k["name"].startswith(name) and "mesh" in k)
        return [each for k in nodes for each in self.json["meshes"][k["mesh"]]["primitives"]]

    def material(self, primitive, variant=None):
        number = primitive["material"]
        if variant is not None:
            mappings = primitive["extensions"]["KHR_materials_variants"]["mappings"]
            (number,) = (
                k["material"] for k in mappings if self.variants.index(variant) in k["variants"]
            )
        return self.json["materials"][number]

    def texels(self, primitive, variant=None):
        reference = self.material(primitive, variant)["pbrMetallicRoughness"]["baseColorTexture"]
        texture = self.json["textures"][reference["index"]]
        source = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
        image = self.json["images"][source]
        if "uri" in image:
            return read_image(self.path.parent / unquote(image["uri"]))
        view = self.json["bufferViews"][image["bufferView"]]
        return decode_image(self.binary[view["byteOffset"] :][: view["byteLength"]], "image")

    def colors(self, name="", variant=None):
        """The first texel of each primitive of the nodes whose names start so."""
        return [tuple(self.texels(k, variant)[0, 0, :3].tolist()) for k in self.primitives(name)]


def validate(path):
    """Call it last: without the validator, the rest of a test has still run."""
    modules = os.environ.get("COLORWAY_NODE_MODULES")
    if not modules or not shutil.which("node"):
        pytest.skip("needs Node.js and gltf-validator in $COLORWAY_NODE_MODULES; see tools/dev.py")
    command = ["node", "-e", _VALIDATE, modules, str(path)]
    issues = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert [issue for issue in issues if issue["severity"] == 0] == []


def show_variant(number):
    """On a model that Blender imported."""
    for obj in bpy.context.scene.objects:
        for entry in getattr(obj.data, "gltf2_variant_mesh_data", ()):
            if any(each.variant.variant_idx == number for each in entry.variants):
                obj.material_slots[entry.material_slot_index].material = entry.material
