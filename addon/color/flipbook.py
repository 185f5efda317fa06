"""The frames of an animation as one image, which can be recolored like any other."""

from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..errors import ColorwayError


class Flipbook(NamedTuple):
    """How the cells of a sheet play, in reading order."""

    durations: tuple[float, ...]  # Of each frame, in milliseconds.
    plays: int = 0  # 0 is forever.
    columns: int = 1

    def frames(self, sheet: Array) -> Array:
        """The cells along a new first axis. Of one column, it is not a copy."""
        rows = -(-len(self.durations) // self.columns)
        if len(sheet) % rows or sheet.shape[1] % self.columns:
            raise ColorwayError(f"The sheet no longer divides into {self.columns} × {rows} frames")
        cell = len(sheet) // rows, sheet.shape[1] // self.columns, *sheet.shape[2:]
        cells = sheet.reshape(rows, cell[0], self.columns, *cell[1:]).swapaxes(1, 2)
        return cells.reshape(-1, *cell)[: len(self.durations)]


def laid_out(frames: Array, columns: int = 1, empty: int = 0) -> Array:
    """The reverse of `Flipbook.frames`. Cells that are left over hold `empty`."""
    if spare := -len(frames) % columns:
        frames = np.concatenate([frames, np.full((spare, *frames.shape[1:]), empty, frames.dtype)])
    cells = frames.reshape(-1, columns, *frames.shape[1:]).swapaxes(1, 2)
    return cells.reshape(-1, columns * frames.shape[2], *frames.shape[3:])


def square_columns(count: int, height: int, width: int) -> int:
    """How many frames go in a row of a sheet that is about square."""
    return min(max(round((count * height / width) ** 0.5), 1), count)


def check_frames(count: int, width: int, height: int, name: str) -> None:
    if count > limits.ANIMATION_FRAMES:
        raise ColorwayError(f"{name}: too many frames; the limit is {limits.ANIMATION_FRAMES:,}")
    if count * width * height > limits.IMAGE_TEXELS:
        raise ColorwayError(
            f"{name}: {count:,} frames of {width} × {height} are too large; the limit is "
            f"{limits.IMAGE_TEXELS:,} pixels in all"
        )
