"""A material's stack: the chain of layer nodes that feeds its shaders, read from the node tree."""

from collections.abc import Iterable, Sequence
from itertools import chain

from bpy.types import Image, Material, Node, NodeSocket, Object, ShaderNodeTexImage

from ...errors import ColorwayError
from ...stack.method import Layer
from ..data import images
from ..data.changes import edit, quietly
from ..data.links import consumers, feed, origin, plug, unchanging, upstream, within
from ..data.saved import live_of, material_data
from .color_inputs import color_inputs, main_input, same_inputs, second_colors
from .layer_nodes import LayerNode
from .shaders import shader_tree
from .sources import ColorSource, Texture, trace
from .tracing import End, is_layer

_SPACING = 220
SECOND_COLORS = "colorway_second_colors"  # On a node: the identifiers of such inputs.


class Stack:
    """A snapshot of the links: make a new one after the tree has changed."""

    def __init__(self, material: Material) -> None:
        self.material, self.tree = material, shader_tree(material)
        with unchanging():
            self.inputs = color_inputs(material)
            self.main = main_input(material, self.inputs)
            self.layers = _chain(self.target)

    @property
    def target(self) -> NodeSocket:
        """The foremost of the inputs that take the material's color."""
        return self.main.socket

    @property
    def shader(self) -> Node:
        """The node with that input: a shader, or the group that holds one."""
        return self.target.node

    @property
    def enabled(self) -> list[LayerNode]:
        return [layer for layer in self.layers if not layer.node.mute]

    @property
    def entry(self) -> NodeSocket:
        """The input where the original color arrives."""
        return self.layers[0].input("color") if self.layers else self.target

    @property
    def outlets(self) -> list[NodeSocket]:
        """The inputs that take the result."""
        if self.layers:
            return consumers(self.layers[-1].output("color"))
        return same_inputs(self.main, self.inputs)

    @property
    def second_colors(self) -> list[NodeSocket]:
        """They are chosen with the first layer. What the user wires later is left as it is."""
        if not self.layers:
            return second_colors(self.main, self.inputs)
        marked = (
            (node, node[SECOND_COLORS].split("\n"))
            for node in self.tree.nodes
            if SECOND_COLORS in node
        )
        return [each for node, names in marked for each in node.inputs if each.identifier in names]

    @property
    def source(self) -> ColorSource:
        return self.source_at(End(self.entry))

    def source_at(self, entry: End) -> ColorSource:
        return trace(entry, bool(self.layers) and material_data(self.material).as_srgb)

    @property
    def image(self) -> Image | None:
        source = self.source
        return source.node.image if isinstance(source, Texture) else None

    def read(self) -> list[Layer]:
        return [layer.read() for layer in self.layers]

    def relink(self, layers: Sequence[LayerNode]) -> None:
        """Makes these the chain, in this order. With none, the original links are back."""
        with edit(self.tree):
            if layers and not self.layers:
                self._begin(layers[0])
            self._chain_up(layers)
            for node in () if layers else self.tree.nodes:
                node.pop(SECOND_COLORS, None)
            self.layers = list(layers)
            self._place()

    def _begin(self, first: LayerNode) -> None:
        seconds = self.second_colors
        for node in {socket.node for socket in seconds}:
            node[SECOND_COLORS] = "\n".join(k.identifier for k in seconds if k.node == node)
        image = self.image
        has_gamut = image and not (image.colorspace_settings.is_data or images.is_srgb(image))
        with quietly():
            material_data(self.material).as_srgb = first.method.reads_stored and not has_gamut

    def _chain_up(self, layers: Sequence[LayerNode]) -> None:
        entry, start = self.entry, feed(self.entry)
        inputs = [[layer.input("color")] for layer in layers] + [self.outlets]
        for layer in self.layers:
            plug(None, [layer.input("color")])
        outputs = [start, *(layer.output("color") for layer in layers)]
        for output, sockets in zip(outputs, inputs, strict=True):
            plug(output, sockets)
        if start is None and entry.type == "RGBA":  # A flat color travels with the first input.
            for socket in inputs[0]:
                if socket.type == "RGBA":
                    socket.default_value = entry.default_value[:]

    def _place(self) -> None:
        """In a row above the shader, where no node of the user's has to move."""
        ours = {layer.node for layer in self.layers}
        others = [n for n in self.tree.nodes if n not in ours and "colorway_helper" not in n]
        top = max(node.location_absolute.y for node in others) + 420
        for k, layer in enumerate(reversed(self.layers), 1):
            layer.node.location_absolute = (self.shader.location_absolute.x - k * _SPACING, top)


def _chain(target: NodeSocket) -> list[LayerNode]:
    inputs = (socket for node in upstream([target]) for socket in node.inputs)
    last = next(filter(None, map(_layer_before, chain([target], inputs))), None)
    layers: list[LayerNode] = []
    while last and last not in layers:
        layers.insert(0, last)
        last = _layer_before(last.node.inputs[0]) if last.node.inputs else None
    return layers


def _layer_before(socket: NodeSocket) -> LayerNode | None:
    """The one whose color this input takes."""
    output = origin(socket)
    is_color = output and is_layer(output.node) and output == output.node.outputs[0]
    return LayerNode(output.node) if output and is_color else None


def has_layers(material: Material) -> bool:
    """Quick, and true also of layer nodes that are not in the chain."""
    return material.node_tree is not None and any(map(is_layer, material.node_tree.nodes))


def materials_of(objects: Iterable[Object]) -> list[Material]:
    """Those in the objects' slots, each once. A baked one stands for its live material."""
    found = (slot.material for each in objects for slot in each.material_slots if slot.material)
    return list(dict.fromkeys(map(live_of, found)))


def check_images(stack: Stack) -> None:
    for node in within(upstream([stack.entry])):
        if not isinstance(node, ShaderNodeTexImage):
            continue
        if node.image is None:
            raise ColorwayError(f"Image node '{node.name}' of '{stack.material.name}' has no image")
        images.check_loaded(node.image)
