from ..color.colors import BLACK, WHITE
from ..color.histogram import Textures
from ..color.palette_tools import accent, shades
from ..color.spaces import (
    MIXING_SPACES,
    from_hsv,
    from_srgb,
    hue_or,
    hue_turn,
    to_hsv,
    to_srgb,
)
from ..formula.graph import Value
from ..formula.ops import mix, vector
from ..stack.lookups import INPUT, level
from ..stack.method import Method, Pixel
from ..stack.params import Choice, ColorSocket, Values


class LerpInputs:
    from_: Value
    to: Value
    space: str
    hue_path: str
    input: str


def lerp(pixel: Pixel, p: LerpInputs) -> Pixel:
    share = level(pixel, p.input)
    if p.space == "linear":
        return pixel.painted(mix(p.from_, p.to, share))
    if p.space == "hsv":
        return pixel.painted(_through_hues(p.from_, p.to, share, p.hue_path))
    encode, decode = MIXING_SPACES[p.space]
    return pixel.painted(decode(mix(encode(p.from_), encode(p.to), share)))


def _through_hues(first: Value, second: Value, share: Value, path: str) -> Value:
    a, b = to_hsv(to_srgb(first)), to_hsv(to_srgb(second))
    hue = hue_or(a, b) + hue_turn(hue_or(a, b), hue_or(b, a), path) * share
    return from_srgb(from_hsv(vector(hue, mix(a.y, b.y, share), mix(a.z, b.z, share))))


def start(textures: Textures) -> Values:
    dark, _, light = shades(accent(textures)).colors
    return {"from": dark, "to": light, "space": "oklab"}


METHOD = Method(
    "lerp",
    "Two Colors",
    "Give darks one color and lights another, as a duotone",
    (
        ColorSocket("from", "The color for black", BLACK),
        ColorSocket("to", "The color for white", WHITE),
        Choice("space", "Where the colors are mixed", "linear", ("linear", "srgb", "hsv", "oklab")),
        Choice(
            "hue_path",
            "Which way around the color wheel the hue goes",
            "near",
            ("near", "far", "up", "down"),
            shown=lambda values: values["space"] == "hsv",
        ),
        INPUT,
    ),
    lerp,
    start=start,
    guide=lambda pixel, p: from_srgb(level(pixel, p.input)),
    reads_stored=True,
)
