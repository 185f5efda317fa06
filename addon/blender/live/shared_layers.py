"""Layers in several materials that are edited as one."""

import zlib
from collections.abc import Collection
from functools import lru_cache
from typing import TypeVar

import numpy as np
from bpy.types import Material, Node, NodeTree

from ...stack.method import Layer
from ...stack.params import Values
from ...stack.socket_values import all_sockets
from ..data.links import group_of
from ..data.saved import layer_data
from ..material import own_values
from ..material.colorways import Colorways, write_active
from ..material.layer_nodes import LayerNode, slide_all
from ..material.owners import Owner
from .dragging import Drag, moved_sockets

AnyOwner = TypeVar("AnyOwner", bound=Owner)
_PASSED_ON = "colorway_passed_on"


def siblings(material: Owner, layer: LayerNode) -> list[tuple[Material, LayerNode]]:
    """The layers in other materials that are edited as one with this."""
    colorways = Colorways.of(material)
    if not colorways or not (share := layer.data.share):
        return []
    own, name = layer.tree, layer.node.name

    def shares(node: Node | None) -> bool:
        group = node and group_of(node)
        return bool(group and layer_data(group).share == share and group != own)

    def sibling(tree: NodeTree) -> Node | None:
        # Going through the nodes of a hundred materials is slow, and the name is usually the same.
        named = tree.nodes.get(name)
        return named if shares(named) else next(filter(shares, tree.nodes), None)

    trees = ((other, tree) for other in colorways.materials if (tree := other.node_tree))
    return [(other, LayerNode(node)) for other, tree in trees if (node := sibling(tree))]


def with_siblings(owner: AnyOwner, layer: LayerNode) -> list[tuple[AnyOwner | Material, LayerNode]]:
    return [(owner, layer), *siblings(owner, layer)]


def shared_nodes(owner: Owner, layer: LayerNode) -> list[LayerNode]:
    """The layer, and then its siblings."""
    return [each for _, each in with_siblings(owner, layer)]


def sharing_materials(material: Material, layer: LayerNode) -> list[Material]:
    """The material, and then those that have the layer's siblings."""
    return [each for each, _ in with_siblings(material, layer)]


def _shared_values(layer: Layer) -> Values:
    params = layer.method.params
    return {name: value for name, value in layer.values.items() if params[name].scope != "material"}


def _stamp(layer: Layer) -> str:
    return _checksum(tuple(_shared_values(layer.with_pictures(lambda k: k.name)).items()))


@lru_cache(maxsize=64)
def _checksum(values: tuple[tuple[str, object], ...]) -> str:
    return f"{zlib.crc32(ascii(dict(values)).encode()):x}"


def settle(layer: LayerNode) -> None:
    """Notes that the layer's values are no edit to pass on."""
    layer.tree[_PASSED_ON] = _stamp(own_values.read(layer))


def pass_on(material: Material, layer: LayerNode, drags: list[Drag]) -> list[Material]:
    """Takes up what the user did to a layer's node. Returns the other materials that changed.

    Those in which only sockets had to follow need no further work, and go in `drags` instead.
    """
    colorways = Colorways.of(material)
    if colorways and own_values.is_out_of_date(layer):
        write_active(material, layer, {})
    if not colorways or not layer.data.share:
        return []
    # The stamp is saved with the layer, so the edited one is known after an undo as well.
    now, was = own_values.read(layer), layer.tree.get(_PASSED_ON)
    if was == (stamp := _stamp(now)):
        return []
    values, others = _shared_values(now), {k: m for m, k in siblings(material, layer)}
    alike = [sibling for sibling in others if sibling.tree.get(_PASSED_ON) == was]
    before = own_values.read(alike[0]) if alike else None
    if before and _stamp(before) == was and (sockets := moved_sockets(before, values)):
        alike = [sibling for sibling in alike if own_values.shows_own(sibling, sockets)]
        if colorways.data.per_object != "off":
            alike = _with_lasting_tables(colorways, alike, before, sockets)
        slide_all(alike, sockets)
        drags.append(Drag(list(map(others.pop, alike)), layer.data.share, sockets))
        for sibling in alike:
            sibling.tree[_PASSED_ON] = stamp
    for sibling, other in others.items():
        # After a switch of colorway, each has its values already.
        if own_values.is_out_of_date(sibling) or _shared_values(own_values.read(sibling)) != values:
            write_active(other, sibling, values)
            settle(sibling)
        else:
            sibling.tree[_PASSED_ON] = stamp
    layer.tree[_PASSED_ON] = stamp
    return list(others.values())


def _with_lasting_tables(
    colorways: Colorways, layers: list[LayerNode], before: Layer, moved: Collection[str]
) -> list[LayerNode]:
    """Those whose table of the colorways that objects pick stays right when these sockets move.

    It has the other colorways' values, but only for sockets in which colorways differed `before`.
    """
    if not layers:
        return []
    variants = colorways.own_variants(layers[0])
    others = [k for name, k in variants.items() if name != colorways.active_name and k.enabled]
    own = all_sockets(before)
    for name in moved:
        if all(np.allclose(all_sockets(other)[name], own[name], atol=1e-4) for other in others):
            return []
    saved = _saved_texts(layers[0])
    return [layer for layer in layers if _saved_texts(layer) == saved]


def _saved_texts(layer: LayerNode) -> dict[int, str]:
    return {entry.number: entry.data for entry in layer.data.saved}
