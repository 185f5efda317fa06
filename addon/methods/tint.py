from ..color.palette_tools import accent, brightest
from ..formula.graph import Value
from ..stack.method import Method, Pixel
from ..stack.params import ColorSocket


class TintInputs:
    color: Value


def tint(pixel: Pixel, p: TintInputs) -> Pixel:
    return pixel.painted(pixel.color * p.color)


METHOD = Method(
    "tint",
    "Tint",
    "Multiply by one color. Best on light gray art",
    (ColorSocket("color", "The color to multiply by. Values above 1 brighten", title="Tint"),),
    tint,
    start=lambda textures: {"color": brightest(accent(textures))},
)
