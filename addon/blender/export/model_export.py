"""Export Model: the objects with their colorways baked, as .glb, .gltf, .fbx or .obj."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bpy.types import Collection, Material, Object

from ...choices import EXPORT_SUFFIXES, GLTF_SUFFIXES
from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.images import FORMATS
from ...files.output import Outputs
from ..bake.run import Bake
from ..data import images
from ..data.saved import live_of
from ..data.temporary import Temporary, object_mode
from ..live import sync
from ..material.colorways import Colorways
from ..material.stack import has_layers, materials_of
from . import fbx_obj, gltf, instances, loading, own_variants, selection, swapping
from .appearance import Appearance, is_recolored, needs_bake
from .gltf_file import texture_folder
from .other_maps import OtherMaps

_COMPANIONS = {".gltf": ".bin", ".obj": ".mtl"}  # These also get a folder of textures.


@dataclass(frozen=True)
class ExportSettings:
    one_file: bool = True  # All colorways as variants, where the format has them.
    apply_modifiers: bool = True
    format: str | None = None  # Of the baked textures: a key of FORMATS. None is PNG.
    size: int | None = None  # Of their longer side. None keeps the source's.


@dataclass(frozen=True)
class Report:
    paths: list[Path]  # Every file that was written, the models first.
    notes: list[str]


@dataclass(frozen=True)
class ModelFile:
    """One file to write, and all that is ready for it."""

    path: Path
    colorway: str | None  # None is what the objects show.
    variants: list[str]  # The colorways that it holds besides, if its format can.
    collection: Collection
    appearance: Appearance
    bake: Bake
    other_maps: OtherMaps
    settings: ExportSettings

    @property
    def objects(self) -> Sequence[Object]:
        return self.appearance.objects


def export_paths(
    objects: Sequence[Object], path: Path, settings: ExportSettings = ExportSettings()
) -> list[Path]:
    """The model files and their companions, and what their texture folders already hold."""
    paths = list(_files(_colorways(selection.shown(objects), settings), path, settings))
    if suffix := _COMPANIONS.get(path.suffix.lower()):
        textures = [k for each in paths for k in sorted(texture_folder(each).glob("*"))]
        paths += [each.with_suffix(suffix) for each in paths] + textures
    return paths


def export_model(
    objects: Sequence[Object],
    path: Path,
    settings: ExportSettings = ExportSettings(),
    protected: Sequence[Path] = (),
) -> Report:
    """Writes all files or none, and leaves the scene as it was."""
    chosen, objects = objects, selection.shown(objects)
    names = _colorways(objects, settings)
    files = _files(names, path, settings)
    _check(chosen, objects, path, settings)
    sync.sync(_layered(objects, settings))
    with Outputs([*protected, *images.files_in_use()]) as outputs, Temporary() as temporary:
        for each in files:  # So that a file in the way is reported before the work.
            outputs.stage(each)
        temporary.enter_context(object_mode())
        own_variants.make_readable(temporary)
        sync.sync(own_variants.all_materials(objects))
        objects = selection.with_relatives(temporary, objects)
        selection.keep_pose(temporary, objects)
        collection = temporary.collection(objects)
        notes = _hidden_notes(chosen, objects)
        notes += instances.modifier_notes(objects, settings.apply_modifiers)
        for obj in instances.make_real(temporary, objects, settings.apply_modifiers):
            collection.objects.link(obj)
        objects = list(collection.objects)
        objects += instances.instanced(objects)
        appearance = Appearance(objects, lambda k: _to_bake(k, path, settings), for_blender=False)
        bake = swapping.scratch_bake(temporary, appearance, settings.format, settings.size)
        write = _write_gltf if _is_gltf(path) else _write_fbx_or_obj
        maps = OtherMaps(temporary, objects)
        for each, colorway in files.items():
            variants = names if settings.one_file else []
            job = ModelFile(each, colorway, variants, collection, appearance, bake, maps, settings)
            notes += write(job, outputs)
    return Report(outputs.paths, list(dict.fromkeys([*notes, *appearance.notes])))


def _write_gltf(file: ModelFile, outputs: Outputs) -> list[str]:
    # Meshes have their modifiers applied by now. The exporter's own way drops shape keys.
    apply = file.settings.apply_modifiers and any(map(instances.is_modified_curve, file.objects))
    writer = gltf.Writer(
        file.collection, file.appearance, file.bake, file.other_maps, apply, file.path
    )
    with Temporary() as scratch:
        document = writer.document(scratch.folder(), file.colorway, file.variants)
        document.save(file.path, outputs)
    return document.notes + loading.lost_extensions(document.json.get("extensionsUsed", ()))


def _write_fbx_or_obj(file: ModelFile, outputs: Outputs) -> list[str]:
    notes = loading.lost_extensions()
    if any(map(own_variants.entries, file.objects)):
        notes.append("The variants that the model came with are left out: only glTF holds them")
    with Temporary() as temporary:
        swapping.put_on(temporary, file.appearance, file.bake, file.colorway, file.other_maps)
        apply = file.settings.apply_modifiers
        return notes + fbx_obj.write(file.collection, file.objects, apply, file.path, outputs)


def _is_gltf(path: Path) -> bool:
    return path.suffix.lower() in GLTF_SUFFIXES


def _to_bake(material: Material, path: Path, settings: ExportSettings) -> bool:
    is_converted = is_recolored(material) and bool(settings.format or settings.size)
    loses_factor = not _is_gltf(path) and fbx_obj.has_color_factor(material)
    return needs_bake(material) or is_converted or loses_factor


def _layered(objects: Sequence[Object], settings: ExportSettings) -> list[Material]:
    showing = [obj for obj in objects if settings.apply_modifiers or obj.instance_type != "NONE"]
    shown = [live_of(each) for each in instances.shown_materials(showing)]
    return list(filter(has_layers, dict.fromkeys([*materials_of(objects), *shown])))


def _colorways(objects: Sequence[Object], settings: ExportSettings) -> list[str]:
    lists = filter(None, map(Colorways.of, _layered(objects, settings)))
    return list(dict.fromkeys(name for each in lists for name in each.names))


def _files(names: Sequence[str], path: Path, settings: ExportSettings) -> dict[Path, str | None]:
    """Each model file and its colorway. None is what the objects show."""
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise ColorwayError(f"{path}: the name must end in one of {', '.join(EXPORT_SUFFIXES)}")
    if len(names) < 2 or (settings.one_file and _is_gltf(path)):
        return {path: None}
    stems = zip(distinct_names(names), names, strict=True)
    return {path.with_name(f"{path.stem}_{stem}{path.suffix}"): name for stem, name in stems}


def _check(
    chosen: Sequence[Object], objects: Sequence[Object], path: Path, settings: ExportSettings
) -> None:
    if not chosen:
        raise ColorwayError("Nothing to export: select the objects first")
    if not _layered(objects, settings) and _layered(chosen, settings):
        raise ColorwayError("Nothing to export: the objects that have layers are hidden")
    if not _layered(objects, settings):
        raise ColorwayError("Nothing to export: no material of these objects has a layer")
    format = settings.format
    if format and _is_gltf(path) and format not in swapping.PORTABLE_FORMATS:
        raise ColorwayError(
            f"{path}: glTF cannot hold {FORMATS[format].label} textures; use PNG, JPEG or WebP"
        )


def _hidden_notes(chosen: Sequence[Object], written: Sequence[Object]) -> list[str]:
    left_out = set(chosen) - set(written)
    names = sorted(f"'{obj.name}'" for obj in left_out if obj.material_slots)
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return [f"Hidden, and so left out: {', '.join(names[:3])}{more}"] if names else []
