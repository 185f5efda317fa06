"""A touch-up: a click on an image that corrects one shade of a swatch, wherever that shade is.

One pick cannot say what a painter would make of its highlights. So the clicked color becomes one
more pick, and the shades between it and the swatch's own are shared between the two.
"""

from collections.abc import Mapping

import numpy as np

from ..color.colors import Color
from ..color.pixels import Pixels, as_words
from ..color.spaces import to_oklab
from ..parallel import in_parts
from . import tuning
from .cells import color_planes, stored_bytes
from .likeness import Bytes, Floats, Picks, inner, packed, shade_place, squared, without_pure_ends
from .share_map import ShareMap


def is_touch_up(clicked: Color, picks: list[Color], shown: Color, wanted: Color) -> bool:
    """Whether `wanted` only corrects what the swatches with these picks made of a clicked color.

    A larger change means a part. So does one on a pick's own color, which only place can tell from
    the rest of that swatch.
    """
    clicked_lab, shown_lab, wanted_lab, *own = to_oklab.on(
        np.array([each[:3] for each in (clicked, shown, wanted, *picks)])
    )
    apart = np.linalg.norm(np.array(own) - clicked_lab, axis=1).min()
    change = np.linalg.norm(wanted_lab - shown_lab)
    return bool(change < min(tuning.TOUCH_MOST, tuning.TOUCH_SLOPE * apart))


def touched_up(
    pixels: Pixels, under: ShareMap, number: int, clicked: Color, picks: Mapping[int, Color]
) -> ShareMap:
    """The map with the clicked color as the pick `number`, which takes only from `picks`."""
    scale = np.array([[tuning.TOUCH_LIGHTNESS], [1], [1]], np.float32)
    starts = np.zeros((3, 256), np.float32)
    starts[:, list(picks)] = Picks.of(list(picks.values())).places * scale
    is_touched = np.isin(np.arange(256), list(picks))
    ways = (Picks.of([clicked]).places * scale - starts) * is_touched
    ways /= squared(ways) + np.float32(1e-12)
    result = under.texels.copy()
    colors, texels = stored_bytes(pixels).reshape(-1, 4), result.reshape(-1, 4)

    def work(run: slice) -> None:
        here = texels[run]
        at = np.flatnonzero((is_touched[here[:, :2]] & (here[:, 2:] > 0)).any(axis=1)) + run.start
        below, places = texels[at], shade_place(color_planes(colors[at])) * scale
        along = np.stack(
            [inner(places - starts.take(k, axis=1), ways.take(k, axis=1)) for k in below.T[:2]]
        )
        as_words(result)[at] = as_words(_shared(below, number, without_pure_ends(along)))

    in_parts(work, len(texels))
    return ShareMap(result)


def _shared(below: Bytes, number: int, taken: Floats) -> Bytes:
    """Texels in which a third pick has `taken` of each of the two shares. Two of them stay."""
    shares = below.T[2:] / np.float32(255)
    total = shares.sum(axis=0)
    shares = np.vstack([shares * (1 - taken), (shares * taken).sum(axis=0)])
    # Taking the least from all three leaves no step where another becomes the least.
    least = shares.argmin(axis=0)
    shares -= shares.min(axis=0) - np.float32(1e-6)
    first, second = np.where(least == 0, 2, 0), np.where(least == 1, 2, 1)
    one, other = (np.take_along_axis(shares, k[None], axis=0)[0] for k in (first, second))
    along = other / (one + other)
    numbers = [np.where(least == k, number, below[:, k]) for k in (0, 1)]
    return packed(numbers[0], numbers[1], total * (1 - along), total * along)
