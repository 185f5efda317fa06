"""The links around a stack that follow from its layers: other channels, UVs, attributes.

Only the color chain is the user's to arrange. All that is here is derived: `unwire` takes it out,
leaving the material's own links as they were, and `keep_wired` puts it back.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

from bpy.types import (
    Node,
    NodeSocket,
    ShaderNodeAttribute,
    ShaderNodeGroup,
    ShaderNodeMath,
    ShaderNodeObjectInfo,
    ShaderNodeRGB,
    ShaderNodeValue,
)

from ...stack.method import Layer
from ...stack.needs import reads_alpha
from ..data.animation import drive, is_animated
from ..data.links import consumers, feed, new_node, plug, upstream
from ..material.channels import Channel, original_input
from ..material.colorways import OBJECT_PROPERTY
from ..material.finish_use import FinishUse, finishes_in
from ..material.layer_nodes import THREADED, LayerNode, layer_nodes
from ..material.layer_sockets import ORIGINAL
from ..material.reading import Reading
from ..material.shaders import is_zero
from ..material.sources import Texture
from ..material.stack import Stack
from ..material.tracing import constant, is_adapter, is_layer
from . import adapters

N = TypeVar("N", bound=Node)
Variants = Sequence[Sequence[Layer]]  # Each layer in every colorway on show.
Finishes = Mapping[LayerNode, FinishUse]


def channel_outlets(stack: Stack, channel: str) -> list[NodeSocket]:
    layers = (layer for layer in stack.layers if channel in layer.channels)
    sockets = (socket for layer in layers for socket in consumers(layer.output(channel)))
    return [socket for socket in sockets if not is_layer(socket.node)]


def keep_wired(
    stack: Stack, variants: Variants, per_object: tuple[str, int], finishes: Finishes
) -> None:
    """Relinks only if something changed."""
    now = partial(_Wiring, stack, variants, per_object, finishes)
    if stack.material.get("colorway_wiring") != now().key():
        unwire(stack)
        now().wire()
        stack.material["colorway_wiring"] = now().key()


def wire_for(stack: Stack, layers: Sequence[Layer]) -> None:
    """Wires a copy of a material as it would be with these values, whichever colorway it held."""
    unwire(stack)
    for node, layer in zip(stack.layers, layers, strict=True):
        node.node.mute = not layer.enabled
    finishes = {node: finishes_in([k]) for node, k in zip(stack.layers, layers, strict=True)}
    _Wiring(stack, [[layer] for layer in layers], ("off", 0), finishes).wire()


def _name(socket: NodeSocket | None) -> str:
    return f"{socket.node.name}/{socket.identifier}" if socket else ""


class _Wiring:
    def __init__(
        self, stack: Stack, variants: Variants, per_object: tuple[str, int], finishes: Finishes
    ) -> None:
        self.stack, self.reading, self.per_object = stack, Reading(stack), per_object
        on = [(n, v) for n, v in zip(stack.layers, variants, strict=True) if not n.node.mute]
        self.layers = [node for node, _ in on]
        self.values = [first for _, (first, *_) in on]
        self.feeds = [layer.method.feeds(layer.values) for layer in self.values]
        self.changes_alpha = any(layer.changes_alpha for _, each in on for layer in each)
        self.reads_alpha = any(map(reads_alpha, self.values))
        self.closest = bool(on) and self.values[0].method.reads_codes
        self.channels = list(self.reading.channels.values()) if on else []
        self.finishes = self._finishes(finishes) if any(map(finishes.get, self.layers)) else []

    def _finishes(self, uses: Finishes) -> list[tuple[Channel, list[LayerNode]]]:
        """Each channel of the finish that can change, and the layers that set it."""
        found = []
        for name, channel in self.reading.finishes.items():
            asked = {n: [k for (_, c), k in uses[n].items() if c == name] for n in self.layers}
            layers = [layer for layer in self.layers if asked[layer]]
            # A link would make EEVEE work out a coat that is 0 everywhere.
            if layers and (any(map(any, asked.values())) or not is_zero(channel.entry)):
                found.append((channel, layers))
        return found

    def _finish_key(self, channel: Channel, layers: Sequence[LayerNode]) -> object:
        entry, outlets = channel.entry, [_name(each) for each in channel.outlets]
        original = layers[1:] and (_name(feed(entry.socket)), constant(entry))
        nodes = [layer.node.name for layer in layers]
        return _name(entry.socket), outlets, is_animated(channel.outlets[0]), nodes, original

    def key(self) -> str:
        sources = (self.reading.source(channel.name) for channel in self.channels)
        helpers = (node for node in self.stack.tree.nodes if "colorway_helper" in node)
        uses_alpha = self.changes_alpha or self.reads_alpha
        return repr(
            (
                [layer.node.name for layer in self.layers],
                [self._sampling(each) for each in sources if isinstance(each, Texture)],
                [any(output.is_linked for output in node.outputs) for node in helpers],
                [(k.name, [_name(each) for each in k.outlets]) for k in self.channels[1:]],
                [is_animated(channel.outlets[0]) for channel in self.channels[1:]],
                bool(self.stack.layers) and is_animated(self.stack.target),
                uses_alpha and _name(self.reading.alpha_input),
                (self.feeds, self.changes_alpha, self.reads_alpha, self.closest, self.per_object),
                *(self._finish_key(*each) for each in self.finishes),
            )
        )

    @staticmethod
    def _sampling(texture: Texture) -> object:
        node, image = texture.node, adapters.exact_image(texture)
        settings = node.interpolation, node.extension, node.projection, node.projection_blend
        names = [each.name for each in (node, node.image, image) if each]
        return names, settings, _name(feed(node.inputs["Vector"]))

    def wire(self) -> None:
        stack = self.stack
        if stack.layers and not stack.entry.is_linked:
            plug(self._keyframed(stack.target, stack.layers[0]), [stack.entry])
        if not self.layers:
            return
        if self.changes_alpha or self.reads_alpha:
            self._wire_alpha()
        for channel in self.channels[1:]:
            self._thread(channel.name, channel.entry.socket, channel.outlets)
        for channel, layers in self.finishes:
            if layers[1:]:
                self._thread(ORIGINAL + channel.name, channel.entry.socket, [], layers=layers)
            self._thread(channel.name, channel.entry.socket, channel.outlets, layers=layers)
            layers[0].input(channel.name).hide = False  # The material's own value is now here.
        wired = Reading(stack)
        for name in wired.channels:
            texture, closest = wired.source(name), self.closest and name == "color"
            if isinstance(texture, Texture) and adapters.is_needed(texture, closest):
                adapters.connect(self._helper(ShaderNodeGroup, texture.node), texture, closest)
        for layer, feeds in zip(self.layers, self.feeds, strict=True):
            self._wire_scene(layer, feeds)

    def _keyframed(self, socket: NodeSocket, layer: LayerNode) -> NodeSocket | None:
        """An output that goes on playing the keyframes of an input that a layer now feeds."""
        if not is_animated(socket):
            return None
        kind = ShaderNodeValue if socket.type == "VALUE" else ShaderNodeRGB
        output = self._helper(kind, layer.node).outputs[0]
        output.default_value = socket.default_value
        drive(output, socket, self.stack.material)
        return output

    def _thread(
        self,
        channel: str,
        entry: NodeSocket | None,
        outlets: Sequence[NodeSocket],
        start: NodeSocket | None = None,
        layers: Sequence[LayerNode] = (),
    ) -> None:
        """Leads `start`, or else what `entry` gets, through these layers or all to the outlets."""
        layers = layers or self.layers
        for layer in layers:
            layer.add_channel(channel)
        first = layers[0]
        first.input(channel).default_value = entry.default_value if entry else 1.0
        start = start or (entry and (feed(entry) or self._keyframed(entry, first)))
        for layer in layers:
            plug(start, [layer.input(channel)])
            start = layer.output(channel)
            layer.node[THREADED] = " ".join([*layer.threaded, channel])
        plug(start, outlets)

    def _wire_alpha(self) -> None:
        reading, socket, texture = self.reading, self.reading.alpha_input, self.reading.texture()
        own = texture.node.outputs["Alpha"] if texture else None
        start, outlets = None, [socket] if socket else []
        if own and reading.hides_by_own_alpha and own.is_linked:
            # Ahead of whatever the material does with its image's alpha, such as a cutoff.
            start, outlets = own, self._opacity_users(own)
        elif own and not reading.is_see_through and not reading.keeps_data_in_alpha(self.values):
            start = own
            self.layers[0].node["colorway_borrows_alpha"] = True
        is_number = socket is not None and socket.type == "VALUE"
        entry = socket if is_number and not start else None
        self._thread("alpha", entry, outlets if self.changes_alpha else [], start)

    def _opacity_users(self, alpha: NodeSocket) -> list[NodeSocket]:
        socket, before = self.reading.alpha_input, set(upstream([self.stack.entry]))
        users = [each for each in consumers(alpha) if each.node not in before]
        leading = set(upstream([socket])) if socket else set()
        return [each for each in users if not socket or each == socket or each.node in leading]

    def _wire_scene(self, layer: LayerNode, feeds: dict[str, tuple[str, str]]) -> None:
        texture = self.reading.texture()
        uv = feed(texture.node.inputs["Vector"]) if texture else None
        if uv and not layer.input("uv").is_linked:
            plug(uv, [layer.input("uv")])
            layer.node["colorway_uv"] = _name(uv)
        for name, (kind, attribute) in feeds.items():
            if kind == "random":
                layer.allow_fractions(name)
            plug(self._scene_value(kind, attribute, layer.node), [layer.socket(name)])
        mode, count = self.per_object
        if mode == "assigned":
            number = self._scene_value("object", OBJECT_PROPERTY, layer.node)
            plug(number, [layer.input("colorway")])
        elif mode == "random":
            scale = self._helper(ShaderNodeMath, layer.node)
            scale.operation = "MULTIPLY_ADD"
            scale.inputs[1].default_value, scale.inputs[2].default_value = count, 0.5
            plug(self._scene_value("random", "", scale), [scale.inputs[0]])
            plug(scale.outputs[0], [layer.input("colorway")])

    def _scene_value(self, kind: str, attribute: str, beside: Node) -> NodeSocket:
        if kind == "random":
            return self._helper(ShaderNodeObjectInfo, beside).outputs["Random"]
        node = self._helper(ShaderNodeAttribute, beside)
        # An instancer attribute falls back on the object's own property.
        node.attribute_type = "INSTANCER" if kind == "object" else "GEOMETRY"
        node.attribute_name = attribute
        return node.outputs[2]  # "Fac" or "Factor", by version.

    def _helper(self, kind: type[N], beside: Node) -> N:
        node = new_node(self.stack.tree, kind)
        node["colorway_helper"] = True
        node.hide, node.select = True, False
        node.location_absolute = beside.location_absolute.x, beside.location_absolute.y + 40
        return node


def unwire(stack: Stack) -> None:
    layers = layer_nodes(stack.tree)
    for node in [node for node in stack.tree.nodes if "colorway_helper" in node]:
        _remove_helper(node)
    for channel in dict.fromkeys(channel for layer in layers for channel in layer.threaded):
        _unthread(channel, [layer for layer in layers if channel in layer.threaded])
    for layer in layers:
        if layer.node.get("colorway_uv") == _name(feed(layer.input("uv"))):
            plug(None, [layer.input("uv")])
        for key in (THREADED, "colorway_uv", "colorway_borrows_alpha"):
            layer.node.pop(key, None)
    stack.material.pop("colorway_wiring", None)


def _remove_helper(node: Node) -> None:
    tree, output = node.id_data, node.outputs[0]
    if is_adapter(node):
        plug(feed(node.inputs[0]), consumers(output))
    elif isinstance(node, ShaderNodeRGB | ShaderNodeValue):
        for socket in (socket for socket in consumers(output) if socket.type == output.type):
            socket.default_value = output.default_value
        output.driver_remove("default_value")
    tree.nodes.remove(node)


def _unthread(channel: str, layers: list[LayerNode]) -> None:
    for layer in layers:
        outlets = [each for each in consumers(layer.output(channel)) if not is_layer(each.node)]
        entry = original_input(layer.input(channel))
        borrowed = channel == "alpha" and entry.node.get("colorway_borrows_alpha")
        plug(None if borrowed else feed(entry), outlets)
        for socket in outlets if not entry.is_linked else ():
            if socket.type == entry.type:
                socket.default_value = entry.default_value
    for layer in layers:
        plug(None, [layer.input(channel)])
        layer.input(channel).hide = layer.output(channel).hide = channel != "alpha"
