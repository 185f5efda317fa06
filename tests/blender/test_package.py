"""The two ways to install: the extension's zip, and pip."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from window.harness import build_zip

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(sysconfig.get_path("platlib"))

INSTALL_ZIP = """
import json, sys, bpy
name = "bl_ext.user_default.colorway"
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True)
assert name in bpy.context.preferences.addons, "the extension is not enabled"
import PIL.Image, isal.isal_zlib
found = {
    "files": [sys.modules[name].__file__, PIL.Image.core.__file__, isal.isal_zlib.__file__],
    "enabled": dir(bpy.ops.colorway),
}
bpy.ops.preferences.addon_disable(module=name)
found["disabled"] = dir(bpy.ops.colorway)
with open("found.json", "w") as file:
    json.dump(found, file)
"""


def run(*command, cwd, **variables):
    """With nothing of the checkout on the path."""
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shipped(root):
    files = [path for name in ("addon", "shaders") for path in (root / name).rglob("*")]
    kept = [path for path in files if path.is_file() and path.suffix != ".pyc"]
    return {"__init__.py", "blender_manifest.toml"} | {p.relative_to(root).as_posix() for p in kept}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return build_zip(tmp_path_factory.mktemp("dist"))


def test_the_manifest_and_the_python_package_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert (manifest["id"], manifest["version"]) == (project["name"], project["version"])
    assert manifest["license"] == [f"SPDX:{project['license']}"]


def test_the_zip_holds_the_code_and_a_wheel_for_each_python(package):
    with zipfile.ZipFile(package) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    wheels = {path.removeprefix("./") for path in manifest["wheels"]}
    assert names == shipped(ROOT) | wheels | {"LICENSE"}
    assert sorted(Path(wheel).name.split("-")[:3:2] for wheel in wheels) == [
        [name, tag] for name in ("isal", "pillow") for tag in ("cp311", "cp313", "cp314")
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_the_zip_installs_into_a_clean_profile_and_uses_its_own_wheels(package, tmp_path):
    # The test environment's Pillow and isal would hide the bundled ones, so leave them out.
    bare, profile = tmp_path / "bare", tmp_path / "profile"
    bare.mkdir()
    profile.mkdir()
    for entry in PACKAGES.iterdir():
        if not entry.name.startswith(("PIL", "pillow", "isal", "colorway")):
            (bare / entry.name).symlink_to(entry)
    variables = {"PYTHONPATH": str(bare), "BLENDER_USER_RESOURCES": str(profile)}
    run(sys.executable, "-S", "-c", INSTALL_ZIP, package, cwd=tmp_path, **variables)
    found = json.loads((tmp_path / "found.json").read_text())
    assert all(Path(file).is_relative_to(profile) for file in found["files"]), found["files"]
    assert "bake" in found["enabled"]
    assert found["disabled"] == []


def committed_copy(folder):
    """The working tree as a repository, so that changes are tested before they are committed."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "dist"))
    shutil.copy(ROOT / ".gitignore", folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Test"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_pip_installs_from_a_git_url_and_the_demo_runs_elsewhere(tmp_path):
    source = committed_copy(tmp_path / "colorway-main")
    expected = shipped(source)
    venv.create(tmp_path / "env")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    # Borrowing bpy saves unpacking a gigabyte. pip still checks it against our requirements.
    Path(paths["platlib"], "borrowed.pth").write_text(str(PACKAGES))
    python = Path(paths["scripts"], "python")
    run(python, "-m", "pip", "install", f"git+{source.as_uri()}", cwd=tmp_path)

    installed = Path(paths["platlib"], "colorway")
    files = [path for path in installed.rglob("*.*") if path.suffix != ".pyc"]
    assert {path.relative_to(installed).as_posix() for path in files} == expected

    printed = run(Path(paths["scripts"], "colorway"), "demo", "-o", "made", cwd=tmp_path)
    made = [path for path in (tmp_path / "made").rglob("*") if path.is_file()]
    assert {".blend", ".glb", ".png"} <= {path.suffix for path in made}
    assert all(path.name in printed for path in made if path.suffix in (".blend", ".glb"))
