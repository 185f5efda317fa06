"""Opening a model file in place of the open one."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ...choices import MODEL_SUFFIXES
from ...errors import ColorwayError
from ...files.reading import opened
from ..data import images
from ..data.operators import run_operator
from . import gltf_file


def _gltf(ops: Any) -> tuple[Any, dict[str, Any]]:
    return ops.import_scene.gltf, {"disable_bone_shape": True}


# Each gives an operator and its options. A .blend's own scripts never run.
_OPENERS: dict[str, Callable[[Any], tuple[Any, dict[str, Any]]]] = {
    ".blend": lambda ops: (ops.wm.open_mainfile, {"load_ui": False, "use_scripts": False}),
    ".glb": _gltf,
    ".gltf": _gltf,
    ".fbx": lambda ops: (ops.wm.fbx_import, {}),
    ".obj": lambda ops: (ops.wm.obj_import, {}),
}


def load_model(path: Path) -> list[Any]:
    """Returns the scene's objects. Of a model's own glTF variants, they wear the default."""
    suffix = path.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise ColorwayError(
            f"{path}: a model's name must end in one of {', '.join(MODEL_SUFFIXES)}"
        )
    with opened(path) as stream:
        if not stream.read(1):
            raise ColorwayError(f"{path}: cannot be read: the file is empty")
    failure = f"{path}: cannot be read as a {suffix} model"
    if suffix != ".blend":
        run_operator(bpy.ops.wm.read_homefile, failure, use_empty=True, use_factory_startup=True)
    operator, options = _OPENERS[suffix](bpy.ops)
    run_operator(operator, failure, filepath=str(path.absolute()), **options)
    context: Any = bpy.context
    objects = list(context.scene.objects)
    if not objects or (suffix == ".obj" and not any(obj.data.polygons for obj in objects)):
        raise ColorwayError(f"{path}: there is no model in this file")
    return objects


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
