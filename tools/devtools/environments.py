"""One virtual environment per Blender version, and one for the linters."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from . import stubs, system
from .project import dependency_group, without_marker
from .shell import SetupError, cache, locked, run, say

# Each bpy wheel is built for exactly one Python.
PYTHON_OF = {"4.5": "3.11", "5.0": "3.11", "5.2": "3.13", "5.3": "3.13"}


def fitting_lts() -> str:
    return "4.5" if sys.version_info < (3, 12) else "5.2"


def with_blender(version: str) -> str:
    """The Python of an environment that has this Blender and the test tools."""
    system.install_blender_libraries()
    return _environment(version, PYTHON_OF[version], "test", f"bpy=={version}.*")


def for_linting() -> str:
    """The stubs for bpy take its name, so they cannot share an environment with it."""
    python = _environment("lint", "3.13", "lint")
    stubs.correct(python)
    return python


def _environment(name: str, python_version: str, group: str, *extra: str) -> str:
    folder = cache() / f"env-{name}"
    python = str(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
    stamp = folder / "installed.txt"
    with locked(folder.name):
        if not (stamp.exists() and Path(python).exists()):
            _create(folder, python, python_version)
        wanted = [*extra, *dependency_group("bundled"), *dependency_group(group)]
        pins = list(map(without_marker, wanted))
        if not stamp.exists() or stamp.read_text().splitlines() != pins:
            say(f"Installing {', '.join(pins)} into {folder}")
            run(python, "-m", "pip", "install", *wanted)
            stamp.write_text("\n".join(pins))
    return python


def _create(folder: Path, python: str, version: str) -> None:
    """Keeps an environment that works, and replaces one whose creation was cut short."""
    if _answer(python, "-m", "pip", "--version") is None:
        run(find_python(version), "-m", "venv", "--clear", folder)


def _answer(*command: str | Path) -> str | None:
    try:
        return run(*command)
    except (OSError, SetupError):
        return None


def find_python(version: str) -> str:
    # Debian ships its Python without ensurepip, and that one cannot make an environment.
    probe = "import ensurepip, sys; print('%d.%d' % sys.version_info[:2])"
    for candidate in _candidates(version):
        if candidate and _answer(candidate, "-c", probe) == version:
            return str(candidate)
    raise SetupError(
        f"this needs Python {version} with its venv module. Put python{version} on PATH, or "
        "install uv or micromamba, which can fetch it."
    )


def _candidates(version: str) -> Iterator[str | Path | None]:
    """Pythons that are already here come first; downloads are tried only after them."""
    yield sys.executable
    yield shutil.which(f"python{version}")
    yield _answer("py", f"-{version}", "-c", "import sys; print(sys.executable)")
    pyenv = Path(_answer("pyenv", "root") or Path.home() / ".pyenv")
    yield from sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True)
    prefix = cache() / f"python-{version}"
    fetched = prefix / ("python.exe" if sys.platform == "win32" else "bin/python")
    yield fetched
    if shutil.which("uv"):
        say(f"Fetching Python {version} with uv")
        _answer("uv", "python", "install", version)
        yield _answer("uv", "python", "find", "--no-project", version)
    for conda in filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))):
        say(f"Fetching Python {version} with {conda}")
        _answer(conda, "create", "-y", "-p", prefix, "-c", "conda-forge", f"python={version}")
        yield fetched
    if version == "{}.{}".format(*sys.version_info) and system.apt_install("python3-venv"):
        yield sys.executable
