"""Sorts a texture's tones into paints, each with all its shades."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.quantize import best_in_groups, group_means, squared_distances
from . import tuning
from .mixtures import OFF_LINE, PROMINENT, is_between, locate, prominence
from .tones import Tones

SAME_PAINT = 0.23  # Groups that are nearer than this, by `kinship_place`, are one paint.
# Groups that run into each other count as this much nearer: most in lightness, which is shading.
_FLOWING = (0.4, 0.25, 0.25, 0.4)
# Palette art shades in large steps. Its colors count as this much nearer where they are interwoven,
_RAMP = 0.59
_INTERWOVEN = 0.25  # which takes this share of one's neighbors,
_OUTLINE = 0.06  # unless they are within this lightness of the darkest: outlines touch everything.
_BLACK, _WHITE = np.zeros(3), np.ones(3)
_DEEP = 0.3  # In sRGB values.
_MINOR = 0.02  # A group that is no larger may be just a highlight.


class Grouping(NamedTuple):
    paints: Array  # For each tone, its paint.
    typical: Array  # For each paint, the tone that stands for it.
    shadows: Array  # For each tone, whether its hue marks it as a deep shadow of its paint.


def group_tones(tones: Tones) -> Grouping:
    groups = _joined(tones)
    middles = group_means(tones.places, tones.shares, groups)[groups]
    central = np.exp(-2 * ((tones.places - middles) ** 2).sum(axis=1) / SAME_PAINT**2)
    typical = best_in_groups((tones.density(2) + tones.shares * tones.flat) * central**2, groups)
    shadows = np.zeros(len(groups), bool)
    for group in np.argsort(np.bincount(groups, tones.shares), kind="stable"):
        own, tone = groups == group, typical[group]
        ramps = tones.ramp_numbers[own & ~tones.soft]
        if len(np.unique(ramps)) < len(ramps):
            continue
        others = typical[np.unique(groups[~own])]
        is_shadow = _is_deep_shadow(tones, groups, tone, others)
        if is_shadow or _is_incidental(tones, groups, tone, others):
            shadows |= own & is_shadow & _has_hue(tones, tone)
            groups[own] = _heirs(tones, groups, own)
    kept, paints = np.unique(groups, return_inverse=True)
    ends = [
        _gradient_end(tones, paints == paints[tone], tone, typical[kept]) for tone in typical[kept]
    ]
    return Grouping(_with_deep_shadows(tones, paints, ends), np.array(ends), shadows)


def _heirs(tones: Tones, groups: Array, own: Array) -> Array:
    """The nearest other group for each tone. A few stray texels inherit nothing large."""
    sizes = np.bincount(groups, tones.shares)[groups]
    may = ~own & (sizes >= min(sizes[own][0], sizes[~own].max(), _MINOR) / 4)
    return np.asarray(groups[may][tones.gaps[np.ix_(own, may)].argmin(axis=1)])


def _with_deep_shadows(tones: Tones, paints: Array, typical: list[int]) -> Array:
    """The deep shadows of all paints look alike. Gives them back to the paint of their hue."""
    rays = tones.encoded + 1e-2
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    angles = np.sqrt(squared_distances(rays, rays[typical]))
    own = angles[np.arange(len(paints)), paints]
    is_deep = (tones.encoded.max(axis=1) < _DEEP) & ~tones.flat
    return np.where(is_deep & (own > 2 * angles.min(axis=1) + 0.1), angles.argmin(axis=1), paints)


def _joined(tones: Tones) -> Array:
    """Keeps joining the two nearest groups, while they are near enough. Gives each tone's group."""
    groups = np.arange(len(tones.shares))
    middles, shares = tones.places.copy(), tones.shares.copy()
    peaks, bridges, contacts = tones.density(), tones.bridges.copy(), tones.contacts.copy()
    outline = middles[:, 0].min() + _OUTLINE

    def apart_from(k: int) -> Array:
        flowing = np.outer(bridges[k] / np.minimum(peaks, peaks[k]), _FLOWING)
        woven = np.maximum(contacts[k] / shares[k], contacts[:, k] / shares) / _INTERWOVEN
        ramp = _RAMP * woven.clip(0, 1) * (np.minimum(middles[:, 0], middles[k, 0]) > outline)
        gaps = (middles - middles[k]) * (1 - np.maximum(flowing, ramp[:, None]))
        gaps[tones.ramp_numbers == tones.ramp_numbers[k]] = 0
        is_other = (groups == np.arange(len(groups))) & (groups != k)
        return np.asarray(np.where(is_other, np.linalg.norm(gaps, axis=1), np.inf))

    apart = np.array([apart_from(k) for k in range(len(groups))])
    while apart.min() <= SAME_PAINT:
        kept, gone = both = sorted(divmod(int(apart.argmin()), len(shares)))
        middles[kept] = shares[both] @ middles[both] / shares[both].sum()
        shares[kept], peaks[kept] = shares[both].sum(), peaks[both].max()
        bridges[kept] = bridges[:, kept] = bridges[both].max(axis=0)
        contacts[kept] += contacts[gone]
        contacts[:, kept] += contacts[:, gone]
        groups[groups == gone] = kept
        apart[gone] = apart[:, gone] = np.inf
        apart[kept] = apart[:, kept] = apart_from(kept)
    return np.unique(groups, return_inverse=True)[1]


def _is_incidental(tones: Tones, groups: Array, tone: int, others: Array) -> bool:
    """Whether a tone's group is only a gradient's middle, or a larger one's edge or shading."""
    sizes = np.bincount(groups, tones.shares)[groups]
    own, keys = groups == groups[tone], tones.encoded[others]
    ends = np.vstack([keys, _BLACK, _WHITE if sizes[tone] < _MINOR else _BLACK])
    between = is_between(tones.encoded[tone], keys[:, None], ends)
    for k in np.flatnonzero(between.any(axis=1)):
        far_ends = keys[between[k, : len(keys)]]
        is_gradient = any(_is_straight(tones, own, keys[k], end) for end in far_ends)
        if not is_gradient and sizes[others[k]] < sizes[tone]:
            continue
        if tones.soft[tone] or prominence(tones, tone, keys[k]) < PROMINENT:
            return True
    return False


def _is_deep_shadow(tones: Tones, groups: Array, tone: int, others: Array) -> bool:
    """Those pile up near black and so stand out, but they still run into a larger paint.

    A flat color is a paint of its own, unless a hue ties it, as in the padding of a UV island.
    """
    if tones.flat[tone] and not _has_hue(tones, tone):
        return False
    own, sizes = groups == groups[tone], np.bincount(groups, tones.shares)[groups]
    slack = PROMINENT * (tuning.SHADOW_PADDED if tones.flat[tone] else 1)
    is_dim = is_between(tones.encoded[tone], tones.encoded[others], _BLACK)
    larger = others[is_dim & (sizes[others] >= sizes[tone])]
    return any(_run_together(tones, own, groups == groups[other], slack) for other in larger)


def _run_together(tones: Tones, first: Array, second: Array, slack: float) -> bool:
    density = tones.density()
    bridge = tones.bridges[np.ix_(first, second)].max()
    return bool(bridge * slack > min(density[first].max(), density[second].max()))


def _has_hue(tones: Tones, tone: int) -> bool:
    return bool(np.ptp(tones.encoded[tone]) > tuning.SHADOW_HUE)


def _is_straight(tones: Tones, members: Array, start: Array, end: Array) -> bool:
    """Whether the members are all blends of two colors."""
    _, off = locate(tones.encoded[members], start, end)
    return bool(np.average(off < OFF_LINE, weights=tones.shares[members]) > 0.99)


def _gradient_end(tones: Tones, members: Array, tone: int, typical: Array) -> int:
    """The tone itself or, if its paint is just one end of a gradient, the very end."""
    own = tones.encoded[tone]
    for other in tones.encoded[typical[typical != tone]]:
        if _is_straight(tones, members, other, own) and prominence(tones, tone, other) < PROMINENT:
            along, _ = locate(tones.encoded[members], other, own)
            if not _thins_out(along - 1, tones.shares[members]):
                return int(np.flatnonzero(members)[along.argmax()])
    return tone


def _thins_out(past: Array, shares: Array) -> bool:
    """Whether the colors past a tone get rare, as highlights do. A gradient stays even."""
    if past.max() <= tuning.GRADIENT_SHORT:
        return False
    return bool(shares[past > past.max() / 2].sum() < tuning.GRADIENT_EVEN * shares[past > 0].sum())
