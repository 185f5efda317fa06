"""What an image's file holds that Blender drops as it loads it: frames and indices."""

import json

import numpy as np
from bpy.types import Image

from ...color.flipbook import Flipbook, laid_out, square_columns
from ...color.pixels import Pixels, check_size
from ...derive.indexing import IndexedArt
from ...errors import ColorwayError
from ...files import png
from ...files.animation import decode_animation
from ...files.decoding import is_animated, read_indices
from ...files.reading import read_whole
from . import images

_FLIPBOOK = "colorway_flipbook"  # On a sheet that was made of an animation's frames.


def _has_file(image: Image) -> bool:
    is_there = bool(image.packed_file) or images.file_path(image).is_file()
    return image.source in ("FILE", "MOVIE") and is_there


def file_data(image: Image) -> bytes:
    return images.stored_bytes(image) or read_whole(images.file_path(image))


def holds_frames(image: Image) -> bool:
    """Whether its file is an animation, of which Blender's pixels are only one frame."""
    return _has_file(image) and is_animated(images.stored_bytes(image) or images.file_path(image))


def stored_indices(image: Image, pixels: Pixels) -> IndexedArt | None:
    """Those of its file, while that still has these pixels."""
    if not _has_file(image) or image.is_dirty:
        return None
    try:
        art = read_indices(file_data(image), image.name)
    except ColorwayError:  # A format that only Blender reads.
        return None
    if art is None or art.indices.shape != pixels.shape[:2]:
        return None
    is_stale = pixels.dtype == np.uint8 and (art.pixels != pixels)[pixels[..., 3] > 0, :3].any()
    return None if is_stale else art


def as_still(image: Image) -> Image:
    """The image itself or, for an animation, a new sheet of all its frames."""
    is_gif = _has_file(image) and images.file_path(image).suffix.lower() == ".gif"
    if not (holds_frames(image) or (is_gif and image.source == "MOVIE")):
        return image
    animation, art, _ = decode_animation(file_data(image), image.name)
    count, height, width = animation.frames.shape[:3]
    columns = square_columns(count, height, width)
    name = f"{images.stem(image).removesuffix('.gif')} Frames"
    check_size(
        width * columns, height * -(-count // columns), f"{image.name}: a sheet of its frames"
    )
    if art:
        data = png.encode_indexed(laid_out(art.indices, columns, art.clear_index), art.table)
        sheet = images.packed_image(name, data, "png")
    else:
        sheet = images.new_image(name, laid_out(animation.frames, columns))
    if count > 1:
        suffix = images.file_path(image).suffix.lower()
        sheet[_FLIPBOOK] = json.dumps([animation.durations, animation.plays, columns, suffix])
    return sheet


def flipbook_of(image: Image) -> Flipbook | None:
    if _FLIPBOOK not in image:
        return None
    durations, plays, columns, _ = json.loads(image[_FLIPBOOK])
    return Flipbook(tuple(durations), plays, columns)


def animation_suffix(image: Image) -> str:
    """Of the file that a sheet's frames came from, else empty."""
    return str(json.loads(image[_FLIPBOOK])[-1]) if _FLIPBOOK in image else ""


def inherit_frames(original: Image | None, made: Image) -> Image:
    """A texture that is made from a sheet plays as the sheet does."""
    if original and _FLIPBOOK in original and original.size[:] == made.size[:]:
        made[_FLIPBOOK] = original[_FLIPBOOK]
    return made
