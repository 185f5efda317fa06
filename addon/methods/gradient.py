from typing import Any

from ..color.palette_tools import starting_ramp
from ..color.ramp import Ramp, ramp_rows
from ..color.spaces import from_srgb
from ..stack.lookups import INPUT, RESOLUTION, SMOOTH, level, ramp_at
from ..stack.method import Method, Pixel
from ..stack.params import Gradient


def gradient(pixel: Pixel, p: Any) -> Pixel:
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
