"""A colorway's main colors, and the name that they give it."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.color_names import shade_names
from ..color.named import NamedColor
from ..color.oklch import lab_of
from ..files.recipes import free_id
from ..stack.shown_colors import shown_colors
from ..stack.swatches import Swatch, Swatches

_ALIKE = 0.04  # In OKLab.
_SPECK = 0.005  # Of the largest color's area.


class ShownColor(NamedTuple):
    area: float
    color: NamedColor
    swatch: Swatch  # The one that gives it.


def by_area(swatches: Swatches, areas: Array) -> list[ShownColor]:
    """One for each swatch, but a part that follows its paint counts for that."""
    shown, known = shown_colors(swatches), {swatch.id: swatch for swatch in swatches}
    totals: dict[int, float] = {}
    for swatch, area in zip(swatches, areas.tolist(), strict=True):
        id = swatch.paint if swatch.new is None and swatch.paint is not None else swatch.id
        totals[id] = totals.get(id, 0.0) + area
    return [
        ShownColor(v, NamedColor(shown[k], known[k].new_name), known[k]) for k, v in totals.items()
    ]


def main_colors(shown: Iterable[ShownColor]) -> list[NamedColor]:
    """The largest first, without those that look like a larger one or hardly show."""
    ordered = sorted(shown, key=lambda each: -each.area)
    if not (colors := [each.color for each in ordered if each.area >= _SPECK * ordered[0].area]):
        return []
    lab = lab_of([each.color for each in colors])
    firsts = (np.linalg.norm(lab[:, None] - lab, axis=2) < _ALIKE).argmax(axis=1)
    return [each for k, each in enumerate(colors) if firsts[k] == k]


def colorway_name(colors: Sequence[NamedColor], taken: Collection[str]) -> str:
    """After the first color. Where that name is taken, after the next one too."""
    if not colors:
        return free_id("Colorway", set(taken), " ")
    shades = shade_names(tuple(each.color for each in colors))
    first, *others = dict.fromkeys(k.name or shade for k, shade in zip(colors, shades, strict=True))
    names = [first, *(f"{first} and {other}" for other in others[:3])]
    free = (name for name in names if name not in taken)
    return next(free, None) or free_id(first, set(taken), " ")
