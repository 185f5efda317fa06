"""Sees to it that the paints found in pixel art have all its colors, however wide the steps.

`paints` has the group of each tone, and `chosen` the tones that get a swatch.
"""

import numpy as np

from ..arrays import Array
from ..color.pixels import as_words
from . import tuning
from .cells import color_planes
from .likeness import by_color
from .ramp_joining import share_beside
from .tones import Tones

_MOST_FAR = 24  # Each is a pick, and swatches and anchors need their room among those.
_BLACK = 0.2  # A darker swatch is an outline, along which everything lies.


def far_shades(tones: Tones, paints: Array, chosen: Array) -> tuple[Array, Array]:
    """The tones that color alone would not give to their swatch, and the tones of those."""
    at, owners = pixel_owners(tones, paints, chosen)
    plain = by_color(tones.picks(chosen), color_planes(tones.texels[at]))
    is_far = (owners >= 0) & ((plain[:, 2] == 0) | (plain[:, 0] != owners))
    far = np.flatnonzero(is_far)[np.argsort(-tones.shares[at[is_far]], kind="stable")[:_MOST_FAR]]
    return at[far], chosen[owners[far]]


def pixel_owners(tones: Tones, paints: Array, chosen: Array) -> tuple[Array, Array]:
    """The tones of pixel art, and for each its place in `chosen`, or -1.

    One that is in no swatch's ramp follows its group, if it lies along the rest of that.
    """
    at, places = tones.ramps.find(as_words(tones.texels))
    found = tones.ramps.shares(tones.picks(chosen))[places]
    gaps = np.where(paints[chosen, None] == paints[at], tones.gaps[np.ix_(chosen, at)], np.inf)
    gaps[tones.places[chosen, 0] < _BLACK] = np.inf
    touching = tones.ramps.touching[np.ix_(places, places)] * (paints[at, None] == paints[at])
    is_amid = (share_beside(touching) >= tuning.RAMP_TOUCH) & np.isfinite(gaps).any(axis=0)
    return at, np.select(
        [found[:, 2] > 0, is_amid], [found[:, 0].astype(np.intp), gaps.argmin(axis=0)], -1
    )
