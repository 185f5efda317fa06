"""Lets a group be built again from its own nodes.

Blender updates a whole tree after each new node or link. A further swatch changes a few nodes of a
few hundred, so keeping the others makes it several times quicker.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping

import numpy as np
from bpy.types import Node, NodeSocket, NodeTree

from ...arrays import Array

# An output socket, or a constant: a float or an array of shape (1,) or (3, 1).
Wire = NodeSocket | float | Array

_TELLING = ("operation", "data_type", "node_tree")  # The settings that decide a node's sockets.


class OldNodes:
    def __init__(self, tree: NodeTree, nodes: Collection[Node]) -> None:
        self._tree = tree
        # Those that have not been taken yet, and what each does.
        self._left: dict[Node, Hashable] = {
            node: (node.bl_idname, *(getattr(node, name, None) for name in _TELLING))
            for node in nodes
        }
        self._feeds: dict[NodeSocket | None, NodeSocket | None] = {}  # By input.
        self._users: dict[NodeSocket | None, list[Node | None]] = defaultdict(list)  # By output.
        for link in tree.links if nodes else ():
            self._feeds[link.to_socket] = None if link.is_muted else link.from_socket
            self._users[link.from_socket].append(link.to_node)

    def take(
        self, kind: str, wires: Mapping[int, Wire], settings: Mapping[str, object]
    ) -> Node | None:
        """The node of this kind that has most of these inputs, and no link to any other input."""
        if not self._left:
            return None
        wanted = kind, *(settings.get(name) for name in _TELLING)
        sockets = [wire for wire in wires.values() if isinstance(wire, NodeSocket)]
        near = [user for socket in sockets for user in self._users[socket]]
        is_lone = not sockets or kind == "NodeGroupOutput"
        alike = (k for k in (self._left if is_lone else near) if k and self._left.get(k) == wanted)
        found = max(
            (node for node in dict.fromkeys(alike) if not node.mute),
            key=lambda node: sum(self._has(node.inputs[k], wire) for k, wire in wires.items()),
            default=None,
        )
        if not found or any(k in self._feeds for n, k in enumerate(found.inputs) if n not in wires):
            return None
        del self._left[found]
        return found

    def _has(self, socket: NodeSocket, wire: Wire) -> bool:
        if isinstance(wire, NodeSocket):
            return self._feeds.get(socket) == wire
        if socket in self._feeds:
            return False
        value = socket.default_value
        held = [value] if socket.type == "VALUE" else value[:3]
        return bool((np.ravel(wire).astype(np.float32)[: len(held)] == held).all())

    def keeps(self, socket: NodeSocket, wire: Wire) -> bool:
        """Whether the input has this wire already. If not, it is left without a link."""
        if not self._feeds:
            return False
        if self._has(socket, wire):
            return True
        for link in socket.links if socket in self._feeds else ():
            self._tree.links.remove(link)
        return False

    def remove_rest(self) -> None:
        while self._left:
            self._tree.nodes.remove(self._left.popitem()[0])
