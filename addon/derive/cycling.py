"""Palette cycling as frames."""

from collections.abc import Sequence

import numpy as np

from ..color.pixels import Pixels, check_size
from ..errors import ColorwayError
from ..stack.method import Layer
from ..stack.recolor import Source


def cycle_frames(source: Source, layers: Sequence[Layer]) -> list[Pixels]:
    """One frame for each step of the last indexed layer's offset, until it comes around."""
    places = [k for k, layer in enumerate(layers) if layer.enabled and "cycle" in layer.values]
    if not places:
        raise ColorwayError("Cycling needs an Indexed Palette layer; Index Image makes one")
    layer = layers[places[-1]]
    first, last = layer.values["cycle"] or (0, len(layer.values["palette"]) - 1)
    height, width = source.pixels.shape[:2]
    columns, rows = _grid(last - first + 1, width)
    check_size(width * columns, height * rows, "All the frames together")
    frames = []
    for step in range(last - first + 1):
        shifted = layer.changed({"offset": layer.values["offset"] + step})
        frames.append(source.recolor([shifted if k is layer else k for k in layers], np.uint8))
    return frames


def _grid(count: int, width: int) -> tuple[int, int]:
    """One row, unless that would be wider than the 8192 texels that every GPU takes."""
    columns = max(1, min(count, 8192 // width))
    return columns, -(-count // columns)


def sprite_sheet(frames: Sequence[Pixels]) -> Pixels:
    columns, rows = _grid(len(frames), frames[0].shape[1])
    cells = [*frames, *[np.zeros_like(frames[0])] * (columns * rows - len(frames))]
    return np.vstack([np.hstack(cells[k : k + columns]) for k in range(0, len(cells), columns)])
