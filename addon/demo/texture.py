"""Paints the rocket as a texture artist would: flat paints, then wear, shading and occlusion."""

import numpy as np

from ..color.colors import from_hex
from ..color.pixels import Pixels, write_planes
from . import shape
from .shape import Field, Piece

PAINTS = {
    "hull": "#f1e7d3",
    "fins": "#dc3d33",
    "trim": "#f4b32c",
    "glass": "#3db5dc",
    "engine": "#34405e",
}


class _Canvas:
    """One part's cell of the texture. Distances are in the model's units; negative is inside."""

    def __init__(self, part: Piece, width: int, height: int, size: int) -> None:
        self.u = _across(width, size)[None, :]
        self.v = _across(height, size)[::-1, None]
        self.x, self.y, self.z = part.surface(self.u, self.v)
        self.color = np.zeros((3, height, width), np.float32)
        self.softness = 5 / size

    def cover(self, distance: Field | float) -> Field:
        return np.asarray(np.clip(0.5 - distance / self.softness, 0, 1), np.float32)

    def fill(self, paint: str, distance: Field | float = -1.0) -> None:
        color = np.array(from_hex(PAINTS[paint])[:3], np.float32)[:, None, None]
        self.color += (color - self.color) * self.cover(distance)

    def shade(self, amount: Field) -> None:
        self.color *= 1 - amount

    def shade_near(self, distance: Field, reach: float, amount: float) -> None:
        self.shade(amount * np.exp(-np.maximum(distance, 0) / reach))

    def noise(self, columns: int, rows: int) -> Field:
        """Smooth values from 0 to 1 that wrap around in u."""
        values = np.random.default_rng([columns, rows]).random((rows, columns), np.float32)
        return np.asarray(_weights(self.v[:, 0], rows) @ values @ _weights(self.u[0], columns).T)

    def chips(self, edge: Field, reach: float) -> Field:
        """The distance to flakes of paint that are missing within `reach` of an edge."""
        flakes = 0.55 * self.noise(37, 23) + 0.45 * self.noise(131, 83)
        return np.asarray(np.abs(edge) - (flakes - 0.56) * 4 * reach)


def _across(count: int, size: int) -> Field:
    margin = shape.MARGIN * size
    return np.clip((np.arange(count, dtype=np.float32) + 0.5 - margin) / (count - 2 * margin), 0, 1)


def _weights(position: Field, count: int) -> Field:
    away = np.abs(_repeat(position[:, None] * count - np.arange(count, dtype=np.float32), count))
    near = np.clip(1 - away, 0, 1)
    return np.asarray(near * near * (3 - 2 * near))


def _repeat(value: Field, period: float) -> Field:
    """How far `value` is past the nearest multiple of `period`."""
    return np.asarray((value + period / 2) % period - period / 2)


def _star(x: Field, y: Field, radius: float) -> Field:
    angle = np.abs(_repeat(np.arctan2(x, y), 2 * np.pi / 5))
    return np.asarray(np.hypot(x, y) * np.sin(angle + 0.46) - radius * 0.44)


def _hull(c: _Canvas) -> None:
    radius, z = shape.hull_profile(c.v)
    turn = c.u - 0.5
    girth = 2 * np.pi * radius
    nose, skirt = 2.06, 0.66
    c.fill("hull")
    c.fill("fins", np.maximum(nose - z, -c.chips(z - nose - 0.01, 0.045)))
    c.fill("fins", z - skirt)
    c.fill("trim", np.abs(z - nose + 0.02) - 0.035)
    c.fill("engine", np.abs(z - 0.98) - 0.085)
    c.fill("glass", np.abs(np.abs(z - 0.98) - 0.125) - 0.016)
    badge = np.hypot(turn * girth, z - 0.98) - 0.165
    c.fill("hull", badge - 0.025)
    c.fill("engine", badge)
    c.fill("trim", _star(turn * girth, z - 0.98, 0.135))

    for seam in (nose + 0.015, nose - 0.055, skirt):
        c.shade_near(np.abs(z - seam) - 0.002, 0.006, 0.55)
    for row in (nose - 0.11, skirt + 0.055):
        across = _repeat(turn, 1 / 22) * girth
        rivet = np.hypot(across, z - row) - 0.014
        c.shade_near(np.abs(rivet), 0.004, 0.45)
        c.shade_near(np.abs(np.hypot(across, z - row + 0.008) - 0.014), 0.006, 0.2)

    c.shade(0.22 * np.clip(1.5 - z, 0, 1) ** 2 * (0.5 + c.noise(60, 3)))  # soot from the engine
    window = np.hypot(c.x, z - shape.WINDOW_HEIGHT) + np.maximum(c.y, 0) * 9
    c.shade_near(window - shape.WINDOW_RADIUS - shape.RIM_RADIUS, 0.035, 0.55)
    fin = np.hypot(_repeat(c.u, 1 / 3) * girth, np.maximum(np.abs(z - 0.97) - 0.27, 0))
    c.shade_near(fin - 0.07, 0.06, 0.5)


def _fin(c: _Canvas) -> None:
    c.fill("fins")
    stripe = c.z + 0.45 * (c.y + shape.FOOT)
    c.fill("hull", np.abs(stripe - 0.4) - 0.04)
    c.fill("hull", np.abs(stripe - 0.5) - 0.014)
    c.fill("hull", c.chips(np.abs(c.u - 0.5) * 0.5 + 0.004, 0.04))
    c.shade(0.3 * np.abs(2 * c.u - 1) ** 2)
    radii, heights = shape.hull_profile(np.linspace(0, 1, 32))
    c.shade_near(-c.y - np.interp(c.z, heights, radii), 0.07, 0.5)
    c.shade_near(c.z - 0.17, 0.04, 0.5)


def _rim(c: _Canvas) -> None:
    c.fill("trim")
    c.shade(0.6 * np.abs(2 * c.v - 1) ** 2)
    bolt = np.hypot(_repeat(c.u - 1 / 16, 1 / 8) * 1.5, (c.v - 0.5) * 0.25) - 0.015
    c.shade_near(np.abs(bolt), 0.005, 0.6)


def _glass(c: _Canvas) -> None:
    c.fill("glass")
    up = c.z - shape.WINDOW_HEIGHT
    c.shade(np.clip(0.22 + 1.5 * up, 0, 1))
    c.shade_near(c.v - 0.1, 0.16, 0.6)
    arc = np.hypot((c.v - 0.36) * 0.2, np.maximum(np.abs(c.u - 0.37) - 0.06, 0) * 0.8)
    dot = np.hypot((c.v - 0.36) * 0.2, (c.u - 0.5) * 0.8)
    c.color += (1 - c.color) * 0.7 * c.cover(np.minimum(arc, dot) - 0.014)  # a glint


def _nozzle(c: _Canvas) -> None:
    c.fill("engine")
    c.shade_near(np.abs(c.v - 0.6), 0.12, 0.6)
    c.shade(0.3 * c.noise(48, 2))


def _ball(c: _Canvas) -> None:
    c.fill("trim")
    c.shade(0.45 * (1 - c.v) ** 2)


_PAINTERS = {
    shape.HULL: _hull,
    shape.FIN: _fin,
    shape.RIM: _rim,
    shape.GLASS: _glass,
    shape.NOZZLE: _nozzle,
    shape.FEET: _ball,
    shape.TIP: _ball,
}


def paint(size: int = 1024) -> Pixels:
    """The rocket's texture, in 8 bits. The same every time."""
    planes = np.zeros((3, size, size), np.float32)
    for part, painter in _PAINTERS.items():
        x, y, width, height = part.cell
        left, right, top, bottom = (round(n * size) for n in (x, x + width, 1 - y - height, 1 - y))
        canvas = _Canvas(part, right - left, bottom - top, size)
        painter(canvas)
        canvas.shade(0.06 * canvas.noise(11, 7) + 0.03 * canvas.noise(190, 120))  # uneven paint
        planes[:, top:bottom, left:right] = canvas.color
    pixels = np.empty((size, size, 4), np.uint8)
    write_planes(planes.reshape(3, -1), np.ones(1, np.float32), pixels.reshape(-1, 4))
    return pixels
