"""Sorts a texture's tones into paints, each with all its shades."""

from typing import NamedTuple

import numpy as np

from .quantize import Array, best_in_groups, group_means, squared_distances
from .tones import Tones

SAME_PAINT = 0.25  # Groups that are nearer than this, by `kinship_place`, are one paint.
PROMINENT = 4.0  # From this `prominence` on, a tone is more than a stage of a gradient.
_BLUR = 0.05  # Of the density that tells whether two groups run into each other.
_JOINED = 0.35  # Groups that do, or that are interwoven in the image, count as this much nearer.
_RAMP = 0.55  # The same for palette art, whose shades come in large steps.
_OUTLINE = 0.06  # Its colors that are this near to the darkest in lightness are outlines.
_MINOR = 0.02  # A group that is no larger may be just a highlight.
_RARE = 0.005
_INTERWOVEN = 0.25  # The share of a group's neighbors at which it is so with another.
_OFF_LINE = 0.04  # In sRGB values: how far a blend may lie from the line between its two colors.


class Grouping(NamedTuple):
    paints: Array  # For each tone, its paint.
    typical: Array  # For each paint, the tone that stands for it.


def group_tones(tones: Tones) -> Grouping:
    groups = _joined(tones)
    middles = group_means(tones.places, tones.shares, groups)[groups]
    central = np.exp(-2 * ((tones.places - middles) ** 2).sum(axis=1) / SAME_PAINT**2)
    typical = best_in_groups(tones.density(0.01) * central, groups)
    for group in np.argsort(np.bincount(groups, tones.shares), kind="stable"):
        others = np.setdiff1d(groups, [group])
        is_minor = tones.shares[groups == group].sum() < _MINOR
        host = _host(tones, typical[group], typical[others], is_minor)
        if host is not None:
            groups[groups == group] = others[host]
    kept, paints = np.unique(groups, return_inverse=True)
    ends = [
        _gradient_end(tones, paints == paints[tone], tone, typical[kept]) for tone in typical[kept]
    ]
    return Grouping(paints, np.array(ends))


def _joined(tones: Tones) -> Array:
    """Keeps joining the two nearest groups, while they are near enough. Gives each tone's group."""
    groups = np.arange(len(tones.shares))
    middles, shares = tones.places.copy(), tones.shares.copy()
    peaks, bridges, contacts = tones.density(_BLUR), _bridges(tones), tones.contacts.copy()
    ruled_out = np.diag(np.full(len(shares), np.inf))
    outline = middles[:, 0].min() + _OUTLINE
    while True:
        flowing = bridges / np.minimum.outer(peaks, peaks)
        woven = (contacts / shares[:, None] / _INTERWOVEN).clip(0, 1)
        pull = np.where(tones.is_palette_art & (middles[:, 0] > outline), _RAMP, _JOINED)
        nearer = np.maximum(
            _JOINED * flowing, np.minimum.outer(pull, pull) * np.maximum(woven, woven.T)
        )
        apart = np.sqrt(squared_distances(middles, middles)) * (1 - nearer) + ruled_out
        if apart.min() > SAME_PAINT:
            return np.unique(groups, return_inverse=True)[1]
        kept, gone = both = sorted(divmod(int(apart.argmin()), len(shares)))
        middles[kept] = np.average(middles[both], axis=0, weights=shares[both])
        shares[kept], peaks[kept] = shares[both].sum(), peaks[both].max()
        bridges[kept] = bridges[:, kept] = bridges[both].max(axis=0)
        contacts[kept] += contacts[gone]
        contacts[:, kept] += contacts[:, gone]
        ruled_out[gone] = ruled_out[:, gone] = np.inf
        groups[groups == gone] = kept


def _bridges(tones: Tones) -> Array:
    """The lowest density on the way from each tone to each nearby one."""
    # A Gaussian at the middle of two points follows from its values at both.
    halves = np.exp(-tones.gaps / (4 * _BLUR**2))
    near = tones.gaps < (5 * _BLUR) ** 2
    middle = (halves * tones.shares) @ halves * np.exp(tones.gaps * near / (8 * _BLUR**2))
    density = tones.density(_BLUR)
    return np.asarray(np.minimum(middle, np.minimum.outer(density, density)) * near)


def _along(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """How far points lie along lines, from 0 to 1, and how far off them."""
    gaps = ends - starts
    along = ((points - starts) * gaps).sum(axis=-1) / ((gaps * gaps).sum(axis=-1) + 1e-12)
    return along, np.linalg.norm(points - starts - gaps * along[..., None], axis=-1)


def soft_edges(tones: Tones) -> Array:
    """Whether each tone is a blend: seen to be one, or rare and right between two common tones."""
    common = np.flatnonzero(tones.shares > 2 * _RARE)
    starts = tones.encoded[common]
    along, off = _along(tones.encoded[:, None, None], starts[:, None], starts)
    between = ((along > 0) & (along < 1) & (off < _OFF_LINE / 2)).any(axis=(1, 2))
    return np.asarray(tones.soft | (between & (tones.shares < _RARE)))


def _host(tones: Tones, tone: int, others: Array, is_minor: bool) -> int | None:
    """Which of `others` a tone belongs to, if it is only that one's soft edge or shading."""
    starts = tones.encoded[others]
    ends = np.vstack([starts, np.zeros(3), np.full(3, float(is_minor))])
    along, off = _along(tones.encoded[tone], starts[:, None], ends)
    between = (along > 0) & (along < 1) & (off < _OFF_LINE)
    for k in np.argsort(tones.gaps[tone, others], kind="stable"):
        if between[k].any() and (tones.soft[tone] or tones.prominence(tone, starts[k]) < PROMINENT):
            return int(k)
    return None


def _gradient_end(tones: Tones, members: Array, tone: int, typical: Array) -> int:
    """The tone itself or, if its paint is just one end of a gradient, the very end."""
    shares = tones.shares[members]
    for other in typical[typical != tone]:
        along, off = _along(tones.encoded[members], tones.encoded[other], tones.encoded[tone])
        straight = shares[off < _OFF_LINE].sum() > 0.99 * shares.sum()
        if straight and tones.prominence(tone, tones.encoded[other]) < PROMINENT / 2:
            return int(np.flatnonzero(members)[along.argmax()])
    return tone
