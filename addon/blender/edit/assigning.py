"""Which object shows which colorway."""

import random
from collections.abc import Iterable, Sequence

from bpy.types import Object

from ...errors import ColorwayError
from ...stack.program import compile_colorways
from ..data import owned
from ..data.changes import quietly
from ..data.hierarchy import root_of
from ..material.colorways import OBJECT_PROPERTY, Colorways, shown_colorway


def things_among(
    colorways: Colorways, objects: Sequence[Object], whole: bool = True
) -> list[list[Object]]:
    """The list's objects, in groups that get one colorway: if `whole`, by hierarchy."""
    key = root_of if whole else lambda obj: obj
    groups: dict[Object, list[Object]] = {key(obj): [] for obj in objects}
    for obj in colorways.objects():
        groups.get(key(obj), []).append(obj)
    found = [groups[root] for root in sorted(groups, key=lambda obj: obj.name) if groups[root]]
    if not found:
        raise ColorwayError("None of the selected objects has these colorways")
    return found


def check_assignable(colorways: Colorways, objects: Iterable[Object]) -> None:
    for obj in objects:
        owned.check_editable(obj)
    for layer in colorways.layers() if colorways.entries else ():
        # Raises where one material cannot hold them all.
        compile_colorways([[variant] for variant in colorways.variants(layer).values()])


def assign_colorways(colorways: Colorways, numbers: dict[Object, int]) -> None:
    check_assignable(colorways, numbers)
    _assign(colorways, numbers)


def _assign(colorways: Colorways, numbers: dict[Object, int]) -> None:
    if colorways.data.per_object == "random":  # The others keep what chance gave them.
        material = colorways.materials[0]
        others = (obj for obj in colorways.objects() if not obj.library)
        numbers = {k: colorways.number(shown_colorway(material, k)) for k in others} | numbers
    with colorways.editing(), quietly():
        colorways.data.per_object = "assigned"
    for obj, number in numbers.items():
        obj[OBJECT_PROPERTY] = number
        obj.update_tag()


def scatter(colorways: Colorways, things: Sequence[Sequence[Object]], seed: int) -> None:
    check_assignable(colorways, (obj for thing in things for obj in thing))
    deal(colorways, things, [entry.number for entry in colorways.entries], seed)


def deal(
    colorways: Colorways, things: Sequence[Sequence[Object]], deck: list[int], seed: int
) -> None:
    """Deals out these colorways' numbers like cards, so that each is used about as often."""
    dice = random.Random(seed)
    numbers = deck * (len(things) // len(deck)) + dice.sample(deck, len(things) % len(deck))
    dice.shuffle(numbers)
    dealt = zip(things, numbers, strict=True)
    _assign(colorways, {obj: number for thing, number in dealt for obj in thing})
