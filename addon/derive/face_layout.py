"""Finds room on one texture for faces that share texels but must look different.

Faces come in numbered groups, such as a model's parts. A group keeps its texels wherever it has
them to itself, or looks the same there as the group that has them. Elsewhere its patch is copied.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .. import limits
from ..color.islands import uv_areas
from ..color.triangles import covered, surface_points
from ..graphs import components
from ..parts.arrays import Flags, Floats, Ints
from .texel_copies import Size, TexelCopies, in_texels

# For texels (n, 2), as x and y from the bottom left, and two groups at each: whether those differ.
Differ = Callable[[Ints, Ints, Ints], Flags]
NOBODY = -1
_FINE_SIDE = 256  # Up to this side, a cell is a texel.
_CELLS = 128  # Along a longer side.
_MOST_GROWTH = 8  # Of a texture that is larger than `_FINE_SIDE` squared.
_POINTS = 1 << 16  # At which looks are compared, besides a few on each triangle.
_SLACK = 1e-4  # How far UVs may stray over the texture's border.
_NUDGE = 1e-3  # In texels.
# Weights of a triangle's corners: its middle, and just inside each corner.
_PROBES = np.vstack([np.full(3, 1 / 3), np.eye(3) * 0.91 + 0.03])


class GroupedFaces(NamedTuple):
    uv: Floats  # (n, 3, 2), for each triangle.
    faces: Ints  # The face that each triangle is a piece of, numbered from 0.
    groups: Ints  # Of each triangle. Group 0 is never moved.

    def only(self, chosen: Flags) -> "GroupedFaces":
        return GroupedFaces(self.uv[chosen], self.faces[chosen], self.groups[chosen])


class FaceLayout(NamedTuple):
    copies: TexelCopies
    groups: Ints  # The group whose look each cell of `copies` has.
    # For each face, or None if all keep their UVs. New UVs are (old + offset) / growth.
    offsets: Floats | None


class _Patch(NamedTuple):
    """Faces of one group that lie together, and so move together."""

    group: int
    faces: Ints
    corner: Ints  # The column and row of `cells[0, 0]`.
    cells: Flags


def face_layout(
    given: GroupedFaces,
    size: Size,
    differ: Differ,
    repeats: bool = True,
    crisp: bool = False,
    may_grow: bool = True,
) -> FaceLayout | None:
    """None where copies cannot do it, as for a face over which the texture repeats many times.

    `crisp` says that the texture is read without filtering, so that copies can do without a margin.
    """
    if not repeats and (given.uv.min() < -_SLACK or given.uv.max() > 1 + _SLACK):
        return None
    columns, rows = (side if side <= _FINE_SIDE else _CELLS for side in size)
    grid, tiles = (columns, rows), _tiles(given, repeats)
    faces = given._replace(uv=given.uv - tiles[given.faces, None])
    if not repeats:
        faces = faces._replace(uv=faces.uv.clip(0, 1 - 1e-7))
    owners = _owners(faces, grid)
    clashing = _clashing(faces, owners, size, differ)
    fits = ~np.isin(faces.faces, faces.faces[faces.uv.max(axis=(1, 2)) >= 2])
    if (clashing & ~fits).any():
        return None
    found = _patches(faces.only(fits), clashing[fits], grid)
    patches = sorted(found, key=lambda patch: -patch.cells.sum())
    moves = np.isin(faces.faces, np.concatenate([[NOBODY], *(each.faces for each in patches)]))
    crisp = crisp or _on_centers(faces.uv, size)
    for growth, margin in _attempts(size, grid, crisp, may_grow) if patches else [((1, 1), 2)]:
        groups = _kept(faces.only(~moves), owners, growth, margin)
        copies = TexelCopies(np.zeros((*groups.shape, 2), np.int16), growth, repeats)
        if (shifts := _packed(patches, margin, groups, copies.shifts)) is not None:
            offsets = -tiles
            for patch, shift in zip(patches, shifts, strict=True):
                offsets[patch.faces] += in_texels(shift, grid, size) / size
            # A UV point on the very edge of a texel must not flicker between two.
            points = moves & (np.ptp(faces.uv, axis=1) == 0).all(axis=1)
            on_edge = faces.uv[points, 0] * size % 1 < _NUDGE
            offsets[faces.faces[points]] += on_edge * _NUDGE / size
            return FaceLayout(copies, groups.clip(0), offsets if patches else None)
    return None


def _tiles(faces: GroupedFaces, repeats: bool) -> Floats:
    """The repeat of the texture in which each face begins."""
    least = np.full((faces.faces.max() + 1, 2), np.inf)
    np.minimum.at(least, faces.faces, faces.uv.min(axis=1))
    return np.asarray(np.floor(np.where(np.isfinite(least), least, 0)) * repeats)


def _cover(uv: Floats, grid: Size, tiles: Size = (1, 1)) -> Flags:
    """The cells under triangles, on so many repeats of the texture, the bottom row first."""
    columns, rows = np.multiply(grid, tiles).tolist()
    if not len(uv):
        return np.zeros((rows, columns), bool)
    return covered(uv / tiles, columns, rows)[::-1]


def _owners(faces: GroupedFaces, grid: Size) -> Ints:
    """The group that keeps each cell: group 0, or else the one that would need the largest copy."""
    covers = {k: _cover(faces.uv[faces.groups == k], grid) for k in np.unique(faces.groups)}
    owners = np.full(grid[::-1], NOBODY)
    for group in sorted(covers, key=lambda k: (k == 0, covers[k].sum(), -k)):
        owners[covers[group]] = group
    return owners


def _clashing(faces: GroupedFaces, owners: Ints, size: Size, differ: Differ) -> Flags:
    """The triangles that would look wrong where they lie."""
    clashing, numbered = np.zeros(len(faces.uv), bool), np.flatnonzero(faces.groups)
    if not len(numbered):
        return clashing
    # Each point carries its triangle's number as a third coordinate.
    corners = np.dstack([faces.uv[numbered], numbered[:, None].repeat(3, axis=1)])
    areas = uv_areas(faces.uv[numbered])
    count = int(min(areas.sum() * size[0] * size[1] * 4 + 1, _POINTS))
    points = np.vstack([(_PROBES @ corners).reshape(-1, 3), surface_points(corners, areas, count)])
    triangles, places = np.rint(points[:, 2]).astype(np.intp), points[:, :2] % 1
    column, row = (places * owners.shape[::-1]).astype(np.intp).T
    own, other = faces.groups[triangles], owners[row % len(owners), column % owners.shape[1]]
    shared = (other != own) & (other != NOBODY)
    if shared.any():
        x, y = ((places[shared] * size).astype(np.intp) % size).T
        cases, count = (x, y, own[shared], other[shared]), int(faces.groups.max()) + 1
        shape = (*size, count, count)
        keys, which = np.unique(np.ravel_multi_index(cases, shape), return_inverse=True)
        x, y, own, other = np.unravel_index(keys, shape)
        clashing[triangles[shared][differ(np.column_stack([x, y]), own, other)[which]]] = True
    return clashing


def _patches(faces: GroupedFaces, clashing: Flags, grid: Size) -> Iterator[_Patch]:
    """Those with a clash. They are found on 2 × 2 repeats, so that none is cut by a border."""
    for group in np.unique(faces.groups[clashing]).tolist():
        chosen = faces.groups == group
        own = faces.only(chosen)
        cells = _cover(own.uv, grid, (2, 2))
        labels = _connected(_widened(cells, 1))[1:-1, 1:-1]
        column, row = (own.uv.mean(axis=1) * grid).astype(np.intp).T
        found = labels[row, column]
        for label in np.unique(found[clashing[chosen]]):
            rows, columns = np.nonzero(cells & (labels == label))
            corner = np.array([columns.min(), rows.min()])
            inside = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), bool)
            inside[rows - corner[1], columns - corner[0]] = True
            yield _Patch(group, np.unique(own.faces[found == label]), corner, inside)


def _connected(cells: Flags) -> Ints:
    """A number for each cell, the same for chosen cells that are joined by their sides."""
    index = np.arange(cells.size).reshape(cells.shape)
    beside, above = index[:, :-1][cells[:, :-1] & cells[:, 1:]], index[:-1][cells[:-1] & cells[1:]]
    ends = np.append(beside, above), np.append(beside + 1, above + cells.shape[1])
    return components(cells.size, *ends).reshape(cells.shape)


def _spread(groups: Ints, steps: int) -> Ints:
    """Cells that are nobody's take a neighbor's group, on a texture that repeats."""
    for axis in (0, 1) * steps:
        for beside in (np.roll(groups, 1, axis), np.roll(groups, -1, axis)):
            groups = np.where(groups == NOBODY, beside, groups)
    return groups


def _widened(cells: Flags, margin: int) -> Flags:
    """On a grid that is larger by the margin all round."""
    return np.asarray(_spread(np.where(np.pad(cells, margin), 0, NOBODY), margin) == 0)


def _on_centers(uv: Floats, size: Size) -> bool:
    """Whether each triangle shows just the center of a texel, where filtering changes nothing."""
    return bool(abs(uv * size - np.floor(uv[:, :1] * size) - 0.5).max() < 2e-3)


def _attempts(size: Size, grid: Size, crisp: bool, may_grow: bool) -> Iterator[tuple[Size, int]]:
    """Each growth and margin to try, the best first. A narrow margin is better than much growth."""
    # A cell of a large texture is many texels wide.
    margins = [2] * (grid[0] == size[0] or grid[1] == size[1]) + [1] + [0] * crisp
    wider_first = 1 if size[0] <= size[1] else -1
    doubled = [(2, 1), (1, 2)][::wider_first] if may_grow else []
    fitting = [growth for growth in [(1, 1), *doubled] if _is_allowed(size, growth)]
    yield from ((growth, margin) for margin in margins for growth in fitting)
    across, up = (doubled or [(1, 1)])[0]
    while may_grow:
        across, up = (across * 2, up) if across * size[0] <= up * size[1] else (across, up * 2)
        if not _is_allowed(size, (across, up)):
            return
        yield (across, up), margins[-1]


def _is_allowed(size: Size, growth: Size) -> bool:
    width, height = size[0] * growth[0], size[1] * growth[1]
    most = min(max(size[0] * size[1], _FINE_SIDE**2) * _MOST_GROWTH, limits.IMAGE_TEXELS)
    return width * height <= most and max(width, height) <= limits.IMAGE_SIDE


def _kept(staying: GroupedFaces, owners: Ints, growth: Size, margin: int) -> Ints:
    """The group of each cell of the grown texture that the faces which stay still need."""
    used = _cover(staying.uv, (owners.shape[1], owners.shape[0]), growth)
    return _spread(np.where(used, np.tile(owners.clip(0), growth[::-1]), NOBODY), margin)


def _packed(patches: list[_Patch], margin: int, groups: Ints, shifts: Ints) -> list[Ints] | None:
    """How far each patch moves, or None if they do not fit. Fills in `groups` and `shifts`."""
    shapes = [_widened(patch.cells, margin) for patch in patches]
    if sum(shape.sum() for shape in shapes) > (groups == NOBODY).sum():
        return None
    moves = []
    for patch, shape in zip(patches, shapes, strict=True):
        if (place := _first_fit(groups != NOBODY, shape)) is None:
            return None
        moves.append(np.add(place, margin) - patch.corner)
        rows, columns = np.nonzero(shape)
        cells = rows + place[1], columns + place[0]
        groups[cells], shifts[cells] = patch.group, moves[-1]
    return moves


def _first_fit(taken: Flags, shape: Flags) -> tuple[int, int] | None:
    """The lowest column and row at which the shape covers nothing that is taken."""
    height, width = np.subtract(taken.shape, shape.shape) + 1
    if min(height, width) < 1:
        return None
    before = np.pad(taken.cumsum(axis=1, dtype=np.int16), ((0, 0), (1, 0)))
    rows, edges = np.nonzero(np.diff(shape, axis=1, prepend=False, append=False))
    blocked = np.zeros((height, width), bool)
    for row, start, end in zip(rows[::2], edges[::2], edges[1::2], strict=True):  # Its runs.
        band = before[row : row + height]
        blocked |= band[:, end : end + width] != band[:, start : start + width]
    row, column = divmod(int(blocked.argmin()), width)
    return None if blocked[row, column] else (column, row)
