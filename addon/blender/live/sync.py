"""Brings everything that is derived into line with the layer nodes, which are the truth."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from ... import limits
from ...errors import ColorwayError
from ...files.recipes import free_id
from ...stack.method import Layer
from ..data import owned
from ..data.links import within
from ..data.properties import quietly
from ..material import ramp_widgets
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.stack import Stack, has_layers
from . import wiring
from .layer_groups import Surroundings, refresh

# Why a material does not look as it should, for the panel to say. By `session_uid`.
problems: dict[int, str] = {}


def owners() -> Iterator[Any]:
    """Every material, world, light and user's node group that holds a layer."""
    data = bpy.data
    for owner in (*data.materials, *data.worlds, *data.lights, *data.node_groups):
        if not owner.library and not owned.kind(owner) and layer_nodes(tree_of(owner)):
            yield owner


def tree_of(owner: Any) -> Any:
    return getattr(owner, "node_tree", owner)


def sync_all() -> None:
    sync(list(owners()))


def sync(changed: Iterable[Any]) -> None:
    """`follow`, and then removes what that has left unused."""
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
        others += _pass_on(owner, layer) if is_material else []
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


def check_renderable(name: str, nodes: Any, more_images: int = 0) -> None:
    used = {(n.image, n.interpolation) for n in within(nodes) if n.type == "TEX_IMAGE"}
    if len(used) + more_images > limits.EEVEE_IMAGES:
        raise ColorwayError(
            f"'{name}' needs {len(used) + more_images} textures for this and EEVEE allows "
            f"{limits.EEVEE_IMAGES}; remove a layer, or bake first"
        )


def separate_copies(owner: Any) -> list[Any]:
    """Gives each duplicate of a material or node its own groups. Returns the owners it changed."""
    changed = []
    for tree in {layer.tree for layer in layer_nodes(tree_of(owner))}:
        if tree.users - tree.use_fake_user < 2 or tree.library:
            continue
        # The oldest owner is the original.
        holders = sorted(owners(), key=lambda each: each.session_uid)
        uses = [(h, k) for h in holders for k in layer_nodes(tree_of(h)) if k.tree == tree]
        for holder, layer in uses[1:]:
            _make_own(holder, layer)
            _leave_record(holder, uses[0][0])
            changed.append(holder)
    return changed


def _make_own(holder: Any, layer: LayerNode) -> None:
    taken = {each.data.id for each in layer_nodes(tree_of(holder)) if each != layer}
    layer.node.node_tree = layer.tree.copy()
    layer.data.tables.clear()
    layer.data.id, layer.data.share = free_id(layer.data.id, taken), ""
    layer.tree["colorway_signature"] = ""


def _leave_record(copy: Any, original: Any) -> None:
    if copy != original and all(isinstance(m, bpy.types.Material) for m in (copy, original)):
        record = copy.colorway.record
        if record and record == original.colorway.record:
            copy.colorway.record = record.copy()


def siblings(material: Any, layer: LayerNode) -> list[tuple[Any, LayerNode]]:
    """The layers in other materials that are edited as one with this."""
    colorways = Colorways.of(material)
    if not colorways or not layer.data.share:
        return []
    return [
        (other, each)
        for other in colorways.materials
        for each in layer_nodes(other.node_tree)
        if each.data.share == layer.data.share and each.tree != layer.tree
    ]


def _shared_values(layer: Layer) -> dict[str, Any]:
    # A limit belongs to one material's UV layout.
    return {name: value for name, value in layer.values.items() if name != "limit"}


def _stamp(layer: LayerNode) -> str:
    values = _shared_values(layer.read().with_pictures(lambda picture: picture.name))
    return f"{zlib.crc32(repr(values).encode()):x}"


def settle(layer: LayerNode) -> None:
    """Notes that the layer's values are no edit to pass on."""
    layer.tree["colorway_passed_on"] = _stamp(layer)


def _pass_on(material: Any, layer: LayerNode) -> list[Any]:
    # The stamp is saved with the layer, so the edited one is known after an undo as well.
    if not layer.data.share or layer.tree.get("colorway_passed_on") == _stamp(layer):
        return []
    values, others = _shared_values(layer.read()), siblings(material, layer)
    for _, sibling in others:
        sibling.write(values)
        settle(sibling)
    settle(layer)
    return [other for other, _ in others]


def edited(block: Any) -> None:
    """After a change to one of our properties."""
    if owned.kind(block) == owned.RECORD:
        colorways = Colorways(block)
        colorways.follow_edits()
        follow(colorways.materials)
    elif isinstance(block, bpy.types.Material):
        follow([block] if has_layers(block) else [])
    elif owned.kind(block) == owned.LAYER:
        # The depsgraph handler does the rest, once some scene shows the layer.
        with quietly():
            ramp_widgets.follow_active(block)


def users_of(trees: set[Any]) -> list[Any]:
    return [o for o in owners() if any(k.tree in trees for k in layer_nodes(tree_of(o)))]
