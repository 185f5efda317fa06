"""Parts of an image that is on no model.

There a click takes one connected area, which may be less than a whole thing. So a found part gets
as many clicks as it takes to cover the thing.
"""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

import numpy as np

from ..color.colors import Color, Palette
from ..color.pixels import Pixels
from ..paints.likeness import SOFTNESS, Bytes
from .analysis import Analysis, analyze, sample_points
from .arrays import Flags, Ints, enlarged, lengths
from .clicks import Clicks, Point, hover
from .describing import name_of
from .listing import FoundSwatch, found
from .model import Model
from .spots import SEEN, ClickedImage

USUAL_PARTS = 8  # Few, since each takes a pass over the whole image when the layer is applied.

_MOST_CLICKS = 6
_ENOUGH, _LEAST = 0.92, 0.8  # Of the thing, for the clicks to cover.
_CLEAN = 0.8  # A click is of no use if less of what it adds belongs to the thing.


class ImageParts:
    """Works on a coarse grid of cells, which is quick enough for every move of the mouse."""

    def __init__(self, pixels: Pixels) -> None:
        self.clicked = ClickedImage(pixels)
        self.pixels, self.side = self.clicked.pixels, self.clicked.side
        self._cells = lru_cache(128)(self._find_cells)

    @cached_property
    def _analysis(self) -> Analysis:
        return analyze(Model.of_image(self.pixels))

    @cached_property
    def _texels(self) -> Ints:
        """The x and y of each of the analysis' samples."""
        return sample_points(self._analysis)[:, :2].astype(np.intp)

    def holds(self, point: Point) -> bool:
        return len(point) == 2 and self.clicked.whole.holds(point)

    def shows(self, point: Point) -> bool:
        return self.holds(point) and bool(self.pixels[int(point[1]), int(point[0]), 3] > SEEN)

    def color_at(self, point: Point) -> Color:
        return self.clicked.whole.color_at(point)

    def cell_at(self, point: Point) -> tuple[int, int]:
        return int(point[1]) // self.side, int(point[0]) // self.side

    def usable(self, clicks: Clicks) -> Clicks:
        """Less those that are on a model, or that a smaller image has left outside."""
        return clicks.only(self.holds)

    def cells(self, clicks: Clicks, softness: float = SOFTNESS) -> Flags:
        """Those that the clicks take. They are remembered, so do not change them."""
        return self._cells(self.usable(clicks), softness)

    def _find_cells(self, clicks: Clicks, softness: float) -> Flags:
        at, not_at = clicks.at, clicks.not_at
        if len(at) > 1 and not not_at:
            return np.any([self.cells(Clicks((point,)), softness) for point in at], axis=0)
        taken = self.clicked.marks(at, not_at, softness)
        for point in at:
            taken[self.cell_at(point)] = True
        return taken

    def rough_shares(self, clicks: Clicks, softness: float) -> Bytes:
        """`cells`, as a share of each texel."""
        return enlarged(self.cells(clicks, softness), self.side, self.pixels.shape) * np.uint8(255)

    def _samples(self, clicks: Clicks) -> Flags:
        x, y = self._texels.T // self.side
        return np.asarray(self.cells(clicks)[y, x])

    def name_of(self, clicks: Clicks, taken: Collection[str]) -> str:
        inside = self._samples(clicks)
        inside[lengths(self._texels - np.array(clicks.at[0])).argmin()] = True
        return name_of(self._analysis, inside, self.color_at(clicks.at[0]), taken)

    def found(self, paints: Palette, count: int | None = None) -> Iterator[FoundSwatch]:
        """The parts among the first `count` swatches, less those that no clicks would take."""
        if not (self.pixels[..., 3] > SEEN).any():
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
