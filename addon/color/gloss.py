"""A quick stand-in for a render of a finish: a small studio, mirrored in the surface.

The Solid preview and the pictures of finishes share it. Directions are in view space.
"""

import numpy as np

from ..formula.graph import VECTOR, Operand, Value
from ..formula.ops import clamp, dot, length, maximum, mix, power, shared
from .colors import Color
from .pixels import Pixels, convert

_PLASTIC = 0.04  # What anything but metal reflects head on.
_COAT_ROUGHNESS = 0.03
_DIFFUSE = 0.9  # Leaves room for a highlight on white.
_LAMP_ON_METAL, _LAMP_ON_PAINT = 1.8, 16.0  # With no view transform, metal would burn out.
# Each lamp's bearing, half width and strength. They are upright strips, which the floor mirrors
# too, so that a cylinder shows them from above and from below.
_LAMPS = (((-0.7, 0.0, 0.71), 0.3, 1.0), ((0.98, 0.0, 0.2), 0.16, 0.6))
_KEY = (-0.62, 0.36, 0.7)


def _edge(distance: Value, blur: Value) -> Value:
    """From 0 to 1, as the distance passes 0."""
    share = clamp(distance / blur * 0.5 + 0.5)
    return share * share * (3 - 2 * share)


def _studio(ray: Value, roughness: Operand, lamp: float) -> Value:
    """How bright the studio is along a ray."""
    blur = power(roughness, 2.0) * 1.8 + 0.02
    level = ray * (1.0, 0.0, 1.0)
    bearing = level / (length(level) + 1e-4)
    # Without something dark to mirror, chrome would look like gray paint.
    dark = _edge(0.3 - length(bearing - (0.52, 0.0, 0.85)), blur + 0.1) * length(level)
    light, lamps = 0.62 + 0.35 * ray.y - 0.45 * dark, _edge(0.85 - abs(ray.y), blur) * length(level)
    for direction, size, strength in _LAMPS:
        inside = _edge(size - length(bearing - direction), blur) * lamps
        light += inside * (strength * lamp * size**2) / (blur * blur * 2 + size**2)
    return maximum(light, 0.05) * mix(0.4, 1.0, _edge(ray.y + 0.2, blur))


@shared
def with_gloss(color: Value, finish: Value, lit: Value, normal: Value, eye: Value) -> Value:
    """The color of a surface with a finish. `lit` is the diffuse light that falls on it."""
    roughness, metallic, coat = (clamp(finish).component(k) for k in range(3))
    facing = clamp(dot(normal, eye))
    ray, grazing = normal * (facing * 2) - eye, power(1 - facing, 5.0)
    mirrored = _PLASTIC + grazing * (1 - roughness) * 0.6
    paint = color * lit * _DIFFUSE + _studio(ray, roughness, _LAMP_ON_PAINT) * mirrored
    metal = mix(color, 1.0, grazing) * _studio(ray, roughness, _LAMP_ON_METAL)
    varnish = _studio(ray, _COAT_ROUGHNESS, _LAMP_ON_PAINT) * (_PLASTIC + grazing * 0.6)
    return mix(paint, metal, metallic) * (1 - coat * 0.08) + varnish * coat


WITH_GLOSS = with_gloss.traced(*[VECTOR] * 5)


def ball(color: Color, finish: tuple[float, ...] | None, side: int) -> Pixels:
    """Bytes, with a clear background. Without a finish, it is a flat disk."""
    y, x = ((np.indices((side, side)) + 0.5) / side * 2 - 1) / 0.94
    radius = np.hypot(x, y)
    normal = np.dstack([x, -y, np.sqrt((1 - radius**2).clip(0))]) / radius.clip(1)[..., None]
    lit = 0.2 + 0.85 * (normal @ _KEY)[..., None].clip(0)
    shaded = with_gloss.on(color[:3], finish, lit, normal, (0, 0, 1)) if finish else color[:3]
    cover = ((1 - radius) * side / 2 + 0.5).clip(0, 1)
    floats = np.dstack([np.broadcast_to(shaded, normal.shape), cover])
    return convert(floats.astype(np.float32), np.uint8)
