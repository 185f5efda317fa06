"""Places a tree's nodes in columns, from the inputs on the left to the output on the right."""

from collections import defaultdict
from collections.abc import Sequence

from bpy.types import Node, NodeTree

_COLUMN = 220
_GAP = 24


def arrange(tree: NodeTree, nodes: Sequence[Node], feeds: dict[int, set[int]]) -> None:
    """`nodes` are in an order that can be run, and `feeds` says which others each one feeds."""
    depth: dict[int, int] = {}
    for k in reversed(range(len(nodes))):
        depth[k] = max((depth[user] + 1 for user in feeds[k]), default=0)
    depth[0] = max(depth.values()) + (depth[0] < max(depth.values()))
    columns = defaultdict(list)
    for k, column in depth.items():
        columns[column].append(k)
    middle: dict[int, float] = {}
    places: dict[Node, tuple[float, float]] = {}
    for column in sorted(columns):
        wanted = {
            k: sum(middle.get(user, 0) for user in feeds[k]) / max(len(feeds[k]), 1)
            for k in columns[column]
        }
        order = sorted(wanted, key=lambda k: (-wanted[k], k))
        heights = [_height(nodes[k]) + _GAP for k in order]
        top = sum(wanted.values()) / len(wanted) + sum(heights) / 2
        for k, height in zip(order, heights, strict=True):
            places[nodes[k]] = (-column * _COLUMN, top)
            middle[k] = top - height / 2
            top -= height
    # All at once, since Blender updates the tree after each node that moves.
    flat = [value for node in tree.nodes for value in places.get(node) or node.location[:]]
    tree.nodes.foreach_set("location", flat)


def _height(node: Node) -> float:
    """An estimate: Blender knows a node's size only once it has drawn it."""
    if node.hide:
        return 40
    shown = [socket for socket in (*node.inputs, *node.outputs) if socket.enabled]
    fields = sum(s.type == "VECTOR" and not s.is_output and not s.is_linked for s in shown)
    return 90 + 22 * len(shown) + 60 * fields
