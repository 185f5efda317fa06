"""Finds the few paints of a texture."""

import numpy as np

from .. import limits
from .colors import Palette, as_palette, from_bytes, to_bytes
from .histogram import Textures, histogram
from .quantize import Array, best_in_groups, group_means, quantized, squared_distances
from .spaces import from_oklab, to_oklab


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


def _places(colors: Array) -> Array:
    lab = to_oklab.on(colors.astype(np.float64) + 0.005)
    chroma = np.hypot(lab[:, 1], lab[:, 2])
    return np.column_stack([lab[:, 0] * 1.1, lab[:, 1:] / (chroma + 0.03)[:, None]])


def find_paints(textures: Textures, count: int | None = None) -> Palette:
    """The paints that a person would name, largest first."""
    colors, weights = histogram(textures)
    places = _places(colors)
    groups = quantized(places, weights, 128)
    best = best_in_groups(weights, groups)
    shares = np.bincount(groups, weights)
    gaps = squared_distances(places[best], places[best])
    density = np.exp(-gaps / 0.02) @ shares
    chosen = [int(density.argmax())]
    while len(chosen) < min(count or limits.SWATCHES, len(best)):
        apart = gaps[chosen].min(axis=0)
        merit = density * np.minimum(apart / 0.11, 1) ** 8
        if count is None and (merit * (apart > 0.11)).max() < 0.004:
            break
        chosen.append(int(merit.argmax()))
    sizes = np.bincount(gaps[chosen].argmin(axis=0), shares)
    return as_palette(colors[best[chosen]][np.argsort(-sizes, kind="stable")])


def other_paints(textures: Textures, picks: Palette) -> Palette:
    """The paints that none of `picks` is a shade of."""
    paints = find_paints(textures)
    if not picks:
        return paints
    gaps = squared_distances(*(_places(np.array(each)[:, :3]) for each in (paints, picks)))
    return tuple(paint for paint, gap in zip(paints, gaps.min(axis=1), strict=True) if gap > 0.11)
