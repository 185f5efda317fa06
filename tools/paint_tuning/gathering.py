"""Gathers textures that the artists of free games made in two colors, from Debian's packages.

Each line of pairs.tsv has a game, a folder and two files. They were found by their like edges,
and are model-labelled as recolorings. The art is under its games' licenses, and is not shipped.
"""

import json
import subprocess
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from colorway.addon.color.colors import to_hexes
from PIL import Image

from .cases import Case, Swaps, read, reduced, typical_swaps

_PACKAGES = {
    "0ad": ["0ad-data"],
    "flightgear": ["flightgear-data-ai"],
    "megaglest": ["megaglest-data"],
    "openarena": [
        f"openarena-{k}" for k in ("081-players-mature", "081-players", "085-data", "088-data")
    ],
    "supertuxkart": ["supertuxkart-data"],
    "torcs": ["torcs-data"],
    "ufoai": ["ufoai-data"],
}
_SIDE = 512


def gather(downloads: Path, folder: Path) -> None:
    """Fills `folder` with images and a swaps.json. The games take about 10 GB in `downloads`."""
    entries, random = [], np.random.default_rng(0)
    lines = Path(__file__).with_name("pairs.tsv").read_text(encoding="utf-8").splitlines()
    for number, (game, inner, *names) in enumerate(line.split("\t") for line in lines):
        if not (downloads / game).exists():
            _unpack(game, downloads / game)
        images = [read(downloads / game / inner / name) for name in names]
        if game == "0ad" and "gaia" not in inner:  # There, alpha marks the player's color.
            images = [each | np.array([0, 0, 0, 255], np.uint8) for each in images]
        times = max(1, round(images[0][..., 0].size ** 0.5 / _SIDE))
        source, target = (reduced(each, times) for each in images)
        family = f"{game}_{number}"
        (folder / family).mkdir(parents=True, exist_ok=True)
        for name, texels in (("a", source), ("b", target)):
            Image.fromarray(texels).save(folder / family / f"{name}.png", compress_level=1)
        case = Case(game, family, source, target, target[..., 3] >= 128, [])
        picks = [to_hexes([old[:3], new[:3]]) for old, new in _picks(case, random)]
        entries.append({"source": f"{family}/a.png", "target": f"{family}/b.png", "picks": picks})
    (folder / "swaps.json").write_text(json.dumps(entries, indent=1))


def _unpack(game: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    subprocess.run(["apt-get", "download", *_PACKAGES[game]], cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
    for archive in sorted([*folder.rglob("*.pk3"), *folder.rglob("public.zip")]):
        with ZipFile(archive) as packed:
            wanted = (k for k in packed.namelist() if k.startswith(("models/", "art/textures/sk")))
            packed.extractall(folder, wanted)


def _picks(case: Case, random: np.random.Generator) -> Swaps:
    """Two, or up to four where more explain the change much better."""
    swaps, miss = typical_swaps(case, 2, random)
    for count in (3, 4):
        more, left = typical_swaps(case, count, random)
        if left < min(0.6 * miss, miss - 2):
            swaps, miss = more, left
    return swaps
