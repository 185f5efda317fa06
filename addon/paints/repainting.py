"""The formula that repaints a texel, given its picks and their shares.

It works on sRGB values, in which paint programs blend soft edges and multiply shading. A color is
split into its level (luma) and its chroma (what is left in each channel).
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..color.colors import Color, to_encoded
from ..color.pixels import Pixels, to_planes, write_planes
from ..color.spaces import from_srgb, largest, to_srgb
from ..formula import numpy_backend
from ..formula.graph import FLOAT, VECTOR, Graph, Operand, Value, record, variable
from ..formula.ops import TINY, clamp, dot, maximum, minimum, mix, positive_power, select, shared
from ..parallel import in_parts
from . import tuning
from .likeness import Bytes

CONTRAST = 1.0
_LUMA = (0.299, 0.587, 0.114)
_MOST_RICHER = 0.3
_OTHER_COLOR = 0.01  # A paint that moves this far, squared, has become another color.


class PickChange(NamedTuple):
    """One of a texel's two picks. `old` and `new` are sRGB values, not linear light."""

    old: Value
    new: Value
    contrast: Operand  # How much of the shading is kept.
    share: Value  # From 0 to 1.


def repainted(color: Value, first: PickChange, second: PickChange) -> Value:
    """The new linear color of a texel. The two shares add up to 1 at most."""
    share = first.share + second.share
    along = second.share / maximum(share, TINY)
    old, new, contrast = (mix(a, b, along) for a, b in zip(first[:3], second[:3], strict=True))
    return repaint_share(color, old, new, contrast, share)


@shared
def repaint_share(color: Value, old: Value, new: Value, contrast: Value, share: Value) -> Value:
    """Repaints the share of a color that is one paint, and leaves the rest of it as it is."""
    peak = maximum(largest(color), 1.0)  # A color past white is repainted as a dimmer one.
    encoded = to_srgb(color / peak)
    # On a soft edge the paint is taken for the pick itself, as far as the rest can then be a color.
    # At a full share there is no rest, and the paint is the texel.
    scale = 1 / maximum(share, TINY)
    paint = clamp(old, mix(1.0, encoded, scale), encoded * scale)
    change = new - old
    moved = dot(change, change) + abs(contrast - CONTRAST)
    shade = _shade(paint, old, new, contrast, minimum(moved / _OTHER_COLOR, 1.0))
    result = from_srgb(encoded + (shade - paint) * share) * peak
    return select(moved * share > 1e-9, result, color)


def _shade(paint: Value, old: Value, new: Value, contrast: Value, other: Value) -> Value:
    """The color that is to `new` what `paint` is to `old`. `other` is 0 if those two are alike."""
    level, old_level, new_level = (dot(each, _LUMA) for each in (paint, old, new))
    lighter = level > old_level
    step = level - old_level
    old_hazy, new_hazy = old_level + tuning.HAZE, new_level + tuning.HAZE
    # Shading multiplies, as light does, but only so far: the strongest channel's noise grows too.
    strongest = largest(old) + tuning.HAZE
    most = strongest * (tuning.MOST_GAIN + tuning.MOST_GAIN_RISE * strongest * strongest)
    most /= largest(new) + tuning.HAZE
    gain = minimum(most, 1.0) * new_hazy / old_hazy
    gain = select(
        lighter, maximum(positive_power(gain, tuning.LIGHT_GAIN), tuning.LEAST_GAIN), gain
    )
    # Where it would run out of room before white or black, it eases into the room that is left.
    room = maximum(abs(lighter - old_level), 1e-4)
    new_room = maximum(abs(lighter - new_level), 1e-4)
    depth = abs(step) / room
    wanted = abs(step) * gain * contrast / new_room
    new_depth = wanted / (1 + maximum(wanted - depth, 0.0))
    new_step = new_depth * (lighter - new_level)

    # The cast is `chroma - old_chroma * old_kept`. It is left in its terms, since steps on vectors
    # cost Cycles three times as much as those on numbers.
    chroma, old_chroma = paint - level, old - old_level
    old_kept, square = _chroma_kept(lighter, depth, step / old_hazy), dot(old_chroma, old_chroma)
    # Dirt and highlights dull any paint alike. A shift of hue is particular to the old one.
    dulling = (dot(chroma, old_chroma) - square * old_kept) / (square + tuning.GRAY) * other
    kept = _chroma_kept(lighter, new_depth, new_step / new_hazy)
    kept += minimum(dulling, _MOST_RICHER) * contrast * tuning.KEPT_DULLING
    cast = chroma + old_chroma * -(old_kept + dulling)
    kept_cast = mix(1.0, tuning.KEPT_CAST, other) * contrast
    return clamp(cast * kept_cast + mix(new_level, new, maximum(kept, 0.0)) + new_step)


def _chroma_kept(lighter: Value, depth: Value, rise: Value) -> Value:
    """How much of a paint's chroma a shade has. None is left at white or black."""
    return (1 - depth) * (1 + lighter * (depth + (1 + depth) * rise * tuning.RICHNESS))


@cache
def _graph() -> Graph:
    widths = dict(zip(PickChange._fields, (VECTOR, VECTOR, FLOAT, FLOAT), strict=True))
    changes = (PickChange(*(variable(f"{n}{k}", w) for n, w in widths.items())) for k in (0, 1))
    return record({"color": repainted(variable("color", VECTOR), *changes)})


def repaint_pixels(
    pixels: Pixels,
    shares: Bytes,
    swaps: Sequence[tuple[Color, Color]],
    contrasts: Sequence[float] | None = None,
) -> Pixels:
    """Runs the formula in numpy, on any array of texels and the texels of their share map."""
    result = np.array(pixels, order="C")
    if not swaps:
        return result
    old, new = (to_encoded(side)[:, :3].T.astype(np.float32) for side in zip(*swaps, strict=True))
    contrast = np.array([CONTRAST] * len(swaps) if contrasts is None else contrasts, np.float32)
    texels, mapped = result.reshape(-1, 4), shares.reshape(-1, 4)

    def work(part: slice) -> None:
        at = np.flatnonzero(mapped[part, 2]) + part.start
        chosen, found = texels[at], mapped[at]
        planes = to_planes(chosen)
        inputs = {"color": planes[:3]}
        for k in (0, 1):
            for name, table in (("old", old), ("new", new), ("contrast", contrast)):
                inputs[f"{name}{k}"] = table.take(found[:, k], axis=-1)
            inputs[f"share{k}"] = found[:, k + 2] / np.float32(255)
        color = numpy_backend.run(_graph(), numpy_backend.Data(inputs))["color"]
        write_planes(color, planes[3], chosen)
        texels[at] = chosen

    in_parts(work, len(texels))
    return result
