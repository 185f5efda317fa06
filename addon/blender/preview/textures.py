"""Images and tables on the GPU."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import gpu
import numpy as np
from bpy.types import Image
from gpu.types import GPUTexture
from numpy.typing import NDArray

from ...color.pixels import Pixels, opaque_value
from ...errors import ColorwayError
from ...stack.lookup_texture import Lookup
from ..data import image_versions, images, working_space
from . import surfaces
from .shaders import TABLE_WIDTH
from .state import state

LINEAR, STORED, DECODED = 0, 1, 2  # What a texture holds: see texels.glsl.


class GpuTexture(NamedTuple):
    fetch: Callable[[], GPUTexture]  # Before each use: Blender then catches up with the brush.
    form: int


def of_image(image: Image, tile: int = images.FIRST_TILE, converted: bool = False) -> GpuTexture:
    """Blender's own texture wherever that holds the bytes: it is free, and follows the brush."""
    images.check_loaded(image)
    if max(image.size) > gpu.capabilities.max_texture_size_get():
        raise ColorwayError(f"Image '{image.name}' is too large for this GPU to preview")
    if not converted and (form := _blenders_form(image)) is not None:
        texture = gpu.texture.from_image(image)
        if (texture.width, texture.height) == image.size[:]:  # The preferences can shrink it.
            return GpuTexture(partial(gpu.texture.from_image, image), form)
    key, version = (image.session_uid, tile, converted), image_versions.version(image)
    if key not in state.pictures.uploads or state.pictures.uploads[key][0] != version:
        _drop_unused()
        state.pictures.uploads[key] = (
            version,
            of_pixels((images.read_converted if converted else images.read_pixels)(image, tile)),
        )
    return state.pictures.uploads[key][1]


def _blenders_form(image: Image) -> int | None:
    if image.is_float or image.source == "TILED" or image.alpha_mode == "PREMUL":
        return None
    if image.colorspace_settings.is_data:
        return STORED
    return DECODED if images.is_srgb(image) and working_space.from_rec709() is None else None


def of_pixels(pixels: Pixels) -> GpuTexture:
    floats = np.divide(pixels[::-1], np.float32(opaque_value(pixels)), dtype=np.float32, order="C")
    if pixels.dtype.kind == "f":
        np.nan_to_num(floats, False, 0, 65504, -65504)
    texture = upload(floats, "RGBA8" if pixels.dtype == np.uint8 else "RGBA32F")
    return GpuTexture(lambda: texture, LINEAR if pixels.dtype.kind == "f" else STORED)


def of_start(start: surfaces.Start, tile: int) -> GpuTexture:
    if picture := start.picture:
        return state.pictures.rendered_uploads.get(picture, lambda: of_pixels(picture.pixels()))
    return of_image(start.image, tile, start.is_converted) if start.image else white()


def white() -> GpuTexture:
    return state.pictures.white.get("white", lambda: of_pixels(np.ones((1, 1, 4), np.float32)))


def of_tables(
    tables: Mapping[str, NDArray[np.float32]],
) -> tuple[GPUTexture, dict[str, tuple[int, int]]]:
    """One texture, and the settings that say where each table lies in it."""

    def make() -> tuple[GPUTexture, dict[str, tuple[int, int]]]:
        # Zeros after the last table, since a lookup's two sides are both read.
        lookup = Lookup.of({**tables, "end": np.zeros((1, 1, 4), np.float32)}, TABLE_WIDTH)
        places = {f"{name}_place": lookup.places[name] for name in tables}
        return upload(lookup.texels.copy()), places

    key = tuple((name, table.shape, hash(table.tobytes())) for name, table in tables.items())
    return state.pictures.tables.get(key, make)


def upload(
    floats: NDArray[np.float32], format: Literal["RGBA8", "RGBA32F"] = "RGBA32F"
) -> GPUTexture:
    values: Any = floats.reshape(-1)
    data = gpu.types.Buffer("FLOAT", len(values), values)
    return gpu.types.GPUTexture((floats.shape[1], floats.shape[0]), format=format, data=data)


def _drop_unused() -> None:
    in_use = surfaces.images_in_use()
    for key in [key for key in state.pictures.uploads if key[0] not in in_use]:
        del state.pictures.uploads[key]
