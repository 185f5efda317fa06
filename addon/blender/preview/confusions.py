"""Which of a list's colorways look alike to color-blind viewers. Cheap enough for a panel."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...color.vision import Confusion, confusions
from ...methods.method import Layer
from ..colorways import Colorways, stacks_of
from ..stack import Stack
from . import small
from .cache import Recent

_COMPARISONS = 1 << 19  # Texels times pairs of colorways.
_colors: Recent[NDArray[Any]] = Recent(1024)
_found: Recent[list[Confusion]] = Recent(8)


def among(colorways: Colorways) -> list[Confusion]:
    names = colorways.names
    stacks = [Stack(material) for material in colorways.materials]
    if len(names) < 2 or not stacks:
        return []
    side = int(np.clip((_COMPARISONS / len(stacks)) ** 0.5 / len(names), 8, 48))
    keys, makers = [], []
    for stack in stacks:
        source = small.source_key(stack)
        for layers in stacks_of(stack.material, stack.layers).values():
            keys.append((source, small.layers_key(layers), side))
            makers.append(partial(_visible_colors, stack, layers, side))

    def find() -> list[Confusion]:
        parts = list(map(_colors.get, keys, makers))
        return confusions({n: np.concatenate(parts[k :: len(names)]) for k, n in enumerate(names)})

    return _found.get(colorways.record.session_uid, find, (*names, *keys))


def _visible_colors(stack: Stack, layers: Sequence[Layer], side: int) -> NDArray[Any]:
    source = small.source_of(stack)
    source = replace(source, pixels=small.shrunk(source.pixels, side))
    pixels = small.recolored(source, layers, np.float32).reshape(-1, 4)
    return np.asarray(pixels[:, :3] * (pixels[:, 3:] >= 0.5))
