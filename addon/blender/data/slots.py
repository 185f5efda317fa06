"""Which objects wear a live material, and which its bake."""

from collections.abc import Sequence
from typing import cast

import bpy
from bpy.types import Material, Mesh, Object

from .saved import live_of, material_data


def slot_numbers(obj: Object, material: Material) -> list[int]:
    """The slots that hold the material, or a bake of it."""
    held = ((k, slot.material) for k, slot in enumerate(obj.material_slots) if slot.material)
    return [k for k, each in held if material in (each, live_of(each))]


def assign(objects: Sequence[Object], live: Material, material: Material) -> None:
    """Puts `material` where the objects have `live` or a bake of it, and on no other object."""
    chosen = set(objects)
    shared = {obj.data for obj in bpy.data.objects if obj not in chosen}
    for obj in objects:
        for number in slot_numbers(obj, live):
            slot = obj.material_slots[number]
            if obj.data in shared or obj.data.library:
                slot.link = "OBJECT"
            slot.material = material


def back_to_live(objects: Sequence[Object]) -> int:
    """Returns how many slots got their live material back."""
    slots = [(obj, k, slot) for obj in objects for k, slot in enumerate(obj.material_slots)]
    baked = [each for each in slots if each[2].material and material_data(each[2].material).live]
    for obj, number, slot in baked:
        live = live_of(slot.material)  # Objects may share the slot.
        if slot.link == "OBJECT" and cast(Mesh, obj.data).materials[number] == live:
            slot.material, slot.link = None, "DATA"
        else:
            slot.material = live
    return len(baked)
