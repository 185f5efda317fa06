"""Export to .fbx and .obj, which know only image files that are plugged straight into a shader."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.images import FORMATS, encode_image
from ...files.output import Outputs
from ..bake.run import Bake
from ..data import images
from ..data.links import feed, plug, upstream
from ..data.operators import run_operator
from ..data.temporary import Temporary
from ..data.uv_faces import array_of, mapping_of, uv_layer
from ..material.sources import Texture
from ..material.stack import Stack
from . import swapping
from .gltf_file import texture_folder

_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}


def write(
    collection: Any,
    objects: Sequence[Any],
    bake: Bake,
    colorway: str | None,
    apply_modifiers: bool,
    path: Path,
    outputs: Outputs,
) -> list[str]:
    """Returns notes for the user."""
    staged, is_fbx = outputs.stage(path), path.suffix.lower() == ".fbx"
    with Temporary() as temporary:
        swapping.put_on(temporary, objects, bake, swapping.worn_in(bake.variants, colorway))
        worn = (slot.material for obj in objects for slot in obj.material_slots)
        materials = [m for m in dict.fromkeys(worn) if m and m.node_tree]
        notes = [note for material in materials for note in _simplify(temporary, material, objects)]
        _one_uv_map(temporary, objects)
        folder = temporary.folder() if is_fbx else staged.parent / texture_folder(path).name
        notes += _unpack_images(temporary, materials, folder)
        options = {"filepath": str(staged), "collection": collection.name}
        operator, more = (_fbx if is_fbx else _obj)(apply_modifiers)
        run_operator(operator, f"{path}: cannot be exported", **options, **more)
        if not is_fbx:
            _check_room(staged)
    return notes


def _check_room(file: Path) -> None:
    """On a full disk the OBJ exporter stops short and reports success. So try to write more."""
    with file.open("r+b", buffering=0) as stream:
        end = stream.seek(0, os.SEEK_END)
        for _ in range(4):
            stream.write(os.urandom(4096))
        stream.truncate(end)


def _fbx(apply_modifiers: bool) -> tuple[Any, dict[str, Any]]:
    return bpy.ops.export_scene.fbx, {
        "use_mesh_modifiers": apply_modifiers,
        "add_leaf_bones": False,
        "path_mode": "COPY",
        "embed_textures": True,
    }


def _obj(apply_modifiers: bool) -> tuple[Any, dict[str, Any]]:
    return bpy.ops.wm.obj_export, {"apply_modifiers": apply_modifiers, "path_mode": "RELATIVE"}


def _color_texture(material: Any) -> Texture | None:
    try:
        source = Stack(material).source if material else None
    except ColorwayError:
        return None
    return source if isinstance(source, Texture) and source.node.image else None


def has_color_factor(material: Any) -> bool:
    """Such a material needs a bake even with no layer, or it would lose its texture or its tint."""
    texture = _color_texture(material)
    return bool(texture and texture.factor != (1, 1, 1) and texture.node.image.size[0])


def _color_node(material: Any) -> Any:
    texture = _color_texture(material)
    return texture and texture.node


def _uv_name(node: Any) -> str:
    mapping = node and mapping_of(node.inputs["Vector"])
    return mapping.uv_map if mapping else ""


def _simplify(temporary: Temporary, material: Any, objects: Sequence[Any]) -> list[str]:
    """Plugs the alpha straight in, and drops the maps that lie on another UV map than the color."""
    color = _color_node(material)
    if color is None:
        return []
    alpha = Stack(material).shader.inputs.get("Alpha")
    if alpha and color in upstream([alpha]):
        temporary.callback(plug, feed(alpha), [alpha])
        plug(color.outputs["Alpha"], [alpha])
    meshes = [o.data for o in objects if o.type == "MESH" and material.name in o.material_slots]
    notes = []
    for node in _image_nodes([material]):
        if any(uv_layer(k, _uv_name(node)) != uv_layer(k, _uv_name(color)) for k in meshes):
            notes.append(f"Image '{node.image.name}' is left out: it lies on a second UV map")
            temporary.set(node, "image", None)
    return notes


def _one_uv_map(temporary: Temporary, objects: Sequence[Any]) -> None:
    """Readers put textures on the first or only UV map, so each face's color must lie there."""
    for mesh, obj in {obj.data: obj for obj in objects if obj.type == "MESH"}.items():
        if len(mesh.uv_layers) < 2:
            continue
        first = mesh.uv_layers[0]
        before = array_of(first.uv, "vector", "f4", 2)
        uv, faces = before.copy(), mesh.polygons
        slots = np.repeat(
            array_of(faces, "material_index", "i4"), array_of(faces, "loop_total", "i4")
        )
        for number, slot in enumerate(obj.material_slots):
            layer = uv_layer(mesh, _uv_name(_color_node(slot.material)))
            if layer != first:
                uv[slots == number] = array_of(layer.uv, "vector", "f4", 2)[slots == number]
        temporary.callback(_write_first_map, mesh, before)
        _write_first_map(mesh, uv)
        temporary.set(mesh.uv_layers, "active_index", 0)


def _write_first_map(mesh: Any, uv: Any) -> None:
    mesh.uv_layers[0].uv.foreach_set("vector", uv.ravel())
    mesh.update()


def _image_nodes(materials: Sequence[Any]) -> list[Any]:
    nodes = (node for material in materials for node in material.node_tree.nodes)
    return [k for k in nodes if k.type == "TEX_IMAGE" and k.image and _is_used(k)]


def _is_used(node: Any) -> bool:
    """By something that these formats have: glTF's occlusion, for one, ends in a node group."""
    shaders = (k for k in node.id_data.nodes if k.type == "BSDF_PRINCIPLED")
    return node in upstream([socket for shader in shaders for socket in shader.inputs])


def _unpack_images(temporary: Temporary, materials: Sequence[Any], folder: Path) -> list[str]:
    """Points the materials at files in `folder`, whether their images are packed or on disk."""
    nodes, notes = _image_nodes(materials), []
    used = list(dict.fromkeys(node.image for node in nodes))
    for image, name in zip(used, distinct_names([images.stem(k) for k in used]), strict=True):
        try:
            copy = temporary.block(bpy.data.images.load(str(_write_image(image, folder, name))))
            copy.source = "TILED" if image.source == "TILED" else "FILE"
        except ColorwayError as error:
            copy = None
            notes.append(f"Left out: {error}")
        for node in nodes:
            if node.image == image:
                temporary.set(node, "image", copy)
    return notes


def _write_image(image: Any, folder: Path, name: str) -> Path:
    images.check_loaded(image)
    folder.mkdir(exist_ok=True)
    for tile in reversed(images.tiles(image)):
        data, suffix = _image_file(image, tile)
        file = folder / (f"{name}.{tile}{suffix}" if image.source == "TILED" else name + suffix)
        file.write_bytes(data)
    return file


def _image_file(image: Any, tile: int) -> tuple[bytes, str]:
    path = images.file_path(image, tile)
    if not image.is_dirty and image.source != "GENERATED":
        data = images.stored_bytes(image, tile) or path.read_bytes()
        known = (suffix for start, suffix in _SIGNATURES.items() if data.startswith(start))
        if suffix := next(known, "" if image.packed_file else path.suffix):
            return data, suffix
    pixels = images.read_pixels(image, tile)
    format = images.lossless_format(pixels)
    return encode_image(pixels, format), FORMATS[format].suffix
