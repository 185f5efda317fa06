"""`colorway bake`: bakes colorways to textures or into model files. Also as plain functions."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from . import quiet_start  # noqa: F401

# isort: split

from ..blender.bake.run import Bake, BakeSettings
from ..blender.export.model_export import ExportSettings, Report, export_model
from ..choices import DEFAULT_PATTERN, EXPORT_SUFFIXES
from ..errors import ColorwayError
from ..files.output import Outputs
from ..stack.recipe import Recipe
from .common import (
    image_format,
    matching_files,
    output_suffix,
    print_notes,
    print_paths,
    show_progress,
)
from .models import Look, keep_only_shown, open_model
from .packs import ALL_FLAT, pack_blends, pack_models, pack_textures, write_with_new_uvs

File = Path | str


def run(args: Namespace) -> None:
    destination = args.destination or "other"
    options = image_format(args), args.size, destination, args.quality
    settings = ExportSettings(not args.separate, args.apply_modifiers, *options)
    models = _paths([args.model, *args.more])
    suffix = output_suffix(args.out, (*EXPORT_SUFFIXES, ".blend"))
    if args.kind and suffix:
        raise ColorwayError(f"{args.out}: with --as, give a folder for -o")
    if suffix and models[1:]:
        raise ColorwayError(f"{args.out}: for several models, give --as and a folder for -o")
    if args.kind:
        report = _pack(models, Look.read(args), args.out, f".{args.kind}", settings, args.pattern)
    elif suffix in EXPORT_SUFFIXES:
        report = _export(models[0], Look.read(args), args.out, settings)
    else:
        report = _bake(models, Look.read(args), args.out, settings, args.pattern)
    print_notes([*report.notes, *([report.summary] if settings.is_small else [])])
    print_paths(report.paths)


def export_file(
    model: File,
    out: File,
    recipe: Recipe | File | None = None,
    *,
    colorways: Sequence[str] | None = None,
    destination: str = "other",
    format: str | None = None,
    size: int | None = None,
    quality: int | None = None,
    one_file: bool = True,
    apply_modifiers: bool = True,
) -> Report:
    """Opens the model in place of the open file, and writes it with every colorway baked in."""
    settings = ExportSettings(one_file, apply_modifiers, format, size, destination, quality)
    return _export(Path(model), Look.of(recipe, colorways), Path(out), settings)


def export_pack(
    models: File | Sequence[File],
    folder: File,
    recipe: Recipe | File | None = None,
    *,
    kind: str | None = None,
    colorways: Sequence[str] | None = None,
    destination: str = "other",
    format: str | None = None,
    size: int | None = None,
    quality: int | None = None,
    one_file: bool = True,
    apply_modifiers: bool = True,
) -> Report:
    """`export_file` for many models. `kind` is such as "glb"; None is the destination's best."""
    settings = ExportSettings(one_file, apply_modifiers, format, size, destination, quality)
    suffix = f".{kind.lower().removeprefix('.')}" if kind else settings.place.suffixes[0]
    return _pack(_paths(models), Look.of(recipe, colorways), Path(folder), suffix, settings)


def bake_file(
    model: File | Sequence[File],
    out: File,
    recipe: Recipe | File | None = None,
    *,
    colorways: Sequence[str] | None = None,
    format: str | None = None,
    size: int | None = None,
    pattern: str = DEFAULT_PATTERN,
) -> Report:
    """Opens each model in place of the open file, and writes its textures to a folder or .blend."""
    settings = ExportSettings(format=format, size=size)
    return _bake(_paths(model), Look.of(recipe, colorways), Path(out), settings, pattern)


def _paths(names: File | Sequence[File]) -> list[Path]:
    names = [names] if isinstance(names, Path | str) else names
    found = {path.absolute(): path for name in names for path in matching_files(Path(name))}
    if not found:
        raise ColorwayError("No model was given")
    return list(found.values())


def _export(path: Path, look: Look, out: Path, settings: ExportSettings) -> Report:
    settings.check(out, out.suffix.lower() or ".")
    with open_model(path, look, out, only_visible=True) as model:
        keep_only_shown(model)
        report = export_model(model.objects, out, settings, model.inputs)
    return Report(report.paths, [*model.notes, *report.notes])


def _bake(
    paths: Sequence[Path], look: Look, out: Path, settings: ExportSettings, pattern: str
) -> Report:
    is_blend = output_suffix(out, (".blend",))
    if is_blend and paths[1:]:
        raise ColorwayError(f"{out}: for several models, give a folder")
    if is_blend:
        return pack_blends(paths, look, out.parent, settings, pattern, out.name)
    settings.check(out, "")
    if paths[1:] or settings.is_small:
        return pack_textures(paths, look, out, settings, pattern)
    with open_model(paths[0], look, out, only_visible=True) as model:
        output = BakeSettings(out, pattern, *settings.for_bake, replace_files=True)
        bake = Bake(model.variants(model.with_instanced), output)
        if not bake.paths:
            raise ColorwayError(f"its {ALL_FLAT}")
        with Outputs(model.inputs) as outputs:
            notes = write_with_new_uvs(paths[0], model, bake, out, settings, outputs)
            for share in bake.steps(model.inputs):
                show_progress(share)
        show_progress(1)
        notes = [*model.notes, *bake.renamed, *bake.notes, *notes]
        return Report([*bake.paths, *outputs.paths], notes)


def _pack(
    paths: Sequence[Path],
    look: Look,
    folder: Path,
    suffix: str,
    settings: ExportSettings,
    pattern: str = DEFAULT_PATTERN,
) -> Report:
    if suffix == ".blend":
        return pack_blends(paths, look, folder, settings, pattern)
    return pack_models(paths, look, folder, suffix, settings)
