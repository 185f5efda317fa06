"""Values that a shader gets from the object it is on, worked out as Blender's renderers do."""

from typing import Any

import numpy as np

from .. import working_space
from ..links import origin

_WORD = 0xFFFFFFFF


def object_random(name: str) -> float:
    """The Object Info node's Random: Jenkins's lookup3 mix of a hash of the object's name."""
    key = 0
    for byte in name.encode():
        key = (key * 37 + (byte - 256 if byte > 127 else byte)) & _WORD  # C's signed char.
    start = 0xDEADBEEF + (2 << 2) + 13
    words = [(start + key) & _WORD, start, start]
    for step, turn in enumerate((14, 11, 25, 16, 4, 14, 24)):
        target, other = (step + 2) % 3, words[(step + 1) % 3]
        words[target] = ((words[target] ^ other) - (other << turn | other >> (32 - turn))) & _WORD
    return words[2] / _WORD


def value_on(obj: Any, socket: Any) -> tuple[float, ...] | None:
    """What a linked input gets on this object, or None if that is not the same all over it."""
    output = origin(socket)
    value = _output_value(obj, output) if output else np.ravel(socket.default_value)
    if value is None:
        return None
    parts = [float(part) for part in np.ravel(value)]
    if socket.type == "RGBA":
        return working_space.read_color(parts * 3 if len(parts) == 1 else parts)[:3]
    return (parts[0],) if len(parts) == 1 else None


def _output_value(obj: Any, output: Any) -> Any:
    node = output.node
    if node.type in ("VALUE", "RGB"):
        return output.default_value
    if node.type == "OBJECT_INFO":
        known = {
            "Random": object_random(obj.name),
            "Color": obj.color[:],
            "Object Index": obj.pass_index,
        }
        return known.get(output.identifier)
    if node.type == "ATTRIBUTE" and node.attribute_type in ("OBJECT", "INSTANCER"):
        value = obj.get(node.attribute_name, obj.data.get(node.attribute_name, 0.0))
        if isinstance(value, int | float) and output.identifier != "Alpha":
            return value
    return None
