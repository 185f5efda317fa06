"""Converts all colorways of a Paint Regions layer, so that they share one new texture."""

from collections.abc import Callable, Sequence

import numpy as np

from ..color.colors import Color, as_palette, to_hex, to_hexes
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..stack.lookups import CHANNELS
from ..stack.method import Layer
from .convert import to_mask_pair, to_zones

# The first layer is the active colorway. Gives the texture, and the new layer in each colorway.
Conversion = Callable[[Pixels, Sequence[Layer]], tuple[Pixels, list[Layer]]]


def _alike(layers: Sequence[Layer]) -> list[Layer]:
    """All turned on: one that is off gets Strength 0. Raises unless they have the same paints."""
    if len({tuple(to_hex(old) for old, _ in k.values["swaps"]) for k in layers}) > 1:
        raise ColorwayError("The colorways have different paints; press Find Colors first")
    if any(layer.values["limit"] for layer in layers):
        raise ColorwayError("A layer with a limit cannot be converted; remove the limit first")
    if not any(layer.enabled for layer in layers):
        return [layer.changed({"enabled": True}) for layer in layers]
    return [k if k.enabled else k.changed({"enabled": True, "strength": 0.0}) for k in layers]


def all_to_zones(pixels: Pixels, layers: Sequence[Layer]) -> tuple[Pixels, list[Layer]]:
    first, *others = _alike(layers)
    texture, made = to_zones(pixels, first)
    return texture, [made, *(to_zones(pixels, layer)[1] for layer in others)]


def all_to_mask_pair(pixels: Pixels, layers: Sequence[Layer]) -> tuple[Pixels, list[Layer]]:
    """The swatches in which the colorways differ get the mask's channels."""
    layers = _alike(layers)
    paints = [old for old, _ in layers[0].values["swaps"]]
    by_swatch = list(zip(*map(_targets, layers), strict=True))
    varying = [k for k, colors in enumerate(by_swatch) if len(set(to_hexes(colors))) > 1]
    if not varying:
        texture, made = to_mask_pair(pixels, layers[0])
        return texture, [made] * len(layers)
    if len(varying) > 3:
        raise ColorwayError(
            f"The colorways differ in {len(varying)} paints, and a mask pair holds 3; "
            "use Paints to Hue Zones"
        )
    # The mask is measured on each paint's brightest new color, which shows its shading best.
    targets = [
        max(colors, key=lambda color: (to_hex(color) != to_hex(paint), max(color[:3])))
        for paint, colors in zip(paints, by_swatch, strict=True)
    ]
    order = sorted(range(len(paints)), key=lambda k: k not in varying)
    swaps = tuple((paints[k], targets[k]) for k in order)
    texture, made = to_mask_pair(pixels, layers[0].changed({"swaps": swaps, "strength": 1.0}))
    tints = {}
    for channel, k in zip(CHANNELS, varying, strict=False):
        gain = max(made.values[channel][:3]) / max(*targets[k][:3], 1e-6) or 1.0
        tints[channel] = as_palette(np.array(by_swatch[k])[:, :3] * gain)
    return texture, [
        made.changed({channel: colors[n] for channel, colors in tints.items()})
        for n in range(len(layers))
    ]


def _targets(layer: Layer) -> Sequence[Color]:
    """What each paint becomes at the layer's strength."""
    if not layer.values["swaps"]:
        return ()
    old, new = np.array(layer.values["swaps"]).transpose(1, 0, 2)
    return as_palette(old + (new - old) * layer.values["strength"])
