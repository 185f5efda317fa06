"""Changing stacks. Each function checks first, so that a refusal leaves everything as it was."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy

from ... import limits
from ...errors import ColorwayError
from ...files.recipes import free_id
from ...stack.method import Layer, Method
from ...stack.params import Values
from ...stack.program import compile_stack
from ..bake import samples
from ..bake.samples import seen_textures
from ..data import images, owned
from ..data.links import plug, upstream, within
from ..data.properties import quietly
from ..live import sync, wiring
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.sources import Flat
from ..material.stack import Stack


def editable_stack(material: Any) -> Stack:
    owned.check_editable(material)
    stack = Stack(material)
    for layer in stack.layers:
        owned.check_format(layer.tree)
        owned.check_editable(layer.tree)
    with quietly():
        sync.sync(sync.separate_copies(material))
    return stack


def check_images(stack: Stack) -> None:
    for node in within(upstream([stack.entry])):
        if node.type == "TEX_IMAGE" and node.image is None:
            raise ColorwayError(f"Image node '{node.name}' of '{stack.material.name}' has no image")
        if node.type == "TEX_IMAGE":
            images.check_loaded(node.image)


def check_room(stack: Stack, layers: Sequence[Layer], replacing: bool = False) -> None:
    name, kept = stack.material.name, [] if replacing else stack.layers
    if len(kept) + len(layers) > limits.LAYERS:
        raise ColorwayError(f"'{name}' would have more than {limits.LAYERS} layers, the limit")
    for layer in layers:
        layer.method.check_nodes(layer.values)
    program = compile_stack([layer.changed({"enabled": True}) for layer in layers])
    leaving = {layer.node for layer in stack.layers if layer not in kept}
    nodes = [node for node in stack.tree.nodes if node not in leaving]
    sync.check_renderable(name, nodes, len(program.tables) + len(program.images))


def add_method(
    materials: Sequence[Any], method: Method, objects: Sequence[Any] = ()
) -> list[LayerNode]:
    """A new last layer, with starting values from the textures as they show on the objects."""
    stacks = [editable_stack(material) for material in materials]
    for stack in stacks:
        check_images(stack)
    return add_layer(materials, method.layer(method.start(seen_textures(stacks, objects))))


def add_layer(
    materials: Sequence[Any], layer: Layer, position: int | None = None
) -> list[LayerNode]:
    """In several materials at once, the layers are edited as one."""
    stacks = [editable_stack(material) for material in materials]
    for stack in stacks:
        check_room(stack, [layer])
    taken = {each.data.id for stack in stacks for each in layer_nodes(stack.tree)}
    layer = replace(layer, id=free_id(layer.id or layer.method.id, taken))
    if len(materials) > 1:
        Colorways.shared_by(materials)
    share = uuid.uuid4().hex if len(materials) > 1 else ""
    layer = layer.with_pictures(lambda picture: images.BlenderPicture(images.as_image(picture)))
    made = [_insert(stack, layer, position, share) for stack in stacks]
    sync.sync(materials)
    return made


def add_loose(owner: Any, method: Method) -> LayerNode:
    """A node in a material, world, light or group, for the user to connect."""
    textures = [samples.STAND_IN]
    with suppress(ColorwayError):  # Starting values are a courtesy; the node works without.
        textures = (
            seen_textures([Stack(owner)], ()) if isinstance(owner, bpy.types.Material) else textures
        )
    tree = sync.tree_of(owner)
    id = free_id(method.id, {each.data.id for each in layer_nodes(tree)})
    node = LayerNode.create(tree, method.layer(method.start(textures), id))
    if colorways := Colorways.of(owner):
        colorways.enroll(node)
    sync.sync([owner])
    return node


def _insert(stack: Stack, layer: Layer, position: int | None, share: str) -> LayerNode:
    node = LayerNode.create(stack.tree, layer)
    node.data.share = share
    sync.settle(node)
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


def move_layer(material: Any, layer: LayerNode, steps: int) -> None:
    stack = editable_stack(material)
    order = list(stack.layers)
    place = order.index(layer)
    order.insert(max(place + steps, 0), order.pop(place))
    _relink(stack, order)
    sync.sync([material])


def remove_layer(material: Any, layer: LayerNode) -> None:
    """Also from the materials that share it."""
    editable_stack(material)
    for owner, each in [(material, layer), *sync.siblings(material, layer)]:
        remove_layers(Stack(owner), [each])


def remove_stack(material: Any) -> None:
    stack = editable_stack(material)
    remove_layers(stack, stack.layers)


def remove_layers(stack: Stack, layers: Sequence[LayerNode]) -> None:
    material = stack.material
    _relink(stack, [layer for layer in stack.layers if layer not in layers])
    for layer in layers:
        stack.tree.nodes.remove(layer.node)
    if not layer_nodes(stack.tree):
        material.property_unset("colorway")
        owned.unmark(material)
    sync.sync([material])


def set_values(owner: Any, layer: LayerNode, values: Values) -> None:
    owned.check_editable(owner)
    with quietly():
        copies = sync.separate_copies(owner)
    layer.write(values)
    sync.sync([owner, *copies])


def change_everywhere(
    owner: Any, layer: LayerNode, change: Callable[[Layer], Values], shared: bool = True
) -> None:
    """Changes the layer in every colorway and, if `shared`, in every material that shares it."""
    owned.check_editable(owner)
    if colorways := Colorways.of(owner):
        for each in (layer, *(node for _, node in sync.siblings(owner, layer) if shared)):
            for name, variant in colorways.variants(each).items():
                each.save_as(
                    colorways.entries[name].number, variant.changed(change(variant)).values
                )
    set_values(owner, layer, change(layer.read()))


def own_action(tree: Any) -> Any:
    """Removing a node removes its keyframes, which a copied material shares with the original."""
    animation = tree.animation_data
    if animation and animation.action:
        animation.action = animation.action.copy()
        return animation.action
    return None


def unwired_image(stack: Stack) -> Any:
    """An image node that is in the material but feeds nothing, while the color is flat."""
    nodes = (node for node in stack.tree.nodes if node.type == "TEX_IMAGE" and node.image)
    idle = (node for node in nodes if not any(output.is_linked for output in node.outputs))
    return next(idle, None) if isinstance(stack.source, Flat) else None


def set_up(obj: Any, image: Any = None) -> Any:
    """Gives the object a material with a shader, and wires `image` or one that lies idle in it."""
    material = obj.active_material
    owned.check_editable(material or obj.data)
    if image:
        images.check_loaded(image)
    if material is None:
        material = obj.active_material = bpy.data.materials.new(obj.name)
    wire_image(material, image)
    return material


def wire_image(material: Any, image: Any = None) -> None:
    _ensure_shader(material)
    stack = Stack(material)
    node = unwired_image(stack)
    if image and (node is None or node.image != image):
        node = stack.tree.nodes.new("ShaderNodeTexImage")
        node.image = image
        node.location_absolute = (
            stack.shader.location_absolute.x - 320,
            stack.shader.location_absolute.y,
        )
    if node:
        plug(node.outputs["Color"], [stack.entry])
        stack.tree.nodes.active = node
    sync.sync([material])


def _ensure_shader(material: Any) -> None:
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    nodes = material.node_tree.nodes
    output = material.node_tree.get_output_node("ALL") or nodes.new("ShaderNodeOutputMaterial")
    if not output.inputs["Surface"].is_linked:
        shader = nodes.new("ShaderNodeBsdfPrincipled")
        shader.location = output.location.x - 300, output.location.y
        plug(shader.outputs[0], [output.inputs["Surface"]])
