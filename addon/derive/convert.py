"""Turns a Paint Regions layer into the forms that games recolor: a zone texture or a mask pair."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from ..arrays import Array
from ..color.colors import BLACK, WHITE, as_palette
from ..color.distinct import gather, split_by
from ..color.pixels import MemoryPicture, Pixels, convert, to_planes, write_planes
from ..color.quantize import group_means, quantized
from ..color.ramp import Ramp
from ..color.spaces import from_hsv, from_oklab, gray, to_oklab
from ..errors import ColorwayError
from ..methods import hue_zones, mask_tint
from ..paints.finding import find_paints
from ..paints.share_map import ShareMap
from ..paints.unmix import unmixed
from ..stack.lookups import CHANNELS
from ..stack.method import Layer
from ..stack.recolor import ImageSource
from ..stack.swatches import Swatches

_MOST_ZONES = 32
_STOPS = 6  # Between black and white: few enough to edit.
_DARKEST = 8 / 255  # Nearer to black or white, a zone's hue would be lost to rounding.
_UNLIT = 0.003  # A tint that is darker than this shows no shading.


class _Colors:
    """An image's distinct texels, before and after a layer, and each swatch's share of them.

    Of the layer's parts, only those at the positions in `parts` count apart from their paints.
    """

    def __init__(self, pixels: Pixels, layer: Layer, parts: Collection[int] | None) -> None:
        if not layer.values["swaps"]:
            raise ColorwayError("The layer has no swatches to convert; use Find Colors first")
        check_no_limit([layer])
        parts = own_parts([layer]) if parts is None else parts
        if parts and layer.values["face_attribute"]:
            raise ColorwayError("Parts that share texels cannot be converted; bake them instead")
        source = ImageSource(convert(pixels, np.uint8))
        self.shape, texels = pixels.shape, source.pixels.reshape(-1, 4)
        layer = layer.changed({"enabled": True})
        if (given := layer.values["shares"]) and given.pixels().shape != self.shape:
            layer = layer.without_derived()
        layer = source.placed(layer, [])
        self.swaps: Swatches = layer.values["swaps"]
        self.counted = [k for k, each in enumerate(self.swaps) if not each.is_part or k in parts]
        mapped, result = _share_texels(layer, parts), source.recolor([layer]).reshape(-1, 4)
        places = self.index = np.arange(len(texels))
        if distinct := source.distinct:
            places, self.index = split_by(distinct.rows, len(distinct.texels), [mapped, result])
        self.texels, mapped = texels[places], mapped[places]
        # Hidden texels count a little, so that a paint that only they have still gets its colors.
        self.weights = np.bincount(self.index) * (self.texels[:, 3] / 255 + 1e-6)
        self.before, self.after = (to_planes(k)[:3].T for k in (self.texels, result[places]))
        self.shares = {k: ShareMap(mapped).share_of(k) for k in self.counted}
        self._source = source.pixels

    def zones(self) -> tuple[Array, int]:
        """Each texel's zone, and their number. Paints without a swatch have the last zones."""
        shares = np.array(list(self.shares.values())).reshape(-1, len(self.texels))
        count, rest = len(shares), shares.sum(axis=0) < 0.5
        zones = np.vstack([shares, rest]).argmax(axis=0)
        if rest.any():
            left = self._source.copy()
            left[..., 3] *= rest[self.index].reshape(self.shape[:2])
            paints = np.array(find_paints([left]))[: max(_MOST_ZONES - count, 1), :3]
            zones[rest] = count + unmixed(self.before[rest], paints).argmax(axis=1)
            count += len(paints)
        return zones, count

    def image(self, texels: Pixels) -> Pixels:
        return gather(texels, self.index).reshape(self.shape)


def check_no_limit(layers: Iterable[Layer]) -> None:
    if any(layer.values["limit"] for layer in layers):
        raise ColorwayError("A layer with a limit cannot be converted; remove the limit first")


def own_parts(colorways: Iterable[Layer]) -> set[int]:
    """The positions of the parts that have a color of their own in any of the colorways."""
    swatches = (each for layer in colorways for each in enumerate(layer.values["swaps"]))
    return {position for position, swatch in swatches if swatch.is_part and swatch.new}


def _share_texels(layer: Layer, parts: Collection[int]) -> Pixels:
    """The texels of a share map in which the other parts are left to their paints."""
    whole: Pixels = layer.values["shares"].pixels().reshape(-1, 4)
    paints = (layer.values["paint_shares"] or layer.values["shares"]).pixels().reshape(-1, 4)
    in_part = (np.isin(whole[:, :2], list(parts)) & (whole[:, 2:] > 0)).any(axis=1)
    return np.where(in_part[:, None], whole, paints)


def _as_texels(colors: Array, alpha: Array) -> Pixels:
    texels = np.empty((len(colors), 4), np.uint8)
    write_planes(colors.T, alpha, texels)
    return texels


def to_zones(
    pixels: Pixels, layer: Layer, parts: Collection[int] | None = None
) -> tuple[Pixels, Layer]:
    """A texture with a pure hue for each paint, and the Hue Zones layer that colors it.

    There are the usual six zones, or one for each paint where there are more. `parts` are the
    positions of the parts that get a zone; by default, those with a color of their own.
    """
    colors = _Colors(pixels, layer, parts)
    zones, count = colors.zones()
    count = max(count, len(hue_zones.ZONES))
    if count > _MOST_ZONES:
        raise ColorwayError(f"The layer has {count} paints; a zone texture holds {_MOST_ZONES}")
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


def to_mask_pair(pixels: Pixels, layer: Layer, first: Sequence[int] = ()) -> tuple[Pixels, Layer]:
    """A base texture, and the premultiplied Mask Tint layer that adds three paints back to it.

    The swatches at the positions in `first` get the mask's channels first, and then the changed
    ones. Any others are part of the base.
    """
    colors = _Colors(pixels, layer, None)
    swaps = colors.swaps
    by_need = sorted(
        colors.counted, key=lambda k: (k not in first, not (k in first or swaps[k].is_changed))
    )
    mask, tints = np.zeros_like(colors.after), np.zeros((3, 3))
    for channel, k in enumerate(by_need[:3]):
        old, new = (np.array(color[:3]) for color in swaps[k])
        new = old + (new - old) * layer.values["strength"]
        shown, paint = (colors.after, new) if new.max() > _UNLIT else (colors.before, old)
        light = (
            colors.shares[k] * ((shown + _UNLIT) @ (paint + _UNLIT)) / ((paint + _UNLIT) ** 2).sum()
        )
        # The mask ends at 1, so the tint is the paint in its brightest light.
        brightest = np.clip(
            _nearly_largest(light, colors.weights), 1, 1 / np.clip(new.max(), _UNLIT, 1)
        )
        mask[:, channel], tints[channel] = np.minimum(light / brightest, 1), new * brightest
    base = _as_texels(colors.after - mask @ tints, colors.texels[:, 3] / 255)
    picture = MemoryPicture("Mask", colors.image(_as_texels(mask, np.ones(len(mask)))))
    values = dict(zip(CHANNELS, as_palette(tints[: len(by_need)]), strict=False))
    return colors.image(base), mask_tint.METHOD.layer({"mask": picture, **values})


def _nearly_largest(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    running = np.cumsum((weights * values)[order])
    return float(values[order][np.searchsorted(running, 0.99 * running[-1])])
