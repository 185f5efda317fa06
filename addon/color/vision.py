"""How colors look to viewers who lack one kind of cone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..formula.graph import Value
from ..formula.ops import clamp, dot, select, shared, transform
from .spaces import to_oklab

# Machado, Oliveira and Fernandes 2009, at full severity.
_PROTAN = (
    (0.152286, 1.052583, -0.204868),
    (0.114503, 0.786281, 0.099216),
    (-0.003882, -0.048116, 1.051998),
)
_DEUTAN = (
    (0.367322, 0.860646, -0.227968),
    (0.280085, 0.672501, 0.047413),
    (-0.011820, 0.042940, 0.968881),
)
# Brettel, Viénot and Mollon 1997: a projection on each side of a plane through the grays.
_TRITAN_PLANE = (0.03901, -0.02788, -0.01113)
_TRITAN_WARM = (
    (1.01277, 0.13548, -0.14826),
    (-0.01243, 0.86812, 0.14431),
    (0.07589, 0.80500, 0.11911),
)
_TRITAN_COOL = (
    (0.93678, 0.18979, -0.12657),
    (0.06154, 0.81526, 0.12320),
    (-0.37562, 1.12767, 0.24796),
)

# An OKLab distance: about three times what shows when two flat colors touch.
ALIKE = 0.06


@shared
def protan(color: Value) -> Value:
    """The color as seen without red cones."""
    return clamp(transform(_PROTAN, clamp(color)))


@shared
def deutan(color: Value) -> Value:
    """The color as seen without green cones."""
    return clamp(transform(_DEUTAN, clamp(color)))


@shared
def tritan(color: Value) -> Value:
    """The color as seen without blue cones."""
    rgb = clamp(color)
    is_cool = dot(rgb, _TRITAN_PLANE) < 0.0
    return clamp(select(is_cool, transform(_TRITAN_COOL, rgb), transform(_TRITAN_WARM, rgb)))


VISIONS = {"protan": protan, "deutan": deutan, "tritan": tritan}


class Confusion(NamedTuple):
    first: str
    second: str
    visions: tuple[str, ...]


def confusions(colorways: Mapping[str, Array]) -> list[Confusion]:
    """The pairs that differ clearly to most viewers, but look alike to some.

    Each colorway is linear RGB (n, 3) at the same places. A place counts by how much it differs to
    most viewers, so a small team badge is judged as a whole uniform is.
    """
    names, colors = list(colorways), np.array(list(colorways.values()), np.float32).clip(0, 1)
    if len(names) < 2:
        return []
    labs = to_oklab.on(np.array([colors, *(vision.on(colors) for vision in VISIONS.values())]))
    found = []
    for k, first in enumerate(names[:-1]):
        gaps = np.linalg.norm(labs[:, k + 1 :] - labs[:, k, None], axis=-1)
        weights = gaps[0] ** 2
        usual, *seen = (gaps * weights).sum(axis=-1) / (weights.sum(axis=-1) + 1e-12)
        alike = (np.array(seen) < np.minimum(ALIKE, usual * 0.6)) & (usual >= ALIKE)
        for other in np.flatnonzero(alike.any(axis=0)):
            visions = tuple(name for name, bad in zip(VISIONS, alike[:, other], strict=True) if bad)
            found.append(Confusion(first, names[k + 1 + other], visions))
    return found
