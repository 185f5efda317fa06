"""The file's library of named colors. A swatch uses an entry by having its name and its color."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np
from bpy.types import NodeTree

from ... import limits
from ...color.color_names import shade_names
from ...color.colors import Color, from_bytes, from_hex, to_encoded, to_hex, to_hexes
from ...color.named import NamedColor
from ...color.oklch import lab_of
from ...errors import ColorwayError
from ...generate.schemes import nearest
from ...generate.sources import usable
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatches import Swatch, same_color
from ..data import owned
from ..data.changes import edit, quietly
from ..material.colorways import own_stacks
from ..material.layer_nodes import layer_nodes
from ..material.owners import owners, tree_of
from . import editing

if TYPE_CHECKING:
    from bpy.types import bpy_prop_array, bpy_prop_collection_idprop

PROPERTY = "colorway_library"  # On the empty node group that holds the library.
_KIND = "library"


class LibraryEntry(Protocol):
    name: str
    color: "bpy_prop_array[float]"  # sRGB values.
    used_as: str  # The name and hex code that swatches know it by, as JSON.


class LibraryData(Protocol):
    entries: "bpy_prop_collection_idprop[LibraryEntry]"
    active: int


def data() -> LibraryData | None:
    group = next(owned.groups(_KIND), None)
    return _data_of(group) if group else None


def _data_of(group: NodeTree) -> LibraryData:
    return cast(LibraryData, group.path_resolve(PROPERTY))


def need_data() -> LibraryData:
    if not (found := data()) or not found.entries:
        raise ColorwayError("The library is empty; load a palette under Colorways > Library")
    return found


def colors() -> tuple[NamedColor, ...]:
    """In the list's order."""
    if not (found := data()) or not found.entries:
        return ()
    encoded = np.empty(len(found.entries) * 3, np.float32)
    found.entries.foreach_get("color", encoded)
    palette = from_bytes(np.rint(encoded.reshape(-1, 3) * 255).astype(int))
    return tuple(map(NamedColor, palette, found.entries.keys()))


def add(given: Iterable[NamedColor]) -> int:
    """Returns how many were new. Those without a name are called after their shade."""
    present, wanted = colors(), usable(given, once=False)
    known = {*present, *(NamedColor(each.color) for each in present)}
    new = [each for each in dict.fromkeys(wanted) if each not in known]
    if len(present) + len(new) > limits.PALETTE_FILE_COLORS:
        raise ColorwayError(f"The library holds at most {limits.PALETTE_FILE_COLORS:,} colors")
    if not new:
        return 0
    if not (found := data()):
        group = owned.new_group(".Colorway Library", _KIND)
        group.use_fake_user = True
        found = _data_of(group)
    palette = tuple(each.color for each in new)
    rows = zip(_names(new, present), to_hexes(palette), to_encoded(palette).tolist(), strict=True)
    with quietly():
        for name, code, encoded in rows:
            entry = found.entries.add()
            entry.name, entry.used_as = name, json.dumps([name, code])
            entry.color[:] = encoded[:3]
        found.active = len(present)
    return len(new)


def _names(new: Sequence[NamedColor], present: Sequence[NamedColor]) -> list[str]:
    taken, counts, names = {each.name for each in (*present, *new)}, dict[str, int](), []
    for each, shade in zip(new, shade_names(tuple(k.color for k in new)), strict=True):
        name = each.name
        while not name or (name in taken and not each.name):
            counts[shade] = counts.get(shade, 0) + 1
            name = f"{shade} {counts[shade]}" if counts[shade] > 1 else shade
        names.append(name)
    return names


def remove(index: int) -> None:
    """Swatches keep its color and its name."""
    found = need_data()
    found.entries.remove(min(index, len(found.entries) - 1))
    found.active = max(min(index, len(found.entries) - 1), 0)


def named(name: str) -> NamedColor:
    need_data()
    wanted = name.strip().casefold()
    if found := next((each for each in colors() if each.name.casefold() == wanted), None):
        return found
    raise ColorwayError(f"The library has no color named '{name}'")


def nearest_to(given: Sequence[Color]) -> list[NamedColor]:
    need_data()
    entries = colors()
    return [entries[k] for k in nearest(lab_of(given), lab_of([each.color for each in entries]))]


def with_names(given: Iterable[NamedColor]) -> list[NamedColor]:
    """A color that the library has takes its name from there, unless it brings one."""
    names = {each.color: each.name for each in reversed(colors())}
    return [NamedColor(color, name or names.get(color, "")) for color, name in given]


def follow(entry: LibraryEntry) -> None:
    """After the user has changed an entry: so do its swatches, in every colorway."""
    name, code = json.loads(entry.used_as)
    (color,) = from_bytes(np.rint(np.array([entry.color[:]]) * 255))
    old, new = NamedColor(from_hex(code), name), NamedColor(color, entry.name.strip() or name)
    with quietly():
        entry.name, entry.used_as = new.name, json.dumps([new.name, to_hex(color)])
    if new != old:
        _change_swatches(lambda swatch: _with_entry(swatch, old, new))


def _with_entry(swatch: Swatch, old: NamedColor, new: NamedColor) -> Swatch:
    if swatch.new_name == old.name and same_color(swatch.color, old.color):
        swatch = replace(swatch, new=new.color, new_name=new.name)
    listed = tuple(new if each == old else each for each in swatch.choice.colors)
    return replace(swatch, choice=swatch.choice._replace(colors=listed))


@edit()
def _change_swatches(change: Callable[[Swatch], Swatch]) -> None:
    def changed(layer: Layer) -> Values:
        return {"swaps": tuple(map(change, layer.values["swaps"]))}

    for owner in (each for each in list(owners()) if not each.override_library):
        for layer in layer_nodes(tree_of(owner)):
            if layer.tree.library or owned.is_newer(layer.tree) or not layer.swatches:
                continue
            variants = (each for (each,) in own_stacks(owner, [layer]).values())
            if any(changed(each)["swaps"] != each.values["swaps"] for each in variants):
                editing.change_everywhere(owner, layer, changed, shared=False)
