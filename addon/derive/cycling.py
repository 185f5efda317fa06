"""Palette cycling as frames."""

from collections.abc import Sequence

import numpy as np

from ..color.flipbook import laid_out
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
    sheet_columns(last - first + 1, *source.pixels.shape[:2])  # Before the work.
    frames = []
    for step in range(last - first + 1):
        shifted = layer.changed({"offset": layer.values["offset"] + step})
        frames.append(source.recolor([shifted if k is layer else k for k in layers], np.uint8))
    return frames


def sheet_columns(count: int, height: int, width: int) -> int:
    """One row, unless that would be wider than the 8192 texels that every GPU takes."""
    columns = max(1, min(count, 8192 // width))
    check_size(width * columns, height * -(-count // columns), "All the frames together")
    return columns


def sprite_sheet(frames: Sequence[Pixels]) -> Pixels:
    return laid_out(np.stack(frames), sheet_columns(len(frames), *frames[0].shape[:2]))
