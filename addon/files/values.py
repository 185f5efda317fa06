"""Parameter values to and from the JSON that recipes and saved colorways are written in."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .. import limits
from ..color.colors import Palette
from ..color.pixels import Picture
from ..color.ramp import HUE_PATHS, INTERPOLATIONS, SPACES, Ramp
from ..errors import ColorwayError
from ..stack import params as kinds
from ..stack.method import Method
from ..stack.params import Param, Values
from ..stack.swatches import Swatches, as_swatches
from .json_data import describe, fields, items, known, read_color, read_number, write_colors
from .reading import about
from .swaps import read_swaps, write_swaps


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
        (read_number(position, 0, 1), read_color(color))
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

    def values(self, method: Method, data: Mapping[str, object], swatches: Swatches = ()) -> Values:
        """For a colorway, `swatches` are the layer's own, which its swaps refer to."""
        found: dict[str, object] = {}
        for name, value in data.items():
            with about(f"'{name}'"):
                if isinstance(param := method.params[name], kinds.Swaps):
                    found[name] = read_swaps(value, swatches, self.strict)
                else:
                    found[name] = self._value(param, value)
        return found

    def _value(self, param: Param, data: object) -> object:
        if data is None and param.default is None:
            return None
        match param:
            case kinds.Number() if not self.strict and isinstance(data, int | float):
                return float(data)
            case kinds.Number():
                return read_number(data, param.low, param.high, param.whole)
            case kinds.Count():
                return int(read_number(data, param.low, param.high, whole=True))
            case kinds.Span():
                first, last = (
                    int(read_number(k, 0, 65535, True)) for k in items(data, "indices", 2, 2)
                )
                return min(first, last), max(first, last)
            case kinds.ColorSocket():
                return read_color(data)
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

    def _ramps_in(self, name: str, is_set: bool = False) -> tuple[Ramp, ...]:
        from .palettes import read_ramps

        return read_ramps(self.path(name), is_set)

    def _ramps(self, data: object, most: int) -> list[Ramp]:
        if isinstance(data, str):
            return list(self._ramps_in(data, is_set=True))
        return [
            self._ramps_in(each)[0] if isinstance(each, str) else read_ramp(each)
            for each in items(data, "ramps", 0, most)
        ]


def write_values(
    method: Method, values: Values, picture: Callable[[Picture], object]
) -> dict[str, object]:
    """Derived values are left out."""
    params = (method.params[name] for name in values)
    return {p.name: _write(p, values[p.name], picture) for p in params if not p.derived}


def _write(param: Param, value: Any, picture: Callable[[Picture], object]) -> object:
    if value is None:
        return None
    match param:
        case kinds.Number():
            return round(value) if param.whole else float(f"{value:.7g}")
        case kinds.ColorSocket():
            return write_colors((value,))[0]
        case kinds.Swaps():
            return write_swaps(as_swatches(value))
        case kinds.ColorList():
            return write_colors(value)
        case kinds.Gradient():
            return write_ramp(value)
        case kinds.Gradients():
            return [write_ramp(ramp) for ramp in value]
        case kinds.Map():
            return picture(value)
    return list(value) if isinstance(value, tuple) else value
