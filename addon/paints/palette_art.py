"""Tells pixel art and flat art, which have few colors and hard steps, from other images."""

import numpy as np
from numpy.typing import NDArray

from ..color.distinct import few_words
from ..color.pixels import RGB_BITS, as_words, from_words
from .cells import color_planes
from .likeness import Bytes, Numbers, inner, squared

Words = NDArray[np.uint32]
PALETTE_SIZE = 256
_PALETTE_STEP = 0.05  # In pixel art, most changes from texel to texel are larger than this.
_PALETTE_SAMPLE = 1 << 18
_LEAST_FLAT = 0.1  # Art with soft edges has every level too, but more of it is flat.
_MANY_LEVELS = 48
_LEAST_SIDE = 16  # Fewer blocks than these are stripes or boxes, and no enlarged pixels.


def palette_colors(image: Bytes) -> Numbers | None:
    """Of pixel art or flat art, the colors that fill areas, as RGB words. Of other images, None."""
    words = as_words(image).reshape(image.shape[:2])
    rows = np.arange(0, len(words), max(1, words.size // _PALETTE_SAMPLE))
    here, below = words[rows], words[np.minimum(rows + 1, len(words) - 1)]
    is_seen = here >> 24 > 0
    if len(colors := few_words([here[is_seen]], PALETTE_SIZE)) > PALETTE_SIZE:
        return None
    if not has_large_steps((here, below), (here[:, 1:], here[:, :-1])) or _is_blurred(here):
        return None
    flat = (here == below)[:, 1:] & (here[:, 1:] == here[:, :-1]) & (here[:, 1:] == below[:, :-1])
    if np.sum(flat & is_seen[:, 1:]) < _LEAST_FLAT * is_seen.sum() and _has_every_level(colors):
        return None
    return np.unique(here[:, 1:][flat] & RGB_BITS).astype(np.intp)


def has_large_steps(*neighbors: tuple[Words, Words]) -> bool:
    """Whether most changes between visible neighbors are more than noise or smooth shading."""
    steps = []
    for a, b in neighbors:
        changes = ((a ^ b) & RGB_BITS > 0) & (np.minimum(a, b) >> 24 > 0)
        gaps = color_planes(from_words(a[changes])) - color_planes(from_words(b[changes]))
        steps.append(abs(gaps).max(axis=0) > _PALETTE_STEP)
    large = np.concatenate(steps)
    return bool(large.sum() >= 0.75 * len(large))


def _is_blurred(words: Words) -> bool:
    """Whether most changes along the rows are steps of a longer slope, as in no pixel art."""
    steps = np.diff(color_planes(from_words(words).reshape(*words.shape, 4)), axis=2)
    goes_on = inner(steps[..., 1:], steps[..., :-1]) > 0
    slopes = goes_on[:, 3:] & goes_on[:, 2:-1] & goes_on[:, 1:-2] & goes_on[:, :-3]
    return bool(slopes.sum() > 0.5 * np.count_nonzero(squared(steps)))


def _has_every_level(colors: Words) -> bool:
    """As coarse grain in one hue does, though it has few colors and large steps."""
    values = from_words(colors)[:, :3].astype(np.int16)
    twins = (abs(values[:, None] - values).max(axis=2, initial=0) == 1).any(axis=1)
    return bool(twins.sum() > max(_MANY_LEVELS, 0.9 * len(colors)))


def enlargement(words: NDArray[np.integer]) -> int:
    """How many times the art was enlarged."""
    changes = [np.flatnonzero((k[1:] != k[:-1]).any(axis=1)) + 1 for k in (words, words.T)]
    scale = int(np.gcd.reduce(np.concatenate([*changes, words.shape])))
    return scale if min(words.shape) >= scale * _LEAST_SIDE else 1
