"""What the network of parts/nest_choice.py learns from: which of a click's areas is meant.

A click either picks out a thing, and should take just that, or fixes the worst spot of a colorway,
and should bring it closer to the artist's.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from colorway.addon.paints.likeness import Bytes, Floats, Mask, Numbers
from colorway.addon.paints.share_map import ShareMap
from colorway.addon.paints.weighing import Network
from colorway.addon.parts.arrays import joined_to
from colorway.addon.parts.nest_choice import area_clues
from colorway.addon.parts.nests import Nest
from colorway.addon.parts.pixel_art import PixelArt
from colorway.addon.parts.spots import ClickedImage
from colorway.addon.parts.windows import Window
from numpy.random import Generator

from .cases import CHANGED, Case, gaps, swaps_at, worst
from .mosaics import pieces, surfaces
from .training import NO_CHOICE, Examples, averaged

_MADE = 2400
_CHOICES = 28  # Of more areas than these, the smallest are left out.
_STEPS, _BATCH = 4000, 96
_EXCESS = 1.5  # Too much is worse than too little, which a further click mends.
_STRAY = 0.15  # And so is an area that is mostly wrong, however little of the thing it has.
_FIX, _HARM = 4.0, 0.25  # What a fix counts for, and one that has to be undone.
_UNIT = 15  # Brings merits to the size of the errors that the training expects.


class Lesson(NamedTuple):
    clues: Floats  # (clues, areas)
    merits: Floats  # Of each area. At best about 1.


def _taken(nest: Nest, values: Floats | Mask) -> Floats:
    """For each area, the sum of the texels' values that it takes."""
    (rows, columns), side = nest.grid.weights.shape, nest.grid.side
    spare = (0, rows * side - len(values)), (0, columns * side - values.shape[1])
    cells = np.pad(values, spare).reshape(rows, side, columns, side).sum(axis=(1, 3))
    return nest.sums(cells.ravel()).astype(np.float32)


def _picking(window: Window, wanted: Mask, counted: Mask, random: Generator) -> Iterator[Lesson]:
    """A click somewhere inside `wanted`, for all of that which is joined to it."""
    side = window.side
    shifted = (np.roll(wanted, step, axis) for step in (-side, side) for axis in (0, 1))
    if len(inside := np.argwhere(np.all([wanted, *shifted], axis=0))):
        y, x = random.choice(inside).tolist()
        thing, nest = joined_to(wanted, (y, x)), window.nest((x, y))
        right, wrong = _taken(nest, thing), _taken(nest, counted & ~thing)
        overlap = right / (np.float32(thing.sum()) + _EXCESS * wrong)
        yield Lesson(area_clues(nest), overlap - _STRAY * wrong / (right + wrong + 1e-6))


def _changed_things(case: Case, count: int, random: Generator) -> Iterator[Lesson]:
    changed = case.counted & (gaps(case.source, case.target) > CHANGED)
    if 0.03 < changed.sum() / case.counted.sum() < 0.8:
        window = ClickedImage(case.source).whole
        for _ in range(count):
            yield from _picking(window, changed, case.counted, random)


def _made_things(source: Bytes, numbers: Numbers, random: Generator) -> Iterator[Lesson]:
    """One piece is chosen by its size, and one whatever its size."""
    window, all_texels = ClickedImage(source).whole, numbers[numbers >= 0]
    for number in (random.choice(all_texels), random.choice(np.unique(all_texels))):
        yield from _picking(window, numbers == number, numbers >= 0, random)


def _fixes(case: Case, count: int) -> Iterator[Lesson]:
    window, errors = ClickedImage(case.source).whole, case.errors(case.mapped(), case.swaps)
    everywhere = ShareMap(np.tile(np.array([0, 0, 255, 0], np.uint8), (*errors.shape, 1)))
    unit = float(np.sqrt(errors[case.counted].mean() + 0.3))
    tried: list[tuple[int, int]] = []
    for _ in range(count):
        tried.append(worst(errors, case.counted, tried))
        y, x = tried[-1]
        left = case.errors(everywhere, swaps_at(case.source[y], case.target[y], [x]))
        nest = window.nest((x, y))
        gains = _taken(nest, errors - left) / np.float32(case.counted.sum())
        yield Lesson(area_clues(nest), gains.clip(0) * _FIX / unit + gains.clip(-1, 0) * _HARM)
        errors = np.where(joined_to(left <= errors, (y, x)), left, errors)


def lessons(cases: list[Case], games: list[Case], random: Generator) -> Iterator[Lesson]:
    """One game has half of the pairs, and must not have half of the say."""
    for case in (each for each in [*cases, *games] if not PixelArt.of(each.source)):
        count = 1 if case.name.startswith("0ad") else 3 if case.folder == games[0].folder else 8
        for way in (case, case.backward()):
            for sized in (way.shrunk(512), way.shrunk(170)):
                yield from _fixes(sized, min(count, 5))
                yield from _changed_things(sized, count, random)
    plain = surfaces(games)
    for _ in range(_MADE):
        yield from _made_things(*pieces(plain, random), random)


def _example(lesson: Lesson) -> Examples:
    clues, merits = lesson.clues.T[-_CHOICES:], lesson.merits[-_CHOICES:]
    errors, spare = (merits.max() - merits) * _UNIT, (0, _CHOICES - len(merits))
    return Examples(
        np.pad(clues, (spare, (0, 0)))[None],
        np.pad(errors, spare, constant_values=NO_CHOICE)[None],
        errors.max(keepdims=True),  # A click always takes something.
        np.ones(1, np.float32),
    )


def train_clicks(cases: list[Case], games: list[Case]) -> Network:
    random = np.random.default_rng(0)
    return averaged([*map(_example, lessons(cases, games, random))], _STEPS, _BATCH, random)
