"""Changing stacks. Each function checks first, so that a refusal leaves everything as it was."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import bpy
from bpy.types import Material, Object

from ...errors import ColorwayError
from ...files.recipes import free_id
from ...stack.method import Layer, Method
from ...stack.params import Values
from ..bake import samples
from ..bake.samples import seen_textures
from ..data import images, owned
from ..data.changes import edit
from ..live import places, wiring
from ..live.capacity import check_change, check_room
from ..live.duplicates import separate_copies
from ..live.shared_layers import settle, shared_nodes, with_siblings
from ..material import own_values, swatch_notes
from ..material.colorways import OBJECT_PROPERTY, Colorways, write_active
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.members import TOKENS, Members
from ..material.owners import Owner, tree_of
from ..material.stack import Stack, check_images, has_layers, materials_of
from . import finding


def editable_stack(material: Material) -> Stack:
    owned.check_editable(material)
    stack = Stack(material)
    for layer in stack.layers:
        owned.check_format(layer.tree)
    separate_copies(material)
    return stack


def add_method(
    materials: Sequence[Material], method: Method, objects: Sequence[Object] = ()
) -> list[LayerNode]:
    """A new last layer, with starting values from the textures as they show on the objects."""
    stacks = [editable_stack(material) for material in materials]
    for stack in stacks:
        check_images(stack)
    if "swaps" not in method.params:
        return add_layer(materials, method.layer(method.start(seen_textures(stacks, objects))))
    colors = finding.shown_colors(stacks, [len(stack.layers) for stack in stacks], objects)
    added = add_layer(materials, method.layer(method.start(colors)))
    for node in added:
        swatch_notes.note_found(node.tree, node.swatches)
    return added


@edit()
def add_layer(
    materials: Sequence[Material],
    layer: Layer,
    position: int | None = None,
    members: Members | None = None,
) -> list[LayerNode]:
    """In several materials at once, the layers are edited as one.

    Without `members`, its clicks are points in the world, on any mesh with the materials.
    """
    stacks = [editable_stack(material) for material in materials]
    for stack in stacks:
        check_room(stack, [layer])
    layer = layer.without_derived()
    if members is None:
        (layer,), members = finding.placed_on_model([layer], stacks)
    taken = {each.data.id for stack in stacks for each in layer_nodes(stack.tree)}
    layer = replace(layer, id=free_id(layer.id or layer.method.id, taken))
    if len(materials) > 1:
        Colorways.shared_by(materials)
    share = uuid.uuid4().hex if len(materials) > 1 else ""
    layer = layer.with_pictures(lambda picture: images.BlenderPicture(images.as_image(picture)))
    added: list[LayerNode] = []
    for stack in stacks:
        node = LayerNode.create(stack.tree, layer, added[0] if added else None)
        added.append(_insert(stack, node, position, share))
    if members:
        members.save(added)
    return added


@edit()
def add_loose(owner: Owner, method: Method) -> LayerNode:
    """A node in a material, world, light or group, for the user to connect."""
    textures = [samples.STAND_IN]
    with suppress(ColorwayError):  # Starting values are a courtesy; the node works without.
        textures = seen_textures([Stack(owner)], ()) if isinstance(owner, Material) else textures
    tree = tree_of(owner)
    assert tree
    id = free_id(method.id, {each.data.id for each in layer_nodes(tree)})
    node = LayerNode.create(tree, method.layer(method.start(textures), id))
    if colorways := Colorways.of(owner):
        colorways.enroll(node)
    return node


def _insert(stack: Stack, node: LayerNode, position: int | None, share: str) -> LayerNode:
    node.data.share = share
    settle(node)
    if colorways := Colorways.of(stack.material):
        colorways.enroll(node)
    order = list(stack.layers)
    order.insert(len(order) if position is None else position, node)
    _relink(stack, order)
    select(stack, node)
    return node


def _relink(stack: Stack, order: Sequence[LayerNode]) -> None:
    wiring.unwire(stack)
    stack.relink(order)


def select(stack: Stack, layer: LayerNode) -> None:
    stack.material["colorway_selected"] = layer.data.id


def selected(stack: Stack) -> LayerNode | None:
    """The layer whose settings the panel shows."""
    id = stack.material.get("colorway_selected")
    return next(
        (k for k in stack.layers if k.data.id == id), stack.layers[-1] if stack.layers else None
    )


@edit()
def move_layer(material: Material, layer: LayerNode, steps: int) -> None:
    stack = editable_stack(material)
    order = list(stack.layers)
    place = order.index(layer)
    order.insert(max(place + steps, 0), order.pop(place))
    _relink(stack, order)


@edit()
def remove_layer(material: Material, layer: LayerNode) -> None:
    """Also from the materials that share it."""
    editable_stack(material)
    for owner, each in with_siblings(material, layer):
        remove_layers(Stack(owner), [each])


def remove_stack(material: Material) -> None:
    stack = editable_stack(material)
    remove_layers(stack, stack.layers)


@edit()
def remove_stacks(materials: Sequence[Material]) -> None:
    """With their colorways, and the objects' numbers for those."""
    stacks = [editable_stack(material) for material in materials]
    lists = set(filter(None, map(Colorways.of, materials)))
    objects = {obj for colorways in lists for obj in colorways.objects() if not obj.library}
    for stack in stacks:
        remove_layers(stack, stack.layers)
    for obj in objects:
        if not any(map(Colorways.of, materials_of([obj]))):
            obj.pop(OBJECT_PROPERTY, None)


@edit()
def remove_layers(stack: Stack, layers: Sequence[LayerNode]) -> None:
    material = stack.material
    for layer in layers:
        places.take_off_meshes(stack, layer)
    _relink(stack, [layer for layer in stack.layers if layer not in layers])
    for layer in layers:
        stack.tree.nodes.remove(layer.node)
    if not layer_nodes(stack.tree):
        material.property_unset("colorway")
        owned.unmark(material)
        for obj in bpy.data.objects:
            worn = materials_of([obj]) if TOKENS in obj and not obj.library else []
            if material in worn and not any(map(has_layers, worn)):
                del obj[TOKENS]


@edit()
def set_values(owner: Owner, layer: LayerNode, values: Values) -> None:
    owned.check_editable(owner)
    check_change(owner, layer, values)
    separate_copies(owner)
    write_active(owner, layer, values)


def change_everywhere(
    owner: Owner, layer: LayerNode, change: Callable[[Layer], Values], shared: bool = True
) -> None:
    """Changes the layer in every colorway and, if `shared`, in every material that shares it."""
    change_each(owner, layer, lambda number, old: change(old), shared)


@edit()
def change_each(
    owner: Owner, layer: LayerNode, change: Callable[[int, Layer], Values], shared: bool = True
) -> None:
    """Like `change_everywhere`. `change` also gets the colorway's number, or 0 if there is none."""
    owned.check_editable(owner)
    separate_copies(owner)
    colorways = Colorways.of(owner)
    if colorways:
        for each in shared_nodes(owner, layer) if shared else [layer]:
            for name, old in colorways.own_variants(each).items():
                number = colorways.number(name)
                each.save_as(number, old.changed(change(number, old)).values)
    current = colorways.data.current if colorways else 0
    write_active(owner, layer, change(current, own_values.read(layer)))
