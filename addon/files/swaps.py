"""The entries of `swaps`, as pairs of colors or as objects."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from .. import limits
from ..errors import ColorwayError
from ..parts.clicks import Clicks, Point
from ..stack.channel_kinds import FINISH_CHANNELS
from ..stack.swatches import MOST_CONTRAST, WHOLE_FINISH, Swatch, Swatches, same_color
from .json_data import (
    describe,
    fields,
    items,
    read_color,
    read_id,
    read_number,
    read_text,
    write_colors,
)
from .reading import about
from .swatch_choices import read_choice, write_choice

_KEYS = (
    "id",
    "name",
    "from",
    "at",
    "not",
    "size",
    "alike",
    "paint",
    "softness",
    "locked",
    "choice",
    "faces",
    "not_faces",
)
_LOOK_KEYS = ("to", "to_name", "contrast", *FINISH_CHANNELS, "finish_amounts")
_MOST_POINTS = 1 << 16
_MOST_FACES = 1 << 24
_MOST_STEPS = 1000
_FARTHEST = 1e12
_NO_ID = -1

Entry = Mapping[str, object]
T = TypeVar("T")


def read_swaps(data: object, layer: Swatches = (), strict: bool = True) -> Swatches:
    """In a colorway, an entry stands for the `layer`'s swatch of the same id or the same place.

    Blender lets a typed number pass any bound, so what it saved is read without `strict`.
    """
    found: list[Swatch] = []
    for number, entry in enumerate(items(data, "swaps", 0, limits.SWAPS), 1):
        with about(f"swap {number}"):
            taken = {swatch.id for swatch in found}
            swatch = _read(_as_object(entry), [k for k in layer if k.id not in taken], strict)
        found.append(replace(swatch, id=_NO_ID) if swatch.id in taken else swatch)
    taken = {swatch.id for swatch in (*found, *layer)}
    for k, swatch in enumerate(found):
        if swatch.id == _NO_ID:
            found[k] = replace(swatch, id=max(taken) + 1 if k in taken else k)
            taken.add(found[k].id)
    paints = {swatch.id for swatch in found if not swatch.is_part}
    return tuple(k if k.is_part and k.paint in paints else replace(k, paint=None) for k in found)


def _as_object(entry: object) -> Entry:
    if not isinstance(entry, dict):
        return dict(zip(("from", "to"), items(entry, "colors", 2, 2), strict=True))
    found = fields(entry, (*_KEYS, *_LOOK_KEYS), "a swap")
    return {key: value for key, value in found.items() if value is not None}


def _read(entry: Entry, layer: list[Swatch], strict: bool) -> Swatch:
    def value(key: str, read: Callable[[object], T], default: T) -> T:
        with about(f"'{key}'"):
            return read(entry[key]) if key in entry else default

    def contrast(data: object) -> float:
        return read_number(data, *((0, MOST_CONTRAST) if strict else (-_FARTHEST, _FARTHEST)))

    id, old = value("id", read_id, _NO_ID), value("from", read_color, None)
    clicks = None
    if "at" in entry:
        at, not_at = (value(key, _points, _points([])) for key in ("at", "not"))
        clicks = Clicks(at, not_at, value("size", _steps, 0), value("alike", _toggle, True))
        _check_clicks(clicks, strict)
    elif stray := next((key for key in ("not", "size", "alike") if entry.get(key)), None):
        raise ColorwayError(f"'{stray}' needs 'at'")
    given = Swatch(id, old, clicks=clicks)
    known = next((swatch.plain for swatch in layer if _stands_for(given, swatch)), given)
    if known.old is None and known.clicks is None:
        raise ColorwayError("it needs 'from', the color in the texture, or 'at'")
    if known.clicks is None and (entry.get("faces") or entry.get("not_faces")):
        raise ColorwayError("'faces' and 'not_faces' change a part, so it needs 'at'")
    finish = (value(key, _factor, None) for key in FINISH_CHANNELS)
    return replace(
        known.with_finish(finish, value("finish_amounts", _amounts, WHOLE_FINISH)),
        old=old or known.old,
        name=value("name", read_text, known.name),
        paint=value("paint", read_id, known.paint),
        softness=value("softness", _factor, known.softness),
        locked=value("locked", _toggle, known.locked),
        choice=value("choice", read_choice, known.choice),
        faces=value("faces", _face_points, known.faces),
        not_faces=value("not_faces", _face_points, known.not_faces),
        new=value("to", read_color, None),
        contrast=value("contrast", contrast, known.contrast),
        new_name=value("to_name", read_text, ""),
    )


def _stands_for(given: Swatch, swatch: Swatch) -> bool:
    if given.id not in (_NO_ID, swatch.id):
        return False
    if given.old is None:
        return given.clicks == swatch.clicks if given.clicks else given.id == swatch.id
    is_alike = same_color(given.old, swatch.old) if swatch.old else True
    return is_alike and given.clicks == swatch.clicks


def _check_clicks(clicks: Clicks, strict: bool) -> None:
    if strict and not clicks.at:
        raise ColorwayError("'at' needs at least one point")
    if len({len(point) for point in (*clicks.at, *clicks.not_at)}) > 1:
        raise ColorwayError("its points must be all [x, y] on an image or all [x, y, z] on a model")
    if strict and (both := {*clicks.at} & {*clicks.not_at}):
        raise ColorwayError(f"the point {list(min(both))} is in both 'at' and 'not'")


def _points(data: object, most: int = _MOST_POINTS) -> tuple[Point, ...]:
    points = items(data, "points", 0, most)
    if points and isinstance(points[0], int | float):
        points = [points]
    return tuple(
        tuple(read_number(k, -_FARTHEST, _FARTHEST) for k in items(point, "coordinates", 2, 3))
        for point in points
    )


def _face_points(data: object) -> tuple[Point, ...]:
    points = _points(data, _MOST_FACES)
    if any(len(point) != 3 for point in points):
        raise ColorwayError("faces are given by points [x, y, z] on a model")
    return points


def _factor(data: object) -> float:
    return read_number(data, 0, 1)


def _amounts(data: object) -> tuple[float, ...]:
    return tuple(map(_factor, items(data, "numbers", 3, 3)))


def _steps(data: object) -> int:
    return int(read_number(data, -_MOST_STEPS, _MOST_STEPS, whole=True))


def _toggle(data: object) -> bool:
    if not isinstance(data, bool):
        raise ColorwayError(f"expected true or false, not {describe(data)}")
    return data


def write_swaps(swatches: Swatches) -> list[object]:
    """A swatch that is no more than two colors is written as a pair."""
    # An id is its position unless it is given. One that a part refers to must survive reordering.
    with_ids = any(k != each.id or each.paint is not None for k, each in enumerate(swatches))
    entries = (_written(swatch, with_ids) for swatch in swatches)
    return [list(k.values()) if list(k) == ["from", "to"] else k for k in entries]


def _written(swatch: Swatch, with_id: bool) -> Entry:
    plain = _all_keys(Swatch(_NO_ID if with_id else swatch.id))
    return {key: value for key, value in _all_keys(swatch).items() if value != plain[key]}


def _all_keys(swatch: Swatch) -> Entry:
    clicks = swatch.clicks or Clicks(())
    return {
        "id": swatch.id,
        "name": swatch.name,
        "from": swatch.old and write_colors((swatch.old,))[0],
        "to": swatch.new and write_colors((swatch.new,))[0],
        "to_name": swatch.new_name,
        "contrast": float(f"{swatch.contrast:.7g}"),
        **{
            name: value and float(f"{value:.7g}")
            for name, value in zip(FINISH_CHANNELS, swatch.finish, strict=True)
        },
        "finish_amounts": list(swatch.finish_amounts),
        "softness": float(f"{swatch.softness:.7g}"),
        "locked": swatch.locked,
        "choice": write_choice(swatch.choice),
        "paint": swatch.paint,
        "at": [list(point) for point in clicks.at] if swatch.clicks else None,
        "not": [list(point) for point in clicks.not_at],
        "faces": [list(point) for point in swatch.faces],
        "not_faces": [list(point) for point in swatch.not_faces],
        "size": int(clicks.size),
        "alike": bool(clicks.alike),
    }
