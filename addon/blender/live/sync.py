"""Brings everything that is derived into line with the layer nodes, which are the truth."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bpy.types import ID, Material, NodeTree

from ...errors import ColorwayError
from ...stack.method import Layer
from ..data import owned
from ..data.changes import quietly
from ..material import ramp_widgets
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.owners import Owner, owners, possible_owners, tree_of
from ..material.stack import Stack, has_layers
from . import wiring
from .capacity import check_formulas
from .duplicates import separate_copies
from .layer_groups import Formulas, Surroundings, formulas, refresh
from .shared_layers import pass_on

# Why a material does not look as it should, for the panel to say. By `session_uid`.
problems: dict[int, str] = {}


def sync_all() -> None:
    sync(list(owners()))


def sync_trees(edited: set[int]) -> None:
    """At the end of a `changes.edit`."""
    sync([k for k in possible_owners() if (tree := tree_of(k)) and tree.as_pointer() in edited])


def sync(changed: Iterable[Owner]) -> None:
    """Rebuilds what is out of date, and removes the groups and images that it no longer needs.

    Edits lead here by themselves. Bakes and exports also call it, since a script may have set a
    socket a moment ago, before Blender has told anyone.
    """
    follow(changed)
    owned.sweep()


def follow(changed: Iterable[Owner]) -> None:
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


def _sync(owner: Owner) -> list[Owner]:
    """Returns the other owners that this changed."""
    layers = layer_nodes(tree_of(owner))
    if owner.library or not (layers or "colorway_wiring" in owner):
        return []
    for layer in layers:
        owned.check_format(layer.tree)
    others: list[Owner] = [*separate_copies(owner)]
    stack = _stack_of(owner)
    for layer in (layer for layer in layers if not layer.tree.library):
        with _noting(owner):
            others += pass_on(owner, layer) if isinstance(owner, Material) else []
            if not stack or layer not in stack.layers:
                refresh(layer, formulas(layer, layer.read()))
    if stack:
        with _noting(owner):
            _sync_stack(stack)
    return others


@contextmanager
def _noting(owner: Owner) -> Iterator[None]:
    """What is wrong with one layer must not keep the others from working."""
    try:
        yield
    except ColorwayError as error:
        problems.setdefault(owner.session_uid, str(error))


def _stack_of(owner: Owner) -> Stack | None:
    try:
        return Stack(owner) if isinstance(owner, Material) else None
    except ColorwayError:  # Its layers still work as loose nodes.
        return None


def _sync_stack(stack: Stack) -> None:
    material, colorways = stack.material, Colorways.of(stack.material)
    if colorways:
        owned.check_format(colorways.record)
    mode = colorways.data.per_object if colorways and colorways.entries else "off"
    variants: dict[LayerNode, list[Layer]] = {}
    for layer in stack.layers:
        with _noting(material):
            more = colorways.numbered(layer) if colorways and mode != "off" else []
            variants[layer] = [layer.read(), *more]
    if len(variants) == len(stack.layers):
        count = max((len(each) - 1 for each in variants.values()), default=0)
        wiring.keep_wired(stack, list(variants.values()), (mode, count))
    wanted = {layer: _formulas(stack, layer, each) for layer, each in variants.items()}
    check_formulas(stack, wanted.values())
    for layer, each in wanted.items():
        with _noting(material):
            if not layer.tree.library:
                refresh(layer, each)
            for variant in variants[layer]:
                variant.method.check_nodes(variant.values)


def _formulas(stack: Stack, layer: LayerNode, variants: list[Layer]) -> Formulas:
    """For every colorway on show or, if one group cannot hold them all, for the active one."""
    (now, *more), around = variants, Surroundings(stack.image, layer in stack.enabled[:1])
    if layer.node.mute and any(variant.enabled for variant in more):
        problems[stack.material.session_uid] = (
            f"'{layer.label}' is off for all objects; set its Strength to 0 instead"
        )
    with _noting(stack.material):
        return formulas(layer, now, around._replace(colorways=more))
    return formulas(layer, now, around)


def edited(block: ID) -> None:
    """After a change to one of our properties."""
    if isinstance(block, NodeTree) and owned.kind(block) == owned.RECORD:
        colorways = Colorways(block)
        with quietly():
            colorways.follow_edits()
        follow(colorways.materials)
    elif isinstance(block, Material):
        follow([block] if has_layers(block) else [])
    elif isinstance(block, NodeTree) and owned.kind(block) == owned.LAYER:
        # The depsgraph handler does the rest, once some scene shows the layer.
        with quietly():
            ramp_widgets.follow_active(block)
