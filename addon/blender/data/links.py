"""Following and changing the links of a node tree."""

from collections.abc import Iterator, Sequence
from typing import Any


def feed(socket: Any) -> Any:
    """The output that is plugged into an input, if any."""
    if not socket.is_linked:
        return None
    return next((link.from_socket for link in socket.links if not link.is_muted), None)


def origin(socket: Any) -> Any:
    """Like `feed`, but looking through reroutes."""
    output = feed(socket)
    seen = set()
    while output and output.node.type == "REROUTE" and output not in seen:
        seen.add(output)
        output = feed(output.node.inputs[0])
    return output


def consumers(output: Any) -> list[Any]:
    return [link.to_socket for link in output.links] if output.is_linked else []


def plug(output: Any, inputs: Sequence[Any]) -> None:
    """Links the output to each input. None unplugs them."""
    for socket in inputs:
        tree = socket.id_data
        if output is None:
            for link in socket.links:
                tree.links.remove(link)
        elif feed(socket) != output:
            socket.hide = output.hide = False
            tree.links.new(output, socket)


def upstream(sockets: Sequence[Any]) -> Iterator[Any]:
    """Every node that feeds these inputs, nearest first."""
    pending, seen = list(sockets), set()
    for socket in pending:
        output = feed(socket)
        if output and output.node not in seen:
            seen.add(output.node)
            pending.extend(output.node.inputs)
            yield output.node


def within(nodes: Any) -> Iterator[Any]:
    """The nodes, and all that are inside those that are groups."""
    pending, seen = list(nodes), set()
    for node in pending:
        yield node
        if node.type == "GROUP" and node.node_tree and node.node_tree not in seen:
            seen.add(node.node_tree)
            pending.extend(node.node_tree.nodes)


def remove_unused(tree: Any, nodes: Sequence[Any]) -> None:
    """Removes those of the nodes that feed nothing, also once the others have gone."""
    left = list(nodes)
    while unused := [n for n in left if not any(output.is_linked for output in n.outputs)]:
        left = [node for node in left if node not in unused]
        for node in unused:
            tree.nodes.remove(node)
