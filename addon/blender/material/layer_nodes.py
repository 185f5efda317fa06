"""A layer in a node tree: a plain group node, whose own group keeps what its sockets cannot."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from bpy.types import (
    Node,
    NodeSocket,
    NodeTree,
    NodeTreeInterfaceSocket,
    ShaderNodeGroup,
)

from ...color.colors import WHITE, Color, Palette, from_encoded, to_encoded
from ...color.pixels import Picture
from ...color.ramp import Ramp
from ...errors import ColorwayError
from ...files.values import ValueReader, write_values
from ...methods.registry import METHODS
from ...stack import params as kinds
from ...stack.method import STRENGTH, Layer, Method
from ...stack.params import Param, Values, socket_values, with_socket_values
from ..data import owned, working_space
from ..data.changes import edit, quietly
from ..data.images import BlenderPicture, as_image
from ..data.links import group_of, new_node, set_group
from ..data.saved import ColorEntry, LayerData, layer_data
from . import ramp_widgets
from .tracing import is_layer

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection_idprop

# What every layer has an input and an output for. Further channels are added where needed.
CHANNELS = {"color": "Color", "alpha": "Alpha", "emission": "Emission", "sheen": "Sheen"}
_CHANNEL_TIPS = {
    "color": "The color to recolor",
    "alpha": "The opacity, for layers that read or change it",
    "emission": "An emission color to recolor in the same way",
    "sheen": "A sheen tint to recolor in the same way",
}
_FURTHER = "Another color to recolor in the same way"
THREADED = "colorway_lanes"
# Keyframes know an input by its number. So these come first, and no socket is ever left out.
_FIXED = (*CHANNELS, "uv", "colorway", "strength")


@dataclass(frozen=True)
class LayerNode:
    node: Node

    @classmethod
    def create(cls, parent: NodeTree, layer: Layer) -> "LayerNode":
        """A node with the layer's values. Its group is still empty: see `layer_groups.refresh`."""
        method = layer.method
        tree = owned.new_group(f".Colorway {method.label}", owned.LAYER)
        tree.description, tree.color_tag = method.summary, "COLOR"
        data = layer_data(tree)
        data.method, data.id = method.id, layer.id or method.id
        _add_sockets(tree, method)
        node = new_node(parent, ShaderNodeGroup)
        set_group(node, tree)
        node.name = node.label = method.label
        node.width, node.show_options = 180, False
        made = cls(node)
        made.write(layer.values)
        for key in ("emission", "sheen", "colorway"):
            made.input(key).hide = True
        for key in ("emission", "sheen"):
            made.output(key).hide = True
        return made

    @property
    def tree(self) -> NodeTree:
        group = group_of(self.node)
        assert group
        return group

    @property
    def data(self) -> LayerData:
        return layer_data(self.tree)

    @property
    def method(self) -> Method:
        owned.check_format(self.tree)
        if self.data.method not in METHODS:
            raise ColorwayError(f"Layer '{self.label}' needs a newer Colorway; update the add-on")
        return METHODS[self.data.method]

    @property
    def settings(self) -> Any:
        return getattr(self.data.settings, self.method.id)

    @property
    def label(self) -> str:
        return str(self.node.label or self.node.name)

    def socket_number(self, key: str) -> int | None:
        """By the name that the formula reads."""
        return _numbers(self.tree["colorway_sockets"]).get(key)

    def input(self, key: str) -> NodeSocket:
        number = self.socket_number(key)
        if number is None or number >= len(self.node.inputs):
            raise ColorwayError(
                f"Layer '{self.label}' has lost a socket; remove it and add it again"
            )
        return self.node.inputs[number]

    @property
    def channels(self) -> list[str]:
        """In the order of the node's outputs."""
        keys = _numbers(self.tree["colorway_sockets"])
        return [*CHANNELS, *(key for key in keys if key not in _FIXED and key[0] != ".")]

    @property
    def threaded(self) -> list[str]:
        """The channels that we have led through this node, and will take out again."""
        return str(self.node.get(THREADED, "")).split()

    def output(self, channel: str) -> NodeSocket:
        return self.node.outputs[self.channels.index(channel)]

    def channel_of(self, output: NodeSocket) -> str:
        pairs = zip(self.channels, self.node.outputs, strict=False)
        return next((channel for channel, socket in pairs if socket == output), "")

    def inputs_of(self, output: NodeSocket) -> list[NodeSocket]:
        """Those that an output can depend on."""
        others = set(self.channels) - {self.channel_of(output).replace("alpha", "color"), "alpha"}
        pairs = zip(_numbers(self.tree["colorway_sockets"]), self.node.inputs, strict=False)
        return [socket for key, socket in pairs if key not in others]

    def add_channel(self, channel: str) -> None:
        if channel not in self.channels:
            for side in ("OUTPUT", "INPUT"):
                self.tree.interface.new_socket(
                    channel.title(),
                    description=_FURTHER,
                    in_out=side,
                    socket_type="NodeSocketColor",
                )
            self.tree["colorway_sockets"] += f" {channel}"

    def socket(self, name: str) -> NodeSocket:
        """The input of a parameter."""
        return self.input(socket_key(name))

    def allow_fractions(self, name: str) -> None:
        """Blender 4.5 cuts a number that is plugged into a whole-number socket."""
        socket = self.socket(name)
        if socket.type == "INT":
            item = next(each for each in _inputs(self.tree) if each.identifier == socket.identifier)
            value, item.socket_type = socket.default_value, "NodeSocketFloat"
            self.socket(name).default_value = value

    def parameter_names(self) -> list[str]:
        keys = _numbers(self.tree["colorway_sockets"])
        return [key.removeprefix(".") for key in keys if key == "strength" or key[0] == "."]

    def parameter_sockets(self) -> Iterator[tuple[str, NodeSocket]]:
        return ((name, self.socket(name)) for name in self.parameter_names())

    def read(self) -> Layer:
        method = self.method
        sockets = {name: _socket_value(socket) for name, socket in self.parameter_sockets()}
        values = {
            name: with_socket_values(param, self._setting(param), sockets)
            for name, param in method.params.items()
        }
        return Layer(method, method.mend(values), self.data.id)

    def _setting(self, param: Param) -> Any:
        settings, name = self.settings, param.name
        if not getattr(settings, f"use_{name}", True):
            return None
        if name == "enabled":
            return not self.node.mute
        match param:
            case kinds.Number() | kinds.ColorSocket():
                return WHITE  # Any value will do: the socket's replaces it.
            case kinds.ColorList():
                colors = _read_swatches(getattr(settings, name))
                return colors if len(colors) >= param.fewest else param.default
            case kinds.Swaps():
                return tuple((color, color) for color in _read_swatches(getattr(settings, name)))
            case kinds.Gradient() | kinds.Gradients():
                ramps = ramp_widgets.read(self.tree, name, getattr(settings, name))
                return (ramps or (Ramp(),))[0] if isinstance(param, kinds.Gradient) else ramps
            case kinds.Map():
                return getattr(settings, name) and BlenderPicture(getattr(settings, name))
            case kinds.Choices():
                return tuple(each for each in param.options if each in getattr(settings, name))
            case kinds.Span():
                return tuple(sorted(getattr(settings, name)))
        return getattr(settings, name)

    def write(self, values: Values) -> None:
        """Touches only what differs, since each change makes Blender update the material."""
        with edit(self.node.id_data), quietly():
            for name, value in values.items():
                param = self.method.params[name]
                self._write_setting(param, value)
                for socket_name, part in socket_values(param, value).items():
                    _set_socket(self.socket(socket_name), part)

    def _write_setting(self, param: Param, value: Any) -> None:
        settings, name = self.settings, param.name
        if hasattr(settings, f"use_{name}"):
            assign(settings, f"use_{name}", value is not None)
        match param:
            case kinds.Toggle() if name == "enabled":
                assign(self.node, "mute", not value)
            case kinds.Map():
                assign(settings, name, value and as_image(value))
            case kinds.Gradient() | kinds.Gradients():
                self._write_ramps(name, value)
            case kinds.Swaps():
                _write_swatches(getattr(settings, name), tuple(old for old, _ in value))
                self._fit_swap_sockets(param, value)
            case _ if value is None or isinstance(param, kinds.Number | kinds.ColorSocket):
                pass
            case kinds.ColorList():
                _write_swatches(getattr(settings, name), value)
            case _:
                assign(settings, name, set(value) if isinstance(param, kinds.Choices) else value)

    def _write_ramps(self, name: str, value: Ramp | tuple[Ramp, ...] | None) -> None:
        store = getattr(self.settings, name)
        now = ramp_widgets.read(self.tree, name, store)
        # An optional ramp that is off keeps its stops, ready to be turned on.
        ramps = (value,) if isinstance(value, Ramp) else value or now or (Ramp(),)
        if ramps != now:
            ramp_widgets.write(self.tree, name, store, ramps)

    def _fit_swap_sockets(self, param: Param, value: object) -> None:
        keys = self.tree["colorway_sockets"].split()
        wanted = [socket_key(name) for name in socket_values(param, value)]
        present = [key for key in keys if key.startswith(socket_key(f"{param.name}_"))]
        if present == wanted:
            return
        # Further channels come last, so that keyframes find a swatch at the same number.
        further, interface = self.channels[len(CHANNELS) :], self.tree.interface
        fixed = keys[: len(keys) - len(present) - len(further)]
        for item in _inputs(self.tree)[len(fixed) + len(wanted) : len(fixed) + len(present)]:
            interface.remove(item)
        for k in range(len(present), len(wanted)):
            _add_socket(self.tree, kinds.ColorSocket("", param.tip, title=f"Paint {k + 1}"))
            if further:
                added = _inputs(self.tree)[-1]
                interface.move(added, added.position - len(further))
        self.tree["colorway_sockets"] = " ".join(fixed + wanted + further)

    # Each colorway's values are kept with the layer, so that they follow it when it is copied.

    def save_as(self, number: int, values: Values) -> None:
        self.forget(number)
        entry = self.data.saved.add()
        entry.number = number

        def keep(picture: Picture) -> int:
            entry.images.add().image = as_image(picture)
            return len(entry.images) - 1

        entry.data = json.dumps(write_values(self.method, values, keep))

    def saved(self, number: int) -> Values:
        entry = next((each for each in self.data.saved if each.number == number), None)
        if entry is None:
            return {}
        values = _parsed(self.method, entry.data)
        images = {name: entry.images[k].image for name, k in values.items() if isinstance(k, _Slot)}
        return {**values, **{name: i and BlenderPicture(i) for name, i in images.items()}}

    def forget(self, number: int) -> None:
        for k in reversed([k for k, each in enumerate(self.data.saved) if each.number == number]):
            self.data.saved.remove(k)


class _Slot(int):
    """Stands for one of a saved entry's images, which cannot be cached across an undo."""


@lru_cache(maxsize=1024)
def _parsed(method: Method, data: str) -> Values:
    slot: Any = _Slot
    return ValueReader(slot, slot, strict=False).values(method, json.loads(data))


@lru_cache(maxsize=256)
def _numbers(keys: str) -> dict[str, int]:
    return {key: number for number, key in enumerate(keys.split())}


def socket_key(name: str) -> str:
    """A method's own `color` or `alpha` parameter is not the channel of that name."""
    return name if name == "strength" else f".{name}"


def assign(owner: object, name: str, value: object) -> None:
    if getattr(owner, name) != value:
        setattr(owner, name, value)


def _socket_value(socket: NodeSocket) -> Color | float:
    value = socket.default_value
    return working_space.read_color(value[:]) if socket.type == "RGBA" else float(value)


def _set_socket(socket: NodeSocket, value: Any) -> None:
    if socket.type == "RGBA":
        color = np.array(working_space.scene_color(value), np.float32).tolist()
        if list(socket.default_value) != color:
            socket.default_value = color
    else:
        assign(
            socket,
            "default_value",
            round(value) if socket.type == "INT" else float(np.float32(value)),
        )


def _inputs(tree: NodeTree) -> list[NodeTreeInterfaceSocket]:
    sockets = (k for k in tree.interface.items_tree if isinstance(k, NodeTreeInterfaceSocket))
    return [item for item in sockets if item.in_out == "INPUT"]


def _add_sockets(tree: NodeTree, method: Method) -> None:
    interface = tree.interface
    for side in ("OUTPUT", "INPUT"):
        for channel, label in CHANNELS.items():
            kind = "NodeSocketFloat" if channel == "alpha" else "NodeSocketColor"
            tip = _CHANNEL_TIPS[channel]
            item = interface.new_socket(label, description=tip, in_out=side, socket_type=kind)
            item.default_value = 1.0 if channel == "alpha" else (0.5, 0.5, 0.5, 1.0)
    tip = "Where masks, dithering and grain lie. The UV map, if nothing is plugged in"
    interface.new_socket(
        "Vector", description=tip, socket_type="NodeSocketVector"
    ).hide_value = True
    tip = "The colorway to show; 0 is the active one"
    interface.new_socket("Colorway", description=tip, socket_type="NodeSocketFloat")
    own = [p for p in method.own_params if isinstance(p, kinds.Number | kinds.ColorSocket)]
    for param in (STRENGTH, *own):
        _add_socket(tree, param)
    tree["colorway_sockets"] = " ".join([*_FIXED, *(socket_key(param.name) for param in own)])


def _add_socket(tree: NodeTree, param: kinds.Number | kinds.ColorSocket) -> None:
    def new(kind: str) -> Any:
        return tree.interface.new_socket(param.label, description=param.tip, socket_type=kind)

    if isinstance(param, kinds.ColorSocket):
        new("NodeSocketColor").default_value = param.default or WHITE
        return
    item, cast = (new("NodeSocketInt"), int) if param.whole else (new("NodeSocketFloat"), float)
    # These bound only the slider; a typed value may go further.
    low, high = param.soft or (param.low, param.high)
    item.min_value, item.max_value, item.default_value = cast(low), cast(high), cast(param.default)
    if (param.low, param.high) == (0, 1):
        tree.interface.items_tree[item.index].subtype = "FACTOR"


def _read_swatches(swatches: "bpy_prop_collection_idprop[ColorEntry]") -> Palette:
    encoded = np.empty(len(swatches) * 4, np.float32)
    swatches.foreach_get("color", encoded)
    return _decoded(encoded.tobytes())


@lru_cache(maxsize=256)
def _decoded(data: bytes) -> Palette:
    return from_encoded(np.frombuffer(data, np.float32).reshape(-1, 4)) if data else ()


def _write_swatches(swatches: "bpy_prop_collection_idprop[ColorEntry]", colors: Palette) -> None:
    if _read_swatches(swatches) == colors:
        return
    while len(swatches) > len(colors):
        swatches.remove(len(swatches) - 1)
    while len(swatches) < len(colors):
        swatches.add()
    if colors:
        swatches.foreach_set("color", to_encoded(colors).astype(np.float32).reshape(-1))


def layer_nodes(tree: NodeTree | None) -> list[LayerNode]:
    """All in the tree, whether or not they are part of a stack."""
    return [LayerNode(node) for node in tree.nodes if is_layer(node)] if tree else []
