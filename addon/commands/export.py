"""`colorway export`: writes a shader and its textures for a game engine."""

from argparse import Namespace
from pathlib import Path

from ..choices import MODEL_SUFFIXES
from ..engines import EngineExport, export_engine
from ..errors import ColorwayError
from ..files.images import read_image
from ..files.output import Outputs
from ..stack.recolor import ImageSource
from .common import look_for_image, print_notes, print_paths, read_look


def run(args: Namespace) -> None:
    export = _from_model if args.model.suffix.lower() in MODEL_SUFFIXES else _from_image
    inputs = [args.model]
    exports = export(args, inputs)
    with Outputs(inputs) as outputs:
        for name, data in (file for each in exports for file in each.files.items()):
            outputs.write(args.out / name, data)
    print_notes(each.summary for each in exports)
    print_paths(outputs.paths)


def _from_image(args: Namespace, inputs: list[Path]) -> list[EngineExport]:
    recipe = read_look(args, inputs)
    if recipe is None:
        raise ColorwayError(f"{args.model}: an image needs --recipe, --swap or --palette")
    recipe = look_for_image(recipe, args.model, args.material)
    source, name = ImageSource(read_image(args.model)), args.model.stem
    options = {"pick": args.pick, "pixelated": args.pixelated, "destination": args.out}
    return [export_engine(args.engine, name, source, recipe.stacks(), **options)]


def _from_model(args: Namespace, inputs: list[Path]) -> list[EngineExport]:
    if args.material:
        raise ColorwayError(f"{args.model}: --material is for an image; a model names its own")
    from . import quiet_start  # noqa: F401

    # isort: split

    from ..blender.export.game_shaders import engine_exports
    from ..blender.material.stack import materials_of
    from .models import opened

    with opened(args) as model:
        inputs += model.inputs
        materials = materials_of(model.objects)
        return engine_exports(materials, args.engine, args.pick, args.pixelated, args.out)
