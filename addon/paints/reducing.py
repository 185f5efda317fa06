"""Fitting a long palette into a layer."""

import numpy as np

from ..color.colors import Palette, to_bytes
from .finding import main_colors

WAYS = {
    "merge": "Merge similar colors",
    "spread": "Keep colors from all along the palette, in order",
    "first": "Keep the first colors",
}


def reduced(palette: Palette, most: int, way: str) -> Palette:
    if len(palette) <= most or way == "first":
        return palette[:most]
    if way == "spread":
        return tuple(palette[round(k)] for k in np.linspace(0, len(palette) - 1, most))
    return main_colors([to_bytes(palette)[None]], most)
