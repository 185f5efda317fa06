"""Finds the shades that unmixing would take for blends, or for another paint than their own."""

from collections.abc import Callable
from functools import cache

import numpy as np

from .blends import PROMINENT, is_between, prominence, soft_edges
from .quantize import Array, squared_distances
from .spaces import stored
from .tones import Tones
from .unmix import Unmixing, paint_place

MOST_KEYS = 24  # Shades are added up to this many colors in all.
_MOST_FLAT_KEYS = 40  # Palette art has no soft edges, and so needs fewer pairs for each key.
_LEAST_SHARE = 0.001
_FLAT_SHARE = 0.03
_LEAST_HARM = 1e-4  # The share of the texture that a shade must win back for its paint.


def find_shades(tones: Tones, keys: Array, is_own: Array, typical: Array) -> list[tuple[int, int]]:
    """Tones, each with its key. One that lies between two keys of its paint comes once with each.

    `keys` are linear colors, and `is_own` says which (columns) are of each tone's (rows) paint.
    """
    encoded = stored.on(keys)
    is_key = squared_distances(tones.encoded, encoded).min(axis=1) < 1e-6
    untried = is_own.any(axis=1) & ~is_key & ~soft_edges(tones) & (tones.shares > _LEAST_SHARE)
    owners = np.zeros_like(is_own)
    for tone in np.flatnonzero(untried):
        owners[tone, _owners(tones, tone, keys, is_own[tone])] = True

    @cache
    def is_shade(tone: int, rival: int) -> bool:
        # A color that looks just like a blend, or the rival's shadow, needs stronger proof.
        ends = np.vstack([encoded[owners[tone]], np.zeros(3)])
        suspect = is_between(tones.encoded[tone], ends, encoded[rival]).any()
        return prominence(tones, tone, encoded[rival]) > PROMINENT ** (3 if suspect else 1)

    # Soft edges start from a paint's flat color, even where the pick is a little off.
    chosen = [
        int(tone)
        for tone in typical
        if untried[tone] and tones.flat[tone] and tones.shares[tone] > _FLAT_SHARE
    ]
    while True:
        untried[chosen] = False
        shades = [(tone, int(key)) for tone in chosen for key in np.flatnonzero(owners[tone])]
        if len(keys) + len(chosen) >= (_MOST_FLAT_KEYS if tones.is_palette_art else MOST_KEYS):
            return shades
        unmixing = Unmixing.of(keys, [(tones.colors[tone], key) for tone, key in shades])
        stolen = unmixing.shares(tones.colors) * ~owners * untried[:, None]
        worst = _worst_served(tones, stolen, is_shade)
        if worst is None:
            return shades
        chosen.append(worst)


def _owners(tones: Tones, tone: int, keys: Array, is_own: Array) -> list[int]:
    """Of its paint's keys, the next darker and the next lighter, or the one that it runs into."""
    steps = paint_place.on(keys)[:, 0] - paint_place.on(tones.colors[tone])[0]
    sides = (np.flatnonzero(is_own & (steps < 0)), np.flatnonzero(is_own & (steps >= 0)))
    around = [int(side[abs(steps[side]).argmin()]) for side in sides if len(side)]
    if len(around) < 2:
        return around
    return [k for k in around if prominence(tones, tone, stored.on(keys[k])) < PROMINENT] or around


def _worst_served(tones: Tones, stolen: Array, is_shade: Callable[[int, int], bool]) -> int | None:
    """The tone that other keys take most of, though it is no blend with them."""
    harm = stolen.sum(axis=1) * tones.shares
    harmed = np.argsort(-harm, kind="stable")[: (harm > _LEAST_HARM).sum()].tolist()
    return next((tone for tone in harmed if is_shade(tone, int(stolen[tone].argmax()))), None)
