"""What the network of paints/weighing.py learns from: which pick should take a texel, if any."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from colorway.addon.color.colors import from_hex
from colorway.addon.paints.cells import CellGrid, stored_bytes
from colorway.addon.paints.clues import CellClues
from colorway.addon.paints.likeness import Picks
from colorway.addon.paints.palette_art import palette_colors
from colorway.addon.paints.repainting import repaint_pixels
from colorway.addon.paints.rules import CellDistances
from colorway.addon.paints.weighing import Network
from numpy.random import Generator
from share_cases import all_cases

from .cases import Case, gaps, typical_swaps
from .mosaics import mosaic, surfaces
from .training import NO_CHOICE, Examples, averaged
from .variants import off_center, variants, with_all_paints

_TEXELS = 1000  # From each case.
_CHOICES = 3  # Of a texel's picks, only the nearest are tried.
_MOSAICS = 900
_STEPS, _BATCH = 10_000, 512


def lessons(
    cases: list[Case], games: list[Case], random: Generator
) -> Iterator[tuple[Case, float]]:
    """Each with its weight. One game has half of the pairs, and must not have half of the say."""
    for case in [*cases, *games]:
        if palette_colors(case.source) is not None:
            continue  # Those go by color alone.
        weight = 0.5 if case.name.startswith("0ad") else 1 if case.folder == games[0].folder else 9
        for way in (case, case.backward()):
            yield way, weight
            yield from ((each, weight) for each in variants(way, games, random))
    plain = surfaces(games)
    for number in range(_MOSAICS):
        case = mosaic(plain, random)
        if number % 2:
            case = replace(case, swaps=typical_swaps(case, 2, random)[0])
        case = off_center(case, random) if number % 4 < 2 else case
        yield with_all_paints(case) if number % 3 == 0 else case, 1
    for name, made in all_cases().items():
        swaps = [(from_hex(made.picks[0]), from_hex("#ff00ff"))]
        target = repaint_pixels(made.pixels, made.take[..., None] * np.uint8([0, 0, 255, 0]), swaps)
        yield Case("made", name, made.pixels, target, made.take | made.leave, swaps), 20


def examples(case: Case, weight: float, random: Generator) -> Examples:
    grid = CellGrid.of(stored_bytes(case.source))
    rules = CellDistances.of(grid, Picks.of([old for old, _ in case.swaps]))
    found = map(CellClues(grid, rules).of_pick, range(len(case.swaps)))
    y, x = random.choice(np.argwhere(case.counted), _TEXELS).T
    cells = y // grid.side * grid.weights.shape[1] + x // grid.side
    source, target, clues, errors = case.source[y, x], case.target[y, x], [], []
    for number, (candidates, values) in enumerate(found):
        shares = rules.blend(np.full(_TEXELS, number), cells).texels(np.ones(_TEXELS, "f4"))
        error = gaps(repaint_pixels(source, shares, case.swaps), target)
        clues.append(np.pad(values, ((0, 0), (0, 1))).T[np.searchsorted(candidates, cells)])
        errors.append(np.where(np.isin(cells, candidates), error, NO_CHOICE))
    nearest = np.argsort(rules.result[:, cells], axis=0)[:_CHOICES], np.arange(_TEXELS)
    spare, untouched = (0, _CHOICES - len(nearest[0])), gaps(source, target)
    return Examples(
        np.pad(np.array(clues, np.float16)[nearest], (spare, (0, 0), (0, 0))).swapaxes(0, 1),
        np.pad(np.array(errors)[nearest], (spare, (0, 0)), constant_values=NO_CHOICE).T,
        untouched,
        np.full(_TEXELS, weight / np.sqrt(untouched.mean() + 1)),
    )


def train_paints(cases: list[Case], games: list[Case]) -> Network:
    random = np.random.default_rng(0)
    each = [examples(*lesson, random) for lesson in lessons(cases, games, random)]
    return averaged(each, _STEPS, _BATCH, random)
