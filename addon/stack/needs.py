"""What layers read of a texel, besides its color."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ..color.pixels import MemoryPicture
from .method import Layer, Method
from .program import Program, compile_stack
from .recolor import Source

_ANY_PICTURE = MemoryPicture("", np.ones((1, 1, 4), np.float32))


def _program(layer: Layer) -> Program:
    """Whichever images it reads, so that materials that share a layer share the work."""
    values = layer.with_pictures(lambda _: _ANY_PICTURE).values.items()
    return _compiled(
        layer.method, *((k, tuple(v) if isinstance(v, list) else v) for k, v in values)
    )


@lru_cache(maxsize=64)
def _compiled(method: Method, *values: tuple[str, object]) -> Program:
    return compile_stack([Layer(method, dict(values))])


def reads_alpha(layer: Layer) -> bool:
    return "alpha" in _program(layer).graph.reads["color"]


def uses_alpha(layers: Iterable[Layer]) -> bool:
    return any(k.enabled and (k.changes_alpha or reads_alpha(k)) for k in layers)


def reads_place(layer: Layer) -> bool:
    """Whether texels of one color can come out different, by a mask, dithering or grain."""
    return Source(_ANY_PICTURE.array).depends_on_place(_program(layer))
