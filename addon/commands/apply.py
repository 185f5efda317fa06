"""`colorway apply`: recolors image files."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ..choices import listed
from ..errors import ColorwayError
from ..files.animation import ANIMATED, SUFFIXES
from ..files.decoding import holds_floats, is_animated
from ..files.file_names import distinct_names
from ..files.image_lists import image_files
from ..files.images import FORMATS
from ..files.name_patterns import fill_pattern
from ..files.output import Outputs
from ..files.reading import about
from ..files.recolored import SourceForm, encode_recolored, read_together
from .common import (
    image_format,
    look_for_image,
    matching_files,
    output_suffix,
    print_paths,
    read_look,
    show_progress,
)

_SUFFIXES = tuple(dict.fromkeys([*(format.suffix for format in FORMATS.values()), ".jpeg"]))


def run(args: Namespace) -> None:
    named = (path for name in args.images for path in matching_files(name))
    images = [path for name in named for path in image_files(name)]
    inputs = list(images)
    recipe = read_look(args, inputs)
    assert recipe
    looks = [look_for_image(recipe, image, args.material) for image in images]
    # GIF is no format for textures, so it is not among those of the other commands.
    format = image_format(Namespace(format=None, size=args.size) if args.format == "gif" else args)
    paths = _output_paths(args, images, list(recipe.stacks()), format)
    with Outputs(inputs) as outputs:
        for path in paths.values():  # So that a file in the way is reported before the work.
            outputs.stage(path)
        settings, done = (format, args.size, args.cycle, args.fps), 0
        for number, image in enumerate(read_together(images)):
            for colorway, layers in looks[number].stacks().items():
                path = paths[number, colorway]
                source, layers = image.for_layers(layers)
                keeps_indices = format == "png_indexed" or path.suffix.lower() == ".gif"
                form = SourceForm(image.flipbook, image.indexed if keeps_indices else None)
                with about(image.path):
                    data = encode_recolored(source, layers, path, *settings, form=form)
                outputs.write(path, data)
                done += 1
                show_progress(done / len(paths))
    print_paths(paths.values())


def _output_paths(
    args: Namespace, images: Sequence[Path], colorways: list[str], format: str | None
) -> dict[tuple[int, str], Path]:
    results = [(number, name) for number in range(len(images)) for name in colorways]
    own = [_own_suffix(args, image, format) for image in images]
    suits_gif = args.cycle == "animation" or args.format == "gif" or _suits_gif(images[0])
    if suffix := output_suffix(args.out, (*_SUFFIXES, *[".gif"] * suits_gif)):
        if suffix not in SUFFIXES and _plays(args, images[0]):
            raise ColorwayError(f"{args.out}: an animation is saved as {listed(SUFFIXES)}")
        if len(results) > 1:
            raise ColorwayError(
                f"{args.out}: there are {len(results)} results; give a folder for -o"
            )
        if args.format and own[0] != suffix.replace(".jpeg", ".jpg"):
            raise ColorwayError(f"{args.out}: --format {args.format} needs a {own[0]} file")
        return {results[0]: args.out}
    stems = [image.stem for image in images]
    words = (
        {"image": stems[k], "material": args.material or stems[k], "colorway": name}
        for k, name in results
    )
    names = distinct_names([fill_pattern(args.pattern, each) for each in words])
    return {
        result: args.out / (name + own[result[0]])
        for result, name in zip(results, names, strict=True)
    }


def _suits_gif(image: Path) -> bool:
    return image.suffix.lower() == ".gif" or is_animated(image)


def _plays(args: Namespace, image: Path) -> bool:
    """Whether the image's result is an animation."""
    return bool(args.cycle == "animation" or (not args.cycle and is_animated(image)))


def _own_suffix(args: Namespace, image: Path, format: str | None) -> str:
    """That of the image's results in a folder."""
    if args.format == "gif":
        return ".gif"
    if format and format not in ANIMATED and _plays(args, image):
        raise ColorwayError(f"{image}: {format} holds no animation; use gif, png or webp")
    if format:
        return FORMATS[format].suffix
    if not args.cycle and is_animated(image) and image.suffix.lower() in SUFFIXES:
        return image.suffix.lower()
    # A PNG would cut off what is brighter than white.
    return ".exr" if not args.cycle and holds_floats(image) else ".png"
