"""Carries a texel's shading over from one paint to another, in OKLab."""

from ..color.spaces import from_oklab, to_oklab
from ..formula.graph import Value
from ..formula.ops import clamp, dot, length, maximum, minimum, mix, select, shared, sqrt, vector

_TINT = (0.0, 1.0, 1.0)
_GRAY = 1e-4  # A squared chroma below which a hue means little.
# OKLab is endlessly steep at black, where one byte of noise would count as strong shading.
_HAZE = 0.001
_BLACK, _WHITE = _HAZE ** (1 / 3), (1 + _HAZE) ** (1 / 3)
_STRETCH = 1.5  # How far shades may spread out. Without a limit, a white paint's noise would.
_OTHER_TINT = 0.03  # A paint that moves this far in tint has become another color.
_KEPT_CAST = 0.2  # How much of a shade's cast still suits it then.


@shared
def turn_cast(cast: Value, old: Value, new: Value) -> Value:
    """Carries a shade's own cast over from one tint to another."""
    # Dirt and highlights dull any paint alike. A shift of hue is particular to the old one.
    dulling = old * (minimum(dot(cast, old), 0.0) / (dot(old, old) + _GRAY))
    cast = mix(cast, dulling, clamp(length(new - old) / _OTHER_TINT) * (1 - _KEPT_CAST))
    # It turns with the hue and fades with the chroma, but never grows: that would raise noise.
    scale = length(old) * maximum(length(old), length(new)) + _GRAY
    along, across = dot(old, new) + _GRAY, old.y * new.z - old.z * new.y
    return (cast * along + vector(0.0, -cast.z, cast.y) * across) / scale


@shared
def shade_tint(paint: Value, lighter: Value, step: Value, room: Value) -> Value:
    """The tint of a paint that is a step lighter or darker. None is left at white or black."""
    depth = step / room
    lit = (1 - depth * depth) * (1 + step / (paint.x + _BLACK))
    return paint * _TINT * select(lighter, lit, 1 - depth)


@shared
def repaint(color: Value, old_paint: Value, new_paint: Value) -> Value:
    """The color that is to the new paint what this color is to the old one."""
    lab, old, new = (to_oklab(each + _HAZE) for each in (color, old_paint, new_paint))
    lighter = lab.x > old.x
    room, new_room = (
        maximum(select(lighter, _WHITE - paint.x, paint.x - _BLACK), 1e-3) for paint in (old, new)
    )
    step = minimum(abs(lab.x - old.x), room)
    # Near the paint, shading multiplies, as light does. Farther off it eases into the room left.
    ratio = new.x / old.x
    ratio = select(lighter, maximum(ratio, sqrt(ratio)), ratio)  # Or black would have no sheen.
    reach = minimum(new_room, room * _STRETCH * select(lighter, 1.0, ratio))
    new_step = reach * step * ratio / (reach * (1 - step / room) + step * ratio)
    cast = lab * _TINT - shade_tint(old, lighter, step, room)
    tint = shade_tint(new, lighter, new_step, new_room) + turn_cast(cast, old * _TINT, new * _TINT)
    lightness = new.x + new_step * (2 * lighter - 1)
    return maximum(from_oklab(tint + vector(lightness, 0.0, 0.0)) - _HAZE, 0.0)
