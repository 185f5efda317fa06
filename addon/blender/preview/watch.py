"""Keeps the previews' caches in step with the file."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..data.changes import listeners
from ..material.stack import has_layers
from . import scene_index, surfaces
from .state import state


@persistent  # type: ignore[untyped-decorator]
def _after_update(scene: Any, depsgraph: Any) -> None:
    if depsgraph.mode != "VIEWPORT":  # A render, which runs in another thread.
        return
    updated = depsgraph.id_type_updated
    shading = updated("MATERIAL") or updated("NODETREE") or updated("IMAGE")
    if not shading and scene_index.is_empty():
        scene_index.expire()
        return
    updates = list(depsgraph.updates)
    scene_index.note(updates)
    if shading:
        listed = [update.id.original for update in updates]
        # An edit to a material that no object wears lists nothing.
        _forget([block for block in listed if isinstance(block, bpy.types.Material)] or None)


@persistent  # type: ignore[untyped-decorator]
def _after_frame(scene: Any, depsgraph: Any) -> None:
    _after_update(scene, depsgraph)
    if depsgraph.mode == "VIEWPORT" and _image_editors() and surfaces.any_stack():
        animate_unworn(depsgraph, scene.frame_current_final)


def animate_unworn(depsgraph: Any, frame: float) -> None:
    """Blender plays no keyframes of a material that no object wears, such as a sprite's."""
    materials: Any = bpy.data.materials
    for material in materials:
        animation = material.node_tree and material.node_tree.animation_data
        if not animation or not animation.action_slot or material.library:
            continue
        if material.evaluated_get(depsgraph).is_evaluated or not has_layers(material):
            continue
        strips = (strip for layer in animation.action.layers for strip in layer.strips)
        bags = filter(None, (strip.channelbag(animation.action_slot) for strip in strips))
        for curve in (curve for bag in bags for curve in bag.fcurves if not curve.mute):
            _play(material.node_tree, curve, frame)
        _forget([material])


def _play(tree: Any, curve: Any, frame: float) -> None:
    path, _, name = curve.data_path.rpartition(".")
    try:
        socket = tree.path_resolve(path)
    except ValueError:  # The node is gone.
        return
    value = curve.evaluate(frame)
    if name == "default_value" and socket.type == "RGBA":
        socket.default_value[curve.array_index] = value
    elif name == "default_value" and socket.type in ("VALUE", "INT"):
        socket.default_value = int(value) if socket.type == "INT" else value


def _after_edit(block: Any) -> None:
    _forget(None)


def _forget(materials: list[Any] | None) -> None:
    scene_index.recheck(surfaces.forget(materials))
    for area in _image_editors():  # Blender sees no reason to redraw these for a material.
        area.tag_redraw()


def _image_editors() -> list[Any]:
    manager: Any = bpy.context.window_manager
    areas = (area for window in manager.windows for area in window.screen.areas)
    return [area for area in areas if area.type == "IMAGE_EDITOR"]


@persistent  # type: ignore[untyped-decorator]
def _after_undo(*_: Any) -> None:
    state.after_undo()


@persistent  # type: ignore[untyped-decorator]
def _after_load(*_: Any) -> None:
    state.after_load()


def _hooks() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.frame_change_post, _after_frame),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
        (handlers.load_post, _after_load),
        (listeners, _after_edit),
    ]


def register() -> None:
    for hooks, function in _hooks():
        hooks.append(function)


def unregister() -> None:
    for hooks, function in _hooks():
        hooks.remove(function)
    state.close()
