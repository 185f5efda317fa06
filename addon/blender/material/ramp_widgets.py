"""A layer's ramps. One Color Ramp node holds the one being edited; the rest are kept as JSON."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from bpy.types import ColorRamp, Node, NodeTree, ShaderNodeValToRGB

from ... import limits
from ...color.ramp import Ramp, simplified
from ...files.values import read_ramp, write_ramp
from ...methods.registry import METHODS
from ..data import working_space
from ..data.links import new_node
from ..data.saved import RampEntry, RampStore, layer_data

_BY_HUE = ("hsv", "hsl")  # The widget holds these spaces, and an entry the others.


def widget(tree: NodeTree, name: str) -> ShaderNodeValToRGB | None:
    ramps = (node for node in tree.nodes if isinstance(node, ShaderNodeValToRGB))
    return next((node for node in ramps if node.get("colorway_ramp") == name), None)


def _ramp_of(node: ShaderNodeValToRGB) -> ColorRamp:
    assert node.color_ramp
    return node.color_ramp


def is_widget(node: Node) -> bool:
    return "colorway_ramp" in node


@lru_cache(maxsize=4096)
def _parsed(data: str, name: str, space: str) -> Ramp:
    ramp = read_ramp(json.loads(data))
    return replace(ramp, name=name, space=ramp.space if ramp.space in _BY_HUE else space)


def _look(ramp: ColorRamp) -> str:
    stops = [(stop.position, *stop.color) for stop in ramp.elements]
    modes = ramp.color_mode, ramp.interpolation, ramp.hue_interpolation
    return f"{zlib.crc32(repr((stops, modes)).encode()):x}"


def read(tree: NodeTree, name: str, store: RampStore) -> tuple[Ramp, ...]:
    ramps = [_parsed(entry.data, entry.name, entry.space) for entry in store.entries]
    if store.shown < len(ramps):
        ramps[store.shown] = read_one(tree, name, store, store.shown)
    return tuple(ramps)


def read_one(tree: NodeTree, name: str, store: RampStore, index: int) -> Ramp:
    entry = store.entries[index]
    node = index == store.shown and widget(tree, name)
    # Until it is touched, the widget may be only a sketch of a ramp with more stops than it holds.
    if node and _look(_ramp_of(node)) != store.loaded:
        return _from_widget(_ramp_of(node), entry)
    return _parsed(entry.data, entry.name, entry.space)


def _from_widget(ramp: ColorRamp, entry: RampEntry) -> Ramp:
    stops = [(stop.position, working_space.read_color(stop.color[:])) for stop in ramp.elements]
    return Ramp(
        tuple(sorted(stops, key=lambda stop: stop[0])),
        ramp.interpolation.lower(),
        entry.space if ramp.color_mode == "RGB" else ramp.color_mode.lower(),
        ramp.hue_interpolation.lower(),
        entry.name,
    )


def write(tree: NodeTree, name: str, store: RampStore, ramps: Sequence[Ramp]) -> None:
    store.entries.clear()
    for ramp in ramps:
        entry = store.entries.add()
        entry.name = ramp.name
        entry.space = "linear" if ramp.space in _BY_HUE else ramp.space
        entry.data = json.dumps(write_ramp(ramp))
    _show(tree, name, store)


def follow_active(tree: NodeTree) -> None:
    """Puts the gradient that the user chose in each widget, keeping the edits to the one before."""
    settings = getattr(layer_data(tree).settings, layer_data(tree).method)
    for name in METHODS[layer_data(tree).method].params:
        store = getattr(settings, name, None)
        if (
            store
            and getattr(store, "entries", None)
            and (store.active != store.shown or not widget(tree, name))
        ):
            if store.shown < len(store.entries):
                edited = read_one(tree, name, store, store.shown)
                store.entries[store.shown].data = json.dumps(write_ramp(edited))
            _show(tree, name, store)


def _show(tree: NodeTree, name: str, store: RampStore) -> None:
    store.shown = store.active = min(store.active, len(store.entries) - 1)
    entry = store.entries[store.shown]
    node = widget(tree, name) or _new_widget(tree, name)
    _fill(_ramp_of(node), simplified(_parsed(entry.data, "", entry.space), limits.WIDGET_STOPS))
    store.loaded = _look(_ramp_of(node))


def _new_widget(tree: NodeTree, name: str) -> ShaderNodeValToRGB:
    others = sum(map(is_widget, tree.nodes))
    node = new_node(tree, ShaderNodeValToRGB)
    node["colorway_ramp"] = name
    node.label = "Built into the Lookup Texture"
    node.location, node.select = (240, -260 * others), False
    return node


def _fill(target: ColorRamp, ramp: Ramp) -> None:
    modes = {
        "color_mode": ramp.space if ramp.space in _BY_HUE else "rgb",
        "interpolation": ramp.interpolation,
        "hue_interpolation": ramp.hue_path,
    }
    for name, mode in modes.items():
        setattr(target, name, mode.upper())
    stops = target.elements
    while len(stops) > 1:
        stops.remove(stops[-1])
    stops[0].position = ramp.stops[0][0]
    for position, _ in ramp.stops[1:]:
        stops.new(position)
    # Only now: adding a stop sorts them, and may swap two that share a position.
    for stop, color in zip(stops, ramp.colors, strict=True):
        stop.color = working_space.scene_color(color)
