"""Everyday names for colors, to start a colorway's name with."""

import colorsys

from .colors import Color, to_encoded

# Each hue family, by where it ends on the color wheel, in degrees.
_HUES = {
    "Red": 14,
    "Orange": 42,
    "Yellow": 68,
    "Lime": 95,
    "Green": 155,
    "Teal": 190,
    "Blue": 258,
    "Purple": 290,
    "Pink": 340,
}


def color_name(color: Color) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*to_encoded([color])[0, :3].clip(0, 1))
    if value < 0.16 or saturation < 0.12:
        return "Black" if value < 0.2 else "White" if value > 0.88 else "Gray"
    name = next((name for name, end in _HUES.items() if hue * 360 < end), "Red")
    if name == "Orange" and value < 0.65:
        return "Brown"
    return f"Dark {name}" if value < 0.45 else f"Pale {name}" if saturation < 0.3 else name
