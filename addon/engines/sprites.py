"""Where the layers of a layered sprite lie, on their sheet and in the picture."""

import json
from collections.abc import Sequence
from typing import NamedTuple


class PlacedLayer(NamedTuple):
    """In pixels, with Y down."""

    name: str
    region: tuple[int, int, int, int]  # Left, top, width and height on the sheet.
    position: tuple[float, float]  # Of its top left corner, from that of the canvas.
    x_axis: tuple[float, float]  # Where one pixel to the right leads, once turned and scaled.
    y_axis: tuple[float, float]
    gradient: int
    visible: bool


class SpriteLayout(NamedTuple):
    name: str
    size: tuple[int, int]  # Of the canvas.
    colorway: int
    layers: tuple[PlacedLayer, ...]  # From the back to the front.


def layout_file(layouts: Sequence[SpriteLayout], texture: str) -> bytes:
    sprites = [k._asdict() | {"layers": [each._asdict() for each in k.layers]} for k in layouts]
    text = json.dumps({"texture": texture, "sprites": sprites}, indent=1, ensure_ascii=False)
    return f"{text}\n".encode()
