"""`colorway find`: writes the recipe that Find Colors starts with."""

from argparse import Namespace

from .. import limits
from ..choices import MODEL_SUFFIXES
from ..derive.image_swatches import find_on_image
from ..errors import ColorwayError
from ..files.image_lists import image_files, sample_sheets
from ..files.output import Outputs
from ..files.recipes import save_recipe
from ..files.recolored import SourceFile
from ..methods import regions
from ..stack.recipe import Recipe
from .common import check_recipe_name, print_notes, print_paths


def run(args: Namespace) -> None:
    check_recipe_name(args.out)
    if args.colors and args.colors > limits.SWATCHES:
        raise ColorwayError(f"--colors {args.colors}: a layer holds {limits.SWATCHES} swatches")
    is_model = args.model.suffix.lower() in MODEL_SUFFIXES
    (_find_on_model if is_model else _find_on_image)(args)
    print_paths([args.out])


def _find_on_image(args: Namespace) -> None:
    files = image_files(args.model)
    if len(files) == 1 and len(frames := SourceFile(files[0]).frames) == 1:
        values = find_on_image(frames[0], args.colors)
    else:  # Parts would move from frame to frame.
        values = regions.find_colors(sample_sheets(files), args.colors)
    layer = regions.METHOD.layer(values, "paint")
    with Outputs(files) as outputs:
        save_recipe(Recipe((layer,)), args.out, outputs)


def _find_on_model(args: Namespace) -> None:
    # Only a model needs Blender.
    from ..blender.edit.recipes import model_recipe
    from .models import opened

    with opened(args, needs_look=False) as model, Outputs(model.inputs) as outputs:
        save_recipe(model_recipe(model.with_instanced, args.colors), args.out, outputs)
    print_notes(model.notes)
