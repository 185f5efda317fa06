"""Export to .fbx and .obj, which know only image files that are plugged straight into a shader."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Image, Material, Mesh, Node, Object
from numpy.typing import NDArray

from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.images import FORMATS, encode_image
from ...files.output import Outputs
from ...files.recipes import free_id
from ..bake.uv_layout import is_bake_map
from ..data import images
from ..data.links import feed, image_of, nodes_of, plug, upstream
from ..data.operators import run_operator
from ..data.temporary import Temporary
from ..data.uv_faces import array_of, uv_layer
from ..material.reading import Reading
from ..material.sources import Texture
from .appearance import source_of, wearers
from .gltf_file import texture_folder
from .gray_maps import GrayMaps
from .shader_edits import has_finish, shader_of, use_principled, uv_name

_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}


# In an .obj these end a name or its line, and a backslash joins the next line to it.
_NOT_IN_OBJ = re.compile(r"[\\\s\x00-\x1f]")


def write(
    collection: Collection,
    objects: Sequence[Object],
    apply_modifiers: bool,
    path: Path,
    outputs: Outputs,
) -> list[str]:
    """Writes the objects in the materials that they have on. Returns notes for the user."""
    # Blender does not take a relative path to start at the working directory.
    staged, is_fbx = outputs.stage(path).absolute(), path.suffix.lower() == ".fbx"
    with Temporary() as temporary:
        materials = [each for each in wearers(objects) if each.node_tree]
        for material in materials:
            use_principled(temporary, material)
        if not is_fbx:
            _names_for_obj(temporary, list(wearers(objects)))
            _names_for_obj(temporary, objects)
        finished = list(filter(has_finish, materials))
        gray_maps = GrayMaps(temporary, reads_planes=False)
        for material in finished:
            gray_maps.put_on(material)
        notes = [note for material in materials for note in _simplify(temporary, material, objects)]
        notes += ["The coat is left out: FBX and OBJ have none"] * any(map(_has_coat, finished))
        _one_uv_map(temporary, objects)
        folder = temporary.folder() if is_fbx else staged.parent / texture_folder(path).name
        notes += _unpack_images(temporary, materials, folder)
        options = {"filepath": str(staged), "collection": collection.name}
        operator, more = (_fbx if is_fbx else _obj)(apply_modifiers)
        run_operator(operator, f"{path}: cannot be exported", **options, **more)
        if not is_fbx:
            _check_room(staged)
    return notes


def _names_for_obj(temporary: Temporary, blocks: Sequence[Object | Material]) -> None:
    """Blender replaces only spaces, which can also give two materials one name."""
    taken = {block.name for block in blocks if not _NOT_IN_OBJ.search(block.name)}
    for block in [each for each in blocks if each.name not in taken]:
        name = free_id(_NOT_IN_OBJ.sub("_", block.name), taken)
        taken.add(name)
        if name == block.name.replace(" ", "_"):
            continue
        if not block.is_editable or block.override_library:
            raise ColorwayError(f"An .obj cannot hold the name {block.name!r}; make it local first")
        temporary.set(block, "name", name)


def _check_room(file: Path) -> None:
    """On a full disk the OBJ exporter stops short and reports success. So try to write more."""
    with file.open("r+b", buffering=0) as stream:
        end = stream.seek(0, os.SEEK_END)
        for _ in range(4):
            stream.write(os.urandom(4096))
        stream.truncate(end)


def _fbx(apply_modifiers: bool) -> tuple[Callable[..., object], dict[str, object]]:
    return bpy.ops.export_scene.fbx, {
        "use_mesh_modifiers": apply_modifiers,
        "add_leaf_bones": False,
        "path_mode": "COPY",
        "embed_textures": True,
    }


def _obj(apply_modifiers: bool) -> tuple[Callable[..., object], dict[str, object]]:
    return bpy.ops.wm.obj_export, {"apply_modifiers": apply_modifiers, "path_mode": "RELATIVE"}


def _color_texture(material: Material | None) -> Texture | None:
    source = source_of(material) if material else None
    return source if isinstance(source, Texture) and source.node.image else None


def has_color_factor(material: Material) -> bool:
    """Such a material needs a bake even with no layer, or it would lose its texture or its tint."""
    texture = _color_texture(material)
    return bool(texture and texture.factor != (1, 1, 1) and texture.image.size[0])


def _has_coat(material: Material) -> bool:
    shader = shader_of(material)
    coat = shader.inputs.get("Coat Weight") if shader else None
    return bool(coat and (coat.is_linked or coat.default_value > 0))


def _main_node(material: Material | None) -> Node | None:
    """The image that says which UV map is written: the color's, or else a finish on new UVs."""
    if texture := _color_texture(material):
        return texture.node
    nodes = _image_nodes([material])
    return next((node for node in nodes if is_bake_map(uv_name(node))), None)


def _simplify(temporary: Temporary, material: Material, objects: Sequence[Object]) -> list[str]:
    """Plugs the alpha straight in, and drops the maps that lie on another UV map than the color."""
    color = _main_node(material)
    if color is None:
        return []
    reading = Reading.of(material)
    if reading.hides_by_own_alpha and (alpha := reading.alpha_input):
        temporary.callback(plug, feed(alpha), [alpha])
        plug(color.outputs["Alpha"], [alpha])
    meshes = [k.data for k in wearers(objects)[material] if isinstance(k.data, Mesh)]
    notes = []
    for node, image in _image_nodes([material]).items():
        if any(uv_layer(k, uv_name(node)) != uv_layer(k, uv_name(color)) for k in meshes):
            notes.append(f"Image '{image.name}' is left out: it lies on a second UV map")
            temporary.set(node, "image", None)
    return notes


def _one_uv_map(temporary: Temporary, objects: Sequence[Object]) -> None:
    """Readers put textures on the first or only UV map, so each face's color must lie there."""
    for mesh, obj in {obj.data: obj for obj in objects if isinstance(obj.data, Mesh)}.items():
        if len(mesh.uv_layers) < 2:
            continue
        first = mesh.uv_layers[0]
        before = array_of(first.uv, "vector", "f4", 2)
        uv, faces = before.copy(), mesh.polygons
        slots = np.repeat(
            array_of(faces, "material_index", "i4"), array_of(faces, "loop_total", "i4")
        )
        for number, slot in enumerate(obj.material_slots):
            layer = uv_layer(mesh, uv_name(_main_node(slot.material)))
            if layer and layer != first:
                uv[slots == number] = array_of(layer.uv, "vector", "f4", 2)[slots == number]
        temporary.callback(_write_first_map, mesh, before)
        _write_first_map(mesh, uv)
        temporary.set(mesh.uv_layers, "active_index", 0)


def _write_first_map(mesh: Mesh, uv: NDArray[np.float32]) -> None:
    mesh.uv_layers[0].uv.foreach_set("vector", uv.ravel())
    mesh.update()


def _image_nodes(materials: Sequence[Material | None]) -> dict[Node, Image]:
    return {k: image for k in nodes_of(*materials) if (image := image_of(k)) and _is_used(k)}


def _is_used(node: Node) -> bool:
    """By something that these formats have: glTF's occlusion, for one, ends in a node group."""
    shaders = (k for k in node.id_data.nodes if k.type == "BSDF_PRINCIPLED")
    return node in upstream([socket for shader in shaders for socket in shader.inputs])


def _unpack_images(temporary: Temporary, materials: Sequence[Material], folder: Path) -> list[str]:
    """Points the materials at files in `folder`, whether their images are packed or on disk."""
    nodes, notes = _image_nodes(materials), []
    used = list(dict.fromkeys(nodes.values()))
    for image, name in zip(used, distinct_names([images.stem(k) for k in used]), strict=True):
        try:
            copy = temporary.block(bpy.data.images.load(str(_write_image(image, folder, name))))
            copy.source = "TILED" if image.source == "TILED" else "FILE"
        except ColorwayError as error:
            copy = None
            notes.append(f"Left out: {error}")
        for node in nodes:
            if nodes[node] == image:
                temporary.set(node, "image", copy)
    return notes


def _write_image(image: Image, folder: Path, name: str) -> Path:
    images.check_loaded(image)
    folder.mkdir(exist_ok=True)
    for tile in reversed(images.tiles(image)):
        data, suffix = image_file(image, tile)
        file = folder / (f"{name}.{tile}{suffix}" if image.source == "TILED" else name + suffix)
        file.write_bytes(data)
    return file


def image_file(image: Image, tile: int) -> tuple[bytes, str]:
    path = images.file_path(image, tile)
    if not image.is_dirty and image.source != "GENERATED":
        data = images.file_bytes(image, tile)
        known = (suffix for start, suffix in _SIGNATURES.items() if data.startswith(start))
        if suffix := next(known, "" if image.packed_file else path.suffix):
            return data, suffix
    pixels = images.read_pixels(image, tile)
    format = images.lossless_format(pixels)
    return encode_image(pixels, format), FORMATS[format].suffix
