"""The main colors of a colorway, for its row in the list."""

from functools import lru_cache

import numpy as np

from ...color.colors import Color
from ...generate.naming import by_area, main_colors
from ...stack.method import Layer
from ...stack.swatches import Swatches
from ..edit import coverages
from ..material import own_values
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack

CHIPS = 4


def chips_of(stack: Stack, name: str) -> tuple[Color, ...]:
    """The largest first. Empty unless the stack is swatches alone, which say what it shows."""
    colorways = Colorways.of(stack.material)
    if not colorways or name not in colorways.names:
        return ()
    shown = [(k, v) for k in stack.layers if (v := _shown(colorways, k, name)).enabled]
    if len(shown) != 1 or not (swatches := shown[0][1].values.get("swaps")):
        return ()
    found = coverages.remembered(shown[0][0])
    return _chips(swatches, tuple(found.areas.tolist()) if found else None)


def _shown(colorways: Colorways, layer: LayerNode, name: str) -> Layer:
    """Only the active colorway needs the sockets, which are slow to read."""
    if name == colorways.active_name:
        return colorways.variant(layer, name)
    return own_values.as_shown(layer, layer.method.layer(layer.saved(colorways.number(name))))


@lru_cache(maxsize=256)
def _chips(swatches: Swatches, areas: tuple[float, ...] | None) -> tuple[Color, ...]:
    # Until they are measured: the changed ones, which tell colorways apart, and Find Colors' order.
    guessed = [2 * swatch.is_changed + 1 / rank for rank, swatch in enumerate(swatches, 1)]
    sizes = np.array(areas or guessed)
    return tuple(each.color for each in main_colors(by_area(swatches, sizes))[:CHIPS])
