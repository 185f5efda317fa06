"""The data-blocks whose node trees hold layers."""

from collections.abc import Iterator

import bpy
from bpy.types import Light, Material, NodeTree, World

from ..data import owned
from .layer_nodes import layer_nodes

Owner = Material | World | Light | NodeTree
_USERS = (None, owned.BAKED)  # A baked material can be given layers of its own.


def possible_owners() -> Iterator[Owner]:
    """Every material, world, light and node group that is the user's to edit."""
    data = bpy.data
    blocks: tuple[Owner, ...] = (*data.materials, *data.worlds, *data.lights, *data.node_groups)
    return (block for block in blocks if not block.library and owned.kind(block) in _USERS)


def owners() -> Iterator[Owner]:
    return (owner for owner in possible_owners() if layer_nodes(tree_of(owner)))


def tree_of(owner: Owner) -> NodeTree | None:
    return owner if isinstance(owner, NodeTree) else owner.node_tree


def users_of(groups: set[NodeTree]) -> list[Owner]:
    """The owners of the layers with these groups."""
    return [o for o in owners() if any(k.tree in groups for k in layer_nodes(tree_of(o)))]
