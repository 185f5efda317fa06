"""What the files of one export have in common, so that it is done once for all of them."""

import hashlib
import tempfile
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from bpy.types import Material, Object

from ...files.images import FORMATS
from ...files.shrinking import TextureLimits, TextureUse, shrunk
from ..bake.inputs import InputReader
from ..bake.plan import variants_of
from ..bake.run import BakedTexture
from ..bake.uv_layout import UvLayouts
from ..bake.variants import Target, Variant
from ..live import sync
from ..material.colorways import shown_colorway


class SharedWork:
    """Materials must not be edited meanwhile. `forget` it before one or its image is removed."""

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="colorway-")
        self._reader = InputReader()
        self._synced: set[Material] = set()
        self._plans: dict[Hashable, list[Variant]] = {}
        self._baked: dict[Hashable, list[BakedTexture]] = {}
        self._shrunk: dict[Hashable, Path] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def forget(self) -> None:
        self.__exit__()
        self.__enter__()

    def reader(self) -> InputReader:
        """For the next model, which shares images with the earlier ones but no UV layouts."""
        return replace(self._reader, layouts=UvLayouts())

    def sync(self, materials: Sequence[Material]) -> None:
        sync.sync([each for each in materials if each not in self._synced])
        self._synced.update(materials)

    def variants(
        self, material: Material, objects: Sequence[Object], reader: InputReader
    ) -> list[Variant]:
        """The material in every colorway, for a file."""
        key = material, frozenset(map(_uv_names, objects))
        if key not in self._plans:
            found = variants_of(material, objects, True, reader, always=True)
            if len({k.target for k in found}) == 1 and _fits_any_mesh(found[0].target):
                self._plans[key] = found
            return found
        target = replace(self._plans[key][0].target, objects=tuple(objects))
        shown = {obj: shown_colorway(material, obj) for obj in objects}
        return [
            replace(k, target=target, shown_on=tuple(o for o in objects if shown[o] == k.colorway))
            for k in self._plans[key]
        ]

    def baked(self) -> dict[Hashable, list[BakedTexture]]:
        """For the next bake: the finished textures that depend on no mesh."""
        self._baked = {
            key: kept
            for key, textures in self._baked.items()
            if (kept := list(filter(_can_serve_again, textures)))
        }
        return self._baked

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder.name))

    def shrunk(self, data: bytes, name: str, use: TextureUse, limits: TextureLimits) -> Path:
        """The same file for the same image."""
        key = hashlib.sha256(data).digest(), use, limits
        if key not in self._shrunk:
            data, format = shrunk(data, name, use, limits)
            file = Path(self._folder.name, f"{len(self._shrunk)}{FORMATS[format].suffix}")
            file.write_bytes(data)
            self._shrunk[key] = file
        return self._shrunk[key]


def _uv_names(obj: Object) -> Hashable:
    return obj.type, tuple((k.name, k.active_render) for k in getattr(obj.data, "uv_layers", ()))


def _fits_any_mesh(target: Target) -> bool:
    return not target.reading.linked and not any(k.rendering or k.moved for k in target.inputs)


def _can_serve_again(texture: BakedTexture) -> bool:
    """Not after its bake has failed."""
    if not _fits_any_mesh(texture.variant.target):
        return False
    files = texture.result.files if texture.result else None
    is_whole = files is None or len(files) == len(texture.input.tiles)
    return is_whole and all(isinstance(k, Path) and k.is_file() for k in (files or {}).values())
