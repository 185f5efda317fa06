"""How far apart colorways are: their mean distance in OKLab over the recolored surface."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.colors import as_palette, from_bytes
from ..color.oklch import lab_of
from ..paints.repainting import repaint_pixels
from .coverage import PROBES, Probes
from .subjects import AllSwatches

_FEWEST_PROBES = 8
_LARGE = 0.2  # Of the surface.


class SwatchColors(NamedTuple):
    """Of some colorways."""

    colors: Array  # (colorways, swatches, 3), linear.
    follows: Array  # (colorways, swatches): whether a part follows its paint.


class Probing:
    def __init__(self, all: AllSwatches) -> None:
        self.all = all
        found = [
            _thinned(subject.coverage.probes, start, share)
            for subject, start, share in zip(all.subjects, all.starts, all.shares, strict=False)
        ]
        self.probes = Probes(*map(np.concatenate, zip(*found, strict=True)))
        self.owners = np.where(self.probes.parts >= 0, self.probes.parts, self.probes.paints)
        # At a glance, small parts count for less than their area.
        glance = self.probes.weights[:, -1] * np.minimum(all.areas[self.owners] / _LARGE, 1) ** 0.5
        self.weights = np.column_stack([self.probes.weights, glance / (glance.sum() + 1e-12)])

    def share_of(self, chosen: Array) -> float:
        """How much of the surface the swatches have for which `chosen` is true."""
        is_taken = (self.probes.parts >= 0) | (self.probes.shares > 127)
        return float(((chosen[self.owners] & is_taken) @ self.weights).min())

    def recolored(self, given: SwatchColors) -> Array:
        """OKLab (colorways, probes, 3), by the formula that recolors the texture."""
        probes, count = self.probes, len(given.colors)
        is_own = (probes.parts >= 0) & ~given.follows[:, probes.parts]
        rows = np.where(is_own, probes.parts, probes.paints)
        # Many colorways give a swatch the same color, which is then worked out once.
        keyed = np.dstack([np.indices(given.follows.shape)[1], given.colors]).reshape(-1, 4)
        swaps, numbers = np.unique(keyed, axis=0, return_inverse=True)
        shares: Array = np.zeros((*rows.shape, 4), np.int32)
        shares[..., 0] = np.take_along_axis(numbers.reshape(count, -1), rows, axis=1)
        shares[..., 2] = np.where(is_own, 255, probes.shares)
        swatches = [self.all.swatches[row] for row in swaps[:, 0].astype(int)]
        pairs = list(zip((k.pick for k in swatches), as_palette(swaps[:, 1:]), strict=True))
        texels = np.tile(np.array(from_bytes(probes.colors), np.float32), (count, 1, 1))
        made = repaint_pixels(texels, shares, pairs, [swatch.contrast for swatch in swatches])
        return lab_of(made).astype(np.float32)

    def distances(self, lab: Array, other: Array) -> Array:
        """From each colorway to one: by the way of weighing the surface that gives least."""
        gaps = lab - other
        lengths = np.sqrt(np.einsum("cpk,cpk->cp", gaps, gaps))
        return np.asarray((lengths @ self.weights).min(axis=1))


def _thinned(probes: Probes, start: int, share: float) -> Probes:
    """One layer's due of them, with its swatches' rows."""
    step = max(len(probes.colors) // max(round(PROBES * share), _FEWEST_PROBES), 1)
    colors, paints, shares, parts, weights = (each[step // 2 :: step] for each in probes)
    weights = weights / weights.sum(axis=0) * share
    return Probes(colors, paints + start, shares, np.where(parts >= 0, parts + start, -1), weights)
