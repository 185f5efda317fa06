"""The manual's examples run as they are written."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from checkout import ROOT, python
from colorway.addon.cli import main
from colorway.addon.files.recipes import parse_recipe
from colorway.addon.methods.registry import METHODS

DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def test_commands_and_scripts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))  # Blender 4.5 goes by this, as a shell sets it.
    pages = ("recipes.md", "find-colors.md", "engines.md")
    commands = [
        line for page in pages for block in blocks(page, "sh") for line in block.splitlines()
    ]
    assert len(commands) >= 10
    for command in commands:
        assert main(shlex.split(command)[1:]) == 0, command
    for script in blocks("python.md", "python"):
        done = subprocess.run(python(script), capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
    assert all((tmp_path / name).exists() for name in ("Lagoon.png", "rockets.glb", "retro.glb"))


def test_the_example_recipe_loads():
    assert len(parse_recipe(json.loads(blocks("recipes.md", "json")[0])).stacks()) == 2


def test_a_new_method_takes_one_file_and_one_line(tmp_path):
    copy = tmp_path / "checkout"
    for name in ("addon", "shaders", "tests"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    (copy / "addon/methods/invert.py").write_text(blocks("architecture.md", "python")[0])
    registry = copy / "addon/methods/registry.py"
    registry.write_text(registry.read_text().replace('"tint",', '"tint", "invert",'))
    chosen = "invert and not eevee and not cycles and not glsl"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "tests/blender/test_operators.py",
        "tests/core/test_methods.py",
    ]
    done = subprocess.run(
        [*command, "-k", chosen], cwd=copy, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0 and "6 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_every_method_and_parameter_is_documented(method):
    text = (DOCS / "methods.md").read_text() + (DOCS / "find-colors.md").read_text()
    options = [option for param in method.own_params for option in getattr(param, "options", ())]
    params = [name for name, param in method.params.items() if not param.derived]
    assert [name for name in (method.id, *params, *options) if f"`{name}`" not in text] == []


def test_links_and_pictures_exist():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
