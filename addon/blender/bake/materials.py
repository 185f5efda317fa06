"""Puts a finished bake into the scene: images, plain materials, and the way back to the stack."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import bpy
from bpy.types import Action, Image, Material, Mesh, ShaderNodeTexImage

from ..data import images, owned, seals
from ..data.holders import Holders, keep_animated
from ..data.links import nodes_of
from ..data.slots import assign
from ..data.temporary import object_mode
from ..data.tiled_images import loaded_tiles, packed_tiles
from ..data.uv_faces import mesh_of
from .other_blends import identity
from .ownership import Role, claim, numbered, stored_path
from .plain_materials import make_materials, material_name
from .run import Bake, BakedTexture
from .uv_layout import UvLayout, remove_unread_maps
from .variants import Variant

_NAME_BYTES = 63  # Blender 4.5 cuts a data-block's name here.


def check_wearable(bake: Bake) -> None:
    """Raises what `put_on_model` would, before any file is written."""
    variants = [variant for variant in bake.variants if variant.shown_on]
    for obj in (obj for variant in variants for obj in variant.shown_on):
        owned.check_editable(obj)
    for input in (input for variant in variants for input in variant.target.inputs):
        for obj in input.on_new_uvs:
            owned.check_editable(mesh_of(obj))


def put_on_model(bake: Bake, keep_unworn: bool = False) -> list[Material]:
    """Each object gets the baked material of the colorway it shows. Returns those materials.

    `keep_unworn` also does what `keep_all` does.
    """
    check_wearable(bake)
    bake.ownership.settle()
    variants = [variant for variant in bake.variants if variant.shown_on]
    layouts = new_layouts(variants)
    with object_mode() if layouts else nullcontext():
        for mesh, layout in layouts:
            layout.write(mesh)
    textures = make_images(bake, bake.variants if keep_unworn else variants)
    made = make_materials(bake, variants, textures)
    for variant, material in made.items():
        live = variant.target.material
        bake.kept += assign(variant.shown_on, live, material, bake.ownership.materials)
    earlier = {k for k in bake.ownership.images if not k.use_fake_user} | _kept_alike(bake)
    _replace_earlier(bake, earlier, textures, keep_unworn)
    holders = Holders()
    for variant, material in made.items():
        material.name = material_name(variant)
        if action := _action_of(material):
            action.name = material.name
        claim(material, holders, variant)
    keep_animated()
    remove_unread_maps([obj for variant in variants for obj in variant.shown_on])
    return list(made.values())


def keep_all(bake: Bake) -> None:
    """For a bake that goes on no object. Packed images stay in the .blend, though none wears them.

    An untouched bake that the chosen objects wear follows, since its files are now the new ones.
    """
    earlier = _kept_alike(bake)
    _replace_earlier(bake, earlier, make_images(bake, bake.variants), not bake.settings.folder)


def _kept_alike(bake: Bake) -> set[Image]:
    """The earlier images that are packed as the bake's are, or read a file that the bake wrote."""
    earlier = bake.ownership.images
    if bake.settings.folder is None:
        return {image for image in earlier if image.packed_file}
    written = set(map(identity, bake.paths))
    return {k for k in earlier if identity(images.file_path(k, images.tiles(k)[0])) in written}


def new_layouts(variants: Sequence[Variant]) -> list[tuple[Mesh, UvLayout]]:
    """The UVs that the variants' meshes need before they can wear them."""
    inputs = dict.fromkeys(input for variant in variants for input in variant.target.inputs)
    return list(dict.fromkeys(pair for input in inputs for pair in input.uv_layouts.items()))


def _replace_earlier(
    bake: Bake, earlier: set[Image], made: dict[BakedTexture, Image], keep_unworn: bool
) -> None:
    """Removes the earlier materials and images that nothing wears, and names the new images."""
    successors = {
        Role.of(variant, channel): made[result]
        for (variant, channel), result in bake.results.items()
        if isinstance(result, BakedTexture) and result in made
    }
    still_worn = [material for material in bake.ownership.materials if material.users]
    _remove_materials([material for material in bake.ownership.materials if not material.users])
    for material in still_worn:
        _renew_images(material, earlier, successors)
    needed = {image for material in still_worn for image in seals.baked_images(material)}
    spare = earlier - needed
    for old in spare:
        if new := successors.get(Role.read(old)):
            new.use_fake_user |= old.use_fake_user
            if old.users > old.use_fake_user:
                old.user_remap(new)  # For an editor that shows it.
    for image in made.values():
        image.use_fake_user |= keep_unworn
    used = {texture: image for texture, image in made.items() if image.users}
    # In one call, since each one looks through the whole file.
    bpy.data.batch_remove(spare | {*made.values()} - {*used.values()})
    _name_images(used)
    holders = Holders()
    for texture, image in used.items():
        claim(image, holders, texture.variant, texture.input.channel)
    for material in still_worn:
        seals.seal(material)


def _action_of(material: Material) -> Action | None:
    animation = material.node_tree.animation_data if material.node_tree else None
    return animation.action if animation else None


def _remove_materials(materials: Sequence[Material]) -> None:
    actions = set(filter(None, map(_action_of, materials)))
    bpy.data.batch_remove(materials)
    bpy.data.batch_remove([action for action in actions if not action.users])


def _renew_images(material: Material, old: set[Image], successors: dict[Role, Image]) -> None:
    for node in nodes_of(material):
        if isinstance(node, ShaderNodeTexImage) and node.image and node.image in old:
            role = Role.read(material)._replace(channel=Role.read(node.image).channel)
            node.image = successors.get(role, node.image)


def _name_images(made: dict[BakedTexture, Image]) -> None:
    """Exporters tell packed images apart by their paths, so those must differ too."""
    others = set(bpy.data.images) - set(made.values())
    taken = {each.name.casefold() for each in others}
    paths = {images.file_path(each).name.casefold() for each in others}
    for image in made.values():  # So that none stands in another's way.
        image.name = f"Colorway {image.session_uid}"
    for texture, image in made.items():
        stem = texture.name.encode()[: _NAME_BYTES - 4].decode(errors="ignore")
        in_use = paths if image.packed_file else ()
        image.name = next(
            name
            for name in numbered(stem)
            if name.casefold() not in taken
            and texture.file_name(images.FIRST_TILE, name).casefold() not in in_use
        )
        taken.add(image.name.casefold())
        if image.packed_file:
            image.filepath_raw = f"//{texture.file_name('<UDIM>', image.name)}"


def make_images(bake: Bake, variants: Sequence[Variant]) -> dict[BakedTexture, Image]:
    results = (
        bake.results[variant, input.channel]
        for variant in variants
        for input in variant.target.inputs
    )
    textures = dict.fromkeys(result for result in results if isinstance(result, BakedTexture))
    made, last = dict[BakedTexture, Image](), dict[tuple[str, bool, bool], Image]()
    for texture in textures:
        kind = texture.format, texture.is_data, texture.is_tiled
        made[texture] = last[kind] = owned.mark(_image(texture, last.get(kind)), owned.BAKED)
    return made


def _image(texture: BakedTexture, like: Image | None) -> Image:
    first = texture.files[min(texture.files)]
    if isinstance(first, Path):
        image = loaded_tiles(first.absolute(), list(texture.files), texture.format, texture.is_data)
        image.filepath_raw = stored_path(Path(image.filepath_raw))
        return image
    if not texture.is_tiled:
        return images.packed_image(texture.name, first, texture.format, texture.is_data, like)
    files = {tile: data for tile, data in texture.files.items() if isinstance(data, bytes)}
    return packed_tiles(texture.name, files, texture.format, texture.is_data)
