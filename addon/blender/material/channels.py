"""What passes through a material's layers besides its main color: further colors, and finish."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from bpy.types import NodeSocket

from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ...stack.program import Options
from ..data import images
from ..data.links import origin
from .color_inputs import GRAY, ColorInput, value_key
from .dependence import dependence_of
from .layer_nodes import LayerNode
from .shaders import ShaderColor, is_changing, is_zero
from .stack import Stack
from .tracing import End, constant, is_layer, outside_groups


class Channel(NamedTuple):
    name: str  # Its kind, numbered from the second one on. The main color is the first "color".
    kind: str  # One of `CHANNEL_KINDS`.
    entry: End  # Where its original value arrives.
    outlets: tuple[NodeSocket, ...]  # The inputs that take the result.

    @property
    def switch(self) -> str | None:
        """The material's setting that can keep it from being recolored."""
        return CHANNEL_KINDS[self.kind].switch or None


def kind_of(channel: str) -> str:
    return channel.rstrip("0123456789")


def options_for(channel: str, is_plain_tint: bool = False) -> Options:
    """Further colors are not the source's, and so not in its maps."""
    is_glow = kind_of(channel) == "emission"
    return Options(glow=is_glow, by_color=channel != "color", tint=is_plain_tint)


def further_channels(stack: Stack) -> list[Channel]:
    """Inputs of one kind that get the same color share a channel."""
    found: dict[tuple[str, Hashable], Channel] = {}
    taken, counts = {stack.target, *stack.outlets}, Counter({"color": 1})
    for kind, socket in _further_inputs(stack):
        entry = original_input(socket)
        if socket in taken or not _shows(kind, entry) or dependence_of([End(entry)]).layers:
            continue
        taken.add(socket)
        if (key := (kind, value_key(entry))) not in found:
            counts[kind] += 1
            name = kind + (str(counts[kind]) if counts[kind] > 1 else "")
            found[key] = Channel(name, kind, End(entry), ())
        found[key] = found[key]._replace(outlets=(*found[key].outlets, socket))
    return list(found.values())


def _further_inputs(stack: Stack) -> Iterator[tuple[str, NodeSocket]]:
    yield from (("color", socket) for socket in stack.second_colors)
    by_color: dict[ShaderColor, list[ColorInput]] = {}
    for each in stack.inputs:
        if each.color.role not in ("color", stack.main.color.role):
            by_color.setdefault(each.color, []).append(each)
    for color, inputs in by_color.items():
        best = max(inputs, key=lambda each: each.rank) if inputs[1:] else inputs[0]
        if not best.is_data and best.socket.type == "RGBA":
            yield "emission" if color.role == "unlit" else color.role, best.socket


def _shows(kind: str, entry: NodeSocket) -> bool:
    """Black adds nothing. A gray specular tint, or a map of its strength, is no paint."""
    end = End(entry)
    if kind != "specular":
        return not is_zero(end)
    if stated := constant(end):
        return is_changing(end) or max(stated[:3]) - min(stated[:3]) > GRAY
    return not all(images.is_gray(use.image) for use in dependence_of([end]).images)


def finish_channels(stack: Stack) -> list[Channel]:
    """Roughness, metallic and coat, as far as the material's own tree has inputs for them.

    They are the foremost Principled BSDF's. Others with its color follow where they get the same.
    """
    found = []
    for name in FINISH_CHANNELS:
        entries = {socket: original_input(socket) for socket in finish_inputs(stack, name)}
        if (entry := next(iter(entries.values()), None)) and not dependence_of([End(entry)]).layers:
            same = (k for k, own in entries.items() if value_key(own) == value_key(entry))
            found.append(Channel(name, name, End(entry), tuple(same)))
    return found


def finish_inputs(stack: Stack, name: str) -> list[NodeSocket]:
    """Those of every Principled BSDF that has the stack's color, the foremost first."""
    inputs = (stack.main, *(each for each in stack.inputs if each.is_layered))
    colors = (k.color for k in inputs if k.color.role == "color")
    shaders = (color for color in colors if color.shader.type == "BSDF_PRINCIPLED")
    ends = (color.beside(CHANNEL_KINDS[name].socket) for color in shaders)
    sockets = (outside_groups(end) for end in ends if end)
    return list(dict.fromkeys(k for k in sockets if k and k.type == "VALUE"))


def original_input(socket: NodeSocket) -> NodeSocket:
    """Where the value arrives that we have led through the layers to this input."""
    seen = set()
    while (output := origin(socket)) and is_layer(output.node) and output not in seen:
        seen.add(output)
        layer = LayerNode(output.node)
        if (channel := layer.channel_of(output)) not in layer.threaded:
            break
        socket = layer.input(channel)
    return socket
