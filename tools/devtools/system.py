"""What pip cannot install: system libraries, and the validators that some tests use."""

from __future__ import annotations

import os
import shutil
import sys
from ctypes.util import find_library
from pathlib import Path

from .shell import SetupError, cache, locked, run, say

GLTF_VALIDATOR = "2.0.0-dev.3.10"
PLAYWRIGHT = "1.66.1"
MODEL_VIEWER = "4.0.0"  # The one that line sheets load: addon/files/line_sheet/page.py.

# Library -> Debian package. bpy links to these even without a window; `gpu` adds EGL and Mesa.
BLENDER_LIBRARIES = {
    "X11": "libx11-6",
    "Xi": "libxi6",
    "Xfixes": "libxfixes3",
    "Xrender": "libxrender1",
    "xkbcommon": "libxkbcommon0",
    "SM": "libsm6",
    "GL": "libgl1",
    "EGL": "libegl1",
    "EGL_mesa": "libegl-mesa0",
}


def apt_install(*packages: str) -> bool:
    """Says what is left for the user to do, and returns False, where it cannot install."""
    names = " ".join(packages)
    if sys.platform == "win32" or not shutil.which("apt-get"):
        say(f"Missing, by their Debian names: {names}. Install them with your package manager.")
        return False
    # With nobody at a terminal, sudo must fail instead of waiting for a password.
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-oDPkg::Lock::Timeout=300"]
    say(f"Installing {names} with apt")
    try:
        with locked("apt"):
            run(*apt, "update")
            run(*apt, "install", "-y", "--no-install-recommends", *packages)
    except (OSError, SetupError) as error:
        say(f"{error}\nRun this yourself: sudo apt-get install {names}")
        return False
    return True


def install_blender_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = [package for name, package in BLENDER_LIBRARIES.items() if not find_library(name)]
    if shutil.which("apt-get") and not any(Path("/usr/lib").glob("*/dri/swrast_dri.so")):
        missing.append("libgl1-mesa-dri")
    if missing:
        apt_install(*missing)


def install_all() -> None:
    install_blender_libraries()
    validators()


def validators() -> dict[str, str]:
    """Installs those that it can, and returns the variables that lead tests to them."""
    _install_programs({"glslangValidator": "glslang-tools", "spirv-cross": "spirv-cross"})
    return _npm_install("COLORWAY_NODE_MODULES", {"gltf-validator": GLTF_VALIDATOR})


def browser() -> dict[str, str]:
    """Like `validators`, for the test that opens a line sheet and prints it."""
    _install_programs({"chromium": "chromium", "pdftoppm": "poppler-utils"})
    packages = {"playwright-core": PLAYWRIGHT, "@google/model-viewer": MODEL_VIEWER}
    return _npm_install("COLORWAY_BROWSER_MODULES", packages)


def _install_programs(packages: dict[str, str]) -> None:
    missing = [package for program, package in packages.items() if not shutil.which(program)]
    if missing and shutil.which("apt-get"):
        apt_install(*missing)


def _npm_install(variable: str, versions: dict[str, str]) -> dict[str, str]:
    npm = shutil.which("npm")
    if not npm:
        return {}
    folder = cache() / "-".join([next(iter(versions)), *versions.values()])
    modules = folder / "node_modules"
    with locked("npm"):
        if not all((modules / name).is_dir() for name in versions):
            say(f"Installing {', '.join(versions)} with npm")
            pins = (f"{name}@{version}" for name, version in versions.items())
            try:
                run(npm, "install", "--prefix", folder, *pins)
            except SetupError as error:
                say(f"{error}\nThe tests that need it will be skipped.")
                return {}
    return {variable: str(modules)}
