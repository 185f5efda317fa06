"""Loads a .glb as the pieces that the analysis of parts takes, for `tune_parts.py`."""

import io
import json
import struct
from pathlib import Path

import bpy
import numpy as np
from colorway.addon.color.pixels import Pixels
from colorway.addon.parts import ModelPiece
from PIL import Image


def read_pieces(path: Path) -> list[ModelPiece]:
    """Meshes come from Blender's importer, and materials straight from the file."""
    data = path.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20 : 20 + size]), data[28 + size :]
    names = [material["name"] for material in gltf["materials"]]

    def picture(reference: dict[str, int]) -> Pixels:
        image = gltf["images"][gltf["textures"][reference["index"]]["source"]]
        view = gltf["bufferViews"][image["bufferView"]]
        encoded = binary[view.get("byteOffset", 0) :][: view["byteLength"]]
        return np.asarray(Image.open(io.BytesIO(encoded)).convert("RGBA"))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    pieces = []
    for number, each in enumerate(bpy.data.objects):
        if not isinstance(mesh := each.data, bpy.types.Mesh):
            continue
        positions = np.array([each.matrix_world @ vertex.co for vertex in mesh.vertices])
        for slot, material in enumerate(mesh.materials):
            assert material
            faces = [face for face in mesh.loop_triangles if face.material_index == slot]
            uv = np.array([corner.vector for corner in mesh.uv_layers[0].uv], np.float32)
            pbr = gltf["materials"][names.index(material.name)]["pbrMetallicRoughness"]
            finish = [pbr.get("roughnessFactor", 1), pbr.get("metallicFactor", 1)]
            if reference := pbr.get("metallicRoughnessTexture"):
                finish = [picture(reference)[..., k + 1] / 255 * finish[k] for k in (0, 1)]
            pieces.append(
                ModelPiece(
                    positions,
                    np.array([face.vertices[:] for face in faces]),
                    uv[np.array([face.loops[:] for face in faces])],
                    picture(pbr["baseColorTexture"]) if "baseColorTexture" in pbr else None,
                    tuple(pbr.get("baseColorFactor", (1, 1, 1))[:3]),
                    roughness=finish[0],
                    metallic=finish[1],
                    object_name=each.name,
                    material_name=material.name,
                    object_number=number,
                    material_number=names.index(material.name),
                )
            )
    return pieces
