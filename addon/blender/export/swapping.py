"""Makes the materials of an export, and puts them on the model for as long as it lasts."""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import cast

import bpy
from bpy.types import ID, Material, Mesh, Object

from ...files.file_names import safe_name
from ..bake import materials
from ..bake.plain_materials import make_materials
from ..bake.run import Bake, BakedTexture, BakeSettings
from ..bake.source_forms import frame_notes
from ..bake.variants import Variant
from ..data import images, seals
from ..data.links import images_in, nodes_of, within
from ..data.temporary import Temporary
from . import own_variants, shader_edits
from .appearance import Appearance, ExportMaterial, is_recolored, wearers
from .gray_maps import GrayMaps
from .other_maps import OtherMaps

# The image formats that glTF can hold, and that readers of FBX and OBJ know.
PORTABLE_FORMATS = ("png", "png16", "png_indexed", "jpeg", "webp")


def scratch_bake(
    temporary: Temporary,
    appearance: Appearance,
    format: str | None = None,
    size: int | None = None,
    shared: dict[Hashable, list[BakedTexture]] | None = None,
    folder: Path | None = None,
) -> Bake:
    """To files, so that memory does not grow with the number of colorways.

    The meshes have the UV maps that it needs until `temporary` ends.
    """
    variants = appearance.variants
    bake = Bake(
        variants, BakeSettings(folder or temporary.folder(), format=format, size=size), shared
    )
    for texture in bake.textures:
        if texture.format == "exr" and not format:
            texture.format = "png16"
    bake.run(remember=False)
    appearance.notes += frame_notes(variants)
    for mesh, layout in materials.new_layouts(variants):
        layout.lend(temporary, mesh)
    return bake


def make(
    temporary: Temporary,
    bake: Bake,
    wanted: Iterable[ExportMaterial],
    other_maps: OtherMaps | None = None,
) -> dict[ExportMaterial, Material]:
    """Each is a new material, which the export is free to rename and change."""
    wanted = list(dict.fromkeys(wanted))
    # Removed in one call, since each one looks through the whole file.
    blocks: list[ID] = []
    temporary.callback(bpy.data.batch_remove, blocks)
    baked = _baked(blocks, bake, list(dict.fromkeys(v for k in wanted for v in k.variants)))
    made: dict[ExportMaterial, Material] = {}
    gray_maps = GrayMaps(temporary, reads_planes=True)
    for each in wanted:
        base = baked[each.base] if isinstance(each.base, Variant) else each.base
        blocks.append(material := base.copy())
        if each.colors and not _takes_colors(material, base, baked[each.colors], each.colors):
            blocks.append(material := baked[each.colors].copy())
        shader_edits.limit_colors(material)
        gray_maps.put_on(material)
        if other_maps:
            other_maps.follow_color(material)
        made[each] = material
    for material in baked.values():  # Frees the names.
        material.name = "Colorway Export"
    for each, material in made.items():
        material.name = each.name
    return made


def _takes_colors(copy: Material, worn: Material, baked: Material, variant: Variant) -> bool:
    """With no edit to carry over, a new bake is better: its packed map also holds the occlusion."""
    has_finish = any(input.finish for input in variant.target.inputs)
    if has_finish and seals.is_untouched(worn):
        return False
    return shader_edits.take_colors(copy, baked, variant)


def _baked(blocks: list[ID], bake: Bake, variants: Sequence[Variant]) -> dict[Variant, Material]:
    textures = materials.make_images(bake, variants)
    blocks += textures.values()
    made = make_materials(bake, variants, textures)
    for material in made.values():
        animation = material.node_tree and material.node_tree.animation_data
        if animation and animation.action:
            blocks.append(animation.action)
        blocks.append(material)
    return made


def put_on(
    temporary: Temporary,
    appearance: Appearance,
    bake: Bake,
    colorway: str | None = None,
    other_maps: OtherMaps | None = None,
) -> dict[ExportMaterial, Material]:
    """Dresses the objects in a colorway, or else in what they show. Returns the materials."""
    worn = [(each, each.in_colorway(colorway)) for each in appearance.wearings]
    wanted = [*(k for _, k in worn), *appearance.in_own_variants.values()]
    made = make(temporary, bake, wanted, other_maps)
    swaps: dict[tuple[Object, Material | None], Material] = {
        (obj, wearing.material): made[each] for wearing, each in worn for obj in wearing.objects
    }
    for (obj, material), each in appearance.in_own_variants.items():
        for entry in own_variants.entries(obj):
            if entry.material == material:
                temporary.set(entry, "material", made[each])
    own_variants.keep_what_is_worn(temporary, appearance.objects)
    _wear(temporary, appearance.objects, swaps)
    gray_maps, new = GrayMaps(temporary, reads_planes=True), set(made.values())
    for material in (k for k in wearers(appearance.objects) if k not in new and is_recolored(k)):
        gray_maps.put_on(material)  # A bake that goes out as it is.
    _unpack_tiles(temporary, wearers(appearance.objects))
    return made


def _unpack_tiles(temporary: Temporary, worn: Iterable[Material]) -> None:
    """The glTF exporter reads UDIM tiles only from files, and fails on a packed set."""
    for image in images_in(within(nodes_of(*worn))):
        if image.source == "TILED" and image.packed_file:
            suffix = images.file_path(image).suffix
            path = str(temporary.folder() / f"{safe_name(images.stem(image))}.<UDIM>{suffix}")
            temporary.set(image, "filepath_raw", path)
            for tile in images.tiles(image):
                images.file_path(image, tile).write_bytes(images.stored_bytes(image, tile) or b"")


def _wear(
    temporary: Temporary,
    objects: Sequence[Object],
    swaps: dict[tuple[Object, Material | None], Material],
) -> None:
    # Read first: objects that share a mesh see each other's changes.
    outfits = {
        obj: [swaps.get((obj, slot.material), slot.material) for slot in obj.material_slots]
        for obj in objects
        if obj.material_slots
    }
    taken: dict[object, list[Material | None]] = {}
    for obj, wanted in outfits.items():
        # With modifiers applied, exporters see only the materials of the mesh itself. And a linked
        # object's own slots are read-only.
        needs_mesh = obj.modifiers or obj.library or obj.override_library
        if needs_mesh and taken.get(obj.data, wanted) != wanted:
            temporary.set(obj, "data", temporary.block(cast(Mesh, obj.data).copy()))
        shared, on_mesh = taken.setdefault(obj.data, wanted), cast(Mesh, obj.data).materials
        for number, (slot, material) in enumerate(zip(obj.material_slots, wanted, strict=True)):
            temporary.set(slot, "link", "DATA" if material == shared[number] else "OBJECT")
            if slot.link == "OBJECT":
                temporary.set(slot, "material", material)
            elif on_mesh[number] != material:
                temporary.callback(on_mesh.__setitem__, number, on_mesh[number])
                on_mesh[number] = material
