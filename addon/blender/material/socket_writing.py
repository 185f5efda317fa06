"""Sets the inputs of layer nodes.

Blender answers each plain assignment with an update that goes through all materials. Writing to a
color with `foreach_set` starts none. Writing all of a node's inputs in that way, which is the only
way for a number, just has the depsgraph copy that material.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import accumulate
from math import isclose

import numpy as np
from bpy.types import Node, NodeSocket

from ...color.colors import Color
from ..data import working_space

_WIDTHS = {"RGBA": 4, "VECTOR": 3}


def _stored(socket: NodeSocket, value: Color | float) -> list[float]:
    if isinstance(value, Iterable):
        return list(working_space.scene_color(value))
    return [round(value) if socket.type == "INT" else float(value)]


def set_sockets(values: Iterable[tuple[NodeSocket, Color | float]]) -> None:
    """Of one node, with as few updates as can be. Colors are in Rec.709."""
    wanted = ((socket, _stored(socket, value)) for socket, value in values)
    changed = [(socket, parts) for socket, parts in wanted if not _holds(socket, parts)]
    for count, (socket, parts) in enumerate(changed, 1):
        if parts[1:] and count < len(changed):
            socket.default_value.foreach_set(parts)
        else:
            socket.default_value = parts if parts[1:] else parts[0]


def _holds(socket: NodeSocket, parts: list[float]) -> bool:
    if parts[1:]:  # Saving rounds a color's last bit.
        return all(map(partial(isclose, rel_tol=1e-6), socket.default_value, parts))
    return bool(socket.default_value == float(np.float32(parts[0])))


def set_unannounced(nodes: list[Node], values: Mapping[int, Color | float]) -> None:
    """By their numbers, in nodes that all have the same inputs. The caller tells Blender."""
    inputs = nodes[0].inputs
    stored = {number: _stored(inputs[number], value) for number, value in values.items()}
    for number in [number for number, parts in stored.items() if parts[1:]]:
        color = stored.pop(number)
        for node in nodes:
            node.inputs[number].default_value.foreach_set(color)
    if not stored:
        return
    starts = [0, *accumulate(_WIDTHS.get(socket.type, 1) for socket in inputs)]
    flat = np.empty(starts[-1], np.float32)
    for node in nodes:
        node.inputs.foreach_get("default_value", flat)
        for number, (value,) in stored.items():
            flat[starts[number]] = value
        node.inputs.foreach_set("default_value", flat)
