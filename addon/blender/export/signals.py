"""What a shader's input gets, in the form that file formats have: a texture, scaled and offset."""

from typing import NamedTuple

import numpy as np
from bpy.types import NodeSocket, ShaderNodeMath, ShaderNodeMix
from numpy.typing import NDArray

from ..material.dependence import ImageUse, dependence_of, image_at
from ..material.tracing import End, constant, resolve

Triple = NDArray[np.float64]
_ONE, _ZERO = np.ones(3), np.zeros(3)


class Signal(NamedTuple):
    """`texture * scale + bias`. With no texture, it is just `bias`."""

    bias: Triple
    texture: ImageUse | None = None
    channel: str = "rgb"  # Or one of r, g, b and a.
    scale: Triple = _ONE
    is_exact: bool = True  # If not, nodes on the way were passed over.

    def changed(self, factor: Triple | float, offset: Triple | float = 0.0) -> "Signal":
        return self._replace(scale=self.scale * factor, bias=self.bias * factor + offset)


def signal_at(end: End) -> Signal:
    if stated := constant(end):
        return Signal(_ONE * stated[:3])
    found = resolve(end)
    if use := image_at(found):
        return Signal(_ZERO, use, "a" if found.socket.name == "Alpha" else "rgb")
    if signal := _through(found):
        return signal
    nearest = next(iter(dependence_of([end]).images), None)
    own = np.ravel(getattr(end.socket, "default_value", 0.0))[:3]
    return Signal(_ZERO if nearest else _ONE * own, nearest, is_exact=False)


def _through(output: End) -> Signal | None:
    """For the nodes that only pick a channel, multiply or add."""
    node = output.socket.node

    def signals(*sockets: NodeSocket) -> list[Signal]:
        return [signal_at(End(socket, output.groups)) for socket in sockets]

    used = [socket for socket in node.inputs if socket.enabled]
    if node.type in ("SEPARATE_COLOR", "SEPXYZ") and getattr(node, "mode", "RGB") == "RGB":
        (whole,), k = signals(used[0]), list(node.outputs).index(output.socket)
        channel = "rgb"[k] if whole.channel == "rgb" else whole.channel
        return whole._replace(
            channel=channel, scale=_ONE * whole.scale[k], bias=_ONE * whole.bias[k]
        )
    if node.type == "INVERT":
        share, color = signals(*used)
        return None if share.texture else color.changed(1 - 2 * share.bias, share.bias)
    if isinstance(node, ShaderNodeMath) and node.operation in ("MULTIPLY", "ADD", "SUBTRACT"):
        one, other = signals(*used[:2])
        other = other.changed(-1) if node.operation == "SUBTRACT" else other
        return _combined(one, other, node.operation == "MULTIPLY")
    if isinstance(node, ShaderNodeMix) and node.data_type == "RGBA" and len(used) == 3:
        share, one, other = signals(*used)
        if node.blend_type == "MULTIPLY" and not share.texture:
            return _combined(one, other.changed(share.bias, 1 - share.bias), multiplies=True)
        if node.blend_type == "MIX" and not share.texture:
            return _combined(one.changed(1 - share.bias), other.changed(share.bias), False)
    return None


def _combined(one: Signal, other: Signal, multiplies: bool) -> Signal | None:
    one, other = (other, one) if other.texture else (one, other)
    if other.texture or not other.is_exact:
        return None
    return one.changed(other.bias) if multiplies else one.changed(1.0, other.bias)
