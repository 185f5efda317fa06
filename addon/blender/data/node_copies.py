"""Copies nodes from one tree to another."""

from bpy.types import Node, NodeSocket, NodeTree

from .links import feed, plug, upstream


def copy_feed(source: NodeSocket, target: NodeSocket) -> None:
    """Gives an input what one in another tree gets. Ramps and curves are not copied."""
    copies = {node: _copy(node, target.id_data) for node in upstream([source])}
    inputs = [
        pair for old, new in copies.items() for pair in zip(old.inputs, new.inputs, strict=True)
    ]
    for old, new in [(source, target), *inputs]:
        if hasattr(old, "default_value"):
            new.default_value = old.default_value
        output = feed(old)
        plug(output and copies[output.node].outputs[list(output.node.outputs).index(output)], [new])


def _copy(node: Node, tree: NodeTree) -> Node:
    copy = tree.nodes.new(node.bl_idname)
    for each in node.bl_rna.properties:
        if not each.is_readonly and each.identifier not in Node.bl_rna.properties:
            setattr(copy, each.identifier, getattr(node, each.identifier))
    if node.type in ("VALUE", "RGB"):
        copy.outputs[0].default_value = node.outputs[0].default_value
    copy.mute = node.mute
    return copy
