"""All that the previews remember between two redraws, sorted by how long it stays true."""

from collections.abc import Callable, Hashable
from itertools import count
from typing import TYPE_CHECKING

import bpy.utils.previews
from bpy.types import ImagePreview, Material

from ...cache import Recent

if TYPE_CHECKING:
    from gpu.types import GPUOffScreen, GPUShader, GPUTexture

    from ...color.pixels import Pixels
    from ...stack.recolor import Source
    from .rendered import Rendered
    from .scene_index import SceneIndex
    from .shaders import StackShader
    from .surfaces import Surface
    from .textures import GpuTexture


class FileState:
    """Points into the open file, and so is void after an undo. Keys are `session_uid`s."""

    def __init__(self) -> None:
        self.surfaces: dict[int, Surface | None] = {}
        self.bystanders: dict[int, Surface] = {}  # Of materials that have no stack.
        self.lists: dict[int, int] = {}  # The list of colorways that each of those is in, or 0.
        self.dragged: set[int] = set()  # Those that are up to date with the latest edit.
        self.notes: dict[int, str] = {}  # Why a material has no preview, or only a rough one.
        self.indexes: dict[int, SceneIndex] = {}  # By depsgraph.


class Icons:
    def __init__(self) -> None:
        self.store: bpy.utils.previews.ImagePreviewCollection | None = None
        self.names: Recent[str] = Recent(256, drop=self._drop)
        self._numbers = count()

    def id_of(self, key: Hashable, fill: Callable[[ImagePreview], None]) -> int:
        store = self.store = bpy.utils.previews.new() if self.store is None else self.store

        def make() -> str:
            name = str(next(self._numbers))
            try:
                fill(store.new(name))
            except BaseException:
                del store[name]
                raise
            return name

        return int(store[self.names.get(key, make)].icon_id)

    def _drop(self, name: str) -> None:
        assert self.store is not None
        del self.store[name]

    def close(self) -> None:
        if self.store is not None:
            bpy.utils.previews.remove(self.store)


class PictureState:
    """Made from the file's images, and kept until another file is opened."""

    def __init__(self) -> None:
        self.uploads: dict[tuple[int, int, bool], tuple[Hashable, GpuTexture]] = {}
        self.tables: Recent[tuple[GPUTexture, dict[str, tuple[int, int]]]] = Recent(64)
        self.white: Recent[GpuTexture] = Recent(1)
        self.canvases: Recent[GPUOffScreen] = Recent(4)
        self.small_images: Recent[Pixels] = Recent(64)
        self.small_sources: Recent[Source] = Recent(64)
        self.visible_colors: Recent[Pixels] = Recent(512)
        self.icons = Icons()
        # By material: what its nodes were when Cycles rendered its color, and that picture.
        self.rendered: dict[int, tuple[Hashable, Rendered | None]] = {}
        self.rendered_due: set[int] = set()
        self.rendered_uploads: Recent[GpuTexture] = Recent(32)


class PreviewState:
    def __init__(self) -> None:
        self.file = FileState()
        self.pictures = PictureState()
        self.shaders: Recent[StackShader | None] = Recent(48)
        self.fixed_shaders: Recent[GPUShader | None] = Recent(3)
        self.on_render: list[Callable[[Material], None]] = []

    def after_undo(self) -> None:
        self.file = FileState()

    def after_load(self) -> None:
        self.after_undo()
        self.pictures.icons.close()
        self.pictures = PictureState()

    def close(self) -> None:
        """While the GPU is still there to free its objects."""
        self.after_load()
        self.shaders.clear()
        self.fixed_shaders.clear()


state = PreviewState()
