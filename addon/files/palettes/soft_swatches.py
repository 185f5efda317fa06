"""Finds the swatches in a picture that was resized or compressed, so that their edges are soft."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...color.pixels import Pixels, convert

Levels = NDArray[np.int16]
Stretch = tuple[int, int]  # A start and an end along one side.

_SMALLEST_SIDE = 4
_LINES = 48  # Looked at across each side.
_NOISE = 4  # Levels that a swatch's pixels may differ by.
_SLIVER = 12  # JPEG leaves flat stretches up to this many pixels long beside an edge.
_MOST_CELLS = 1024


class SoftSwatches(NamedTuple):
    cells: Pixels  # A texel for each swatch, as they lie.
    widths: list[float]  # Of the swatches along the side that has more, edges included.
    blur: float  # The widest edge, as a share of a typical swatch.


def soft_swatches(pixels: Pixels) -> SoftSwatches | None:
    """None unless the picture is a strip or grid of flat areas."""
    if min(pixels.shape[:2]) < _SMALLEST_SIDE:
        return None
    image = convert(pixels, np.uint8)
    rows, columns = _stretches(image.swapaxes(0, 1)), _stretches(image)
    if not 1 < len(rows) * len(columns) <= _MOST_CELLS:
        return None
    blur = max(_blur(rows, len(image)), _blur(columns, image.shape[1]))
    cells = np.empty((len(rows), len(columns), 4), np.uint8)
    for y, x in np.ndindex(cells.shape[:2]):
        area = _thinned(_thinned(image[slice(*rows[y]), slice(*columns[x])]).swapaxes(0, 1))
        cells[y, x] = color = np.median(area, axis=(0, 1)).round()
        if blur > 1 or (abs(area - color).max(axis=2) <= _NOISE).mean() < 0.6:
            return None
    along, length = (columns, image.shape[1]) if len(columns) > 1 else (rows, len(image))
    cuts = [0, *((end + start) / 2 for (_, end), (start, _) in pairwise(along)), length]
    rim = np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])
    if min(cells.shape[:2]) > 2 and np.ptp(rim, axis=0).max() <= _NOISE:  # A margin.
        cells, cuts = cells[1:-1, 1:-1], cuts[1:-1]
    return SoftSwatches(cells, np.diff(cuts).tolist(), blur)


def _thinned(image: Pixels) -> Levels:
    """Some of its rows, with no color under alpha 0."""
    rows = image[:: len(image) // _LINES + 1].astype(np.int16)
    return np.asarray(rows * (rows[..., 3:] > 0), np.int16)


def _differ(these: Levels, those: Levels) -> NDArray[np.bool_]:
    """Whether columns differ in most rows, and so by more than grain or a caption."""
    return np.asarray((abs(these - those).max(axis=-1) > _NOISE).mean(axis=0) > 0.3)


def _stretches(image: Pixels) -> list[Stretch]:
    """The runs of columns that are alike."""
    lines = _thinned(image)
    width = lines.shape[1]
    places, reach = np.arange(width), 1 + width // 512
    before, after = (lines.take(places + step, axis=1, mode="clip") for step in (-reach, reach))
    flat = ~_differ(before, after)
    ends = np.flatnonzero(np.diff(flat, prepend=False, append=False)).tolist()
    found = _joined(lines, list(zip(ends[::2], ends[1::2], strict=True)))
    shortest = min(_typical(found) / 3, _SLIVER) if found else 0
    return _joined(lines, [(start, end) for start, end in found if end - start >= shortest])


def _joined(lines: Levels, stretches: list[Stretch]) -> list[Stretch]:
    """Neighbors of one color are one swatch, which noise has split."""
    joined: list[Stretch] = []
    for start, end in stretches:
        middle = lines[:, (start + end) // 2]
        if joined and not _differ(lines[:, sum(joined[-1]) // 2], middle):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _typical(stretches: list[Stretch]) -> float:
    """The length of the stretch that a typical pixel is in."""
    lengths = [end - start for start, end in stretches]
    return float(np.median(np.repeat(lengths, lengths)))


def _blur(stretches: list[Stretch], length: int) -> float:
    gaps = np.diff([0, *np.ravel(stretches), length])[::2]
    return float(gaps.max()) / _typical(stretches)
