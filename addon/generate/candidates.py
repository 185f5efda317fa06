"""Batches of candidate colorways, as a color for each swatch."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..color.colors import from_bytes, to_bytes
from ..color.named import NamedColor
from ..color.oklch import lab_of
from ..stack.swatch_choice import FREE, SAME
from .distances import SwatchColors
from .groups import Rule, grouping
from .schemes import Schemes
from .sources import PALETTE, ColorSource
from .spreading import KEEP, spread
from .subjects import NO_PAINT, AllSwatches

_NEAR = 0.06  # In OKLab.


class Batch(NamedTuple):
    """Each array has a row for each candidate, and a column for each swatch if it has any."""

    given: SwatchColors
    options: Array  # As in `Spread`.
    untouched: Array  # Whether the swatch is left exactly as it was.
    costs: Array
    schemes: Schemes
    rules: list[Rule]  # By swatch, the rule of its group.

    def new_colors(self, k: int, source: ColorSource) -> dict[int, NamedColor | None]:
        """Of one candidate, by row. None lets a part follow its paint."""
        rounded, found = from_bytes(to_bytes(self.given.colors[k])), dict[int, NamedColor | None]()
        for row in np.flatnonzero(~self.untouched[k]).tolist():
            option, listed = self.options[k, row], self.rules[row].colors
            if self.given.follows[k, row]:
                found[row] = None
            elif listed:
                found[row] = listed[option]
            elif option != KEEP and source.kind == PALETTE:
                found[row] = source.colors[self.schemes.entries[k, option]]
            else:
                found[row] = NamedColor(rounded[row])
        return found


def batch(
    all: AllSwatches,
    rules: list[Rule],
    schemes: Schemes,
    chance: float,
    noise: float,
    dice: Generator,
) -> Batch:
    """A candidate for each scheme. `chance` is that of a part leaving its paint."""
    is_palette = bool(schemes.entries.max() >= 0)
    grouped = grouping(all, rules, chance, dice)
    made, groups = spread(all, rules, grouped, schemes, noise, dice), grouped.groups
    options, colors = made.options[:, groups], made.colors[:, groups]
    led = [rules[leader] for leader in grouped.leaders[groups]]
    keeps = (options == KEEP) & [not rule.colors for rule in led]
    # One that is to be the same as a swatch that stays takes that one's color.
    is_copy = np.array([rule.kind == SAME and not rule.is_guess for rule in rules])
    untouched = keeps & ~is_copy
    colors = np.where(untouched[..., None], np.array(all.shown)[:, :3], colors)
    follows = np.zeros(options.shape, bool)
    copied = {rule.same_as for rule in rules if rule.kind == SAME and not rule.is_guess}
    for row in np.flatnonzero([swatch.is_part for swatch in all.swatches]).tolist():
        paint, followed = all.paints[row], all.swatches[row].new is None
        if paint == NO_PAINT:
            follows[:, row] = untouched[:, row] & followed
            continue
        may_follow = rules[row].is_guess and row not in copied and all.can_follow(row)
        is_left = untouched[:, row] & ~untouched[:, paint]
        joins = (groups[row] == groups[paint]) & ~untouched[:, paint]
        if led[row].kind == FREE and not led[paint].colors:  # No palette has its old color.
            joins |= is_left
        elif is_palette and rules[row].is_guess and not led[row].colors:
            _take_near(is_left & followed, row, schemes, options, colors)
        follows[:, row] = np.where(joins, may_follow, untouched[:, row] & ~is_left & followed)
        colors[joins, row], options[joins, row] = colors[joins, paint], options[joins, paint]
        led[row] = led[paint] if groups[row] == groups[paint] else led[row]
        # To stay while its paint changes, a part needs its color for its own.
        untouched[:, row] &= ~(joins | (is_left & followed))
    return Batch(SwatchColors(colors, follows), options, untouched, made.costs, schemes, led)


def _take_near(where: Array, row: int, schemes: Schemes, options: Array, colors: Array) -> None:
    """Black tires get the palette's black if it has one, and white teeth its white."""
    old = lab_of(colors[:, row, None])
    gaps = np.linalg.norm((lab_of(schemes.colors) - old) * (1, 3, 3), axis=2)
    where = where & (abs(old[:, 0, 0] - 0.6) > 0.25)
    taken = np.flatnonzero(where & (gaps.min(axis=1) < _NEAR))
    options[taken, row] = gaps.argmin(axis=1)[taken]
    colors[taken, row] = schemes.colors[taken, options[taken, row]]
