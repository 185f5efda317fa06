"""Builds the extension's zips and a repository index of them, with only Python and pip."""

from __future__ import annotations

import hashlib
import json
import sys
from pathlib import Path
from platform import machine
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from .manual import manual_files
from .project import dependency_group, parse_toml, without_marker
from .shell import ROOT, SetupError, cache, locked, run, say

# Blender's name for a platform -> the wheel tags that run wherever Blender does.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": ("macosx_11_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
}
# Official builds run 3.11 or 3.13. Linux distributions build Blender against their own Python.
PYTHONS = ("3.11", "3.13", "3.14")
NO_WHEEL = {("isal", "windows-arm64")}  # PNG files are written with zlib there.
MANIFEST = "blender_manifest.toml"


def this_platform() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = f"{system}-{'arm64' if machine().lower() in ('arm64', 'aarch64') else 'x64'}"
    if name not in PLATFORMS:
        raise SetupError(f"there is no zip for {name}, only for {', '.join(PLATFORMS)}")
    return name


def build(platform: str, output: Path) -> Path:
    """Writes one platform's zip. The same sources give the same bytes, and so the same hash."""
    wheels = {f"wheels/{wheel.name}": wheel for wheel in _wheels(platform)}
    contents = {name: path.read_bytes() for name, path in (_sources() | wheels).items()}
    contents |= manual_files()
    paths = json.dumps([f"./{name}" for name in wheels], indent=2)
    contents[MANIFEST] = f'platforms = ["{platform}"]\nwheels = {paths}\n{_manifest()}'.encode()
    output.mkdir(parents=True, exist_ok=True)
    target = output / _zip_name(platform)
    unfinished = target.with_suffix(".part")
    with ZipFile(unfinished, "w") as archive:
        for name, content in sorted(contents.items()):
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # A plain file that everyone may read.
            archive.writestr(entry, content, ZIP_DEFLATED)
    return unfinished.replace(target)


def write_index(output: Path) -> Path:
    """Lists this version's zips in `output`, which makes it a repository wherever it is hosted."""
    zips = (output / _zip_name(platform) for platform in PLATFORMS)
    index = {"version": "v1", "blocklist": [], "data": [_listing(z) for z in zips if z.exists()]}
    target = output / "index.json"
    target.write_text(json.dumps(index, indent=2) + "\n", "utf-8")
    return target


def _listing(package: Path) -> dict[str, object]:
    with ZipFile(package) as archive:
        manifest = parse_toml(archive.read(MANIFEST).decode())
    del manifest["wheels"]
    return manifest | {
        "python_versions": PYTHONS,
        "archive_url": f"./{package.name}",
        "archive_size": package.stat().st_size,
        "archive_hash": f"sha256:{hashlib.sha256(package.read_bytes()).hexdigest()}",
    }


def _manifest() -> str:
    return (ROOT / MANIFEST).read_text("utf-8")


def _zip_name(platform: str) -> str:
    return "{id}-{version}-{}.zip".format(platform, **parse_toml(_manifest()))


def _sources() -> dict[str, Path]:
    """What ships, by its name in the zip. Caches and hidden files, such as .DS_Store, do not."""
    paths = [ROOT / "__init__.py", ROOT / "LICENSE", *ROOT.glob("addon/**/*")]
    paths += ROOT.glob("shaders/**/*")
    named = {path.relative_to(ROOT).as_posix(): path for path in paths if path.is_file()}
    return {n: path for n, path in named.items() if "/." not in n and "/__pycache__/" not in n}


def _wheels(platform: str) -> list[Path]:
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    download += [f"--platform={tag}" for tag in PLATFORMS[platform]]
    wheels: list[Path] = []
    with locked("wheels"):
        # pip would judge a marker by this machine, and not by the zip's.
        for pin in map(without_marker, dependency_group("bundled")):
            if (pin.partition("==")[0], platform) in NO_WHEEL:
                continue
            for version in PYTHONS:
                folder = cache() / "wheels" / platform / version / pin.replace("==", "-")
                if not any(folder.glob("*.whl")):
                    say(f"Fetching {pin} for Python {version} on {platform}")
                    run(*download, "--python-version", version, "--dest", folder, pin)
                wheels += folder.glob("*.whl")
    return wheels
