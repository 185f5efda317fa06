from ..color.palette_tools import accent
from ..formula.graph import Value
from ..formula.ops import spread
from ..stack.method import Method, Pixel
from ..stack.params import ColorSocket
from .replace import FUZZINESS, RANGE, STARTING_REACH, match


class ColorMaskInputs:
    color: Value
    range: Value
    fuzziness: Value


def color_mask(pixel: Pixel, p: ColorMaskInputs) -> Pixel:
    return pixel.painted(spread(match(pixel.color, p.color, p.range, p.fuzziness)))


METHOD = Method(
    "color_mask",
    "Color Mask",
    "Make a mask: white where the texture has a color, black elsewhere",
    (
        ColorSocket("color", "The color to look for", title="Match", required=True, is_key=True),
        RANGE,
        FUZZINESS,
    ),
    color_mask,
    start=lambda textures: {"color": accent(textures), **STARTING_REACH},
)
