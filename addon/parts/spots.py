"""Clicks on a plain image, and which texels they take.

A click takes the shades of the clicked color, in the one of its nested areas that is most like a
whole thing. Pixel art has a rule of its own.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from ..cache import Recent
from ..color.colors import Color
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..paints.cells import cell_side, stored_bytes
from ..paints.likeness import SOFTNESS, Bytes, Floats, Mask
from .arrays import Ints, enlarged
from .nest_choice import level_odds
from .pixel_art import PixelArt
from .windows import Box, Click, Window

SEEN = 7  # With no more alpha, a texel is a hole.
_MOST_MARKS = 1 << 21
_MOST_SMALL = 24  # In cells. A thing that is no wider is looked at again, on finer cells,
_MARGIN = 8  # with its own width and this many more around it.
_AGREEING = 30.0  # The log odds for an area there that is just the one that was found at first.


class Spot(NamedTuple):
    color: Color  # The `from` color: that of the first click, which so lands on its new color.
    shares: Bytes  # (height, width), from 0 to 255.


class _Taken(NamedTuple):
    window: Window
    cells: Floats  # The share of each of the window's cells.
    clicks: Sequence[Click]
    texels: Mask | None = None  # Where those are known exactly.

    def with_fades(self, softness: float) -> "_Taken":
        if self.texels is not None:
            return self
        pick = self.window.picks(self.clicks, softness)
        return self._replace(cells=self.window.with_fades(self.cells, pick))

    def divided(self, at: Sequence[Click], not_at: Sequence[Click]) -> "_Taken":
        return self._replace(cells=self.window.divided(self.cells, at, not_at))

    def shares(self, softness: float) -> Bytes:
        if self.texels is None:
            return self.window.texel_shares(self.cells, self.window.picks(self.clicks, softness))
        return self._kept(self.texels) * np.uint8(255)

    def places(self) -> tuple[Ints, Ints]:
        """The rows and columns of its texels in the whole image, or of one in each cell."""
        if self.texels is None:
            (rows, columns), (y, x) = self.window.middles(), np.nonzero(self.cells > 0.5)
            return rows[y], columns[x]
        y, x = np.nonzero(self._kept(self.texels))
        return y + self.window.top, x + self.window.left

    def _kept(self, texels: Mask) -> Mask:
        return np.asarray(texels & enlarged(self.cells > 0, self.window.side, texels.shape))


class ClickedImage:
    """Keep it for all the parts of an image."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = stored_bytes(pixels)
        self.whole = Window(0, 0, self.pixels)
        self._known = Recent[_Taken](16)  # A click follows a hover at the same place.

    @cached_property
    def _art(self) -> PixelArt | None:
        return PixelArt.of(self.pixels)

    def spot(
        self, at: Sequence[Click], not_at: Sequence[Click] = (), softness: float = SOFTNESS
    ) -> Spot:
        """The part that the clicks `at` lie in, and those in `not_at` do not."""
        if not at:
            raise ColorwayError("A part needs at least one point in 'at'")
        found = np.zeros(self.pixels.shape[:2], np.uint8)
        areas = [area.with_fades(softness) for area in self._areas(at, not_at, softness)]
        for area in _pooled(areas, self.whole):
            own = found[area.window.box]
            np.maximum(own, area.divided(at, not_at).shares(softness), out=own)
        for number, click in enumerate((*at, *not_at)):
            found[self.whole.texel_at(click)] = 255 * (number < len(at))
        return Spot(self.whole.color_at(at[0]), found)

    @cached_property
    def side(self) -> int:
        """Of the squares that `marks` has, in texels. In pixel art they are its pixels."""
        if not self._art:
            return self.whole.side
        return self._art.scale * ceil(sqrt(self._art.words.size / _MOST_MARKS))

    def marks(self, at: Sequence[Click], not_at: Sequence[Click], softness: float) -> Mask:
        """The quick half of `spot`: the squares in which the part shows."""
        found = np.zeros([ceil(size / self.side) for size in self.pixels.shape[:2]], bool)
        for area in _pooled(self._areas(at, not_at, softness), self.whole):
            rows, columns = area.divided(at, not_at).places()
            shows = self.pixels[rows, columns, 3] > SEEN
            found[rows[shows] // self.side, columns[shows] // self.side] = True
        return found

    def _areas(self, at: Sequence[Click], not_at: Sequence[Click], softness: float) -> list[_Taken]:
        height, width = self.pixels.shape[:2]
        if outside := [click for click in (*at, *not_at) if not self.whole.holds(click)]:
            x, y = outside[0]
            raise ColorwayError(f"The point [{x:g}, {y:g}] is not on the {width} × {height} image")
        return [self._known.get((*k, softness), partial(self._area, k, softness)) for k in at]

    def _area(self, click: Click, softness: float) -> _Taken:
        whole = self.whole
        if self._art:
            box, texels = self._art.taken(*whole.texel_at(click), whole.picks([click], softness))
            window = whole.part(box)
            return _Taken(window, window.on_cells(texels).astype(np.float32), [click], texels)
        nest = whole.nest(click, softness)
        area = _Taken(whole, nest.area(int(level_odds(nest).argmax())).astype("f4"), [click])
        around = _box_around(area)
        return (around and _closer(area, whole.part(around), softness)) or area


def _pooled(areas: list[_Taken], whole: Window) -> list[_Taken]:
    """Those on the whole image as one, since each takes a pass over all texels."""
    if not (large := [area for area in areas if area.window is whole]):
        return areas
    cells, clicks = np.max([k.cells for k in large], axis=0), [k.clicks[0] for k in large]
    return [_Taken(whole, cells, clicks), *(area for area in areas if area.window is not whole)]


def _box_around(area: _Taken) -> Box | None:
    """None unless the area is small, and the box would have much finer cells."""
    side, places = area.window.side, np.nonzero(area.cells)
    size = int(np.ptp(places, axis=1).max())
    rows, columns = (
        slice(max(int(k.min()) - size - _MARGIN, 0) * side, (k.max() + size + _MARGIN + 1) * side)
        for k in places
    )
    is_finer = cell_side(*area.window.image[rows, columns].shape[:2]) * 2 <= side
    return (rows, columns) if size <= _MOST_SMALL and is_finer else None


def _closer(rough: _Taken, window: Window, softness: float) -> _Taken | None:
    """The same click on finer cells. An area that the window cuts off does not count."""
    nest, side = window.nest(rough.clicks[0], softness), rough.window.side
    before = rough.cells[np.ix_(*(k // side for k in window.middles()))].ravel()
    common = nest.sums(before)
    odds = level_odds(nest) + _AGREEING * common / (before.sum() + nest.sums() - common)
    fitting = nest.levels[window.rim(rough.window).ravel()].min(initial=len(odds))
    if not fitting:
        return None
    return _Taken(window, nest.area(int(odds[:fitting].argmax())).astype("f4"), rough.clicks)
