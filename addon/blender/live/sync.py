"""Brings everything that is derived into line with the layer nodes, which are the truth."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from bpy.types import ID, Material, NodeTree

from ...errors import ColorwayError
from ...methods import regions
from ...stack.method import Layer
from ..data import owned, rest_mesh
from ..data.changes import quietly
from ..material import migration, ramp_widgets
from ..material.colorways import Colorways
from ..material.finish_use import FinishUse, check_every_shader, finish_use
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.owners import Owner, owners, possible_owners, tree_of
from ..material.reading import Reading
from ..material.stack import Stack, has_layers
from . import material_values, places, twins, wiring
from .capacity import check_formulas
from .dragging import Drag, tell_blender
from .duplicates import separate_copies
from .layer_groups import Formulas, Surroundings, formulas, refresh
from .shared_layers import pass_on

# Why a material does not look as it should, for the panel to say. By `session_uid`.
problems: dict[int, str] = {}


def sync_all() -> None:
    sync(list(owners()))


def sync_trees(edited: set[int]) -> None:
    """At the end of a `changes.edit`."""
    changed = [k for k in possible_owners() if (tree := tree_of(k)) and tree.as_pointer() in edited]
    with twins.replacing():
        follow(changed)
    owned.sweep()


def sync(changed: Iterable[Owner]) -> None:
    """Rebuilds what is out of date, and removes the groups and images that it no longer needs.

    Edits lead here by themselves. Bakes and exports also call it, since a script may have set a
    socket or moved a vertex a moment ago, before Blender has told anyone.
    """
    rest_mesh.forget()
    follow(changed)
    owned.sweep()


def follow(
    changed: Iterable[Owner],
    with_places: bool = True,
    on_drag: Callable[[Drag], None] = tell_blender,
) -> None:
    """Does nothing, quickly, where all is in step already. Never raises for a user's mistake.

    It frees no data-block, so it is safe in a handler, where the depsgraph still lists them.
    """
    with quietly():
        pending, whole, drags = list(dict.fromkeys(changed)), list[Owner](), list[Drag]()
        for owner in pending:
            problems.pop(owner.session_uid, None)
            with _noting(owner):
                pending += [each for each in _take_up_edits(owner, drags) if each not in pending]
                whole.append(owner)
        placed = _refresh_places(whole) if with_places else []
        for owner in (rebuilt := dict.fromkeys([*whole, *placed])):
            with _noting(owner):
                _rebuild(owner)
        for drag in drags:
            tell_blender(drag._replace(materials=[k for k in drag.materials if k in rebuilt]))
            on_drag(drag._replace(materials=[k for k in drag.materials if k not in rebuilt]))


def follow_places() -> None:
    """After textures or meshes have changed, or a `follow` without places."""
    with quietly():
        known = (k for k in owners() if not any(owned.is_newer(n.tree) for n in _layers(k)))
        follow(_refresh_places(list(known)), with_places=False)


def _layers(owner: Owner) -> list[LayerNode]:
    return [] if owner.library else layer_nodes(tree_of(owner))


def _take_up_edits(owner: Owner, drags: list[Drag]) -> list[Owner]:
    """Returns the other owners that this changed."""
    if not (layers := _layers(owner)):
        return []
    for layer in layers:
        owned.check_format(layer.tree)
        migration.update(layer.tree)
    others: list[Owner] = [*separate_copies(owner)]
    for layer in (layer for layer in layers if not layer.tree.library):
        with _noting(owner):
            others += pass_on(owner, layer, drags) if isinstance(owner, Material) else []
    return others


def _refresh_places(changed: Iterable[Owner]) -> list[Owner]:
    """Returns those whose maps or faces were out of date."""
    done, placed = set[LayerNode](), list[Owner]()
    for material in (owner for owner in changed if isinstance(owner, Material)):
        for layer in _layers(material):
            if layer in done or layer.data.method != regions.METHOD.id:
                continue
            with _noting(material):
                uses = places.uses_of(material, layer)
                done.update(node for _, node in uses)
                if uses and places.refresh(uses):
                    placed += [stack.material for stack, _ in uses]
                placed += [use[0].material for use in uses if material_values.refresh(*use)]
    return placed


def _rebuild(owner: Owner) -> None:
    layers = _layers(owner)
    if owner.library or not (layers or "colorway_wiring" in owner):
        return
    stack = _stack_of(owner)
    for layer in (layer for layer in layers if not layer.tree.library):
        if not stack or layer not in stack.layers:
            with _noting(owner):
                places.clear(layer)
                refresh(layer, formulas(layer, layer.read()))
    if stack:
        _sync_stack(stack)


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
            now = layer.read()
            variants[layer] = [now, *(colorways.numbered(layer, now) if colorways else ())]
    finishes = {layer: finish_use(material, layer) for layer in variants}
    if len(variants) == len(stack.layers):
        count = max((len(each) - 1 for each in variants.values()), default=0)
        wiring.keep_wired(stack, list(variants.values()), (mode, count), finishes)
    with _noting(material):
        check_every_shader(Reading(stack), finishes.values())
    wanted = {k: _formulas(stack, k, each, finishes[k]) for k, each in variants.items()}
    check_formulas(stack, wanted.values())
    for layer, each in wanted.items():
        with _noting(material):
            if not layer.tree.library:
                refresh(layer, each)
            for variant in variants[layer]:
                variant.method.check_nodes(variant.values)


def _formulas(
    stack: Stack, layer: LayerNode, variants: list[Layer], finishes: FinishUse
) -> Formulas:
    """For every colorway on show or, if one group cannot hold them all, for the active one."""
    (now, *more), around = variants, Surroundings.of(stack, layer in stack.enabled[:1])
    around = around._replace(finishes=finishes)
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
