"""A layer's values in each colorway, by the colorway's number: JSON, and pointers to images."""

import json
from functools import lru_cache
from typing import Any

from ...color.pixels import Picture
from ...files.values import ValueReader, write_values
from ...stack.method import Method
from ...stack.params import Values
from ...stack.swatches import Swatches
from ..data.images import BlenderPicture, as_image
from ..data.saved import LayerData
from . import swatch_records


class _Slot(int):
    """Stands for one of a saved entry's images, which cannot be cached across an undo."""


def save(layer: LayerData, number: int, method: Method, values: Values) -> None:
    forget(layer, number)
    entry, params = layer.saved.add(), method.params
    entry.number = number

    def keep(picture: Picture) -> int:
        entry.images.add().image = as_image(picture)
        return len(entry.images) - 1

    own = {k: v for k, v in values.items() if params[k].scope != "layer" and k != "swaps"}
    data = write_values(method, {k: v for k, v in own.items() if not params[k].derived}, keep)
    if "swaps" in values:
        data["swaps"] = swatch_records.looks_of(values["swaps"])
    entry.data = json.dumps(data)


def load(layer: LayerData, number: int, method: Method, records: Swatches) -> Values:
    entry = next((each for each in layer.saved if each.number == number), None)
    if entry is None:
        return {}
    values = _parsed(method, records, entry.data)
    images = {name: entry.images[k].image for name, k in values.items() if isinstance(k, _Slot)}
    return {**values, **{name: i and BlenderPicture(i) for name, i in images.items()}}


def forget(layer: LayerData, number: int) -> None:
    for k in reversed([k for k, each in enumerate(layer.saved) if each.number == number]):
        layer.saved.remove(k)


@lru_cache(maxsize=1024)
def _parsed(method: Method, records: Swatches, text: str) -> Values:
    slot: Any = _Slot
    data = json.loads(text)
    looks = data.pop("swaps", None)
    values = ValueReader(slot, slot, strict=False).values(method, data)
    if looks is None:
        return values
    return {**values, "swaps": swatch_records.with_saved_looks(records, looks)}
