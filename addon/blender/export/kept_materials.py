"""Opens a pack's models one after another, and keeps their materials for the next.

Most packs have one atlas and a few materials. Those then get their layers, are analyzed and are
baked once.
"""

import gc
import hashlib
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TypeVar

import bpy
from bpy.types import Image, Material, Object

from ...stack.recipe import Recipe, applies_to
from ..data import images, owned, seals
from ..data.links import image_of, images_in, nodes_of
from ..live import part_model
from ..material.stack import materials_of
from .loading import load_model
from .shared_work import SharedWork

T = TypeVar("T", Image, Material)
# With more than this that the last model had no use for, the next one starts in an empty file.
_IDLE_MATERIALS, _IDLE_TEXELS = 32, 2 * 2048 * 2048
_WITH_PARTS = 4  # And after this many with parts, whose maps serve no other.


class KeptMaterials:
    def __init__(self, work: SharedWork, is_on: bool = True) -> None:
        self._work, self._is_on = work, is_on
        self._images: dict[Hashable, Image] = {}
        self._materials: dict[Hashable, Material] = {}
        self._names: dict[Image | Material, str] = {}  # Those that they came with.
        self._used: set[Image | Material] = set()  # By the last model.
        self._can_keep = self._is_blend = False
        self._with_parts = 0

    def load(self, path: Path) -> list[Object]:
        keeps = self._can_keep and path.suffix.lower() != ".blend" and not self._is_full()
        if keeps:  # Their names are the next model's to use.
            blocks: list[Image | Material] = [*self._images.values(), *self._materials.values()]
            for number, block in enumerate(blocks):
                self._names.setdefault(block, block.name)
                block.name = f"Colorway Kept {number}"
        else:
            self._work.forget()
            part_model.forget()
            self._images, self._materials, self._names = {}, {}, {}
            self._with_parts = 0
            gc.collect()  # Python goes by the number of objects, and these are few but large.
        self._can_keep, self._is_blend = False, path.suffix.lower() == ".blend"
        return load_model(path, keeps)

    def _is_full(self) -> bool:
        idle = [image for image in self._images.values() if image not in self._used]
        # One that is not loaded counts by its file, since asking for its size would load it.
        texels = sum(k.size[0] * k.size[1] if k.has_data else _packed_size(k) for k in idle)
        return len({*self._materials.values()} - self._used) > _IDLE_MATERIALS or (
            texels > _IDLE_TEXELS
        )

    def exchange(
        self, objects: Sequence[Object], recipe: Recipe, has_parts: bool
    ) -> list[Material]:
        """Puts kept materials in place of the new ones that equal them, and returns those.

        Parts belong to their own model's faces, so one that has them shares only images.
        """
        if not self._is_on or self._is_blend:
            return []  # A .blend may hold anything.
        self._used, worn = set(), materials_of(objects)
        known = {*self._images.values(), *self._materials.values()}
        new_materials = [k for k in bpy.data.materials if k not in known]
        new_images = [k for k in bpy.data.images if k not in known and not owned.kind(k)]
        # An importer takes an image that is loaded already, if it is of the same file.
        for image in (k for k in images_in(nodes_of(*new_materials)) if k in known):
            image.name = self._names[image]
            self._used.add(image)
        for image in new_images:
            self._keep(self._images, _image_key(image), image)
        for material in new_materials:
            takes = tuple(material in worn and applies_to(k, material.name) for k in recipe.layers)
            key = material.session_uid if has_parts else (takes, _material_key(material))
            self._keep(self._materials, key, material)
        self._with_parts += has_parts
        self._can_keep = self._with_parts < _WITH_PARTS
        return [material for material in materials_of(objects) if material in known]

    def _keep(self, kept: dict[Hashable, T], key: Hashable, new: T) -> None:
        # Equal ones of one model stay apart, under their own names.
        number = next(k for k in range(len(kept) + 1) if kept.get((key, k)) not in self._used)
        block = kept.setdefault((key, number), new)
        self._used.add(block)
        if block != new:
            name = new.name
            new.user_remap(block)
            bpy.data.batch_remove([new])
            block.name = name


def _packed_size(image: Image) -> int:
    return image.packed_file.size if image.packed_file else 0


def _image_key(image: Image) -> Hashable:
    def digest(tile: int) -> bytes:
        return hashlib.sha256(images.file_bytes(image, tile)).digest()

    try:
        digests = tuple(map(digest, images.tiles(image)))
    except OSError:  # A missing image is like no other, so that each model's is named.
        return image.session_uid
    return digests, image.alpha_mode, image.colorspace_settings.name


def _material_key(material: Material) -> Hashable:
    """Equal for two that differ only in their names, and in those of their images."""
    tree = material.node_tree
    if material.animation_data or (tree and tree.animation_data):
        return material.session_uid
    nodes = sorted(nodes_of(material), key=lambda node: node.name)
    used = [image for image in map(image_of, nodes) if image]
    names = {material.name, material.name_full, *(image.name for image in used)}
    state = [k for k in seals.material_state(material) if not (isinstance(k, str) and k in names)]
    return ascii(state), tuple(image.session_uid for image in used)
