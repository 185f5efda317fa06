"""Parameter values to and from the JSON that recipes and saved colorways are written in."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from ..color.colors import Color, Palette, from_bytes, from_hex, to_bytes, to_hexes
from ..color.pixels import Picture
from ..color.ramp import HUE_PATHS, INTERPOLATIONS, SPACES, Ramp
from ..errors import ColorwayError
from ..stack import params as kinds
from ..stack.method import Method
from ..stack.params import Param, Values

_LARGEST = 65504.0  # A half float's; colors past it would be infinite on a GPU.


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


def _number(data: object, low: float, high: float, whole: bool = False) -> float:
    if isinstance(data, bool) or not isinstance(data, int | float):
        raise ColorwayError(f"expected a number, not {describe(data)}")
    if not low <= data <= high:  # Also catches NaN.
        raise ColorwayError(f"{describe(data)} is outside {low:g} to {high:g}")
    if whole and data != math.floor(data):
        raise ColorwayError(f"expected a whole number, not {data}")
    return float(data)


def read_color(data: object) -> Color:
    if isinstance(data, str):
        return from_hex(data)
    parts = items(data, "numbers for a color", 3, 4)
    r, g, b = (_number(part, -_LARGEST, _LARGEST) for part in parts[:3])
    return r, g, b, _number(parts[3], 0, 1) if len(parts) == 4 else 1.0


def write_colors(colors: Palette) -> list[object]:
    """Hex wherever that loses nothing that float32 would keep."""
    if not colors:
        return []
    exact = np.isclose(from_bytes(to_bytes(colors)), colors, rtol=2e-6, atol=1e-8).all(axis=1)
    return [
        text if same else [float(f"{part:.9g}") for part in color]
        for color, text, same in zip(colors, to_hexes(colors), exact, strict=True)
    ]


def write_ramp(ramp: Ramp) -> dict[str, object]:
    colors = write_colors(ramp.colors)
    stops = [
        [float(f"{stop[0]:.9g}"), color] for stop, color in zip(ramp.stops, colors, strict=True)
    ]
    settings = ("interpolation", "space", "hue_path", "name")
    changed = {
        key: getattr(ramp, key) for key in settings if getattr(ramp, key) != getattr(Ramp, key)
    }
    return {"stops": stops, **changed}


def read_ramp(data: object) -> Ramp:
    if isinstance(data, list):
        return Ramp.even([read_color(c) for c in items(data, "colors", 1, limits.RAMP_STOPS)])
    found = fields(data, ("stops", "interpolation", "space", "hue_path", "name"), "a ramp")
    pairs = items(found.get("stops"), "stops", 1, limits.RAMP_STOPS)
    stops = [
        (_number(position, 0, 1), read_color(color))
        for position, color in (items(pair, "parts of a stop", 2, 2) for pair in pairs)
    ]
    return Ramp(
        tuple(sorted(stops, key=lambda stop: stop[0])),
        known(found.get("interpolation", "linear"), INTERPOLATIONS, "interpolation"),
        known(found.get("space", "linear"), SPACES, "ramp space"),
        known(found.get("hue_path", "near"), HUE_PATHS, "hue path"),
        str(found.get("name", "")),
    )


class ValueReader(NamedTuple):
    """`path` finds the file that a text names, and `picture` the image that a value stands for."""

    path: Callable[[str], Path]
    picture: Callable[[Any], Picture | None]
    strict: bool = True  # Blender lets a typed number pass any bound, so saved ones may too.

    def values(self, method: Method, data: Mapping[str, object]) -> Values:
        found = {}
        for name, value in data.items():
            try:
                found[name] = self._value(method.params[name], value)
            except ColorwayError as error:
                raise ColorwayError(f"'{name}': {error}") from None
        return found

    def _value(self, param: Param, data: object) -> object:
        if data is None and param.default is None:
            return None
        match param:
            case kinds.Number() if not self.strict and isinstance(data, int | float):
                return float(data)
            case kinds.Number():
                return _number(data, param.low, param.high, param.whole)
            case kinds.Count():
                return int(_number(data, param.low, param.high, whole=True))
            case kinds.Span():
                first, last = (
                    int(_number(k, 0, 65535, True)) for k in items(data, "indices", 2, 2)
                )
                return min(first, last), max(first, last)
            case kinds.ColorSocket():
                return read_color(data)
            case kinds.Swaps():
                pairs = (
                    items(pair, "colors", 2, 2) for pair in items(data, "pairs", 0, limits.SWAPS)
                )
                return tuple((read_color(old), read_color(new)) for old, new in pairs)
            case kinds.Choice():
                return known(data, param.options, "choice")
            case kinds.Choices():
                words = [data] if isinstance(data, str) else items(data, "choices", 0, 16)
                chosen = {known(word, param.options, "choice") for word in words}
                return tuple(option for option in param.options if option in chosen)
            case kinds.ColorList():
                return tuple(items(self._palette(data), "colors", param.fewest, param.most))
            case kinds.Gradient():
                return self._ramps_in(data)[0] if isinstance(data, str) else read_ramp(data)
            case kinds.Gradients():
                return tuple(
                    items(self._ramps(data, param.most), "ramps", param.fewest, param.most)
                )
            case kinds.Map():
                return self.picture(data)
        if not isinstance(data, type(param.default)):
            wanted = "true or false" if isinstance(param, kinds.Toggle) else "text in quotes"
            raise ColorwayError(f"expected {wanted}, not {describe(data)}")
        return data

    def _palette(self, data: object) -> Palette:
        if isinstance(data, str) and not data.strip().startswith("#"):
            from .palettes import read_palette

            return read_palette(self.path(data))
        one = isinstance(data, str) or (
            isinstance(data, list) and data and isinstance(data[0], int | float)
        )
        colors = [data] if one else items(data, "colors", 0, limits.PALETTE_FILE_COLORS)
        return tuple(read_color(color) for color in colors)

    def _ramps_in(self, name: str) -> tuple[Ramp, ...]:
        from .palettes import read_ramps

        return read_ramps(self.path(name))

    def _ramps(self, data: object, most: int) -> list[Ramp]:
        if isinstance(data, str):
            return list(self._ramps_in(data))
        return [
            self._ramps_in(each)[0] if isinstance(each, str) else read_ramp(each)
            for each in items(data, "ramps", 0, most)
        ]


def write_values(
    method: Method, values: Values, picture: Callable[[Picture], object]
) -> dict[str, object]:
    return {name: _write(method.params[name], value, picture) for name, value in values.items()}


def _write(param: Param, value: Any, picture: Callable[[Picture], object]) -> object:
    if value is None:
        return None
    match param:
        case kinds.Number():
            return round(value) if param.whole else float(f"{value:.7g}")
        case kinds.ColorSocket():
            return write_colors((value,))[0]
        case kinds.Swaps():
            return [write_colors(pair) for pair in value]
        case kinds.ColorList():
            return write_colors(value)
        case kinds.Gradient():
            return write_ramp(value)
        case kinds.Gradients():
            return [write_ramp(ramp) for ramp in value]
        case kinds.Map():
            return picture(value)
    return list(value) if isinstance(value, tuple) else value
