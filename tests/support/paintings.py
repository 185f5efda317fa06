"""A texture with grain, of which no lossless file is small."""

import numpy as np


def painting(side=256, seed=0):
    y, x = np.mgrid[:side, :side] / side
    grain = np.random.default_rng(seed).normal(0, 4, (side, side, 1))
    color = np.dstack([60 + 150 * x, 40 + 150 * y, 200 - 100 * x * y]) + grain
    return np.dstack([color, np.full_like(x, 255)]).round().astype(np.uint8)
