"""Keeps the previews' caches in step with the file."""

import bpy
from bpy.app import handlers
from bpy.types import ID, Area, Depsgraph, FCurve, Material, NodeSocket, NodeTree, Scene

from ..data.animation import curves_in
from ..data.changes import listeners
from ..data.hooks import Hooks
from ..data.screens import open_areas
from ..live import dragging
from ..material.stack import has_layers
from . import rendered, scene_index, surfaces
from .state import state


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
    for area in open_areas():
        area.tag_redraw()


def _forget(materials: list[Material] | None) -> None:
    scene_index.recheck(surfaces.forget(materials))
    for area in _image_editors():  # Blender sees no reason to redraw these for a material.
        area.tag_redraw()


def _image_editors() -> list[Area]:
    return [area for area in open_areas() if area.type == "IMAGE_EDITOR"]


def _after_undo(*_: object) -> None:
    state.after_undo()


def _after_load(*_: object) -> None:
    state.after_load()


_HOOKS = Hooks(
    (_after_update, handlers.depsgraph_update_post),
    (_after_frame, handlers.frame_change_post),
    (_after_undo, handlers.undo_post, handlers.redo_post),
    (_after_load, handlers.load_post),
    (_after_edit, listeners),
    (surfaces.follow, dragging.listeners),
    (_after_render, state.on_render),
)


def register() -> None:
    _HOOKS.add()


def unregister() -> None:
    _HOOKS.remove()
    rendered.stop()
    state.close()
