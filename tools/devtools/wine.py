"""Runs the tests of files, commands, bakes and exports on Windows builds, under Wine."""

from __future__ import annotations

import os
import re
import subprocess

from .shell import IMPORTABLE, ROOT, say
from .stand_ins import WINDOWS_PYTHON, set_up_wine

# A test file joins if a word of its name starts like one of these.
CHOSEN = r"_(file|output|image|png|recipe|cli(_|$)|command|bak|export|windows)"
LEFT_OUT = (
    # Minutes of rendering and analysis, with nothing particular to Windows.
    *("test_all_outputs", "test_image_parts", "test_part_recipes"),
    *("test_bake_color_spaces", "test_bake_cycles", "test_bake_finishes", "test_bake_on_mesh"),
    *("test_bake_many_materials", "test_bake_per_object", "test_bake_shared_texels"),
    *("test_export_as_shown", "test_export_gltf_hook", "test_export_instances"),
    *("test_export_finishes", "test_export_models"),
    "test_export_usd",  # Blender crashes under Wine when it clears the file between these tests.
)
# Under Wine, importing several OBJ files crashes Blender, also without the add-on.
_OBJ_ROUND_TRIPS = "test_export.py and (.obj or _obj_ or awkward)"
_WANTED = f"not eevee and not glsl and not ({_OBJ_ROUND_TRIPS})"
FILTERS = ("-m", "not window and not gpu", "-k", _WANTED)
PYTEST = ("timeout", "10m", str(WINDOWS_PYTHON), "tools/devtools/pytest_under_wine.py")
PASSED, CRASHED, NO_TESTS = 0, 3, 5  # Exit statuses.


def run_tests(arguments: list[str]) -> int:
    if not set_up_wine():
        say(f"Skipped: there is no {WINDOWS_PYTHON}. On Windows itself, use `test`.")
        return 0
    named = any(word.startswith("tests") for word in arguments)
    runs = [arguments] if named else [[*files, *arguments] for files in _groups()]
    failed = [each for each in runs if not _passes(each)]
    for each in failed:
        say(f"Failed under Wine: {' '.join(each)}")
    return int(bool(failed))


def _groups() -> list[list[str]]:
    """A process for each file that starts Blender, so that a crash costs only that file."""
    core, *others = (
        [
            path.relative_to(ROOT).as_posix()
            for path in sorted(ROOT.glob(f"tests/{folder}/test_*.py"))
            if re.search(CHOSEN, path.stem) and path.stem not in LEFT_OUT
        ]
        for folder in ("core", "blender", "engines")
    )
    return [core, *([name] for names in others for name in names)]


def _passes(arguments: list[str]) -> bool:
    status = _pytest(arguments)
    if status == CRASHED:  # Under Wine, Blender now and then finds its heap damaged.
        say(f"Crashed under Wine, and run once more: {' '.join(arguments)}")
        status = _pytest(arguments)
    return status in (PASSED, NO_TESTS)


def _pytest(arguments: list[str]) -> int:
    """Through a pipe, since Python does not start under Wine with a file for its output."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as pipe:
        return subprocess.run(
            [*PYTEST, *FILTERS, *arguments],
            cwd=ROOT,
            env={**os.environ, "WINDOWS_PYTHON_PATH": f"Z:{IMPORTABLE}"},
            input=b"",
            stdout=pipe.stdin,
            stderr=subprocess.STDOUT,
        ).returncode
