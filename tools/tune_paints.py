"""Scores Paint Regions against artists' own colorways, and tunes addon/paints/tuning.py.

ASSETS holds `textures` and `sprites/pairs`, each with a swaps.json. A score is the mean OKLab
distance (times 100) from the artist's image. A fix is a click on the worst spot, which gives it the
artist's color there. `--games` adds pairs from free games, which the first run downloads.
"""

import argparse
import importlib
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "support"))
importlib.import_module("checkout")

from colorway.addon.color.colors import from_bytes, from_hex  # noqa: E402
from colorway.addon.paints import repainting, tuning, weighing  # noqa: E402
from colorway.addon.paints.overlays import laid_over  # noqa: E402
from colorway.addon.paints.share_map import ShareMap, share_map  # noqa: E402
from colorway.addon.parts import nest_choice  # noqa: E402
from colorway.addon.parts.spots import ClickedImage  # noqa: E402
from paint_tuning import hindsight  # noqa: E402
from paint_tuning.cases import Case, Swaps, load, worst  # noqa: E402
from paint_tuning.click_lessons import train_clicks  # noqa: E402
from paint_tuning.gathering import gather  # noqa: E402
from paint_tuning.paint_lessons import train_paints  # noqa: E402
from share_cases import all_cases  # noqa: E402

FOLDERS = ("textures", "sprites/pairs")
FIXES = 3
RAGGED_COST, MADE_COST = 40, 0.06
CONSTANTS = ROOT / "addon" / "paints" / "tuning.py"
NETWORKS = {
    "network": (train_paints, weighing.WEIGHTS),
    "clicks": (train_clicks, nest_choice.WEIGHTS),
}
MAPS = {
    "ours": Case.mapped,
    "outline": hindsight.with_true_outline,
    "best": hindsight.with_best_choices,
}
LINE = re.compile(r"^(\w+) = ([\d.]+)  # .*?([\d.]+) to ([\d.]+)$", re.MULTILINE)


def fixed(case: Case, shares: ShareMap) -> tuple[float, ShareMap, Swaps]:
    """The score after the fixes. One that does not help is undone, as a user would."""
    swaps, image = case.swaps, ClickedImage(case.source)
    errors = case.errors(shares, swaps)
    spared: list[tuple[int, int]] = []
    for _ in range(FIXES):
        y, x = worst(errors, case.counted, spared)
        spot = image.spot([(x, y)])
        more = [*swaps, (spot.color, from_bytes(case.target[y, x, :3])[0])]
        tried = laid_over(shares, len(swaps), spot.shares)
        if (left := case.errors(tried, more)).sum() < errors.sum():
            errors, shares, swaps = left, tried, more
        else:
            spared.append((y, x))
    return float(errors[case.counted].mean()), shares, swaps


def report(
    cases: list[Case], mapped: Callable[[Case], ShareMap], fix: bool, sheets: Path | None
) -> None:
    groups: dict[str, list[list[float]]] = {}
    for case in cases:
        shares = mapped(case)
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
        wrong.append((share[case.take] < 0.9).mean() + (share[case.leave] > 0).sum() / share.size)
    return float(np.sqrt(wrong).sum()) * MADE_COST


def objective(group: str, cases: list[Case]) -> Callable[[], float]:
    """The mean of the scores' roots, so that no one hopeless case decides."""
    cases = [case if group == "repaint" else case.shrunk() for case in cases]
    cases += [case.backward() for case in cases if case.folder == FOLDERS[0]]
    if group in ("rules", "shares"):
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


def game_cases(folder: Path) -> list[Case]:
    if not (folder / "games" / "swaps.json").exists():
        gather(folder / "downloads", folder / "games")
    return load(folder / "games")


def write_constants(values: dict[str, float]) -> None:
    text = CONSTANTS.read_text()
    for name, value in values.items():
        text = re.sub(rf"(?m)^{name} = [\d.]+", f"{name} = {value}", text)
    CONSTANTS.write_text(text)


def write_network(network: weighing.Network, path: Path) -> None:
    weights = {name: k.astype(float).round(4).tolist() for name, k in network._asdict().items()}
    path.write_text(json.dumps(weights).replace("], ", "],\n") + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assets", type=Path)
    parser.add_argument("--games", type=Path, help="a folder for further pairs, from free games")
    parser.add_argument("--tune", choices=("rules", "shares", "repaint", "spots", *NETWORKS))
    parser.add_argument("--seconds", type=float, default=600, help="how long to tune")
    parser.add_argument("--factor", type=float, default=1.5, help="the first size of a change")
    parser.add_argument("--write", action="store_true", help="store the tuned constants")
    parser.add_argument("--fix", action="store_true", help="also score three fixes")
    parser.add_argument("--maps", choices=MAPS, default="ours", help="see hindsight.py")
    parser.add_argument("--tuned-only", action="store_true", help="skip the held-out families")
    parser.add_argument("--sheets", type=Path, help="a folder for source, result and artist's")
    args = parser.parse_args()
    if args.tune in NETWORKS and not (args.games and args.write):
        parser.error(f"--tune {args.tune} needs --games and --write")
    cases = [case for folder in FOLDERS for case in load(args.assets / folder)]
    games = game_cases(args.games) if args.games else []
    if args.tune or args.tuned_only:
        cases, games = ([case for case in each if not case.held_out] for each in (cases, games))
    if not args.tune:
        report(cases + games, MAPS[args.maps], args.fix, args.sheets)
    elif args.tune in NETWORKS:
        train, path = NETWORKS[args.tune]
        write_network(train(cases, games), path)
    else:
        values = tune(args.tune, objective(args.tune, cases + games), args.seconds, args.factor)
        if args.write:
            write_constants(values)


if __name__ == "__main__":
    main()
