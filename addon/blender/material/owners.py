"""The data-blocks whose node trees hold layers."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..data import owned
from .layer_nodes import layer_nodes


def owners() -> Iterator[Any]:
    """Every material, world, light and user's node group that holds a layer."""
    data = bpy.data
    for owner in (*data.materials, *data.worlds, *data.lights, *data.node_groups):
        if not owner.library and not owned.kind(owner) and layer_nodes(tree_of(owner)):
            yield owner


def tree_of(owner: Any) -> Any:
    return getattr(owner, "node_tree", owner)


def users_of(trees: set[Any]) -> list[Any]:
    return [o for o in owners() if any(k.tree in trees for k in layer_nodes(tree_of(o)))]
