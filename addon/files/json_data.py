"""Checks JSON data, with messages that name the cause, and reads and writes its colors."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..color.colors import Color, Palette, from_bytes, from_hex, to_bytes, to_hexes
from ..color.pixels import LARGEST
from ..errors import ColorwayError

_MOST_ID = 1 << 30


def describe(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else f"{text[:39]}…"


def known(word: object, options: Iterable[str], what: str) -> str:
    """The option that a word spells, whatever its letter case and stray spaces."""
    options = list(options)
    plain = str(word).strip().lower()
    if isinstance(word, str) and plain in options:
        return plain
    raise unknown(word, options, what)


def unknown(word: object, options: list[str], what: str) -> ColorwayError:
    from difflib import get_close_matches

    nearest = get_close_matches(str(word)[:80].lower(), options, 1, 0.0)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    return ColorwayError(f"unknown {what} {describe(word)}{hint}")


def fields(data: object, names: Iterable[str], what: str) -> dict[str, Any]:
    """A JSON object that may have only the given keys."""
    if not isinstance(data, dict):
        raise ColorwayError(f"{what} must be an object in braces, not {describe(data)}")
    names = list(names)
    found = {known(key, names, "key"): value for key, value in data.items()}
    if len(found) < len(data):
        raise ColorwayError(f"{what} has one key twice, in different letter case")
    return found


def items(data: object, what: str, fewest: int, most: int) -> list[Any]:
    if not isinstance(data, list | tuple):
        raise ColorwayError(f"expected a list of {what}, not {describe(data)}")
    if not fewest <= len(data) <= most:
        wanted = most if fewest == most else f"{fewest} to {most:,}"
        raise ColorwayError(f"expected {wanted} {what}, not {len(data):,}")
    return list(data)


def read_number(data: object, low: float, high: float, whole: bool = False) -> float:
    if isinstance(data, bool) or not isinstance(data, int | float):
        raise ColorwayError(f"expected a number, not {describe(data)}")
    if not low <= data <= high:  # Also catches NaN.
        raise ColorwayError(f"{describe(data)} is outside {low:g} to {high:g}")
    if whole and data != math.floor(data):
        raise ColorwayError(f"expected a whole number, not {data}")
    return float(data)


def read_id(data: object) -> int:
    """A swatch's."""
    return int(read_number(data, 0, _MOST_ID, whole=True))


def is_text(data: object) -> bool:
    """Whether it is a string that Blender and a UTF-8 file can hold."""
    return isinstance(data, str) and not re.search("[\0\ud800-\udfff]", data)


def read_text(data: object) -> str:
    if not is_text(data):
        raise ColorwayError(f"expected text in quotes, not {describe(data)}")
    return str(data)


def read_color(data: object) -> Color:
    if isinstance(data, str):
        return from_hex(data)
    parts = items(data, "numbers for a color", 3, 4)
    r, g, b = (read_number(part, -LARGEST, LARGEST) for part in parts[:3])
    return r, g, b, read_number(parts[3], 0, 1) if len(parts) == 4 else 1.0


def write_colors(colors: Palette) -> list[object]:
    """Hex wherever that loses nothing that float32 would keep."""
    if not colors:
        return []
    exact = np.isclose(from_bytes(to_bytes(colors)), colors, rtol=2e-6, atol=1e-8).all(axis=1)
    return [
        text if same else [float(f"{part:.9g}") for part in color]
        for color, text, same in zip(colors, to_hexes(colors), exact, strict=True)
    ]
