"""Brings layers that an earlier release saved up to today's format.

Each step takes a layer's group from one format to the next. A linked group is brought up to date
too, but only until the file is closed. What is derived, such as nodes and maps, follows in `sync`.
"""

import json
from collections.abc import Iterator

import bpy
from bpy.types import Node, NodeTree

from ...color.color_names import color_name
from ...files.json_data import read_color
from ...methods import regions
from ...stack.swatches import Swatch, Swatches, as_swatches
from ...stack.uniting import named, united
from ..data import owned
from ..data.changes import quietly
from ..data.links import group_of
from ..data.saved import layer_data
from . import layer_sockets, swatch_notes
from .swatch_records import looks_of, read_colors, write_records


def update_all() -> None:
    for group in bpy.data.node_groups:
        if owned.kind(group) == owned.LAYER:
            update(group)


def update(group: NodeTree) -> None:
    while (format := owned.format_of(group)) < owned.FORMAT:
        with quietly():
            _STEPS[format](group)
        group["colorway_format"] = format + 1


def _swatches_become_records(group: NodeTree) -> None:
    """In format 1 a swatch was a pair of colors, known by its row, and each colorway had its own.

    A row's number becomes its id, so its socket keeps its key, its place and its keyframes.
    """
    data = layer_data(group)
    if data.method != regions.METHOD.id:
        return
    entries = getattr(data.settings, data.method).swaps
    rows = enumerate(zip(read_colors(entries), entries, strict=True))
    shown = tuple(Swatch(row, old, locked=entry.locked) for row, (old, entry) in rows)
    saved = sorted(data.saved, key=lambda entry: entry.number)
    values = [json.loads(entry.data) for entry in saved]
    dropped = _dropped(group)
    lists = [shown, *(_from_pairs(each.get("swaps", ())) for each in values)]
    records, *colorways = united(lists)
    for entry, each, swatches in zip(saved, values, colorways, strict=True):
        kept = {k: v for k, v in each.items() if regions.METHOD.params[k].scope != "layer"}
        entry.data = json.dumps(kept | {"swaps": looks_of(swatches)})
    write_records(entries, named(records))
    swatch_notes.note_found(group, named(records))
    swatch_notes.spend_ids(group, records)
    _add_sockets(group, records)
    _put_aside(group, dropped, len(records))


def _from_pairs(pairs: list[list[object]]) -> Swatches:
    return as_swatches((read_color(old), read_color(new)) for old, new in pairs)


def _add_sockets(group: NodeTree, records: Swatches) -> None:
    param = regions.METHOD.params["swaps"]
    wanted = layer_sockets.of_method(regions.METHOD) | layer_sockets.of_swatches(param, records)
    values = {layer_sockets.socket_key(k): v for each in records for k, v in each.sockets().items()}
    added = layer_sockets.add_missing(group, wanted)
    for node in _nodes_with(group):
        for key in values.keys() & added:
            node.inputs[layer_sockets.numbers(group)[key]].default_value = values[key]


def _nodes_with(group: NodeTree) -> Iterator[Node]:
    data = bpy.data
    trees = (
        *(k.node_tree for k in (*data.materials, *data.worlds, *data.lights)),
        *data.node_groups,
    )
    return (node for tree in trees if tree for node in tree.nodes if group_of(node) == group)


def _dropped(group: NodeTree) -> dict[int, Swatches]:
    """What Fewer had dropped, by the colorway's number."""
    keys = [key for key in group.keys() if key.startswith("colorway_dropped_")]  # noqa: SIM118
    return {int(key.rpartition("_")[2]): _from_pairs(json.loads(group.pop(key))) for key in keys}


def _put_aside(group: NodeTree, dropped: dict[int, Swatches], count: int) -> None:
    rows = list(zip(*united(list(dropped.values())), strict=True))
    for k, row in reversed(list(enumerate(rows))):
        id = swatch_notes.next_id(group)
        variants = [Swatch(id, each.old, color_name(each.pick)).with_look(each) for each in row]
        swatch_notes.spend_ids(group, variants)
        swatch_notes.put_aside(group, count + k, dict(zip(dropped, variants, strict=True)))


_STEPS = {1: _swatches_become_records}
