"""Single colors and palettes as plain data: linear Rec.709 with straight alpha."""

import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Array
from ..errors import ColorwayError
from .spaces import from_srgb, stored, to_srgb

Color = tuple[float, float, float, float]
Palette = tuple[Color, ...]

BLACK: Color = (0.0, 0.0, 0.0, 1.0)
WHITE: Color = (1.0, 1.0, 1.0, 1.0)
_HEX = re.compile(r"#?([0-9a-f]{6}(?:[0-9a-f]{2})?)", re.IGNORECASE)


def _rgba(rows: ArrayLike) -> NDArray[np.float64]:
    array = np.array(rows, np.float64, ndmin=2)
    if not array.size:
        return np.empty((0, 4))
    return array if array.shape[1] == 4 else np.column_stack([array, np.ones(len(array))])


def as_palette(linear: ArrayLike) -> Palette:
    """From rows of linear RGB or RGBA."""
    return tuple((r, g, b, a) for r, g, b, a in _rgba(linear).tolist())


def from_encoded(encoded: ArrayLike) -> Palette:
    """From rows of sRGB values between 0 and 1, with or without alpha."""
    rows = _rgba(encoded)
    rows[:, :3] = from_srgb.on(rows[:, :3])
    return as_palette(rows)


def to_encoded(colors: ArrayLike) -> NDArray[np.float64]:
    """Rows of sRGB values and alpha, not clamped."""
    rows = _rgba(colors)
    rows[:, :3] = to_srgb.on(rows[:, :3])
    return rows


def from_bytes(rows: ArrayLike) -> Palette:
    return from_encoded(np.asarray(rows) / 255)


def to_bytes(colors: ArrayLike) -> NDArray[np.uint8]:
    """Rows of RGBA bytes."""
    rows: Array = _rgba(colors)
    rows[:, :3] = stored.on(rows[:, :3])
    return np.asarray(np.floor(rows.clip(0, 1) * 255 + 0.5), np.uint8)


def from_hex(text: str) -> Color:
    match = _HEX.fullmatch(text.strip())
    if not match:
        raise ColorwayError(f"{text[:40]!r} is not a color; write #rrggbb or #rrggbbaa")
    return from_bytes([list(bytes.fromhex(match[1]))])[0]


def to_hexes(colors: ArrayLike) -> list[str]:
    return ["#" + bytes(row[: 3 if row[3] == 255 else 4]).hex() for row in to_bytes(colors)]


def to_hex(color: Color) -> str:
    return to_hexes([color])[0]
