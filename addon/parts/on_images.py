"""Parts of an image that is on no model.

There a click takes what `paints/spots.py` reaches from it, which is less than a whole thing. So a
found part gets as many clicks as it takes to cover the thing.
"""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

import numpy as np

from ..color.colors import Color, Palette, from_bytes
from ..color.pixels import Pixels
from ..paints.cells import CellGrid, stored_bytes
from ..paints.likeness import SOFTNESS, Bytes
from ..paints.spots import spot_cells
from .analysis import Analysis, analyze, sample_points
from .arrays import Flags, Ints, lengths
from .clicks import Clicks, Point, hover
from .describing import name_of
from .listing import FoundSwatch, found
from .model import Model

USUAL_PARTS = 8  # Few, since each takes a pass over the whole image when the layer is applied.

_MOST_CLICKS = 6
_ENOUGH, _LEAST = 0.92, 0.8  # Of the thing, for the clicks to cover.
_CLEAN = 0.8  # A click is of no use if less of what it adds belongs to the thing.
_SEEN = 7  # With no more alpha, a texel is a hole.


class ImageParts:
    """Works on a coarse grid of cells, which is quick enough for every move of the mouse."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = stored_bytes(pixels)
        self.grid = CellGrid.of(self.pixels)
        self._cells = lru_cache(128)(self._find_cells)

    @cached_property
    def _analysis(self) -> Analysis:
        return analyze(Model.of_image(self.pixels))

    @cached_property
    def _texels(self) -> Ints:
        """The x and y of each of the analysis' samples."""
        return sample_points(self._analysis)[:, :2].astype(np.intp)

    def holds(self, point: Point) -> bool:
        height, width = self.pixels.shape[:2]
        return len(point) == 2 and 0 <= point[0] < width and 0 <= point[1] < height

    def shows(self, point: Point) -> bool:
        return self.holds(point) and bool(self.pixels[int(point[1]), int(point[0]), 3] > _SEEN)

    def color_at(self, point: Point) -> Color:
        return from_bytes([self.pixels[int(point[1]), int(point[0]), :3]])[0]

    def cell_at(self, point: Point) -> tuple[int, int]:
        return int(point[1]) // self.grid.side, int(point[0]) // self.grid.side

    def usable(self, clicks: Clicks) -> Clicks:
        """Less those that are on a model, or that a smaller image has left outside."""
        return clicks.only(self.holds)

    def cells(self, clicks: Clicks, softness: float = SOFTNESS) -> Flags:
        """Those that the clicks take. They are remembered, so do not change them."""
        return self._cells(self.usable(clicks), softness)

    def _find_cells(self, clicks: Clicks, softness: float) -> Flags:
        at, not_at = clicks.at, clicks.not_at
        if not at:
            return np.zeros(self.grid.weights.shape, bool)
        if len(at) > 1 and not not_at:
            return np.any([self.cells(Clicks((point,)), softness) for point in at], axis=0)
        taken = spot_cells(self.pixels, self.grid, at, not_at, softness) > 0.5
        side = self.grid.side
        middles = self.pixels[side // 2 :: side, side // 2 :: side, 3]
        taken[: middles.shape[0], : middles.shape[1]] &= middles > _SEEN
        taken[self.cell_at(at[0])] = True
        return taken

    def rough_shares(self, clicks: Clicks, softness: float) -> Bytes:
        """`cells`, as a share of each texel."""
        (height, width), side = self.pixels.shape[:2], self.grid.side
        shares = self.cells(clicks, softness) * np.uint8(255)
        return shares.repeat(side, axis=1)[:, :width].repeat(side, axis=0)[:height]

    def _samples(self, clicks: Clicks) -> Flags:
        x, y = self._texels.T // self.grid.side
        return np.asarray(self.cells(clicks)[y, x])

    def name_of(self, clicks: Clicks, taken: Collection[str]) -> str:
        inside = self._samples(clicks)
        inside[lengths(self._texels - np.array(clicks.at[0])).argmin()] = True
        return name_of(self._analysis, inside, self.color_at(clicks.at[0]), taken)

    def found(self, paints: Palette, count: int | None = None) -> Iterator[FoundSwatch]:
        """The parts among the first `count` swatches, less those that no clicks would take."""
        if not (self.pixels[..., 3] > _SEEN).any():
            return
        for swatch in found(self._analysis, paints, count):
            if swatch.clicks and (clicks := self._covering(swatch.clicks)):
                yield swatch._replace(clicks=clicks, color=self.color_at(clicks.at[0]))

    def _covering(self, first: Clicks) -> Clicks | None:
        analysis, point = self._analysis, first.at[0]
        wanted, samples, patches = hover(analysis, first), analysis.samples, analysis.tree.patches
        covered, tried, points = np.zeros_like(wanted), np.zeros_like(wanted), []
        for left_over in reversed(range(_MOST_CLICKS)):
            added = self._samples(Clicks([point])) & ~covered
            if self.shows(point) and added.any() and wanted[added].mean() > _CLEAN:
                covered |= added
                points.append(point)
            tried |= added
            if not (left := wanted & ~tried).any() or covered[wanted].mean() > _ENOUGH:
                break
            if covered[wanted].mean() + left_over * added.sum() / wanted.sum() * 2 < _LEAST:
                break  # Clicks like this one would never cover it.
            # The most usual sample of the patch that has most of what is left.
            members = np.flatnonzero(left & (patches == np.bincount(patches[left]).argmax()))
            looks = samples.looks[members]
            best = members[lengths(looks - np.median(looks, axis=0)).argmin()]
            point, tried[members] = tuple(self._texels[best].tolist()), True
        return Clicks(tuple(points)) if covered[wanted].mean() > _LEAST else None
