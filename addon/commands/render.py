"""`colorway render`: a picture of each colorway, or a line sheet."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from . import quiet_start  # noqa: F401

# isort: split

from ..blender.export.model_export import Report
from ..blender.render.job import RenderJob
from ..blender.render.options import RenderOptions
from ..choices import SHEET_SUFFIXES
from ..stack.recipe import Recipe
from .common import output_suffix, print_notes, print_paths, show_progress
from .models import Look, open_model


def run(args: Namespace) -> None:
    options = RenderOptions(
        args.size, args.samples, args.studio, args.true_colors, args.title, args.viewer
    )
    report = _render(args.model, Look.read(args), args.out, options)
    print_notes(report.notes)
    print_paths(report.paths)


def render_file(
    model: Path | str,
    out: Path | str,
    recipe: Recipe | Path | str | None = None,
    *,
    colorways: Sequence[str] | None = None,
    size: int | None = None,
    samples: int | None = None,
    studio: bool | None = None,
    true_colors: bool = True,
    title: str | None = None,
    viewer: bool = False,
) -> Report:
    """Opens the model in place of the open file, and renders it to a folder, .html or .csv."""
    options = RenderOptions(size, samples, studio, true_colors, title, viewer)
    return _render(Path(model), Look.of(recipe, colorways), Path(out), options)


def _render(path: Path, look: Look, out: Path, options: RenderOptions) -> Report:
    output_suffix(out, SHEET_SUFFIXES)
    with open_model(path, look, out, only_visible=True) as model:
        job = RenderJob(model.objects, path.stem, out, options, look.colorways or ())
        with closing(job.steps(model.inputs)) as steps:
            for share in steps:
                show_progress(share)
    return Report(job.paths, [*model.notes, *job.notes])
