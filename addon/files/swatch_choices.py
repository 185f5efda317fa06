"""A swatch's choice as JSON: a word, `{"same_as": id}`, or a list of colors."""

import json

from .. import limits
from ..color.named import NamedColor
from ..stack.swatch_choice import AUTO, FREE, NEUTRAL, OWN, READY_LISTS, SAME, SwatchChoice
from .json_data import (
    fields,
    items,
    known,
    read_color,
    read_id,
    read_text,
    write_colors,
)


def read_choice(data: object) -> SwatchChoice:
    if isinstance(data, dict):
        other = fields(data, ("same_as",), "a choice").get("same_as")
        return SwatchChoice(SAME, read_id(other))
    if isinstance(data, list):
        entries = items(data, "colors", 1, limits.PALETTE_COLORS)
        return SwatchChoice(OWN, colors=tuple(map(_named_color, entries)))
    return SwatchChoice(known(data, (AUTO, FREE, NEUTRAL, *READY_LISTS), "choice"))


def _named_color(data: object) -> NamedColor:
    if not isinstance(data, dict):
        return NamedColor(read_color(data))
    found = fields(data, ("color", "name"), "a color")
    return NamedColor(read_color(found.get("color")), read_text(found.get("name", "")))


def write_choice(choice: SwatchChoice) -> object:
    if choice.kind == SAME:
        return {"same_as": choice.same_as}
    if choice.kind != OWN:
        return choice.kind
    pairs = zip(write_colors(tuple(k.color for k in choice.colors)), choice.colors, strict=True)
    return [{"color": color, "name": k.name} if k.name else color for color, k in pairs]


def choice_text(choice: SwatchChoice) -> str:
    """As a .blend keeps it. Empty for the default."""
    return "" if choice.kind == AUTO else json.dumps(write_choice(choice))


def choice_in(text: str) -> SwatchChoice:
    return read_choice(json.loads(text)) if text else SwatchChoice()
