"""`colorway apply`: recolors image files."""

import glob
import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ..errors import ColorwayError
from ..files.decoding import holds_floats
from ..files.file_names import distinct_names
from ..files.images import FORMATS
from ..files.json_data import inside
from ..files.name_patterns import fill_pattern
from ..files.output import Outputs
from ..files.recolored import SourceFile, encode_recolored
from ..stack.recolor import completed
from .common import (
    image_format,
    look_for_image,
    output_suffix,
    print_paths,
    read_look,
    show_progress,
)

_SUFFIXES = tuple(dict.fromkeys([*(format.suffix for format in FORMATS.values()), ".jpeg"]))
_ANIMATION_SUFFIXES = (".gif", ".png", ".webp")


def run(args: Namespace) -> None:
    images = [path for name in args.images for path in _expanded(name)]
    inputs = list(images)
    recipe = read_look(args, inputs)
    assert recipe
    looks = [look_for_image(recipe, image, args.material) for image in images]
    format = image_format(args)
    paths = _output_paths(args, images, list(recipe.stacks()), format)
    with Outputs(inputs) as outputs:
        for path in paths.values():  # So that a file in the way is reported before the work.
            outputs.stage(path)
        settings, done = (format, args.size, args.cycle, args.fps), 0
        for number, look in enumerate(looks):
            image = SourceFile(images[number])
            for colorway, layers in look.stacks().items():
                path = paths[number, colorway]
                source, layers = image.for_layers(layers)
                with inside(str(images[number])):
                    layers = completed(layers, [source])
                outputs.write(path, encode_recolored(source, layers, path, *settings))
                done += 1
                show_progress(done / len(paths))
    print_paths(paths.values())


def _expanded(name: Path) -> list[Path]:
    """Windows' shells leave `*.png` for the program to expand."""
    if not {"*", "?"} & set(str(name)) or os.path.lexists(name):
        return [name]
    # Brackets are common in names, and no wildcard on Windows.
    found = sorted(glob.glob(str(name).replace("[", "[[]")))  # noqa: PTH207
    if not found:
        raise ColorwayError(f"{name}: no file matches")
    return [Path(each) for each in found]


def _output_paths(
    args: Namespace, images: Sequence[Path], colorways: list[str], format: str | None
) -> dict[tuple[int, str], Path]:
    results = [(number, name) for number in range(len(images)) for name in colorways]
    animated = args.cycle == "animation"
    if suffix := output_suffix(args.out, _ANIMATION_SUFFIXES if animated else _SUFFIXES):
        if len(results) > 1:
            raise ColorwayError(
                f"{args.out}: there are {len(results)} results; give a folder for -o"
            )
        if format and FORMATS[format].suffix != suffix.replace(".jpeg", ".jpg"):
            raise ColorwayError(
                f"{args.out}: --format {format} needs a {FORMATS[format].suffix} file"
            )
        return {results[0]: args.out}
    stems = [image.stem for image in images]
    words = (
        {"image": stems[k], "material": args.material or stems[k], "colorway": name}
        for k, name in results
    )
    names = distinct_names([fill_pattern(args.pattern, each) for each in words])
    # A PNG would cut off what is brighter than white.
    formats = [format or ("exr" if not args.cycle and holds_floats(k) else "png") for k in images]
    return {
        result: args.out / (name + FORMATS[formats[result[0]]].suffix)
        for result, name in zip(results, names, strict=True)
    }
