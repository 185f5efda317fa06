"""What a layer notes about its swatches besides their records, such as those that Fewer took."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from bpy.types import NodeTree

from ...stack.swatches import Swatch
from .swatch_records import Look, looks_of, record_in, record_text, with_saved_looks

_NEXT_ID, _ASIDE = "colorway_next_id", "colorway_aside"
_FOUND, _SELECTED = "colorway_found_names", "colorway_swatch"


def selected(group: NodeTree) -> int | None:
    return cast("int | None", group.get(_SELECTED))


def select(group: NodeTree, id: int | None) -> None:
    if id is None:
        group.pop(_SELECTED, None)
    else:
        group[_SELECTED] = id


def found_names(group: NodeTree) -> list[str]:
    """Those that Find Colors gave. A swatch with another was named or made by the user."""
    return list(json.loads(group.get(_FOUND, "[]")))


def note_found(group: NodeTree, swatches: Iterable[Swatch]) -> None:
    group[_FOUND] = json.dumps([*found_names(group), *(swatch.name for swatch in swatches)])


def next_id(group: NodeTree) -> int:
    """No swatch of the layer has ever had it, or a higher one."""
    return int(group.get(_NEXT_ID, 0))


def spend_ids(group: NodeTree, swatches: Iterable[Swatch]) -> None:
    if (after := max((swatch.id + 1 for swatch in swatches), default=0)) > next_id(group):
        group[_NEXT_ID] = after


def put_aside(group: NodeTree, position: int, variants: Mapping[int, Swatch]) -> None:
    """`variants` has the swatch by each colorway's number, or by 0 while there are none."""
    looks = {number: looks_of([swatch]) for number, swatch in variants.items()}
    _store(group, [*_aside(group), (position, record_text(next(iter(variants.values()))), looks)])


def aside(group: NodeTree, colorway: int) -> list[tuple[int, Swatch]]:
    """Each with the position that it had. The one that went last is last."""
    return [
        (position, with_saved_looks([record_in(text)], looks.get(colorway) or looks.get(0, {}))[0])
        for position, text, looks in _aside(group)
    ]


def take_back(group: NodeTree, id: int) -> None:
    _store(group, [each for each in _aside(group) if record_in(each[1]).id != id])


def forget_looks(group: NodeTree, colorway: int) -> None:
    """Those that are aside will come back unchanged in this colorway."""
    entries = _aside(group)
    for _, text, looks in entries:
        looks[colorway] = looks_of([record_in(text)])
    _store(group, entries)


_Entry = tuple[int, str, dict[int, dict[str, Look]]]


def _aside(group: NodeTree) -> list[_Entry]:
    entries = json.loads(group.get(_ASIDE, "[]"))
    return [(k, text, {int(n): v for n, v in looks.items()}) for k, text, looks in entries]


def _store(group: NodeTree, entries: Sequence[_Entry]) -> None:
    if entries:
        group[_ASIDE] = json.dumps(entries)
    else:
        group.pop(_ASIDE, None)
