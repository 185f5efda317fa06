from ..color.palette_tools import starting_ramp
from ..color.ramp import Ramp, ramp_rows
from ..color.spaces import from_srgb
from ..formula.ops import Table
from ..stack.lookups import INPUT, RESOLUTION, SMOOTH, level, ramp_at
from ..stack.method import Method, Pixel
from ..stack.params import Gradient


class GradientInputs:
    row: Table
    input: str
    smooth: bool


def gradient(pixel: Pixel, p: GradientInputs) -> Pixel:
    return pixel.painted(*ramp_at(p.row, level(pixel, p.input), 0.0, p.smooth))


METHOD = Method(
    "gradient",
    "Gradient Map",
    "Color the texture from dark to light along a ramp",
    (
        Gradient("ramp", "The colors from black to white", Ramp(), required=True),
        INPUT,
        RESOLUTION,
        SMOOTH,
    ),
    gradient,
    prepare=lambda values: {"row": ramp_rows([values["ramp"]], values["resolution"])},
    start=lambda textures: {"ramp": starting_ramp(textures)},
    guide=lambda pixel, p: from_srgb(level(pixel, p.input)),
    reads_stored=True,
)
