"""Gives a layer whose nodes are out of date a copy of a group that is already built.

Blender updates a whole tree after each new node or link, so building takes fifty times as long as
copying. Layers that are edited as one mostly need the same nodes, with other images in them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

from bpy.types import NodeTree, PropertyGroup, bpy_struct

from ..data import owned
from ..data.changes import set_changed
from ..data.links import set_group
from ..data.saved import layer_data
from ..material import layer_sockets
from ..material.layer_nodes import LayerNode
from ..material.ramp_widgets import is_widget

_replacing = 0


@contextmanager
def replacing() -> Iterator[None]:
    """Otherwise only empty groups give way: a handler may run while a field of one is dragged."""
    global _replacing
    _replacing += 1
    try:
        yield
    finally:
        _replacing -= 1


def take_nodes(layer: LayerNode, fits: Callable[[NodeTree], bool]) -> None:
    """From a group that `fits`, if any does. All else that the layer holds stays as it is."""
    own, share = layer.tree, layer.data.share
    if not share or (own.nodes and not (_replacing and not fits(own) and _can_go(own))):
        return
    alike = (k for k in owned.groups(owned.LAYER) if layer_data(k).share == share and fits(k))
    if not (twin := next((k for k in alike if _sockets(k) == _sockets(own)), None)):
        return
    copy = twin.copy()
    for key in set(copy.keys()) - {"colorway", "colorway_signature"}:
        del copy[key]
    for key in set(own.keys()) - {"colorway", "colorway_signature"}:
        copy[key] = own[key]
    _copy_properties(cast(PropertyGroup, layer_data(own)), cast(PropertyGroup, layer_data(copy)))
    set_group(layer.node, copy)


def _can_go(tree: NodeTree) -> bool:
    """A ramp's node holds an edit of the layer's own."""
    return tree.users == 1 and not tree.animation_data and not any(map(is_widget, tree.nodes))


def _sockets(tree: NodeTree) -> object:
    """A node keeps its values and links by the identifiers of its sockets."""
    items = layer_sockets.interface_inputs(tree)
    return layer_sockets.numbers(tree), [(k.identifier, k.socket_type) for k in items]


def _copy_properties(source: bpy_struct, target: bpy_struct) -> None:
    for each in source.bl_rna.properties:
        name = each.identifier
        is_set = source.is_property_set(name, ghost=False) or target.is_property_set(
            name, ghost=False
        )
        if name == "rna_type" or not is_set:
            continue  # Such as the settings of all other methods.
        value = getattr(source, name)
        if each.type == "COLLECTION":
            entries = getattr(target, name)
            if len(entries) != len(value):
                entries.clear()
            for k, entry in enumerate(value):
                _copy_properties(entry, entries[k] if k < len(entries) else entries.add())
        elif isinstance(value, PropertyGroup):
            _copy_properties(value, getattr(target, name))
        elif not hasattr(value, "foreach_get"):
            set_changed(target, name, value)
        elif getattr(target, name)[:] != value[:]:
            setattr(target, name, value[:])
