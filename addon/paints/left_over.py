"""Gives a swatch to each large area that would follow none.

Tones are grouped more boldly than a pick reaches. A gray panel may count as a shade of white, which
then leaves it as it is. But a swatch for mere shading would take that from its paint.
"""

import numpy as np

from ..arrays import Array
from .cells import color_planes
from .likeness import MOST_PICKS, shade_place
from .mixtures import PROMINENT, is_between, prominence
from .pixel_paints import pixel_owners
from .tones import Tones

_LARGE, _LARGE_IN_PIXELS = 0.06, 0.03  # Shares of the surface.
_VAST, _FAR, _SLIGHT = 0.1, 1.9, 1.4  # With this share, at this distance, it needs this prominence.
_BLACK, _OFF_BLACK = 6, 12  # In bytes. A black pick reaches hardly any lighter color.


def with_left_over(tones: Tones, paints: Array, chosen: Array, most: int) -> Array:
    """`paints` has the group of each tone, and `chosen` the tones that have a swatch."""
    places, is_open = shade_place(color_planes(tones.texels)), np.ones(len(paints), bool)
    while len(chosen) < most:
        distances = tones.picks(chosen).distances(places)
        is_left, (pixels, owners) = distances.min(axis=0) > 1, pixel_owners(tones, paints, chosen)
        is_left[pixels] = owners < 0
        left, least = tones.shares * is_left * is_open, _LARGE_IN_PIXELS if len(pixels) else _LARGE
        if left.sum() < least:
            break
        tone, shades = _largest_area(tones, places, left)
        if (size := left[shades].sum()) < least:
            break
        if len(pixels) or _stands_apart(tones, chosen, tone, distances[:, tone], size):
            chosen = np.append(chosen, tone)
        is_open &= ~shades
    return chosen


def _largest_area(tones: Tones, places: Array, left: Array) -> tuple[int, Array]:
    """The tone that has most of what is left around it, and which tones are its shades."""
    tried = np.argsort(-left, kind="stable")[: min(np.count_nonzero(left), MOST_PICKS)]
    distances = tones.picks(tried).distances(places)
    best = ((1 - distances).clip(0) @ left).argmax()
    return int(tried[best]), distances[best] < 1


def _stands_apart(tones: Tones, chosen: Array, tone: int, distances: Array, size: float) -> bool:
    """Whether no shading leads from a swatch to the tone."""
    nearest, keys = chosen[distances.argmin()], tones.encoded[chosen]
    if tones.texels[nearest, :3].max() < _BLACK and tones.texels[tone, :3].max() > _OFF_BLACK:
        return True
    is_blend = is_between(tones.encoded[tone], keys[:, None], keys).any()
    least = _SLIGHT if size > _VAST and distances.min() > _FAR and not is_blend else PROMINENT
    return all(prominence(tones, tone, key) >= least for key in keys)
