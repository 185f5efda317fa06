"""Blender's images as `Pixels`, and back."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...cache import Recent
from ...color.pixels import Picture, Pixels, check_size, opaque_value
from ...errors import ColorwayError
from ...files.images import FORMATS, decode_image, encode_image, read_image
from ...parallel import TILE, in_parts
from . import owned, working_space
from .image_versions import version

FIRST_TILE = 1001
_LARGE = 4096 * 4096  # In texels.
_gray: Recent[bool] = Recent(1024)
_shared: list[Recent[Pixels]] = []
_MOST_SHARED, _SHARED_BYTES = 16, 1 << 24  # Of images with fewer bytes, more are kept.
_SCRATCH_FLOATS = 4 * 2048 * 2048
_SUFFIX = r"(?i)([._]?<UDIM>)?\.(png|jpe?g|webp|tga|exr|tiff?|bmp|hdr|psd|dds)(\.\d{3})?$"


@dataclass(frozen=True)
class BlenderPicture:
    image: Image

    @property
    def name(self) -> str:
        return str(self.image.name)

    def pixels(self) -> Pixels:
        return read_pixels(self.image)


def file_path(image: Image, tile: int = FIRST_TILE) -> Path:
    path = bpy.path.abspath(image.filepath_raw, library=image.library)
    row, column = divmod(tile - FIRST_TILE, 10)
    return Path(path.replace("<UDIM>", str(tile)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}"))


def tiles(image: Image) -> list[int]:
    return [tile.number for tile in image.tiles] if image.source == "TILED" else [FIRST_TILE]


def files_in_use() -> list[Path]:
    """The files of the user's own images, which no output may replace."""
    mine = (i for i in bpy.data.images if i.filepath_raw and owned.kind(i) in (None, owned.MASK))
    mine = (image for image in mine if not (owned.kind(image) and image.packed_file))
    return [file_path(image, tile) for image in mine for tile in tiles(image)]


def stem(image: Image) -> str:
    """The name without an image suffix, or the number that Blender adds to a second copy."""
    return re.sub(_SUFFIX, "", image.name) or image.name


def is_srgb(image: Image) -> bool:
    return bool(image.colorspace_settings.name == working_space.srgb_name())


def check_loaded(image: Image) -> None:
    if image.source in ("MOVIE", "SEQUENCE"):
        raise ColorwayError(f"Image '{image.name}' is a movie or sequence; only stills can be read")
    width, height = image.size
    if not width or not height:
        path = file_path(image)
        cause = "cannot be read" if image.packed_file or path.exists() else "is missing"
        raise ColorwayError(f"Image '{image.name}' {cause}: {path}")
    check_size(width, height, f"Image '{image.name}'")


@contextmanager
def reading_once() -> Iterator[None]:
    """For work that changes no image, nor the pixels that it reads. Its readers share them."""
    _shared.append(Recent(_MOST_SHARED, weight=lambda k: k.nbytes / _SHARED_BYTES))
    try:
        yield
    finally:
        _shared.pop()


def read_pixels(image: Image, tile: int = FIRST_TILE) -> Pixels:
    """The image as it is now, unsaved paint strokes included."""
    if _is_unloaded_map(image):
        return _stored_pixels(image, tile)
    check_loaded(image)
    if _shared and image.source == "FILE" and not image.is_dirty:
        return _shared[0].get((image.session_uid, tile), lambda: _pixels_of(image, tile))
    return _pixels_of(image, tile)


def _is_unloaded_map(image: Image) -> bool:
    """A share map that nothing has shown yet. Blender would be slower to load it, and keep it."""
    is_map = owned.kind(image) == owned.SHARES and image.colorspace_settings.is_data
    return bool(is_map and image.packed_file and not image.has_data)


def _pixels_of(image: Image, tile: int) -> Pixels:
    if image.source == "TILED" and len(image.tiles) > 1:
        if image.is_dirty:
            raise ColorwayError(
                f"Save or pack image '{image.name}': unsaved UDIM tiles cannot be read"
            )
        return _stored_pixels(image, tile)
    if not image.is_float:
        return _large_file_pixels(image) if _is_large_file(image) else _bytes_of(image)
    # Blender's own copy of a 16-bit file is premultiplied, and has lost the color under alpha 0.
    if is_srgb(image) and image.source == "FILE" and not image.is_dirty:
        pixels = _stored_pixels(image, tile)
        if pixels.dtype == np.uint16:
            return pixels
    return _straight_rec709(image, _floats_of(image)[::-1].copy())


def read_converted(image: Image, tile: int = FIRST_TILE) -> Pixels:
    """An 8-bit image in another color space than sRGB, as the linear colors that it renders in."""
    pixels = np.divide(read_pixels(image, tile), 255, dtype=np.float32)
    if not image.colorspace_settings.is_data:
        working_space.convert_to_rec709(pixels, image.colorspace_settings.name)
    else:
        working_space.make_rec709(pixels)
    return pixels


def is_gray(image: Image) -> bool:
    """As maps of occlusion and gloss are. An image that cannot be read counts as one."""

    def judge() -> bool:
        try:
            texels = read_pixels(image, tiles(image)[0]).reshape(-1, 4)
        except ColorwayError:
            return True
        some = texels[:: len(texels) // 4096 | 1, :3] / opaque_value(texels)
        return bool(np.ptp(some, axis=1).mean() < 0.01)

    return _gray.get(image.session_uid, judge, version(image))


def stored_bytes(image: Image, tile: int = FIRST_TILE) -> bytes | None:
    """The packed file, if there is one."""
    packed = [each for each in image.packed_files if each.tile_number in (tile, 0)]
    file = packed[0].packed_file if packed else None
    return bytes(file.data) if file else None


def file_bytes(image: Image, tile: int = FIRST_TILE) -> bytes:
    """Packed or on disk. Raises OSError if it is neither."""
    return stored_bytes(image, tile) or file_path(image, tile).read_bytes()


def _stored_pixels(image: Image, tile: int) -> Pixels:
    data = stored_bytes(image, tile)
    return decode_image(data, image.name) if data else read_image(file_path(image, tile))


def _is_large_file(image: Image) -> bool:
    """Blender hands over pixels only as floats and all at once: 4 GB for a 16K texture."""
    is_plain = image.file_format in ("PNG", "JPEG", "TARGA") and image.alpha_mode != "PREMUL"
    is_saved = image.source == "FILE" and not image.is_dirty
    return is_plain and is_saved and image.size[0] * image.size[1] > _LARGE


def _large_file_pixels(image: Image) -> Pixels:
    """From the file, as Cycles reads it, unless that is gone or has become another."""
    with suppress(ColorwayError):
        pixels = _stored_pixels(image, FIRST_TILE)
        if pixels.dtype == np.uint8 and pixels.shape[1::-1] == image.size[:]:
            if image.alpha_mode == "NONE":
                pixels[..., 3] = 255
            return pixels
    return _bytes_of(image)


@cache
def _scratch() -> Pixels:
    """Kept, since memory that is fresh from the system takes longer to get than to fill."""
    return np.empty(_SCRATCH_FLOATS, np.float32)


def _floats_of(image: Image) -> Pixels:
    """They hold only until the next call."""
    width, height = image.size
    count = height * width * image.channels
    room = _scratch()[:count] if count <= _SCRATCH_FLOATS else np.empty(count, np.float32)
    floats = room.reshape(height, width, image.channels)
    image.pixels.foreach_get(floats.reshape(-1))
    if image.channels == 4:
        return floats
    return np.dstack([floats[..., :3] * np.ones(3, "f4"), np.ones((height, width), "f4")])


def _bytes_of(image: Image) -> Pixels:
    floats = _floats_of(image)[::-1]
    pixels: Pixels = np.empty(floats.shape, np.uint8)

    def convert(rows: slice) -> None:
        # A little over 255 stands in for adding a half: the values are whole 255ths already.
        np.multiply(floats[rows], np.float32(255.01), out=pixels[rows], casting="unsafe")

    in_parts(convert, len(pixels), max(1, TILE // pixels.shape[1]))
    if image.alpha_mode == "NONE":
        pixels[..., 3] = 255
    return pixels


def _straight_rec709(image: Image, pixels: Pixels) -> Pixels:
    if image.colorspace_settings.is_data:
        return pixels
    color, alpha = pixels[..., :3], pixels[..., 3:]
    if image.alpha_mode in ("STRAIGHT", "PREMUL") and alpha.min() < 1:
        np.divide(color, alpha, out=color, where=alpha > 0)
    working_space.make_rec709(pixels)
    return pixels


def lossless_format(pixels: Pixels) -> str:
    return {"uint8": "png", "uint16": "png16"}.get(pixels.dtype.name, "exr")


def new_image(name: str, pixels: Pixels, raw: bool = False) -> Image:
    """A packed image. `raw` is for masks and codes, which must not be read as color."""
    format = lossless_format(pixels)
    return packed_image(name, encode_image(pixels, format), format, raw)


def packed_image(
    name: str, data: bytes, format: str, raw: bool = False, like: Image | None = None
) -> Image:
    """From an encoded file, which Blender decodes only once something shows it.

    `like` was just made with the same format and `raw`. Copying its tags is quicker than setting
    them, for which Blender goes through all materials.
    """
    image = like.copy() if like else bpy.data.images.new(name, 1, 1, alpha=True)
    image.filepath_raw = ""  # Packing notes the path, and Unpack would write to it.
    image.pack(data=data, data_len=len(data))
    if like:
        image.name = name
    else:
        image.source = "FILE"
        tag(image, format, raw)
    image.filepath_raw = f"//{bpy.path.clean_name(name)}{FORMATS[format].suffix}"
    image.buffers_free()
    return image


def tag(image: Image, format: str, raw: bool = False) -> None:
    """Says how to read a file that we wrote."""
    if raw:
        image.colorspace_settings.is_data = True
    elif format == "exr":
        image.colorspace_settings.name = working_space.linear_name()
    else:
        image.colorspace_settings.name = working_space.srgb_name()
    # Otherwise Cycles darkens half-transparent texels wherever alpha is not used.
    image.alpha_mode = "PREMUL" if format == "exr" and not raw else "CHANNEL_PACKED"


def pack_painted_masks() -> None:
    """Blender would save the file without the strokes on a mask that we made."""
    for image in owned.images(owned.MASK):
        if image.is_dirty and image.packed_file:
            image.pack()


def as_image(picture: Picture) -> Image:
    if isinstance(picture, BlenderPicture):
        return picture.image
    return owned.mark(new_image(picture.name, picture.pixels()), owned.MASK)


@contextmanager
def loaded(path: Path) -> Iterator[Image]:
    """The user's image file as a data-block, which is gone again unless something took it."""
    known = set(bpy.data.images)
    try:
        image = bpy.data.images.load(str(path), check_existing=True)
    except RuntimeError:
        raise ColorwayError(f"{path}: cannot be read") from None
    try:
        yield image
    finally:
        if image not in known and image.users == 0:
            bpy.data.images.remove(image)
