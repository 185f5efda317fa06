"""`colorway attach`: adds the live stack to a model, and saves it as a .blend."""

from argparse import Namespace

from . import quiet_start  # noqa: F401

# isort: split

from ..blender.export.loading import lost_extensions
from ..errors import ColorwayError
from ..files.output import Outputs
from .blend_files import save_blend
from .common import print_notes
from .models import opened


def run(args: Namespace) -> None:
    if args.out.suffix.lower() != ".blend":
        raise ColorwayError(f"{args.out}: a live stack can be saved only as a .blend")
    with opened(args) as model, Outputs(model.inputs) as outputs:
        save_blend(args.out, outputs)
        model.notes += lost_extensions()
    print_notes(model.notes)
    print(args.out)
