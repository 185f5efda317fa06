from ..color.spaces import from_srgb, stored
from ..formula.graph import Value
from ..formula.ops import floor, maximum, rounded
from ..stack.lookups import DITHER, DITHER_AMOUNT, DitherInputs, dither_tables, dither_threshold
from ..stack.method import Method, Pixel
from ..stack.params import Number


class PosterizeInputs(DitherInputs):
    levels: Value


def posterize(pixel: Pixel, p: PosterizeInputs) -> Pixel:
    steps = maximum(rounded(p.levels) - 1, 1.0)
    lift = 0.5 if p.dither == "none" else 1 - dither_threshold(pixel, p)
    return pixel.painted(from_srgb(floor(stored(pixel.color) * steps + lift) / steps))


METHOD = Method(
    "posterize",
    "Posterize",
    "Keep only a few levels of red, green and blue",
    (
        Number("levels", "Levels in each channel", 256.0, 2.0, 256.0, (2, 32), whole=True),
        DITHER,
        DITHER_AMOUNT,
    ),
    posterize,
    prepare=dither_tables,
    start=lambda textures: {"levels": 4.0},
)
