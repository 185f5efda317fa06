"""OKLCH: OKLab's lightness, with its tint as a chroma and a hue in degrees."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .spaces import from_oklab, to_oklab

_HALVINGS = 8


def lab_of(colors: ArrayLike) -> Array:
    """OKLab of linear colors, with or without alpha."""
    return to_oklab.on(np.asarray(colors, np.float64)[..., :3].clip(0))


def chroma_of(lab: Array) -> Array:
    return np.asarray(np.hypot(lab[..., 1], lab[..., 2]))


def hue_of(lab: Array) -> Array:
    return np.asarray(np.degrees(np.arctan2(lab[..., 2], lab[..., 1])) % 360)


def from_oklch(lch: Array) -> Array:
    """Linear colors. One that sRGB cannot show keeps its lightness and hue, and loses chroma."""
    lightness, chroma, hue = np.moveaxis(lch, -1, 0)
    a, b = chroma * np.cos(np.radians(hue)), chroma * np.sin(np.radians(hue))

    def with_share(share: Array) -> Array:
        return from_oklab.on(np.stack([lightness, a * share, b * share], axis=-1))

    share = np.zeros(lightness.shape)
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        share += step * (abs(with_share(share + step) - 0.5) <= 0.5).all(axis=-1)
    return with_share(share).clip(0, 1)
