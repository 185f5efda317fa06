"""Puts baked materials on the model for the length of an export."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bake import materials
from ..bake.plain_materials import make_materials
from ..bake.plan import Variant
from ..bake.run import Bake, BakeSettings
from ..data.slots import slot_numbers
from ..data.temporary import Temporary

# The image formats that glTF can hold, and that readers of FBX and OBJ know.
PORTABLE_FORMATS = ("png", "png16", "png_indexed", "jpeg", "webp")


def scratch_bake(
    variants: Sequence[Variant], folder: Path, format: str | None = None, size: int | None = None
) -> Bake:
    """To files, so that memory does not grow with the number of colorways."""
    bake = Bake(variants, BakeSettings(folder, format=format, size=size))
    for texture in bake.textures:
        if texture.format == "exr" and not format:
            texture.format = "png16"
        elif texture.format == "jpeg" and texture.variant.shows_alpha:
            texture.format = "png"
    return bake.run(remember=False)


def plain_materials(
    temporary: Temporary, bake: Bake, variants: Sequence[Variant]
) -> dict[Variant, Any]:
    images = materials.make_images(bake, variants)
    for image in images.values():
        temporary.block(image)
    made = make_materials(bake, variants, images)
    for material in made.values():
        animation = material.node_tree.animation_data
        if animation and animation.action:
            temporary.block(animation.action)
        temporary.block(material)
    return made


def wear(temporary: Temporary, objects: Sequence[Any], swaps: dict[Any, dict[Any, Any]]) -> None:
    """`outfit` has, for an object, the material to wear in place of each live one."""
    taken: dict[Any, list[Any]] = {}
    for obj in (obj for obj in objects if obj.material_slots):
        wanted = [slot.material for slot in obj.material_slots]
        for live, material in swaps.get(obj, {}).items():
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


def put_on(
    temporary: Temporary, objects: Sequence[Any], bake: Bake, worn: dict[Variant, Sequence[Any]]
) -> dict[Variant, Any]:
    """Each variant goes on its objects. Returns the materials."""
    for mesh, layout in materials.new_layouts(list(worn)):
        layout.lend(temporary, mesh)
    made = plain_materials(temporary, bake, list(worn))
    swaps: dict[Any, dict[Any, Any]] = {}
    for variant, wearers in worn.items():
        for obj in wearers:
            swaps.setdefault(obj, {})[variant.target.material] = made[variant]
    wear(temporary, objects, swaps)
    return made


def worn_in(variants: Sequence[Variant], colorway: str | None) -> dict[Variant, Sequence[Any]]:
    """Who wears what in a colorway. A target that lacks it stays as it shows."""
    having = {variant.target for variant in variants if variant.colorway == colorway}
    worn = {
        variant: variant.target.objects if variant.colorway == colorway else variant.shown_on
        for variant in variants
        if variant.colorway == colorway or variant.target not in having
    }
    return {variant: objects for variant, objects in worn.items() if objects}
