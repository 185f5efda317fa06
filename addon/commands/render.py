"""`colorway render`: a picture of each colorway, or a line sheet."""

from argparse import Namespace
from contextlib import closing

from . import quiet_start  # noqa: F401

# isort: split

from ..blender.render.job import RenderJob
from ..blender.render.options import RenderOptions
from ..choices import SHEET_SUFFIXES
from .common import output_suffix, print_notes, print_paths, show_progress
from .models import opened


def run(args: Namespace) -> None:
    output_suffix(args.out, SHEET_SUFFIXES)
    options = RenderOptions(
        args.size, args.samples, args.studio, args.true_colors, args.title, args.viewer
    )
    with opened(args, only_visible=True) as model:
        job = RenderJob(model.objects, args.model.stem, args.out, options, args.colorway or ())
        with closing(job.steps(model.inputs)) as steps:
            for share in steps:
                show_progress(share)
    print_notes([*model.notes, *job.notes])
    print_paths(job.paths)
