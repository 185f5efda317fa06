"""The `colorway` command. Each command's module, and so bpy, is imported only when it runs."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from .choices import (
    DEFAULT_PATTERN,
    DESTINATIONS,
    ENGINES,
    EXPORT_SUFFIXES,
    GENERATE_SOURCES,
    IMAGE_FORMATS,
    MODEL_SUFFIXES,
    PICKS,
    SMALL_QUALITY,
    SMALL_SIZE,
    listed,
)
from .errors import ColorwayError

_STOP_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # Each system has two of them.
_Add = Callable[..., argparse.Action]  # A parser's `add_argument`.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    _print_any_name()
    try:
        args = _parser().parse_args(argv)
        if args.command in ("apply", "attach") and not (args.recipe or args.swap or args.palette):
            args.parser.error("give --recipe, --swap or --palette")
        _run(args)
    except SystemExit as done:  # From argparse or a signal. Blender wants a status.
        return int(done.code or 0)
    except ColorwayError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("there is not enough memory for this")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As in `| head`. Python would try to write the rest at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _run(args: argparse.Namespace) -> None:
    from .commands.common import progress_on_terminal

    with _stopping_cleanly(), progress_on_terminal():
        import_module(f".commands.{args.command}", __package__).run(args)
    sys.stdout.flush()


def _print_any_name() -> None:
    """Into a pipe, Windows would use a code page that lacks most letters. Its paths are UTF-8."""
    handlers = {sys.stdout: sys.getfilesystemencodeerrors(), sys.stderr: "backslashreplace"}
    for stream, errors in handlers.items():
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=sys.getfilesystemencoding(), errors=errors)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A request to stop becomes an exception, so that half-written outputs are removed."""

    def stop(number: int, frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as undo:
        for number in signal.Signals if on_main_thread else ():
            # One that is ignored, as under `nohup`, stays so.
            if number.name in _STOP_SIGNALS and signal.getsignal(number) == signal.SIG_DFL:
                undo.callback(signal.signal, number, signal.signal(number, stop))
        yield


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

    add, _ = command("find", "Find the paints and parts, as a recipe", "the .json to write")
    add("model", type=Path, metavar="IMAGE|MODEL", help=f"an image, or {listed(MODEL_SUFFIXES)}")
    add("--colors", type=_positive, metavar="N", help="find this many swatches")

    add, made = command("generate", "Propose colorways, as a recipe", "the .json to write")
    _add_model(made, "an image or a model")
    sources = f"a palette file, a photo, {listed(tuple(GENERATE_SOURCES))}"
    add("--from", dest="source", required=True, metavar="SOURCE", help=sources)
    add("--count", type=_positive, default=8, metavar="N", help="of new colorways (8)")
    add("--seed", type=int, default=0, metavar="N", help="another gives other colorways (0)")
    _add_material(add)

    add, made = command("apply", "Recolor images", "an image file for one result, else a folder")
    add("images", nargs="+", type=Path, metavar="IMAGE", help="images, animations or folders")
    _add_look(made)
    _add_image_options(add)
    _add_material(add)
    add("--cycle", choices=("sheet", "animation"), help="write a palette cycle's frames")
    add("--fps", type=_positive, default=8, help="of a palette cycle (8)")

    out = "a model file, or a folder for the textures or, with --as, the models"
    add, made = command("bake", "Bake onto a model, or a pack of them", out)
    _add_model(made)
    add("more", nargs="*", default=[], type=Path, metavar="MODEL", help="the rest of a pack")
    _add_image_options(add)
    _add_destination(made)
    add("--separate", action="store_true", help="one glTF or USD file for each colorway")
    add(
        "--apply-modifiers",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="export meshes as modifiers leave them",
    )

    out = "a folder for PNG files, a line sheet (.html), or its table alone (.csv)"
    add, made = command("render", "Render every colorway", out)
    _add_model(made)
    _add_render_options(add)

    _, made = command("attach", "Add the live node stack to a model", "the .blend to save")
    _add_model(made)

    add, _ = command("palette", "Print or convert a palette", "a palette file to write", False)
    add(
        "file", type=Path, metavar="FILE", help="a palette, a gradient or, with --colors, any image"
    )
    add("--colors", type=_positive, metavar="N", help="extract this many colors")

    add, made = command("export", "Write a shader and its textures for a game engine", "a folder")
    _add_model(made, "an image or a model")
    _add_material(add)
    add("--engine", required=True, choices=ENGINES)
    add("--pick", choices=PICKS, default="instance", help="what picks the colorway")
    add("--pixelated", action="store_true", help="do not filter the source texture")
    return parser


def _add_look(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--recipe", type=Path, metavar="FILE", help="layers and colorways")
    add("--swap", action="append", metavar='"#from=#to"', help="change one paint; may be repeated")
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


def _add_material(add: _Add) -> None:
    add("--material", metavar="NAME", help="give an image the recipe's layers for this material")


def _add_render_options(add: _Add) -> None:
    either = argparse.BooleanOptionalAction
    add("--size", type=_positive, metavar="N", help="of the longer side (the scene's, or 1024)")
    add("--samples", type=_positive, metavar="N", help="for each pixel (the scene's, or 32)")
    add("--studio", action=either, help="in place of the scene's cameras and lights")
    add("--true-colors", action=either, default=True, help="in place of AgX or Filmic")
    add("--title", help="of the line sheet (the model's name)")
    add("--viewer", action="store_true", help="put the model to turn on the line sheet")


def _add_destination(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--as",
        dest="kind",
        type=lambda text: text.lower().removeprefix("."),
        choices=[suffix[1:] for suffix in (*EXPORT_SUFFIXES, ".blend")],
        help="write each model to a file of its own name, in this format",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--for", dest="destination", type=str.lower, choices=DESTINATIONS, help="where it goes")
    small = f"the same as --for web: lossy textures, every map within --size ({SMALL_SIZE})"
    add("--web", dest="destination", action="store_const", const="web", help=small)
    quality = f"of lossy textures, up to 100 ({SMALL_QUALITY} for web and ar)"
    parser.add_argument("--quality", type=_positive, metavar="N", help=quality)


def _add_image_options(add: _Add) -> None:
    add("--format", type=str.lower, help=f"{listed(IMAGE_FORMATS)} (as deep as the source)")
    add("--size", type=_positive, metavar="N", help="of the longer side (the source's)")
    add("--pattern", default=DEFAULT_PATTERN, help="for file names; also takes {material}")
