from ..formula.graph import Value
from ..formula.ops import Sampler, mix, spread
from ..stack.lookups import CHANNELS
from ..stack.method import Method, Pixel
from ..stack.params import ColorSocket, Map, Toggle
from .channel_tint import three_hues


class MaskTintInputs:
    mask: Sampler | None
    red: Value | None
    green: Value | None
    blue: Value | None
    premultiplied: bool


def mask_tint(pixel: Pixel, p: MaskTintInputs) -> Pixel:
    if p.mask is None:
        return pixel
    # A premultiplied mask carries the shading that was cut out of the texture, so it is color.
    mask = (p.mask.color if p.premultiplied else p.mask.raw)(pixel.uv).color
    color = pixel.color
    for k, tint in enumerate((p.red, p.green, p.blue)):
        if tint is not None:
            share = mask.component(k)
            color = color + share * tint if p.premultiplied else color * mix(1.0, tint, share)
    return pixel.painted(color)


METHOD = Method(
    "mask_tint",
    "Mask Tint",
    "Tint the areas that a mask marks, as games do for team colors",
    (
        Map("mask", "An image whose red, green and blue each mark an area", required=True),
        *(ColorSocket(name, f"The color for the mask's {name} areas", None) for name in CHANNELS),
        Toggle(
            "premultiplied",
            "The texture is black under the mask, and the mask holds the shading. "
            "This leaves no fringe; Split by Mask makes such a pair",
            True,
        ),
    ),
    mask_tint,
    start=lambda textures: {"red": three_hues(textures)["red"], "premultiplied": False},
    guide=lambda pixel, p: spread(0.0) if p.mask is None else p.mask.color(pixel.uv).color,
)
