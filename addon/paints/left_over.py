"""Gives a swatch to each large area that would follow none.

Tones are grouped more boldly than a pick reaches. A gray panel may count as a shade of white, which
then leaves it as it is. But a swatch for mere shading would take that from its paint.
"""

import numpy as np

from ..arrays import Array
from . import tuning
from .cells import color_planes
from .likeness import MOST_PICKS, shade_place
from .mixtures import PROMINENT, is_between, prominence
from .pixel_paints import pixel_owners
from .tones import Tones


def with_left_over(tones: Tones, paints: Array, chosen: Array, shadows: Array, most: int) -> Array:
    """`paints` and `shadows` are those of the tones' grouping. The `chosen` have a swatch."""
    places, is_open = shade_place(color_planes(tones.texels)), ~shadows
    while len(chosen) < most:
        if (tone := _next_swatch(tones, paints, chosen, places, is_open)) is None:
            break
        chosen = np.append(chosen, tone)
    return chosen


def _next_swatch(
    tones: Tones, paints: Array, chosen: Array, places: Array, is_open: Array
) -> int | None:
    """Tries the areas that are left, largest first, and takes each out of `is_open`."""
    distances = tones.picks(chosen).distances(places)
    is_left, (pixels, owners) = distances.min(axis=0) > 1, pixel_owners(tones, paints, chosen)
    is_left[pixels] = owners < 0
    least = tuning.LEFT_IN_PIXELS if len(pixels) else tuning.LEFT
    while (left := tones.shares * is_left * is_open).sum() >= least:
        tone, shades = _largest_area(tones, places, left)
        if (size := left[shades].sum()) < least:
            break
        is_open &= ~shades
        if len(pixels) or _stands_apart(tones, chosen, tone, distances[:, tone], size):
            return tone
    return None


def _largest_area(tones: Tones, places: Array, left: Array) -> tuple[int, Array]:
    """The tone that has most of what is left around it, and which tones are its shades."""
    tried = np.argsort(-left, kind="stable")[: min(np.count_nonzero(left), MOST_PICKS)]
    distances = tones.picks(tried).distances(places)
    best = ((1 - distances).clip(0) @ left).argmax()
    return int(tried[best]), distances[best] < 1


def _stands_apart(tones: Tones, chosen: Array, tone: int, distances: Array, size: float) -> bool:
    """Whether no shading leads from a swatch to the tone."""
    counts = _may_lead_to(tones, chosen, tone, chosen[distances.argmin()])
    if not counts.any():
        return True
    keys, distances = tones.encoded[chosen[counts]], distances[counts]
    is_blend = is_between(tones.encoded[tone], keys[:, None], keys).any()
    is_vast = size > tuning.LEFT_VAST and distances.min() > tuning.LEFT_FAR and not is_blend
    least = tuning.LEFT_PROMINENT if is_vast else PROMINENT
    return all(prominence(tones, tone, key) >= least for key in keys)


def _may_lead_to(tones: Tones, chosen: Array, tone: int, nearest: int) -> Array:
    """Which swatches the tone may be a shade of. Not black: any paint's shading runs into that."""
    is_black = tones.texels[:, :3].max(axis=1) <= tuning.LEFT_BLACK
    if is_black[tone]:
        return np.ones(len(chosen), bool)
    # A gray pick does not reach down to black, but a color's hue vouches for its deep shadows.
    is_gray = np.hypot(*tones.picks(chosen).places[1:]) < tuning.GRAY_TINT
    return np.asarray(~is_black[chosen] & ~(is_gray & is_black[nearest]))
