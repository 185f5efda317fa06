"""Which objects wear a live material, and which its bake."""

from collections.abc import Container, Iterable, Sequence

import bpy
from bpy.types import Material, Object

from . import seals
from .saved import live_of


def slot_numbers(obj: Object, material: Material) -> list[int]:
    """The slots that hold the material, or a bake of it."""
    held = ((k, slot.material) for k, slot in enumerate(obj.material_slots) if slot.material)
    return [k for k, each in held if material in (each, live_of(each))]


def wearers_of(material: Material) -> list[Object]:
    """All in the file that have the material, or a bake of it."""
    return [obj for obj in bpy.data.objects if slot_numbers(obj, material)]


def by_material(objects: Iterable[Object]) -> dict[Material, list[Object]]:
    """Under each material that they have. A baked one stands for its live material."""
    users: dict[Material, list[Object]] = {}
    for obj in objects:
        for material in dict.fromkeys(
            live_of(k.material) for k in obj.material_slots if k.material
        ):
            users.setdefault(material, []).append(obj)
    return users


def assign(
    objects: Sequence[Object],
    live: Material,
    material: Material,
    replaced: Container[Material] = (),
) -> list[Material]:
    """Puts `material` where the objects have `live` or a bake of it, and on no other object.

    Returns the edited bakes that nothing wears any more. They stay in the file.
    `replaced` are bakes known to be untouched, whose files a new bake may have overwritten.
    """
    chosen = set(objects)
    shared = {obj.data for obj in bpy.data.objects if obj not in chosen}
    before = [each for each in _bakes_on(objects) if each not in replaced]
    for obj in objects:
        for number in slot_numbers(obj, live):
            slot = obj.material_slots[number]
            if slot.link == "OBJECT" and _on_data(obj, number) == material == live:
                slot.material, slot.link = None, "DATA"
            elif slot.material != material:
                if obj.data in shared or (obj.data and obj.data.library):
                    slot.link = "OBJECT"
                slot.material = material
    return [each for each in dict.fromkeys(before) if seals.keep_if_edited(each)]


def back_to_live(objects: Sequence[Object]) -> int:
    """Returns how many slots got their live material back."""
    objects = [obj for obj in dict.fromkeys(objects) if not obj.library]
    bakes = _bakes_on(objects)
    for live in dict.fromkeys(map(live_of, bakes)):
        assign(objects, live, live)
    return len(bakes)


def _bakes_on(objects: Sequence[Object]) -> list[Material]:
    worn = (slot.material for obj in objects for slot in obj.material_slots)
    return [material for material in worn if material and live_of(material) != material]


def _on_data(obj: Object, number: int) -> Material | None:
    """What the mesh or curve holds, whether or not the object's own slot hides it."""
    held: Sequence[Material | None] = getattr(obj.data, "materials", ())
    return held[number] if number < len(held) else None
