"""Lays out pictures in a labeled grid."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..arrays import Array
from .pixels import Pixels
from .resample import resized

# A text's coverage, from 0 to 1, in a strip of the given width and height.
Lettering = Callable[[str, int, int], Array]

# Neutral, so as not to tint the colors, and between white and black art.
PAPER, CARD, INK = 48, 92, 240
_WIDEST = 4000


def columns_for(count: int) -> int:
    """A row of up to four, and then a grid that is a little wider than high."""
    rows = 1 if count <= 4 else max(2, round(math.sqrt(count / 1.5)))
    return math.ceil(count / rows)


def cell_side(count: int) -> int:
    return min(480, _WIDEST // columns_for(count))


def contact_sheet(pictures: Mapping[str, Pixels], lettering: Lettering) -> Pixels:
    """Of 8-bit pictures that all have one size. The sheet is opaque."""
    side, columns = cell_side(len(pictures)), columns_for(len(pictures))
    gap, strip = side // 24, max(side // 10, 28)
    rows, picture_columns = next(iter(pictures.values())).shape[:2]
    scale = (side - 2 * gap) / max(rows, picture_columns)
    scale = math.floor(scale) if scale > 1 else scale  # Pixel art stays crisp.
    width, height = max(round(picture_columns * scale), 1), max(round(rows * scale), 1)
    card = max(width + 2 * gap, side // 2), height + 2 * gap
    step = card[0] + gap, card[1] + strip + gap // 2
    shape = math.ceil(len(pictures) / columns) * step[1] + gap, columns * step[0] + gap, 4
    sheet = np.full(shape, (PAPER, PAPER, PAPER, 255), np.uint8)
    for number, (name, picture) in enumerate(pictures.items()):
        cell = sheet[gap + number // columns * step[1] :, gap + number % columns * step[0] :]
        cell[: card[1], : card[0], :3] = CARD
        fitted = resized(picture, width, height)
        _lay(cell[gap:, (card[0] - width) // 2 :], fitted[..., :3], fitted[..., 3] / 255)
        _lay(cell[card[1] :], INK, lettering(name, card[0], strip))
    return sheet


def _lay(corner: Pixels, color: Array | int, coverage: Array) -> None:
    under = corner[: coverage.shape[0], : coverage.shape[1], :3]
    share = coverage[..., None]
    under[:] = under * (1 - share) + color * share + 0.5


def trimmed(pictures: Sequence[Pixels]) -> list[Pixels]:
    """Without the margin that is clear in all of them."""
    seen = np.logical_or.reduce([picture[..., 3] > 0 for picture in pictures])
    rows, columns = np.flatnonzero(seen.any(axis=1)), np.flatnonzero(seen.any(axis=0))
    if not len(rows):
        return list(pictures)
    return [each[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] for each in pictures]
