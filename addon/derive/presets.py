"""Ready presets: small stacks to start from."""

from typing import NamedTuple

from ..color.colors import Palette, from_hex
from ..color.ramp import Ramp
from ..methods.registry import METHODS
from ..stack.method import Layer
from ..stack.params import Values


class Preset(NamedTuple):
    label: str
    summary: str
    layers: tuple[Layer, ...]


def _colors(text: str) -> Palette:
    return tuple(map(from_hex, text.split()))


def presets() -> dict[str, Preset]:
    greens = _colors("14261d 3c6442 8cae57 e2efb0")
    fire = Ramp.even(_colors("0b0305 6e0f12 dd4a14 ffb02e fff6cf"), space="oklab")
    ink, paper = _colors("231a5c ffc9a3")
    layers: dict[str, list[tuple[str, Values]]] = {
        "toon": [
            ("adjust", {"saturation": 1.25}),
            (
                "palettize",
                {"palette": _colors("1c1c1c 5e5e5e a8a8a8 f4f4f4"), "keep": ("hue", "saturation")},
            ),
        ],
        "fire": [("gradient", {"ramp": fire})],
        "retro_handheld": [
            ("gradient", {"ramp": Ramp.even(greens, space="oklab")}),
            ("palettize", {"palette": greens, "dither": "bayer"}),
        ],
        "duotone": [("lerp", {"from": ink, "to": paper, "space": "oklab"})],
    }
    return {
        id: Preset(
            id.replace("_", " ").title(),
            SUMMARIES[id],
            tuple(METHODS[method].layer(values) for method, values in layers[id]),
        )
        for id in SUMMARIES
    }


SUMMARIES = {
    "toon": "Four flat bands of light, in the texture's own hues",
    "fire": "From embers to white heat",
    "retro_handheld": "Four dithered greens",
    "duotone": "Indigo ink on peach paper",
}
