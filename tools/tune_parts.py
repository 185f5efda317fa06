"""Scores, shows and tunes the finding of parts, without baking.

Run it with the bpy module, and with this checkout importable as `colorway`.

FOLDER has a folder for each model, with `model.glb` and `parts.npz`: `points` on its surface and,
for each part, whether each point is in it (1), outside (0) or unsure (-1). A score is the
intersection over union in percent: of the best of the first 20 swatches, and after 1, 3 and 5
clicks, each in the middle of the largest mistake.
"""

import argparse
import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from colorway.addon import parts
from colorway.addon.color.colors import Palette
from colorway.addon.color.pixels import Pixels, convert
from colorway.addon.paints import finding
from colorway.addon.paints.unmix import unmixed
from colorway.addon.parts import tuning
from colorway.addon.parts.arrays import Flags, Floats, Ints, least_in_groups
from colorway.addon.parts.mesh import faces_of
from glb_pieces import read_pieces
from PIL import Image

HELD_OUT = ["flight_helmet", "penguin_man"]
SWATCHES, CLICKS, GOOD_ENOUGH = 20, (1, 3, 5), 95
VISIBLE = 0.2  # A smaller share of a strong color does not show.
NEIGHBORS = 256


@dataclass
class Labeled:
    name: str
    model: parts.Model
    truths: dict[str, Ints]
    points: Floats
    pieces: Ints
    triangles: Ints
    uv: Floats
    colors: Floats
    neighbors: Ints  # Of each point, the nearest first.
    paints: Palette

    def read(self, analysis: parts.Analysis, clicks: list[parts.Clicks]) -> Ints:
        """The label that shows at each point, through the maps."""
        labeling = parts.Labeling(analysis, parts.locate(analysis, clicks))
        found = np.zeros(len(self.points), int)
        for material in {piece.material_number for piece in self.model.pieces}:
            maps = parts.PartMaps(labeling, material)
            for piece in maps.faces:
                here = self.pieces == piece
                label, share = maps.at(piece, self.triangles[here], self.uv[here])
                found[here] = label * (share > 255 * VISIBLE)
        return found

    def middle(self, wrong: Flags, truth: Ints, used: list[int]) -> int:
        """The wrong point whose tenth nearest point of another kind is farthest away."""
        depths = np.full(len(wrong), -1.0)
        points = self.points.astype(np.float32)
        for side in (wrong & (truth == 1), wrong & (truth == 0)):
            own = np.flatnonzero(side)
            counts = np.cumsum(~side[self.neighbors[own]], axis=1, dtype=np.int16)
            tenth = self.neighbors[own, (counts >= 10).argmax(axis=1)]
            depths[own] = np.linalg.norm(points[own] - points[tenth], axis=1)
            deep = own[counts[:, -1] < 10]
            gaps = squared_gaps(points[deep], points[~side])
            depths[deep] = np.sqrt(np.partition(gaps, 9, axis=1)[:, 9])
        depths[used] = -1
        return int(depths.argmax())


def squared_gaps(some: Floats, others: Floats) -> Floats:
    return np.asarray(
        (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    )


def surface_colors(analysis: parts.Analysis, count: int = 1 << 16) -> Pixels:
    """Base colors spread evenly over the surface, for finding its paints."""
    spots = analysis.samples.spots
    total = np.cumsum(spots.areas, dtype=np.float64)
    chosen = np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])
    return convert(np.insert(spots.colors[chosen], 3, 1, axis=1)[:, None], np.uint8)


def labeled(folder: Path, cache: Path) -> Labeled:
    path = cache / f"{folder.name}.pickle"
    if path.exists():
        return Labeled(**pickle.loads(path.read_bytes()))
    truths = dict(np.load(folder / "parts.npz"))
    points = truths.pop("points").astype(np.float64)
    model = parts.Model(read_pieces(folder / "model.glb"))
    faces = faces_of(model)
    hits = [faces.nearest((point - faces.origin) / faces.scale, 1e-3) for point in points]
    on, weights = (np.array([hit[k] for hit in hits if hit]) for k in (0, 1))
    pieces = faces.pieces_of(on)
    triangles = on - faces.starts[pieces]
    uv, colors = np.zeros((len(on), 2)), np.zeros((len(on), 3))
    for k, piece in enumerate(model.pieces):
        here = pieces == k
        uv[here] = piece.uv_at(triangles[here], weights[here])
        colors[here] = piece.colors_at(triangles[here], weights[here], uv[here])[:, :3]
    batches = np.array_split(points, 20)
    near = np.vstack(
        [squared_gaps(some, points).argsort()[:, :NEIGHBORS].copy() for some in batches]
    )
    paints = finding.find_paints([surface_colors(parts.analyze(model))])
    case = Labeled(folder.name, model, truths, points, pieces, triangles, uv, colors, near, paints)
    path.write_bytes(pickle.dumps(vars(case)))
    return case


def drab(case: Labeled) -> Labeled:
    """The model as one object without finishes, dark and nearly gray, like much real gear."""
    pieces = []
    for piece in case.model.pieces:
        texture = None if piece.texture is None else piece.texture.copy()
        if texture is not None:
            gray = texture[..., :3].mean(axis=2, keepdims=True)
            texture[..., :3] = (0.8 * gray + 0.2 * texture[..., :3]) * 0.45 + 8
        plain = replace(piece, texture=texture, roughness=0.5, metallic=0.0)
        pieces.append(replace(plain, object_name="", object_number=0))
    return replace(case, model=parts.Model(pieces))


def overlap(changed: Flags, truth: Ints) -> float:
    return float(
        100 * (changed & (truth == 1)).sum() / (changed & (truth == 0) | (truth == 1)).sum()
    )


def swatch_places(case: Labeled, analysis: parts.Analysis) -> list[Flags]:
    paints = case.paints
    shares = unmixed(case.colors, np.array(paints)[:, :3])
    swatches = parts.found(analysis, paints)
    labels = case.read(analysis, [each.clicks for each in swatches if each.clicks])
    under = np.array([-1, *(each.paint for each in swatches if each.clicks)])[labels]
    numbers = np.cumsum([each.clicks is not None for each in swatches])
    return [
        labels == k if each.clicks else (shares[:, each.paint] > VISIBLE) | (under == each.paint)
        for k, each in zip(numbers, swatches[:SWATCHES], strict=False)
    ]


def clicked(case: Labeled, analysis: parts.Analysis, truth: Ints) -> list[Flags]:
    changed: list[Flags] = [np.zeros(len(truth), bool)]
    used: list[int] = []
    while len(used) < CLICKS[-1] and overlap(changed[-1], truth) < GOOD_ENOUGH:
        used.append(case.middle(changed[-1] != (truth == 1), truth, used))
        at, not_at = ([tuple(case.points[k]) for k in used if truth[k] == s] for s in (1, 0))
        changed.append(case.read(analysis, [parts.Clicks(at, not_at)]) > 0)
    return [changed[min(count, len(used))] for count in CLICKS]


def scores(cases: list[Labeled], pictures: Path | None = None, quiet: bool = False) -> Floats:
    rows = []
    for case in cases:
        analysis = parts.analyze(case.model)
        swatches = swatch_places(case, analysis)
        shown = []
        for name, truth in case.truths.items():
            best = swatches[int(np.argmax([overlap(each, truth) for each in swatches]))]
            results = [best, *clicked(case, analysis, truth)]
            rows.append([overlap(each, truth) for each in results])
            shown.append([mistakes(case, each, truth) for each in results[:3]])
            if not quiet:
                print(f"{case.name + ' ' + name:36}" + "".join(f"{x:7.1f}" for x in rows[-1]))
        if pictures:
            sheet = np.vstack([np.hstack([dotted(case.points, c) for c in row]) for row in shown])
            Image.fromarray(sheet.astype(np.uint8)).save(pictures / f"{case.name}.png")
    return np.asarray(np.mean(rows, axis=0))


def mistakes(case: Labeled, changed: Flags, truth: Ints) -> Floats:
    """Green is right, red is too much, and blue is missing."""
    colors = np.repeat(case.colors.mean(axis=1, keepdims=True) ** 0.4 * 200, 3, axis=1)
    colors[changed] = 60, 190, 60
    colors[changed & (truth == 0)] = 240, 40, 40
    colors[~changed & (truth == 1)] = 40, 90, 255
    return colors


def dotted(points: Floats, colors: Floats, side: int = 130) -> Floats:
    """Colored points, seen from two sides."""
    views = []
    for turn in (0.6, 3.7):
        right, ahead = np.array([[np.cos(turn), -np.sin(turn), 0], [np.sin(turn), np.cos(turn), 0]])
        flat = points @ np.array([right, (0, 0, -0.94) - 0.34 * ahead]).T
        x, y = ((flat - flat.min(axis=0)) / np.ptp(flat, axis=0).max() * (side - 3)).astype(int).T
        pixels = np.concatenate([y * side + x + step for step in (0, 1, side, side + 1)])
        front = least_in_groups(pixels, np.tile(points @ (ahead - (0, 0, 0.36)), 4), side * side)
        view = np.where(front[:, None] < 0, 255, colors[front % len(points)])
        views.append(view.reshape(side, side, 3))
    return np.hstack(views)


def search(cases: list[Labeled], names: list[str]) -> None:
    for name in names:
        value = getattr(tuning, name)
        for factor in (0.7, 1, 1.4):
            setattr(tuning, name, type(value)(value * factor))
            print(f"{name} = {value * factor:.3g}:", scores(cases, quiet=True).round(1), flush=True)
        setattr(tuning, name, value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the loaded models")
    parser.add_argument("--hold-out", nargs="*", default=HELD_OUT, help="models not to tune on")
    parser.add_argument("--search", nargs="+", help="constants to try higher and lower")
    parser.add_argument("--pictures", type=Path, help="a folder for pictures of the mistakes")
    parser.add_argument("--drab", action="store_true", help="harder; only the clicks' scores count")
    args = parser.parse_args()
    cases = [labeled(path.parent, args.cache) for path in sorted(args.folder.glob("*/parts.npz"))]
    cases = [drab(case) if args.drab else case for case in cases]
    tuned = [case for case in cases if case.name not in args.hold_out]
    if args.search:
        search(tuned, args.search)
        return
    held_out = [case for case in cases if case.name in args.hold_out]
    for title, some in (("tuned on", tuned), ("held out", held_out)):
        if some:
            print(
                f"{'mean, ' + title:36}" + "".join(f"{x:7.1f}" for x in scores(some, args.pictures))
            )


if __name__ == "__main__":
    main()
