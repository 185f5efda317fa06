"""The triangles of all pieces in one list, and how they hang together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import ColorwayError
from ..graphs import components
from .arrays import Floats, Ints, dots, lengths, renumbered
from .model import Model, ModelPiece

_WELD_STEPS = 1 << 17  # Along the model's longest side.
_SAME_UV = 1e-4
_SAME_COLOR = 0.01


@dataclass(frozen=True, eq=False)
class ModelFaces:
    """A row for each triangle. Lengths are in units of the model's longest side."""

    origin: Floats
    scale: float
    starts: Ints  # Each piece's first row, and the end.
    corners: Floats
    normals: Floats
    areas: Floats
    shells: Ints  # Loose pieces: faces joined by edges.
    islands: Ints  # Faces joined by edges at which neither UVs nor vertex colors jump.

    @cached_property
    def _boxes(self) -> tuple[Floats, Floats]:
        a, b, c = self.corners.transpose(1, 2, 0)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        return np.ascontiguousarray(low), np.ascontiguousarray(high)

    def pieces_of(self, faces: Ints) -> Ints:
        return np.searchsorted(self.starts, faces, "right") - 1

    def nearest(self, point: Floats, reach: float) -> tuple[int, Floats] | None:
        """The nearest face within reach, and the weights of its corners at its nearest point."""
        low, high = self._boxes
        near = np.flatnonzero((low[0] <= point[0] + reach) & (high[0] >= point[0] - reach))
        for axis in (1, 2):
            inside = (low[axis, near] <= point[axis] + reach) & (self.areas[near] > 0)
            near = near[inside & (high[axis, near] >= point[axis] - reach)]
        if not len(near):
            return None
        corners = self.corners[near] - point.astype(np.float64)
        options = _nearest_weights(corners)
        gaps = lengths(np.einsum("onc,ncx->onx", options, corners))
        option, face = np.unravel_index(gaps.argmin(), gaps.shape)
        return (int(near[face]), options[option, face]) if gaps.min() <= reach else None


def faces_of(model: Model) -> ModelFaces:
    pieces = [piece for piece in model.pieces if len(piece.triangles)]
    if not pieces:
        raise ColorwayError("There are no faces to find parts on")
    used = [piece.positions[np.bincount(piece.triangles.ravel()).nonzero()[0]] for piece in pieces]
    origin = np.min([each.min(axis=0) for each in used], axis=0).astype(np.float64)
    scale = float((np.max([each.max(axis=0) for each in used], axis=0) - origin).max())
    if not np.isfinite(scale):
        raise ColorwayError("The mesh has a vertex whose position is not a number")
    corners, shells, islands, count = [], [], [], 0
    for piece in pieces:
        positions = ((piece.positions - origin) / (scale or 1)).astype(np.float32)
        corners.append(positions[piece.triangles])
        shell, island = _connected(piece, positions)
        shells.append(shell + count)
        islands.append(island + count)
        count += int(island.max()) + 1
    whole = np.concatenate(corners)
    normals = np.cross(whole[:, 1] - whole[:, 0], whole[:, 2] - whole[:, 0])
    areas = lengths(normals) / 2
    if not areas.any():
        raise ColorwayError("The mesh's faces have no area to find parts on")
    normals /= np.maximum(2 * areas[:, None], 1e-30)
    starts = np.cumsum([0, *(len(piece.triangles) for piece in model.pieces)])
    numbers = np.concatenate(shells), np.concatenate(islands)
    return ModelFaces(origin, scale, starts, whole, normals, areas, *numbers)


def _connected(piece: ModelPiece, positions: Floats) -> tuple[Ints, Ints]:
    """Each triangle's shell and island."""
    x, y, z = np.round(positions.clip(0, 1) * _WELD_STEPS).astype(np.int64).T
    welded = renumbered(x << 40 | y << 20 | z)[piece.triangles].ravel()
    start = np.arange(len(welded), dtype=np.int32)
    end = np.roll(start.reshape(-1, 3), -1, axis=1).ravel()
    flipped = welded > welded[end]
    low, high = np.where(flipped, end, start), np.where(flipped, start, end)
    keys = welded[low] * len(positions) + welded[high]
    order = np.argsort(keys, kind="stable")
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = order[shared], order[shared + 1]
    smooth = np.ones(len(one), bool)
    for values, limit in ((piece.uv, _SAME_UV), (piece.vertex_colors, _SAME_COLOR)):
        if values is not None:
            rows = values.reshape(len(welded), -1)
            for corner in (low, high):
                smooth &= lengths(rows[corner[one]] - rows[corner[other]]) < limit
    islands = components(len(piece.triangles), one[smooth] // 3, other[smooth] // 3)
    seams = islands[one[~smooth] // 3], islands[other[~smooth] // 3]
    return components(int(islands.max()) + 1, *seams)[islands], islands


def _nearest_weights(corners: Floats) -> Floats:
    """For triangles around the origin: its nearest point on each edge, and one inside (4, n, 3)."""
    options = np.zeros((4, len(corners), 3))
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    for k in range(3):
        start, end = corners[:, k], corners[:, (k + 1) % 3]
        along = (dots(start, start - end) / (dots(end - start, end - start) + 1e-30)).clip(0, 1)
        options[k, :, k], options[k, :, (k + 1) % 3] = 1 - along, along
        options[3, :, (k + 2) % 3] = np.maximum(dots(np.cross(start, end), normals), 1e-60)
    options[3] /= options[3].sum(axis=1, keepdims=True)
    return options
