"""Draws a material's faces on its texture, to learn which sample each block of texels shows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..color.islands import uv_areas
from ..color.triangles import _runs, _span
from .analysis import Analysis
from .arrays import Flags, Floats, Ints, dots, expanded, lengths
from .model import blended

# Places are drawn on a grid of square blocks of texels. These many are enough for any texture,
_BLOCKS = 1 << 20
_WIDEST_BLOCK = 4  # except that wider ones would bridge the gaps between islands.
_MOST_DRAWN = 5 << 20  # Where UVs are stacked or repeat, blocks are wider, to keep within this.
_MOST_REPEATS = 256  # A face that spans more is not drawn.
_AT_ONCE = 1 << 18


class Drawn(NamedTuple):
    """A row for each block that a face covers. Of two rows for one block, the later counts more."""

    faces: Ints
    blocks: Ints  # Row by row, from the top left.
    samples: Ints
    positions: Floats  # Only on faces that have an edge on them.

    def only(self, rows: Flags) -> "Drawn":
        return Drawn(self.faces[rows], self.blocks[rows], self.samples[rows], self.positions[rows])


def draw(
    analysis: Analysis, faces: Ints, uv: Floats, has_edge: Flags, size: tuple[int, int]
) -> tuple[Drawn, int]:
    """Draws `faces` on a texture of this width and height. Also gives the side of a block."""
    usable = (np.ptp(uv, axis=1) < _MOST_REPEATS).all(axis=1) & (analysis.face_samples[faces] >= 0)
    faces, uv = faces[usable], uv[usable] * (1, -1)
    uv -= np.floor(uv.min(axis=1, keepdims=True) + 1e-6)
    block = _block_side(uv, size)
    corners = uv * size
    # A corner on a texel's edge must not claim the texel beyond it.
    corners += np.sign(corners.mean(axis=1, keepdims=True) - corners) * 1e-3
    longest = lengths(corners - np.roll(corners, 1, axis=1)).max(axis=1)
    is_thin = 2 * uv_areas(corners) <= longest * block
    work = (uv_areas(corners) / block**2 + 2 * longest / block + 2).astype(np.int64)
    none = np.zeros(0, np.int32)
    rows = [Drawn(none, none, none, np.zeros((0, 3), np.float32))]
    # A face with an edge on it needs the map, while any other can do without.
    for thin, edged in ((True, False), (True, True), (False, False), (False, True)):
        chosen = np.flatnonzero((is_thin == thin) & (has_edge[faces] == edged))
        chosen = chosen[np.argsort(analysis.faces.islands[faces[chosen]], kind="stable")]
        for some in _batches(chosen, work[chosen]):
            rows.append(_drawn(analysis, faces[some], corners[some], size, block, thin, edged))
    return Drawn(*(np.concatenate(column) for column in zip(*rows, strict=True))), block


def _block_side(uv: Floats, size: tuple[int, int]) -> int:
    texels = size[0] * size[1]
    usual = min(np.sqrt(texels / _BLOCKS), _WIDEST_BLOCK)
    spans = float((np.ptp(uv, axis=1) * size).max(axis=1, initial=0).sum())
    crowded = max(np.sqrt(uv_areas(uv).sum() * texels / _MOST_DRAWN), spans / _MOST_DRAWN)
    return int(np.ceil(max(usual, crowded, 1) - 0.05))


def _batches(chosen: Ints, work: Ints) -> Iterator[Ints]:
    if len(chosen):
        yield from np.split(chosen, np.flatnonzero(np.diff(np.cumsum(work) // _AT_ONCE)) + 1)


def _drawn(
    analysis: Analysis,
    faces: Ints,
    corners: Floats,
    size: tuple[int, int],
    block: int,
    thin: bool,
    edged: bool,
) -> Drawn:
    columns, rows = (-(-side // block) for side in size)
    corners = corners / block
    which, x, y = _covered(corners, 0.5 if thin else 0.0)
    on = faces[which]
    samples = analysis.face_samples[on]
    positions: Floats = np.zeros((len(on), 3), np.float32)
    if edged:
        points = np.column_stack([x + 0.5, y + 0.5]).astype(np.float32)
        weigh = _weights_along if thin else _weights_inside
        weights = weigh(corners.astype(np.float32)[which], points)
        positions = blended(analysis.faces.corners[on], weights)
        samples = analysis.samples.at(on, positions)
    # By texels, since the last block of a row may be narrower.
    x, y = x * block % size[0] // block, y * block % size[1] // block
    numbers = (each.astype(np.int32) for each in (on, y % rows * columns + x, samples))
    return Drawn(next(numbers), next(numbers), next(numbers), positions).only(samples >= 0)


def _covered(corners: Floats, reach: float) -> tuple[Ints, Ints, Ints]:
    """The triangle, column and row of every block whose center is within reach of a triangle."""
    corners = np.take_along_axis(corners, corners[..., 1].argsort(axis=1)[..., None], 1) - 0.5
    first, end = _span(corners[:, 0, 1], corners[:, 2, 1], reach)
    row, left, right = _runs(corners, reach)
    run, nth = expanded(np.maximum(right - left, 0))
    return np.repeat(np.arange(len(corners)), end - first)[run], left[run] + nth, row[run]


def _weights_inside(corners: Floats, points: Floats) -> Floats:
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    (x, y), area = (points - corners[:, 0]).T, ax * by - ay * bx
    second, third = (x * by - y * bx) / area, (y * ax - x * ay) / area
    return np.column_stack([1 - second - third, second, third])


def _weights_along(corners: Floats, points: Floats) -> Floats:
    """For triangles that are lines or points: by nearness to each corner."""
    offsets = corners - points[:, None]
    weights = 1 / np.sqrt(dots(offsets, offsets) + 1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
