"""Puts baked materials on the model for the length of an export."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bake import materials
from ..bake.plan import Look
from ..bake.run import Bake, Settings
from ..data.slots import slot_numbers
from ..data.temporary import Temporary

# The image formats that glTF can hold, and that readers of FBX and OBJ know.
PORTABLE_FORMATS = ("png", "png16", "png_indexed", "jpeg", "webp")


def scratch_bake(
    looks: Sequence[Look], folder: Path, format: str | None = None, size: int | None = None
) -> Bake:
    """To files, so that memory does not grow with the number of colorways."""
    bake = Bake(looks, Settings(folder, format=format, size=size))
    for texture in bake.textures:
        if texture.format == "exr" and not format:
            texture.format = "png16"
        elif texture.format == "jpeg" and texture.look.shows_alpha:
            texture.format = "png"
    return bake.run(remember=False)


def plain_materials(temporary: Temporary, bake: Bake, looks: Sequence[Look]) -> dict[Look, Any]:
    images = materials.make_images(bake, looks)
    for image in images.values():
        temporary.block(image)
    made = materials.make_materials(bake, looks, images)
    for material in made.values():
        animation = material.node_tree.animation_data
        if animation and animation.action:
            temporary.block(animation.action)
        temporary.block(material)
    return made


def wear(temporary: Temporary, objects: Sequence[Any], outfit: dict[Any, dict[Any, Any]]) -> None:
    """`outfit` has, for an object, the material to wear in place of each live one."""
    taken: dict[Any, list[Any]] = {}
    for obj in (obj for obj in objects if obj.material_slots):
        wanted = [slot.material for slot in obj.material_slots]
        for live, material in outfit.get(obj, {}).items():
            for number in slot_numbers(obj, live):
                wanted[number] = material
        # With modifiers applied, exporters see only the materials of the mesh itself. And a linked
        # object's own slots are read-only.
        needs_mesh = obj.modifiers or obj.library or obj.override_library
        if needs_mesh and taken.get(obj.data, wanted) != wanted:
            temporary.set(obj, "data", temporary.block(obj.data.copy()))
        shared, on_mesh = taken.setdefault(obj.data, wanted), obj.data.materials
        for number, (slot, material) in enumerate(zip(obj.material_slots, wanted, strict=True)):
            temporary.set(slot, "link", "DATA" if material == shared[number] else "OBJECT")
            if slot.link == "OBJECT":
                temporary.set(slot, "material", material)
            elif on_mesh[number] != material:
                temporary.callback(on_mesh.__setitem__, number, on_mesh[number])
                on_mesh[number] = material


def dress(
    temporary: Temporary, objects: Sequence[Any], bake: Bake, worn: dict[Look, Sequence[Any]]
) -> dict[Look, Any]:
    """Each look goes on its objects. Returns the materials."""
    for mesh, layout in materials.new_layouts(list(worn)):
        layout.lend(temporary, mesh)
    made = plain_materials(temporary, bake, list(worn))
    outfit: dict[Any, dict[Any, Any]] = {}
    for look, wearers in worn.items():
        for obj in wearers:
            outfit.setdefault(obj, {})[look.part.material] = made[look]
    wear(temporary, objects, outfit)
    return made


def worn_in(looks: Sequence[Look], colorway: str | None) -> dict[Look, Sequence[Any]]:
    """Who wears what in a colorway. A part that lacks it stays as it shows."""
    having = {look.part for look in looks if look.colorway == colorway}
    worn = {
        look: look.part.objects if look.colorway == colorway else look.shown_on
        for look in looks
        if look.colorway == colorway or look.part not in having
    }
    return {look: objects for look, objects in worn.items() if objects}
