"""python tools/dev.py bench [SUITE...] [--sizes 64 2048] [--art flat photo] [--methods tint]"""

import argparse
import os
import tempfile
from pathlib import Path

from . import animations, art, commands, editing, finishes, generating, methods, parts, tools

SUITES = {
    "methods": methods.every_method,
    "colorways": methods.further_colorways,
    "finishes": finishes.finish_bakes,
    "scaling": methods.scaling,
    "parts": parts.finding_and_clicking,
    "tools": tools.every_tool,
    "commands": commands.against_image_tools,
    "sprites": commands.many_sprites,
    "animations": animations.long_animations,
    "models": commands.model_commands,
    "generating": generating.twenty_colorways,
    "crowds": generating.many_materials,
    "editing": editing.edits_and_idle,
    "enabling": editing.enabling,
}


def main() -> None:
    import colorway

    parser = argparse.ArgumentParser(prog="bench", description="Time Colorway beside its peers.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[64, 2048, 8192])
    parser.add_argument("--art", nargs="+", choices=art.KINDS, default=art.KINDS)
    parser.add_argument("--methods", nargs="+", help="ids; all by default")
    parser.add_argument("--photo", type=Path, default=art.SHOE, help="the real texture to use")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()!r}")
    # An installed copy has its bytecode, so the processes that we start should have it too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    colorway.register()
    for name in options.suites or SUITES:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            SUITES[name](options, Path(folder))


main()
