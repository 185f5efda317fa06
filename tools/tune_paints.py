"""Scores Paint Regions against artists' own colorways, and tunes addon/paints/tuning.py.

ASSETS holds `textures` and `sprites/pairs`, each with a swaps.json. A score is the mean OKLab
distance (times 100) from the artist's image. A fix is a click on the worst spot, which gives it the
artist's color there.
"""

import argparse
import importlib
import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "support"))
importlib.import_module("checkout")

from colorway.addon.color.colors import Color, from_bytes, from_hex  # noqa: E402
from colorway.addon.color.spaces import from_srgb, to_oklab  # noqa: E402
from colorway.addon.paints import repainting, tuning  # noqa: E402
from colorway.addon.paints.cells import cell_side  # noqa: E402
from colorway.addon.paints.likeness import Bytes, Floats, Mask  # noqa: E402
from colorway.addon.paints.share_map import ShareMap, share_map  # noqa: E402
from colorway.addon.paints.spots import laid_over, spot_shares  # noqa: E402
from share_cases import all_cases  # noqa: E402

HELD_OUT = ("arena_penguin", "glest_mage", "plane_cub", "alien_dragoon")
FOLDERS = ("textures", "sprites/pairs")
FIXES = 3
RAGGED_COST, MADE_COST = 40, 0.06
CONSTANTS = ROOT / "addon" / "paints" / "tuning.py"
LINE = re.compile(r"^(\w+) = ([\d.]+)  # .*?([\d.]+) to ([\d.]+)$", re.MULTILINE)
Swaps = list[tuple[Color, Color]]


@dataclass(frozen=True)
class Case:
    folder: str
    name: str
    source: Bytes
    target: Bytes
    counted: Mask
    swaps: Swaps

    @property
    def held_out(self) -> bool:
        return self.name.startswith(HELD_OUT)

    def mapped(self) -> ShareMap:
        return share_map(self.source, [old for old, _ in self.swaps])

    def errors(self, shares: ShareMap, swaps: Swaps) -> Floats:
        result = repainting.repaint_pixels(self.source, shares.texels, swaps)
        return np.asarray(gaps(result, self.target) * self.counted)

    def quick_score(self, shares: ShareMap) -> float:
        """On a few thousand texels."""
        at = np.flatnonzero(self.counted)
        at = at[:: len(at) // 5000 | 1]
        source, mapped, target = (
            each.reshape(-1, 4)[at] for each in (self.source, shares.texels, self.target)
        )
        return float(gaps(repainting.repaint_pixels(source, mapped, self.swaps), target).mean())

    def raggedness(self, shares: ShareMap) -> float:
        """The length of the borders in the map where the artist has none, for each texel."""
        total = shares.texels[..., 2] / np.float32(255) + shares.texels[..., 3] / np.float32(255)
        changed = self.changed
        even = (changed[1:] == changed[:-1]) & self.counted[1:] & self.counted[:-1]
        return float(abs(np.diff(total, axis=0))[even].mean()) * len(total) / 256

    @cached_property
    def changed(self) -> Mask:
        return np.asarray(gaps(self.source, self.target) > 1.5)

    def backward(self) -> "Case":
        swaps = [(new, old) for old, new in self.swaps]
        return replace(self, source=self.target, target=self.source, swaps=swaps)

    def shrunk(self) -> "Case":
        """To one texel for each cell, which is many times quicker to tune on."""
        side = cell_side(*self.counted.shape)
        if side == 1 or len(np.unique(self.source.view("<u4"))) < 64:
            return self
        source, target = (
            np.array(Image.fromarray(each).reduce(side)) for each in (self.source, self.target)
        )
        counted = np.array(Image.fromarray(self.counted * np.uint8(255)).reduce(side)) > 127
        return replace(self, source=source, target=target, counted=counted)


def read(path: Path) -> Bytes:
    return np.array(Image.open(path).convert("RGBA"))


def load(assets: Path) -> list[Case]:
    cases = []
    for folder in FOLDERS:
        for entry in json.loads((assets / folder / "swaps.json").read_text()):
            source, target = (assets / folder / entry[key] for key in ("source", "target"))
            wanted = read(target)
            counted = wanted[..., 3] >= 128
            if (used := source.with_name("used.png")).exists():
                counted &= read(used)[..., 0] > 0
            swaps = [(from_hex(old), from_hex(new)) for old, new in entry["picks"]]
            name = f"{source.parent.name} {source.stem} to {target.stem}"
            cases.append(Case(folder, name, read(source), wanted, counted, swaps))
    return cases


def gaps(first: Bytes, second: Bytes) -> Floats:
    a, b = (to_oklab.on(from_srgb.on(each[..., :3] / np.float32(255))) for each in (first, second))
    return np.asarray(100 * np.linalg.norm(a - b, axis=-1))


def worst(errors: Floats, counted: Mask, spared: list[tuple[int, int]]) -> tuple[int, int]:
    """The middle of the largest mistake, at a texel that is typical of it."""
    radius = max(errors.shape) / 40
    picture = Image.fromarray((errors * 4).clip(0, 255).astype(np.uint8))
    around = np.asarray(picture.filter(ImageFilter.GaussianBlur(radius))) / 4
    merit = np.where(counted, np.minimum(around, errors) - 0.01 * abs(errors - around), -9)
    rows, columns = np.indices(errors.shape)
    for y, x in spared:
        merit[np.hypot(rows - y, columns - x) < 4 * radius] = -9
    return divmod(int(merit.argmax()), errors.shape[1])


def fixed(case: Case, shares: ShareMap) -> tuple[float, ShareMap, Swaps]:
    """The score after the fixes. One that does not help is undone, as a user would."""
    swaps = case.swaps
    errors = case.errors(shares, swaps)
    spared: list[tuple[int, int]] = []
    for _ in range(FIXES):
        y, x = worst(errors, case.counted, spared)
        spot = spot_shares(case.source, [(x, y)])
        more = [*swaps, (spot.color, from_bytes(case.target[y, x, :3])[0])]
        tried = laid_over(shares, len(swaps), spot.shares)
        if (left := case.errors(tried, more)).sum() < errors.sum():
            errors, shares, swaps = left, tried, more
        else:
            spared.append((y, x))
    return float(errors[case.counted].mean()), shares, swaps


def report(cases: list[Case], fix: bool, sheets: Path | None) -> None:
    groups: dict[str, list[list[float]]] = {}
    for case in cases:
        shares = case.mapped()
        scores = [float(case.errors(shares, case.swaps)[case.counted].mean())]
        looks = [(shares, case.swaps)]
        if fix:
            score, shares, swaps = fixed(case, shares)
            scores.append(score)
            looks.append((shares, swaps))
        print(f"{case.name:40}" + "".join(f"{score:7.2f}" for score in scores), flush=True)
        for group in ("all", "held out" if case.held_out else "tuned"):
            groups.setdefault(f"{case.folder}, {group}", []).append(scores)
        if sheets:
            ours = [repainting.repaint_pixels(case.source, m.texels, s) for m, s in looks]
            sheets.mkdir(parents=True, exist_ok=True)
            sheet = Image.fromarray(np.hstack([case.source, *ours, case.target]))
            sheet.save(sheets / f"{case.name}.png", compress_level=1)
    for group, rows in groups.items():
        print(f"{group:40}" + "".join(f"{score:7.2f}" for score in np.mean(rows, axis=0)))


def share_score(case: Case) -> float:
    shares = case.mapped()
    return case.quick_score(shares) + RAGGED_COST * case.raggedness(shares)


def made_faults() -> float:
    """A cost for each of the tests' made textures that comes out wrong."""
    wrong = []
    for case in all_cases().values():
        share = share_map(case.pixels, [from_hex(pick) for pick in case.picks]).share_of(0)
        wrong.append((share[case.take] < 0.9).mean() + (share[case.leave] > 0).mean())
    return float(np.sqrt(wrong).sum()) * MADE_COST


def objective(group: str, cases: list[Case]) -> Callable[[], float]:
    """The mean of the scores' roots, so that no one hopeless case decides."""
    cases = [case if group == "repaint" else case.shrunk() for case in cases if not case.held_out]
    cases += [case.backward() for case in cases if case.folder == FOLDERS[0]]
    if group == "shares":
        return lambda: float(np.sqrt([share_score(case) for case in cases]).mean()) + made_faults()
    mapped = [(case, case.mapped()) for case in cases]
    if group == "spots":
        mapped = [pair for pair in mapped if pair[0].folder == FOLDERS[0]]
        return lambda: float(np.sqrt([fixed(*pair)[0] for pair in mapped]).mean())

    def score() -> float:
        importlib.reload(
            repainting
        )  # A traced formula holds the constants that it was traced with.
        return float(np.sqrt([case.quick_score(shares) for case, shares in mapped]).mean())

    return score


def tune(group: str, score: Callable[[], float], seconds: float, factor: float) -> dict[str, float]:
    """Changes one constant at a time, and keeps a change only if it clearly pays."""
    section = CONSTANTS.read_text().split(f"# ---- {group} ----")[1].split("# ----")[0]
    ranges = {name: (float(low), float(high)) for name, _, low, high in LINE.findall(section)}
    best, end = score(), time.monotonic() + seconds
    while time.monotonic() < end and factor > 1.05:
        for name, (low, high) in ranges.items():
            for change in (factor, 1 / factor):
                before = getattr(tuning, name)
                value = float(f"{min(max(before * change, low), high):.2g}")
                if value == before or time.monotonic() > end:
                    continue
                setattr(tuning, name, value)
                if (tried := score()) < best - 0.001:
                    best = tried
                    print(f"{name} = {value}: {best:.4f}", flush=True)
                    break
                setattr(tuning, name, before)
        factor **= 0.75
    return {name: getattr(tuning, name) for name in ranges}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assets", type=Path)
    parser.add_argument("--tune", choices=("shares", "repaint", "spots"))
    parser.add_argument("--seconds", type=float, default=600, help="how long to tune")
    parser.add_argument("--factor", type=float, default=1.5, help="the first size of a change")
    parser.add_argument("--write", action="store_true", help="store the tuned constants")
    parser.add_argument("--fix", action="store_true", help="also score three fixes")
    parser.add_argument("--tuned-only", action="store_true", help="skip the held-out families")
    parser.add_argument("--sheets", type=Path, help="a folder for source, result and artist's")
    args = parser.parse_args()
    cases = [case for case in load(args.assets) if not (args.tuned_only and case.held_out)]
    if not args.tune:
        report(cases, args.fix, args.sheets)
        return
    values = tune(args.tune, objective(args.tune, cases), args.seconds, args.factor)
    if args.write:
        text = CONSTANTS.read_text()
        for name, value in values.items():
            text = re.sub(rf"(?m)^{name} = [\d.]+", f"{name} = {value}", text)
        CONSTANTS.write_text(text)


if __name__ == "__main__":
    main()
