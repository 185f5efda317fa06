"""Palette entries in the color models that files use, and the rule that makes colors of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...color.colors import Palette, as_palette, to_bytes
from ...color.named import NamedColor
from ...color.pixels import LARGEST
from ...color.spaces import from_hsv, from_srgb
from ...errors import ColorwayError

Rows = NDArray[np.float64]

# The red, green and blue of sRGB in XYZ, adapted to a D50 white by the Bradford method.
_TO_XYZ = np.array(
    [
        [0.4360657, 0.3851515, 0.1430784],
        [0.2224932, 0.7168870, 0.0606198],
        [0.0139239, 0.0970813, 0.7140994],
    ]
)
# What programs write where nobody has named a color: its values, its number or a stock word.
_NO_NAME = re.compile(
    r"(#|0x)?[0-9a-f]{6}([0-9a-f]{2})?|#[0-9a-f]{3}"
    r"|(untitled|unnamed|index|colou?r|swatch)[ _-]?\d*"
    r"|([a-z]=[\d.-]+ ?){3,4}|(rgba?)?\(?\d{1,3}([ ,]+\d{1,3}){2,3}\)?",
    re.I,
)
_LONGEST_NAME = 120


class Entry(NamedTuple):
    model: str  # A key of `_MODELS`.
    values: Sequence[float]
    alpha: float = 1.0
    name: str = ""


def byte_entry(values: Sequence[int]) -> Entry:
    """From red, green, blue and perhaps alpha, each from 0 to 255."""
    return Entry("rgb", [v / 255 for v in values[:3]], values[3] / 255 if values[3:] else 1.0)


def _rgb(encoded: Rows) -> Rows:
    # A byte that was stored as a 32-bit float is to be the same color as that byte.
    nearest = np.rint(encoded * 255) / 255
    return from_srgb.on(np.where(abs(encoded - nearest) < 1e-6, nearest, encoded).clip(0, 1))


def _xyz(xyz: Rows) -> Rows:
    return np.asarray(xyz @ np.linalg.inv(_TO_XYZ).T).clip(0)


def _lab(lab: Rows) -> Rows:
    roots = (lab[:, :1] + 16) / 116 + lab[:, [1, 0, 2]] * (1 / 500, 0, -1 / 200)
    shares = np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * 108 / 841)
    return _xyz(shares * _TO_XYZ.sum(axis=1)).clip(0, 1)


# Each gives linear RGB. Values run from 0 to 1, except in Lab.
_MODELS: dict[str, Callable[[Rows], Rows]] = {
    "rgb": _rgb,
    "linear": lambda rgb: rgb.clip(0),
    "gray": lambda lightness: _rgb(lightness.repeat(3, axis=1)),
    "hsb": lambda hsb: _rgb(from_hsv.on(hsb)),
    "cmyk": lambda inks: _rgb((1 - inks[:, :3]) * (1 - inks[:, 3:])),
    "lab": _lab,
    "xyz": _xyz,
}


def to_named_colors(entries: Iterable[Entry]) -> tuple[NamedColor, ...]:
    found = list(islice(entries, limits.PALETTE_FILE_COLORS + 1))
    return tuple(map(NamedColor, to_palette(found), (_plain_name(k.name) for k in found)))


def _plain_name(text: str) -> str:
    name = " ".join("".join(k if k.isprintable() else " " for k in text[:_LONGEST_NAME]).split())
    return "" if _NO_NAME.fullmatch(name) else name


def to_palette(entries: Iterable[Entry]) -> Palette:
    found = list(islice(entries, limits.PALETTE_FILE_COLORS + 1))
    check_count(len(found))
    colors = np.empty((len(found), 4))
    colors[:, 3] = [entry.alpha for entry in found]
    for model in {entry.model for entry in found}:
        places = [k for k, entry in enumerate(found) if entry.model == model]
        values = np.array([found[k].values for k in places], np.float64)
        if not (abs(values) <= LARGEST).all():
            raise ColorwayError("a color has a value that is out of range or not a number")
        colors[places, :3] = _MODELS[model](values)
    return as_palette(colors)


def check_count(count: int) -> None:
    if not count:
        raise ColorwayError("there are no colors")
    if count > limits.PALETTE_FILE_COLORS:
        raise ColorwayError(f"too many colors; the limit is {limits.PALETTE_FILE_COLORS:,}")


def check_opaque(palette: Palette, suffix: str) -> None:
    if to_bytes(palette)[:, 3].min() < 255:
        raise ColorwayError(f"A {suffix} palette cannot hold alpha; use .gpl, .hex or .png")
