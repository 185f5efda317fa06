"""Values that a shader gets from the object it is on, worked out as Blender's renderers do."""

from contextlib import suppress

import numpy as np
from bpy.types import NodeSocket, Object, ShaderNodeAttribute

from ..data import working_space
from .tracing import End, resolve

RANDOM_PROPERTY = "colorway_random"  # On an object that stands in for an instance.
_WORD = 0xFFFFFFFF


def object_random(name: str) -> float:
    """The Object Info node's Random: Jenkins's lookup3 mix of a hash of the object's name."""
    key = 0
    for byte in name.encode():
        key = (key * 37 + byte) & _WORD
    start = 0xDEADBEEF + (2 << 2) + 13
    words = [(start + key) & _WORD, start, start]
    for step, turn in enumerate((14, 11, 25, 16, 4, 14, 24)):
        target, other = (step + 2) % 3, words[(step + 1) % 3]
        words[target] = ((words[target] ^ other) - (other << turn | other >> (32 - turn))) & _WORD
    return words[2] / _WORD


def random_of(obj: Object) -> float:
    return float(obj[RANDOM_PROPERTY]) if RANDOM_PROPERTY in obj else object_random(obj.name)


def by_chance(random: float, count: int) -> int:
    """Which of `count` things a number from 0 to 1 picks."""
    return min(int(random * count), count - 1)


def value_on(obj: Object | None, socket: NodeSocket) -> tuple[float, ...] | None:
    """What a linked input gets on this object, or None if that is not the same all over it."""
    output = resolve(End(socket)).socket
    value = output_value(obj, output) if output.is_output else np.ravel(output.default_value)
    if value is None:
        return None
    parts = [float(part) for part in np.ravel(value)]
    if socket.type == "RGBA":
        return working_space.read_color(parts * 3 if len(parts) == 1 else parts)[:3]
    return (parts[0],) if len(parts) == 1 else None


def output_value(obj: Object | None, output: NodeSocket) -> float | tuple[float, ...] | None:
    """A number or a color, or None unless it is known to be the same all over the object."""
    node = output.node
    if node.type in ("VALUE", "RGB"):
        return output.default_value[:] if node.type == "RGB" else float(output.default_value)
    if obj is None:
        return None
    if node.type == "OBJECT_INFO":
        known: dict[str, float | tuple[float, ...]] = {
            "Random": random_of(obj),
            "Color": obj.color[:],
            "Alpha": obj.color[3],
            "Object Index": obj.pass_index,
        }
        return known.get(output.identifier)
    if isinstance(node, ShaderNodeAttribute) and node.attribute_type in ("OBJECT", "INSTANCER"):
        value = _attribute(obj, node.attribute_name)
        if isinstance(value, int | float) and output.identifier != "Alpha":
            return value
    return None


def _attribute(obj: Object, name: str) -> object:
    """A custom property or a built-in one, of the object or else of its data."""
    for owner in filter(None, (obj, obj.data)):
        with suppress(ValueError):
            return owner[name] if name in owner else owner.path_resolve(name)
    return 0.0
