"""The sockets of a layer's group, each known by a key.

Keyframes and drivers know an input only by its number, so no input ever moves. New ones go at the
end. One that is no longer needed stays as a hidden spare, until another can take its place.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Literal

from bpy.types import (
    NodeTree,
    NodeTreeInterfaceSocket,
    NodeTreeInterfaceSocketColor,
    NodeTreeInterfaceSocketFloat,
)

from ...color.colors import WHITE
from ...paints.repainting import CONTRAST
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ...stack.method import STRENGTH, Method
from ...stack.params import ColorSocket, Number, Param
from ...stack.swatches import MOST_CONTRAST, Swatch, finish_keys
from ..data.changes import set_changed

# What every layer has an input and an output for. Further channels are added where needed.
CHANNELS = ("color", "alpha", "emission", "sheen")
ORIGINAL = "original_"  # Before a channel that brings a later layer the material's own finish.
_FURTHER = "Another color to recolor in the same way"
_FIXED = (*CHANNELS, "uv", "colorway", "strength")
_KEYS = "colorway_sockets"  # On the group: the key of each input, in their order.
_SPARE = "~"  # Before the key that a spare had.

SocketParam = Number | ColorSocket


def socket_key(name: str) -> str:
    """A method's own `color` or `alpha` parameter is not the channel of that name."""
    return name if name == "strength" else f".{name}"


def all_keys(tree: NodeTree) -> str:
    """Equal for two layers of one method whose inputs are the same."""
    return str(tree[_KEYS])


def numbers(tree: NodeTree) -> dict[str, int]:
    """Each input's number, by its key."""
    return _numbers(tree[_KEYS])


@lru_cache(maxsize=256)
def _numbers(keys: str) -> dict[str, int]:
    return {key: number for number, key in enumerate(keys.split())}


def channels(tree: NodeTree) -> list[str]:
    """In the order of the outputs."""
    return list(_channels(tree[_KEYS]))


@lru_cache(maxsize=256)
def _channels(keys: str) -> tuple[str, ...]:
    return *CHANNELS, *(k for k in keys.split() if k not in _FIXED and k[0] not in (".", _SPARE))


def parameter_numbers(tree: NodeTree) -> dict[str, int]:
    """By the parameter's name."""
    return _parameter_numbers(tree[_KEYS])


@lru_cache(maxsize=256)
def _parameter_numbers(keys: str) -> dict[str, int]:
    own = ((key, n) for key, n in _numbers(keys).items() if key == "strength" or key[0] == ".")
    return {key.removeprefix("."): number for key, number in own}


def spares(tree: NodeTree) -> list[str]:
    return [key for key in numbers(tree) if key[0] == _SPARE]


def interface_inputs(tree: NodeTree) -> list[NodeTreeInterfaceSocket]:
    sockets = (k for k in tree.interface.items_tree if isinstance(k, NodeTreeInterfaceSocket))
    return [item for item in sockets if item.in_out == "INPUT"]


def add_all(tree: NodeTree, method: Method) -> None:
    interface = tree.interface
    for side in ("OUTPUT", "INPUT"):
        for channel in CHANNELS:
            item = _new_channel_socket(tree, channel, side)
            item.default_value = 1.0 if channel == "alpha" else (0.5, 0.5, 0.5, 1.0)
    tip = "Where masks, dithering and grain lie. The UV map, if nothing is plugged in"
    interface.new_socket(
        "Vector", description=tip, socket_type="NodeSocketVector"
    ).hide_value = True
    tip = "The colorway to show; 0 is the active one"
    interface.new_socket("Colorway", description=tip, socket_type="NodeSocketFloat")
    tree[_KEYS] = " ".join(_FIXED[:-1])
    add_missing(tree, of_method(method))


def add_channel(tree: NodeTree, channel: str) -> None:
    if channel not in channels(tree):
        for side in ("OUTPUT", "INPUT"):
            _new_channel_socket(tree, channel, side)
        tree[_KEYS] += f" {channel}"


def _new_channel_socket(
    tree: NodeTree, channel: str, side: Literal["INPUT", "OUTPUT"]
) -> NodeTreeInterfaceSocket:
    kind = CHANNEL_KINDS.get(channel.removeprefix(ORIGINAL))
    return tree.interface.new_socket(
        channel.replace("_", " ").title(),
        description=kind.tip if kind else _FURTHER,
        in_out=side,
        socket_type="NodeSocketFloat" if kind and not kind.is_color else "NodeSocketColor",
    )


def of_method(method: Method) -> dict[str, SocketParam]:
    own = (param for param in method.own_params if isinstance(param, SocketParam))
    return {socket_key(param.name): param for param in (STRENGTH, *own)}


def of_swatches(param: Param, swatches: Collection[Swatch]) -> dict[str, SocketParam]:
    found: dict[str, SocketParam] = {}
    for swatch in swatches:
        title = f"Paint {swatch.id + 1}"
        tips = (
            "How much of the shading is kept",
            "At 0, the part follows its paint until it is edited",
        )
        each: list[SocketParam] = [
            ColorSocket("", param.tip, title=title),
            Number("", tips[0], CONTRAST, 0, MOST_CONTRAST, (0, 2), title=f"{title} Contrast"),
            Number("", tips[1], title=f"{title} Own Color"),
        ]
        found |= zip(map(socket_key, swatch.sockets(param.name)), each, strict=False)
    return found


def of_finish(param: Param, swatch: Swatch) -> dict[str, Number]:
    kinds = [CHANNEL_KINDS[name] for name in FINISH_CHANNELS]
    title, tip = f"Paint {swatch.id + 1}", "At 0, the material's own value stays"
    each = (
        *(Number("", kind.tip, kind.usual, title=f"{title} {kind.label}") for kind in kinds),
        *(Number("", tip, title=f"{title} {kind.label} Amount") for kind in kinds),
    )
    return dict(zip(map(socket_key, finish_keys(swatch.id, param.name)), each, strict=True))


def retire(tree: NodeTree, keys: Collection[str]) -> None:
    if keys:
        tree[_KEYS] = " ".join(_SPARE + key if key in keys else key for key in numbers(tree))


def add_missing(
    tree: NodeTree, wanted: Mapping[str, SocketParam], free: Collection[str] = ()
) -> list[str]:
    """Returns the keys that are new. Each takes its own spare back, or one that is `free`."""
    keys = list(numbers(tree))
    missing = [key for key in wanted if key not in keys]
    free = [spare for spare in free if spare[1:] not in wanted]
    for key in missing:
        param, items = wanted[key], interface_inputs(tree) if free else []
        alike = (k for k in free if k in keys and items[keys.index(k)].socket_type == _type(param))
        if _SPARE + key in keys:
            keys[keys.index(_SPARE + key)] = key
        elif spare := next(alike, None):
            _describe(items[keys.index(spare)], param)
            keys[keys.index(spare)] = key
        else:
            new = tree.interface.new_socket(
                param.label, description=param.tip, socket_type=_type(param)
            )
            _describe(new, param)
            keys.append(key)
    if missing:
        tree[_KEYS] = " ".join(keys)
    return missing


def _type(param: SocketParam) -> str:
    if isinstance(param, ColorSocket):
        return "NodeSocketColor"
    return "NodeSocketInt" if param.whole else "NodeSocketFloat"


def _describe(item: NodeTreeInterfaceSocket, param: SocketParam) -> None:
    set_changed(item, "name", param.label)
    set_changed(item, "description", param.tip)
    if isinstance(param, ColorSocket):
        assert isinstance(item, NodeTreeInterfaceSocketColor)
        item.default_value = param.default or WHITE
        return
    # These bound only the slider; a typed value may go further.
    values = (*(param.soft or (param.low, param.high)), param.default)
    for name, value in zip(("min_value", "max_value", "default_value"), values, strict=True):
        set_changed(item, name, int(value) if param.whole else float(value))
    if (param.low, param.high) == (0, 1) and isinstance(item, NodeTreeInterfaceSocketFloat):
        item.subtype = "FACTOR"
