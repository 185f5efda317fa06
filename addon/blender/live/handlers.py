"""Notices edits that Blender does not announce to add-ons: sockets, ramps, links, paint, undo."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Image

from ..data import image_versions, images, owned, properties
from ..data.changes import followers, is_quiet, listeners
from ..material.owners import owners, users_of
from . import exact_images, sync, tables

_PAINT_PAUSE = 0.3  # Seconds. Copying a painted image at every dab would stall the brush.
_painted: set[str] = set()


@persistent  # type: ignore[untyped-decorator]
def _after_update(scene: Any, depsgraph: Any) -> None:
    updated = depsgraph.id_type_updated
    if depsgraph.mode != "VIEWPORT":  # A render or a bake, which runs in another thread.
        return
    painted = image_versions.note(depsgraph)
    if is_quiet():
        return
    owners = []
    if updated("MATERIAL") or updated("NODETREE") or updated("WORLD"):
        owners = _changed_owners(depsgraph)
    elif not (updated("OBJECT") or updated("SCENE")):
        # A ramp edit may list no update at all, nor does any edit to a material that nothing uses.
        owners = _in_view()
    _note_images(painted)
    sync.follow(owners)


def _changed_owners(depsgraph: Any) -> list[Any]:
    kinds = bpy.types.Material, bpy.types.World, bpy.types.Light, bpy.types.ShaderNodeTree
    blocks: list[Any] = [
        update.id.original for update in depsgraph.updates if isinstance(update.id, kinds)
    ]
    own = [block for block in blocks if not block.is_embedded_data and not owned.kind(block)]
    return own or users_of({block for block in blocks if owned.kind(block) == owned.LAYER})


def _in_view() -> list[Any]:
    """What the user can be editing."""
    context: Any = bpy.context
    active = context.view_layer and context.view_layer.objects.active
    shown = [
        area.spaces.active.id
        for window in context.window_manager.windows
        for area in window.screen.areas
        if area.ui_type == "ShaderNodeTree"
    ]
    return [owner for owner in (active and active.active_material, *shown) if owner]


def _note_images(changed: set[Image]) -> None:
    names = {k.name for k in changed if owned.kind(k) in (None, owned.BAKED, owned.MASK)}
    if names and any(owned.groups(owned.LAYER)):
        _painted.update(names)
        if bpy.app.background:
            _follow_images()
            return
        if bpy.app.timers.is_registered(_follow_images):
            bpy.app.timers.unregister(_follow_images)
        bpy.app.timers.register(_follow_images, first_interval=_PAINT_PAUSE)


def _follow_images() -> None:
    changed = {image for image in bpy.data.images if image.name in _painted}
    _painted.clear()
    exact_images.refresh(changed)
    sync.follow(owners())
    if not bpy.app.background:  # There, this runs inside the handler.
        owned.sweep()


@persistent  # type: ignore[untyped-decorator]
def _after_undo(*_: Any) -> None:
    image_versions.forget()
    tables.reload_all()
    sync.follow(owners())


@persistent  # type: ignore[untyped-decorator]
def _after_load(*_: Any) -> None:
    image_versions.forget()
    sync.problems.clear()
    sync.sync_all()


@persistent  # type: ignore[untyped-decorator]
def _before_save(*_: Any) -> None:
    images.pack_painted_masks()
    exact_images.refresh()
    sync.sync_all()


def _hooks() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
        (handlers.load_post, _after_load),
        (handlers.save_pre, _before_save),
        (listeners, sync.edited),
        (followers, sync.sync_trees),
    ]


def register() -> None:
    for hooks, function in _hooks():
        hooks.insert(0, function)  # Before any handler loads a reloaded image again.


def unregister() -> None:
    for hooks, function in _hooks():
        hooks.remove(function)
    if bpy.app.timers.is_registered(_follow_images):
        bpy.app.timers.unregister(_follow_images)


@contextmanager
def available() -> Iterator[None]:
    """Stacks without the panels, for commands. Blender 4.5 crashes at exit if these stay."""
    if properties.is_registered():
        yield
        return
    properties.register()
    followers.append(sync.sync_trees)
    try:
        yield
    finally:
        followers.remove(sync.sync_trees)
        properties.unregister()
