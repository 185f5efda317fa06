"""What layers read of a texel, besides its color."""

from collections.abc import Iterable

import numpy as np

from .method import Layer
from .program import compile_stack
from .recolor import Source


def reads_alpha(layer: Layer) -> bool:
    return "alpha" in compile_stack([layer]).graph.reads["color"]


def uses_alpha(layers: Iterable[Layer]) -> bool:
    return any(k.enabled and (k.changes_alpha or reads_alpha(k)) for k in layers)


def reads_place(layer: Layer) -> bool:
    """Whether texels of one color can come out different, by a mask, dithering or grain."""
    return Source(np.ones((1, 1, 4), np.float32)).depends_on_place(compile_stack([layer]))
