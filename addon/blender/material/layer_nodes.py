"""A layer in a node tree: a plain group node, whose own group keeps what its sockets cannot."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from bpy.types import Node, NodeSocket, NodeTree, ShaderNodeGroup

from ...errors import ColorwayError
from ...methods.registry import METHODS
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.method import Layer, Method
from ...stack.params import Param, Swaps, Values, socket_values, with_socket_values
from ...stack.swatches import Swatch, Swatches, as_swatches, finish_keys
from ..data import owned, working_space
from ..data.animation import is_animated
from ..data.changes import edit, quietly, set_changed
from ..data.links import group_of, new_node, set_group
from ..data.saved import LayerData, layer_data
from . import layer_sockets, migration, saved_values, swatch_records
from .layer_properties import read_setting, write_setting
from .layer_sockets import socket_key
from .socket_writing import set_sockets, set_unannounced
from .tracing import is_layer

THREADED = "colorway_lanes"
_Pairs = tuple[tuple[str, object], ...]


@dataclass(frozen=True)
class LayerNode:
    node: Node

    @classmethod
    def create(cls, parent: NodeTree, layer: Layer, like: "LayerNode | None" = None) -> "LayerNode":
        """A node with the layer's values. Its group is still empty: see `layer_groups.refresh`.

        `like` was just made from the same layer. Copying its sockets is quicker than making them.
        """
        method, tree = layer.method, like.tree.copy() if like else _new_group(layer)
        node = new_node(parent, ShaderNodeGroup)
        set_group(node, tree)
        node.name, node.label = method.label, layer.name or method.label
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
        migration.update(self.tree)
        if self.data.method not in METHODS:
            raise ColorwayError(f"Layer '{self.label}' needs a newer Colorway; update the add-on")
        return METHODS[self.data.method]

    @property
    def settings(self) -> Any:
        return getattr(self.data.settings, self.method.id)

    @property
    def label(self) -> str:
        return str(self.node.label or self.node.name)

    @property
    def given_name(self) -> str:
        """Empty while the layer is called after its method."""
        return "" if self.node.label == self.method.label else str(self.node.label)

    def socket_number(self, key: str) -> int | None:
        """By the name that the formula reads."""
        return layer_sockets.numbers(self.tree).get(key)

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
        return layer_sockets.channels(self.tree)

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
        own = self.channel_of(output)
        read = {own, "alpha"}
        if own in ("alpha", *FINISH_CHANNELS):
            read |= {"color", layer_sockets.ORIGINAL + own}
        others = set(self.channels) - read
        pairs = zip(layer_sockets.numbers(self.tree), self.node.inputs, strict=False)
        unused = {*others, *layer_sockets.spares(self.tree)}
        return [socket for key, socket in pairs if key not in unused]

    def add_channel(self, channel: str) -> None:
        layer_sockets.add_channel(self.tree, channel)

    def socket(self, name: str) -> NodeSocket:
        """The input of a parameter."""
        return self.input(socket_key(name))

    def allow_fractions(self, name: str) -> None:
        """Blender 4.5 cuts a number that is plugged into a whole-number socket."""
        socket = self.socket(name)
        if socket.type == "INT":
            items = layer_sockets.interface_inputs(self.tree)
            item = next(each for each in items if each.identifier == socket.identifier)
            value, item.socket_type = socket.default_value, "NodeSocketFloat"
            self.socket(name).default_value = value

    def parameter_names(self) -> list[str]:
        return list(layer_sockets.parameter_numbers(self.tree))

    def parameter_sockets(self) -> Iterator[tuple[str, NodeSocket]]:
        names = self.parameter_names()
        return zip(names, self._sockets(names), strict=True)

    def _sockets(self, names: Collection[str]) -> list[NodeSocket]:
        """`socket` for many. That one says what is wrong where one is missing."""
        if len(names) < 2:
            return list(map(self.socket, names))
        inputs, numbers = self.node.inputs[:], layer_sockets.parameter_numbers(self.tree)
        count = len(inputs)
        return [
            inputs[n] if (n := numbers.get(k, count)) < count else self.socket(k) for k in names
        ]

    @property
    def swatches(self) -> Swatches:
        """Their records alone, which is quicker than `read`. Most methods have none."""
        has_some = "swaps" in self.method.params
        return swatch_records.read_records(self.settings.swaps) if has_some else ()

    def read(self) -> Layer:
        method, settings = self.method, self.settings
        values = {k: read_setting(self.node, settings, param) for k, param in method.params.items()}
        read = working_space.color_reader()
        sockets = tuple(
            (name, read(k.default_value[:]) if k.type == "RGBA" else float(k.default_value))
            for name, k in self.parameter_sockets()
        )
        values |= _with_sockets(
            method, tuple((k, values[k]) for k in method.socket_params), sockets
        )
        return Layer(method, method.mend(values), self.data.id)

    def write(self, values: Values) -> None:
        """Touches only what differs, since each change makes Blender update the material."""
        params, settings = self.method.params, self.settings
        with edit(self.node.id_data), quietly():
            for name, value in values.items():
                param = params[name]
                unmade: Collection[str] = ()
                if isinstance(param, Swaps):
                    value = self._as_swatches(value)
                    self._fit_swatch_sockets(param, value)
                    unmade = self._unmade_sockets(value)
                write_setting(self.node, settings, param, value)
                parts = {k: v for k, v in socket_values(param, value).items() if k not in unmade}
                set_sockets(zip(self._sockets(parts), parts.values(), strict=True))

    def add_finish_sockets(self, swatches: Iterable[Swatch]) -> None:
        """Those that are new leave the material's own finish."""
        param = self.method.params["swaps"]
        for swatch in (each for each in swatches if not self.has_finish_sockets(each)):
            wanted = layer_sockets.of_finish(param, swatch)
            new = layer_sockets.add_missing(self.tree, wanted, self._free_spares())
            set_sockets((self.input(key), wanted[key].default) for key in new)

    def has_finish_sockets(self, swatch: Swatch) -> bool:
        """A swatch gets them with its first finish in any colorway, and then keeps them."""
        return self.socket_number(socket_key(finish_keys(swatch.id)[0])) is not None

    def _unmade_sockets(self, swatches: Swatches) -> set[str]:
        present = layer_sockets.parameter_numbers(self.tree)
        unused = (finish_keys(swatch.id) for swatch in swatches if not swatch.has_finish)
        return {key for keys in unused if keys[0] not in present for key in keys}

    def _as_swatches(self, entries: Swatches) -> Swatches:
        """Scripts may give pairs of colors."""
        are_records = all(isinstance(entry, Swatch) for entry in entries)
        return tuple(entries) if are_records else as_swatches(entries, self.read().values["swaps"])

    def _fit_swatch_sockets(self, param: Param, swatches: Swatches) -> None:
        tree, names = self.tree, set(socket_values(param, swatches))
        names -= self._unmade_sockets(swatches)
        present = {name for name in self.parameter_names() if name.startswith(f"{param.name}_")}
        if present == names:
            return
        layer_sockets.retire(tree, [socket_key(name) for name in present - names])
        wanted = layer_sockets.of_swatches(param, swatches)
        for swatch in (k for k in swatches if finish_keys(k.id)[0] in names):
            wanted |= layer_sockets.of_finish(param, swatch)
        layer_sockets.add_missing(tree, wanted, self._free_spares())
        for key in layer_sockets.spares(tree):
            set_changed(self.input(key), "hide", not self.input(key).is_linked)

    def _free_spares(self) -> list[str]:
        spares = {key: self.input(key) for key in layer_sockets.spares(self.tree)}
        return [key for key, k in spares.items() if not (k.is_linked or is_animated(k))]

    # Each colorway's values are kept with the layer, so that they follow it when it is copied.

    def save_as(self, number: int, values: Values) -> None:
        if "swaps" in values:
            values = {**values, "swaps": self._as_swatches(values["swaps"])}
            self.add_finish_sockets(swatch for swatch in values["swaps"] if swatch.has_finish)
        saved_values.save(self.data, number, self.method, values)

    def saved(self, number: int) -> Values:
        return self.all_saved([number])[number]

    def all_saved(self, numbers: Iterable[int]) -> dict[int, Values]:
        data, method, records = self.data, self.method, self.swatches
        return {number: saved_values.load(data, number, method, records) for number in numbers}

    def forget(self, number: int) -> None:
        saved_values.forget(self.data, number)


def _new_group(layer: Layer) -> NodeTree:
    method = layer.method
    tree = owned.new_group(f".Colorway {method.label}", owned.LAYER)
    tree.description, tree.color_tag = method.summary, "COLOR"
    data = layer_data(tree)
    data.method, data.id = method.id, layer.id or method.id
    layer_sockets.add_all(tree, method)
    return tree


@lru_cache(maxsize=64)  # A layer is read many times for each edit, and so are those that share it.
def _with_sockets(method: Method, settings: _Pairs, sockets: _Pairs) -> Values:
    given = dict(sockets)
    return {name: with_socket_values(method.params[name], k, given) for name, k in settings}


def slide_all(layers: Iterable[LayerNode], sockets: Values) -> None:
    """Sets sockets by name, in layers of one method. The caller tells Blender."""
    alike: dict[str, list[LayerNode]] = {}
    for layer in layers:
        alike.setdefault(layer_sockets.all_keys(layer.tree), []).append(layer)
    for group in alike.values():
        inputs = group[0].node.inputs[:]
        by_number = {inputs.index(group[0].socket(name)): v for name, v in sockets.items()}
        set_unannounced([layer.node for layer in group], by_number)


def layer_nodes(tree: NodeTree | None) -> list[LayerNode]:
    """All in the tree, whether or not they are part of a stack."""
    return [LayerNode(node) for node in tree.nodes if is_layer(node)] if tree else []
