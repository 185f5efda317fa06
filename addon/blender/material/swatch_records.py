"""Swatches as they are saved: a record once for the layer, and a look for each colorway."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from ...color.colors import Palette, from_encoded, to_encoded
from ...files.json_data import read_color, write_colors
from ...files.swatch_choices import choice_in, choice_text
from ...parts import Clicks
from ...stack.swatches import Swatch, Swatches
from ..data.saved import ColorEntry, SwatchEntry

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection_idprop

    ColorEntries = bpy_prop_collection_idprop[ColorEntry] | bpy_prop_collection_idprop[SwatchEntry]

# The new color as a recipe writes it, the contrast and the color's name. Then any finish, and its
# amounts.
Look = tuple[object, float, str, *tuple[Sequence[float | None], ...]]
_Fields = tuple[int, str, str, int, float, bool, str, str, str]
_NAMES = ("id", "name", "clicks", "paint", "softness", "locked", "new_name", "choice", "named")
_fields_in = attrgetter(*_NAMES)
_NO_PAINT = -1


def read_colors(entries: "ColorEntries") -> Palette:
    encoded = np.empty(len(entries) * 4, np.float32)
    entries.foreach_get("color", encoded)
    return _decoded(encoded.tobytes())


@lru_cache(maxsize=256)
def _decoded(data: bytes) -> Palette:
    return from_encoded(np.frombuffer(data, np.float32).reshape(-1, 4)) if data else ()


def write_palette(entries: "ColorEntries", colors: Palette) -> None:
    if read_colors(entries) == colors:
        return
    while len(entries) > len(colors):
        entries.remove(len(entries) - 1)
    while len(entries) < len(colors):
        entries.add()
    # Not with `foreach_set`, which passes over a linked layer that is being brought up to date.
    for entry, color in zip(entries, to_encoded(colors).tolist() if colors else (), strict=True):
        entry.color[:] = color


def read_records(entries: "bpy_prop_collection_idprop[SwatchEntry]") -> Swatches:
    """Without what the sockets hold, except the color that a name belongs to."""
    return _records(read_colors(entries), tuple(map(_fields_in, entries)))


@lru_cache(maxsize=256)
def _records(colors: Palette, rows: tuple[_Fields, ...]) -> Swatches:
    found = []
    for old, row in zip(colors, rows, strict=True):
        id, name, text, paint, softness, locked, new_name, choice, named = row
        clicks = Clicks(**json.loads(text)) if text else None
        under = None if paint == _NO_PAINT else paint
        record = Swatch(id, old, name, clicks, under, round(softness, 6), locked, choice_in(choice))
        found.append(replace(record, new=json.loads(named) if named else None, new_name=new_name))
    return tuple(found)


@lru_cache(maxsize=1024)  # Materials that share a layer all write the same.
def _fields(k: Swatch) -> _Fields:
    clicks = json.dumps(k.clicks._asdict()) if k.clicks else ""
    paint = _NO_PAINT if k.paint is None else k.paint
    softness, choice = float(np.float32(k.softness)), choice_text(k.choice)
    named = json.dumps(k.color) if k.new_name else ""
    return k.id, k.name, clicks, paint, softness, k.locked, k.new_name, choice, named


def write_records(entries: "bpy_prop_collection_idprop[SwatchEntry]", swatches: Swatches) -> None:
    write_palette(entries, tuple(swatch.pick for swatch in swatches))
    for entry, swatch in zip(entries, swatches, strict=True):
        for name, old, new in zip(_NAMES, _fields_in(entry), _fields(swatch), strict=True):
            if new != old:
                setattr(entry, name, new)


def record_text(swatch: Swatch) -> str:
    return json.dumps([swatch.pick, _fields(swatch.plain)])


def record_in(text: str) -> Swatch:
    old, fields = json.loads(text)
    fields += [""] * (len(_NAMES) - len(fields))  # Older files have fewer.
    return _records((tuple(old),), (tuple(fields),))[0]


def looks_of(swatches: Iterable[Swatch]) -> dict[str, Look]:
    """By id, ready for JSON."""
    return {str(swatch.id): _look(swatch) for swatch in swatches}


@lru_cache(maxsize=4096)  # Materials that share a layer all save the same.
def _look(k: Swatch) -> Look:
    color, contrast = k.new and write_colors((k.new,))[0], float(f"{k.contrast:.7g}")
    if k.has_finish:
        return color, contrast, k.new_name, k.finish, k.finish_amounts
    return color, contrast, k.new_name


def with_saved_looks(records: Iterable[Swatch], looks: Mapping[str, Look]) -> Swatches:
    """A swatch that has none is unchanged."""

    def dressed(record: Swatch) -> Swatch:
        if str(record.id) not in looks:
            return record.plain
        new, contrast, name, *finish = looks[str(record.id)]
        color = None if new is None else read_color(new)
        plain = record.plain
        if finish:
            plain = plain.with_finish(finish[0], (amount or 0.0 for amount in finish[1]))
        return replace(plain, new=color, contrast=contrast, new_name=name)

    return tuple(map(dressed, records))
