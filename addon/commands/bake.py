"""`colorway bake`: bakes a model's colorways to textures, or into a model file."""

from argparse import Namespace
from pathlib import Path

from ..blender.bake.materials import keep_all, put_on_model
from ..blender.bake.plan import plan
from ..blender.bake.run import Bake, BakeSettings
from ..blender.export.model_export import ExportSettings, export_model
from ..choices import EXPORT_SUFFIXES
from ..errors import ColorwayError
from ..files.output import Outputs
from .common import image_format, print_notes, print_paths, show_progress
from .models import Model, opened, save_blend


def run(args: Namespace) -> None:
    format = image_format(args)
    suffix = "" if args.out.is_dir() else args.out.suffix.lower()
    with opened(args) as model:
        if suffix in EXPORT_SUFFIXES:
            settings = ExportSettings(not args.separate, args.apply_modifiers, format, args.size)
            report = export_model(model.objects, args.out, settings, model.inputs)
            paths = list(report.paths)
            model.notes += report.notes
        else:
            folder = None if suffix == ".blend" else args.out
            paths = _bake(model, args.out, BakeSettings(folder, args.pattern, format, args.size))
    print_notes(model.notes)
    print_paths(paths)


def _bake(model: Model, out: Path, settings: BakeSettings) -> list[Path]:
    bake = Bake(plan(model.objects, every_colorway=True), settings)
    if settings.folder and not bake.paths:
        raise ColorwayError("its colors are flat, so there is no texture; give a model file for -o")
    for share in bake.steps(model.inputs):
        show_progress(share)
    show_progress(1)
    if settings.folder:
        model.notes += bake.notes
        return bake.paths
    keep_all(bake)
    put_on_model(bake)
    with Outputs(model.inputs) as outputs:
        save_blend(out, outputs)
    return [out]
