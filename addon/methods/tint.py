from typing import Any

from ..color.palette_tools import accent, brightest
from ..stack.method import Method, Pixel
from ..stack.params import ColorSocket


def tint(pixel: Pixel, p: Any) -> Pixel:
    return pixel.painted(pixel.color * p.color)


METHOD = Method(
    "tint",
    "Tint",
    "Multiply by one color. Best on light gray art",
    (ColorSocket("color", "The color to multiply by. Values above 1 brighten", title="Tint"),),
    tint,
    start=lambda textures: {"color": brightest(accent(textures))},
)
