"""Runs, tests and builds Colorway from a checkout. Each command sets up what it needs."""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from devtools import environments, extension, stand_ins, system, wine
from devtools.shell import ROOT, SetupError, checkout_importable, import_folder

RUN_COLORWAY = "import sys; from colorway.addon.cli import main; sys.exit(main())"
SET_UPS: dict[str, Callable[[], object]] = {
    "system": system.install_all,
    "window": stand_ins.set_up_virtual_screen,
    "browser": system.browser,
    "windows": stand_ins.set_up_wine,
}


def demo(options: argparse.Namespace, rest: list[str]) -> int:
    """Run the whole job on the built-in example."""
    python = environments.with_blender(options.blender)
    return subprocess.call([python, "-c", RUN_COLORWAY, "demo", *rest], env=checkout_importable())


def test(options: argparse.Namespace, rest: list[str]) -> int:
    """Run the tests that need no window. Other arguments go to pytest."""
    python = environments.with_blender(options.blender)
    variables = {**checkout_importable(), **system.validators()}
    command = [python, "-m", "pytest", "-m", "not window", *rest]
    return subprocess.call(command, cwd=ROOT, env=variables)


def window(options: argparse.Namespace, rest: list[str]) -> int:
    """Run the tests that need a real window or a browser. Other arguments go to pytest."""
    command = [environments.with_blender(options.blender), "-m", "pytest", "-m", "window", *rest]
    stand_ins.set_up_virtual_screen()
    return subprocess.call(command, cwd=ROOT, env={**checkout_importable(), **system.browser()})


def windows(options: argparse.Namespace, rest: list[str]) -> int:
    """Run the file, command, bake and export tests under Wine. Other arguments go to pytest."""
    return wine.run_tests(rest)


def setup(options: argparse.Namespace, rest: list[str]) -> int:
    """Do the slow parts of other commands' set-up ahead of them."""
    for part in options.parts:
        SET_UPS[part]()
    return 0


def bench(options: argparse.Namespace, rest: list[str]) -> int:
    """Run the benchmarks. Other arguments go to them."""
    command = [environments.with_blender(options.blender), "-m", "bench", *rest]
    return subprocess.call(command, env=checkout_importable(ROOT / "tools"))


def pictures(options: argparse.Namespace, rest: list[str]) -> int:
    """Render the manual's before-and-after pictures."""
    command = [
        environments.with_blender(options.blender),
        str(ROOT / "tools" / "pictures.py"),
        *rest,
    ]
    return subprocess.call(command, env=checkout_importable())


def build(options: argparse.Namespace, rest: list[str]) -> int:
    """Write the extension's zips, one per platform, and a repository index of them."""
    for platform in options.platform or extension.PLATFORMS:
        name = extension.this_platform() if platform == "here" else platform
        print(extension.build(name, options.output.resolve()))
    print(extension.write_index(options.output.resolve()))
    return 0


def lint(options: argparse.Namespace, rest: list[str]) -> int:
    """Run ruff and mypy."""
    module = [environments.for_linting(), "-m"]
    mypy = [*module, "mypy", "--config-file", str(ROOT / "pyproject.toml")]
    statuses = [
        subprocess.call([*module, "ruff", "check"], cwd=ROOT),
        subprocess.call([*module, "ruff", "format", "--check"], cwd=ROOT),
        # mypy takes a package's name from its folder, so it reads the checkout through the link.
        subprocess.call([*mypy, "colorway/__init__.py", "colorway/addon"], cwd=import_folder()),
        subprocess.call([*mypy, "--explicit-package-bases", "dev.py"], cwd=ROOT / "tools"),
    ]
    return int(any(statuses))


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for run in (demo, test, window, windows, setup, lint, build, bench, pictures):
        command = commands.add_parser(
            run.__name__, help=run.__doc__, description=run.__doc__, allow_abbrev=False
        )
        command.set_defaults(run=run)
        if run not in (windows, setup, lint, build):
            command.add_argument(
                "--blender",
                choices=environments.PYTHON_OF,
                default=environments.fitting_lts(),
                help="default: %(default)s, the LTS release that fits this Python",
            )
        if run is setup:
            command.add_argument("parts", choices=SET_UPS, nargs="+")
        if run is build:
            platforms = [*extension.PLATFORMS, "here"]
            command.add_argument("--platform", choices=platforms, action="append")
            command.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR")
    options, rest = parser.parse_known_args()
    if rest and options.run in (setup, lint, build):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options, rest


def main() -> int:
    options, rest = parse()
    try:
        return int(options.run(options, rest))
    except SetupError as error:
        print(f"dev.py: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
