"""Which objects wear a live material, and which its bake."""

from collections.abc import Sequence
from typing import Any

import bpy


def slot_numbers(obj: Any, material: Any) -> list[int]:
    """The slots that hold the material, or a bake of it."""
    held = ((k, slot.material) for k, slot in enumerate(obj.material_slots) if slot.material)
    return [k for k, each in held if material in (each, each.colorway.live)]


def assign(objects: Sequence[Any], live: Any, material: Any) -> None:
    """Puts `material` where the objects have `live` or a bake of it, and on no other object."""
    chosen = set(objects)
    shared = {obj.data for obj in bpy.data.objects if obj not in chosen}
    for obj in objects:
        for number in slot_numbers(obj, live):
            slot = obj.material_slots[number]
            if obj.data in shared or obj.data.library:
                slot.link = "OBJECT"
            slot.material = material


def back_to_live(objects: Sequence[Any]) -> int:
    """Returns how many slots got their live material back."""
    slots = [(obj, k, slot) for obj in objects for k, slot in enumerate(obj.material_slots)]
    baked = [each for each in slots if each[2].material and each[2].material.colorway.live]
    for obj, number, slot in baked:
        live = slot.material.colorway.live or slot.material  # Objects may share the slot.
        if slot.link == "OBJECT" and obj.data.materials[number] == live:
            slot.material, slot.link = None, "DATA"
        else:
            slot.material = live
    return len(baked)
