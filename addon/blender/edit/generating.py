"""Many colorways at once, and which object shows which."""

import random
from collections.abc import Sequence
from typing import Any

from ...color.color_names import color_name
from ...color.colors import Palette
from ...errors import ColorwayError
from ...stack import variations
from ...stack.program import compile_colorways
from ...stack.variations import Change
from ..data import owned
from ..data.changes import edit
from ..material.colorways import OBJECT_PROPERTY, Colorways, check_count
from ..material.layer_nodes import LayerNode


def _locked(layer: LayerNode) -> set[int]:
    return {k for k, swatch in enumerate(getattr(layer.settings, "swaps", ())) if swatch.locked}


def _locks(colorways: Colorways) -> dict[str, set[int]]:
    """By layer id. A swatch that is locked in one material is locked in all that share it."""
    found: dict[str, set[int]] = {}
    for layer in colorways.layers():
        found.setdefault(layer.data.id, set()).update(_locked(layer))
    return found


def _main_paint(colorways: Colorways) -> tuple[str, Palette]:
    locks = _locks(colorways)
    found = variations.main_paint([(k.read(), locks[k.data.id]) for k in colorways.layers()])
    if found is None:
        raise ColorwayError("There is no color to vary: all are locked, or the layers have none")
    return found


@edit()
def _add_all(colorways: Colorways, changes: Sequence[Change]) -> None:
    """Each is named for what it makes of the main paint."""
    check_count(max(len(colorways.entries), 1) + len(changes))
    which, colors = _main_paint(colorways)
    locks = _locks(colorways)
    if not colorways.entries:  # What the sockets hold must not be lost.
        colorways.add("Original")
    for change in changes:
        name = color_name(variations.strongest(change(colors, which)))
        colorways.add(name, lambda k, c=change: variations.varied(k, c, locks[k.id]))  # type: ignore[misc]


def from_palette(colorways: Colorways, palette: Palette) -> None:
    which, _ = _main_paint(colorways)
    _add_all(colorways, [variations.painted(color, which) for color in dict.fromkeys(palette)])


def around_the_wheel(colorways: Colorways, count: int) -> None:
    """Evenly spaced, counting the active colorway as one."""
    _add_all(colorways, [variations.hue_turn(k / (count + 1)) for k in range(1, count + 1)])


def by_chance(colorways: Colorways, count: int, seed: int, amount: float) -> None:
    _add_all(colorways, [variations.by_chance(seed, k, amount) for k in range(count)])


def _show_per_object(colorways: Colorways, mode: str) -> None:
    for layer in colorways.layers():  # Raises where one material cannot hold them all.
        compile_colorways([[variant] for variant in colorways.variants(layer).values()])
    with colorways.editing():
        colorways.data.per_object = mode


def assign_colorways(colorways: Colorways, numbers: dict[Any, int]) -> None:
    for obj in numbers:
        owned.check_editable(obj)
    _show_per_object(colorways, "assigned")
    for obj, number in numbers.items():
        obj[OBJECT_PROPERTY] = number
        obj.update_tag()


def scatter(colorways: Colorways, objects: Sequence[Any], seed: int) -> None:
    """Deals the colorways out like cards, so that each is used about as often."""
    numbers = [colorways.entries[k % len(colorways.entries)].number for k in range(len(objects))]
    random.Random(seed).shuffle(numbers)
    ordered = sorted(objects, key=lambda obj: obj.name)
    assign_colorways(colorways, dict(zip(ordered, numbers, strict=True)))
