"""Opening a model file in place of the open one."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Object

from ...choices import GLTF_SUFFIXES, MODEL_SUFFIXES
from ...errors import ColorwayError
from ...files.reading import opened
from ..data import images
from ..data.operators import run_operator
from . import gltf_file

_GLTF = ("import_scene", "gltf", {"disable_bone_shape": True})
# Each is an operator's two names and its options. A .blend's own scripts never run.
_OPENERS: dict[str, tuple[str, str, dict[str, bool]]] = {
    ".blend": ("wm", "open_mainfile", {"load_ui": False, "use_scripts": False}),
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".fbx": ("wm", "fbx_import", {}),
    ".obj": ("wm", "obj_import", {}),
}
_KTX2 = "KHR_texture_basisu"
_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
    _KTX2: "KTX2",
}
# glTF extensions that an export may lack with nothing lost: they are ways to store data, or
# Blender reads them, and writes them only where they make a difference.
_NEVER_LOST = {
    *_COMPRESSIONS,
    *("KHR_mesh_quantization", "KHR_texture_transform", "EXT_texture_webp"),
    *("EXT_mesh_gpu_instancing", "KHR_materials_pbrSpecularGlossiness", gltf_file.VARIANTS),
    *(f"KHR_materials_{k}" for k in ("ior", "specular", "sheen", "clearcoat", "emissive_strength")),
    *(f"KHR_materials_{k}" for k in ("transmission", "volume", "anisotropy")),
}
_EXTENSIONS = "colorway_gltf_extensions"  # On the scene: the others that its model came with.


def load_model(path: Path, keep_materials: bool = False) -> list[Object]:
    """Returns the scene's objects. Of a model's own glTF variants, they wear the default.

    With `keep_materials`, those of the open file stay in it, unless the model is a .blend.
    """
    suffix = path.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise ColorwayError(
            f"{path}: a model's name must end in one of {', '.join(MODEL_SUFFIXES)}"
        )
    with opened(path) as stream:
        if not stream.read(1):
            raise ColorwayError(f"{path}: cannot be read: the file is empty")
    failure = f"{path}: cannot be read as a {suffix} model"
    if suffix != ".blend" and keep_materials:
        _empty_scene()
    elif suffix != ".blend":
        run_operator(bpy.ops.wm.read_homefile, failure, use_empty=True, use_factory_startup=True)
    group, name, options = _OPENERS[suffix]
    document = _gltf_document(path) if suffix in GLTF_SUFFIXES else {}
    used = [k for k in document.get("extensionsUsed", ()) if isinstance(k, str)]
    if _KTX2 in used and not all("source" in each for each in document.get("textures", ())):
        raise _compressed(path, [_KTX2])  # Blender may open it, but without those textures.
    try:
        operator = getattr(getattr(bpy.ops, group), name)
        run_operator(operator, failure, filepath=str(path.absolute()), **options)
    except ColorwayError:
        if compressions := [each for each in used if each in _COMPRESSIONS]:
            raise _compressed(path, compressions) from None
        raise
    if suffix in GLTF_SUFFIXES:
        bpy.context.scene[_EXTENSIONS] = " ".join(k for k in used if k not in _NEVER_LOST)
    objects = list(bpy.context.scene.objects)
    if not objects or (suffix == ".obj" and not any(mesh.polygons for mesh in bpy.data.meshes)):
        raise ColorwayError(f"{path}: there is no model in this file")
    return objects


def _empty_scene() -> None:
    """A new one, since importers also leave frame rates and lists of variants on the scene."""
    data = bpy.data
    kinds = data.scenes, data.objects, data.collections, data.meshes, data.actions, data.armatures
    others = data.cameras, data.lights, data.curves, data.pointclouds, data.worlds
    old = [block for blocks in (*kinds, *others) for block in blocks]
    scene = bpy.context.window_manager.windows[0].scene = data.scenes.new("Next")
    data.batch_remove(old)
    scene.name = "Scene"


def _gltf_document(path: Path) -> gltf_file.Json:
    """Empty for a damaged file, of which the importer has more to say."""
    try:
        document = gltf_file.read(path)
        list(document.get("extensionsUsed", ()))
    except (ColorwayError, ValueError, TypeError, struct.error):
        return {}
    return document


def _compressed(path: Path, extensions: Sequence[str]) -> ColorwayError:
    kinds = " and ".join(dict.fromkeys(_COMPRESSIONS[each] for each in extensions))
    return ColorwayError(
        f"{path}: it is compressed with {kinds}, which this build of Blender cannot read; "
        "use a copy without that compression"
    )


def came_from_gltf() -> bool:
    return _EXTENSIONS in bpy.context.scene


def lost_extensions(written: Sequence[str] = ()) -> list[str]:
    """A note on the glTF extensions that the loaded model had, and that are not among `written`."""
    lost = [k for k in bpy.context.scene.get(_EXTENSIONS, "").split() if k not in written]
    return [f"These glTF extensions of the model are left out: {', '.join(lost)}"] if lost else []


def model_files(path: Path) -> list[Path]:
    """The model and the files that it reads. Call it after `load_model`, which finds the images."""
    libraries = (Path(bpy.path.abspath(library.filepath)) for library in bpy.data.libraries)
    named = {".obj": _material_libraries, ".gltf": gltf_file.uris, ".glb": gltf_file.uris}
    beside = named[path.suffix.lower()](path) if path.suffix.lower() in named else []
    found = [path, *(path.parent / name for name in beside), *images.files_in_use(), *libraries]
    return [each for each in dict.fromkeys(found) if each.is_file()]


def _material_libraries(path: Path) -> list[str]:
    with opened(path) as stream:
        lines = [line for line in stream if b"mtllib" in line]
    names = [os.fsdecode(line.partition(b"mtllib")[2].strip().strip(b'"')) for line in lines]
    return [*names, f"{path.stem}.mtl"]  # Blender reads that one unasked.
