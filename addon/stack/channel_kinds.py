"""The kinds of value that can pass through a material's layers."""

from typing import NamedTuple

from ..formula.graph import FLOAT, VECTOR


class ChannelKind(NamedTuple):
    name: str
    width: int
    socket: str  # Its input on a Principled BSDF.
    tip: str
    usual: float = 1.0  # What a shader without that input behaves as if it had.
    weight: str = ""  # The input that turns it on.
    switch: str = ""  # The material's setting that can keep it from being changed.

    @property
    def label(self) -> str:
        return self.name.title()

    @property
    def is_color(self) -> bool:
        """Otherwise it is data, which no color space converts."""
        return self.width == VECTOR


_KINDS = (
    ChannelKind("color", VECTOR, "Base Color", "The color to recolor"),
    ChannelKind("alpha", FLOAT, "Alpha", "The opacity, for layers that read or change it"),
    ChannelKind(
        "emission",
        VECTOR,
        "Emission Color",
        "An emission color to recolor in the same way",
        0.0,
        "Emission Strength",
        "emission",
    ),
    ChannelKind(
        "sheen",
        VECTOR,
        "Sheen Tint",
        "A sheen tint to recolor in the same way",
        weight="Sheen Weight",
        switch="sheen",
    ),
    ChannelKind(
        "specular",
        VECTOR,
        "Specular Tint",
        "A specular tint to recolor in the same way",
        weight="Specular IOR Level",
        switch="sheen",
    ),
    ChannelKind("roughness", FLOAT, "Roughness", "From 0 for a mirror to 1 for chalk", 0.5),
    ChannelKind("metallic", FLOAT, "Metallic", "1 for bare metal, and 0 for anything else", 0.0),
    ChannelKind("coat", FLOAT, "Coat Weight", "How much clear, glossy varnish lies on top", 0.0),
)
CHANNEL_KINDS = {kind.name: kind for kind in _KINDS}
# In the order in which formulas have them, as the x, y and z of one vector.
FINISH_CHANNELS = ("roughness", "metallic", "coat")
