"""Tells the colors that an artist chose from those that are only a blend of two others.

Colors are sRGB values here. Paint programs blend those, and renderers blend light; both count.
"""

import numpy as np

from ..arrays import Array
from ..color.quantize import squared_distances
from .tones import Tones

PROMINENT = 4.0  # From this `prominence` on, a tone is more than a stage of a gradient.
OFF_LINE = 0.04  # How far a blend may lie from the line between its two colors.
_GAMMAS = (1.0, 2.2)
_STAGES = np.arange(8)[:, None] / 9
_BLUR = 0.01


def locate(colors: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """How far colors lie along the blends of `starts` and `ends` (0 to 1), and how far off."""
    found = []
    for gamma in _GAMMAS:
        first, gaps = starts**gamma, ends**gamma - starts**gamma
        along = ((colors**gamma - first) * gaps).sum(axis=-1) / ((gaps**2).sum(axis=-1) + 1e-12)
        nearest = (first + gaps * along[..., None]).clip(0) ** (1 / gamma)
        found.append(np.array([along, np.linalg.norm(colors - nearest, axis=-1)]))
    along, off = np.where(found[0][1] <= found[1][1], *found)
    return along, off


def is_between(colors: Array, starts: Array, ends: Array) -> Array:
    along, off = locate(colors, starts, ends)
    return np.asarray((along > 0) & (along < 1) & (off < OFF_LINE))


def prominence(tones: Tones, tone: int, toward: Array) -> float:
    """How much commoner a tone is than the colors on the way to another color.

    Near 1 inside a gradient or a soft edge, and large where there is a gap.
    """
    start = tones.encoded[tone]
    ways = [(start**g * (1 - _STAGES) + toward**g * _STAGES) ** (1 / g) for g in _GAMMAS]
    stages = np.concatenate(ways, dtype=np.float32)
    nearness = squared_distances(stages, tones.fine_colors) / np.float32(-2 * _BLUR**2)
    crowds = (np.exp(np.maximum(nearness, -20)) @ tones.fine_shares).reshape(len(ways), -1)
    # The second lowest, since the colors of a narrow edge come with gaps.
    return float(crowds[0, 0] / np.sort(crowds[:, 1:])[:, 1].max())
