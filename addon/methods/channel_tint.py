from dataclasses import replace
from functools import reduce
from operator import add

from ..color.histogram import Textures
from ..color.palette_tools import accent, turned
from ..formula.graph import Value, lift
from ..formula.ops import maximum
from ..stack.lookups import CHANNELS
from ..stack.method import Method, Pixel
from ..stack.params import Choice, ColorSocket, Values


class ChannelTintInputs:
    red: Value
    green: Value
    blue: Value
    alpha: Value | None
    combine: str


def channel_tint(pixel: Pixel, p: ChannelTintInputs) -> Pixel:
    c = pixel.color
    parts = [c.x * p.red, c.y * p.green, c.z * p.blue]
    if p.alpha is not None:
        parts.append((1 - pixel.alpha) * p.alpha)
        pixel = replace(pixel, alpha=lift(1.0))
    return pixel.painted(reduce(add, parts) if p.combine == "add" else maximum(*parts))


def three_hues(textures: Textures) -> Values:
    color = accent(textures)
    return {channel: turned(color, k / 3) for k, channel in enumerate(CHANNELS)}


METHOD = Method(
    "channel_tint",
    "Channel Tint",
    "Color up to four gray images that are packed into one texture's channels",
    (
        ColorSocket("red", "The color for the red channel", (1.0, 0.0, 0.0, 1.0)),
        ColorSocket("green", "The color for the green channel", (0.0, 1.0, 0.0, 1.0)),
        ColorSocket("blue", "The color for the blue channel", (0.0, 0.0, 1.0, 1.0)),
        ColorSocket(
            "alpha",
            "The color where alpha is erased; makes the result opaque",
            title="Erased",
            default=None,
        ),
        Choice("combine", "How overlapping channels meet", "add", ("add", "max")),
    ),
    channel_tint,
    start=three_hues,
    sets_alpha=lambda values: values["alpha"] is not None,
    reads_stored=True,
)
