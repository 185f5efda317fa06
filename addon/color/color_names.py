"""Everyday names for colors, for swatches and colorways."""

import colorsys
from functools import cache

import numpy as np

from ..arrays import Array
from .colors import Color, Palette, from_hex, to_encoded
from .oklch import chroma_of, lab_of
from .quantize import squared_distances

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

_SHADES = """
    Black 141414  Charcoal 3a3a3c  Graphite 5a5a5c  Gray 8a8a8a  Silver c0c1c3  White f5f5f5
    Ivory f3eedd  Stone b5ada0  Taupe 857668  Slate 5d6b7c  Mist b9c6cc  Beige d9c9ae  Cream f2e3b3
    Red cf2a27  Crimson a31a32  Burgundy 681a2c  Brick 9c4134  Coral f07c68  Salmon f0a692
    Rust ad4e1f  Terracotta c46e4e  Orange ee7a22  Apricot f5b173  Peach f7cdb0  Amber e5a024
    Espresso 38261e  Brown 694529  Mahogany 5c2c20  Caramel a9713a  Tan c49e74  Ochre b8872a
    Mustard c9a62e  Yellow f2d338  Butter f3e38c  Khaki a39a6c  Olive 6c6a2c  Moss 4b562e
    Lime a4c93c  Pistachio bfd69a  Sage 92a58a  Fern 5f8b4c  Green 2f9a48  Forest 1f4f2e
    Emerald 0f7d55  Jade 4fb08a  Mint b0e2c8  Pine 173d38  Teal 16807f  Turquoise 35bcbb
    Aqua a3dfe0  Seafoam 79a9a4  Petrol 17505f  Ocean 1678a5  Sky 74b9e6  Ice cfe3f2  Steel 7391ad
    Denim 3f6590  Blue 2b6cd4  Cobalt 1f47a8  Navy 1b2c52  Midnight 171a2b  Periwinkle 919fe3
    Indigo 3d348b  Violet 7a58c9  Lavender c9bde8  Heather 8b7fa5  Purple 6f3391  Eggplant 40243f
    Plum 722f5d  Orchid bd76c4  Lilac d9b3dc  Mauve a07a8f  Magenta c2308c  Berry 9c2a5c
    Raspberry d63a65  Pink f08cb2  Rose c77b85  Blush f3cdd1  Thistle c4b4cc  Celadon b5ccb4
    Dusk 434f72  Greige 9c9783  Powder a9c1dc  Fir 35603a
"""


def color_name(color: Color) -> str:
    """One of a few plain words, such as Dark Blue."""
    hue, saturation, value = colorsys.rgb_to_hsv(*to_encoded([color])[0, :3].clip(0, 1))
    if value < 0.16 or saturation < 0.12:
        return "Black" if value < 0.2 else "White" if value > 0.88 else "Gray"
    name = next((name for name, end in _HUES.items() if hue * 360 < end), "Red")
    if name == "Orange" and value < 0.65:
        return "Brown"
    if name == "Red" and value > 0.85 and 0.3 <= saturation < 0.55:
        return "Salmon"
    if value < 0.5:
        return "Dark Purple" if name == "Pink" else f"Dark {name}"
    return f"Pale {name}" if saturation < 0.3 else name


def shade_names(colors: Palette) -> list[str]:
    """Finer words, such as Navy and Denim, which tell many colors apart."""
    names, shades = _shades()
    nearest = squared_distances(_places(colors), shades).argmin(axis=1)
    return [names[k] for k in nearest]


@cache
def _shades() -> tuple[list[str], Array]:
    words = _SHADES.split()
    return words[::2], _places(tuple(map(from_hex, words[1::2])))


def _places(colors: Palette) -> Array:
    """OKLab with slight tints stretched, since a name says more about hue than about the rest."""
    lab = lab_of(colors)
    return np.column_stack([lab[:, 0], lab[:, 1:] * 0.8 / (chroma_of(lab)[:, None] + 0.02) ** 0.5])
