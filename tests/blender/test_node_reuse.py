"""A group that is built again from its own nodes is what a new one would be."""

from collections import Counter
from functools import cache

import pytest
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import sync
from colorway.addon.blender.material.stack import Stack
from colorway.addon.methods.registry import METHODS
from colorway_scenes import BLUE, layer, ops
from tiled_models import click, recolor, three_cells

pytestmark = pytest.mark.usefixtures("blender")
SETTINGS = ("bl_idname", "operation", "data_type", "factor_mode", "interpolation", "mute", "label")


def contents(tree):
    """Each node as a number that stands for it and for all that feeds it."""
    feeds = {link.to_socket: link.from_socket for link in tree.links}
    assert len(feeds) == len(tree.links)

    def given(socket):
        if source := feeds.get(socket):
            return source.identifier, number(source.node)
        value = getattr(socket, "default_value", None) if socket.enabled else None
        return tuple(value) if hasattr(value, "__len__") else value

    @cache
    def number(node):
        blocks = (getattr(getattr(node, name, None), "name", "") for name in ("image", "node_tree"))
        settings = (getattr(node, name, None) for name in SETTINGS)
        return hash((*settings, *blocks, *map(given, node.inputs)))

    return Counter(map(number, tree.nodes))


def check(obj):
    for each in Stack(obj.active_material).layers:
        reused = contents(each.tree)
        each.tree.nodes.clear()
        sync.sync([obj.active_material])
        assert contents(each.tree) == reused


def test_after_swatches_come_and_go():
    obj = three_cells()
    editing.add_method([obj.active_material], METHODS["regions"], [obj])
    recolor(obj, first := click(0.4), BLUE)
    check(obj)
    for node in layer(obj).tree.nodes:
        node["old"] = True
    click(1.4)
    nodes = layer(obj).tree.nodes
    assert sum("old" in node for node in nodes) > 0.8 * len(nodes)
    check(obj)
    ops.remove_swatch(index=[k.id for k in layer(obj).swatches].index(first))
    check(obj)
    ops.change_color_count(by=-1)
    check(obj)


def test_after_a_mode_changes_in_a_group_that_someone_edited():
    obj = three_cells()
    (blend,) = editing.add_method([obj.active_material], METHODS["blend"], [obj])
    for mode in list(METHODS["blend"].params["mode"].options)[1::4]:
        node = next(k for k in blend.tree.nodes if k.type in ("MATH", "VECT_MATH", "MIX"))
        node.mute = True
        editing.set_values(obj.active_material, blend, {"mode": mode})
        check(obj)
