"""Puts a finished bake into the scene: images, plain materials, and the way back to the stack."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import bpy
from bpy.types import Action, Image, Material, Mesh, ShaderNodeTexImage

from ..data import images, owned, seals
from ..data.slots import assign
from ..data.temporary import object_mode
from ..data.uv_faces import mesh_of
from .other_blends import identity
from .ownership import Role, claim, numbered, stored_path
from .plain_materials import make_materials, material_name
from .plan import Variant
from .run import Bake, BakedTexture
from .uv_layout import UvLayout, remove_unread_maps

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
    earlier = [k for k in bake.ownership.images if not k.use_fake_user or _is_kept_alike(k, bake)]
    _replace_earlier(bake, earlier, textures, keep_unworn)
    for variant, material in made.items():
        material.name = material_name(variant)
        if action := _action_of(material):
            action.name = material.name
        claim(material, variant)
    remove_unread_maps([obj for variant in variants for obj in variant.shown_on])
    return list(made.values())


def keep_all(bake: Bake) -> None:
    """For a bake that goes on no object. Packed images stay in the .blend, though none wears them.

    An untouched bake that the chosen objects wear follows, since its files are now the new ones.
    """
    earlier = [image for image in bake.ownership.images if _is_kept_alike(image, bake)]
    _replace_earlier(bake, earlier, make_images(bake, bake.variants), not bake.settings.folder)


def _is_kept_alike(image: Image, bake: Bake) -> bool:
    """Whether it is packed as the bake's images are, or reads a file that the bake wrote."""
    if bake.settings.folder is None:
        return bool(image.packed_file)
    return identity(images.file_path(image, images.tiles(image)[0])) in map(identity, bake.paths)


def new_layouts(variants: Sequence[Variant]) -> list[tuple[Mesh, UvLayout]]:
    """The UVs that the variants' meshes need before they can wear them."""
    inputs = dict.fromkeys(input for variant in variants for input in variant.target.inputs)
    return list(dict.fromkeys(pair for input in inputs for pair in input.uv_layouts.items()))


def _replace_earlier(
    bake: Bake, earlier: list[Image], made: dict[BakedTexture, Image], keep_unworn: bool
) -> None:
    """Removes the earlier materials and images that nothing wears, and names the new images."""
    successors = {
        Role.of(variant, channel): made[result]
        for (variant, channel), result in bake.results.items()
        if isinstance(result, BakedTexture) and result in made
    }
    still_worn = [material for material in bake.ownership.materials if material.users]
    for material in [material for material in bake.ownership.materials if not material.users]:
        _remove_material(material)
    for material in still_worn:
        _renew_images(material, earlier, successors)
    needed = {image for material in still_worn for image in seals.baked_images(material)}
    for old in (image for image in earlier if image not in needed):
        if new := successors.get(Role.read(old)):
            new.use_fake_user |= old.use_fake_user
            old.user_remap(new)  # For an editor that shows it.
        bpy.data.images.remove(old)
    for texture, image in made.items():
        image.use_fake_user |= keep_unworn
        if image.users:
            _name_image(image, texture)
            claim(image, texture.variant, texture.input.channel)
        else:
            bpy.data.images.remove(image)
    for material in still_worn:
        seals.seal(material)


def _action_of(material: Material) -> Action | None:
    animation = material.node_tree.animation_data if material.node_tree else None
    return animation.action if animation else None


def _remove_material(material: Material) -> None:
    action = _action_of(material)
    bpy.data.materials.remove(material)
    if action and not action.users:
        bpy.data.actions.remove(action)


def _renew_images(material: Material, old: list[Image], successors: dict[Role, Image]) -> None:
    for node in material.node_tree.nodes if material.node_tree else ():
        if isinstance(node, ShaderNodeTexImage) and node.image and node.image in old:
            role = Role.read(material)._replace(channel=Role.read(node.image).channel)
            node.image = successors.get(role, node.image)


def _name_image(image: Image, texture: BakedTexture) -> None:
    """Exporters tell packed images apart by their paths, so those must differ too."""
    others = [each for each in bpy.data.images if each != image]
    taken = {each.name.casefold() for each in others}
    paths = {images.file_path(each).name.casefold() for each in others if image.packed_file}
    stem = texture.name.encode()[: _NAME_BYTES - 4].decode(errors="ignore")
    image.name = next(
        name
        for name in numbered(stem)
        if name.casefold() not in taken
        and texture.file_name(images.FIRST_TILE, name).casefold() not in paths
    )
    if image.packed_file:
        image.filepath_raw = f"//{texture.file_name('<UDIM>', image.name)}"


def make_images(bake: Bake, variants: Sequence[Variant]) -> dict[BakedTexture, Image]:
    results = (
        bake.results[variant, input.channel]
        for variant in variants
        for input in variant.target.inputs
    )
    textures = dict.fromkeys(result for result in results if isinstance(result, BakedTexture))
    return {texture: owned.mark(_image(texture), owned.BAKED) for texture in textures}


def _image(texture: BakedTexture) -> Image:
    first = next(iter(texture.files.values()))
    if isinstance(first, Path):
        return _load(texture, first.parent)
    if not texture.is_tiled:
        packed: Image = images.packed_image(texture.name, first, texture.format, texture.is_data)
        return packed
    with tempfile.TemporaryDirectory() as folder:  # Tiles can be packed only from files.
        for tile, data in texture.files.items():
            assert isinstance(data, bytes)
            Path(folder, texture.file_name(tile)).write_bytes(data)
        image = _load(texture, Path(folder))
        image.pack()
    image.filepath_raw = f"//{texture.file_name('<UDIM>')}"
    return image


def _load(texture: BakedTexture, folder: Path) -> Image:
    image = bpy.data.images.load(str(folder.absolute() / texture.file_name(min(texture.files))))
    if texture.is_tiled:
        image.source = "TILED"
        for tile in sorted(texture.files.keys() - set(images.tiles(image))):
            image.tiles.new(tile)
    images.tag(image, texture.format, texture.is_data)
    image.filepath_raw = stored_path(Path(image.filepath_raw))
    return image
