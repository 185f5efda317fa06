"""Cuts the surface into samples of about equal size, and links those that touch.

A sample is what one UV island has inside one cell of a grid in space. So there are about as many
on ten triangles as on a million, and none lies across a seam.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ..color.spaces import to_oklab
from ..color.triangles import even_weights
from ..errors import ColorwayError
from . import tuning
from .arrays import (
    Floats,
    Ints,
    expanded,
    index_in,
    least_in_groups,
    lengths,
    means,
    renumbered,
    rows_at,
)
from .mesh import ModelFaces
from .model import Model, blended

_CLEAR = 0.03  # With less alpha, a point is a hole.
_MOST_SPECKS = 20_000  # If more islands than these are smaller than a cell, they share samples.
_BITS = 12  # For each axis in a cell's key.
_STEPS = [(x << 2 * _BITS) + (y << _BITS) + z for x, y, z in product((-1, 0, 1), repeat=3)]
_MOST_IN_CELL = 4  # Samples of other islands that one is linked to, in each cell.
_HAZE = 0.002  # Takes the steep end off OKLab's cube root.
_TWIN_CELLS = 160
_MOST_TWINS = 24  # More samples on one spot of a texture are on a palette, and no copies.
_VIEW_CELLS = 2.0


class Spots(NamedTuple):
    """Points all over the surface, at least one on each face. Samples are their means."""

    faces: Ints
    samples: Ints
    areas: Floats
    positions: Floats
    uv: Floats
    colors: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    cell: float  # The side of a cell, where the model's longest side is 1.
    face_islands: Ints
    keys: Ints  # Sorted: by island, then by cell.
    spots: Spots
    middles: Ints  # The spot that is most typical of each sample.
    pieces: Ints
    shells: Ints
    areas: Floats  # They add up to 1.
    positions: Floats
    normals: Floats
    colors: Floats  # Linear.
    gain: float  # Above 1 on a drab model, where smaller differences mean something.
    looks: Floats  # What `looks_of` gives, times `gain`.
    variances: Floats  # Of the looks inside each sample.

    @property
    def islands(self) -> Ints:
        return self.keys >> 3 * _BITS

    def at(self, faces: Ints, positions: Floats) -> Ints:
        """The sample at points on faces, or -1 in a hole."""
        keys = _keys(self.face_islands[faces], positions, self.cell)
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))  # Points in a row mostly share a cell.
        keys, counts = keys[firsts], np.diff(firsts, append=len(keys))
        found = index_in(self.keys, keys)
        # A cell that the surface barely cuts may have no spot in it.
        missed = np.flatnonzero(found < 0)
        for step in (1, -1, 1 << _BITS, -1 << _BITS, 1 << 2 * _BITS, -1 << 2 * _BITS):
            found[missed] = index_in(self.keys, keys[missed] + step)
            missed = missed[found[missed] < 0]
        return found.repeat(counts)


def looks_of(colors: Floats, finishes: Floats) -> Floats:
    """Lightness, two of tint, roughness and metallic, scaled so that like steps count alike."""
    lab = to_oklab.on(colors[:, :3] + np.float32(_HAZE))
    tint = lab[:, 1:] / ((lab[:, :1] + tuning.DARK) * tuning.TINT)
    finish = finishes / (tuning.ROUGHNESS, tuning.METALLIC)
    return np.column_stack([lab[:, 0] / tuning.LIGHTNESS, tint, finish]).astype(np.float32)


def samples_of(model: Model, faces: ModelFaces) -> Samples:
    cell = max(float(np.sqrt(faces.areas.sum() / tuning.CELLS)), 2 / (1 << _BITS))
    if model.is_image:  # Whole pixels, so that small art is taken pixel by pixel.
        cell = max(np.ceil(cell * faces.scale - 0.4), np.ceil(faces.scale / 2048)) / faces.scale
    islands = _islands(faces, cell)
    on, areas, positions, uv, colors, looks = _scattered(model, faces, cell)
    keys, owners = np.unique(_keys(islands[on], positions, cell), return_inverse=True)

    def mean(rows: Floats) -> Floats:
        return means(owners, rows, areas, len(keys))

    spread = np.sqrt(areas @ lengths(looks - areas @ looks) ** 2)
    gain = float(np.clip(tuning.USUAL_SPREAD / (spread + 1e-6), 1, tuning.MOST_GAIN))
    looks *= gain
    look, centers = mean(looks), mean(positions)
    offsets = looks - look.astype(np.float32).take(owners, axis=0)
    oddness = lengths(offsets) + lengths(positions - centers[owners]) / cell
    middles = least_in_groups(owners, oddness, len(keys))
    return Samples(
        cell=cell,
        face_islands=islands,
        keys=keys,
        spots=Spots(on, owners, areas, positions, uv, colors),
        middles=middles,
        pieces=faces.pieces_of(on[middles]),
        shells=faces.shells[on[middles]],
        areas=np.bincount(owners, areas),
        positions=centers,
        normals=mean(rows_at(faces.normals, on)),
        colors=mean(colors),
        gain=gain,
        looks=look,
        variances=mean(offsets**2),
    )


def links_of(samples: Samples) -> tuple[Ints, Ints]:
    """Pairs of samples that touch, on one island or not."""
    pairs = []
    for step, offset in zip(_STEPS, product((-1, 0, 1), repeat=3), strict=True):
        if step > 0 and 0 in offset:
            found = index_in(samples.keys, samples.keys + step)
            pairs.append(np.stack([np.flatnonzero(found >= 0), found[found >= 0]]))
    cells, islands = samples.keys & (1 << 3 * _BITS) - 1, samples.islands
    order = np.argsort(cells, kind="stable")
    cells = cells[order]
    for step in (0, 1, 1 << _BITS, 1 << 2 * _BITS):
        start = np.searchsorted(cells, cells + step) if step else np.arange(len(cells)) + 1
        counts = np.searchsorted(cells, cells + step, "right") - start
        one, nth = expanded(counts.clip(max=_MOST_IN_CELL))
        one, other = order[one], order[start[one] + nth]
        close = lengths(samples.positions[one] - samples.positions[other]) < 1.2 * samples.cell
        pairs.append(np.stack([one, other])[:, close & (islands[one] != islands[other])])
    first, second = np.concatenate(pairs, axis=1)
    return first, second


def twins_of(model: Model, samples: Samples) -> tuple[Ints, Ints]:
    """Pairs of samples that lie apart but show the same texels, as on mirrored UVs."""
    chosen, cells = texture_cells(model, samples, _TWIN_CELLS)
    materials = np.array([piece.material_number for piece in model.pieces])[samples.pieces[chosen]]
    keys = materials * _TWIN_CELLS**2 + cells
    _, firsts, groups, counts = np.unique(keys, True, True, True)
    one, other = chosen, chosen[firsts[groups]]
    kept = lengths(samples.positions[one] - samples.positions[other]) > 6 * samples.cell
    kept &= (counts[groups] <= _MOST_TWINS) & (
        lengths(samples.looks[one] - samples.looks[other]) < 0.5
    )
    return one[kept], other[kept]


def texture_cells(model: Model, samples: Samples, side: int) -> tuple[Ints, Ints]:
    """The samples that show a texture, and their cells in a grid on it."""
    textured = np.array([p.uv is not None and p.texture is not None for p in model.pieces])
    chosen = np.flatnonzero(textured[samples.pieces])
    x, y = np.floor(samples.spots.uv[samples.middles[chosen]] * side).astype(np.int64).T % side
    return chosen, y * side + x


def pictures_of(samples: Samples) -> Iterator[tuple[Floats, Ints, Floats]]:
    """Coarse views from all around: the way to the viewer, and each sample's pixel and nearness."""
    views = np.array([each for each in product((-1, 0, 1), repeat=3) if each.count(0) in (0, 2)])
    size = samples.cell * _VIEW_CELLS
    for view in views / lengths(views.astype(float))[:, None]:
        across = np.linalg.svd(view[None])[2][1:]
        x, y = np.floor(across @ samples.positions.T / size).astype(np.int64)
        yield view, renumbered((x << 32) + y), samples.positions @ view


def exposure(samples: Samples) -> Floats:
    """How much of each sample shows from outside. A lining is large, but hardly seen."""
    seen = np.zeros(len(samples.keys))
    size = samples.cell * _VIEW_CELLS
    for view, pixels, depths in pictures_of(samples):
        front = np.full(pixels.max() + 1, -np.inf)
        np.maximum.at(front, pixels, depths)
        seen += (depths > front[pixels] - size) * (0.3 if view[2] < 0 else 1)
    return np.asarray(samples.areas * (0.03 + np.minimum(seen / 2.5, 1)))


def _keys(islands: Ints, positions: Floats, cell: float) -> Ints:
    x, y, z = (np.maximum(positions, 0) / np.float32(cell)).astype(np.int64).T + 1
    return np.asarray(islands.astype(np.int64) << 3 * _BITS | x << 2 * _BITS | y << _BITS | z)


def _islands(faces: ModelFaces, cell: float) -> Ints:
    is_speck = np.bincount(faces.islands, faces.areas) < cell**2
    if is_speck.sum() <= _MOST_SPECKS:
        return faces.islands
    pieces = faces.pieces_of(np.arange(len(faces.areas)))
    return np.where(is_speck[faces.islands], len(is_speck) + pieces, faces.islands)


def _scattered(
    model: Model, faces: ModelFaces, cell: float
) -> tuple[Ints, Floats, Floats, Floats, Floats, Floats]:
    """The spots' faces, areas, positions, UVs, colors and looks."""
    counts = np.ceil(faces.areas * (tuning.POINTS_PER_CELL / cell**2)).astype(np.int64)
    on, nth = expanded(counts)
    weights = _even_weights(nth)
    uv, colors, finishes = (np.empty((len(on), width), np.float32) for width in (2, 4, 2))
    ends = np.searchsorted(on, faces.starts)
    for k, piece in enumerate(model.pieces):
        rows = slice(ends[k], ends[k + 1])
        own = on[rows] - faces.starts[k]
        uv[rows] = piece.uv_at(own, weights[rows])
        colors[rows] = piece.colors_at(own, weights[rows], uv[rows])
        finishes[rows] = piece.finishes_at(uv[rows])
    solid = colors[:, 3] > _CLEAR
    if not solid.any():
        raise ColorwayError("There are no parts to find: everything is transparent")
    if not solid.all():
        on, weights = on[solid], weights[solid]
        uv, colors, finishes = uv[solid], colors[solid], finishes[solid]
    areas = (faces.areas[on] / counts[on]).astype(np.float32)
    positions = blended(faces.corners.take(on, axis=0), weights)
    return on, areas / areas.sum(), positions, uv, colors[:, :3], looks_of(colors, finishes)


def _even_weights(nth: Ints) -> Floats:
    """Corner weights that start in a triangle's middle and then fill it evenly, with no seed."""
    a, b = even_weights(np.arange(nth.max() + 1), 1 / 3)
    return np.asarray(np.column_stack([1 - a - b, a, b]).astype(np.float32).take(nth, axis=0))
