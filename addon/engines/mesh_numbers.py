"""How a mesh carries its colorway, gradient and part numbers. The templates hold the reverse."""

from ..errors import ColorwayError

_NO_PART = 254  # A vertex color's byte for -1. White, which a mesh with no colors reads, is 0.
_PART_STEPS = 256  # In each whole step of U.


def as_vertex_color(
    colorway: int, gradient: int = 0, part: int = 0
) -> tuple[float, float, float, float]:
    """A linear color, for a float color attribute. `part` is Paint Regions' number for a face."""
    if not (0 <= colorway <= 255 and 0 <= gradient <= 255):
        raise ColorwayError("A vertex color holds numbers from 0 to 255; use a UV map for others")
    # Engines keep a byte. The quarter lands on the right one whether they round or cut off.
    red, green = (min((number + 0.25) / 255, 1.0) for number in (colorway, gradient))
    return red, green, ((part if part >= 0 else _NO_PART) + 0.25) / 255 if part else 0.0, 1.0


def as_uv(colorway: int, gradient: int = 0, part: int = 0) -> tuple[float, float]:
    """The gradient is V's distance from 0.5, which survives an exporter's flipping of V."""
    if colorway < 0 or gradient < 0:
        raise ColorwayError("A UV map holds no negative colorway or gradient numbers")
    return colorway + part / _PART_STEPS, gradient + 0.5
