"""Which colors a texture shows, and how much of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .pixels import RGB_BITS, Pixels, as_words, convert, from_words, to_planes

# What a layer is given to look at: an array for each texture, with alpha 0 where it is unused.
Textures = Sequence[Pixels]


class Histogram(NamedTuple):
    colors: NDArray[np.float32]  # Linear RGB, shape (n, 3), never empty.
    weights: NDArray[np.float64]  # Shares that sum to 1.


def thinned(pixels: Pixels, most: int) -> Pixels:
    """Every n-th row and column, leaving about `most` texels."""
    step = max(1, round((pixels.shape[0] * pixels.shape[1] / most) ** 0.5))
    return pixels[step // 2 :: step, step // 2 :: step] if min(pixels.shape[:2]) > step else pixels


def histogram(textures: Textures, most: int = 1 << 18) -> Histogram:
    """Of the texels that are at least half opaque, or of all if there are none."""
    words = np.concatenate([as_words(convert(thinned(t, most), np.uint8)) for t in textures])
    visible = words[words >= 128 << 24]
    distinct, counts = np.unique(
        (visible if len(visible) else words) & RGB_BITS, return_counts=True
    )
    return Histogram(to_planes(from_words(distinct))[:3].T, counts / counts.sum())
