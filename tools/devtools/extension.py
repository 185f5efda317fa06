"""Builds the extension's zips with Blender's own packaging tool."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from pathlib import Path
from platform import machine

from .environments import dependency_group
from .shell import ROOT, SetupError, cache, locked, run, say

# Blender's name for a platform -> the wheel tags that run wherever Blender does.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_11_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
}
# Official builds run 3.11 or 3.13. Linux distributions build Blender against their own Python.
PYTHONS = ("3.11", "3.13", "3.14")


def this_platform() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = f"{system}-{'arm64' if machine().lower() in ('arm64', 'aarch64') else 'x64'}"
    if name not in PLATFORMS:
        raise SetupError(f"there is no zip for {name}, only for {', '.join(PLATFORMS)}")
    return name


def build(python: str, platform: str, output: Path) -> Path:
    """Writes and validates one platform's zip. `python` has bpy."""
    tool = _packaging_tool(python)
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        _stage(source, platform, _wheels(python, platform))
        run(python, tool, "build", "--source-dir", source, "--output-dir", scratch)
        (built,) = Path(scratch).glob("*.zip")
        run(python, tool, "validate", built)
        return Path(shutil.copy(built, output / f"{built.stem}-{platform}.zip"))


def _packaging_tool(python: str) -> Path:
    packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))")
    return next(Path(packages).glob("bpy/*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def _stage(folder: Path, platform: str, wheels: list[Path]) -> None:
    """Copies what ships by name, so that a stray file in the checkout never does."""
    for name in ("addon", "shaders"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    (folder / "wheels").mkdir()
    for wheel in wheels:
        shutil.copy(wheel, folder / "wheels")
    paths = json.dumps([f"./wheels/{wheel.name}" for wheel in wheels], indent=2)
    manifest = (ROOT / "blender_manifest.toml").read_text("utf-8")
    (folder / "blender_manifest.toml").write_text(
        f'platforms = ["{platform}"]\nwheels = {paths}\n{manifest}', "utf-8"
    )


def _wheels(python: str, platform: str) -> list[Path]:
    download = [python, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    download += [f"--platform={tag}" for tag in PLATFORMS[platform]]
    wheels: list[Path] = []
    with locked("wheels"):
        for pin in dependency_group(python, "bundled"):
            for version in PYTHONS:
                folder = cache() / "wheels" / platform / version / pin.replace("==", "-")
                if not any(folder.glob("*.whl")):
                    say(f"Fetching {pin} for Python {version} on {platform}")
                    run(*download, "--python-version", version, "--dest", folder, pin)
                wheels += folder.glob("*.whl")
    return wheels
