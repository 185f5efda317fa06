"""Generates colorways by changing the colors that a stack paints with."""

import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..color.colors import Color, Palette, as_palette, to_encoded
from ..color.palette_tools import COLORFUL, chroma
from ..color.ramp import Ramp
from ..color.spaces import from_hsv, from_srgb, to_hsv
from . import params as kinds
from .method import Layer
from .params import Values
from .swatches import Swatch

# Gets the colors of one swatch, ramp or palette, and a name for that which is the same every time.
Change = Callable[[Palette, str], Palette]


def varied(layer: Layer, change: Change) -> Values:
    """The layer's new values. Locked swatches stay."""
    params = (p for p in layer.method.own_params if p.shown(layer.values) and not p.is_key)
    return {
        param.name: _varied(param, value, change, f"{layer.id}/{param.name}")
        for param in params
        if (value := layer.values[param.name])
    }


def _varied(param: kinds.Param, value: Any, change: Change, name: str) -> object:
    def ramp(old: Ramp, key: str) -> Ramp:
        colors = change(old.colors, key)
        return replace(old, stops=tuple((s[0], c) for s, c in zip(old.stops, colors, strict=True)))

    match param:
        case kinds.ColorSocket():
            return change((value,), name)[0]
        case kinds.Swaps():
            return tuple(_varied_swatch(swatch, change, name) for swatch in value)
        case kinds.ColorList():
            return change(value, name)
        case kinds.Gradient():
            return ramp(value, name)
        case kinds.Gradients():
            return tuple(ramp(each, f"{name}/{k}") for k, each in enumerate(value))
    return value


def _varied_swatch(swatch: Swatch, change: Change, name: str) -> Swatch:
    """A part that follows its paint goes on doing so, and one that protects its color too."""
    if swatch.locked or (swatch.is_part and not swatch.is_changed):
        return swatch
    (new,) = change((swatch.color,), f"{name}/{swatch.id}")
    return swatch if new == swatch.color else replace(swatch, new=new, new_name="")


def _hsv(colors: Palette) -> Array:
    return to_hsv.on(to_encoded(colors)[:, :3])


def _shifted(colors: Palette, hue: float, saturation: float = 1, value: float = 1) -> Palette:
    old = _hsv(colors)
    new = np.minimum(old * (1, saturation, value) + (hue, 0, 0), np.maximum(old, (9, 1, 1)))
    return as_palette(np.column_stack([from_srgb.on(from_hsv.on(new)), np.array(colors)[:, 3]]))


def _is_colorful(colors: Palette) -> bool:
    return bool(chroma(np.array(colors)[:, :3]).max() > COLORFUL)


def hue_turn(turns: float) -> Change:
    """Grays, blacks and whites stay, also if they are slightly tinted."""
    return lambda colors, name: _shifted(colors, turns) if _is_colorful(colors) else colors


def by_chance(seed: int, number: int, amount: float) -> Change:
    def change(colors: Palette, name: str) -> Palette:
        dice = random.Random(f"{seed}/{number}/{name}")
        hue, saturation, value = (dice.uniform(-1, 1) * amount for _ in range(3))
        return _shifted(colors, hue / 2 * _is_colorful(colors), 1 + saturation / 3, 1 + value / 4)

    return change


def main_paint(layers: Iterable[Layer]) -> tuple[str, Palette] | None:
    """The first colorful swatch, ramp or palette that is not locked, else the first of all."""
    found: dict[str, Palette] = {}
    for layer in layers:
        if layer.enabled:
            varied(layer, lambda colors, name: found.setdefault(name, colors))
    return max(found.items(), key=lambda paint: _is_colorful(paint[1]), default=None)


def strongest(colors: Palette) -> Color:
    return colors[int(chroma(np.array(colors)[:, :3]).argmax())]


def painted(target: Color, which: str) -> Change:
    """Gives one paint the color. A ramp or palette is turned until its strongest matches."""

    def change(colors: Palette, name: str) -> Palette:
        if name != which or len(colors) == 1:
            return (target,) if name == which else colors
        old, new = _hsv((strongest(colors), target))
        return _shifted(colors, new[0] - old[0], *(new[1:] / np.maximum(old[1:], 0.05)))

    return change
