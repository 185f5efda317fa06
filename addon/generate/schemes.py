"""Schemes: a few colors that go together, each with a role. Many are drawn at once."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..color.oklch import chroma_of, from_oklch, lab_of
from ..color.quantize import squared_distances
from .sources import PALETTE, ColorSource

ROLES = DOMINANT, SECONDARY, ACCENT, LIGHT, DARK, MIDDLE = range(6)

# In degrees from the dominant color's hue: that of the secondary color, and that of the accent.
_HARMONIES = {
    "analogous": (32, 62),
    "complementary": (180, 180),
    "triad": (120, 240),
    "tonal": (0, 0),
    "neutral": (0, 0),
}
_BY_CHANCE = (0.27, 0.3, 0.08, 0.2, 0.15)  # How often each harmony is drawn where none is named.
# Lightness from and to, then chroma from and to, as a share of what suits the hue.
_DEEP, _RICH, _MUTED, _PALE = range(4)
_TONES = np.array(
    [(0.3, 0.43, 0.3, 0.6), (0.47, 0.66, 0.65, 1), (0.5, 0.72, 0.22, 0.45), (0.78, 0.88, 0.2, 0.45)]
)
# By hue: the most chroma that is not garish on a large area, the lightness at which the hue is at
# its best, and how often it is drawn. Acid greens and purples are rare in good ranges.
_HUES = np.array(
    [
        (0, 0.15, 0.55, 0.8),
        (27, 0.18, 0.56, 1.5),
        (55, 0.16, 0.68, 1.3),
        (88, 0.15, 0.81, 1.1),
        (115, 0.11, 0.66, 0.6),
        (145, 0.11, 0.54, 0.9),
        (190, 0.1, 0.58, 1.0),
        (235, 0.12, 0.58, 1.2),
        (262, 0.16, 0.5, 1.2),
        (300, 0.12, 0.5, 0.45),
        (330, 0.12, 0.5, 0.4),
        (360, 0.15, 0.55, 0.8),
    ]
)
SHORT_PALETTE = 12  # Someone chose these colors to go together. A longer one is a color book.
_DYED = 0.72  # A crowd's clothes have this much of the chroma.
_UNDYED = 0.6
_AT_ONCE = 1 << 22  # Distances, when colors are looked up in a color book.


class Schemes(NamedTuple):
    colors: Array  # (schemes, roles, 3), linear.
    entries: Array  # Which of the palette's colors each is. -1 without a palette.
    leads: Array  # Equal for schemes of one kind. The colorways go through all kinds in turn.


def draw_schemes(
    source: ColorSource, count: int, wanted: int, dice: Generator, muted: bool = False
) -> Schemes:
    """`wanted` is the number of colorways that will be kept."""
    if source.kind != PALETTE:
        colors, leads = _harmonies(source.kind, count, wanted, dice, muted)
        return Schemes(colors, np.full(colors.shape[:2], -1), leads)
    palette = np.array([each.color[:3] for each in source.colors])
    if len(palette) <= SHORT_PALETTE:
        entries = _dealt(lab_of(palette), count, dice)
    else:
        colors, _ = _harmonies("random", count, wanted, dice, muted)
        entries = nearest(lab_of(colors).reshape(-1, 3), lab_of(palette)).reshape(count, -1)
        if len(palette) <= 8 * wanted:  # No harmony may come near some of them.
            entries[::4, DOMINANT] = dice.integers(len(palette), size=len(entries[::4]))
    return Schemes(palette[entries], entries, entries[:, DOMINANT])


def nearest(lab: Array, among: Array) -> Array:
    """For each color, the number of the one that looks most like it."""
    step = max(_AT_ONCE // len(among), 1)
    parts = (squared_distances(lab[k : k + step], among) for k in range(0, len(lab), step))
    return np.concatenate([each.argmin(axis=1) for each in parts])


def _dealt(lab: Array, count: int, dice: Generator) -> Array:
    """Each color of a short palette is dominant in turn. The others take roles that they suit."""
    merits = np.zeros((len(ROLES), len(lab)))
    chroma = chroma_of(lab)
    merits[ACCENT], merits[MIDDLE] = 30 * chroma, -10 * chroma
    merits[LIGHT], merits[DARK] = 15 * lab[:, 0] - 15 * chroma, -15 * lab[:, 0] - 15 * chroma
    drawn = merits + dice.gumbel(size=(count, len(ROLES), len(lab)))
    entries, rows = np.empty((count, len(ROLES)), int), np.arange(count)
    entries[:, DOMINANT] = rows % len(lab)
    for role in ROLES[1:]:
        drawn[rows, :, entries[:, role - 1]] -= 100 if role == SECONDARY else 2
        entries[:, role] = drawn[:, role].argmax(axis=1)
    return entries


def _main_hues(
    kind: str, count: int, wanted: int, dice: Generator, muted: bool
) -> tuple[Array, Array, Array]:
    """Each scheme's dominant hue, its lead, and the number of its harmony."""
    names = list(_HARMONIES)
    if kind == "hues":
        leads = np.arange(count) % wanted
        hue = 27 + leads * 360 / wanted + dice.uniform(-1, 1, count) * min(6, 90 / wanted)
        harmony = dice.choice([names.index("tonal"), names.index("analogous")], count)
    else:
        often = _by_hue(np.arange(360), 3) ** (2 if muted else 1)
        hue = dice.choice(360, count, p=often / often.sum()).astype(float)
        leads = (hue // 40).astype(int)
        drawn = dice.choice(len(names), count, p=_BY_CHANCE)
        harmony = np.full(count, names.index(kind)) if kind in names else drawn
    return hue, leads, harmony


def _harmonies(
    kind: str, count: int, wanted: int, dice: Generator, muted: bool
) -> tuple[Array, Array]:
    names = list(_HARMONIES)
    hue, leads, harmony = _main_hues(kind, count, wanted, dice, muted)
    turns = np.array(list(_HARMONIES.values()))[harmony] * dice.choice((-1, 1), (count, 1))
    turns = turns + dice.uniform(-10, 10, (count, 2)) * (turns != 0)
    odds = (0.15, 0.6, 0.1, 0.15) if kind == "hues" else (0.27, 0.35, 0.22, 0.16)
    tone = dice.choice(len(_TONES), count, p=odds)
    # Two strong colors fight, so the secondary one is quieter, and of another lightness.
    second = np.where(tone == _DEEP, dice.choice((_MUTED, _PALE), count), _DEEP)
    second = np.where((tone == _RICH) & (dice.random(count) < 0.4), _PALE, second)
    is_tonal = np.isin(harmony, (names.index("tonal"), names.index("analogous")))
    cast = np.where(is_tonal & (dice.random(count) < 0.5), hue, dice.uniform(70, 95, count))
    lch = np.stack(
        [
            _toned(hue, tone, dice),
            _toned(hue + turns[:, 0], second, dice),
            _accent(hue + turns[:, 1], dice),
            _grays((0.9, 0.96), (0.004, 0.022), cast, dice),
            _grays((0.21, 0.3), (0.004, 0.03), hue, dice),
            _grays((0.55, 0.76), (0.01, 0.035), cast, dice),
        ],
        axis=1,
    )
    is_neutral = harmony == names.index("neutral")
    grays = np.where(dice.random(count) < 0.55, dice.uniform(60, 95, count), 255)
    for role in (DOMINANT, SECONDARY):
        lch[is_neutral, role] = _grays((0.24, 0.94), (0.002, 0.032), grays, dice)[is_neutral]
    if muted:
        _make_homespun(lch, dice)
        leads = np.where(
            lch[:, DOMINANT, 2] == hue, leads, 9 + (lch[:, DOMINANT, 0] * 10).astype(int)
        )
    return from_oklch(lch), np.where(is_neutral & (kind != "neutral"), -1, leads)


def _make_homespun(lch: Array, dice: Generator) -> None:
    """People wear much that is not dyed, and what is has faded."""
    count = len(lch)
    undyed = dice.random(count) < _UNDYED
    lch[undyed, SECONDARY] = lch[undyed, DOMINANT]
    natural = _grays((0.28, 0.9), (0.01, 0.085), dice.uniform(45, 85, count), dice)
    lch[undyed, DOMINANT] = natural[undyed]
    # Purple is the opposite of every warm hue, and would dress half the village.
    is_purple = (abs(lch[..., 2] % 360 - 305) < 37) & (dice.random((count, 1)) < 0.75)
    lch[..., 2] = np.where(is_purple, dice.choice((25, 40, 140), (count, 1)), lch[..., 2])
    lch[:, ACCENT, 0] -= 0.1
    lch[:, LIGHT] = _grays((0.68, 0.93), (0.01, 0.08), dice.uniform(60, 95, count), dice)
    lch[..., 1] *= _DYED


def _by_hue(hue: Array, column: int) -> Array:
    return np.asarray(np.interp(hue % 360, _HUES[:, 0], _HUES[:, column]))


def _toned(hue: Array, tone: Array, dice: Generator) -> Array:
    ranges = _TONES[tone].T
    lightness, share = dice.uniform(*ranges[:2]), dice.uniform(*ranges[2:])
    # A strong yellow must be light, and a strong blue dark. A dark yellow is good only as a drab.
    lightness += (tone == _RICH) * (_by_hue(hue, 2) - 0.565)
    share *= np.where(lightness < _by_hue(hue, 2) - 0.25, 0.7, 1)
    return np.column_stack([lightness, share * _by_hue(hue, 1), hue])


def _accent(hue: Array, dice: Generator) -> Array:
    lightness = _by_hue(hue, 2) + dice.uniform(0, 0.13, len(hue))
    chroma = _by_hue(hue, 1) * dice.uniform(0.95, 1.2, len(hue))
    return np.column_stack([lightness.clip(max=0.88), chroma, hue])


def _grays(
    lightness: tuple[float, float], chroma: tuple[float, float], hue: Array, dice: Generator
) -> Array:
    return np.column_stack(
        [dice.uniform(*lightness, len(hue)), dice.uniform(*chroma, len(hue)), hue]
    )
