"""Export Model: the objects with their colorways baked, as glTF, USD, FBX or OBJ."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Collection, Material, Object

from ...choices import GLTF_SUFFIXES, USD_SUFFIXES
from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.output import Outputs
from ...files.shrinking import TextureLimits
from ..bake.run import Bake
from ..data import images
from ..data.saved import live_of
from ..data.temporary import Temporary, object_mode
from ..material.colorways import Colorways
from ..material.stack import has_layers, materials_of
from . import fbx_obj, gltf, instances, loading, own_variants, selection, swapping
from .appearance import Appearance, has_vertex_colors, is_recolored, needs_bake
from .gltf_file import texture_folder
from .gltf_textures import shrink_images
from .image_nodes import shrink_nodes
from .other_maps import OtherMaps
from .settings import ExportSettings
from .shared_work import SharedWork

__all__ = ["ExportSettings", "Report", "export_model", "export_paths"]

# The formats that have a folder of textures, and any other file that lies beside theirs.
_COMPANIONS = {".gltf": [".bin"], ".obj": [".mtl"], ".usdc": []}


@dataclass(frozen=True)
class Report:
    paths: list[Path]  # Every file that was written, the models first.
    notes: list[str]

    @property
    def size(self) -> int:
        """Of all files, in bytes."""
        return sum(path.stat().st_size for path in self.paths)

    @property
    def summary(self) -> str:
        count, size = len(self.paths), self.size
        what = self.paths[0].name if count == 1 else f"{count} files"
        amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{-(-size // 1000)} kB"
        return f"Wrote {what}, {amount}{' in all' if count > 1 else ''}"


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
    work: SharedWork

    @property
    def objects(self) -> Sequence[Object]:
        return self.appearance.objects

    @property
    def limits(self) -> TextureLimits:
        return self.settings.limits(self.path.suffix.lower())

    @property
    def has_limits(self) -> bool:
        """Whether even the model's own textures may have to change."""
        return self.settings.is_small or "webp" not in self.limits.formats


def export_paths(
    objects: Sequence[Object], path: Path, settings: ExportSettings = ExportSettings()
) -> list[Path]:
    """The model files and their companions, and what their texture folders already hold."""
    paths = list(_files(_colorways(selection.shown(objects), settings), path, settings))
    if (suffixes := _COMPANIONS.get(path.suffix.lower())) is not None:
        textures = [k for each in paths for k in sorted(texture_folder(each).glob("*"))]
        paths += [each.with_suffix(suffix) for each in paths for suffix in suffixes] + textures
    return paths


def export_model(
    objects: Sequence[Object],
    path: Path,
    settings: ExportSettings = ExportSettings(),
    protected: Sequence[Path] = (),
) -> Report:
    """Writes all files or none, and leaves the scene as it was."""
    settings.check(path, path.suffix.lower() or ".")
    check_layered(objects, settings)
    with Outputs([*protected, *images.files_in_use()]) as outputs, SharedWork() as work:
        notes = write_model(objects, path, settings, outputs, work)
    return Report(outputs.paths, notes)


def write_model(
    chosen: Sequence[Object],
    path: Path,
    settings: ExportSettings,
    outputs: Outputs,
    work: SharedWork,
    origin: Object | None = None,
) -> list[str]:
    """Returns notes. With `origin`, the model is moved so that this object stands at 0, 0, 0."""
    objects, suffix = selection.shown(chosen), path.suffix.lower()
    names = _colorways(objects, settings)
    files = _files(names, path, settings)
    work.sync(_layered(objects, settings))
    with Temporary() as temporary:
        for each in files:  # So that a file in the way, or another model's, is reported early.
            outputs.claim(each)
        temporary.enter_context(object_mode())
        own_variants.make_readable(temporary)
        work.sync(own_variants.all_materials(objects))
        objects = selection.with_relatives(temporary, objects)
        selection.keep_pose(temporary, objects)
        collection = temporary.collection(objects)
        notes = selection.hidden_notes(k for k in set(chosen) - set(objects) if k.material_slots)
        notes += instances.modifier_notes(objects, settings.apply_modifiers)
        for obj in instances.make_real(temporary, objects, settings.apply_modifiers):
            collection.objects.link(obj)
        objects = list(collection.objects)
        objects += instances.instanced(objects)
        appearance = Appearance(objects, lambda k: _to_bake(k, suffix, settings), False, work)
        bake = swapping.scratch_bake(
            temporary, appearance, *settings.for_bake, work.baked(), work.new_folder()
        )
        if origin:  # Only now, since a color may depend on where an object stands.
            selection.move_to_origin(temporary, list(collection.objects), origin)
        write = _write_gltf if suffix in GLTF_SUFFIXES else _write_other
        ready = collection, appearance, bake, OtherMaps(temporary, objects), settings, work
        variants = names if settings.has_variants(suffix) else []
        for each, colorway in files.items():
            notes += write(ModelFile(each, colorway, variants, *ready), outputs)
    return list(dict.fromkeys([*notes, *appearance.notes]))


def _write_gltf(file: ModelFile, outputs: Outputs) -> list[str]:
    # Meshes have their modifiers applied by now. The exporter's own way drops shape keys.
    apply = file.settings.apply_modifiers and any(map(instances.is_modified_curve, file.objects))
    writer = gltf.Writer(
        file.collection, file.appearance, file.bake, file.other_maps, apply, file.path
    )
    with Temporary() as scratch:
        document = writer.document(scratch.folder(), file.colorway, file.variants)
        if file.has_limits:
            shrink_images(document, file.limits, file.work)
        document.save(file.path, outputs)
    return document.notes + loading.lost_extensions(document.json.get("extensionsUsed", ()))


def _write_other(file: ModelFile, outputs: Outputs) -> list[str]:
    notes = loading.lost_extensions()
    if any(map(own_variants.entries, file.objects)):
        notes.append("The variants that the model came with are left out: only glTF holds them")
    write = _write_usd if file.path.suffix.lower() in USD_SUFFIXES else _write_fbx_or_obj
    return notes + write(file, outputs)


def _write_usd(file: ModelFile, outputs: Outputs) -> list[str]:
    bpy.utils.expose_bundled_modules()
    from . import usd_variants

    return usd_variants.write(file, outputs)


def _write_fbx_or_obj(file: ModelFile, outputs: Outputs) -> list[str]:
    with Temporary() as temporary:
        made = swapping.put_on(
            temporary, file.appearance, file.bake, file.colorway, file.other_maps
        )
        if file.has_limits:
            shrink_nodes(temporary, made.values(), file.limits, file.work)
        apply = file.settings.apply_modifiers
        return fbx_obj.write(file.collection, file.objects, apply, file.path, outputs)


def _to_bake(material: Material, suffix: str, settings: ExportSettings) -> bool:
    is_converted = is_recolored(material) and any(settings.for_bake)
    loses_factor = suffix not in GLTF_SUFFIXES and fbx_obj.has_color_factor(material)
    loses_colors = suffix in USD_SUFFIXES and has_vertex_colors(material)
    return needs_bake(material) or is_converted or loses_factor or loses_colors


def _layered(objects: Sequence[Object], settings: ExportSettings) -> list[Material]:
    showing = [obj for obj in objects if settings.apply_modifiers or obj.instance_type != "NONE"]
    shown = [live_of(each) for each in instances.shown_materials(showing)]
    return list(filter(has_layers, dict.fromkeys([*materials_of(objects), *shown])))


def _colorways(objects: Sequence[Object], settings: ExportSettings) -> list[str]:
    lists = filter(None, map(Colorways.of, _layered(objects, settings)))
    return list(dict.fromkeys(name for each in lists for name in each.names))


def _files(names: Sequence[str], path: Path, settings: ExportSettings) -> dict[Path, str | None]:
    """Each model file and its colorway. None is what the objects show."""
    if len(names) < 2 or settings.has_variants(path.suffix.lower()):
        return {path: None}
    stems = zip(distinct_names(names), names, strict=True)
    return {path.with_name(f"{path.stem}_{stem}{path.suffix}"): name for stem, name in stems}


def check_layered(chosen: Sequence[Object], settings: ExportSettings) -> None:
    if not chosen:
        raise ColorwayError("Nothing to export: select the objects first")
    if _layered(selection.shown(chosen), settings):
        return
    if _layered(chosen, settings):
        raise ColorwayError("Nothing to export: the objects that have layers are hidden")
    raise ColorwayError("Nothing to export: no material of these objects has a layer")
