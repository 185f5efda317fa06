"""Color spaces, as formulas. Call one on a `Value`, or through `.on(array)` in numpy."""

import numpy as np

from ..formula.graph import Value
from ..formula.ops import (
    TINY,
    clamp,
    dot,
    fract,
    maximum,
    minimum,
    positive_power,
    power,
    select,
    shared,
    transform,
    vector,
)

LUMINANCE = (0.2126, 0.7152, 0.0722)
# Below this spread of sRGB values a color is gray. Wide enough for a GPU's inexact decoding.
GRAY_SPREAD = 1e-3
_BLACK = 1e-4  # Darker than this, saturation would be only rounding noise.

# Björn Ottosson's OKLab matrices.
_TO_LMS = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_LAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)


@shared
def to_srgb(linear: Value) -> Value:
    """Linear light to sRGB values, not clamped."""
    # The line lies under the curve only near black. That takes half the nodes of a comparison.
    curve = positive_power(maximum(linear, 0.0031308), 1 / 2.4) * 1.055 - 0.055
    return minimum(linear * 12.92, curve)


@shared
def from_srgb(encoded: Value) -> Value:
    """sRGB values to linear light."""
    on_curve = maximum(encoded, 0.04045)  # From there, a line leads to black.
    return positive_power(on_curve * (1 / 1.055) + 0.055 / 1.055, 2.4) * (encoded / on_curve)


@shared
def stored(color: Value) -> Value:
    """The color as an 8-bit file stores it: clamped and sRGB-encoded, from 0 to 1."""
    return to_srgb(clamp(color))


@shared
def gray(color: Value) -> Value:
    """The luminance, as an sRGB value from 0 to 1."""
    return stored(dot(color, LUMINANCE))


@shared
def to_oklab(linear: Value) -> Value:
    """Linear light to OKLab."""
    return transform(_TO_LAB, power(transform(_TO_LMS, linear), 1 / 3))


@shared
def from_oklab(lab: Value) -> Value:
    """OKLab to linear light."""
    root = transform(np.linalg.inv(_TO_LAB).round(10), lab)
    return transform(np.linalg.inv(_TO_LMS).round(10), root * root * root)


# The spaces that colors can be mixed in, each with the way there from linear light and back.
MIXING_SPACES = {"srgb": (to_srgb, from_srgb), "oklab": (to_oklab, from_oklab)}


def largest(v: Value) -> Value:
    return maximum(v.x, v.y, v.z)


def smallest(v: Value) -> Value:
    return minimum(v.x, v.y, v.z)


@shared
def to_hsv(rgb: Value) -> Value:
    """Hue, saturation and value. A gray has hue 0."""
    top = largest(rgb)
    chroma = top - smallest(rgb)
    sixths = select(
        rgb.x < top,
        select(rgb.y < top, rgb.x - rgb.y + 4 * chroma, rgb.z - rgb.x + 2 * chroma),
        rgb.y - rgb.z,
    )
    return vector(fract(sixths / (6 * maximum(chroma, TINY))), chroma / maximum(top, _BLACK), top)


@shared
def from_hsv(hsv: Value) -> Value:
    """Red, green and blue from hue, saturation and value. The hue wraps."""
    pure = clamp(abs(fract(hsv.x + (0.0, 2 / 3, 1 / 3)) * 6 - 3) - 1)
    return hsv.z * (1 - hsv.y * (1 - pure))


@shared
def hue_or(hsv: Value, other: Value) -> Value:
    """The hue of one HSV color or, since a gray has none, that of the other."""
    return select(hsv.y * hsv.z < GRAY_SPREAD, other.x, hsv.x)


def hue_turn(start: Value, end: Value, path: str) -> Value:
    """How far the hue turns, with its sign, along the path `near`, `far`, `up` or `down`."""
    gap = end - start
    if path == "up":
        return gap + (gap < -TINY)
    if path == "down":
        return gap - (gap > TINY)
    # The margin makes opposite hues turn the same way on every back end.
    near = gap - (gap > 0.5 + 1e-5) + (gap < -0.5 - 1e-5)
    return near if path == "near" else near + select(near > TINY, -1.0, 1.0)
