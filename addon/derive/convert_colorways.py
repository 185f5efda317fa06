"""Converts all colorways of a Paint Regions layer, so that they share one new texture."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..color.colors import Color, as_palette, to_hex, to_hexes
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..stack.lookups import CHANNELS
from ..stack.method import Layer
from ..stack.recolor import ImageSource
from ..stack.swatches import Swatches
from .convert import check_no_limit, own_parts, to_mask_pair, to_zones

# The first layer is the active colorway. Gives the texture, and the new layer in each colorway.
Conversion = Callable[[Pixels, Sequence[Layer]], tuple[Pixels, list[Layer]]]


def _alike(layers: Sequence[Layer]) -> list[Layer]:
    """All turned on: one that is off gets Strength 0. Raises unless they have the same paints."""
    if len({tuple(to_hex(old) for old, _ in k.values["swaps"]) for k in layers}) > 1:
        raise ColorwayError("The colorways have different paints; press Find Colors first")
    check_no_limit(layers)
    if not any(layer.enabled for layer in layers):
        return [layer.changed({"enabled": True}) for layer in layers]
    return [k if k.enabled else k.changed({"enabled": True, "strength": 0.0}) for k in layers]


def _placed(pixels: Pixels, layers: Sequence[Layer]) -> list[Layer]:
    source = ImageSource(pixels)
    return [source.placed(layer, []) for layer in layers]


def all_to_zones(pixels: Pixels, layers: Sequence[Layer]) -> tuple[Pixels, list[Layer]]:
    layers = _placed(pixels, _alike(layers))
    parts = own_parts(layers)
    texture, made = to_zones(pixels, layers[0], parts)
    return texture, [made, *(to_zones(pixels, layer, parts)[1] for layer in layers[1:])]


def all_to_mask_pair(pixels: Pixels, layers: Sequence[Layer]) -> tuple[Pixels, list[Layer]]:
    """The swatches in which the colorways differ get the mask's channels."""
    layers = _placed(pixels, _alike(layers))
    swatches: Swatches = layers[0].values["swaps"]
    paints, parts = [swatch.pick for swatch in swatches], own_parts(layers)
    counted = [k for k, swatch in enumerate(swatches) if not swatch.is_part or k in parts]
    by_swatch = list(zip(*map(_targets, layers), strict=True))
    varying = [k for k in counted if len(set(to_hexes(by_swatch[k]))) > 1]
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
    swaps = [replace(s, new=targets[k]) if k in counted else s for k, s in enumerate(swatches)]
    brightest = layers[0].changed({"swaps": swaps, "strength": 1.0})
    texture, made = to_mask_pair(pixels, brightest, varying)
    tints = {}
    for channel, k in zip(CHANNELS, varying, strict=False):
        gain = max(made.values[channel][:3]) / max(*targets[k][:3], 1e-6) or 1.0
        tints[channel] = as_palette(np.array(by_swatch[k])[:, :3] * gain)
    return texture, [
        made.changed({channel: colors[n] for channel, colors in tints.items()})
        for n in range(len(layers))
    ]


def _targets(layer: Layer) -> Sequence[Color]:
    """What each swatch becomes at the layer's strength. A part may take its paint's color."""
    swatches: Swatches = layer.values["swaps"]
    changed: dict[int | None, Color] = {k.id: k.color for k in swatches if k.is_changed}
    old = np.array([swatch.pick for swatch in swatches])
    new = np.array([k.new or changed.get(k.paint, k.pick) for k in swatches])
    return as_palette(old + (new - old) * layer.values["strength"])
