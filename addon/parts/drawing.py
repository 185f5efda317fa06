"""Draws a material's faces on its texture, to learn which sample each block of texels shows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..color.islands import grown, nearest_used, uv_areas
from ..color.triangles import lowest_first, runs
from ..parallel import each, in_parts
from .analysis import Analysis
from .arrays import Flags, Floats, Ints, dots, lengths, ranges, rows_at
from .model import blended

MARGIN = 4  # In texels, around islands.

# Places are drawn on a grid of square blocks of texels. These many are enough for any texture,
_BLOCKS = 1 << 20
_WIDEST_BLOCK = 4  # except that wider ones would bridge the gaps between islands.
_MOST_DRAWN = 5 << 20  # Where UVs are stacked or repeat, blocks are wider, to keep within this.
_MOST_REPEATS = 256  # A face that spans more is not drawn.
_AT_ONCE = 1 << 16


class Drawing:
    """A row for each block that a face covers. Of two rows for one block, the later counts more.

    No click changes it, so it is made once.
    """

    def __init__(self, analysis: Analysis, faces: Ints, uv: Floats, size: tuple[int, int]) -> None:
        """Draws `faces` on a texture of this width and height."""
        self._mesh, self._samples, self._size = analysis.faces, analysis.samples, size
        usable = (_spans(uv) < _MOST_REPEATS).all(axis=1) & (analysis.face_samples[faces] >= 0)
        faces, uv = faces[usable], uv[usable]
        self.block = _block_side(uv, size)  # In texels.
        self.shape = -(-size[1] // self.block), -(-size[0] // self.block)
        corners, is_thin, work = _on_blocks(uv, size, self.block)
        order = np.argsort(self._mesh.islands[faces] + ~is_thin * (1 << 40), kind="stable")
        self.faces, self._is_thin = faces[order], is_thin[order]

        def draw(some: Ints) -> tuple[Ints, Ints, Ints]:
            return _covered(corners[some], 0.5 if is_thin[some[0]] else 0.0)

        kinds = np.split(order, [int(is_thin.sum())])
        drawn = each(draw, [some for kind in kinds for some in _batches(kind, work[kind])])
        self._corners = corners.astype(np.float32)[order]
        # Rows are in the order of `faces`, each of which has `counts` of them.
        none = (np.zeros(0, np.int32),) * 3
        self.counts, self._x, self._y = map(np.concatenate, zip(none, *drawn, strict=True))
        self._starts = np.cumsum(self.counts) - self.counts
        self.first_wide = int(self.counts[self._is_thin].sum())  # Thin faces' rows come before it.
        self.blocks = self._numbered(self._x, self._y)  # Row by row, from the top left.
        self.row_faces = np.arange(len(faces), dtype=np.int32).repeat(self.counts)  # In `faces`.
        self.positions = np.zeros((len(self.blocks), 3), np.float32)  # Known after `samples_on`.
        self._under = np.zeros(len(self.blocks), np.int32)
        self._is_placed = np.zeros(len(self.faces), bool)

    def _numbered(self, x: Ints, y: Ints) -> Ints:
        (width, height), block = self._size, self.block
        if x.max(initial=0) * block >= width or y.max(initial=0) * block >= height:
            # By texels, since the last block of a row may be narrower.
            x, y = x * block % width // block, y * block % height // block
        return y * self.shape[1] + x

    def _rows_of(self, chosen: Ints) -> tuple[Ints, Ints]:
        counts = self.counts[chosen]
        return chosen.repeat(counts), ranges(self._starts[chosen], counts)

    def samples_on(self, marked: Flags) -> tuple[Ints, Ints]:
        """The rows of the model's faces that are marked, and the sample that each shows, or -1.

        This is slow, so it is done only for the faces that need it, and once for each.
        """
        marked = marked[self.faces]
        which, rows = self._rows_of(np.flatnonzero(marked & ~self._is_placed))

        def place(some: slice) -> None:
            at, on = rows[some], self.faces.take(which[some])
            corners = rows_at(self._corners, which[some])
            points = np.array([self._x.take(at), self._y.take(at)], np.float32).T + 0.5
            thin = int(np.searchsorted(at, self.first_wide))
            along = _weights_along(corners[:thin], points[:thin])
            weights = np.hstack([along.T, _weights_inside(corners[thin:], points[thin:]).T]).T
            positions = blended(rows_at(self._mesh.corners, on), weights)
            self.positions[at], self._under[at] = positions, self._samples.at(on, positions)

        in_parts(place, len(rows), _AT_ONCE // 2)
        self._is_placed |= marked
        rows = self._rows_of(np.flatnonzero(marked))[1]
        return rows, self._under[rows]

    @cached_property
    def owners(self) -> Ints:
        """The last row of each block, or -1."""
        owners = np.full(self.shape[0] * self.shape[1], -1, np.int32)
        np.maximum.at(owners, self.blocks, np.arange(len(self.blocks), dtype=np.int32))
        return owners

    @cached_property
    def stacked(self) -> Ints:
        """The rows that share their block with another."""
        is_shared = np.zeros(len(self.owners), bool)
        is_shared[self.blocks[self.owners.take(self.blocks) != np.arange(len(self.blocks))]] = True
        return np.flatnonzero(is_shared.take(self.blocks))

    @cached_property
    def margin(self) -> tuple[Ints, Ints]:
        """The empty blocks just outside the islands, and for each a block inside that is near."""
        used = (self.owners >= 0).reshape(self.shape)
        outside = np.flatnonzero(grown(used, ~used, -(-MARGIN // self.block)) & ~used)
        return outside, nearest_used(used).ravel()[outside] if len(outside) else outside


def _spans(corners: Floats) -> Floats:
    a, b, c = corners.transpose(1, 0, 2)
    return np.asarray(np.maximum(np.maximum(a, b), c) - np.minimum(np.minimum(a, b), c))


def _on_blocks(uv: Floats, size: tuple[int, int], block: int) -> tuple[Floats, Flags, Ints]:
    """The faces' corners in blocks, which of them are thin, and about how many rows each makes."""
    corners, is_thin, work = np.empty(uv.shape), np.empty(len(uv), bool), np.empty(len(uv), int)

    def measure(some: slice) -> None:
        own = np.ascontiguousarray(uv[some].transpose(1, 2, 0)) * [[1.0], [-1.0]]
        own = (own - np.floor(own.min(axis=0) + 1e-6)) * np.array(size)[:, None]
        # A corner on a texel's edge must not claim the texel beyond it.
        own = ((own + np.sign(own.mean(axis=0) - own) * 1e-3) / block).transpose(2, 0, 1)
        longest, areas = lengths(own - np.roll(own, 1, axis=1)).max(axis=1), uv_areas(own)
        corners[some], is_thin[some] = own, 2 * areas <= longest
        work[some] = areas + 2 * longest + 2

    in_parts(measure, len(uv), _AT_ONCE)
    return corners, is_thin, work


def _block_side(uv: Floats, size: tuple[int, int]) -> int:
    texels = size[0] * size[1]
    usual = min(np.sqrt(texels / _BLOCKS), _WIDEST_BLOCK)
    spans = float(np.maximum(*(_spans(uv) * size).T).sum())
    areas = uv_areas(uv).sum(dtype=np.float64)
    crowded = max(np.sqrt(areas * texels / _MOST_DRAWN), spans / _MOST_DRAWN)
    return int(np.ceil(max(usual, crowded, 1) - 0.05))


def _batches(chosen: Ints, work: Ints) -> Iterator[Ints]:
    if len(chosen):
        yield from np.split(chosen, np.flatnonzero(np.diff(np.cumsum(work) // (2 * _AT_ONCE))) + 1)


def _covered(corners: Floats, reach: float) -> tuple[Ints, Ints, Ints]:
    """How many blocks have their center within reach of each triangle; their columns and rows."""
    triangle, row, left, right = runs(lowest_first(corners), reach)
    widths = np.maximum(right - left, 0)
    counts = np.bincount(triangle, widths, len(corners)).astype(np.intp)
    return counts, ranges(left.astype(np.int32), widths), row.astype(np.int32).repeat(widths)


def _weights_inside(corners: Floats, points: Floats) -> Floats:
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    (x, y), area = (points - corners[:, 0]).T, ax * by - ay * bx
    second, third = (x * by - y * bx) / area, (y * ax - x * ay) / area
    return np.array([1 - second - third, second, third]).T


def _weights_along(corners: Floats, points: Floats) -> Floats:
    """For triangles that are lines or points: by nearness to each corner."""
    offsets = np.subtract(corners, points[:, None], order="C")
    weights = 1 / np.sqrt(dots(offsets, offsets) + 1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
