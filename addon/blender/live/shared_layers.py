"""Layers in several materials that are edited as one."""

import zlib

from bpy.types import Material

from ...stack.method import Layer
from ...stack.params import Values
from ..material import own_values
from ..material.colorways import Colorways, write_active
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.owners import Owner


def siblings(material: Owner, layer: LayerNode) -> list[tuple[Material, LayerNode]]:
    """The layers in other materials that are edited as one with this."""
    colorways = Colorways.of(material)
    if not colorways or not layer.data.share:
        return []
    return [
        (other, each)
        for other in colorways.materials
        for each in layer_nodes(other.node_tree)
        if each.data.share == layer.data.share and each.tree != layer.tree
    ]


def _shared_values(layer: Layer) -> Values:
    params = layer.method.params
    return {name: value for name, value in layer.values.items() if params[name].scope != "material"}


def _stamp(layer: LayerNode) -> str:
    values = _shared_values(own_values.read(layer).with_pictures(lambda picture: picture.name))
    return f"{zlib.crc32(ascii(values).encode()):x}"


def settle(layer: LayerNode) -> None:
    """Notes that the layer's values are no edit to pass on."""
    layer.tree["colorway_passed_on"] = _stamp(layer)


def pass_on(material: Material, layer: LayerNode) -> list[Material]:
    """Takes up what the user did to a layer's node. Returns the other materials that changed."""
    if Colorways.of(material) and own_values.is_out_of_date(layer):
        write_active(material, layer, {})
    # The stamp is saved with the layer, so the edited one is known after an undo as well.
    if not layer.data.share or layer.tree.get("colorway_passed_on") == _stamp(layer):
        return []
    values, others = _shared_values(own_values.read(layer)), siblings(material, layer)
    for other, sibling in others:
        write_active(other, sibling, values)
        settle(sibling)
    settle(layer)
    return [other for other, _ in others]
