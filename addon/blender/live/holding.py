"""Makes a copy of a material show one colorway, whichever is active in the original."""

from collections.abc import Collection

from bpy.types import Material, ShaderNodeGroup

from ..data.changes import quietly
from ..data.links import set_group
from ..material.colorways import Colorways, stacks_of
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.shaders import shader_tree
from ..material.stack import Stack
from . import wiring
from .layer_groups import Surroundings, formulas, refresh


@quietly()
def hold_colorway(copy: Material, live: Material, colorway: str, names: Collection[str]) -> None:
    """For the layer nodes with these names. Each gets a group of its own."""
    stack, colorways = Stack(live), Colorways.of(live)
    if not colorways or colorway not in colorways.names:
        return
    # Objects pick only the stack's own colorway. Other layers show the active one on all.
    layers = layer_nodes(live.node_tree) if colorways.data.per_object == "off" else stack.layers
    layers = [layer for layer in layers if layer.node.name in names]
    nodes = shader_tree(copy).nodes
    held = [LayerNode(nodes[layer.node.name]) for layer in layers]
    for layer, values in zip(held, stacks_of(live, layers)[colorway], strict=True):
        assert isinstance(layer.node, ShaderNodeGroup)
        set_group(layer.node, layer.tree.copy())
        layer.data.tables.clear()
        layer.write(values.values)
    if any(layer in stack.layers for layer in layers):
        own = Stack(copy)
        wiring.wire_for(own, own.read())
    for layer, original in zip(held, layers, strict=True):
        around = Surroundings.of(stack) if original in stack.layers else Surroundings()
        refresh(layer, formulas(layer, layer.read(), around))
