"""What a list of colorways notes about those that were generated."""

import json
from typing import NamedTuple

from ...color.colors import from_hex, to_hexes
from ...color.named import NamedColor
from ...generate.sources import ColorSource
from .colorways import Colorways

LIBRARY = "library"  # A source's kind: whatever the file's library holds by then.
_SOURCE, _MADE = "colorway_source", "colorway_generated"


class Origin(NamedTuple):
    """How a colorway was when it was generated, to tell whether the user has changed it since."""

    name: str
    stamp: str
    is_of_crowd: bool


def last_source(colorways: Colorways) -> ColorSource:
    kind, colors = json.loads(colorways.record.get(_SOURCE, '["random", []]'))
    return ColorSource(kind, tuple(NamedColor(from_hex(code), name) for code, name in colors))


def note_source(colorways: Colorways, source: ColorSource) -> None:
    codes = to_hexes([each.color for each in source.colors]) if source.colors else []
    colors = list(zip(codes, (each.name for each in source.colors), strict=True))
    colorways.record[_SOURCE] = json.dumps([source.kind, colors])


def origins(colorways: Colorways) -> dict[int, Origin]:
    """By number."""
    return {int(k): Origin(*v) for k, v in json.loads(colorways.record.get(_MADE, "{}")).items()}


def note_origins(colorways: Colorways, made: dict[int, Origin]) -> None:
    numbers = {entry.number for entry in colorways.entries}
    kept = {k: v for k, v in (origins(colorways) | made).items() if k in numbers}
    colorways.record[_MADE] = json.dumps(kept)
