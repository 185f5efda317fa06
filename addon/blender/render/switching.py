"""Puts each colorway on a model in turn."""

from collections.abc import Sequence

import bpy
from bpy.types import Material

from ..data.saved import live_of
from ..data.temporary import Temporary
from ..live import sync
from ..material.colorways import Colorways


def lists_of(materials: Sequence[Material]) -> list[Colorways]:
    return [each for each in dict.fromkeys(map(Colorways.of, materials)) if each and each.entries]


class Switcher:
    """All is as it was again when `temporary` ends."""

    def __init__(self, temporary: Temporary, materials: Sequence[Material]) -> None:
        self._before = {k: (k.active_name, k.data.per_object) for k in lists_of(materials)}
        sharing = (material for each in self._before for material in each.materials)
        self._materials = list(dict.fromkeys([*materials, *sharing]))
        sync.sync(self._materials)
        temporary.callback(sync.sync, self._materials)
        for slot in (slot for obj in bpy.data.objects for slot in obj.material_slots):
            if slot.material and (live := live_of(slot.material)) in self._materials:
                temporary.set(slot, "material", live)  # A bake holds only one colorway.
        temporary.callback(self.show, None)

    def show(self, name: str | None) -> None:
        """On all objects. A list that has no colorway of this name shows what it did before."""
        for colorways, before in self._before.items():
            active, per_object = before
            if name and name in colorways.names:
                active, per_object = name, "off"
            if colorways.data.per_object != per_object:
                colorways.data.per_object = per_object
            colorways.switch(colorways.names.index(active))
        sync.follow(self._materials)  # Changes that are temporary tell nobody.
