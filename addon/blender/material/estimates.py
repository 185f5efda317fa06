"""What the nodes before an input give, worked out well enough to take a median of.

A procedural texture counts as 0.5, about which its values lie. Nothing renders from this.
"""

from collections.abc import Callable

import numpy as np
from bpy.types import (
    Node,
    NodeSocket,
    ShaderNodeFloatCurve,
    ShaderNodeMapRange,
    ShaderNodeMath,
    ShaderNodeMix,
    ShaderNodeMixRGB,
    ShaderNodeRGBCurve,
    ShaderNodeValToRGB,
)

from ...arrays import Array
from ...color.spaces import LUMINANCE
from .dependence import ImageUse, dependence_of, image_at
from .tracing import End, constant, resolve

Texels = Callable[[ImageUse], Array]  # An image's linear RGBA at each point, of the shape (n, 4).
_STEPS = np.linspace(0, 1, 65)
_DEEPEST = 24
_MATH: dict[str, Callable[[Array, Array, Array], Array]] = {
    "ADD": lambda a, b, c: a + b,
    "SUBTRACT": lambda a, b, c: a - b,
    "MULTIPLY": lambda a, b, c: a * b,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "DIVIDE": lambda a, b, c: np.where(b == 0, 0, a / b),
    "POWER": lambda a, b, c: a**b,
    "SQRT": lambda a, b, c: np.sqrt(a),
    "ABSOLUTE": lambda a, b, c: np.abs(a),
    "MINIMUM": lambda a, b, c: np.minimum(a, b),
    "MAXIMUM": lambda a, b, c: np.maximum(a, b),
    "LESS_THAN": lambda a, b, c: np.less(a, b) * 1.0,
    "GREATER_THAN": lambda a, b, c: np.greater(a, b) * 1.0,
}
_BLENDS: dict[str, Callable[[Array, Array], Array]] = {
    "MIX": lambda a, b: b,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
}


class _UnknownNodeError(Exception):
    pass


def is_readable(end: End) -> bool:
    """Whether all images before an input are stills that can be loaded."""
    used = (use.image for use in dependence_of([end]).images)
    return all(k.source in ("FILE", "GENERATED", "TILED") and all(k.size) for k in used)


def estimate(end: End, texels: Texels) -> Array | None:
    """A row for each point or one for all, from 0 to 1. None if a node cannot be guessed."""
    try:
        with np.errstate(all="ignore"):
            return np.nan_to_num(_Estimator(texels).value(end)).clip(0, 1)
    except _UnknownNodeError:
        return None


class _Estimator:
    """Values are rows of one number or of three."""

    def __init__(self, texels: Texels) -> None:
        self.texels, self.known = texels, dict[End, Array]()

    def value(self, end: End, depth: int = 0) -> Array:
        made = resolve(end)
        if depth > _DEEPEST:
            raise _UnknownNodeError
        if made not in self.known:
            stated = constant(end)
            self.known[made] = np.array([stated[:3]]) if stated else self._output(made, depth)
        found = self.known[made]
        if end.socket.type != "VALUE":
            return np.broadcast_to(found, (len(found), 3))
        return found if found.shape[1] == 1 else (found @ LUMINANCE)[:, None]

    def _output(self, end: End, depth: int) -> Array:
        output, node = end.socket, end.socket.node
        if use := image_at(end):
            return self.texels(use)[:, 3:] if output.name == "Alpha" else self.texels(use)[:, :3]
        if node.type.startswith("TEX_") and node.type != "TEX_COORD":
            return np.full((1, 1), 0.5)
        used = (socket for socket in node.inputs if socket.enabled)
        return _result(node, output, [self.value(End(k, end.groups), depth + 1) for k in used])


def _result(node: Node, output: NodeSocket, inputs: list[Array]) -> Array:
    if isinstance(node, ShaderNodeMath) and node.operation in _MATH:
        found = _MATH[node.operation](*(inputs * 3)[:3])
        return found.clip(0, 1) if node.use_clamp else found
    if isinstance(node, ShaderNodeMix | ShaderNodeMixRGB):
        share, a, b = inputs
        if blend := _BLENDS.get(node.blend_type if output.type == "RGBA" else "MIX"):
            return np.asarray(a + (blend(a, b) - a) * share.clip(0, 1))
    if isinstance(node, ShaderNodeMapRange):
        value, start, end, low, high = inputs[:5]
        share = (value - start) / (end - start)
        return np.asarray(low + (high - low) * (share.clip(0, 1) if node.clamp else share))
    if isinstance(node, ShaderNodeValToRGB) and node.color_ramp:
        colors = np.array([node.color_ramp.evaluate(step)[:] for step in _STEPS])
        return _looked_up(inputs[0], colors[:, 3:] if output.name == "Alpha" else colors[:, :3])
    if isinstance(node, ShaderNodeFloatCurve | ShaderNodeRGBCurve) and (curves := node.mapping):
        curves.initialize()
        table = np.array([[curves.evaluate(curves.curves[-1], step)] for step in _STEPS])
        return np.asarray(inputs[1] + (_looked_up(inputs[1], table) - inputs[1]) * inputs[0])
    return _plain_result(node, output, inputs)


def _plain_result(node: Node, output: NodeSocket, inputs: list[Array]) -> Array:
    match node.type:
        case "SEPARATE_COLOR" | "SEPXYZ":
            return inputs[0][:, [list(node.outputs).index(output)]]
        case "RGBTOBW":
            return np.asarray(inputs[0] @ LUMINANCE)[:, None]
        case "INVERT":
            return np.asarray(inputs[1] + (1 - 2 * inputs[1]) * inputs[0])
        case "CLAMP":
            return np.asarray(np.clip(inputs[0], inputs[1], inputs[2]))
        case "HUE_SAT":
            return np.asarray(inputs[4] * inputs[2])
        case "GAMMA":
            return np.asarray(inputs[0] ** inputs[1])
        case "BRIGHTCONTRAST":
            return np.asarray(inputs[0] * (1 + inputs[2]) + inputs[1] - inputs[2] / 2)
    raise _UnknownNodeError


def _looked_up(values: Array, table: Array) -> Array:
    return np.column_stack([np.interp(values.mean(axis=1), _STEPS, column) for column in table.T])
