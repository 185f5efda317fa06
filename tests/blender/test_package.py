"""The ways to install: the extension's zip, a repository of those, and pip."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import pytest
from packaging.requirements import Requirement
from window.harness import build_zip

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(sysconfig.get_path("platlib"))

BLENDERS_TOOL = next(PACKAGES.glob("bpy/*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
PLATFORMS = ["linux-x64", "macos-arm64", "macos-x64", "windows-arm64", "windows-x64"]

FROM_ZIP = """
import json, pathlib, sys, bpy
name = "bl_ext.user_default.colorway"
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True)
"""
FROM_INDEX = """
import json, pathlib, sys, bpy
name = "bl_ext.studio.colorway"
repos = bpy.context.preferences.extensions.repos
while repos:  # So that nothing goes online.
    repos.remove(repos[0])
repos.new(name="Studio", module="studio", remote_url=pathlib.Path(sys.argv[2]).as_uri())
bpy.context.preferences.system.use_online_access = True  # Asked for even by a file: URL.
bpy.ops.extensions.repo_sync(repo_directory=repos["Studio"].directory)
bpy.ops.extensions.package_install(
    repo_directory=repos["Studio"].directory, pkg_id="colorway", enable_on_install=True)
"""
ONCE_INSTALLED = """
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


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Every platform, built by a Python that has pip and nothing else."""
    folder = tmp_path_factory.mktemp("repository")
    venv.create(folder / "env", with_pip=True)
    python = venv_paths(folder / "env")["scripts"] / "python"
    run(python, ROOT / "tools" / "dev.py", "build", "-o", "my dist", cwd=folder)
    return folder / "my dist"


def venv_paths(folder):
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    return {name: Path(path) for name, path in paths.items()}


def listed(folder):
    index = json.loads((folder / "index.json").read_text("utf-8"))
    return index | {"data": sorted(index["data"], key=lambda entry: entry["platforms"])}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_blender_accepts_each_zip(repository, platform):
    (package,) = repository.glob(f"*-{platform}.zip")
    run(sys.executable, BLENDERS_TOOL, "validate", package, cwd=repository)
    with zipfile.ZipFile(package) as archive:
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert manifest["platforms"] == [platform]
    assert set(manifest["permissions"]) == {"files", "clipboard"}
    libraries = ["pillow"] if platform == "windows-arm64" else ["isal", "pillow"]
    assert sorted(Path(wheel).name.split("-")[:3:2] for wheel in manifest["wheels"]) == [
        [name, tag] for name in libraries for tag in ("cp311", "cp313", "cp314")
    ]
    processor = "arm64" if platform.endswith("arm64") else ("x86_64", "amd64")
    assert all(Path(wheel).stem.endswith(processor) for wheel in manifest["wheels"])


def test_the_index_is_what_blender_would_write(repository, tmp_path):
    for package in repository.glob("*.zip"):
        shutil.copy(package, tmp_path)
    run(sys.executable, BLENDERS_TOOL, "server-generate", "--repo-dir", tmp_path, cwd=tmp_path)
    assert listed(repository) == listed(tmp_path)
    assert [entry["platforms"] for entry in listed(repository)["data"]] == [[p] for p in PLATFORMS]


def test_building_twice_gives_the_same_zip(package, repository):
    assert package.read_bytes() == (repository / package.name).read_bytes()


def test_the_manifest_and_the_python_package_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert (manifest["id"], manifest["version"]) == (project["name"], project["version"])
    assert manifest["license"] == [f"SPDX:{project['license']}"]


def test_the_zip_holds_the_code_and_its_wheels(package):
    with zipfile.ZipFile(package) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    wheels = {path.removeprefix("./") for path in manifest["wheels"]}
    manual = {name for name in names if name.startswith("manual/")}
    assert names - manual == shipped(ROOT) | wheels | {"LICENSE"}


def test_every_link_of_the_manual_in_the_zip_leads_somewhere(package):
    with zipfile.ZipFile(package) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if "manual/" in name}
    assert b"<table>" in files["manual/README.html"]
    for page in (name for name in files if name.endswith(".html")):
        for link in re.findall(r'(?:href|src)="([^":]+)"', files[page].decode()):
            target, anchor = urldefrag(urljoin(page, link))
            assert not anchor or f'id="{anchor}"'.encode() in files[target], (page, link)
            assert target in files, (page, link)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
@pytest.mark.parametrize("install", [FROM_ZIP, FROM_INDEX], ids=["zip", "index"])
def test_it_installs_into_a_clean_profile_and_uses_its_own_wheels(
    install, package, repository, tmp_path
):
    # The test environment's Pillow and isal would hide the bundled ones, so leave them out.
    bare, profile = tmp_path / "bare", tmp_path / "profile"
    bare.mkdir()
    profile.mkdir()
    for entry in PACKAGES.iterdir():
        if not entry.name.startswith(("PIL", "pillow", "isal", "colorway")):
            (bare / entry.name).symlink_to(entry)
    variables = {"PYTHONPATH": str(bare), "BLENDER_USER_RESOURCES": str(profile)}
    script, index = install + ONCE_INSTALLED, repository / "index.json"
    run(sys.executable, "-S", "-c", script, package, index, cwd=tmp_path, **variables)
    found = json.loads((tmp_path / "found.json").read_text())
    assert all(Path(file).is_relative_to(profile) for file in found["files"]), found["files"]
    assert "bake" in found["enabled"]
    assert found["disabled"] == []


@pytest.mark.parametrize(
    ("system", "machine", "wanted"),
    [("win32", "ARM64", False), ("win32", "AMD64", True), ("darwin", "arm64", True)],
)
def test_pip_asks_for_isal_only_where_it_has_a_wheel(system, machine, wanted):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    lines = project["project"]["dependencies"] + project["dependency-groups"]["bundled"]
    markers = [each.marker for each in map(Requirement, lines) if each.name == "isal"]
    computer = {"sys_platform": system, "platform_machine": machine}
    assert [marker.evaluate(computer) for marker in markers] == [wanted] * 2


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
    paths = venv_paths(tmp_path / "env")
    # Borrowing bpy saves unpacking a gigabyte. pip still checks it against our requirements.
    Path(paths["platlib"], "borrowed.pth").write_text(str(PACKAGES))
    python = Path(paths["scripts"], "python")
    run(python, "-m", "pip", "install", f"git+{source.as_uri()}", cwd=tmp_path)

    installed = Path(paths["platlib"], "colorway")
    files = [path for path in installed.rglob("*.*") if path.suffix != ".pyc"]
    assert {path.relative_to(installed).as_posix() for path in files} == expected

    printed = run(Path(paths["scripts"], "colorway"), "demo", "-o", "made", cwd=tmp_path)
    made = [path for path in (tmp_path / "made").rglob("*") if path.is_file()]
    assert {".blend", ".glb", ".png", ".html"} <= {path.suffix for path in made}
    assert all(path.name in printed for path in made if path.suffix in (".blend", ".glb"))
