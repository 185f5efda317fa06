"""Clicks on a plain image: which texels they take, and how those go over a share map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..color.colors import Color, from_bytes
from ..color.pixels import Pixels, as_words
from ..errors import ColorwayError
from ..parallel import in_parts
from . import tuning
from .cells import CellGrid, color_planes, stored_bytes
from .likeness import SOFTNESS, Bytes, Floats, Picks, packed, shade_place, squared
from .share_map import ShareMap, faded_in_gradients
from .soft_edges import soften_edges
from .upsampling import upsampled

Click = tuple[float, ...]  # x and y, in texels from the top left.
_ROUNDS = 4  # How often a path may turn back on itself.
_DIRT = 1.3


class Spot(NamedTuple):
    color: Color  # The `from` color: that of the first click, which so lands on its new color.
    shares: Bytes  # (height, width), from 0 to 255.


def spot_shares(
    pixels: Pixels, at: Sequence[Click], not_at: Sequence[Click] = (), softness: float = SOFTNESS
) -> Spot:
    """The shades of the clicked colors that the clicks reach without crossing a strong edge."""
    if not at:
        raise ColorwayError("A part needs at least one point in 'at'")
    image = stored_bytes(pixels)
    clicks = [_texel(image, click) for click in (*at, *not_at)]
    colors = from_bytes([image[click][:3] for click in clicks])
    picks = [Picks.of([color], [softness]) for color in colors]
    grid = CellGrid.of(image)
    distances = _distances(grid, picks, clicks)
    inside = distances[: len(at)].min(axis=0)
    if not_at:
        outside = distances[len(at) :].min(axis=0)
        inside = np.maximum(inside, 2 * inside / (inside + outside + np.float32(1e-6)))
    total = faded_in_gradients(grid, inside, tuning.SPOT_FADE)
    nobody = np.zeros(total.shape, np.intp)

    def details(texels: Bytes, around: Bytes) -> Bytes:
        places = shade_place(color_planes(texels))
        nearest = np.min([pick.distances(places)[0] for pick in picks[: len(at)]], axis=0)
        return np.asarray(around * (nearest < _DIRT)[:, None])

    shares = upsampled(image, grid, packed(nobody, nobody, total, total * 0), details)
    for _ in range(2):  # A click stops at the start of a soft edge, too far from its other side.
        soften_edges(image, shares, picks[0])
    found = shares[..., 2] + shares[..., 3]
    for number, click in enumerate(clicks):
        found[click] = 255 * (number < len(at))
    return Spot(colors[0], found)


def _texel(image: Bytes, click: Click) -> tuple[int, int]:
    height, width = image.shape[:2]
    x, y = click
    if not (0 <= x < width and 0 <= y < height):
        raise ColorwayError(f"The point [{x:g}, {y:g}] is not on the {width} × {height} image")
    return int(y), int(x)


def _distances(grid: CellGrid, picks: list[Picks], clicks: list[tuple[int, int]]) -> Floats:
    """From each click to each cell. A click takes the cells that are nearer than 1."""
    near, wide = (
        np.concatenate([pick.distances(grid.places, wide) for pick in picks])
        for wide in (False, True)
    )
    own = near + (wide - near) * tuning.SPOT_WIDE
    starts = np.full(own.shape, 9, np.float32)
    rows, columns = zip(
        *(_cell(grid, *each) for each in zip(picks, clicks, strict=True)), strict=True
    )
    clicked = range(len(clicks)), rows, columns
    starts[clicked] = 0
    paths = grid.path_costs(starts, tuning.SPOT_SPREAD, tuning.SPOT_FLOOR, _ROUNDS)
    pooled = grid.pooled(np.minimum(own, tuning.POOL_CAP))
    colors = pooled * (1 - tuning.OWN) + own * tuning.OWN
    colors = np.maximum(colors - colors[clicked][:, None, None], 0)
    return np.asarray(paths / picks[0].reach + colors * tuning.SPOT_COLOR + np.float32(1e-3))


def _cell(grid: CellGrid, pick: Picks, click: tuple[int, int]) -> tuple[int, int]:
    """The clicked cell or, if that one straddles an edge, the neighbor with the clicked color."""
    row, column = (each // grid.side for each in click)
    rows, columns = grid.noise.shape
    steps = (0, -1, 1) if grid.side > 1 else (0,)
    near = [(row + y, column + x) for y in steps for x in steps]
    near = [(y, x) for y, x in near if 0 <= y < rows and 0 <= x < columns]
    return min(near, key=lambda k: float(squared(grid.colors[:, k[0], k[1]] - pick.colors[:, 0])))


def laid_over(under: ShareMap, number: int, shares: Bytes) -> ShareMap:
    """The map with a part on top, as the pick `number`. `shares` is as in `Spot`."""
    result = under.texels.copy()
    texels, part = result.reshape(-1, 4), shares.reshape(-1)
    core = texels[part == part.max()]
    # At a soft edge, the part's share comes out of what the part lies on: picks, or nobody.
    on_picks = core[:, 2:].sum() > 127 * len(core)
    covered = np.bincount(core[:, 0], core[:, 2]).argmax() if on_picks else -1

    def work(run: slice) -> None:
        at = np.flatnonzero(part[run]) + run.start
        below, share = texels[at], part[at] / np.float32(255)
        total = (below[:, 2] + below[:, 3]) / np.float32(255)
        left = np.clip(total - share * on_picks, 0, 1 - share)
        beside = np.where((below[:, 0] == covered) & (below[:, 3] > 0), below[:, 1], below[:, 0])
        as_words(result)[at] = as_words(packed(np.full(len(at), number), beside, share, left))

    in_parts(work, len(part))
    return ShareMap(result)
