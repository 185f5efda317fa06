"""What a material's own finish typically is, where each swatch lies.

A swatch's new value takes the place of that one, and the map's differences from it stay. It is
kept for each paint, each part, and each paint within a part, so that a paint which lies on both
metal and plastic can give both the same finish. A layer holds it as text, in `typical`.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..paints.likeness import Bytes
from .swatches import NO_FINISH, Finish, Swatch, Swatches

_NONE = -1  # For an id: in no part, or of any paint.
_LEAST_OF_PART = 0.05  # A paint with less of a part than this only touches its edge.
# Metal maps are mostly 0 or 1. If the rarer of those has more of a swatch than this, it is not
# wear but a second material, and takes the new value too.
_MOST_WEAR = 0.35


class FinishSamples(NamedTuple):
    """Points spread evenly over a material."""

    finish: Array  # Shape (n, 3).
    shares: Bytes  # Texels of the share maps, of the shape (n, 4).
    paint_shares: Bytes


def typical_text(swatches: Swatches, samples: FinishSamples, mapped: Sequence[bool]) -> str:
    """`mapped` says which channels vary over the surface. Without any, nothing need be known."""
    if not any(mapped) or not len(samples.finish):
        return ""
    ids = np.array([*(swatch.id for swatch in swatches), _NONE])
    is_part = np.array([*(swatch.is_part for swatch in swatches), False])
    whole, paints = (owners(k, len(swatches)) for k in (samples.shares, samples.paint_shares))
    parts, paints = np.where(is_part[whole], ids[whole], _NONE), ids[paints]
    rows = [_row(_NONE, _NONE, samples.finish)]
    for paint in np.unique(paints[paints != _NONE]).tolist():
        outside = (paints == paint) & (parts == _NONE)
        # What a part's edge leaves over says little about the paint.
        is_enough = outside.sum() > _LEAST_OF_PART * (paints == paint).sum()
        rows.append(_row(_NONE, paint, samples.finish[outside if is_enough else paints == paint]))
    for part in np.unique(parts[parts != _NONE]).tolist():
        finish, under = samples.finish[parts == part], paints[parts == part]
        rows.append(_row(part, _NONE, finish))
        for paint in np.unique(under[under != _NONE]).tolist():
            if (under == paint).mean() > _LEAST_OF_PART:
                rows.append(_row(part, paint, finish[under == paint]))
    return json.dumps([list(map(bool, mapped)), rows])


def owners(texels: Bytes, count: int) -> Array:
    """The position of the swatch that has most of each texel, or else `count`."""
    first, second = texels[:, 2] > 127, texels[:, 3] > 127
    found = np.where(first, texels[:, 0], np.where(second, texels[:, 1], np.intp(count)))
    return np.minimum(found, count)


def _row(part: int, paint: int, finish: Array) -> list[float]:
    low, middle, high = np.quantile(finish, [_MOST_WEAR, 0.5, 1 - _MOST_WEAR], axis=0)
    leeway = 0.0
    if high[1] - low[1] > 0.5:
        middle[1], leeway = (high[1] + low[1]) / 2, (high[1] - low[1]) / 2
    return [part, paint, *(round(float(value), 5) for value in (*middle, leeway))]


def typical_of(swatch: Swatch, text: str) -> Finish:
    """None in a channel that is not mapped."""
    if not text:
        return NO_FINISH
    mapped, table = typical_table((swatch,), text)
    values = table[1, 0] if swatch.is_part else table[0, 1]
    return tuple(
        float(k) if is_known else None for k, is_known in zip(values, mapped, strict=False)
    )


def typical_table(swatches: Swatches, text: str) -> tuple[tuple[bool, ...], NDArray[np.float32]]:
    """Which channels are mapped, and the values with metallic's leeway as their alpha.

    The row is a part's position from 1, and the column a paint's rank among the paints from 1.
    Row 0 is outside all parts, and column 0 is any paint.
    """
    mapped, rows = json.loads(text)
    known = {(part, paint): values for part, paint, *values in rows}
    paints = [_NONE, *(swatch.id for swatch in swatches if not swatch.is_part)]

    def values(part: int, paint: int) -> list[float]:
        keys = (part, paint), (_NONE, paint), (part, _NONE), (_NONE, _NONE)
        return list(next(known[key] for key in keys if key in known))

    parts = [_NONE, *(swatch.id if swatch.is_part else _NONE for swatch in swatches)]
    table = [[values(part, paint) for paint in paints] for part in parts]
    return tuple(mapped), np.array(table, np.float32)
