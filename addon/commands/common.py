"""What the commands share."""

import glob
import os
import re
import sys
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from .. import limits
from ..choices import listed
from ..color.colors import Color, from_hex
from ..color.pixels import check_size
from ..errors import ColorwayError
from ..files.images import FORMATS
from ..files.json_data import known, unknown
from ..files.recipes import load_recipe
from ..methods.registry import METHODS
from ..stack.recipe import Recipe

_terminal: ContextVar[BinaryIO | None] = ContextVar("terminal", default=None)


def read_look(args: Namespace, files_read: list[Path]) -> Recipe | None:
    if args.recipe:
        return with_colorways(load_recipe(args.recipe, files_read), args.colorway)
    if args.swap:
        if len(args.swap) > limits.SWAPS:
            raise ColorwayError(f"{len(args.swap)} swaps are too many; the limit is {limits.SWAPS}")
        return Recipe((METHODS["regions"].layer({"swaps": tuple(map(_swap, args.swap))}, "paint"),))
    if args.palette:
        from ..files.palettes import read_palette

        files_read.append(args.palette)
        palette = read_palette(args.palette)  # Doubles stay if they fit, since they hold indices.
        if len(palette) > limits.PALETTE_COLORS:
            palette = tuple(dict.fromkeys(palette))
        if len(palette) > limits.PALETTE_COLORS:
            raise ColorwayError(
                f"{args.palette}: {len(palette):,} colors are more than a layer's "
                f"{limits.PALETTE_COLORS}; reduce them with `colorway palette --colors`"
            )
        return Recipe((METHODS["palettize"].layer({"palette": palette}, "palette"),))
    return None


def look_for_image(recipe: Recipe, image: Path, material: str | None) -> Recipe:
    """A recipe with layers for different materials must not put them all on one texture."""
    own = dict.fromkeys(layer.materials for layer in recipe.layers if "*" not in layer.materials)
    if material is None and len(own) < 2:
        return recipe
    chosen = recipe.for_material(material or image.stem)
    if any(layer.materials in own for layer in chosen.layers) or (material and chosen.layers):
        return chosen
    names = ", ".join(dict.fromkeys(name for each in own for name in each))
    raise ColorwayError(
        f"{image}: the recipe's layers are for the materials {names}; "
        "say which this image belongs to with --material"
    )


def _swap(text: str) -> tuple[Color, Color]:
    old, equals, new = text.strip("' ").partition("=")  # cmd.exe hands single quotes on.
    if not equals:
        raise ColorwayError(f'--swap {text!r}: write "#from=#to", in quotes')
    return from_hex(old), from_hex(new)


def only_colorways(chosen: Sequence[str] | None, names: list[str]) -> list[str]:
    for name in chosen or ():
        if name not in names:
            raise unknown(name, names, "colorway")
    return [name for name in names if name in (chosen or names)]


def with_colorways(recipe: Recipe, chosen: Sequence[str] | None) -> Recipe:
    names = only_colorways(chosen, list(recipe.colorways))
    return replace(recipe, colorways={name: recipe.colorways[name] for name in names})


def image_format(args: Namespace) -> str | None:
    """Checks --size too."""
    check_size(args.size or 1, args.size or 1, "--size")
    return args.format and known({"jpg": "jpeg"}.get(args.format, args.format), FORMATS, "--format")


def matching_files(name: Path) -> list[Path]:
    """Windows' shells leave `*.png` for the program to expand."""
    if not {"*", "?"} & set(str(name)) or os.path.lexists(name):
        return [name]
    # Brackets are common in names, and no wildcard on Windows.
    found = sorted(glob.glob(str(name).replace("[", "[[]")))  # noqa: PTH207
    if not found:
        raise ColorwayError(f"{name}: no file matches")
    return [Path(each) for each in found]


def check_recipe_name(out: Path) -> None:
    if out.suffix.lower() != ".json":
        raise ColorwayError(f"{out}: a recipe's name must end in .json")


def output_suffix(out: Path, suffixes: Collection[str]) -> str:
    """The lowercase suffix of the file that `-o` names, or "" where it names a folder.

    A folder exists already, or has no suffix. The ends of "skins.v2" and "Dr. Who" are none.
    """
    suffix = out.suffix.lower()
    if out.is_dir() or not re.fullmatch(r"\.(?!v?\d+$)[a-z\d]+", suffix):
        return ""
    if suffix not in suffixes:
        raise ColorwayError(
            f"{out}: cannot write {suffix} files; give a name that ends in "
            f"{listed(tuple(suffixes))}, or a folder (one with a dot in its name must exist)"
        )
    return suffix


@contextmanager
def progress_on_terminal() -> Iterator[None]:
    """Keeps a way to the terminal, since standard error is shut while Blender's own code runs."""
    with ExitStack() as undo:
        if sys.stderr and sys.stderr.isatty():
            terminal = undo.enter_context(os.fdopen(os.dup(sys.stderr.fileno()), "wb", 0))
            undo.callback(_terminal.reset, _terminal.set(terminal))
            undo.callback(show_progress, 1)
        yield


def show_progress(share: float) -> None:
    """On a terminal only. A share of 1 clears the line."""
    if terminal := _terminal.get():
        bar = f"[{'#' * round(share * 30):<30}] {share:.0%}" if share < 1 else ""
        with suppress(OSError):  # A terminal that was closed is no reason to stop.
            terminal.write(f"\r{bar:<40}\r".encode())


def print_paths(paths: Iterable[Path]) -> None:
    print(*paths, sep="\n")


def print_notes(notes: Iterable[str]) -> None:
    """Beside the paths, not among them, so that a script can read those."""
    for note in notes:
        print(note, file=sys.stderr)
