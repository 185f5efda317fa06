"""Keeps the previews' caches in step with the file."""

from collections.abc import Callable

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Area, Depsgraph, FCurve, Material, NodeSocket, NodeTree, Scene

from ..data.animation import curves_in
from ..data.changes import listeners
from ..live import dragging
from ..material.stack import has_layers
from . import rendered, scene_index, surfaces
from .state import state


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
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
        _forget([block for block in listed if isinstance(block, Material)] or None)


@persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    _after_update(scene, depsgraph)
    if depsgraph.mode == "VIEWPORT" and _image_editors() and surfaces.any_stack():
        animate_unworn(depsgraph, scene.frame_current_final)


def animate_unworn(depsgraph: Depsgraph, frame: float) -> None:
    """Blender plays no keyframes of a material that no object wears, such as a sprite's."""
    for material in bpy.data.materials:
        tree = material.node_tree
        animation = tree.animation_data if tree and not material.library else None
        if not tree or not animation or not animation.action or not animation.action_slot:
            continue
        if material.evaluated_get(depsgraph).is_evaluated or not has_layers(material):
            continue
        for curve in curves_in(animation.action, animation.action_slot):
            if not curve.mute:
                _play(tree, curve, frame)
        _forget([material])


def _play(tree: NodeTree, curve: FCurve, frame: float) -> None:
    path, _, name = curve.data_path.rpartition(".")
    try:
        socket = tree.path_resolve(path)
    except ValueError:  # The node is gone.
        return
    value = curve.evaluate(frame)
    if not isinstance(socket, NodeSocket):
        return
    if name == "default_value" and socket.type == "RGBA":
        socket.default_value[curve.array_index] = value
    elif name == "default_value" and socket.type in ("VALUE", "INT"):
        socket.default_value = int(value) if socket.type == "INT" else value


def _after_edit(block: ID) -> None:
    _forget(None)


def _after_render(material: Material) -> None:
    _forget([material])
    for area in _areas():
        area.tag_redraw()


def _forget(materials: list[Material] | None) -> None:
    scene_index.recheck(surfaces.forget(materials))
    for area in _image_editors():  # Blender sees no reason to redraw these for a material.
        area.tag_redraw()


def _areas() -> list[Area]:
    return [area for window in bpy.context.window_manager.windows for area in window.screen.areas]


def _image_editors() -> list[Area]:
    return [area for area in _areas() if area.type == "IMAGE_EDITOR"]


@persistent
def _after_undo(*_: object) -> None:
    state.after_undo()


@persistent
def _after_load(*_: object) -> None:
    state.after_load()


def _hooks() -> list[tuple[list[Callable[..., None]], Callable[..., None]]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.frame_change_post, _after_frame),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
        (handlers.load_post, _after_load),
        (listeners, _after_edit),
        (dragging.listeners, surfaces.follow),
        (state.on_render, _after_render),
    ]


def register() -> None:
    for hooks, function in _hooks():
        hooks.append(function)


def unregister() -> None:
    for hooks, function in _hooks():
        hooks.remove(function)
    rendered.stop()
    state.close()
