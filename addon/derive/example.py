"""Match Example: the layer that does to any image what an artist did to one."""

import numpy as np

from .. import limits
from ..arrays import Array
from ..color.colors import Color, from_bytes
from ..color.pixels import OPAQUE, Pixels, as_words, convert, from_words, to_planes
from ..color.quantize import quantized
from ..color.spaces import to_oklab
from ..errors import ColorwayError
from ..methods import palette_swap, regions
from ..paints.finding import find_paints
from ..stack.method import Layer
from ..stack.recolor import recolor

_SAMPLES = 1 << 16
_MOST_PICKS = 16
_GROUPS = 48
_NEAR = 0.01  # In OKLab: texels this near to a pick show what became of it.
_UNSEEN = 0.01  # A change that is no more than a lossy file's noise.
_WORTH_A_SWATCH = 1e-4  # By how much it must lower the mean error.

Swap = tuple[Color, Color]


def match_example(before: Pixels, after: Pixels) -> Layer:
    """A Palette Swap layer if one is exact, and otherwise a fitted Paint Regions layer."""
    if before.shape != after.shape:
        raise ColorwayError(
            f"The original is {before.shape[1]} × {before.shape[0]} and its recolored copy is "
            f"{after.shape[1]} × {after.shape[0]}; they must be the same size"
        )
    before, after = convert(before, np.uint8), convert(after, np.uint8)
    alpha = np.minimum(before[..., 3], after[..., 3]).reshape(-1)
    old, new = (as_words(pixels)[alpha > 0] | OPAQUE for pixels in (before, after))
    if np.array_equal(old, new):
        raise ColorwayError(
            "The original and its recolored copy have no visible color that differs"
        )
    return _exact(old, new) or _fitted(before, after)


def _exact(old: Array, new: Array) -> Layer | None:
    changed = old != new
    colors, first = np.unique(old[changed], return_index=True)
    if len(colors) > limits.PALETTE_COLORS:
        return None
    targets = new[changed][first]
    places = np.searchsorted(colors, old).clip(0, len(colors) - 1)
    if not np.array_equal(np.where(colors[places] == old, targets[places], old), new):
        return None
    palettes = {"from": from_bytes(from_words(colors)), "to": from_bytes(from_words(targets))}
    return palette_swap.METHOD.layer(palettes)


def _lab(texels: Pixels) -> Array:
    return to_oklab.on(to_planes(texels.reshape(-1, 4))[:3].T).astype(np.float64)


class _Sample:
    """A small copy of the original, and its visible texels before and after."""

    def __init__(self, before: Pixels, after: Pixels) -> None:
        visible = np.minimum(before[..., 3], after[..., 3]) > 0
        step = int(np.sqrt(visible.sum() / _SAMPLES)) + 1
        y, x = np.unravel_index(visible.argmax(), visible.shape)
        some = np.s_[y % step :: step, x % step :: step]
        self.image, self.visible = np.ascontiguousarray(before[some]), visible[some]
        self.old, self.new = before[some][self.visible], after[some][self.visible]
        self.old[:, 3] = self.new[:, 3] = 255
        self.old_lab, self.new_lab = _lab(self.old), _lab(self.new)

    def swap(self, pick: Color) -> Swap:
        """The pick, and what became of most texels like it."""
        gaps = np.linalg.norm(self.old_lab - to_oklab.on(pick[:3]), axis=1)
        near = gaps <= gaps.min() + _NEAR
        if np.median(np.linalg.norm((self.new_lab - self.old_lab)[near], axis=1)) < _UNSEEN:
            return pick, pick
        return pick, from_bytes([np.median(self.new[near], axis=0).round()])[0]

    def errors(self, layer: Layer) -> Array:
        result = recolor(self.image, [layer])[self.visible]
        return np.asarray(np.linalg.norm(_lab(result) - self.new_lab, axis=1))

    def middle(self, members: Array) -> Color:
        lab = self.old_lab[members]
        central = np.linalg.norm(lab - np.median(lab, axis=0), axis=1).argmin()
        return from_bytes([self.old[members][central]])[0]


def _fitted(before: Pixels, after: Pixels) -> Layer:
    """Starts from the paints, and adds a pick wherever the artist treated a shade differently."""
    sample = _Sample(before, after)
    groups = quantized(sample.old_lab, np.ones(len(sample.old)), _GROUPS)
    swaps = tuple(map(sample.swap, find_paints([before])))
    layer = regions.METHOD.layer({"swaps": swaps})
    errors, untried = sample.errors(layer), np.ones(groups.max() + 1)
    for _ in range(_MOST_PICKS - len(swaps)):
        worst = (np.bincount(groups, errors) * untried).argmax()
        untried[worst] = 0
        added = sample.swap(sample.middle(groups == worst))
        trial = layer.changed({"swaps": (*layer.values["swaps"], added)})
        if (left := sample.errors(trial)).mean() < errors.mean() - _WORTH_A_SWATCH:
            layer, errors = trial, left
    return layer
