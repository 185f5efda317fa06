"""Finds the few paints of a texture, and what it takes to tell them apart."""

from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..color.colors import Palette, from_bytes, to_bytes
from ..color.histogram import Textures, histogram
from ..color.quantize import best_in_groups, group_means, quantized, squared_distances
from ..color.spaces import from_oklab, to_oklab
from .grouping import SAME_PAINT, Grouping, group_tones
from .mixtures import soft_edges
from .shades import MOST_KEYS, find_shades
from .tones import Tones, find_tones, kinship_place

_SWATCH_SHARE = 0.004  # A smaller paint gets no swatch, unless more are asked for.
_USUAL_MOST = 8  # More than a person would name. The least missed are merged.
_FEWEST_ANCHORS = 4  # There is room for these, however many swatches there are.
_LEAST_SHARE = 1e-4
_SPECK_SHARE = 0.002


class Paints(NamedTuple):
    swatches: Palette
    anchors: Palette  # The paints that have no swatch.
    shades: Palette  # Colors that would be taken for another paint than their own.
    shade_of: Palette  # For each shade, its swatch or anchor.


def main_colors(textures: Textures, count: int) -> Palette:
    """The `count` colors that best stand in for all others, the most used first."""
    colors, weights = histogram(textures, 1 << 20)
    lab = to_oklab.on(colors.astype(np.float64))
    groups = quantized(lab, weights, count)
    shares = np.bincount(groups, weights)
    commonest = best_in_groups(weights, groups)
    # Flat art keeps its exact colors, rather than means that its soft edges have pulled aside.
    flat = weights[commonest] > shares / 2
    means = from_oklab.on(group_means(lab, weights, groups))
    found = np.where(flat[:, None], colors[commonest], means)[np.argsort(-shares, kind="stable")]
    return tuple(dict.fromkeys(from_bytes(to_bytes(found))))


def find_paints(textures: Textures, count: int | None = None) -> Palette:
    """The paints that a person would name, largest first."""
    return analyze(textures, count).swatches


def analyze(textures: Textures, count: int | None = None) -> Paints:
    """Finds `count` swatches, or as many as suit the textures."""
    tones = find_tones(textures)
    paints, typical = group_tones(tones)
    chosen = _by_size(tones, paints, typical)
    sizes = np.bincount(paints, tones.shares)
    large = min(int((sizes >= _SWATCH_SHARE).sum()), limits.SWATCHES) or 1
    chosen, usual = chosen[:large], min(large, _USUAL_MOST)
    while len(chosen) > (count or usual):
        paints, chosen = _one_fewer(tones, paints, chosen)
    while len(chosen) < min(count or usual, len(paints)):
        missed = tones.shares * tones.gaps[chosen].min(axis=0)
        missed[chosen] = -1
        chosen = np.append(chosen, missed.argmax())
    chosen = _by_size(tones, paints, chosen)
    return _completed(tones, Grouping(paints, typical), _palette(tones, chosen), paints[chosen])


def analyze_around(textures: Textures, picks: Palette) -> Paints:
    """Takes `picks` for the swatches. Each claims the paint that it is a shade of, if any."""
    tones = find_tones(textures)
    grouping = group_tones(tones)
    gaps = squared_distances(kinship_place(_rgb(picks).clip(0, 1)), tones.places)
    gaps[:, soft_edges(tones)] = np.inf
    claimed = np.where(gaps.min(axis=1) < SAME_PAINT**2, grouping.paints[gaps.argmin(axis=1)], -1)
    return _completed(tones, grouping, picks, claimed)


def _rgb(palette: Palette) -> Array:
    return np.array(palette).reshape(-1, 4)[:, :3]


def _by_size(tones: Tones, paints: Array, chosen: Array) -> Array:
    """The chosen tones, by how much of its paint each stands for."""
    gaps = np.where(paints[chosen, None] == paints, tones.gaps[chosen], np.inf)
    sizes = np.bincount(
        gaps.argmin(axis=0), tones.shares * np.isfinite(gaps.min(axis=0)), len(chosen)
    )
    return np.asarray(chosen[np.argsort(-sizes, kind="stable")])


def _one_fewer(tones: Tones, paints: Array, chosen: Array) -> tuple[Array, Array]:
    """Drops the swatch that is missed least. Its paint joins a similar one, if there is one."""
    gaps = tones.gaps[np.ix_(chosen, chosen)] + np.diag(np.full(len(chosen), np.inf))
    sizes = np.bincount(paints, tones.shares)[paints[chosen]]
    gone = int((sizes * gaps.min(axis=1)).argmin())
    if gaps[gone].min() < (2 * SAME_PAINT) ** 2:
        heir = paints[chosen[gaps[gone].argmin()]]
        paints = np.where(paints == paints[chosen[gone]], heir, paints)
    return paints, np.delete(chosen, gone)


def _completed(tones: Tones, grouping: Grouping, swatches: Palette, claimed: Array) -> Paints:
    """Adds anchors and shades to swatches, of which each has `claimed` a paint."""
    left = [paint for paint in _worth_keeping(tones, grouping) if paint not in claimed]
    left = left[: max(MOST_KEYS - len(swatches), _FEWEST_ANCHORS)]
    anchors = _palette(tones, grouping.typical[left])
    keys = (*swatches, *anchors)
    is_own = grouping.paints[:, None] == np.append(claimed, left)
    shades = find_shades(tones, _rgb(keys), is_own, grouping.typical)
    found = _palette(tones, [tone for tone, _ in shades])
    return Paints(swatches, anchors, found, tuple(keys[key] for _, key in shades))


def _worth_keeping(tones: Tones, grouping: Grouping) -> list[int]:
    """The paints, largest first, less the specks that are mere noise in a larger one."""
    sizes = np.bincount(grouping.paints, tones.shares, len(grouping.typical))
    large = sizes >= _SPECK_SHARE
    gaps = tones.gaps[np.ix_(grouping.typical, large[grouping.paints])].min(axis=1, initial=np.inf)
    kept = large | ((sizes > _LEAST_SHARE) & (gaps > SAME_PAINT**2))
    return [int(paint) for paint in np.argsort(-sizes, kind="stable") if kept[paint]]


def _palette(tones: Tones, chosen: Array | list[int]) -> Palette:
    return from_bytes(to_bytes(tones.colors[chosen]))
