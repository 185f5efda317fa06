"""A piece of an image with its grid of cells, and the ways between clicks, cells and texels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from ..color.colors import Color, from_bytes
from ..paints import tuning
from ..paints.cells import CellGrid, CellSteps, cell_side, color_planes
from ..paints.fades import follow_fades
from ..paints.likeness import (
    MOST_PICKS,
    SOFTNESS,
    Bytes,
    Floats,
    Mask,
    Picks,
    packed,
    shade_place,
    squared,
)
from ..paints.share_map import DIRT
from ..paints.soft_edges import soften_edges
from ..paints.upsampling import upsampled
from .arrays import Ints
from .nests import Nest

Click = tuple[float, ...]  # x and y, in texels from the top left of the whole image.
Box = tuple[slice, slice]  # Rows and columns.
_ROUNDS = 4  # How often a path may turn back on itself.
_WALL = 1000.0  # The cost of a step out of the part.
_STRIDE = 0.002  # The cost of any step, so that a flat color is divided halfway between two clicks.


@dataclass(frozen=True, eq=False)
class Window:
    top: int
    left: int
    image: Bytes

    @cached_property
    def grid(self) -> CellGrid:
        """A click on pixel art needs none, unless another takes something away."""
        return CellGrid.of(self.image)

    @property
    def side(self) -> int:
        return cell_side(*self.image.shape[:2])

    def _no_cells(self) -> Mask:
        return np.zeros([ceil(size / self.side) for size in self.image.shape[:2]], bool)

    @property
    def box(self) -> Box:
        height, width = self.image.shape[:2]
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def part(self, box: Box) -> "Window":
        image = np.ascontiguousarray(self.image[box])
        return Window(self.top + box[0].start, self.left + box[1].start, image)

    def holds(self, click: Click) -> bool:
        (x, y), (rows, columns) = click, self.box
        return bool(columns.start <= x < columns.stop and rows.start <= y < rows.stop)

    def texel_at(self, click: Click) -> tuple[int, int]:
        """The row and the column."""
        return int(click[1]) - self.top, int(click[0]) - self.left

    def middles(self) -> tuple[Ints, Ints]:
        """The rows and the columns of the whole image that run through the cells' middles."""
        side = self.side
        rows, columns = (
            np.minimum(np.arange(k.start, k.stop, side) + side // 2, k.stop - 1) for k in self.box
        )
        return rows, columns

    def rim(self, whole: "Window") -> Mask:
        """The cells beyond which the image goes on."""
        found = self._no_cells()
        for lines, own, full in zip((found, found.T), self.box, whole.box, strict=True):
            lines[0] |= own.start > full.start
            lines[-1] |= own.stop < full.stop
        return found

    def on_cells(self, texels: Mask) -> Mask:
        """The cells that have any of the texels."""
        found = self._no_cells()
        found[(*(k // self.side for k in np.nonzero(texels)),)] = True
        return found

    def color_at(self, click: Click) -> Color:
        return from_bytes([self.image[self.texel_at(click)][:3]])[0]

    def picks(self, clicks: Sequence[Click], softness: float) -> Picks:
        distinct = list(dict.fromkeys(map(self.color_at, clicks)))[:MOST_PICKS]
        return Picks.of(distinct, [softness] * len(distinct))

    def nest(self, click: Click, softness: float = SOFTNESS) -> Nest:
        cell = int(self._clicked([click]).argmax())
        return Nest.of(self.grid, self.picks([click], softness), cell)

    def _clicked(self, clicks: Sequence[Click]) -> Mask:
        """For a cell that straddles an edge, the neighbor with the clicked color."""
        grid, marked = self.grid, self._no_cells()
        steps = (0, -1, 1) if grid.side > 1 else (0,)
        for row, column in map(self.texel_at, filter(self.holds, clicks)):
            near = [(row // grid.side + y, column // grid.side + x) for y in steps for x in steps]
            ys, xs = np.clip(near, 0, np.subtract(marked.shape, 1)).T
            gaps = grid.colors[:, ys, xs] - color_planes(self.image[row, column][None])
            best = squared(gaps).argmin()
            marked[ys[best], xs[best]] = True
        return marked

    def divided(self, cells: Floats, at: Sequence[Click], not_at: Sequence[Click]) -> Floats:
        """Less the cells that a path joins to `not_at` across less than to `at`."""
        if not not_at:
            return cells
        within, ins = cells > 0, self._clicked(at)
        if not (outs := self._clicked(not_at) & within & ~ins).any():
            return cells
        starts = ~np.stack([ins, outs]) * np.float32(_WALL)
        near, far = self._inside(within).path_costs(starts, 1, 0, _ROUNDS)
        return np.asarray(cells * (near <= far))

    def with_fades(self, cells: Floats, pick: Picks) -> Floats:
        """Where the area runs evenly into another color, its share falls as evenly."""
        shares = _as_map(cells)
        follow_fades(self.grid, pick, shares)
        faded = shares[..., 2] / np.float32(255)
        if not (is_fading := faded != cells).any():
            return cells
        starts = ~(is_fading & (cells > 0)) * np.float32(_WALL)
        is_joined = self._inside(is_fading).path_costs(starts[None], 1, 0)[0] < _WALL
        return np.asarray(np.where(is_joined, faded, cells), np.float32)

    def _inside(self, cells: Mask) -> CellGrid:
        """The grid, on which no path leaves these cells."""
        down, right = _walled(self.grid.down, cells), _walled(self.grid.right, cells.T)
        return self.grid._replace(down=down, right=right)

    def texel_shares(self, cells: Floats, picks: Picks) -> Bytes:
        """From 0 to 255, given the cells' shares from 0 to 1."""

        def details(texels: Bytes, around: Bytes, is_grain: Mask) -> Bytes:
            places = shade_place(color_planes(texels))
            near, wide = (picks.distances(places, k).min(axis=0) for k in (False, True))
            # A speck that is both paler and grayer than the paint is likely to be lettering.
            least = max(np.hypot(*picks.places[1:]).min() / 2, tuning.GRAY_TINT)
            is_shade = (places[0] < picks.places[0].max()) | (np.hypot(*places[1:]) > least)
            stays = (near < DIRT) | (is_shade | is_grain) & (wide < tuning.SPOT_WIDE)
            return np.asarray(around * stays[:, None])

        shares = upsampled(self.image, self.grid, _as_map(cells), details)
        # Twice: a click stops at the start of a soft edge, too far from its other side.
        for _ in range(2):
            soften_edges(self.image, shares, picks)
        return np.asarray(shares[..., 2] + shares[..., 3])


def _as_map(cells: Floats) -> Bytes:
    first = np.zeros(cells.shape, np.intp)
    return packed(first, first, cells, cells * 0)


def _walled(steps: CellSteps, within: Mask) -> CellSteps:
    costs = steps.edges + np.float32(_STRIDE)
    return CellSteps(costs, np.where(within[1:] & within[:-1], costs, np.float32(_WALL)))
