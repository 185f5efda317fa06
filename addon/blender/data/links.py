"""Following and changing the links of a node tree."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

import bpy
from bpy.types import (
    Image,
    Material,
    Node,
    NodeSocket,
    NodeTree,
    ShaderNodeGroup,
    ShaderNodeTexImage,
    ShaderNodeTree,
    World,
)

N = TypeVar("N", bound=Node)
_indexes: list[dict[NodeTree, dict[NodeSocket, NodeSocket]]] = []


@contextmanager
def unchanging() -> Iterator[None]:
    """For code that only follows links. Blender goes through all of a tree's for each socket."""
    _indexes.append(_indexes[-1] if _indexes else {})
    try:
        yield
    finally:
        _indexes.pop()


def feed(socket: NodeSocket) -> NodeSocket | None:
    """The output that is plugged into an input, if any."""
    if not socket.is_linked:
        return None
    tree = socket.id_data
    if not _indexes:  # `socket.links` is several times slower.
        links = (link for link in tree.links if link.to_socket == socket)
        return next((link.from_socket for link in links if not link.is_muted), None)
    index = _indexes[-1]
    if tree not in index:
        index[tree] = {link.to_socket: link.from_socket for link in tree.links if not link.is_muted}
    return index[tree].get(socket)


def origin(socket: NodeSocket) -> NodeSocket | None:
    """Like `feed`, but looking through reroutes."""
    output = feed(socket)
    seen = set()
    while output and output.node.type == "REROUTE" and output not in seen:
        seen.add(output)
        output = feed(output.node.inputs[0])
    return output


def consumers(output: NodeSocket) -> list[NodeSocket]:
    return [link.to_socket for link in output.links] if output.is_linked else []


def plug(output: NodeSocket | None, inputs: Iterable[NodeSocket]) -> None:
    """Links the output to each input. None unplugs them."""
    for socket in inputs:
        tree = socket.id_data
        if output is None:
            for link in socket.links:
                tree.links.remove(link)
        elif feed(socket) != output:
            socket.hide = output.hide = False
            tree.links.new(output, socket)


def upstream(sockets: Iterable[NodeSocket]) -> Iterator[Node]:
    """Every node that feeds these inputs, nearest first."""
    pending, seen = list(sockets), set()
    for socket in pending:
        output = feed(socket)
        if output and output.node not in seen:
            seen.add(output.node)
            pending.extend(output.node.inputs)
            yield output.node


def within(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes, and all that are inside those that are groups."""
    pending, seen = list(nodes), set()
    for node in pending:
        yield node
        if (group := group_of(node)) and group not in seen:
            seen.add(group)
            pending.extend(group.nodes)


def nodes_of(*materials: Material | None) -> list[Node]:
    """Those in the materials' own trees. In Blender 4.5 a material may have none."""
    trees = (material.node_tree for material in materials if material)
    return [node for tree in trees if tree for node in tree.nodes]


def images_in(nodes: Iterable[Node]) -> list[Image]:
    return list(dict.fromkeys(filter(None, map(image_of, nodes))))


def with_nodes(block: Material | World) -> NodeTree:
    """Its tree. Blender 4.5 makes one only when asked."""
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    assert block.node_tree
    return block.node_tree


def group_of(node: Node) -> NodeTree | None:
    return node.node_tree if isinstance(node, ShaderNodeGroup) else None


def set_group(node: Node, group: NodeTree) -> None:
    assert isinstance(node, ShaderNodeGroup) and isinstance(group, ShaderNodeTree)
    node.node_tree = group


def image_of(node: Node) -> Image | None:
    return node.image if isinstance(node, ShaderNodeTexImage) else None


def new_node(tree: NodeTree, kind: type[N]) -> N:
    return cast(N, tree.nodes.new(kind.__name__))


def remove_unused(tree: NodeTree, nodes: Iterable[Node]) -> None:
    """Removes those of the nodes that feed nothing, also once the others have gone."""
    left = list(nodes)
    while unused := [n for n in left if not any(output.is_linked for output in n.outputs)]:
        left = [node for node in left if node not in unused]
        for node in unused:
            tree.nodes.remove(node)
