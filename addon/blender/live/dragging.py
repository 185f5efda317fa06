"""The short way for an edit that only moves sockets, such as dragging a swatch.

The other materials that share the layer get the new numbers, and are not read or rebuilt. Telling
Blender of a hundred materials takes a frame's time, so that waits while no editor renders them.
"""

from collections.abc import Callable
from typing import NamedTuple

import bpy
from bpy.types import Material, SpaceView3D

from ...stack.method import Layer
from ...stack.params import Values
from ...stack.socket_values import all_sockets
from ..data.changes import quietly
from ..data.screens import open_areas
from ..material.finish_use import finishes_in


class Drag(NamedTuple):
    """An edit to the layers with one `share`, of which Blender has not been told."""

    materials: list[Material]
    share: str
    sockets: Values  # Those that moved, by the name that the formula reads.


# Told of a drag just before a depsgraph handler may list its materials as changed.
listeners: list[Callable[[Drag], None]] = []
_untold: set[int] = set()  # By `session_uid`.


def moved_sockets(before: Layer, values: Values) -> Values:
    """The sockets that these values change, if no node, link or record has to change with them."""
    after = before.changed(values)
    if _structure(before) != _structure(after):
        return {}
    old = all_sockets(before)
    return {key: value for key, value in all_sockets(after).items() if value != old[key]}


def _structure(layer: Layer) -> object:
    values, params = layer.values, layer.method.socket_params
    settings = {name: v is None if name in params else v for name, v in values.items()}
    records = [(swatch.plain, swatch.new_name) for swatch in values.get("swaps", ())]
    return settings, records, finishes_in([layer]), layer.changes_alpha, layer.method.feeds(values)


def tell_blender(drag: Drag) -> None:
    for material in drag.materials:
        assert material.node_tree
        material.node_tree.update_tag()
        material.update_tag()


def take_up(drag: Drag, can_wait: bool) -> None:
    """In a depsgraph handler. If it `can_wait`, the caller sees to a `catch_up` soon."""
    if can_wait and not _is_rendered():
        _untold.update(material.session_uid for material in drag.materials)
    else:
        tell_blender(drag)
    for listener in listeners:
        listener(drag)


def _is_rendered() -> bool:
    """Whether something would show the materials as Blender last evaluated them."""
    spaces = (area.spaces.active for area in open_areas())
    views = (space.shading.type for space in spaces if isinstance(space, SpaceView3D))
    keeps_data = any(scene.render.use_persistent_data for scene in bpy.data.scenes)
    return keeps_data or any(each in ("MATERIAL", "RENDERED") for each in views)


def catch_up() -> None:
    if not _untold:
        return
    bpy.context.evaluated_depsgraph_get()  # Any other edit is noticed as usual.
    materials = [material for material in bpy.data.materials if material.session_uid in _untold]
    _untold.clear()
    with quietly():
        take_up(Drag(materials, "", {}), can_wait=False)
        bpy.context.evaluated_depsgraph_get()
