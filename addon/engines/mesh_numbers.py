"""How a mesh carries its colorway and gradient numbers. The templates hold the reverse."""

from ..errors import ColorwayError


def as_vertex_color(colorway: int, gradient: int = 0) -> tuple[float, float, float, float]:
    """A linear color, for a float color attribute."""
    if not (0 <= colorway <= 255 and 0 <= gradient <= 255):
        raise ColorwayError("A vertex color holds numbers from 0 to 255; use a UV map for others")
    # Engines keep a byte. The quarter lands on the right one whether they round or cut off.
    red, green = (min((number + 0.25) / 255, 1.0) for number in (colorway, gradient))
    return red, green, 0.0, 1.0


def as_uv(colorway: int, gradient: int = 0) -> tuple[float, float]:
    """The gradient is V's distance from 0.5, which survives an exporter's flipping of V."""
    if colorway < 0 or gradient < 0:
        raise ColorwayError("A UV map holds no negative colorway or gradient numbers")
    return float(colorway), gradient + 0.5
