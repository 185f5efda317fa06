"""Brings everything that is derived into line with the layer nodes, which are the truth."""

from collections.abc import Iterable
from typing import Any

import bpy

from ...errors import ColorwayError
from ..data import owned
from ..data.changes import quietly
from ..material import ramp_widgets
from ..material.colorways import Colorways
from ..material.layer_nodes import layer_nodes
from ..material.owners import owners, possible_owners, tree_of
from ..material.stack import Stack, has_layers
from . import wiring
from .capacity import check_renderable
from .duplicates import separate_copies
from .layer_groups import Surroundings, refresh
from .shared_layers import pass_on

# Why a material does not look as it should, for the panel to say. By `session_uid`.
problems: dict[int, str] = {}


def sync_all() -> None:
    sync(list(owners()))


def sync_trees(edited: set[int]) -> None:
    """At the end of a `changes.edit`."""
    sync([k for k in possible_owners() if (tree := tree_of(k)) and tree.as_pointer() in edited])


def sync(changed: Iterable[Any]) -> None:
    """Rebuilds what is out of date, and removes the groups and images that it no longer needs.

    Edits lead here by themselves. Bakes and exports also call it, since a script may have set a
    socket a moment ago, before Blender has told anyone.
    """
    follow(changed)
    owned.sweep()


def follow(changed: Iterable[Any]) -> None:
    """Does nothing, quickly, where all is in step already. Never raises for a user's mistake.

    It frees no data-block, so it is safe in a handler, where the depsgraph still lists them.
    """
    with quietly():
        pending = list(dict.fromkeys(changed))
        for owner in pending:
            problems.pop(owner.session_uid, None)
            try:
                pending += [each for each in _sync(owner) if each not in pending]
            except ColorwayError as error:
                problems[owner.session_uid] = str(error)


def _sync(owner: Any) -> list[Any]:
    """Returns the other owners that this changed."""
    layers = layer_nodes(tree_of(owner))
    is_material = isinstance(owner, bpy.types.Material)
    if owner.library or not (layers or "colorway_wiring" in owner):
        return []
    for layer in layers:
        owned.check_format(layer.tree)
    others = separate_copies(owner)
    layers = [layer for layer in layers if not layer.tree.library]
    stack = _stack_of(owner) if is_material else None
    for layer in layers:
        others += pass_on(owner, layer) if is_material else []
        if not stack or layer not in stack.layers:
            refresh(layer, layer.read())
    if stack:
        _sync_stack(stack)
    return others


def _stack_of(material: Any) -> Stack | None:
    try:
        return Stack(material)
    except ColorwayError:  # Its layers still work as loose nodes.
        return None


def _sync_stack(stack: Stack) -> None:
    colorways = Colorways.of(stack.material)
    if colorways:
        owned.check_format(colorways.record)
    mode = colorways.data.per_object if colorways and colorways.entries else "off"
    numbered = [colorways.numbered(k) if colorways and mode != "off" else [] for k in stack.layers]
    variants = [[layer.read(), *more] for layer, more in zip(stack.layers, numbered, strict=True)]
    wiring.keep_wired(stack, variants, (mode, len(numbered[0]) if numbered else 0))
    image, first = stack.image, stack.enabled[:1]
    for layer, (now, *more) in zip(stack.layers, variants, strict=True):
        if layer.tree.library:
            continue
        try:
            refresh(layer, now, Surroundings(image, layer in first, more))
        except ColorwayError as error:
            refresh(layer, now, Surroundings(image, layer in first))
            problems[stack.material.session_uid] = str(error)
        if layer.node.mute and any(variant.enabled for variant in more):
            problems[stack.material.session_uid] = (
                f"'{layer.label}' is off for all objects; set its Strength to 0 instead"
            )
    for variant in (variant for each in variants for variant in each):
        variant.method.check_nodes(variant.values)
    check_renderable(stack.material.name, stack.tree.nodes)


def edited(block: Any) -> None:
    """After a change to one of our properties."""
    if owned.kind(block) == owned.RECORD:
        colorways = Colorways(block)
        with quietly():
            colorways.follow_edits()
        follow(colorways.materials)
    elif isinstance(block, bpy.types.Material):
        follow([block] if has_layers(block) else [])
    elif owned.kind(block) == owned.LAYER:
        # The depsgraph handler does the rest, once some scene shows the layer.
        with quietly():
            ramp_widgets.follow_active(block)
