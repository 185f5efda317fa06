"""A copied material or node shares its groups with the original, until it gets its own here."""

from typing import Any

import bpy

from ...files.recipes import free_id
from ..data.changes import edit, quietly
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.owners import owners, tree_of


@edit()
def separate_copies(owner: Any) -> list[Any]:
    """Gives each duplicate of a material or node its own groups. Returns the owners it changed."""
    changed = []
    for tree in {layer.tree for layer in layer_nodes(tree_of(owner))}:
        if tree.users - tree.use_fake_user < 2 or tree.library:
            continue
        # The oldest owner is the original.
        holders = sorted(owners(), key=lambda each: each.session_uid)
        uses = [(h, k) for h in holders for k in layer_nodes(tree_of(h)) if k.tree == tree]
        for holder, layer in uses[1:]:
            with edit(tree_of(holder)), quietly():
                _make_own(holder, layer)
                _leave_record(holder, uses[0][0])
            changed.append(holder)
    return changed


def _make_own(holder: Any, layer: LayerNode) -> None:
    taken = {each.data.id for each in layer_nodes(tree_of(holder)) if each != layer}
    layer.node.node_tree = layer.tree.copy()
    layer.data.tables.clear()
    layer.data.id, layer.data.share = free_id(layer.data.id, taken), ""
    layer.tree["colorway_signature"] = ""


def _leave_record(copy: Any, original: Any) -> None:
    if copy != original and all(isinstance(m, bpy.types.Material) for m in (copy, original)):
        record = copy.colorway.record
        if record and record == original.colorway.record:
            copy.colorway.record = record.copy()
