"""Export Model: the objects with their colorways baked, as .glb, .gltf, .fbx or .obj."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ...choices import EXPORT_SUFFIXES, GLTF_SUFFIXES
from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.images import FORMATS
from ...files.output import Outputs
from ..bake.inputs import InputReader
from ..bake.plan import Variant, users_of, variants_of
from ..data import images
from ..data.temporary import Temporary, object_mode
from ..live import sync
from ..material.colorways import Colorways
from ..material.stack import has_layers, materials_of
from . import fbx_obj, gltf, instances, swapping
from .gltf_file import texture_folder

_COMPANIONS = {".gltf": ".bin", ".obj": ".mtl"}  # These also get a folder of textures.


@dataclass(frozen=True)
class ExportSettings:
    one_file: bool = True  # All colorways as variants, where the format has them.
    apply_modifiers: bool = False
    format: str | None = None  # Of the baked textures: a key of FORMATS. None is PNG.
    size: int | None = None  # Of their longer side. None keeps the source's.


@dataclass(frozen=True)
class Report:
    paths: list[Path]  # Every file that was written, the models first.
    notes: list[str]


def export_paths(
    objects: Sequence[Any], path: Path, settings: ExportSettings = ExportSettings()
) -> list[Path]:
    """The model files and their companions, and what their texture folders already hold."""
    paths = list(_files(_colorways(objects, settings), path, settings))
    if suffix := _COMPANIONS.get(path.suffix.lower()):
        textures = [k for each in paths for k in sorted(texture_folder(each).glob("*"))]
        paths += [each.with_suffix(suffix) for each in paths] + textures
    return paths


def export_model(
    objects: Sequence[Any],
    path: Path,
    settings: ExportSettings = ExportSettings(),
    protected: Sequence[Path] = (),
) -> Report:
    """Writes all files or none, and leaves the scene as it was."""
    names, is_gltf = _colorways(objects, settings), path.suffix.lower() in GLTF_SUFFIXES
    files = _files(names, path, settings)
    _check(objects, path, settings)
    sync.sync(_layered(objects, settings))
    with Outputs([*protected, *images.files_in_use()]) as outputs, Temporary() as temporary:
        for each in files:  # So that a file in the way is reported before the work.
            outputs.stage(each)
        temporary.enter_context(object_mode())
        objects = _with_relatives(objects)
        _keep_pose(temporary, objects)
        collection = temporary.collection(objects)
        notes = _variant_notes(objects, names) + _modifier_notes(objects, settings)
        for obj in instances.make_real(temporary, objects, settings.apply_modifiers):
            collection.objects.link(obj)
        objects = list(collection.objects)
        objects += instances.instanced(objects)
        variants = _variants(objects, is_gltf)
        bake = swapping.scratch_bake(variants, temporary.folder(), settings.format, settings.size)
        for each, colorway in files.items():
            if is_gltf:
                writer = gltf.Writer(collection, bake, settings.apply_modifiers, each)
                writer.write(objects, colorway, names if settings.one_file else (), outputs)
            else:
                notes += fbx_obj.write(
                    collection, objects, bake, colorway, settings.apply_modifiers, each, outputs
                )
    return Report(outputs.paths, list(dict.fromkeys(notes)))


def _layered(objects: Sequence[Any], settings: ExportSettings) -> list[Any]:
    showing = [obj for obj in objects if settings.apply_modifiers or obj.instance_type != "NONE"]
    shown = [each.colorway.live or each for each in instances.shown_materials(showing)]
    return list(filter(has_layers, dict.fromkeys([*materials_of(objects), *shown])))


def _colorways(objects: Sequence[Any], settings: ExportSettings) -> list[str]:
    lists = filter(None, map(Colorways.of, _layered(objects, settings)))
    return list(dict.fromkeys(name for each in lists for name in each.names))


def _variants(objects: Sequence[Any], is_gltf: bool) -> list[Variant]:
    reader = InputReader()
    return [
        variant
        for material, users in users_of(objects).items()
        if has_layers(material) or (not is_gltf and fbx_obj.has_color_factor(material))
        for variant in variants_of(material, users, True, reader, always=True)
    ]


def _files(names: Sequence[str], path: Path, settings: ExportSettings) -> dict[Path, str | None]:
    """Each model file and its colorway. None is what the objects show."""
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise ColorwayError(f"{path}: the name must end in one of {', '.join(EXPORT_SUFFIXES)}")
    if len(names) < 2 or (settings.one_file and path.suffix.lower() in GLTF_SUFFIXES):
        return {path: None}
    stems = zip(distinct_names(names), names, strict=True)
    return {path.with_name(f"{path.stem}_{stem}{path.suffix}"): name for stem, name in stems}


def _check(objects: Sequence[Any], path: Path, settings: ExportSettings) -> None:
    if not objects:
        raise ColorwayError("Nothing to export: select the objects first")
    if not _layered(objects, settings):
        raise ColorwayError("Nothing to export: no material of these objects has a layer")
    format = settings.format
    if format and path.suffix.lower() in GLTF_SUFFIXES and format not in swapping.PORTABLE_FORMATS:
        raise ColorwayError(
            f"{path}: glTF cannot hold {FORMATS[format].label} textures; use PNG, JPEG or WebP"
        )


def _with_relatives(objects: Sequence[Any]) -> list[Any]:
    """With their parents and armatures. Not the meshes that are only the shapes of bones."""
    poses = (obj.pose for obj in bpy.data.objects if obj.pose)
    shapes = {bone.custom_shape for pose in poses for bone in pose.bones}
    found = [obj for obj in dict.fromkeys(objects) if obj not in shapes]
    for obj in found:
        rigs = (modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE")
        found += [k for k in dict.fromkeys([obj.parent, *rigs]) if k and k not in found]
    return found


def _keep_pose(temporary: Temporary, objects: Sequence[Any]) -> None:
    """Exporters play every action, and so lose the values that have no keyframe yet."""
    scene: Any = bpy.context.scene
    bones = [bone for obj in objects if obj.pose for bone in obj.pose.bones]
    keys = (getattr(obj.data, "shape_keys", None) for obj in objects)
    places = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
    for owner in (*objects, *bones):
        for name in places:
            temporary.callback(setattr, owner, name, getattr(owner, name)[:])
    for shape in (shape for key in keys if key for shape in key.key_blocks):
        temporary.callback(setattr, shape, "value", shape.value)
    context: Any = bpy.context
    in_layer = context.view_layer.objects
    temporary.callback(setattr, in_layer, "active", in_layer.active)
    temporary.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)


def _variant_notes(objects: Sequence[Any], names: Sequence[str]) -> list[str]:
    if not any(gltf.own_variants(objects)):
        return []
    own = getattr(bpy.data.scenes[0], "gltf2_KHR_materials_variants_variants", ())
    listed = ", ".join(variant.name for variant in own)
    fate = "were replaced by the colorways" if names else "were left out"
    return [f"The variants that the model came with ({listed}) {fate}"]


def _modifier_notes(objects: Sequence[Any], settings: ExportSettings) -> list[str]:
    with_nodes = [obj for obj in objects if instances.has_nodes(obj)]
    if not settings.apply_modifiers:
        return [f"The geometry nodes of '{k.name}' need Apply Modifiers" for k in with_nodes]
    others = (obj for obj in with_nodes if obj.type != "MESH")
    return [
        f"What the geometry nodes of '{k.name}' make is not baked: it is no mesh" for k in others
    ]
