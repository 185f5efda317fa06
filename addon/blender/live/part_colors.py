"""Keeps a part's old color true when its texture is repainted or replaced."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ... import parts
from ...color.colors import Color, to_encoded
from ...stack.swatches import Swatch, Swatches, same_color
from ..material import own_values
from ..material.colorways import write_active
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from .part_model import PartModel
from .shared_layers import settle

_REPAINTED = 0.08  # Between sRGB values. Less is a touch-up, which changes no swatch.


def repainted_parts(model: PartModel, swatches: Swatches) -> dict[int, Color]:
    """By id, the color of each part that is no longer the one that its swatch has."""
    labels, found = model.labels(swatches), {}
    for label, swatch in enumerate(swatches, 1):
        if swatch.clicks and (inside := labels == label).any():
            color = parts.typical_color(model.analysis, inside)
            now, before = to_encoded([color, swatch.pick])[:, :3]
            if np.linalg.norm(now - before) > _REPAINTED:
                found[swatch.id] = color
    return found


def with_old_color(swatch: Swatch, old: Color) -> Swatch:
    """A part that protected its color goes on doing so."""
    protects = swatch.old and swatch.new and same_color(swatch.new, swatch.old)
    return replace(swatch, old=old, new=old if protects else swatch.new)


def set_old_colors(uses: Iterable[tuple[Stack, LayerNode]], colors: Mapping[int, Color]) -> None:
    """In every colorway."""

    def changed(swatch: Swatch) -> Swatch:
        return with_old_color(swatch, colors.get(swatch.id, swatch.pick))

    for stack, layer in uses:
        for number in [entry.number for entry in layer.data.saved]:
            values = layer.saved(number)
            layer.save_as(number, {**values, "swaps": tuple(map(changed, values["swaps"]))})
        swaps = tuple(map(changed, own_values.read(layer).values["swaps"]))
        write_active(stack.material, layer, {"swaps": swaps})
        settle(layer)
