"""`colorway bake` for many model files, of which one is open at a time."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import bpy

from ..blender.bake.materials import put_on_model
from ..blender.bake.run import Bake, BakedTexture, BakeSettings
from ..blender.data import images
from ..blender.edit.pack_parts import PackParts
from ..blender.export.kept_materials import KeptMaterials
from ..blender.export.loading import lost_extensions
from ..blender.export.model_export import ExportSettings, Report, check_layered, write_model
from ..blender.export.packs import Pack
from ..blender.export.shared_work import SharedWork
from ..blender.export.varied_instances import without_varied
from ..blender.live import handlers
from ..errors import ColorwayError
from ..files.file_names import folded, safe_name
from ..files.output import Outputs
from ..files.recipes import free_id
from ..files.shrinking import TextureUse
from .blend_files import save_blend
from .common import show_progress
from .models import Look, OpenedModel, keep_only_shown, open_model

ALL_FLAT = "colors are flat, so there is no texture; give a model file for -o"
_Write = Callable[[Path, OpenedModel, Outputs, SharedWork], list[str]]


def pack_models(
    paths: Sequence[Path], look: Look, folder: Path, suffix: str, settings: ExportSettings
) -> Report:
    def write(path: Path, model: OpenedModel, outputs: Outputs, work: SharedWork) -> list[str]:
        keep_only_shown(model)
        check_layered(model.objects, settings)
        return write_model(model.objects, folder / f"{path.stem}{suffix}", settings, outputs, work)

    settings.check(folder, suffix)
    _check_names(paths)
    return _each(paths, look, folder, write)


def pack_blends(
    paths: Sequence[Path],
    look: Look,
    folder: Path,
    settings: ExportSettings,
    pattern: str,
    name: str | None = None,
) -> Report:
    """Each model wears its bake, and has the other colorways' images packed. `name` is for one."""

    def write(path: Path, model: OpenedModel, outputs: Outputs, work: SharedWork) -> list[str]:
        # A linked object cannot be given another material.
        objects, notes = without_varied([obj for obj in model.with_instanced if not obj.library])
        bake = Bake(model.variants(objects), BakeSettings(None, pattern, *settings.for_bake))
        for share in bake.steps(model.inputs):
            show_progress((paths.index(path) + share) / len(paths))
        put_on_model(bake, keep_unworn=True)
        save_blend(folder / (name or f"{path.stem}.blend"), outputs)
        return notes + lost_extensions()

    if settings.destination != "other" or settings.is_small:
        raise ColorwayError("A .blend is for Blender alone; leave out --for, --web and --quality")
    settings.check(folder, "")
    _check_names(paths)
    return _each(paths, look, folder, write, keeps_materials=False)


def _check_names(paths: Sequence[Path]) -> None:
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(folded(path.stem), []).append(str(path))
    if clashes := [" and ".join(each) for each in by_name.values() if each[1:]]:
        raise ColorwayError(
            f"These would be written to one file; rename them or bake them apart: "
            f"{'; '.join(clashes)}"
        )


def pack_textures(
    paths: Sequence[Path], look: Look, folder: Path, settings: ExportSettings, pattern: str
) -> Report:
    """A texture that several models share is written once."""
    written: dict[str, list[bytes]] = {}  # The digests of each one's tiles, by its name.

    def write(path: Path, model: OpenedModel, outputs: Outputs, work: SharedWork) -> list[str]:
        # Also the files of a .blend's own bakes.
        on_disk = (k for k in bpy.data.images if k.filepath_raw and not k.packed_file)
        outputs.protect(images.file_path(k, tile) for k in on_disk for tile in images.tiles(k))
        scratch = BakeSettings(work.new_folder(), pattern, *settings.for_bake)
        bake = Bake(model.variants(model.with_instanced, work.reader()), scratch, work.baked())
        notes = bake.run(remember=False).notes
        for texture in bake.textures:
            files = _files(texture, settings, work)
            digests = [hashlib.sha256(file.read_bytes()).digest() for file in files.values()]
            name = texture.name
            # With one model's parts in it, an atlas is no longer the one for all.
            if model.has_parts or written.get(folded(name), digests) != digests:
                name = f"{safe_name(path.stem)}_{name}"
                name += free_id(folded(name), set(written)).removeprefix(folded(name))
                why = (
                    "it has parts"
                    if model.has_parts
                    else f"another model has another {texture.name}"
                )
                notes.append(f"Wrote {name}, since {why}")
            if folded(name) not in written:
                written[folded(name)] = digests
                for tile, file in files.items():
                    place = (folder / texture.file_name(tile, name)).with_suffix(file.suffix)
                    outputs.write(place, file.read_bytes())
        return notes + write_with_new_uvs(path, model, bake, folder, settings, outputs)

    report = _each(paths, look, folder, write)
    if not report.paths:
        raise ColorwayError(f"All {ALL_FLAT}, or --as")
    return report


def write_with_new_uvs(
    path: Path,
    model: OpenedModel,
    bake: Bake,
    folder: Path,
    settings: ExportSettings,
    outputs: Outputs,
) -> list[str]:
    """Where parts had to get texels of their own, the textures fit no model but this one."""
    if not any(texture.input.moved for texture in bake.textures):
        return []
    place = folder / f"{path.stem}_new_uvs.glb"
    with SharedWork() as work:
        write_model(
            model.objects,
            place,
            ExportSettings(True, False, None, settings.for_bake[1]),
            outputs,
            work,
        )
    return [f"Parts that share texels got their own, so use the textures on {place.name}"]


def _files(texture: BakedTexture, settings: ExportSettings, work: SharedWork) -> dict[int, Path]:
    files = {tile: file for tile, file in texture.files.items() if isinstance(file, Path)}
    if not settings.is_small:
        return files
    like = texture.input.like
    use = TextureUse(
        is_color=not texture.is_data,
        has_alpha=texture.variant.shows_alpha,
        is_pixelated=like is not None and like.interpolation == "Closest",
    )
    limits = settings.limits("")
    return {k: work.shrunk(v.read_bytes(), texture.name, use, limits) for k, v in files.items()}


def _each(
    paths: Sequence[Path], look: Look, folder: Path, write: _Write, keeps_materials: bool = True
) -> Report:
    pack, parts = Pack(), PackParts(look.recipe) if look.recipe and paths[1:] else None
    with Outputs(paths) as outputs, SharedWork() as work, handlers.available():
        kept = KeptMaterials(work, keeps_materials)
        for number, path in enumerate(paths):
            show_progress(number / len(paths))
            with (
                pack.model(str(path)) as notes,
                open_model(path, look, folder, True, kept, parts) as model,
            ):
                outputs.protect(model.inputs)
                notes += [*model.notes, *write(path, model, outputs, work)]
        pack.check()
        if parts:
            parts.check()
    show_progress(1)
    return Report(outputs.paths, pack.notes)
