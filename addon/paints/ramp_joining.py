"""Joins the colors of pixel art into ramps, step by step.

Pixel artists turn the hue from step to step, toward yellow in the light and violet in the shade.
By color alone, such a step looks like another paint. But it lies in thin bands along the next one.
"""

from typing import NamedTuple

import numpy as np

from ..color.oklch import chroma_of, hue_of
from . import tuning
from .likeness import Floats, Mask, Numbers

_YELLOW = 100.0  # Its hue, in degrees.
_MINOR = 0.1  # Of a ramp's commonest color. A rarer one does not say how far the ramp reaches.


def share_beside(touching: Floats) -> Floats:
    """About how many of a color's pixels touch any of the colors on the last axis."""
    return np.asarray(1 - np.prod(1 - touching, axis=-1))


def flat_shares(which: Numbers, count: int) -> Floats:
    """Of each color's pixels, those that touch no other color. `which` is as for `LaidPalette`."""
    flat = np.bincount(which[0], (which == which[0]).all(axis=0), count)
    return np.asarray(flat / np.bincount(which[0], None, count).clip(1))


class LaidPalette(NamedTuple):
    """A palette as it lies in the art. Square arrays go from the row's color to the column's."""

    lightness: Floats
    sizes: Floats
    flat: Floats  # The share of a color's pixels that touch no other.
    touching: Floats  # And of those that touch the other color.
    turns: Floats  # Of the hue, in degrees.
    steps: Mask  # Whether the other could be the next lighter shade.

    @classmethod
    def of(cls, places: Floats, which: Numbers, sizes: Floats) -> "LaidPalette":
        """`which` (5, n) has the colors of pixels, and then of their neighbors."""
        count, around = len(sizes), np.sort(which[1:], axis=0)
        is_other = (np.diff(around, axis=0, prepend=-1) > 0) & (around != which[0])
        pixels = np.bincount(which[0], None, count).clip(1)
        pairs = np.bincount((which[0] * count + around)[is_other], None, count**2)
        flat = flat_shares(which, count)
        touching = (pairs.reshape(count, count) / pixels[:, None]).astype(np.float32)
        hues = hue_of(places.T)
        turns = _angle(hues[:, None], hues)
        return cls(places[0], sizes, flat, touching, turns, _steps(places, hues, turns))

    def ramps(self) -> Numbers:
        """Joins the likeliest steps first, and then tries the rest again."""
        numbers, touching = np.arange(len(self.sizes)), self.touching
        are_near = np.maximum(touching, touching.T) > tuning.RAMP_TOUCH / 2
        costs = self.turns / tuning.RAMP_MOST_TURN + self.lightness - self.lightness[:, None]
        costs -= np.sqrt(touching * touching.T) / 2
        tried = self.steps & are_near
        for dark, light in np.argwhere(tried)[np.argsort(costs[tried], kind="stable")].tolist() * 2:
            low, high = numbers == numbers[dark], numbers == numbers[light]
            if low[light] or not self._lie_together(dark, low, light, high):
                continue
            if self._make_one(low, high, self.turns[dark, light]):
                numbers[high] = numbers[dark]
        return numbers

    def _lie_together(self, dark: int, low: Mask, light: int, high: Mask) -> bool:
        """Whether one of two colors runs along the other's ramp."""
        beside = share_beside(np.array([self.touching[dark] * high, self.touching[light] * low]))
        # An outline runs along everything.
        own = self.touching[dark, low | high].sum() / max(self.touching[dark].sum(), 1e-9)
        is_outline = self.lightness[dark] < tuning.RAMP_OUTLINE + tuning.RAMP_SHARED * (1 - own)
        is_beside = beside.max() >= tuning.RAMP_TOUCH or beside.min() >= tuning.RAMP_MUTUAL
        return bool(is_beside and not is_outline)

    def _make_one(self, low: Mask, high: Mask, turn: float) -> bool:
        """Whether two ramps fit end to end. Two things have shades that are equally light."""
        both = low | high
        if self.flat[both].sum() > tuning.RAMP_FLAT:  # In flat art, a thin band is an edge.
            return False
        low, high = (k & (self.sizes >= _MINOR * self.sizes[k].max()) for k in (low, high))
        one, other = self.lightness[low], self.lightness[high]
        overlap = min(one.max(), other.max()) > max(one.min(), other.min())
        return bool(
            not (overlap and turn > tuning.RAMP_TURN / 2)
            and (self.turns[np.ix_(low, high)] < _most_turn(abs(one[:, None] - other))).all()
            and self.turns[np.ix_(both, both)].max() < 2 * tuning.RAMP_MOST_TURN
        )


def _steps(places: Floats, hues: Floats, turns: Floats) -> Mask:
    rise, saturation = places[0] - places[0, :, None], chroma_of(places.T)
    coolness = _angle(hues, _YELLOW)
    warms = coolness[:, None] - coolness > turns / 3
    most = np.where(warms, np.minimum(_most_turn(rise), tuning.RAMP_MOST_TURN), tuning.RAMP_TURN)
    # A lighter shade is paler, but only as it runs out of room before white.
    room = np.maximum(1 - places[0], 1e-3)
    fits = saturation / room > tuning.RAMP_PALER * (saturation / room)[:, None]
    fits &= saturation[:, None] > tuning.RAMP_DULLER * saturation
    fits &= np.minimum.outer(saturation, saturation) > tuning.RAMP_GRAY
    return np.asarray((rise > 0) & (rise < tuning.RAMP_RISE) & (turns < most) & fits)


def _most_turn(rise: Floats) -> Floats:
    return np.asarray(tuning.RAMP_TURN + tuning.RAMP_TURN_GAIN * rise)


def _angle(hues: Floats, others: Floats | float) -> Floats:
    return np.asarray(abs((hues - others + 180) % 360 - 180))
