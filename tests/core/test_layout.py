"""Imports are relative and point one way: from each floor to those below it."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = [ROOT / "__init__.py", *sorted((ROOT / "addon").rglob("*.py"))]
BLENDER_MODULES = {"bpy", "bpy_extras", "bmesh", "blf", "gpu", "gpu_extras", "mathutils"}
# From the bottom up. A module may import from its own floor and from those below it.
CORE = ["errors", "arrays", "graphs", "cache", "choices", "limits", "parallel", "formula", "color"]
CORE += ["paints", "parts", "stack", "methods", "derive", "files", "generate", "engines"]
IN_BLENDER = [
    f"blender.{k}" for k in ("data", "material", "live", "bake", "edit", "export", "preview")
]
FLOORS = [*CORE, *IN_BLENDER, "blender.render", "demo", "commands", "cli", "ui"]


def module_name(path):
    return ".".join(("colorway", *path.relative_to(ROOT).with_suffix("").parts))


def floor(name):
    """'colorway.addon.color.ramp' is on the floor 'color'."""
    return next((each for each in FLOORS if f"{name}.".startswith(f"colorway.addon.{each}.")), None)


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


@pytest.mark.parametrize("source", FLOORS)
def test_imports_point_one_way(source):
    paths = [path for path in SOURCES if floor(module_name(path)) == source]
    assert paths
    upward = [
        (module_name(path), name)
        for path in paths
        for name, _ in imports(path)
        if floor(name) not in (None, *FLOORS[: FLOORS.index(source) + 1])
    ]
    assert upward == []


def test_every_module_is_on_a_floor():
    assert [p for p in SOURCES if p.stem != "__init__" and not floor(module_name(p))] == []


def test_no_two_types_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCES)
    names = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert sorted(name for name in names if names.count(name) > 1) == []


def test_the_core_and_the_command_line_load_without_blender(tmp_path):
    names = [module_name(path).removesuffix(".__init__") for path in SOURCES]
    light = [name for name in names if floor(name) in CORE]
    # The command line imports only the command that it runs. These have no use for Blender.
    light += [f"colorway.addon.{name}" for name in ("cli", "commands.apply", "commands.palette")]
    script = f"""
import importlib, runpy, sys
sys.modules.update(dict.fromkeys({sorted(BLENDER_MODULES)}))  # importing any of them now fails
runpy.run_path({str(ROOT / "tests" / "support" / "checkout.py")!r})
for name in {light}:
    importlib.import_module(name)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
