"""`colorway apply`: recolors image files."""

from argparse import Namespace
from itertools import count
from pathlib import Path

from ..errors import ColorwayError
from ..files.file_names import distinct_names
from ..files.images import FORMATS, read_image
from ..files.name_patterns import fill_pattern
from ..files.output import Outputs
from ..files.recolored import encode_recolored
from ..stack.recolor import Source
from .common import image_format, print_paths, read_look, show_progress

# A name with one of these means a file, also where it is then refused as a format we cannot write.
_IMAGE_SUFFIXES = {".jpeg", ".gif", ".bmp", ".tif", ".tiff", *(f.suffix for f in FORMATS.values())}


def run(args: Namespace) -> None:
    inputs = list(args.images)
    recipe = read_look(args, inputs)
    assert recipe
    stacks, format = recipe.stacks(), image_format(args)
    paths = _output_paths(args, list(stacks), format)
    done = count(1)
    with Outputs(inputs) as outputs:
        for path in paths.values():  # So that a file in the way is reported before the work.
            outputs.stage(path)

        def write(source: Source, number: int, colorway: str) -> None:
            path = paths[number, colorway]
            settings = format, args.size, args.cycle, args.fps
            outputs.write(path, encode_recolored(source, stacks[colorway], path, *settings))
            show_progress(next(done) / len(paths))

        for number, image in enumerate(args.images):
            source = Source(read_image(image))
            for colorway in stacks:
                write(source, number, colorway)
    print_paths(paths.values())


def _output_paths(
    args: Namespace, colorways: list[str], format: str | None
) -> dict[tuple[int, str], Path]:
    results = [(number, name) for number in range(len(args.images)) for name in colorways]
    if args.out.suffix.lower() in _IMAGE_SUFFIXES and not args.out.is_dir():
        if len(results) > 1:
            raise ColorwayError(
                f"{args.out}: there are {len(results)} results; give a folder for -o"
            )
        if format and FORMATS[format].suffix != args.out.suffix.lower().replace(".jpeg", ".jpg"):
            raise ColorwayError(
                f"{args.out}: --format {format} needs a {FORMATS[format].suffix} file"
            )
        return {results[0]: args.out}
    stems = [image.stem for image in args.images]
    words = ({"image": stems[k], "material": stems[k], "colorway": name} for k, name in results)
    names = distinct_names([fill_pattern(args.pattern, each) for each in words])
    suffix = FORMATS[format or "png"].suffix
    return {result: args.out / (name + suffix) for result, name in zip(results, names, strict=True)}
