"""Palette atlases of gradients, as low-poly models have them."""

import colorsys
from typing import NamedTuple

import numpy as np
from made_art import image


class MadeAtlas(NamedTuple):
    pixels: np.ndarray
    cells: np.ndarray  # Each texel's cell, or -1 near a border.
    down: np.ndarray  # How far along its gradient each texel is, from 0 to 1.

    def pick(self, cell, down=0.5):
        best = np.where(self.cells == cell, abs(self.down - down), 9).argmin()
        return "#" + self.pixels.reshape(-1, 4)[best, :3].tobytes().hex()

    def turned(self):
        return MadeAtlas(*(np.ascontiguousarray(each.swapaxes(0, 1)) for each in self))


def gradient_atlas(stops, columns, size=(256, 256), margin=0.08):
    """`stops` has the RGB bytes of each cell from top to bottom, row by row."""
    stops, (y, x) = np.array(stops, float), np.indices(size) + 0.5
    rows = len(stops) // columns
    (row, down), (column, across) = (
        np.divmod(y * rows / size[0], 1),
        np.divmod(x * columns / size[1], 1),
    )
    cells, along = (row * columns + column).astype(int), down * (stops.shape[1] - 1)
    stop, share = along.astype(int), along[..., None] % 1
    colors = stops[cells, stop] * (1 - share) + stops[cells, stop + 1] * share
    is_inner = np.maximum(abs(down - 0.5), abs(across - 0.5)) < 0.5 - margin
    return MadeAtlas(image(colors), np.where(is_inner, cells, -1), down)


def random_stops(rng):
    """Paler on top and deeper below, with a hue that turns a little."""
    hue, turn = rng.random(), rng.uniform(-0.04, 0.04)
    saturation, value = rng.choice([0.05, 0.3, 0.6, 0.85]), rng.uniform(0.4, 0.85)
    shades = (turn, 0.6, 1.17), (0, 1, 1), (-turn, 1.1, rng.uniform(0.45, 0.8))
    found = [colorsys.hsv_to_rgb((hue + h) % 1, saturation * s, value * v) for h, s, v in shades]
    return np.array(found) * 255
