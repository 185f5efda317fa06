"""Turns a Paint Regions layer into the forms that games recolor: a zone texture or a mask pair."""

import numpy as np

from ..arrays import Array
from ..color.colors import BLACK, WHITE, as_palette, to_bytes
from ..color.distinct import Distinct, find_distinct, gather
from ..color.pixels import MemoryPicture, Pixels, convert, to_planes, write_planes
from ..color.quantize import group_means, quantized
from ..color.ramp import Ramp
from ..color.spaces import from_hsv, from_oklab, gray, to_oklab
from ..errors import ColorwayError
from ..methods import hue_zones, mask_tint, regions
from ..parallel import in_parts
from ..stack.lookups import CHANNELS
from ..stack.method import Layer
from ..stack.recolor import recolor

_MOST_ZONES = 32
_STOPS = 6  # Between black and white: few enough to edit.
_DARKEST = 8 / 255  # Nearer to black or white, a zone's hue would be lost to rounding.
_UNLIT = 0.003  # A tint that is darker than this shows no shading.
_AT_ONCE = 1 << 11


class _Colors:
    """An image's distinct colors, before and after a layer, and the paints in each."""

    def __init__(self, pixels: Pixels, layer: Layer) -> None:
        if not layer.values["swaps"]:
            raise ColorwayError("The layer has no swatches to convert; use Find Colors first")
        if layer.values["limit"] is not None:
            raise ColorwayError("A layer with a limit cannot be converted; remove the limit first")
        pixels = convert(pixels, np.uint8)
        texels = pixels.reshape(-1, 4)
        self.shape = pixels.shape
        self.texels, self.index = find_distinct(pixels) or Distinct(texels, np.arange(len(texels)))
        # Hidden texels count a little, so that a paint that only they have still gets its colors.
        self.weights = np.bincount(self.index) * (self.texels[:, 3] / 255 + 1e-6)
        self.before = to_planes(self.texels)[:3].T
        result = recolor(self.texels[None], [layer.changed({"enabled": True})])
        self.after = to_planes(result[0])[:3].T
        unmixing = regions.unmixing(layer.values)

        def shares(part: slice) -> Array:
            return unmixing.shares(self.before[part]).astype(np.float32)

        self.shares = np.concatenate(in_parts(shares, len(self.texels), _AT_ONCE))

    def image(self, texels: Pixels) -> Pixels:
        return gather(texels, self.index).reshape(self.shape)


def _as_texels(colors: Array, alpha: Array) -> Pixels:
    texels = np.empty((len(colors), 4), np.uint8)
    write_planes(colors.T, alpha, texels)
    return texels


def to_zones(pixels: Pixels, layer: Layer) -> tuple[Pixels, Layer]:
    """A texture with a pure hue for each paint, and the Hue Zones layer that colors it.

    There are the usual six zones, or one for each paint where there are more.
    """
    colors = _Colors(pixels, layer)
    count = max(colors.shares.shape[1], len(hue_zones.ZONES))
    if count > _MOST_ZONES:
        raise ColorwayError(f"The layer has {count} paints; a zone texture holds {_MOST_ZONES}")
    zones = colors.shares.argmax(axis=1)
    # Whole bytes, so that a flat paint's stop lies on a texel of its ramp.
    levels = (gray.on(colors.before).clip(_DARKEST, 1 - _DARKEST)[:, None] * 255).round() / 255
    hues = from_hsv.on([(zone / count, 1, 1) for zone in range(count)])[zones]
    texels = colors.texels.copy()
    texels[:, :3] = (levels + (2 * hues - 1) * np.minimum(levels, 1 - levels)) * 255 + 0.5
    names = [*hue_zones.ZONES] if count == len(hue_zones.ZONES) else [""] * count
    ramps = tuple(
        _fitted_ramp(levels[own], colors.after[own], colors.weights[own], name)
        for own, name in zip(zones == np.arange(count)[:, None], names, strict=True)
    )
    return colors.image(texels), hue_zones.METHOD.layer({"ramps": ramps})


def _fitted_ramp(levels: Array, colors: Array, weights: Array, name: str) -> Ramp:
    stops = []
    if len(levels):
        steps, step = np.unique((levels * 255).round(), return_inverse=True)
        groups = quantized(steps[:, None], np.bincount(step.ravel(), weights), _STOPS)[step.ravel()]
        means = group_means(np.column_stack([levels, to_oklab.on(colors)]), weights, groups)
        palette = as_palette(from_oklab.on(means[:, 1:]).clip(0))
        stops = sorted(zip(means[:, 0].tolist(), palette, strict=True))
    return Ramp(((0.0, BLACK), *stops, (1.0, WHITE)), name=name)


def to_mask_pair(pixels: Pixels, layer: Layer) -> tuple[Pixels, Layer]:
    """A base texture, and the premultiplied Mask Tint layer that adds three paints back to it.

    The changed swatches get the mask's channels first. Any others are part of the base.
    """
    colors = _Colors(pixels, layer)
    swaps = layer.values["swaps"]
    by_need = sorted(range(len(swaps)), key=lambda k: np.array_equal(*to_bytes(swaps[k])))
    mask, tints = np.zeros_like(colors.after), np.zeros((3, 3))
    for channel, k in enumerate(by_need[:3]):
        old, new = (np.array(color[:3]) for color in swaps[k])
        new = old + (new - old) * layer.values["strength"]
        shown, paint = (colors.after, new) if new.max() > _UNLIT else (colors.before, old)
        light = (
            colors.shares[:, k]
            * ((shown + _UNLIT) @ (paint + _UNLIT))
            / ((paint + _UNLIT) ** 2).sum()
        )
        # The mask ends at 1, so the tint is the paint in its brightest light.
        brightest = np.clip(
            _nearly_largest(light, colors.weights), 1, 1 / np.clip(new.max(), _UNLIT, 1)
        )
        mask[:, channel], tints[channel] = np.minimum(light / brightest, 1), new * brightest
    base = _as_texels(colors.after - mask @ tints, colors.texels[:, 3] / 255)
    picture = MemoryPicture("Mask", colors.image(_as_texels(mask, np.ones(len(mask)))))
    values = dict(zip(CHANNELS, as_palette(tints[: len(swaps)]), strict=False))
    return colors.image(base), mask_tint.METHOD.layer({"mask": picture, **values})


def _nearly_largest(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    running = np.cumsum((weights * values)[order])
    return float(values[order][np.searchsorted(running, 0.99 * running[-1])])
