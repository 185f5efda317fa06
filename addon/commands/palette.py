"""`colorway palette`: prints, extracts and converts palettes."""

from argparse import Namespace

from .. import limits
from ..color.colors import Palette, to_hexes
from ..errors import ColorwayError
from ..files.image_lists import image_files, sample_sheets
from ..files.output import Outputs
from ..files.palettes import IMAGE_SUFFIXES, READ_SUFFIXES, encode_palette, read_palette
from ..paints.finding import main_colors
from ..paints.reducing import reduced


def run(args: Namespace) -> None:
    palette = _extracted(args) if args.colors else read_palette(args.file)
    if args.out is None:
        print(*to_hexes(palette), sep="\n")
        return
    with Outputs(image_files(args.file)) as outputs:
        outputs.write(args.out, encode_palette(palette, args.out.suffix, args.file.stem))
    print(args.out)


def _extracted(args: Namespace) -> Palette:
    if args.colors > limits.PALETTE_COLORS:
        raise ColorwayError(
            f"--colors {args.colors} is too many; the limit is {limits.PALETTE_COLORS}"
        )
    if args.file.suffix.lower() in set(READ_SUFFIXES) - set(IMAGE_SUFFIXES):
        return reduced(read_palette(args.file), args.colors, "merge")
    return main_colors(sample_sheets(image_files(args.file)), args.colors)
