"""UDIM tiles: where they lie, and how their files are named. An ordinary image has the first."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array
from .images import FIRST_TILE


def is_tiled(tiles: Iterable[int]) -> bool:
    return list(tiles) != [FIRST_TILE]


def origin_of(tile: int) -> NDArray[np.float32]:
    """The UV of its lower left corner."""
    return np.array(divmod(tile - FIRST_TILE, 10)[::-1], np.float32)


def tiles_at(uv: Array) -> NDArray[np.intp]:
    return np.asarray(FIRST_TILE + np.floor(uv) @ (1, 10), np.intp)


def numbered_stem(stem: str, tile: int | str, tiles: Iterable[int]) -> str:
    """Of the file that holds one of these tiles."""
    return f"{stem}.{tile}" if is_tiled(tiles) else stem
