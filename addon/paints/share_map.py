"""Works out, once for a texture, which picks each texel belongs to.

A share map is 8-bit RGBA data of the texture's size. Red and green are the numbers of two picks,
and blue and alpha are their shares, the larger first. What is left of 255 is nobody's. The map
does not depend on the new colors, and must be read without filtering.

Place decides on a coarse grid which paint is where; color then decides each texel and soft edge.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..color.colors import Color
from ..color.pixels import RGB_BITS, Pixels, as_words, from_words
from ..parallel import TILE, in_parts
from . import tuning
from .atlas import settle_ramps
from .cells import CellGrid, coarse_colors, color_planes, stored_bytes
from .fades import follow_fades
from .grain import evened
from .likeness import (
    SHARP,
    Bytes,
    Floats,
    Mask,
    Numbers,
    Picks,
    by_color,
    faded,
    shade_place,
)
from .palette_art import palette_colors
from .pixel_ramps import PixelRamps
from .rules import CellDistances
from .soft_edges import soften_edges
from .upsampling import upsampled
from .weighing import weighed_distances

_DETAIL = 0.75  # A detail in nobody's area is a pick's if it is nearer than this.
DIRT = 1.3  # A detail in a pick's area stays that pick's if it is nearer than this.


class ShareMap(NamedTuple):
    texels: Bytes  # (height, width, 4), the top row first.

    def share_of(self, pick: int) -> Floats:
        """From 0 to 1, for each texel."""
        shares = (self.texels[..., :2] == pick) * self.texels[..., 2:]
        return np.asarray(shares.sum(axis=-1, dtype=np.float32) / 255)


def share_map(
    pixels: Pixels, picks: Sequence[Color], softness: Sequence[float] | None = None
) -> ShareMap:
    """Each pick's softness, from 0 to 1, says how wide a range of shades it takes.

    Transparent texels get shares too, but have no say about the others.
    """
    chosen = Picks.of(picks, softness)
    if not picks or not pixels.size:
        return ShareMap(np.zeros(pixels.shape, np.uint8))
    image = stored_bytes(pixels)
    solid = palette_colors(image)
    if solid is None:
        grid = CellGrid.of(image)
        shares = upsampled(image, grid, cell_shares(grid, chosen), partial(_details, chosen))
    else:
        shares = _all_by_color(image, chosen)
    _claim_exact(image, shares, chosen, everywhere=solid is not None)
    exact = _words(chosen)
    soften_edges(image, shares, chosen, exact if solid is None else np.append(solid, exact))
    return ShareMap(shares)


def cell_shares(grid: CellGrid, picks: Picks) -> Bytes:
    """The share map of the cells."""
    rules = CellDistances.of(grid, picks)
    distances = weighed_distances(grid, rules)
    blend = rules.blend((rules.ranks + (distances - rules.result)).argmin(axis=0))
    distance = np.minimum(distances.min(axis=0), blend.distance).reshape(grid.weights.shape)
    distance = evened(grid, distance, rules.wide.min(axis=0).reshape(distance.shape) < 1)
    fade = tuning.FADE * picks.reach[blend.first].reshape(distance.shape)
    total = faded_in_gradients(grid, distance, np.minimum(fade, 0.9))
    shares = blend.texels(total.ravel()).reshape(*distance.shape, 4)
    follow_fades(grid, picks, shares)
    settle_ramps(grid, picks, shares)
    return shares


def faded_in_gradients(grid: CellGrid, distance: Floats, fade: Floats | float) -> Floats:
    """Shares that fade where a paint runs smoothly into another, and are 0 or 1 elsewhere."""
    sure = np.stack([distance < 1 - fade / 2, distance > 1 + fade / 2])
    costs = grid.path_costs(1 - sure.astype(np.float32), tuning.SPREAD / 2, tuning.STEP_FLOOR, 1)
    return faded(distance, SHARP + fade * (1 - costs.max(axis=0)))


def _details(picks: Picks, texels: Bytes, around: Bytes, is_grain: Mask) -> Bytes:
    """The shares of texels in details that are smaller than a cell."""
    colors, which = coarse_colors(texels)
    places = shade_place(colors)
    distances = picks.distances(places)
    owned = around[:, 2] > 0
    stays = np.where(
        owned, distances[around[:, 0], which] < DIRT, distances.min(axis=0)[which] > _DETAIL
    )
    # The glints and pits of a rough surface lie as far from its pick as highlights and shadows do.
    at = np.flatnonzero(is_grain & owned & ~stays)
    wide = picks.distances(places.take(which[at], axis=1), wide=True)
    stays[at] = wide[around[at, 0], np.arange(len(at))] < 1
    needed, which = np.unique(which[~stays], return_inverse=True)
    result = around.copy()
    result[~stays] = by_color(picks, colors[:, needed])[which]
    return result


def _all_by_color(image: Bytes, picks: Picks) -> Bytes:
    """In pixel art, a color means the same wherever it is."""
    words, shares = as_words(image), np.empty(image.shape, np.uint8)
    ramps = PixelRamps.of([image])
    known = ramps.shares(picks)

    def work(part: slice) -> None:
        run = words[part]
        starts = np.flatnonzero(np.append(True, run[1:] != run[:-1]))
        colors, which = np.unique(run[starts], return_inverse=True)
        found, (at, places) = by_color(picks, color_planes(from_words(colors))), ramps.find(colors)
        found[at] = known[places]
        as_words(shares)[part] = as_words(found)[which].repeat(np.diff(starts, append=len(run)))

    in_parts(work, len(words))
    return shares


def _words(picks: Picks) -> Numbers:
    return np.asarray(picks.stored.astype(np.intp) @ (1, 1 << 8, 1 << 16))


def _claim_exact(image: Bytes, shares: Bytes, picks: Picks, everywhere: bool) -> None:
    """Gives a pick the texels of its very color, but for stray ones in another paint's noise."""
    words, mapped = as_words(image), as_words(shares)
    colors, numbers = np.unique(_words(picks), return_index=True)
    # By red and green alone: a table of all colors takes longer to clear than a small map to make.
    may_be_pick = np.zeros(1 << 16, bool)
    may_be_pick[colors & 0xFFFF] = True

    def work(part: slice) -> None:
        at = np.flatnonzero(may_be_pick.take(words[part] & 0xFFFF)) + part.start
        at = at[np.isin(words[at] & RGB_BITS, colors, kind="sort")]
        here, had = words[at], mapped[at]
        number = numbers[np.searchsorted(colors, here & RGB_BITS)]
        sure = (had & 255 == number) & (had >> 16 > 0) | (everywhere or len(words) < TILE >> 5)
        sure |= (words.take(at - 1, mode="clip") == here) & (
            words.take(at + 1, mode="clip") == here
        )
        mapped[at[sure]] = number[sure] | 255 << 16

    in_parts(work, len(words))
