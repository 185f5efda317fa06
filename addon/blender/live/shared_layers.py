"""Layers in several materials that are edited as one."""

import zlib
from typing import Any

from ...stack.method import Layer
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode, layer_nodes


def siblings(material: Any, layer: LayerNode) -> list[tuple[Any, LayerNode]]:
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


def _shared_values(layer: Layer) -> dict[str, Any]:
    # A limit belongs to one material's UV layout.
    return {name: value for name, value in layer.values.items() if name != "limit"}


def _stamp(layer: LayerNode) -> str:
    values = _shared_values(layer.read().with_pictures(lambda picture: picture.name))
    return f"{zlib.crc32(repr(values).encode()):x}"


def settle(layer: LayerNode) -> None:
    """Notes that the layer's values are no edit to pass on."""
    layer.tree["colorway_passed_on"] = _stamp(layer)


def pass_on(material: Any, layer: LayerNode) -> list[Any]:
    # The stamp is saved with the layer, so the edited one is known after an undo as well.
    if not layer.data.share or layer.tree.get("colorway_passed_on") == _stamp(layer):
        return []
    values, others = _shared_values(layer.read()), siblings(material, layer)
    for _, sibling in others:
        sibling.write(values)
        settle(sibling)
    settle(layer)
    return [other for other, _ in others]
