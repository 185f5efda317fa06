"""`colorway bake`: bakes a model's colorways to textures, or into a model file."""

from argparse import Namespace
from pathlib import Path

from . import quiet_start  # noqa: F401

# isort: split

from ..blender.bake.materials import put_on_model
from ..blender.bake.plan import plan
from ..blender.bake.run import Bake, BakeSettings
from ..blender.export.loading import lost_extensions
from ..blender.export.model_export import ExportSettings, export_model
from ..blender.export.varied_instances import without_varied
from ..blender.material.colorways import Colorways
from ..choices import EXPORT_SUFFIXES
from ..errors import ColorwayError
from ..files.output import Outputs
from .blend_files import save_blend
from .common import image_format, output_suffix, print_notes, print_paths, show_progress
from .models import OpenedModel, keep_only_shown, opened


def run(args: Namespace) -> None:
    format = image_format(args)
    suffix = output_suffix(args.out, (*EXPORT_SUFFIXES, ".blend"))
    with opened(args, only_visible=True) as model:
        if suffix in EXPORT_SUFFIXES:
            keep_only_shown(model)
            settings = ExportSettings(not args.separate, args.apply_modifiers, format, args.size)
            report = export_model(model.objects, args.out, settings, model.inputs)
            paths = list(report.paths)
            model.notes += report.notes
        else:
            folder = None if suffix == ".blend" else args.out
            output = BakeSettings(folder, args.pattern, format, args.size, replace_files=True)
            paths = _bake(model, args.out, output)
    print_notes(model.notes)
    print_paths(paths)


def _bake(model: OpenedModel, out: Path, settings: BakeSettings) -> list[Path]:
    objects = model.with_instanced
    if settings.folder is None:  # A linked object cannot be given another material.
        objects, notes = without_varied([obj for obj in objects if not obj.library])
        model.notes += notes
    variants = [
        variant
        for variant in plan(objects, every_colorway=True)
        if Colorways.of(variant.target.material) not in model.other_lists
    ]
    bake = Bake(variants, settings)
    if settings.folder and not bake.paths:
        raise ColorwayError("its colors are flat, so there is no texture; give a model file for -o")
    for share in bake.steps(model.inputs):
        show_progress(share)
    show_progress(1)
    if settings.folder:
        model.notes += [*bake.renamed, *bake.notes]
        return bake.paths
    put_on_model(bake, keep_unworn=True)
    with Outputs(model.inputs) as outputs:
        save_blend(out, outputs)
    model.notes += lost_extensions()
    return [out]
