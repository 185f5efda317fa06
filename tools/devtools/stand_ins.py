"""Scripts beside the checkout that stand in for a screen and for Windows, where they exist."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from .shell import IMPORTABLE, ROOT, locked, run

VIRTUAL_SCREEN = ROOT.parent / "shared" / "tools" / "blender-gui"
WINDOWS_PYTHON = ROOT.parent / "shared" / "tools" / "windows-python"
WINE_TIMEOUT = "10m"


def set_up_virtual_screen() -> None:
    if not os.environ.get("COLORWAY_BLENDER"):
        _set_up(VIRTUAL_SCREEN)


def set_up_wine() -> bool:
    """Whether there is a Windows Python to run."""
    return _set_up(WINDOWS_PYTHON)


def test_under_wine(*arguments: str) -> int:
    """Runs pytest through a pipe, since Python does not start there with a file for its output."""
    variables = {**os.environ, "WINDOWS_PYTHON_PATH": f"Z:{IMPORTABLE}"}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as pipe:
        return subprocess.run(
            [
                "timeout",
                WINE_TIMEOUT,
                str(WINDOWS_PYTHON),
                "tools/devtools/pytest_under_wine.py",
                *arguments,
            ],
            cwd=ROOT,
            env=variables,
            input=b"",
            stdout=pipe.stdin,
            stderr=subprocess.STDOUT,
        ).returncode


def _set_up(script: Path) -> bool:
    if sys.platform != "linux" or not script.exists():
        return False
    with locked("apt"):  # Both call apt, which fails if it is already running.
        run(script, "--setup")
    return True
