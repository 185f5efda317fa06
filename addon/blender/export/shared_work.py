"""What the files of one export have in common, so that it is done once for all of them."""

import hashlib
import tempfile
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...files.images import FORMATS
from ...files.shrinking import TextureLimits, TextureUse, shrunk
from ..bake.inputs import InputReader
from ..bake.run import BakedTexture
from ..bake.uv_layout import UvLayouts


class SharedWork:
    """It knows images by their data-blocks, so `forget` it before any of those is removed."""

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="colorway-")
        self._reader = InputReader()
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

    def baked(self) -> dict[Hashable, list[BakedTexture]]:
        """For the next bake: the finished textures that depend on no mesh."""
        self._baked = {
            key: kept
            for key, textures in self._baked.items()
            if (kept := list(filter(_fits_any_mesh, textures)))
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


def _fits_any_mesh(texture: BakedTexture) -> bool:
    input = texture.input
    is_written = all(isinstance(k, Path) and k.is_file() for k in texture.files.values())
    is_whole = is_written and len(texture.files) == len(input.tiles)
    return is_whole and not input.rendering and not input.moved and input.like is not None
