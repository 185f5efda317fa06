from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..color.colors import BLACK, WHITE, Palette
from ..color.histogram import Textures
from ..color.palette_tools import sorted_palette
from ..color.spaces import from_hsv, from_srgb, hue_or, stored, to_hsv, to_oklab
from ..formula.graph import Value
from ..formula.ops import TINY, Table, dot, length, maximum, select, vector
from ..paints.finding import main_colors
from ..stack.lookups import (
    DITHER,
    DITHER_AMOUNT,
    DitherInputs,
    byte_values,
    dither_tables,
    dither_threshold,
    key_row,
    palette_row,
)
from ..stack.method import Method, Pixel
from ..stack.params import Choice, Choices, ColorList, Values

_METRICS = {"oklab": to_oklab, "srgb": byte_values}


class PalettizeInputs(DitherInputs):
    keys: Table
    colors: Table
    keep: tuple[str, ...]
    metric: str


def palettize(pixel: Pixel, p: PalettizeInputs) -> Pixel:
    point = _METRICS[p.metric](pixel.color)
    index = p.keys.nearest(point)
    if p.dither != "none":
        other, share = _second_choice(point, index, p)
        index = select(dither_threshold(pixel, p) < share, other, index)
    color, alpha = p.colors.at(index)
    return pixel.painted(_keeping(p.keep, pixel.color, color) if p.keep else color, alpha)


def _second_choice(point: Value, index: Value, p: PalettizeInputs) -> tuple[Value, Value]:
    """The palette color on the far side of the point, and how far the point is on the way to it.

    Dithering between these two, rather than adding noise first, leaves palette colors clean.
    """
    key, reach = p.keys.at(index)
    miss = point - key
    other = p.keys.nearest(key + miss * maximum(reach / maximum(length(miss), 1e-4), 2.0))
    way = p.keys.at(other).color - key
    return other, dot(miss, way) / maximum(dot(way, way), TINY)


def _keeping(keep: tuple[str, ...], source: Value, chosen: Value) -> Value:
    old, new = to_hsv(stored(source)), to_hsv(stored(chosen))
    hue = hue_or(old, new) if "hue" in keep else hue_or(new, old)
    saturation = (old if "saturation" in keep else new).y
    return from_srgb(from_hsv(vector(hue, saturation, (old if "value" in keep else new).z)))


@lru_cache(maxsize=64)
def _keys(palette: Palette, metric: str) -> NDArray[np.float32]:
    """Each color's place in the metric, with the distance to its third neighbor as alpha."""
    keys = _METRICS[metric].on(palette_row(palette)[0, :, :3])
    squares = sum((axis[:, None] - axis) ** 2 for axis in keys.T)
    return key_row(keys, np.sqrt(np.sort(squares, axis=1)[:, min(3, len(keys) - 1)]))


def prepare(values: Values) -> Values:
    palette = values["palette"]
    tables = {"colors": palette_row(palette), "keys": _keys(palette, values["metric"])}
    return {**tables, **dither_tables(values)}


def start(textures: Textures) -> Values:
    return {"palette": sorted_palette(main_colors(textures, 8), "lightness")}


METHOD = Method(
    "palettize",
    "Palettize",
    "Snap every color to the nearest one in a palette",
    (
        ColorList("palette", "The only colors allowed", (BLACK, WHITE), required=True),
        Choices(
            "keep", "What is carried over from the texture", (), ("hue", "saturation", "value")
        ),
        DITHER,
        DITHER_AMOUNT,
        Choice(
            "metric", "How nearness is measured; OKLab follows the eye", "oklab", tuple(_METRICS)
        ),
    ),
    palettize,
    prepare=prepare,
    start=start,
)
