"""Putting lists of swatches together: one for all colorways, with a name for each swatch."""

from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count

from ..color.color_names import color_name
from ..color.colors import to_hexes
from .swatches import Swatch, Swatches, with_looks


def united(lists: Sequence[Swatches]) -> list[Swatches]:
    """Each gets the swatches of all, and leaves those unchanged that it did not have.

    Swatches are the same if they are in the same place. The first list keeps its ids.
    """
    records: dict[Hashable, Swatch] = {}
    renumbered = []
    for swatches in lists:
        places = [_place(swatch) for swatch in swatches]
        keys = [(place, places[:k].count(place)) for k, place in enumerate(places)]
        new = [key for key in keys if key not in records]
        for key, swatch in zip(keys, swatches, strict=True):
            taken = {record.id for record in records.values()}
            id = max(taken) + 1 if swatch.id in taken else swatch.id
            records.setdefault(key, replace(swatch, id=id))
        ids = {swatch.id: records[key].id for key, swatch in zip(keys, swatches, strict=True)}
        for key in new:
            if (paint := records[key].paint) is not None:
                records[key] = replace(records[key], paint=ids.get(paint))
        renumbered.append([replace(swatch, id=ids[swatch.id]) for swatch in swatches])
    return [with_looks(records.values(), swatches) for swatches in renumbered]


def named(swatches: Iterable[Swatch]) -> Swatches:
    """Those without a name are called after their color, and no two have the same."""
    found: list[Swatch] = []
    swatches = list(swatches)
    for swatch in swatches:
        taken = {each.name for each in (*swatches, *found)}
        name = swatch.name or free_name(color_name(swatch.pick), taken)
        found.append(replace(swatch, name=name))
    return tuple(found)


def in_list_order(swatches: Swatches) -> list[int]:
    """Positions in `swatches`. Parts that are under no paint come last."""
    paints = {swatch.id: k for k, swatch in enumerate(swatches) if not swatch.is_part}

    def rank(k: int) -> tuple[int, bool]:
        swatch = swatches[k]
        paint = swatch.paint if swatch.is_part else swatch.id
        return len(swatches) if paint is None else paints.get(paint, len(swatches)), swatch.is_part

    return sorted(range(len(swatches)), key=rank)


def free_name(name: str, taken: Container[str]) -> str:
    stem = name.rstrip("0123456789 ") or name
    return next(k for k in chain([name], (f"{stem} {n}" for n in count(2))) if k not in taken)


def _place(swatch: Swatch) -> Hashable:
    return swatch.clicks or to_hexes([swatch.pick[:3]])[0]
