"""Where new colors come from: a harmony's name, a palette, or a photo."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..color.colors import from_bytes, to_bytes
from ..color.histogram import histogram, thinned
from ..color.named import NamedColor
from ..color.oklch import chroma_of, lab_of
from ..color.palette_tools import exact_colors
from ..color.pixels import Pixels
from ..color.quantize import group_means, quantized
from ..color.spaces import from_oklab
from ..errors import ColorwayError
from ..files.decoding import read_upright
from ..files.palettes import IMAGE_SUFFIXES, read_named_colors
from ..files.profiles import in_srgb

PALETTE = "palette"
_PHOTO_POINTS = 1 << 16
_PHOTO_COLORS = 8
_PHOTO_GROUPS = 24
_SPECK = 0.002  # Of a photo.
_FEW_COLORS = 64  # An image with no more is a palette, and its colors are taken exactly.
_MOST_CELLS = 1 << 14


class ColorSource(NamedTuple):
    kind: str  # PALETTE, or a key of `choices.GENERATE_SOURCES`.
    colors: tuple[NamedColor, ...] = ()


def palette_source(colors: Iterable[NamedColor]) -> ColorSource:
    return ColorSource(PALETTE, usable(colors))


def usable(colors: Iterable[NamedColor], once: bool = True) -> tuple[NamedColor, ...]:
    """Opaque, and as hex codes give them. Clear ones are only a file's filling."""
    shown = [each for each in colors if each.color[3] > 0]
    if not shown:
        raise ColorwayError("The palette has no color that is not transparent")
    rounded = from_bytes(to_bytes([each.color[:3] for each in shown]))
    named = tuple(map(NamedColor, rounded, (each.name for each in shown)))
    names = {each.color: each.name for each in reversed(named) if each.name}
    return tuple(NamedColor(k, names.get(k, "")) for k in dict.fromkeys(rounded)) if once else named


def read_colors(path: Path) -> tuple[NamedColor, ...]:
    """Those of a palette file or a palette image, or the main ones of a photo."""
    if path.suffix.lower() in IMAGE_SUFFIXES:
        pixels, profile = read_upright(path)
        small = np.ascontiguousarray(thinned(pixels, _PHOTO_POINTS))
        if not _is_palette(pixels, small):
            return usable(photo_colors(in_srgb(small, profile)))
    return usable(read_named_colors(path), once=False)


def _is_palette(pixels: Pixels, small: Pixels) -> bool:
    """It has few colors, or is a strip, or a grid of flat cells that are larger than a pixel."""
    if exact_colors([small], _FEW_COLORS) and exact_colors([pixels], _FEW_COLORS):
        return True
    height, width = pixels.shape[:2]
    middle_row, middle_column = pixels[height // 2], pixels[:, width // 2]
    if 1 in (height, width):
        return True
    # In a photo, hardly any row or column is the same as the one before it.
    changes = [1 + (k[1:] != k[:-1]).any(axis=1).sum() for k in (middle_row, middle_column)]
    if changes[0] * changes[1] > min(_MOST_CELLS, height * width / 4):
        return False
    rows, columns = (
        1 + (each[1:] != each[:-1]).any(axis=(1, 2)).sum()
        for each in (pixels, pixels.swapaxes(0, 1))
    )
    return bool(rows * columns <= min(_MOST_CELLS, height * width / 4))


def photo_colors(pixels: Pixels) -> list[NamedColor]:
    """What a person would pick from it: its large areas, and the small ones that stand out."""
    colors, weights = histogram([pixels])
    lab, weights = lab_of(colors), weights / weights.sum()
    # Light and shade make many lightnesses of one color, so tint counts for more.
    stretched, vivid = lab * (1, 2.5, 2.5), weights * (0.04 + chroma_of(lab))
    groups = quantized(stretched, vivid, _PHOTO_GROUPS)
    centers, shares = group_means(stretched, vivid, groups), np.bincount(groups, weights)
    merits = np.bincount(groups, vivid) ** 0.3 * (shares >= min(_SPECK, shares.max()))
    chosen = [int(merits.argmax())]
    while len(chosen) < _PHOTO_COLORS:
        gaps = np.linalg.norm(centers[:, None] - centers[chosen], axis=2).min(axis=1)
        if (gaps * (merits > 0)).max() < 0.07:
            break
        chosen.append(int((gaps * merits * (gaps >= 0.07)).argmax()))
    found = from_oklab.on(centers[chosen] / (1, 2.5, 2.5))
    return [NamedColor(color) for color in from_bytes(to_bytes(found))]
