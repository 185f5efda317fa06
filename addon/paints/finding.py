"""Finds the few paints of a texture, and what it takes to tell them apart."""

from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..color.colors import Palette, from_bytes, to_bytes
from ..color.histogram import Textures, histogram
from ..color.quantize import best_in_groups, group_means, quantized
from ..color.spaces import from_oklab, to_oklab
from .grouping import SAME_PAINT, group_tones
from .left_over import with_left_over
from .pixel_paints import far_shades
from .tones import Tones, find_tones

_SWATCH_SHARE = 0.004  # A smaller paint gets no swatch, unless more are asked for.
_USUAL_MOST = 8  # More than a person would name. The least missed are merged.
_MOST = 10  # With those for large areas that would follow no swatch.


class FoundPaints(NamedTuple):
    colors: Palette
    shades: Palette  # Of pixel art. As picks of their own, they also follow by color alone.
    shade_of: Palette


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
    """The paints that a person would name, largest first: `count`, or as many as suit."""
    return paints_among(find_tones(textures), count).colors


def paints_among(tones: Tones, count: int | None) -> FoundPaints:
    paints, typical, shadows = group_tones(tones)
    chosen = _by_size(tones, paints, typical)
    sizes = np.bincount(paints, tones.shares)
    large = min(int((sizes >= _SWATCH_SHARE).sum()), limits.SWATCHES) or 1
    chosen, usual = chosen[:large], min(large, _USUAL_MOST)
    while len(chosen) > (count or usual):
        paints, chosen = _one_fewer(tones, paints, chosen)
    chosen = with_left_over(tones, paints, chosen, shadows, min(count or _MOST, limits.SWATCHES))
    while len(chosen) < min(count or usual, len(paints)):
        missed = tones.shares * tones.gaps[chosen].min(axis=0)
        missed[chosen] = -1
        chosen = np.append(chosen, missed.argmax())
    chosen = _by_size(tones, paints, chosen)
    found = chosen, *far_shades(tones, paints, chosen)
    return FoundPaints(*(from_bytes(tones.texels[each]) for each in found))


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
