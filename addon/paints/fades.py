"""Finds where a paint fades evenly into a color that is no pick, as in a glow or a blurred edge.

Judged as shades, such cells would be the paint's up to some point and keep its old color beyond.
"""

from collections.abc import Iterator

import numpy as np

from .cells import CellGrid, CellSteps
from .likeness import Bytes, Floats, Mask, Picks, inner, squared

_ENDS = 6  # How many of the commonest colors that are nobody's are tried as the far end.
_LEAST_CHROMA = 0.15  # Between grays, a fade cannot be told from shading.
_OFF_LINE = 0.02  # How far a cell may lie from the line between the two ends.
_MOST_STEP = 0.25  # Of the line's length, from one cell to the next. A larger step is an edge.
_STAGES = 8  # A fade has cells in each of this many stretches.
_EVEN = 0.85  # The share of a fade's cells whose neighbors are all in it too.
_MOST_TRIED = 8192  # Cells, for a first look.


def follow_fades(grid: CellGrid, picks: Picks, shares: Bytes) -> None:
    """Changes the cells' `shares`, so that they fall as evenly as the color does."""
    nobody = shares[..., 2] == 0
    free = shares[..., 3] == 0
    some = grid.colors.reshape(3, -1)[:, :: nobody.size // _MOST_TRIED | 1]
    for end in _common_colors(grid.colors[:, nobody]):
        for number, start in enumerate(picks.colors.T):
            gap = end - start
            if np.linalg.norm(gap - gap.mean()) < _LEAST_CHROMA:
                continue
            along, on_line = _projected(some, start, gap)
            if not _fills_stages(along[on_line]):
                continue
            along, on_line = _projected(grid.colors, start, gap)
            on_line &= free & (nobody | (shares[..., 0] == number))
            inside = _reached(grid, along, on_line)
            if _fills_stages(along[inside]) and _is_even(along, inside):
                share = (1 - along[inside] / _far_end(along[inside])).clip(0, 1)
                shares[inside, 2] = share * 255 + 0.5
                shares[inside, 0] = number * (shares[inside, 2] > 0)
                free &= ~inside


def _common_colors(colors: Floats) -> Iterator[Floats]:
    red, green, blue = (colors * 7.99).astype(np.intp)
    bins = red << 6 | green << 3 | blue
    sizes = np.bincount(bins)
    for number in np.argsort(-sizes, kind="stable")[: min(_ENDS, np.count_nonzero(sizes))]:
        yield colors[:, bins == number].mean(axis=1)


def _projected(colors: Floats, start: Floats, gap: Floats) -> tuple[Floats, Mask]:
    """How far along the line each color lies, and whether it is on it."""
    start, gap = (each.reshape(3, *[1] * (colors.ndim - 1)) for each in (start, gap))
    along = inner(colors - start, gap) / squared(gap)
    return along, (squared(colors - start - gap * along) < _OFF_LINE**2) & (along > -_OFF_LINE)


def _fills_stages(along: Floats) -> bool:
    return len(np.unique((along * _STAGES).astype(np.intp).clip(0, _STAGES - 1))) == _STAGES


def _reached(grid: CellGrid, along: Floats, on_line: Mask) -> Mask:
    """The cells that small steps along the line lead to, from those of the pick's own color."""

    def walls(along: Floats, on_line: Mask) -> CellSteps:
        is_open = on_line[1:] & on_line[:-1] & (abs(np.diff(along, axis=0)) < _MOST_STEP)
        return CellSteps(*[(~is_open).astype(np.float32)] * 2)

    walled = grid._replace(down=walls(along, on_line), right=walls(along.T, on_line.T))
    starts = ~(on_line & (along < 1 / _STAGES))
    return np.asarray(walled.path_costs(starts[None].astype(np.float32), 1, 0)[0] < 0.5)


def _is_even(along: Floats, inside: Mask) -> bool:
    """In a rough texture, only stray cells lie on any one line."""
    padded = np.pad(inside, 1, "edge")
    among = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    return bool(among[inside & (abs(along - 0.5) < 0.35)].mean() > _EVEN)


def _far_end(along: Floats) -> float:
    """Where the fade stops. If it runs into a flat color, all of that lies beyond."""
    last = along[along > along.max() * (1 - 1 / _STAGES)]
    middle = np.count_nonzero(abs(along / along.max() - 0.5) < 0.25) * 2 / _STAGES
    return float(
        np.quantile(last, 0.5) - 4 * _spread(last) if len(last) > 3 * middle else last.max()
    )


def _spread(values: Floats) -> float:
    return float(np.median(abs(values - np.median(values))))
