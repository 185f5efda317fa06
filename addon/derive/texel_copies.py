"""A texture with some of its areas copied into free or added space."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import Pixels
from ..parts.arrays import Flags, Ints

Size = tuple[int, int]  # Width and height.


class TexelPairs(NamedTuple):
    """Some texels of the new texture, and the texels of the old one that they show."""

    new: Ints  # Flat indices, counted from the top row.
    old: Ints
    cells: Ints  # Flat indices into the layout's grid.


@dataclass(frozen=True, eq=False)
class TexelCopies:
    """It is in cells, so it fits every map of a material, whatever size that has.

    The old texture lies at the bottom left, and runs on over the added space as its sampler would.
    """

    # (rows, columns, 2), the bottom row first: how many cells right and up each cell was moved.
    shifts: NDArray[np.int16]
    growth: Size  # How many times as wide and as high as the old texture it is.
    repeats: bool

    @property
    def grid(self) -> Size:
        """The cells of the old texture."""
        return self.shifts.shape[1] // self.growth[0], self.shifts.shape[0] // self.growth[1]

    @property
    def copied(self) -> Flags:
        return np.asarray(self.shifts.any(axis=2))

    def text(self) -> str:
        shifts = base64.b64encode(zlib.compress(self.shifts.astype("<i2").tobytes())).decode()
        return json.dumps([self.shifts.shape, self.growth, self.repeats, shifts])

    @classmethod
    def from_text(cls, text: str) -> "TexelCopies":
        shape, (across, up), repeats, shifts = json.loads(text)
        values = np.frombuffer(zlib.decompress(base64.b64decode(shifts)), "<i2")
        return cls(values.reshape(shape), (across, up), repeats)

    def enlarged(self, pixels: Pixels) -> Pixels:
        """With at least a texel for each cell."""
        for axis, cells in enumerate(self.grid[::-1]):
            if pixels.shape[axis] < cells:
                pixels = pixels.repeat(-(-cells // pixels.shape[axis]), axis)
        return pixels

    def continued(self, pixels: Pixels) -> Pixels:
        """New pixels of the new size, with nothing copied yet."""
        (height, width), (across, up) = pixels.shape[:2], self.growth
        if self.repeats:
            return np.tile(pixels, (up, across, 1))
        return np.pad(pixels, ((height * (up - 1), 0), (0, width * (across - 1)), (0, 0)), "edge")

    def pairs(self, size: Size, chosen: Flags) -> TexelPairs:
        """For the chosen cells, where the old texture has this size."""
        (width, height), (columns, rows), (across, up) = size, self.grid, self.growth
        column_of = (np.arange(width * across) * 2 + 1) * columns // (2 * width)
        row_of = (np.arange(height * up)[::-1] * 2 + 1) * rows // (2 * height)
        new = np.flatnonzero(chosen[row_of][:, column_of])
        down, x = np.divmod(new, width * across)
        cells = row_of[down] * self.shifts.shape[1] + column_of[x]
        shifts = in_texels(self.shifts.reshape(-1, 2), self.grid, size)
        x, y = x - shifts[cells, 0], height * up - 1 - down - shifts[cells, 1]
        return TexelPairs(new, self._flat(x, y, size), cells)

    def _flat(self, x: Ints, y: Ints, size: Size) -> Ints:
        width, height = size
        if self.repeats:
            return (height - 1 - y % height) * width + x % width
        return (height - 1 - y.clip(0, height - 1)) * width + x.clip(0, width - 1)

    def applied(self, pixels: Pixels) -> Pixels:
        pixels = self.enlarged(pixels)
        result = self.continued(pixels)
        pairs = self.pairs((pixels.shape[1], pixels.shape[0]), self.copied)
        result.reshape(-1, 4)[pairs.new] = pixels.reshape(-1, 4)[pairs.old]
        return result


def in_texels(shifts: Ints, grid: Size, size: Size) -> Ints:
    """Copies move by whole texels, so that nothing is resampled."""
    return np.asarray(np.rint(shifts * np.divide(size, grid)), np.intp)
