"""Finds the shades that unmixing would take for blends, or for another paint than their own."""

import numpy as np

from .grouping import PROMINENT, soft_edges
from .quantize import Array, squared_distances
from .spaces import stored
from .tones import Tones
from .unmix import Unmixing, paint_place

MOST_KEYS = 24  # Shades are added up to this many colors in all.
_LEAST_SHARE = 0.001
_LEAST_HARM = 1e-4  # The share of the texture that a shade must win back for its paint.


def find_shades(tones: Tones, keys: Array, is_own: Array, typical: Array) -> list[tuple[int, int]]:
    """Tones, each with its key. One that lies between two keys of its paint comes once with each.

    `keys` are linear colors, and `is_own` says which (columns) are of each tone's (rows) paint.
    """
    is_key = squared_distances(tones.encoded, stored.on(keys)).min(axis=1) < 1e-6
    untried = is_own.any(axis=1) & ~is_key & ~soft_edges(tones) & (tones.shares > _LEAST_SHARE)
    owners = np.zeros_like(is_own)
    for tone in np.flatnonzero(untried):
        owners[tone, _owners(tones, tone, keys, is_own[tone])] = True
    # Soft edges start from a paint's flat color, even where the pick is a little off.
    chosen = [int(tone) for tone in typical if untried[tone] and tones.flat[tone]]
    while True:
        untried[chosen] = False
        shades = [(tone, int(key)) for tone in chosen for key in np.flatnonzero(owners[tone])]
        if len(keys) + len(chosen) >= MOST_KEYS:
            return shades
        unmixing = Unmixing.of(keys, [(tones.colors[tone], key) for tone, key in shades])
        stolen = unmixing.shares(tones.colors) * ~owners * untried[:, None]
        worst = _worst_served(tones, stolen, stored.on(keys))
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
    return [k for k in around if tones.prominence(tone, stored.on(keys[k])) < PROMINENT] or around


def _worst_served(tones: Tones, stolen: Array, encoded_keys: Array) -> int | None:
    """The tone that other keys take most of, though it is no blend with them."""
    harm = stolen.sum(axis=1) * tones.shares
    for tone in np.argsort(-harm, kind="stable")[: (harm > _LEAST_HARM).sum()]:
        # The foot of a soft edge is crowded too, so a slight blend needs stronger proof.
        needed = PROMINENT * max(1, 0.15 / stolen[tone].sum())
        if tones.prominence(tone, encoded_keys[stolen[tone].argmax()]) > needed:
            return int(tone)
    return None
