"""Small tiles of thresholds and noise. They are tables, so every back end sees the same values."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array

_SIDE = 64


def _table(ranks: Array, levels: int) -> NDArray[np.float32]:
    values = (ranks * levels // ranks.size + 0.5) / levels
    return np.dstack([values, values, values, np.ones_like(values)]).astype(np.float32)


def _shuffled() -> Array:
    # RandomState, unlike Generator, promises the same numbers in every numpy version.
    return np.random.RandomState(1).permutation(_SIDE * _SIDE).reshape(_SIDE, _SIDE)


@cache
def bayer() -> NDArray[np.float32]:
    ranks = np.zeros((1, 1), int)
    for _ in range(3):
        ranks = np.block([[4 * ranks, 4 * ranks + 2], [4 * ranks + 3, 4 * ranks + 1]])
    return _table(ranks, 64)


@cache
def blue_noise() -> NDArray[np.float32]:
    """Ranks the texels by always filling the largest void that is left."""
    offset = np.minimum(np.arange(_SIDE), _SIDE - np.arange(_SIDE)) ** 2
    # Whole numbers only: the order must not depend on a processor's rounding.
    push = np.tile((1 << 44) // (offset[:, None] + offset + 3) ** 3, (2, 2))
    crowding = _shuffled().astype(np.int64) << 18
    ranks = np.zeros((_SIDE, _SIDE), int)
    for rank in range(ranks.size):
        y, x = divmod(int(crowding.argmin()), _SIDE)
        ranks[y, x] = rank
        crowding += push[_SIDE - y : 2 * _SIDE - y, _SIDE - x : 2 * _SIDE - x]
        crowding[y, x] = 1 << 60
    return _table(ranks, 256)


@cache
def white_noise() -> NDArray[np.float32]:
    return _table(_shuffled(), 256)


PATTERNS = {"bayer": bayer, "blue_noise": blue_noise}
