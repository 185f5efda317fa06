"""Scripts beside the checkout that stand in for a screen and for Windows, where they exist."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from .shell import ROOT, locked, run

VIRTUAL_SCREEN = ROOT.parent / "shared" / "tools" / "blender-gui"
WINDOWS_PYTHON = ROOT.parent / "shared" / "tools" / "windows-python"


def set_up_virtual_screen() -> None:
    if not os.environ.get("COLORWAY_BLENDER"):
        _set_up(VIRTUAL_SCREEN)


def set_up_wine() -> bool:
    """Whether there is a Windows Python to run."""
    return _set_up(WINDOWS_PYTHON)


def _set_up(script: Path) -> bool:
    if sys.platform != "linux" or not script.exists():
        return False
    with locked("apt"):  # Both call apt, which fails if it is already running.
        run(script, "--setup")
    return True
