"""Reads pyproject.toml and the extension's manifest."""

from __future__ import annotations

import sys
from typing import Any

from .shell import ROOT, cache, locked, run


def make_importable(*pins: str) -> None:
    """For pure Python libraries that these tools need before any environment exists."""
    folder = cache() / "libraries" / pins[0].replace("==", "-")
    with locked("libraries"):
        if not folder.exists():
            run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, *pins)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def parse_toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:  # macOS still comes with Python 3.9.
        make_importable("tomli==2.2.1")
        import tomli as tomllib
    return tomllib.loads(text)


def dependency_group(name: str) -> list[str]:
    project = parse_toml((ROOT / "pyproject.toml").read_text("utf-8"))
    return list(project["dependency-groups"][name])


def without_marker(requirement: str) -> str:
    return requirement.partition(";")[0]
