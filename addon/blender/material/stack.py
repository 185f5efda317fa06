"""A material's stack: the chain of layer nodes that feeds its shader, read from the node tree."""

from collections.abc import Sequence
from typing import Any

from ...errors import ColorwayError
from ...stack.method import Layer
from ..data import images
from ..data.changes import edit
from ..data.links import consumers, feed, origin, plug, upstream, within
from . import sources
from .layer_nodes import LayerNode, is_layer
from .sources import ColorSource, Texture

_SPACING = 220


class Stack:
    """A snapshot of the links: make a new one after the tree has changed."""

    def __init__(self, material: Any) -> None:
        self.material = material
        self.tree = material.node_tree
        self.target = sources.color_input(material)
        self.layers = _chain(self.target)

    @property
    def shader(self) -> Any:
        return self.target.node

    @property
    def enabled(self) -> list[LayerNode]:
        return [layer for layer in self.layers if not layer.node.mute]

    @property
    def entry(self) -> Any:
        """The input where the original color arrives."""
        return self.layers[0].input("color") if self.layers else self.target

    @property
    def outlets(self) -> list[Any]:
        """The inputs that take the result."""
        return consumers(self.layers[-1].output("color")) if self.layers else [self.target]

    @property
    def source(self) -> ColorSource:
        return sources.trace(self.entry)

    @property
    def image(self) -> Any:
        source = self.source
        return source.node.image if isinstance(source, Texture) else None

    def read(self) -> list[Layer]:
        return [layer.read() for layer in self.layers]

    def relink(self, layers: Sequence[LayerNode]) -> None:
        """Makes these the chain, in this order. With none, the original link is back."""
        with edit(self.tree):
            self._relink(layers)

    def _relink(self, layers: Sequence[LayerNode]) -> None:
        start, outlets, entry = feed(self.entry), self.outlets, self.entry
        inputs = [[layer.input("color")] for layer in layers] + [outlets]
        for layer in self.layers:
            plug(None, [layer.input("color")])
        for output, sockets in zip(
            [start, *(k.output("color") for k in layers)], inputs, strict=True
        ):
            plug(output, sockets)
        if start is None and entry.type == "RGBA":  # A flat color travels with the first input.
            for socket in inputs[0]:
                if socket.type == "RGBA":
                    socket.default_value = entry.default_value[:]
        self.layers = list(layers)
        self._place()

    def _place(self) -> None:
        """In a row above the shader, where no node of the user's has to move."""
        ours = {layer.node for layer in self.layers}
        others = [n for n in self.tree.nodes if n not in ours and "colorway_helper" not in n]
        top = max(node.location_absolute.y for node in others) + 420
        for k, layer in enumerate(reversed(self.layers), 1):
            layer.node.location_absolute = (self.shader.location_absolute.x - k * _SPACING, top)


def _chain(target: Any) -> list[LayerNode]:
    node = next((node for node in upstream([target]) if is_layer(node)), None)
    chain: list[LayerNode] = []
    while node and is_layer(node) and LayerNode(node) not in chain:
        chain.insert(0, LayerNode(node))
        output = origin(node.inputs[0]) if node.inputs else None
        node = output.node if output and output == output.node.outputs[0] else None
    return chain


def has_layers(material: Any) -> bool:
    """Quick, and true also of layer nodes that are not in the chain."""
    return bool(material.node_tree) and any(map(is_layer, material.node_tree.nodes))


def materials_of(objects: Sequence[Any]) -> list[Any]:
    """Those in the objects' slots, each once. A baked one stands for its live material."""
    found = (slot.material for each in objects for slot in each.material_slots if slot.material)
    return list(dict.fromkeys(material.colorway.live or material for material in found))


def check_images(stack: Stack) -> None:
    for node in within(upstream([stack.entry])):
        if node.type == "TEX_IMAGE" and node.image is None:
            raise ColorwayError(f"Image node '{node.name}' of '{stack.material.name}' has no image")
        if node.type == "TEX_IMAGE":
            images.check_loaded(node.image)
