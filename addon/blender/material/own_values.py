"""A colorway changes only when the user edits it.

A layer's node holds the active colorway, but in two cases it shows something else. Keyframes and
drivers set a socket in all colorways. And a muted node would be off for all objects, so while they
show different colorways, a layer that is off in the active one has Strength 0 instead.

The colorway's own values are then held aside. Whatever keeps or changes a colorway goes through
`read` and `write` here, and not through the node.
"""

import json
from collections.abc import Collection

from ...stack.method import Layer
from ...stack.params import Values
from ...stack.socket_values import all_sockets, with_sockets
from ..data.animation import curves_of
from .layer_nodes import LayerNode

_HELD = "colorway_held"
_FADED = "faded_from"  # Among the held values: the Strength of a layer that is off but not muted.


def read(layer: LayerNode) -> Layer:
    """The layer in the active colorway."""
    held = _held(layer)
    if is_faded(layer):
        held |= {"enabled": False, "strength": held[_FADED]}
    return _with_parts(layer.read(), held)


def write(layer: LayerNode, values: Values, stays_on: bool = False) -> None:
    """Changes the active colorway. `stays_on` says that other objects need the node."""
    keyed = keyed_parts(layer)
    if not (keyed or stays_on or _held(layer)):
        layer.write(values)
        return
    own = read(layer).changed(values)
    held = {name: value for name, value in _parts(own).items() if name in keyed}
    shown = as_shown(layer, own)
    if stays_on and not own.enabled and not keyed & {"enabled", "strength"}:
        held[_FADED] = own.values["strength"]
        shown = shown.changed({"enabled": True, "strength": 0.0})
    layer.write(shown.values)
    if (text := json.dumps(held) if held else "") != layer.tree.get(_HELD, ""):
        layer.tree[_HELD] = text


def shows_own(layer: LayerNode, names: Collection[str]) -> bool:
    """Quick, and true only where these sockets hold the active colorway's own values."""
    held = _held(layer)
    return _FADED not in held and {*held, *_keyed(layer, names)}.isdisjoint(names)


def is_out_of_date(layer: LayerNode) -> bool:
    """Whether keyframes or the eye have changed which values must be held aside."""
    return bool(layer.node.mute or _held(layer).keys() != keyed_parts(layer))


def is_faded(layer: LayerNode) -> bool:
    """Whether the layer is off in the active colorway alone. Raising Strength turns it on."""
    return _FADED in _held(layer) and layer.socket("strength").default_value == 0


def as_shown(layer: LayerNode, own: Layer) -> Layer:
    """A colorway's values as they render at this frame."""
    if keyed := keyed_parts(layer):
        return _with_parts(own, {k: v for k, v in _parts(layer.read()).items() if k in keyed})
    return own


def keyed_parts(layer: LayerNode) -> set[str]:
    """The sockets that keyframes or drivers set, and "enabled" if they set the eye."""
    if not layer.node.id_data.animation_data:
        return set()
    names = layer.parameter_names()
    keyed = _keyed(layer, [*names, "enabled"])
    # A part's color also says whether it follows its paint.
    return keyed | {f"{name}_own" for name in keyed}.intersection(names)


def _keyed(layer: LayerNode, names: Collection[str]) -> set[str]:
    def path(name: str) -> str:
        if name == "enabled":
            return layer.node.path_from_id("mute")
        return layer.socket(name).path_from_id("default_value")

    paths = {curve.data_path for curve in curves_of(layer.node.id_data)}
    return {name for name in names if path(name) in paths} if paths else set()


def _held(layer: LayerNode) -> dict[str, object]:
    stored = json.loads(text) if (text := layer.tree.get(_HELD)) else {}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}


def _parts(layer: Layer) -> dict[str, object]:
    """What can be keyframed, by the socket's name."""
    return {"enabled": layer.enabled, **all_sockets(layer)}


def _with_parts(layer: Layer, parts: Values) -> Layer:
    if not parts:
        return layer
    return with_sockets(layer, parts).changed({"enabled": parts.get("enabled", layer.enabled)})
