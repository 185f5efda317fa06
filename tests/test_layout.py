"""Imports are relative and point one way: ui -> blender -> the packages that need no bpy."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCES = [ROOT / "__init__.py", *sorted((ROOT / "addon").rglob("*.py"))]
BLENDER_MODULES = {"bpy", "bpy_extras", "bmesh", "blf", "gpu", "gpu_extras", "mathutils"}
CORE = {"formula", "methods", "color", "files", "errors", "limits", "parallel"}
MAY_IMPORT = {**dict.fromkeys(CORE, CORE), "blender": {*CORE, "blender"}}


def module_name(path):
    return ".".join(("colorway", *path.relative_to(ROOT).with_suffix("").parts))


def part(name):
    """'colorway.addon.color.ramp' is in the part 'color'."""
    return name.split(".")[2] if name.startswith("colorway.addon.") else None


def imports(path):
    """(full name, whether it was written as relative) for every import, at any depth."""
    package = module_name(path).rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{base}.{alias.name}", node.level > 0) for alias in node.names)


def test_our_own_modules_are_imported_relatively():
    # As an extension, the package is called bl_ext.REPOSITORY.colorway.
    absolute = [
        (module_name(path), name)
        for path in SOURCES
        for name, relative in imports(path)
        if not relative and name.split(".")[0] in ("colorway", "addon")
    ]
    assert absolute == []


@pytest.mark.parametrize("source", sorted(MAY_IMPORT))
def test_imports_point_one_way(source):
    paths = [path for path in SOURCES if part(module_name(path)) == source]
    assert paths
    upward = [
        (module_name(path), name)
        for path in paths
        for name, _ in imports(path)
        if part(name) not in (None, *MAY_IMPORT[source])
    ]
    assert upward == []


def test_the_core_and_the_command_line_load_without_blender(tmp_path):
    names = [module_name(path).removesuffix(".__init__") for path in SOURCES]
    light = [name for name in names if part(name) in CORE]
    # The command line imports only the command that it runs. These have no use for Blender.
    light += [f"colorway.addon.{name}" for name in ("cli", "commands.apply", "commands.palette")]
    script = f"""
import importlib, runpy, sys
sys.modules.update(dict.fromkeys({sorted(BLENDER_MODULES)}))  # importing any of them now fails
runpy.run_path({str(ROOT / "tests" / "checkout.py")!r})
for name in {light}:
    importlib.import_module(name)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
