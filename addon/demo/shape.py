"""The rocket's parts, as surfaces over (u, v). The mesh and its texture are both made from them.

The rocket stands on the origin and looks along -Y. On every part, u runs around and v along.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array

Field = Array
Points = tuple[Field, Field, Field]

HULL_BOTTOM, HULL_TOP = 0.42, 2.62
WINDOW_HEIGHT, WINDOW_RADIUS, RIM_RADIUS = 1.58, 0.235, 0.052
FIN_TURNS = (1 / 6, 3 / 6, 5 / 6)
FOOT = 0.86  # from the axis
MARGIN = 0.008  # of the texture, painted past each part's edge so that filtering finds no seam


@dataclass(frozen=True)
class Piece:
    surface: Callable[[Field, Field], Points]
    cell: tuple[float, float, float, float]  # left, bottom, width and height in the texture
    segments: tuple[int, int]
    turns: tuple[float, ...] = (0.0,)  # one copy for each, turned around the rocket's axis

    def to_texture(self, u: Field, v: Field) -> tuple[Field, Field]:
        left, bottom, width, height = self.cell
        return left + MARGIN + u * (width - 2 * MARGIN), bottom + MARGIN + v * (height - 2 * MARGIN)


def _bezier(t: Field, *controls: ArrayLike) -> tuple[Field, Field]:
    points = [np.reshape(np.array(point, t.dtype), (2,) + (1,) * t.ndim) for point in controls]
    while len(points) > 1:
        points = [points[i] * (1 - t) + points[i + 1] * t for i in range(len(points) - 1)]
    return points[0][0], points[0][1]


def _lathe(u: Field, radius: Field, height: Field) -> Points:
    """u = 0.5 is the front, which hides the seam at the back."""
    angle = (u - 0.5) * 2 * np.pi
    return radius * np.sin(angle), -radius * np.cos(angle), height + 0 * u


def hull_profile(v: Field) -> tuple[Field, Field]:
    """Radius and height."""
    return _bezier(v, (0.3, HULL_BOTTOM), (0.72, 1.1), (0.66, 2.1), (0.03, HULL_TOP))


def _hull(u: Field, v: Field) -> Points:
    return _lathe(u, *hull_profile(v))


def _on_hull(u: Field, radius: Field, lift: Field) -> Points:
    """A circle around the window's middle, bent to lie on the hull."""
    x = radius * np.cos(u * 2 * np.pi)
    z = WINDOW_HEIGHT + radius * np.sin(u * 2 * np.pi)
    radii, heights = hull_profile(np.linspace(0, 1, 256))
    return x, -np.sqrt(np.interp(z, heights, radii) ** 2 - x**2) - lift, z


def _rim(u: Field, v: Field) -> Points:
    angle = (v * 1.5 - 0.25) * np.pi
    return _on_hull(u, WINDOW_RADIUS + RIM_RADIUS * np.cos(angle), 0.012 + 0.055 * np.sin(angle))


def _glass(u: Field, v: Field) -> Points:
    return _on_hull(u, (1 - v) * (WINDOW_RADIUS - 0.03), 0.015 + 0.05 * (1 - (1 - v) ** 2))


def _fin(u: Field, v: Field) -> Points:
    """From the foot up into the hull. u = 0.5 is the outer edge."""
    outer = _bezier(v, (FOOT + 0.045, 0.08), (FOOT + 0.2, 0.7), (0.86, 1.08), (0.46, 1.36))
    inner = _bezier(v, (FOOT - 0.045, 0.08), (FOOT - 0.1, 0.42), (0.58, 0.6), (0.3, 0.62))
    across = 0.5 - 0.5 * np.cos(u * 2 * np.pi)
    side = -np.sin(u * 2 * np.pi)
    thickness = (0.036 + 0.04 * v) * side * (1.5 - 0.5 * side**2)  # flat sides, round edges
    radius, height = (a + (b - a) * across for a, b in zip(inner, outer, strict=True))
    return thickness, -radius, height


def _nozzle(u: Field, v: Field) -> Points:
    radii = (0.0, 0.26, 0.29, 0.295, 0.27, 0.22, 0.2, 0.3, 0.335, 0.335, 0.3)
    heights = (0.2, 0.15, 0.16, 0.19, 0.23, 0.31, 0.37, 0.38, 0.41, 0.45, 0.48)
    steps = np.linspace(0, 1, len(radii))
    return _lathe(u, np.interp(v, steps, radii), np.interp(v, steps, heights))


def _ball(radius: float, y: float, z: float) -> Callable[[Field, Field], Points]:
    def surface(u: Field, v: Field) -> Points:
        points = _lathe(u, radius * np.sin(v * np.pi), z - radius * np.cos(v * np.pi))
        return points[0], points[1] + y, points[2]

    return surface


HULL = Piece(_hull, (0, 3 / 8, 1, 5 / 8), (64, 40))
FIN = Piece(_fin, (0, 0, 3 / 8, 3 / 8), (32, 24), FIN_TURNS)
RIM = Piece(_rim, (3 / 8, 2 / 8, 5 / 8, 1 / 8), (48, 12))
NOZZLE = Piece(_nozzle, (3 / 8, 1 / 8, 3 / 8, 1 / 8), (48, 10))
GLASS = Piece(_glass, (6 / 8, 0, 2 / 8, 2 / 8), (48, 8))
FEET = Piece(_ball(0.095, -FOOT, 0.095), (3 / 8, 0, 2 / 8, 1 / 8), (24, 12), FIN_TURNS)
TIP = Piece(_ball(0.075, 0, HULL_TOP + 0.04), (5 / 8, 0, 1 / 8, 1 / 8), (24, 12))
PARTS = (HULL, FIN, RIM, NOZZLE, GLASS, FEET, TIP)
