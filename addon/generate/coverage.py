"""How a layer's swatches lie on the surface: how large each is, where, and beside which others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.colors import to_bytes
from ..color.histogram import thinned
from ..color.oklch import lab_of
from ..color.pixels import Pixels, convert, to_planes
from ..color.triangles import texels_at
from ..paints.cells import color_planes
from ..paints.likeness import Bytes, by_color
from ..parts import Analysis
from ..parts.arrays import least_in_groups
from ..parts.names import telling_words
from ..parts.samples import Samples, exposure, pictures_of
from ..stack.params import Values
from ..stack.swatch_maps import sought_colors, sought_picks
from ..stack.swatches import Swatches

PROBES = 320
NOBODY = -1
_IMAGE_POINTS = 1 << 16
# A swatch goes by the names of objects and materials that have this much of it.
_NAMING_SHARE = 0.6


class Probes(NamedTuple):
    """A few points that stand for the whole surface. Numbers are positions among the swatches."""

    colors: Array  # RGBA bytes.
    paints: Array
    shares: Array  # Of that paint, from 0 to 255.
    parts: Array
    weights: Array  # (n, 3): by area, by how much shows from above, and in pictures from all sides.


class Coverage(NamedTuple):
    """Each array but the probes' has a row for each swatch. A paint's is without its parts."""

    size: float  # Of the whole surface.
    areas: Array  # Shares of what shows from outside.
    contacts: Array  # The length of the border between each two, in any unit.
    grains: Array  # How much its texture varies, as a mean distance in OKLab.
    tops: Array  # How high most of it reaches, from 0 to 1. On an image, 1.
    metallic: Array
    words: list[list[str]]  # From the names of its objects and materials.
    probes: Probes


class _Points(NamedTuple):
    colors: Array
    paints: Array
    shares: Array
    parts: Array
    weights: Array
    links: tuple[Array, Array]  # Pairs of points that touch.

    @property
    def owners(self) -> Array:
        return np.where(self.parts >= 0, self.parts, np.where(self.shares > 127, self.paints, -1))


def of_model(
    analysis: Analysis, values: Values, labels: Array, paint_maps: Mapping[int, Bytes]
) -> Coverage:
    """`labels` are those of `parts.locate`. Materials that have no map go by color alone."""
    samples, pieces = analysis.samples, analysis.model.pieces
    colors, uv = to_bytes(samples.spots.colors[samples.middles]), samples.spots.uv[samples.middles]
    materials = np.array([piece.material_number for piece in pieces])[samples.pieces]
    paints, shares = np.zeros((2, len(colors)), int)
    unmapped = ~np.isin(materials, list(paint_maps))
    paints[unmapped], shares[unmapped] = _by_color(values, colors[unmapped])
    metallic = np.zeros(len(colors))
    for number, piece in enumerate(pieces):
        own = np.flatnonzero(samples.pieces == number)
        metallic[own] = piece.finishes_at(uv[own])[:, 1]
        if piece.material_number in paint_maps:
            texels = texels_at(paint_maps[piece.material_number], uv[own])
            paints[own], shares[own] = texels[:, 0], texels[:, 2]
    weights = np.column_stack([samples.areas, exposure(samples), _pictured(samples)])
    points = _Points(colors, paints, shares, labels.astype(int) - 1, weights, analysis.links)
    found, heights = _measured(points, len(values["swaps"])), samples.positions[:, 2]
    heights = (heights - heights.min() + samples.cell) / (np.ptp(heights) + samples.cell)
    owners, names = points.owners, [(k.object_name, k.material_name) for k in pieces]
    for k in np.unique(owners[owners >= 0]):
        inside = owners == k
        found.tops[k] = np.quantile(heights[inside], 0.9)
        found.metallic[k] = metallic[inside].mean()
        found.words[k] = _words(names, np.bincount(samples.pieces[inside], minlength=len(pieces)))
    common = _words(names, np.bincount(samples.pieces, minlength=len(pieces)), 0.95)
    words = [[word for word in each if word not in common] for each in found.words]
    size = float(analysis.faces.areas.sum() * analysis.faces.scale**2)
    return found._replace(size=size, words=words)


def _pictured(samples: Samples) -> Array:
    """How many pixels each sample has in coarse pictures from all around, also from below."""
    counts = np.zeros(len(samples.areas))
    for _, pixels, depths in pictures_of(samples):
        counts[least_in_groups(pixels, -depths, int(pixels.max()) + 1)] += 1
    return counts


def _words(
    names: Sequence[tuple[str, str]], counts: Array, least: float = _NAMING_SHARE
) -> list[str]:
    held = Counter[str]()
    for piece in np.flatnonzero(counts).tolist():
        for word in set(telling_words(" ".join(names[piece]))):
            held[word] += counts[piece]
    return sorted(word for word, count in held.items() if count > least * counts.sum())


def of_image(pixels: Pixels, values: Values) -> Coverage:
    """Goes by the maps in `values` where it has them."""
    colors = convert(thinned(pixels, _IMAGE_POINTS), np.uint8)
    grid = np.arange(colors.shape[0] * colors.shape[1]).reshape(colors.shape[:2])
    colors = colors.reshape(-1, 4)
    is_part = np.array([swatch.is_part for swatch in values["swaps"]])
    parts = np.full(len(colors), NOBODY)
    if values["shares"] is None:
        paints, shares = _by_color(values, colors)
    else:
        whole, under = (
            thinned(picture.pixels(), _IMAGE_POINTS).reshape(-1, 4).astype(int)
            for picture in (values["shares"], values["paint_shares"] or values["shares"])
        )
        paints, shares = under[:, 0], under[:, 2]
        parts = np.where(is_part[whole[:, 0]] & (whole[:, 2] > 127), whole[:, 0], parts)
    alpha = colors[:, 3] / 255 if colors[:, 3].any() else np.ones(len(colors))
    first = np.concatenate([grid[:-1].ravel(), grid[:, :-1].ravel()])
    second = np.concatenate([grid[1:].ravel(), grid[:, 1:].ravel()])
    shown = np.minimum(alpha[first], alpha[second]) > 0
    weights, links = np.column_stack([alpha] * 3), (first[shown], second[shown])
    return _measured(_Points(colors, paints, shares, parts, weights, links), len(is_part))


def assumed(swatches: Swatches) -> Coverage:
    """With no surface to measure: each is smaller than the one before, and all touch."""
    count = len(swatches)
    numbers, is_part = np.arange(count), np.array([swatch.is_part for swatch in swatches])
    weights = np.column_stack([1 / (numbers + 1)] * 3)
    colors, parts = to_bytes([k.pick for k in swatches]), np.where(is_part, numbers, NOBODY)
    shares, (first, second) = np.where(is_part, 0, 255), np.triu_indices(count, 1)
    return _measured(_Points(colors, numbers, shares, parts, weights, (first, second)), count)


def _by_color(values: Values, colors: Bytes) -> tuple[Array, Array]:
    """The paint that has most of each color, and its share."""
    if not (sought := sought_colors(values)) or not len(colors):
        return np.zeros(len(colors), int), np.zeros(len(colors), int)
    texels = by_color(sought_picks(sought), color_planes(colors))
    paints = np.array([NOBODY if k.position is None else k.position for k in sought])[texels[:, 0]]
    return paints.clip(0), texels[:, 2] * (paints >= 0)


def _measured(points: _Points, count: int) -> Coverage:
    weights, owners = points.weights / points.weights.sum(axis=0), points.owners + 1
    areas = np.bincount(owners, weights[:, 1], count + 1)[1:]
    pairs = owners[points.links[0]] * (count + 1) + owners[points.links[1]]
    links = np.bincount(pairs, minlength=(count + 1) ** 2).reshape(count + 1, -1)[1:, 1:]
    contacts = (links + links.T) * (1 - np.eye(count))
    words: list[list[str]] = [[] for _ in range(count)]
    probes = _probes(points._replace(weights=weights))
    lab = lab_of(to_planes(points.colors).T)
    counts = np.bincount(owners, minlength=count + 1).clip(1)
    means = np.column_stack([np.bincount(owners, each, count + 1) / counts for each in lab.T])
    grains = np.bincount(owners, np.linalg.norm(lab - means[owners], axis=1), count + 1) / counts
    return Coverage(
        1.0, areas, contacts, grains[1:], np.ones(count), np.zeros(count), words, probes
    )


def _probes(points: _Points) -> Probes:
    """Evenly spaced along the points, sorted by swatch and lightness, so that each has its due."""
    order = np.lexsort((points.colors[:, :3].sum(axis=1), points.paints, points.parts))
    density = points.weights.mean(axis=1)
    places = np.searchsorted(np.cumsum(density[order]), (np.arange(PROBES) + 0.5) / PROBES)
    chosen, counts = np.unique(order[places], return_counts=True)
    weights = points.weights[chosen] * (counts / density[chosen] / PROBES)[:, None]
    owners = points.owners
    for missed in np.setdiff1d(owners[(owners >= 0) & (density > 0)], owners[chosen]):
        inside = order[(owners[order] == missed) & (density[order] > 0)]
        chosen = np.append(chosen, inside[len(inside) // 2])
        weights = np.vstack([weights, points.weights[inside].sum(axis=0)])
    colors, paints, shares, parts = (each[chosen] for each in points[:4])
    return Probes(colors, paints, shares, parts, weights)
