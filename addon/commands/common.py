"""What the commands share."""

import sys
from argparse import Namespace
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from .. import limits
from ..choices import listed
from ..color.colors import Color, from_hex
from ..color.pixels import check_size
from ..errors import ColorwayError
from ..files.images import FORMATS
from ..files.recipes import load_recipe
from ..files.values import known, unknown
from ..methods.registry import METHODS
from ..stack.recipe import Recipe


def read_look(args: Namespace, files_read: list[Path]) -> Recipe | None:
    if args.recipe:
        recipe = load_recipe(args.recipe, files_read)
        names = chosen_colorways(args, list(recipe.colorways))
        return replace(recipe, colorways={name: recipe.colorways[name] for name in names})
    if args.swap:
        if len(args.swap) > limits.SWAPS:
            raise ColorwayError(f"{len(args.swap)} swaps are too many; the limit is {limits.SWAPS}")
        return Recipe((METHODS["regions"].layer({"swaps": tuple(map(_swap, args.swap))}, "paint"),))
    if args.palette:
        from ..files.palettes import read_palette

        files_read.append(args.palette)
        palette = tuple(dict.fromkeys(read_palette(args.palette)))
        if len(palette) > limits.PALETTE_COLORS:
            raise ColorwayError(
                f"{args.palette}: {len(palette):,} colors are more than a layer's "
                f"{limits.PALETTE_COLORS}; reduce them with `colorway palette --colors`"
            )
        return Recipe((METHODS["palettize"].layer({"palette": palette}, "palette"),))
    return None


def _swap(text: str) -> tuple[Color, Color]:
    old, equals, new = text.partition("=")
    if not equals:
        raise ColorwayError(f"--swap {text!r}: write '#from=#to', in quotes")
    return from_hex(old), from_hex(new)


def chosen_colorways(args: Namespace, names: list[str]) -> list[str]:
    for name in args.colorway or ():
        if name not in names:
            raise unknown(name, names, "colorway")
    return [name for name in names if name in (args.colorway or names)]


def image_format(args: Namespace) -> str | None:
    """Checks --size too."""
    check_size(args.size or 1, args.size or 1, "--size")
    return args.format and known({"jpg": "jpeg"}.get(args.format, args.format), FORMATS, "--format")


def output_suffix(out: Path, suffixes: Collection[str]) -> str:
    """The lowercase suffix of the file that `-o` names, or "" where it names a folder.

    A folder exists already, or has no suffix. A version number, as in "skins-v1.2", is no suffix.
    """
    suffix = out.suffix.lower()
    if out.is_dir() or not any(map(str.isalpha, suffix)):
        return ""
    if suffix not in suffixes:
        raise ColorwayError(
            f"{out}: cannot write {suffix} files; give a name that ends in "
            f"{listed(tuple(suffixes))}, or a folder (one with a dot in its name must exist)"
        )
    return suffix


def show_progress(share: float) -> None:
    """On a terminal only. A share of 1 clears the line."""
    if sys.stderr.isatty():
        bar = f"[{'#' * round(share * 30):<30}] {share:.0%}" if share < 1 else ""
        print(f"\r{bar:<40}\r", end="", file=sys.stderr, flush=True)


def print_paths(paths: Iterable[Path]) -> None:
    print(*paths, sep="\n")


def print_notes(notes: Iterable[str]) -> None:
    """Beside the paths, not among them, so that a script can read those."""
    for note in notes:
        print(note, file=sys.stderr)
