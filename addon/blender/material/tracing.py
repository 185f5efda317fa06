"""Follows a link to where its value is made: through reroutes, muted nodes and groups."""

from collections.abc import Container
from typing import NamedTuple

from bpy.types import Node, NodeGroupOutput, NodeSocket, NodeTree

from ..data import owned
from ..data.links import group_of, origin

Groups = tuple[Node, ...]  # The group nodes that lead from the material's tree to a nested one.


class End(NamedTuple):
    """One end of a link. The groups tell apart the uses of a socket that lies inside one."""

    socket: NodeSocket
    groups: Groups = ()


def is_adapter(node: Node) -> bool:
    return owned.kind(group_of(node)) == owned.ADAPTER


def is_layer(node: Node) -> bool:
    return owned.kind(group_of(node)) == owned.LAYER


def resolve(end: End, kind: str | None = None, stop: Container[NodeSocket] = ()) -> End:
    """The output that makes an input's value, or else the input that holds it as a constant."""
    if not end.socket.is_linked:
        return end
    last = last_input(end, kind, stop)
    return last if last.socket in stop else End(origin(last.socket) or last.socket, last.groups)


def last_input(end: End, kind: str | None = None, stop: Container[NodeSocket] = ()) -> End:
    """The input nearest to where the value is made, or one of `stop` if that comes first.

    With `kind`, it stops before a socket of another type, which would convert the value.
    """
    seen = set()
    while end.socket not in stop and end not in seen and (output := origin(end.socket)):
        seen.add(end)
        onward = passed_on(End(output, end.groups))
        if onward is None or kind not in (None, onward.socket.type):
            break
        end = onward
    return end


def passed_on(end: End) -> End | None:
    """The input whose value this output merely repeats. Layers are not looked into."""
    output, groups = end
    node, inputs = output.node, list[NodeSocket]()
    if is_adapter(node):
        return End(node.inputs[0], groups)
    if node.mute:
        links = (link for link in node.internal_links if link.to_socket == output)
        return next((End(link.from_socket, groups) for link in links), None)
    if node.type == "GROUP_INPUT" and groups:
        inputs, groups = list(groups[-1].inputs), groups[:-1]
    elif (group := group_of(node)) and not is_layer(node) and (exit := group_output(group)):
        inputs, groups = list(exit.inputs), (*groups, node)
    return next((End(k, groups) for k in inputs if k.identifier == output.identifier), None)


def outside_groups(end: End) -> NodeSocket | None:
    """The input in the material's own tree whose value reaches this one unchanged."""
    while end.groups:
        output = origin(end.socket)
        if not (onward := output and passed_on(End(output, end.groups))):
            return None
        end = onward
    return end.socket


def group_output(group: NodeTree) -> Node | None:
    outputs = (node for node in group.nodes if isinstance(node, NodeGroupOutput))
    return next((node for node in outputs if node.is_active_output), None)


def constant(end: End) -> tuple[float, ...] | None:
    """What an input gets, if a socket, a Value node or a Color node simply states it."""
    socket = resolve(end).socket
    if socket.type == "SHADER" or (socket.is_output and socket.node.type not in ("VALUE", "RGB")):
        return None
    value = socket.default_value
    return (float(value),) if isinstance(value, int | float) else tuple(value)
