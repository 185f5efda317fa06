"""The `colorway` command. Each command's module, and so bpy, is imported only when it runs."""

import argparse
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from .choices import DEFAULT_PATTERN, ENGINES, IMAGE_FORMATS, MODEL_SUFFIXES, PICKS, listed
from .errors import ColorwayError

_Add = Callable[..., argparse.Action]  # A parser's `add_argument`.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parser().parse_args(argv)
        if args.command in ("apply", "attach") and not (args.recipe or args.swap or args.palette):
            args.parser.error("give --recipe, --swap or --palette")
        import_module(f".commands.{args.command}", __package__).run(args)
    except SystemExit as done:  # From argparse. Inside Blender, a command returns its status.
        return int(done.code or 0)
    except ColorwayError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("there is not enough memory for this")
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print("colorway:", " ".join(message.splitlines()), file=sys.stderr)
    return 1


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="colorway", description="Recolor one texture into many.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, out: str, required: bool = True
    ) -> tuple[_Add, argparse.ArgumentParser]:
        made = commands.add_parser(name, help=summary, description=summary)
        made.add_argument("-o", "--out", type=Path, required=required, help=out)
        made.set_defaults(parser=made)
        return made.add_argument, made

    command("demo", "Run the whole job on the built-in example", "a folder (colorway-demo)", False)

    add, made = command("apply", "Recolor images", "an image file for one result, else a folder")
    add("images", nargs="+", type=Path, metavar="IMAGE")
    _add_look(made)
    _add_image_options(add)
    add("--cycle", choices=("sheet", "animation"), help="write an indexed layer's palette cycle")
    add("--fps", type=_positive, default=8, help="of the animation (8)")

    add, made = command("bake", "Bake onto a model", "a model file, or a folder for the textures")
    _add_model(made)
    _add_image_options(add)
    add("--separate", action="store_true", help="one .glb or .gltf for each colorway")
    add("--apply-modifiers", action="store_true", help="export meshes as modifiers leave them")

    _, made = command("attach", "Add the live node stack to a model", "the .blend to save")
    _add_model(made)

    add, _ = command("palette", "Print or convert a palette", "a palette file to write", False)
    add(
        "file", type=Path, metavar="FILE", help="a palette, a gradient or, with --colors, any image"
    )
    add("--colors", type=_positive, metavar="N", help="extract this many colors")

    add, made = command("export", "Write a shader and its textures for a game engine", "a folder")
    _add_model(made, "an image or a model")
    add("--engine", required=True, choices=ENGINES)
    add(
        "--pick",
        choices=PICKS,
        default="instance",
        help="what picks the colorway",
    )
    add("--pixelated", action="store_true", help="do not filter the source texture")
    return parser


def _add_look(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--recipe", type=Path, metavar="FILE", help="layers and colorways")
    add("--swap", action="append", metavar="'#from=#to'", help="change one paint; may be repeated")
    add("--palette", type=Path, metavar="FILE", help="snap all colors to this palette")
    parser.add_argument(
        "--colorway", action="append", metavar="NAME", help="only this one; may be repeated"
    )


def _add_model(parser: argparse.ArgumentParser, kinds: str = listed(MODEL_SUFFIXES)) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=kinds)
    _add_look(parser)
    parser.add_argument(
        "--image", type=Path, metavar="FILE", help="a texture for materials that have none"
    )


def _add_image_options(add: _Add) -> None:
    add("--format", type=str.lower, help=f"{listed(IMAGE_FORMATS)} (PNG, as deep as the source)")
    add("--size", type=_positive, metavar="N", help="of the longer side (the source's)")
    add("--pattern", default=DEFAULT_PATTERN, help="for file names; also takes {material}")
