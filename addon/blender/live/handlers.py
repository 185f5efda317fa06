"""Notices edits that Blender does not announce to add-ons: sockets, ramps, links, paint, undo."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import bpy
from bpy.app import handlers
from bpy.types import (
    Depsgraph,
    Image,
    Light,
    Material,
    NodeTree,
    Scene,
    ShaderNodeTree,
    SpaceNodeEditor,
    World,
)

from ..data import holders, hooks, image_versions, images, owned, properties, rest_mesh
from ..data.changes import followers, is_quiet, listeners, quietly
from ..data.links import image_of, within
from ..data.screens import open_areas
from ..material import migration
from ..material.owners import Owner, owners, tree_of, users_of
from . import dragging, exact_images, part_model, sync, tables

_PAINT_PAUSE = 0.3  # Seconds. Copying a painted image at every dab would stall the brush.
_painted: set[str] = set()
_in_step: set[int] = set()  # The trees that an operator has just synced, by their `as_pointer()`.


def can_wait() -> bool:
    """Only a Blender with a window runs timers."""
    return not bpy.app.background


def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    updated = depsgraph.id_type_updated
    if depsgraph.mode != "VIEWPORT":  # A render or a bake, which runs in another thread.
        return
    painted, is_reshaped = image_versions.note(depsgraph), rest_mesh.note(depsgraph)
    if is_quiet():
        return
    owners: list[Owner] = []
    if updated("MATERIAL") or updated("NODETREE") or updated("WORLD"):
        owners = _changed_owners(depsgraph)
    elif not (updated("OBJECT") or updated("SCENE")):
        # A ramp edit may list no update at all, nor does any edit to a material that nothing uses.
        owners = _in_view()
    owners = [k for k in owners if not ((tree := tree_of(k)) and tree.as_pointer() in _in_step)]
    _note_images(painted)
    sync.follow(owners, not can_wait(), partial(dragging.take_up, can_wait=can_wait()))
    # In a window, maps wait for a pause: making them at every step of a drag would stall it.
    if is_reshaped or updated("COLLECTION") or (owners and can_wait()):
        _after_pause(_follow_places)


@contextmanager
def syncing_once() -> Iterator[None]:
    """Around an operator. Its edits sync by themselves, and Blender would report them again."""
    synced: set[int] = set()
    followers.append(note := synced.update)
    try:
        yield
    finally:
        followers.remove(note)
    if synced and bpy.context.view_layer:
        _in_step.update(synced)
        bpy.context.view_layer.update()
        _in_step.clear()


def _changed_owners(depsgraph: Depsgraph) -> list[Owner]:
    kinds = Material, World, Light, ShaderNodeTree
    if not depsgraph.updates:  # It is one that Blender does not evaluate, as behind a bake.
        return list(holders.Holders())
    blocks = [k for update in depsgraph.updates if isinstance(k := update.id.original, kinds)]
    own: list[Owner] = [k for k in blocks if not k.is_embedded_data and not owned.kind(k)]
    groups: set[NodeTree] = {k for k in blocks if isinstance(k, NodeTree)}
    return own or users_of({group for group in groups if owned.kind(group) == owned.LAYER})


def _in_view() -> list[Owner]:
    """What the user can be editing."""
    context = bpy.context
    active = context.view_layer.objects.active if context.view_layer else None
    shown = [
        space.id
        for area in open_areas()
        if area.ui_type == "ShaderNodeTree"
        and isinstance(space := area.spaces.active, SpaceNodeEditor)
    ]
    return [k for k in (active and active.active_material, *shown) if isinstance(k, Owner)]


def _note_images(changed: set[Image]) -> None:
    names = {k.name for k in changed if owned.kind(k) in (None, owned.BAKED, owned.MASK)}
    if names and any(owned.groups(owned.LAYER)):
        _painted.update(names)
        _after_pause(_follow_images)


def _after_pause(work: Callable[[], None]) -> None:
    if can_wait():
        hooks.after_pause(work, _PAINT_PAUSE)
    else:
        work()


def _follow_places() -> None:
    dragging.catch_up()
    sync.follow_places()
    if can_wait():
        owned.sweep()


def _follow_images() -> None:
    changed = {image for image in bpy.data.images if image.name in _painted}
    _painted.clear()
    exact_images.refresh(changed)
    # A bake makes many images, which seldom matter to a layer.
    if any(owned.kind(image) != owned.BAKED for image in changed) or _are_read(changed):
        sync.follow(owners())
    if can_wait():  # There, this runs inside the handler.
        owned.sweep()


def _are_read(wanted: set[Image]) -> bool:
    nodes = (node for tree in map(tree_of, owners()) if tree for node in tree.nodes)
    return any(image_of(node) in wanted for node in within(nodes))


def _after_undo(*_: object) -> None:
    image_versions.forget()
    rest_mesh.forget()
    tables.reload_all()
    sync.follow(owners())


def _after_load(*_: object) -> None:
    image_versions.forget()
    part_model.forget()
    sync.problems.clear()
    _update_formats()
    sync.sync_all()


def _update_formats(*_: object) -> None:
    migration.update_all()


def _before_frame(*_: object) -> None:
    if bpy.data.texts and not bpy.app.is_job_running("RENDER"):  # That runs in another thread.
        with quietly():
            holders.keep_animated()


def _before_save(*_: object) -> None:
    images.pack_painted_masks()
    exact_images.refresh()
    sync.sync_all()


_HOOKS = hooks.Hooks(
    (_after_update, handlers.depsgraph_update_post),
    (_after_undo, handlers.undo_post, handlers.redo_post),
    (_after_load, handlers.load_post),
    (_update_formats, handlers.blend_import_post),
    (_before_frame, handlers.frame_change_pre),
    (_before_save, handlers.save_pre),
    (sync.edited, listeners),
    (sync.sync_trees, followers),
)


def register() -> None:
    _HOOKS.add(first=True)  # Before any handler loads a reloaded image again.
    if can_wait():  # For the file that is open already, which cannot be read just now.
        bpy.app.timers.register(_update_formats)


def unregister() -> None:
    _HOOKS.remove()
    cancel_waiting()


def cancel_waiting() -> None:
    for work in (_follow_images, _follow_places, _update_formats):
        hooks.cancel(work)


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
