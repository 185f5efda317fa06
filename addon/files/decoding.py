"""Image files to pixels."""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ..color.pixels import Pixels, check_size
from ..derive.indexing import IndexedArt
from ..errors import ColorwayError
from . import oiio, png, profiles
from .reading import cause, opened, read_whole

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

# The commonest come first, which saves loading the other readers. TGA has no signature.
_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "DDS", "JPEG2000", "AVIF", "TIFF", "TGA")
_OIIO_SIGNATURES = {
    b"\x76\x2f\x31\x01": ".exr",
    b"#?": ".hdr",
    b"8BPS": ".psd",
    b"SDPX": ".dpx",
    b"XPDS": ".dpx",
    b"\x01\xda": ".sgi",
}
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_TIFF_BITS, _ORIENTATION = 258, 274
_PILLOW_LIMIT = threading.Lock()


def read_image(path: Path | str, as_shown: bool = False, frame: int | None = None) -> Pixels:
    """The stored pixels, as Blender reads a texture, or with `as_shown` what a viewer shows.

    An animation is refused, unless `frame` says which of its frames is wanted.
    """
    if is_animated(path := Path(path)):
        return _one_frame(path, as_shown, frame)
    if frame:
        raise ColorwayError(f"{path}: a still image has only frame 0")
    return profiles.in_srgb(*read_upright(path)) if as_shown else _read(path, False)[0]


def _one_frame(path: Path, as_shown: bool, frame: int | None) -> Pixels:
    from .animation import decode_animation

    if frame is None:
        raise ColorwayError(
            f"{path}: this is an animation, and only a still image can be used here; "
            "scripts get its frames from read_animation"
        )
    animation, _, profile = decode_animation(read_whole(path), str(path))
    if not 0 <= frame < len(animation.frames):
        raise ColorwayError(f"{path}: its frames are 0 to {len(animation.frames) - 1}")
    return profiles.in_srgb(animation.frames[frame].copy(), profile if as_shown else None)


def is_animated(file: Path | bytes) -> bool:
    """From the headers. A file that cannot be decoded is left for its reader to report."""
    with BytesIO(file) if isinstance(file, bytes) else opened(file) as stream:
        start = stream.read(12)
        if start.startswith((png.SIGNATURE, b"GIF8", b"RIFF")) or start[4:8] == b"ftyp":
            with suppress(ColorwayError), header(stream, "") as image:
                return bool(getattr(image, "is_animated", False))
    return False


def read_upright(path: Path) -> tuple[Pixels, bytes | None]:
    """The pixels turned as the file asks, and the color profile that they are still in."""
    return _read(path, True)


def decode_image(data: bytes, name: str) -> Pixels:
    """From the bytes of a file. `name` is for messages."""
    stream = BytesIO(data)
    if not (suffix := _oiio_suffix(stream)):
        return _decode(stream, name, False)[0]
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:  # OpenImageIO's binding cannot read from memory.
        path = Path(folder, "image" + suffix)
        path.write_bytes(data)
        return oiio.read(path, name)


def holds_floats(path: Path) -> bool:
    """Whether `read_image` will give floats. Only the header is read."""
    with opened(path) as stream:
        return bool(_oiio_suffix(stream)) and oiio.holds_floats(path, str(path))


def read_indices(data: bytes, name: str, upright: bool = False) -> IndexedArt | None:
    """An indexed still's indices and table, in the file's own order. None for other files."""
    stream = BytesIO(data)
    if _oiio_suffix(stream):
        return None
    with header(stream, name) as image:
        if image.mode != "P" and image.format != "GIF":  # Pillow drops a table of plain grays.
            return None
        if upright:
            _turn_upright(image)
        indices, clear = np.array(image), image.info.get("transparency", b"")
        colors = image.getpalette("RGBA") or [k for gray in range(256) for k in (*[gray] * 3, 255)]
        table = np.array(colors, np.uint8).reshape(-1, 4)
        alphas = bytes([255] * clear + [0]) if isinstance(clear, int) else clear
        # Viewers show black for an index past the table's end.
        missing = max(int(indices.max()) + 1 - len(table), 0)
        table = np.vstack([table, np.full((missing, 4), (0, 0, 0, 255), np.uint8)])
        table[: len(alphas), 3] = list(alphas[: len(table)])
        return IndexedArt(indices, table)


def _read(path: Path, as_shown: bool) -> tuple[Pixels, bytes | None]:
    with opened(path) as stream:
        if not _oiio_suffix(stream):
            return _decode(stream, str(path), as_shown)
    if not as_shown:
        return oiio.read(path, str(path)), None
    pixels, orientation, profile = oiio.read_tagged(path, str(path))
    return (pixels if orientation == 1 else _turned(pixels, orientation)), profile


def _turned(pixels: Pixels, orientation: int) -> Pixels:
    """A channel at a time, as Pillow holds deep ones. OpenImageIO mixes up orientations 5 and 7."""
    from PIL import Image

    planes = [Image.fromarray(np.ascontiguousarray(pixels[..., k])) for k in range(4)]
    for plane in planes:
        plane.getexif()[_ORIENTATION] = orientation
        _turn_upright(plane)
    return np.dstack([np.asarray(plane) for plane in planes])


def _oiio_suffix(stream: BinaryIO) -> str | None:
    """The format of a file that Pillow reads not at all, at only 8 bits, or unlike Blender."""
    start = stream.read(30)
    if start.startswith(png.SIGNATURE) and start[24:25] == b"\x10":  # 16 bits a channel.
        return ".png"
    if start.startswith(b"BM") and start[28:30] == b"\x20\0":  # Its fourth byte is alpha.
        return ".bmp"
    if start.startswith(_TIFF_SIGNATURES):
        return None if _is_plain_tiff(stream) else ".tif"
    return next((s for mark, s in _OIIO_SIGNATURES.items() if start.startswith(mark)), None)


def _is_plain_tiff(stream: BinaryIO) -> bool:
    """Pillow always turns a TIFF upright, and holds it to its own size limit while decoding."""
    from PIL import Image

    with suppress(ColorwayError), header(stream, "") as image:
        tags, pixels = image.getexif(), image.width * image.height
        small = pixels <= (Image.MAX_IMAGE_PIXELS or pixels)
        shallow = np.max(tags.get(_TIFF_BITS, 1)) <= 8
        return bool(small and shallow and tags.get(_ORIENTATION, 1) == 1)
    return False


@contextmanager
def header(stream: BinaryIO, name: str) -> Iterator["ImageFile"]:
    """The image with only its header read."""
    from PIL import UnidentifiedImageError

    try:
        with _open_any_size(stream) as image:
            check_size(*image.size, name)
            yield image
    except UnidentifiedImageError:
        raise ColorwayError(f"{name}: not an image in a known format, or damaged") from None
    except (ColorwayError, MemoryError):
        raise
    except Exception as error:  # Pillow's readers raise many kinds on a damaged file.
        raise ColorwayError(f"{name}: the image is damaged: {cause(error)}") from error


def _open_any_size(stream: BinaryIO) -> "ImageFile":
    """Pillow's size limit is below ours. Add-ons share it, so it is lifted for a header only."""
    from PIL import Image

    stream.seek(0)
    with _PILLOW_LIMIT:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(stream, formats=_PILLOW_FORMATS)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _decode(stream: BinaryIO, name: str, as_shown: bool) -> tuple[Pixels, bytes | None]:
    with header(stream, name) as image:
        profile = image.info.get("icc_profile")
        key = _color_key(stream) if image.format == "PNG" else None
        if key is not None:  # Pillow matches the see-through color rightly at 8 bits only.
            image.info.pop("transparency", None)
        if as_shown or image.format == "AVIF":  # Blender turns no other format.
            _turn_upright(image)
        if as_shown and profile and image.mode == "CMYK":
            return _rgba(profiles.printed(image, profile)), None
        pixels = _rgba(image)
        if key is not None:
            pixels[(pixels[..., :3] == key).all(axis=2), 3] = 0
        return pixels, profile


def _turn_upright(image: "Image") -> None:
    from PIL import ImageOps

    image.load()
    with suppress(SyntaxError, TypeError, ValueError, struct.error):  # Damaged EXIF data.
        ImageOps.exif_transpose(image, in_place=True)


def _color_key(stream: BinaryIO) -> Pixels | None:
    """The one color, in bytes, that a PNG without an alpha channel calls transparent."""
    chunks = dict(takewhile(lambda chunk: chunk[0] != b"IDAT", png.chunks(stream)))
    depth, color_type = chunks[b"IHDR"][8:10]
    if color_type not in (png.GRAY, png.RGB) or b"tRNS" not in chunks:
        return None
    return np.asarray(np.frombuffer(chunks[b"tRNS"], ">u2") * (255 // (2**depth - 1)))


def _rgba(image: "Image") -> Pixels:
    from PIL import Image

    if image.mode.startswith("I;16"):
        gray = np.asarray(image).astype(np.uint16)
        return np.dstack([gray, gray, gray, np.full_like(gray, 65535)])
    image.load()
    if image.mode == "RGB" and "transparency" not in image.info:
        image.putalpha(255)  # In place, unlike `convert`.
    # Pasting into the array's own memory is one copy, where `np.array` makes three.
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    target = Image.frombuffer("RGBA", image.size, pixels, "raw", "RGBA", 0, 1)
    target.readonly = 0
    target.paste(image)
    return pixels
