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
)
FILTERS = ("-m", "not window and not gpu", "-k", "not eevee and not glsl")
PYTEST = ("tools/devtools/pytest_under_wine.py", *FILTERS)
# Wine's own C++ runtime damages Blender's heap. Microsoft's lies beside the Windows Python.
_USE_NATIVE_RUNTIME = r"""
import winreg
key = winreg.CreateKey(winreg.HKEY_CURRENT_USER, r'Software\Wine\DllOverrides')
for name in ('msvcp140', 'msvcp140_1', 'msvcp140_2'):
    winreg.SetValueEx(key, '*' + name, 0, winreg.REG_SZ, 'native,builtin')
"""


def run_tests(arguments: list[str]) -> int:
    if not set_up_wine():
        say(f"Skipped: there is no {WINDOWS_PYTHON}. On Windows itself, use `test`.")
        return 0
    files = [] if any(word.startswith("tests") for word in arguments) else _chosen_files()
    return _python("-c", _USE_NATIVE_RUNTIME) or _python(*PYTEST, *files, *arguments)


def _chosen_files() -> list[str]:
    return [
        path.relative_to(ROOT).as_posix()
        for folder in ("core", "blender", "engines")
        for path in sorted(ROOT.glob(f"tests/{folder}/test_*.py"))
        if re.search(CHOSEN, path.stem) and path.stem not in LEFT_OUT
    ]


def _python(*arguments: str) -> int:
    """Through a pipe, since Python does not start under Wine with a file for its output."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as pipe:
        return subprocess.run(
            ["timeout", "15m", WINDOWS_PYTHON, *arguments],
            cwd=ROOT,
            env={**os.environ, "WINDOWS_PYTHON_PATH": f"Z:{IMPORTABLE}"},
            input=b"",
            stdout=pipe.stdin,
            stderr=subprocess.STDOUT,
        ).returncode
