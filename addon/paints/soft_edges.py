"""Gives each texel on a soft edge the shares of the two sides that it is a blend of."""

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import RGB_BITS, as_words, from_words
from ..parallel import TILE, in_parts
from .cells import color_planes
from .likeness import Bytes, Floats, Mask, Numbers, Picks, inner, located, packed, squared

_RADII = (1, 2, 3)  # How far from a texel the two sides of its edge are looked for.
_LEAST_CONTRAST = 0.06
_OFF_LINE = 0.2  # How far a blend may lie from the line between the sides, for each unit of it.
_LINE = 0.7  # A texel that lies this far off is a line of its own, and parts the two sides.
_OFF_COST = 8.0
_SIDE = 0.016  # This near to one side, a texel is that side.
_MIDDLE = 64  # Of 255, for the lesser of two shares.
_SHADING_STEP = 3.5 / 255
_DARK = 0.05  # A squared length below which a pick's shades are no fractions of it.


def soften_edges(image: Bytes, shares: Bytes, picks: Picks, solid: Numbers | None = None) -> None:
    """Changes `shares`. The colors in `solid`, as RGB words, are never taken for blends."""
    height, width = image.shape[:2]
    reach = _RADII[-1]

    def work(rows: slice) -> tuple[Numbers, Bytes]:
        top = max(rows.start - reach, 0)
        border = _near_borders(shares[top : rows.stop + reach])
        at = np.flatnonzero(border[rows.start - top : rows.stop - top]) + rows.start * width
        if solid is not None:
            at = at[~np.isin(as_words(image)[at] & RGB_BITS, solid)]
        at, *sides = _sides(image, shares, at)
        return at, _blended(image, shares, picks, at, *sides)

    # All are worked out before any is stored, so that the order of the bands does not matter.
    for at, texels in in_parts(work, height, max(4 * reach, TILE // width)):
        as_words(shares)[at] = as_words(texels)


def _owners(words: NDArray[np.uint32]) -> Bytes:
    """For texels of a share map, 1 more than the first pick's number, or 0 if most is nobody's."""
    owned = (words >> 16 & 255) + (words >> 24) > 127
    return np.asarray((words.astype(np.uint8) + 1) * owned)


def _near_borders(shares: Bytes) -> Mask:
    owners = _owners(as_words(shares)).reshape(shares.shape[:2])
    near = np.zeros(owners.shape, bool)
    for labels, marks in ((owners, near), (owners.T, near.T)):
        for step in (1, 2):
            differs = labels[step:] != labels[:-step]
            marks[step:] |= differs
            marks[:-step] |= differs
    return near


def _colors(image: Bytes, at: Numbers) -> Floats:
    return color_planes(from_words(as_words(image).take(at)))


def _sides(image: Bytes, shares: Bytes, at: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Those of the texels that are blends, and the two texels that each lies between."""
    height, width = image.shape[:2]
    y, x = np.divmod(at, width)
    colors, words, mapped = _colors(image, at), as_words(image), as_words(shares)
    best, first, second = np.zeros(len(at), np.float32), at.copy(), at.copy()
    for radius in _RADII:
        for place, size, stride in ((y, height, width), (x, width, 1)):
            before = at - np.minimum(place, radius) * stride
            after = at + np.minimum(size - 1 - place, radius) * stride
            k = np.flatnonzero(_owners(mapped.take(before)) != _owners(mapped.take(after)))
            before, after = before[k], after[k]
            one, other = mapped.take(before), mapped.take(after)
            start = _colors(image, before)
            gap, offset = _colors(image, after) - start, colors.take(k, axis=1) - start
            off, length = np.sqrt(located(offset, gap)[1]), np.sqrt(squared(gap))
            # A wider pair must be clearly better, or it would reach into the shading.
            merit = (length - _OFF_COST * off) * (1 - 0.02 * radius)
            good = (merit > best[k]) & (length > _LEAST_CONTRAST) & (off < _OFF_LINE * length)
            good &= np.minimum(words.take(before), words.take(after)) >> 24 > 0
            good &= ~(_is_fading(one, other) | _is_gradient(one, other))
            if radius > 1:
                good[good] = ~_crosses_line(image, before[good], after[good], stride)
            k = k[good]
            best[k], first[k], second[k] = merit[good], before[good], after[good]
    found = best > 0
    return at[found], first[found], second[found]


def _crosses_line(image: Bytes, before: Numbers, after: Numbers, stride: int) -> Mask:
    """Whether a texel between the two is far from being a blend of them."""
    start = _colors(image, before)[:, None]
    gap = _colors(image, after)[:, None] - start
    between = np.minimum(before + np.arange(1, 2 * _RADII[-1])[:, None] * stride, after)
    offsets = _colors(image, between.ravel()).reshape(3, *between.shape) - start
    return np.asarray((located(offsets, gap)[1] > squared(gap) * _LINE**2).any(axis=0))


def _is_fading(one: NDArray[np.uint32], other: NDArray[np.uint32]) -> Mask:
    """Whether two texels of a share map both have a part of one pick, and nothing else."""
    shares = np.stack([one >> 16, other >> 16])
    return np.asarray(((shares > 0) & (shares < 255)).all(axis=0) & ((one ^ other) & 255 == 0))


def _is_gradient(one: NDArray[np.uint32], other: NDArray[np.uint32]) -> Mask:
    """Whether they are the same two picks, either way round, near the middle of their blend."""
    is_turned = (one & 255 == other >> 8 & 255) & (other & 255 == one >> 8 & 255)
    return np.asarray(is_turned & (np.minimum(one, other) >> 24 > _MIDDLE))


def _is_level_with(image: Bytes, at: Numbers, side: Numbers) -> Mask:
    """Whether the next texel toward `side` is much the same, so that the rest is only shading."""
    stride = np.where(abs(side - at) < image.shape[1], 1, image.shape[1])
    step = _colors(image, at + np.sign(side - at) * stride) - _colors(image, at)
    return np.asarray((abs(step).max(axis=0) < _SHADING_STEP) & (side != at))


def _blended(
    image: Bytes, shares: Bytes, picks: Picks, at: Numbers, first: Numbers, second: Numbers
) -> Bytes:
    start, end = _colors(image, first), _colors(image, second)
    along = inner(_colors(image, at) - start, end - start) / squared(end - start)
    near = _SIDE / np.sqrt(squared(end - start))
    along = np.where(along > 1 - near, 1, along * (along > near))
    for side, whole in ((first, 0), (second, 1)):
        along[_is_level_with(image, at, side) & (abs(along - whole) < 0.5)] = whole
    one, other = (from_words(as_words(shares).take(side)) for side in (first, second))
    totals = [(side[:, 2] + side[:, 3]) / np.float32(255) for side in (one, other)]
    amounts = [totals[0] * (1 - along), totals[1] * along]
    # Against nobody, a share says how much of the pick itself is there: less, for a dark shade.
    for amount, side, color in zip(amounts, (one, other), (start, end), strict=True):
        pick = picks.colors.take(side[:, 0], axis=1)
        strength = (inner(color, pick) + _DARK) / (squared(pick) + _DARK)
        amount *= np.where(np.minimum(*totals) > 0.5, 1, np.minimum(strength, 1))
    result = packed(one[:, 0], other[:, 0], *amounts)
    result[along == 0], result[along == 1] = one[along == 0], other[along == 1]
    return result
