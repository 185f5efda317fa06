"""Which texels a UV layout uses, and filling the others. No bpy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_GRID = 1024
_LEAST_USED = 0.02  # Of the image. Less would leave the bake too few texels.
_SQUEEZED = 1e-3  # A face with this little of its fair share of the image has no room.


def uv_areas(uv: NDArray[Any]) -> NDArray[Any]:
    (ax, ay), (bx, by) = (uv[:, 1] - uv[:, 0]).T, (uv[:, 2] - uv[:, 0]).T
    return np.asarray(abs(ax * by - ay * bx) / 2)


def holds_a_bake(uv: NDArray[Any], area: NDArray[Any]) -> bool:
    """Whether every point of these triangles (n, 3, 2) has a place of its own in 0..1."""
    if uv.min() < -1e-4 or uv.max() > 1 + 1e-4:
        return False
    room = uv_areas(uv)
    if not _LEAST_USED <= room.sum() <= 1.001:
        return False
    squeezed = room / room.sum() < area / (area.sum() or 1) * _SQUEEZED
    return bool(area[squeezed].sum() <= area.sum() * 1e-5) and not overlaps(uv)


def overlaps(uv: NDArray[Any]) -> bool:
    counts = layer_counts(uv, _GRID)
    return bool((counts > 1).sum() > (counts > 0).sum() * 2e-5)


def layer_counts(uv: NDArray[Any], side: int) -> NDArray[Any]:
    """How many triangles lie over each texel center, the bottom row first."""
    corners = np.take_along_axis(uv, uv[..., 1].argsort(axis=1)[..., None], 1) * float(side) - 0.5
    first, last = (np.ceil(corners[:, k, 1]).clip(0, side).astype(np.intp) for k in (0, 2))
    triangle = np.repeat(np.arange(len(uv)), last - first)
    row = np.arange(len(triangle)) - (np.cumsum(last - first) - last)[triangle]
    low, middle, high = corners[triangle].astype(np.float64).transpose(1, 2, 0)

    def column(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
        # Always from the lower end, so that two triangles agree on the edge that they share.
        x = a[0] + (b[0] - a[0]) * (row - a[1]) / np.maximum(b[1] - a[1], 1e-12)
        return np.asarray(np.ceil(x).clip(0, side).astype(np.intp))

    long, short = (
        column(low, high),
        np.where(row < middle[1], column(low, middle), column(middle, high)),
    )
    starts, stops = (
        np.bincount(row * (side + 1) + edge(long, short), minlength=side * (side + 1))
        for edge in (np.minimum, np.maximum)
    )
    return np.asarray((starts - stops).reshape(side, side + 1).cumsum(axis=1)[:, :side])


def nearest_used(used: NDArray[np.bool_]) -> NDArray[Any]:
    """For each texel, the flat index of a used one nearby.

    Filling the whole image, and not just a margin, keeps seams clean in every mipmap. Copying, and
    not averaging, keeps indices valid.
    """
    return _filled(np.where(used, np.arange(used.size, dtype=np.int32).reshape(used.shape), -1))


def _filled(index: NDArray[Any]) -> NDArray[Any]:
    """Two texels around each island exactly, and the rest from the same at half the size."""
    if index.min() >= 0 or index.size == 1:
        return index
    for _ in range(2):
        for rows in (index, index.T):
            before = rows.copy(order="K")
            np.copyto(rows[1:], before[:-1], where=rows[1:] < 0)
            np.copyto(rows[:-1], before[1:], where=rows[:-1] < 0)
    height, width = index.shape
    coarse = _filled(index[::2, ::2].copy()).repeat(2, axis=0).repeat(2, axis=1)
    return np.where(index < 0, coarse[:height, :width], index)
