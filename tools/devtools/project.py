"""Reads pyproject.toml and the extension's manifest."""

from __future__ import annotations

import sys
from typing import Any

from .shell import ROOT, cache, locked, run


def parse_toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:  # macOS still comes with Python 3.9.
        folder = cache() / "tomli"
        with locked("tomli"):
            if not folder.exists():
                run(sys.executable, "-m", "pip", "install", "--target", folder, "tomli==2.2.1")
        sys.path.append(str(folder))
        import tomli as tomllib
    return tomllib.loads(text)


def dependency_group(name: str) -> list[str]:
    project = parse_toml((ROOT / "pyproject.toml").read_text("utf-8"))
    return list(project["dependency-groups"][name])


def without_marker(requirement: str) -> str:
    return requirement.partition(";")[0]
