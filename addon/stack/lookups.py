"""Parameters and maths that several methods share: what picks a color, ramp rows and dithering."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..color.colors import Palette
from ..color.patterns import PATTERNS
from ..color.spaces import gray, stored
from ..formula.graph import Operand, Value
from ..formula.ops import Table, Texel, clamp, floor, minimum, mix, rounded, shared, wrap
from .method import Pixel
from .params import Choice, Count, Number, Toggle, Values

CHANNELS = ("red", "green", "blue")
INPUT = Choice("input", "The value that picks the color", "gray", ("gray", *CHANNELS, "alpha"))
RESOLUTION = Count("resolution", "How many texels each ramp is stored in", 256, 2, 256)
SMOOTH = Toggle("smooth", "Blend between the ramp's texels; off gives bands", True)
DITHER = Choice("dither", "A pattern that hides bands", "none", ("none", *PATTERNS))
DITHER_AMOUNT = Number(
    "dither_amount",
    "How much of each band is dithered",
    1.0,
    title="Amount",
    shown=lambda values: values["dither"] != "none",
)


def level(pixel: Pixel, channel: str) -> Value:
    """The value from 0 to 1 that `INPUT` names."""
    if channel in CHANNELS:
        return stored(pixel.color.component(CHANNELS.index(channel)))
    return gray(pixel.color) if channel == "gray" else clamp(pixel.alpha)


def ramp_at(table: Table, position: Value, row: Operand, smooth: bool) -> Texel:
    last = table.columns - 1
    x = position * last
    if not smooth:
        return table.at(rounded(x + 1e-4), row)  # The nudge settles exact halves.
    left = floor(x)
    a, b = table.at(left, row), table.at(minimum(left + 1, last), row)
    return Texel(mix(a.color, b.color, x - left), mix(a.alpha, b.alpha, x - left))


@shared
def byte_values(color: Value) -> Value:
    """sRGB values from 0 to 255, in steps so coarse that equal distances tie exactly."""
    return rounded(stored(color) * (255 * 8)) / 8


@lru_cache(maxsize=64)
def palette_row(palette: Palette) -> NDArray[np.float32]:
    return np.array([palette], np.float32)


def key_row(keys: Array, extra: Array | float = 1.0) -> NDArray[np.float32]:
    """A table for `nearest`, with `extra` as its alpha."""
    return np.column_stack([keys, np.broadcast_to(extra, len(keys))])[None].astype(np.float32)


class DitherInputs:
    dither: str
    dither_amount: Value
    pattern: Table  # Absent where `dither` is "none".


def dither_tables(values: Values) -> Values:
    return {"pattern": PATTERNS[values["dither"]]()} if values["dither"] != "none" else {}


def tiled(table: Table, place: Value) -> Value:
    """The red value at whole coordinates of a table that repeats."""
    return table.at(wrap(place.x, table.columns), wrap(place.y, table.rows)).color.x


def dither_threshold(pixel: Pixel, p: DitherInputs) -> Value:
    """Between 0 and 1 by the pattern, and 0.5 everywhere at amount 0."""
    return mix(0.5, tiled(p.pattern, pixel.position), p.dither_amount)
