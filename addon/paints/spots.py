"""Clicks on a plain image: which texels they take, and how those go over a share map.

A click takes the paint of the clicked color, as far as that reaches without crossing an edge.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..color.colors import Color, from_bytes
from ..color.pixels import Pixels, as_words
from ..errors import ColorwayError
from ..parallel import in_parts
from . import tuning
from .cells import CellGrid, CellSteps, blurred, color_planes, plain_gaps, stored_bytes
from .likeness import MOST_PICKS, SOFTNESS, Bytes, Floats, Mask, Picks, packed, shade_place, squared
from .share_map import ShareMap, cell_shares
from .soft_edges import soften_edges
from .upsampling import upsampled

Click = tuple[float, ...]  # x and y, in texels from the top left.
_ROUNDS = 4  # How often a path may turn back on itself.
_DIRT = 1.3
_WALL = 1000.0  # The cost of a step out of the paint.
_STRIDE = 0.002  # The cost of any step, so that a flat color is divided halfway between two clicks.


class Spot(NamedTuple):
    color: Color  # The `from` color: that of the first click, which so lands on its new color.
    shares: Bytes  # (height, width), from 0 to 255.


def spot_shares(
    pixels: Pixels, at: Sequence[Click], not_at: Sequence[Click] = (), softness: float = SOFTNESS
) -> Spot:
    """The part that the clicks `at` lie in, and those in `not_at` do not."""
    if not at:
        raise ColorwayError("A part needs at least one point in 'at'")
    image = stored_bytes(pixels)
    grid, picks = CellGrid.of(image), _picks(image, at, softness)
    total = spot_cells(image, grid, at, not_at, softness)
    nobody = np.zeros(total.shape, np.intp)

    def details(texels: Bytes, around: Bytes) -> Bytes:
        nearest = picks.distances(shade_place(color_planes(texels))).min(axis=0)
        return np.asarray(around * (nearest < _DIRT)[:, None])

    shares = upsampled(image, grid, packed(nobody, nobody, total, total * 0), details)
    for _ in range(2):  # A click stops at the start of a soft edge, too far from its other side.
        soften_edges(image, shares, picks)
    found = shares[..., 2] + shares[..., 3]
    for number, click in enumerate((*at, *not_at)):
        found[texel_at(image, click)] = 255 * (number < len(at))
    return Spot(from_bytes(picks.stored[0])[0], found)


def spot_cells(
    image: Bytes, grid: CellGrid, at: Sequence[Click], not_at: Sequence[Click], softness: float
) -> Floats:
    """The quick half of `spot_shares`: the part's share of each cell, from 0 to 1."""
    ins, outs = (_cells(image, grid, clicks) for clicks in (at, not_at))
    shares = np.zeros(ins.shape, np.float32)
    for click in at:
        pick, clicked = _picks(image, [click], softness), _cells(image, grid, [click])
        paint = cell_shares(grid, pick)[..., 2] / np.float32(255)
        paint[clicked] = 1
        np.maximum(shares, paint * _place(grid, pick, paint > 0, clicked), out=shares)
    if (outs := outs & (shares > 0) & ~ins).any():
        shares *= _nearer(grid, shares > 0, ins, outs)
    return shares


def texel_at(image: Pixels, click: Click) -> tuple[int, int]:
    """The row and the column."""
    height, width = image.shape[:2]
    x, y = click
    if not (0 <= x < width and 0 <= y < height):
        raise ColorwayError(f"The point [{x:g}, {y:g}] is not on the {width} × {height} image")
    return int(y), int(x)


def _picks(image: Bytes, clicks: Sequence[Click], softness: float) -> Picks:
    colors = list(dict.fromkeys(from_bytes([image[texel_at(image, k)][:3] for k in clicks])))
    return Picks.of(colors[:MOST_PICKS], [softness] * len(colors[:MOST_PICKS]))


def _cells(image: Bytes, grid: CellGrid, clicks: Sequence[Click]) -> Mask:
    """The clicked cells. For one that straddles an edge, the neighbor with the clicked color."""
    marked = np.zeros(grid.noise.shape, bool)
    steps = (0, -1, 1) if grid.side > 1 else (0,)
    for click in clicks:
        row, column = texel = texel_at(image, click)
        near = [(row // grid.side + y, column // grid.side + x) for y in steps for x in steps]
        ys, xs = np.clip(near, 0, np.subtract(marked.shape, 1)).T
        best = squared(grid.colors[:, ys, xs] - color_planes(image[texel][None])).argmin()
        marked[ys[best], xs[best]] = True
    return marked


def _place(grid: CellGrid, pick: Picks, paint: Mask, clicked: Mask) -> Mask:
    """The cells of the paint that go with the clicked ones.

    Folds and grain stop a path as an outline does, but only an outline has calm cells behind it.
    So what the paths do not reach goes to whichever is nearer: what they reach, or such cells.
    """
    strong = tuning.SPOT_EDGE * pick.reach[0]
    # Squared, so that one outline counts for more than many faint lines.
    down, right = (
        np.maximum(np.square(steps.edges / strong) - tuning.SPOT_CALM, 0)
        for steps in (grid.down, grid.right)
    )
    costs = _path_costs(grid, paint, [clicked], down, right)[0]
    # A slight edge is enough where the color behind it is not the clicked one.
    other = plain_gaps(grid.places - pick.places[..., None]) / tuning.SPOT_COLOR
    reached = costs * (1 + other**2) < 1
    is_calm = _around(down) + _around(right).T < tuning.SPOT_ROUGH
    return _nearer(grid, paint, reached, paint & is_calm & ~reached)


def _around(costs: Floats) -> Floats:
    """Given the costs from each row to the next, their mean near each cell."""
    return blurred(np.pad(np.minimum(costs, 1), ((0, 1), (0, 0))))


def _nearer(grid: CellGrid, within: Mask, some: Mask, others: Mask) -> Mask:
    """The cells that a path inside `within` joins to `some` across less than to `others`."""
    down, right = (steps.edges + np.float32(_STRIDE) for steps in (grid.down, grid.right))
    near, far = _path_costs(grid, within, [some, others], down, right)
    return np.asarray((near <= far) & (near < _WALL))


def _path_costs(
    grid: CellGrid, within: Mask, starts: list[Mask], down: Floats, right: Floats
) -> Floats:
    def walled(costs: Floats, mask: Mask) -> CellSteps:
        return CellSteps(costs, np.where(mask[1:] & mask[:-1], costs, np.float32(_WALL)))

    inner = grid._replace(down=walled(down, within), right=walled(right, within.T))
    return inner.path_costs(~np.stack(starts) * np.float32(_WALL), 1, 0, _ROUNDS)


def laid_over(under: ShareMap, number: int, shares: Bytes) -> ShareMap:
    """The map with a part on top, as the pick `number`. `shares` is as in `Spot`."""
    result = under.texels.copy()
    texels, part = result.reshape(-1, 4), shares.reshape(-1)
    core = texels.compress(part == part.max(), axis=0)
    # At a soft edge, the part's share comes out of what the part lies on: picks, or nobody.
    on_picks = core[:, 2].sum() + core[:, 3].sum() > 127 * len(core)
    covered = np.bincount(core[:, 0], core[:, 2]).argmax() if on_picks else -1

    def work(run: slice) -> None:
        at = np.flatnonzero(part[run]) + run.start
        below, share = texels.take(at, axis=0), part[at] / np.float32(255)
        total = (below[:, 2] + below[:, 3]) / np.float32(255)
        left = np.clip(total - share * on_picks, 0, 1 - share)
        beside = np.where((below[:, 0] == covered) & (below[:, 3] > 0), below[:, 1], below[:, 0])
        as_words(result)[at] = as_words(packed(np.full(len(at), number), beside, share, left))

    in_parts(work, len(part))
    return ShareMap(result)
