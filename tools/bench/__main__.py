"""python tools/dev.py bench [SUITE...] [--sizes 64 2048] [--art flat photo] [--methods tint]"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from . import art

_TINY_SIDE = 64


class Suite(NamedTuple):
    """A function that takes the options and a scratch folder, and what it runs on by default."""

    function: str
    sizes: Sequence[int] = (2048,)
    art: Sequence[str] = ("photo",)


SUITES = {
    "cycles": Suite("live.cycles_renders"),
    "eevee": Suite("live.first_eevee_frames"),
    "swatches": Suite("live.swatch_edits"),
    "scenes": Suite("scenes.sixty_materials", [256]),
    "colorways": Suite("colorways.further_colorways"),
    "masks": Suite("methods.masked_layers"),
    "finishes": Suite("finishes.finish_bakes"),
    "methods": Suite("methods.every_method"),
    "scaling": Suite("methods.scaling", [2048, 8192]),
    "parts": Suite("parts.finding_and_clicking"),
    "sheets": Suite("parts.clicking_on_images", art=("photo", "flat")),
    "largest": Suite("largest.find_colors", [16384]),
    "generating": Suite("generating.twenty_colorways"),
    "crowds": Suite("generating.many_materials"),
    "formats": Suite("exports.every_format"),
    "packs": Suite("packs.against_blender"),
    "renders": Suite("renders.render_all", [256]),
    "tools": Suite("tools.every_tool"),
    "commands": Suite("commands.against_image_tools", art=("flat", "photo")),
    "sprites": Suite("commands.many_sprites"),
    "animations": Suite("animations.long_animations", [128]),
    "models": Suite("commands.model_commands"),
    "editing": Suite("editing.edits_and_idle", [4096]),
    "enabling": Suite("editing.enabling"),
}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description="Time Colorway beside its peers.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--sizes", nargs="+", type=int, help="in place of each suite's own")
    parser.add_argument("--art", nargs="+", choices=art.KINDS, help="likewise")
    parser.add_argument("--methods", nargs="+", help="ids; all by default")
    parser.add_argument("--photo", type=Path, default=art.SHOE, help="the real texture to use")
    parser.add_argument("--tiny", action="store_true", help="only try that the suites run")
    parser.add_argument("--limit", type=float, default=300, help="seconds for one suite")
    parser.add_argument("--here", help=argparse.SUPPRESS)  # The suite that this process runs.
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()!r}")
    return options


def _run_here(suite: Suite, options: argparse.Namespace) -> int:
    import colorway

    options.sizes = options.sizes or ([_TINY_SIDE] if options.tiny else suite.sizes)
    options.art = options.art or suite.art
    module, function = suite.function.split(".")
    try:
        colorway.register()
        with tempfile.TemporaryDirectory() as folder:
            getattr(import_module(f".{module}", __package__), function)(options, Path(folder))
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def _run_apart(name: str, limit: float) -> bool:
    """In a process of its own, so that no suite warms another's caches or ends the run."""
    print(f"\n## {name}", flush=True)
    start, command = time.perf_counter(), [sys.executable, "-m", "bench", *sys.argv[1:]]
    try:
        status = subprocess.call([*command, "--here", name], timeout=limit)
        outcome = f"FAILED with status {status}" if status else "Done"
    except subprocess.TimeoutExpired:
        outcome = "STOPPED by --limit"
    print(f"\n{outcome} after {time.perf_counter() - start:.0f} s.", flush=True)
    return outcome == "Done"


def main() -> None:
    options = _options()
    if options.here:
        status = _run_here(SUITES[options.here], options)
        sys.stdout.flush()
        os._exit(status)  # bpy 4.5 can hang at exit.
    # An installed copy has its bytecode, so the processes that we start should have it too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    failed = [name for name in options.suites or SUITES if not _run_apart(name, options.limit)]
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.")
    sys.exit(f"These suites did not finish: {', '.join(failed)}" if failed else 0)


main()
