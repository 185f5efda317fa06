"""What a layer keeps about its swatches besides their colors: locks, and edits that Fewer dropped.

Both go by the paint's color in the texture, since rows move when swatches come and go.
"""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from ...color.colors import Color, Palette, to_encoded
from ..data.changes import quietly
from ..data.saved import ColorEntry
from .layer_nodes import LayerNode, assign

Swap = tuple[Color, Color]
_SAME_PAINT = 0.12  # Between sRGB values. A paint that is found again may have moved a little.


def picks(swaps: Iterable[Swap]) -> Palette:
    return tuple(old for old, _ in swaps)


def same_paints(before: Palette, after: Palette) -> dict[int, int]:
    """For each of `before` that is still among `after`, where it is there."""
    if not before or not after:
        return {}
    gaps = np.linalg.norm(to_encoded(before)[:, None, :3] - to_encoded(after)[:, :3], axis=2)
    nearest = enumerate(gaps.argmin(axis=1).tolist())
    return {k: n for k, n in nearest if gaps[:, n].argmin() == k and gaps[k, n] < _SAME_PAINT}


def _entries(layer: LayerNode) -> Sequence[ColorEntry]:
    return getattr(layer.settings, "swaps", ())


def locked_rows(layer: LayerNode) -> set[int]:
    return {row for row, swatch in enumerate(_entries(layer)) if swatch.locked}


def locked_paints(layer: LayerNode) -> Palette:
    return tuple(layer.read().values["swaps"][row][0] for row in sorted(locked_rows(layer)))


def lock_only(layer: LayerNode, paints: Palette) -> None:
    rows = same_paints(paints, picks(layer.read().values.get("swaps", ()))).values()
    with quietly():
        for row, swatch in enumerate(_entries(layer)):
            assign(swatch, "locked", row in rows)


def dropped(layer: LayerNode, colorway: int) -> list[Swap]:
    """By the colorway's number. 0 is the look from before there were any."""
    text = layer.tree.get(_key(colorway)) or layer.tree.get(_key(0), "[]")
    return [(tuple(old), tuple(new)) for old, new in json.loads(text)]


def set_dropped(layer: LayerNode, colorway: int, swaps: Sequence[Swap]) -> None:
    layer.tree[_key(colorway)] = json.dumps(swaps)


def forget_dropped(layer: LayerNode, colorway: int) -> None:
    layer.tree.pop(_key(colorway), None)


def _key(colorway: int) -> str:
    return f"colorway_dropped_{colorway}"
