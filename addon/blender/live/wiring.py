"""The links around a stack that follow from its layers: alpha, emission, sheen, UVs, attributes.

Only the color chain is the user's to arrange. All that is here is derived: `unwire` takes it out,
leaving the material's own links as they were, and `wire` puts it back.
"""

from collections.abc import Sequence
from typing import Any

from ...stack.method import Layer
from ...stack.program import compile_stack
from ..data import owned
from ..data.links import consumers, feed, origin, plug, upstream
from ..material import sources
from ..material.colorways import OBJECT_PROPERTY
from ..material.layer_nodes import LayerNode, is_layer, layer_nodes
from ..material.sources import Texture
from ..material.stack import Stack
from . import exact_images

# For each further channel: the shader's input, and the one that turns it on.
_EXTRAS = {
    "emission": ("Emission Color", "Emission Strength"),
    "sheen": ("Sheen Tint", "Sheen Weight"),
}


def channel_entry(stack: Stack, channel: str) -> Any:
    """The input where a channel's original value arrives, or None if it passes no layer."""
    for layer in stack.layers:
        if channel in layer.node.get("colorway_lanes", "").split():
            return layer.input(channel)
    return None


def channel_outlets(stack: Stack, channel: str) -> list[Any]:
    sockets = (socket for layer in stack.layers for socket in consumers(layer.output(channel)))
    return [socket for socket in sockets if not is_layer(socket.node)]


def entry_of(stack: Stack, channel: str) -> Any:
    """The input where the original color of the base, the emission or the sheen arrives."""
    if channel == "color":
        return stack.entry
    return channel_entry(stack, channel) or stack.shader.inputs[_EXTRAS[channel][0]]


def uses_alpha(layers: Sequence[Layer]) -> bool:
    return any(k.enabled and (k.changes_alpha or reads_alpha(k)) for k in layers)


def foreign_alpha(stack: Stack, layers: Sequence[Layer]) -> Any:
    """The input with the alpha that these layers work on, unless that is the source image's own."""
    if not uses_alpha(layers):
        return None
    socket = channel_entry(stack, "alpha") or stack.shader.inputs.get("Alpha")
    source = stack.source
    if not socket or (isinstance(source, Texture) and source.node in upstream([socket])):
        return None
    return socket if socket.is_linked or socket.default_value != 1 else None


def driven_channels(stack: Stack) -> list[str]:
    return [
        channel for channel in possible_channels(stack) if getattr(stack.material.colorway, channel)
    ]


def possible_channels(stack: Stack) -> list[str]:
    """Of emission and sheen, those that the material uses."""
    inputs, found = stack.shader.inputs, []
    for channel, (_, amount) in _EXTRAS.items() if stack.shader.type == "BSDF_PRINCIPLED" else ():
        entry = entry_of(stack, channel)
        is_on = inputs[amount].is_linked or inputs[amount].default_value > 0
        is_own = not any(map(is_layer, upstream([entry])))
        if is_on and is_own and (entry.is_linked or any(entry.default_value[:3])):
            found.append(channel)
    return found


def keep_wired(
    stack: Stack, variants: Sequence[Sequence[Layer]], per_object: tuple[str, int]
) -> None:
    """`variants` holds each layer in every colorway on show. Relinks only if something changed."""
    plan = _Wiring(stack, variants, per_object)
    if stack.material.get("colorway_wiring") != plan.key():
        unwire(stack)
        plan.wire()
        stack.material["colorway_wiring"] = plan.key()


def wire_for(stack: Stack, layers: Sequence[Layer]) -> None:
    """Wires a copy of a material as it would be with these values, whichever colorway it held."""
    unwire(stack)
    for node, layer in zip(stack.layers, layers, strict=True):
        node.node.mute = not layer.enabled
    _Wiring(stack, [[layer] for layer in layers], ("off", 0)).wire()


class _Wiring:
    def __init__(
        self, stack: Stack, variants: Sequence[Sequence[Layer]], per_object: tuple[str, int]
    ) -> None:
        self.stack, self.per_object = stack, per_object
        on = [(n, v) for n, v in zip(stack.layers, variants, strict=True) if not n.node.mute]
        self.layers = [node for node, _ in on]
        self.feeds = [first.method.feeds(first.values) for _, (first, *_) in on]
        self.changes_alpha = any(layer.changes_alpha for _, each in on for layer in each)
        self.reads_alpha = any(reads_alpha(each[0]) for _, each in on)
        self.closest = bool(on) and on[0][1][0].method.reads_codes
        self.channels = driven_channels(stack) if on else []

    def key(self) -> str:
        nodes = self.stack.tree.nodes
        entries = (entry_of(self.stack, channel) for channel in ("color", *self.channels))
        textures = [t for e in entries if isinstance(t := sources.trace(e), Texture)]
        return repr(
            (
                [layer.node.name for layer in self.layers],
                [self._reading(texture) for texture in textures],
                [any(k.is_linked for k in n.outputs) for n in nodes if "colorway_helper" in n],
                (self.feeds, self.changes_alpha, self.reads_alpha, self.channels, self.per_object),
            )
        )

    def _reading(self, texture: Texture) -> Any:
        node = texture.node
        uv = feed(node.inputs["Vector"])
        settings = node.interpolation, node.extension, node.projection, node.projection_blend
        image = node.image and self.layers and exact_images.readable(node.image).name
        return node.name, image, settings, self.closest, uv and (uv.node.name, uv.identifier)

    def wire(self) -> None:
        if not self.layers:
            return
        stack = self.stack
        source = stack.source
        if self.changes_alpha or self.reads_alpha:
            self._wire_alpha(source)
        for channel in self.channels:
            socket = stack.shader.inputs[_EXTRAS[channel][0]]
            self._thread(channel, feed(socket), socket.default_value[:], [socket])
        for entry in (entry_of(stack, channel) for channel in ("color", *self.channels)):
            if isinstance(texture := sources.trace(entry), Texture):
                self._adapt(texture, self.closest and entry == stack.entry)
        for layer, feeds in zip(self.layers, self.feeds, strict=True):
            self._wire_scene(layer, feeds, source)

    def _thread(self, channel: str, start: Any, constant: Any, outlets: Sequence[Any]) -> None:
        self.layers[0].input(channel).default_value = constant
        for layer in self.layers:
            plug(start, [layer.input(channel)])
            start = layer.output(channel)
            layer.node["colorway_lanes"] = (
                f"{layer.node.get('colorway_lanes', '')} {channel}".strip()
            )
        plug(start, outlets)

    def _wire_alpha(self, source: sources.ColorSource) -> None:
        socket = self.stack.shader.inputs.get("Alpha")
        own = source.node.outputs["Alpha"] if isinstance(source, Texture) else None
        start, constant, outlets = socket and feed(socket), 1.0, [socket] if socket else []
        if own and own.is_linked and (not socket or own.node in upstream([socket])):
            # Ahead of whatever the material does with its image's alpha, such as a cutoff.
            users = consumers(own)
            start, outlets = own, [s for s in users if s.node not in upstream([self.stack.entry])]
        elif socket and not start and socket.default_value != 1:
            constant = socket.default_value
        elif not start and own:
            start = own
            self.layers[0].node["colorway_borrows_alpha"] = True
        self._thread("alpha", start, constant, outlets if self.changes_alpha else [])

    def _adapt(self, texture: Texture, closest: bool) -> None:
        """Samples the image anew where the user's node would give other values than the file's."""
        node = texture.node
        image = node.image and exact_images.readable(node.image)
        if image is None or (
            image == node.image and (not closest or node.interpolation == "Closest")
        ):
            return
        adapter = self._helper("ShaderNodeGroup", node)
        adapter.node_tree = _adapter_group(node, image, closest)
        adapter.label, adapter.show_options = "Exact Texels", False
        plug(feed(texture.entry), [adapter.inputs[0]])
        plug(feed(node.inputs["Vector"]), adapter.inputs[1:])
        plug(adapter.outputs[0], [texture.entry])

    def _wire_scene(self, layer: LayerNode, feeds: dict[str, tuple[str, str]], source: Any) -> None:
        uv = isinstance(source, Texture) and feed(source.node.inputs["Vector"])
        if uv and not layer.input("uv").is_linked:
            plug(uv, [layer.input("uv")])
            layer.node["colorway_uv"] = f"{uv.node.name}/{uv.identifier}"
        for name, (kind, attribute) in feeds.items():
            if kind == "random":
                layer.allow_fractions(name)
            plug(self._scene_value(kind, attribute, layer.node), [layer.socket(name)])
        mode, count = self.per_object
        if mode == "assigned":
            plug(
                self._scene_value("object", OBJECT_PROPERTY, layer.node), [layer.input("colorway")]
            )
        elif mode == "random":
            scale = self._helper("ShaderNodeMath", layer.node)
            scale.operation = "MULTIPLY_ADD"
            scale.inputs[1].default_value, scale.inputs[2].default_value = count, 0.5
            plug(self._scene_value("random", "", scale), [scale.inputs[0]])
            plug(scale.outputs[0], [layer.input("colorway")])

    def _scene_value(self, kind: str, attribute: str, beside: Any) -> Any:
        if kind == "random":
            return self._helper("ShaderNodeObjectInfo", beside).outputs["Random"]
        node = self._helper("ShaderNodeAttribute", beside)
        # An instancer attribute falls back on the object's own property.
        node.attribute_type = "INSTANCER" if kind == "object" else "GEOMETRY"
        node.attribute_name = attribute
        return node.outputs[2]  # "Fac" or "Factor", by version.

    def _helper(self, kind: str, beside: Any) -> Any:
        node = self.stack.tree.nodes.new(kind)
        node["colorway_helper"] = True
        node.hide, node.select = True, False
        node.location_absolute = beside.location_absolute.x, beside.location_absolute.y + 40
        return node


def reads_alpha(layer: Layer) -> bool:
    graph = compile_stack([layer.changed({"enabled": True})]).graph
    return "alpha" in graph.reads["color"]


def _adapter_group(like: Any, image: Any, closest: bool) -> Any:
    group = owned.new_group(".Colorway Exact Texels", owned.ADAPTER)
    group.description = "Reads the image's own values, whatever its color space, alpha and filter"
    for side in ("OUTPUT", "INPUT"):
        group.interface.new_socket("Color", in_out=side, socket_type="NodeSocketColor")
    inputs, texture, outputs = (
        group.nodes.new(kind)
        for kind in ("NodeGroupInput", "ShaderNodeTexImage", "NodeGroupOutput")
    )
    copy_sampling(like, texture)
    texture.image = image
    if closest:
        texture.interpolation = "Closest"
    if like.inputs["Vector"].is_linked:
        group.interface.new_socket("Vector", socket_type="NodeSocketVector")
        group.links.new(inputs.outputs[1], texture.inputs[0])
    group.links.new(texture.outputs[0], outputs.inputs[0])
    inputs.location.x, outputs.location.x = -200, 300
    return group


def sample_like(source: Any, target: Any) -> None:
    """Makes an Image Texture node take the place of another in its tree."""
    copy_sampling(source, target)
    target.label, target.parent, target.location = source.label, source.parent, source.location
    plug(feed(source.inputs["Vector"]), [target.inputs["Vector"]])


def copy_sampling(source: Any, target: Any) -> None:
    for name in ("interpolation", "extension", "projection", "projection_blend"):
        setattr(target, name, getattr(source, name))
    for name in ("frame_duration", "frame_start", "frame_offset", "use_cyclic", "use_auto_refresh"):
        setattr(target.image_user, name, getattr(source.image_user, name))


def unwire(stack: Stack) -> None:
    layers = layer_nodes(stack.tree)
    for node in [node for node in stack.tree.nodes if "colorway_helper" in node]:
        if sources.is_adapter(node):
            plug(feed(node.inputs[0]), consumers(node.outputs[0]))
        stack.tree.nodes.remove(node)
    for channel in ("alpha", *_EXTRAS):
        _unthread(
            channel, [k for k in layers if channel in k.node.get("colorway_lanes", "").split()]
        )
    for layer in layers:
        uv = feed(layer.input("uv"))
        if uv and layer.node.get("colorway_uv") == f"{uv.node.name}/{uv.identifier}":
            plug(None, [layer.input("uv")])
        for key in ("colorway_lanes", "colorway_uv", "colorway_borrows_alpha"):
            layer.node.pop(key, None)
    stack.material.pop("colorway_wiring", None)


def _unthread(channel: str, layers: list[LayerNode]) -> None:
    for layer in layers:
        outlets = [
            socket for socket in consumers(layer.output(channel)) if not is_layer(socket.node)
        ]
        first, seen = layer, {layer}
        while (before := origin(first.input(channel))) and LayerNode(before.node) in {
            *layers
        } - seen:
            first = LayerNode(before.node)
            seen.add(first)
        entry = first.input(channel)
        borrowed = channel == "alpha" and first.node.get("colorway_borrows_alpha")
        plug(None if borrowed else feed(entry), outlets)
        for socket in outlets if not entry.is_linked else ():
            if socket.type == entry.type:
                socket.default_value = entry.default_value
    for layer in layers:
        plug(None, [layer.input(channel)])
        layer.input(channel).hide = layer.output(channel).hide = channel != "alpha"
