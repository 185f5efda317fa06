"""Finds the shades that unmixing would take for blends, or for another paint than their own."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..arrays import Array
from ..color.quantize import squared_distances
from ..color.spaces import stored
from .mixtures import BYTE, OFF_LINE, PROMINENT, is_between, off_shadow, prominence, soft_edges
from .tones import Tones
from .unmix import Unmixing, paint_place

MOST_KEYS = 24  # Shades are added up to this many colors in all.
_MOST_FLAT_KEYS = 40  # Palette art has no soft edges, and so needs fewer pairs for each key.
_LEAST_SHARE = 0.001
_SURE = 64.0  # The prominence that clears a likely blend: the foot of a soft edge has some too.
_FLAT_SHARE = 0.03
_LEAST_HARM = 3e-5  # The share of the texture that a shade must win back for its paint.


def find_shades(tones: Tones, keys: Array, is_own: Array, typical: Array) -> list[tuple[int, int]]:
    """Tones, each with its key. One that lies between two keys of its paint comes once with each.

    `keys` are linear colors, and `is_own` says which (columns) are of each tone's (rows) paint.
    """
    encoded = stored.on(keys)
    is_key = squared_distances(tones.encoded, encoded).min(axis=1) < (3 * BYTE) ** 2
    untried = is_own.any(axis=1) & ~is_key & ~soft_edges(tones) & (tones.shares > _LEAST_SHARE)
    owners = np.zeros_like(is_own)
    for tone in np.flatnonzero(untried).tolist():
        owners[tone, _owners(tones, tone, keys, is_own[tone])] = True

    @cache
    def is_shade(tone: int, rival: int) -> bool:
        needed = _proof_needed(tones.encoded[tone], encoded[owners[tone]], encoded[rival])
        return prominence(tones, tone, encoded[rival]) > needed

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


def _proof_needed(color: Array, own: Array, rival: Array) -> float:
    """How prominent a color must be to count as its own keys' shade, rather than the rival's."""
    off = float(off_shadow(color, own))
    if is_between(color, np.vstack([own, np.zeros(3)]), rival, min(OFF_LINE, off + BYTE)).any():
        return _SURE
    return 0.0 if off < BYTE else PROMINENT


def _worst_served(tones: Tones, stolen: Array, is_shade: Callable[[int, int], bool]) -> int | None:
    """The tone that other keys take most of, though it is no blend with them."""
    harm = stolen.sum(axis=1) * tones.shares
    harmed = np.argsort(-harm, kind="stable")[: (harm > _LEAST_HARM).sum()].tolist()
    return next((tone for tone in harmed if is_shade(tone, int(stolen[tone].argmax()))), None)
