"""Which texels a UV layout uses, and filling the others."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from .triangles import layer_counts

_GRID = 1024
_LEAST_USED = 0.02  # Of the image. Less would leave the bake too few texels.
_SQUEEZED = 1e-3  # A face with this little of its fair share of the image has no room.


def uv_areas(uv: Array) -> Array:
    (ax, ay), (bx, by) = (uv[:, 1] - uv[:, 0]).T, (uv[:, 2] - uv[:, 0]).T
    return np.asarray(abs(ax * by - ay * bx) / 2)


def holds_a_bake(uv: Array, area: Array) -> bool:
    """Whether every point of these triangles (n, 3, 2) has a place of its own in 0..1."""
    if uv.min() < -1e-4 or uv.max() > 1 + 1e-4:
        return False
    room = uv_areas(uv)
    if not _LEAST_USED <= room.sum() <= 1.001:
        return False
    squeezed = room / room.sum() < area / (area.sum() or 1) * _SQUEEZED
    return bool(area[squeezed].sum() <= area.sum() * 1e-5) and not overlaps(uv)


def overlaps(uv: Array) -> bool:
    counts = layer_counts(uv, _GRID)
    return bool((counts > 1).sum() > (counts > 0).sum() * 2e-5)


def grown(inside: NDArray[np.bool_], room: NDArray[np.bool_], steps: int) -> NDArray[np.bool_]:
    """`inside`, spread by some texels into `room`, on a texture that repeats."""
    for _ in range(steps):
        wider = inside
        for axis in (0, 1):
            wider = wider | np.roll(wider, 1, axis) | np.roll(wider, -1, axis)
        inside = inside | wider & room
    return inside


def _spread(values: Array) -> None:
    """Each texel below 0 takes the value of one of its eight neighbors that is not."""
    for rows in (values, values.T):
        before = rows.copy(order="K")
        np.copyto(rows[1:], before[:-1], where=rows[1:] < 0)
        np.copyto(rows[:-1], before[1:], where=rows[:-1] < 0)


def nearest_used(used: NDArray[np.bool_]) -> Array:
    """For each texel, the flat index of a used one nearby.

    Filling the whole image, and not just a margin, keeps seams clean in every mipmap. Copying, and
    not averaging, keeps indices valid.
    """
    return _filled(np.where(used, np.arange(used.size, dtype=np.int32).reshape(used.shape), -1))


def _filled(index: Array) -> Array:
    """Two texels around each island exactly, and the rest from the same at half the size."""
    if index.min() >= 0 or index.size == 1:
        return index
    for _ in range(2):
        _spread(index)
    height, width = index.shape
    coarse = _filled(index[::2, ::2].copy()).repeat(2, axis=0).repeat(2, axis=1)
    return np.where(index < 0, coarse[:height, :width], index)
