"""Which of a list's colorways look alike to color-blind viewers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array
from ...color.vision import Confusion, confusions
from ...stack.method import Layer
from ...stack.recolor import Source
from ..material.colorways import Colorways, stacks_of
from ..material.stack import Stack
from . import small
from .state import state

_COMPARISONS = 1 << 19  # Texels times pairs of colorways.


def among(colorways: Colorways) -> list[Confusion]:
    names = colorways.names
    stacks = [Stack(material) for material in colorways.materials]
    if len(names) < 2 or not stacks:
        return []
    side = int(np.clip((_COMPARISONS / len(stacks)) ** 0.5 / len(names), 8, 48))
    colors: dict[str, list[Array]] = {name: [] for name in names}
    for stack in stacks:
        source = small.source_of(stack)
        source = replace(source, pixels=small.shrunk(source.pixels, side))
        key = small.source_key(stack), side
        for name, layers in stacks_of(stack.material, stack.layers).items():
            make = partial(_visible_colors, source, layers)
            colors[name].append(
                state.pictures.visible_colors.get((key, small.layers_key(layers)), make)
            )
    return confusions({name: np.concatenate(parts) for name, parts in colors.items()})


def _visible_colors(source: Source, layers: Sequence[Layer]) -> Array:
    pixels = small.recolored(source, layers, np.float32).reshape(-1, 4)
    return np.asarray(pixels[:, :3] * (pixels[:, 3:] >= 0.5))
