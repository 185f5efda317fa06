"""Puts a finished bake into the scene: images, plain materials, and the way back to the stack."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import bpy

from ..data import images, owned
from ..data.slots import assign
from ..data.temporary import object_mode
from .plain_materials import make_materials, material_name
from .plan import Variant
from .rendering import OnMesh
from .run import Bake, BakedTexture
from .uv_layout import UvLayout


def put_on_model(bake: Bake) -> list[Any]:
    """Each object gets the baked material of the colorway it shows. Returns those materials."""
    variants = [variant for variant in bake.variants if variant.shown_on]
    for obj in (obj for variant in variants for obj in variant.shown_on):
        owned.check_editable(obj)
    layouts = new_layouts(variants)
    for mesh, _ in layouts:
        owned.check_editable(mesh)
    with object_mode() if layouts else nullcontext():
        for mesh, layout in layouts:
            layout.write(mesh)
    made = make_materials(bake, variants, keep_images(bake, variants))
    for variant, material in made.items():
        _replace_earlier(bpy.data.materials, material, variant, "")
        assign(variant.shown_on, variant.target.material, material)
    _remove_unworn({variant.target.material for variant in variants})
    return list(made.values())


def new_layouts(variants: Sequence[Variant]) -> list[tuple[Any, UvLayout]]:
    """The UVs that the variants' meshes need before they can wear them."""
    made = dict.fromkeys(input.rendering for variant in variants for input in variant.target.inputs)
    return [(k.obj.data, k.layout) for k in made if isinstance(k, OnMesh) and k.layout]


def keep_images(bake: Bake, variants: Sequence[Variant]) -> dict[BakedTexture, Any]:
    """The variants' images as data-blocks, in place of those that an earlier bake made."""
    made = make_images(bake, variants)
    for texture, image in made.items():
        _replace_earlier(bpy.data.images, image, texture.variant, texture.input.channel)
        image.name = texture.name
    return made


def keep_all(bake: Bake) -> None:
    """Keeps every image in the .blend, also those that nothing wears."""
    for image in keep_images(bake, bake.variants).values():
        image.use_fake_user = True


def _replace_earlier(blocks: Any, new: Any, variant: Variant, channel: str) -> None:
    target = variant.target
    key = repr((variant.colorway, target.label, channel))
    for old in list(blocks):
        if (
            old.get("colorway_of") == target.material
            and old.get("colorway_variant") == key
            and not old.library
        ):
            new.use_fake_user = old.use_fake_user
            old.user_remap(new)
            blocks.remove(old)
    new["colorway_of"], new["colorway_variant"] = target.material, key
    if not channel:
        new.name = material_name(variant)


def _remove_unworn(live: set[Any]) -> None:
    """Earlier bakes of these materials that nothing wears any more."""
    for blocks in (bpy.data.materials, bpy.data.images):
        baked = (block for block in blocks if owned.kind(block) == owned.BAKED)
        bpy.data.batch_remove([b for b in baked if not b.users and b.get("colorway_of") in live])


def make_images(bake: Bake, variants: Sequence[Variant]) -> dict[BakedTexture, Any]:
    results = (
        bake.results[variant, input.channel]
        for variant in variants
        for input in variant.target.inputs
    )
    textures = dict.fromkeys(result for result in results if isinstance(result, BakedTexture))
    return {texture: owned.mark(_image(texture), owned.BAKED) for texture in textures}


def _image(texture: BakedTexture) -> Any:
    first = next(iter(texture.files.values()))
    if isinstance(first, Path):
        return _load(texture, first.parent)
    if not texture.is_tiled:
        return images.packed_image(texture.name, first, texture.format)
    with tempfile.TemporaryDirectory() as folder:  # Tiles can be packed only from files.
        for tile, data in texture.files.items():
            assert isinstance(data, bytes)
            Path(folder, texture.file_name(tile)).write_bytes(data)
        image = _load(texture, Path(folder))
        image.pack()
    image.filepath_raw = f"//{texture.file_name('<UDIM>')}"
    return image


def _load(texture: BakedTexture, folder: Path) -> Any:
    image: Any = bpy.data.images.load(str(folder.resolve() / texture.file_name(min(texture.files))))
    if texture.is_tiled:
        image.source = "TILED"
        for tile in sorted(texture.files.keys() - set(images.tiles(image))):
            image.tiles.new(tile)
    images.tag(image, texture.format)
    if bpy.data.is_saved and folder.resolve().drive == Path(bpy.data.filepath).drive:
        image.filepath_raw = bpy.path.relpath(image.filepath_raw)
    return image
