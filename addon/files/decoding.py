"""Image files to pixels."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..color.colors import Palette, from_bytes
from ..color.pixels import Pixels, check_size, opaque_value
from ..errors import ColorwayError
from . import oiio, png
from .reading import cause, opened

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# The commonest come first, which saves loading the other readers. TGA has no signature.
_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "DDS", "JPEG2000", "AVIF", "TIFF", "TGA")
_DEEP_SIGNATURES = {
    b"\x76\x2f\x31\x01": ".exr",
    b"#?": ".hdr",
    b"8BPS": ".psd",
    b"SDPX": ".dpx",
    b"XPDS": ".dpx",
    b"\x01\xda": ".sgi",
}
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_TIFF_BITS = 258


def read_image(path: Path | str) -> Pixels:
    path = Path(path)
    with opened(path) as stream:
        if _deep_suffix(stream):
            return oiio.read(path, str(path))
        return _decode(stream, str(path))


def decode_image(data: bytes, name: str) -> Pixels:
    """From the bytes of a file. `name` is for messages."""
    stream = BytesIO(data)
    if not (suffix := _deep_suffix(stream)):
        return _decode(stream, name)
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:  # OpenImageIO's binding cannot read from memory.
        path = Path(folder, "image" + suffix)
        path.write_bytes(data)
        return oiio.read(path, name)


def read_indexed(data: bytes, name: str = "PNG") -> tuple[NDArray[np.uint8], Palette] | None:
    """An indexed PNG's indices and palette, in the file's own order. None for other files."""
    if not data.startswith(png.SIGNATURE) or data[25:26] != bytes([png.INDEXED]):
        return None
    with _pillow(BytesIO(data), name) as image:
        chunks = _png_chunks(BytesIO(data))
        colors = np.frombuffer(chunks[b"PLTE"], np.uint8).reshape(-1, 3)
        alphas = list(chunks.get(b"tRNS", b"").ljust(len(colors), b"\xff")[: len(colors)])
        return np.array(image), from_bytes(np.column_stack([colors, alphas]))


def _deep_suffix(stream: BinaryIO) -> str | None:
    """The format of a file that Pillow cannot read, or only at 8 bits."""
    start = stream.read(4)
    if start in _TIFF_SIGNATURES:
        try:
            with _pillow(stream, "") as image:
                bits = image.tag_v2.get(_TIFF_BITS, (1,))  # type: ignore[attr-defined]
                return ".tif" if max(bits) > 8 else None
        except ColorwayError:
            return ".tif"
    return next((s for mark, s in _DEEP_SIGNATURES.items() if start.startswith(mark)), None)


@contextmanager
def _pillow(stream: BinaryIO, name: str) -> Iterator["ImageFile"]:
    """The image with only its header read."""
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below the one checked here.
    stream.seek(0)
    try:
        with Image.open(stream, formats=_PILLOW_FORMATS) as image:
            check_size(*image.size, name)
            yield image
    except UnidentifiedImageError:
        raise ColorwayError(f"{name}: not an image in a known format, or damaged") from None
    except (ColorwayError, MemoryError):
        raise
    except Exception as error:  # Pillow's readers raise many kinds on a damaged file.
        raise ColorwayError(f"{name}: the image is damaged: {cause(error)}") from error


def _decode(stream: BinaryIO, name: str) -> Pixels:
    with _pillow(stream, name) as image:
        if image.format != "PNG":
            return _rgba(image)
        chunks = _png_chunks(stream)
        depth, color_type = chunks[b"IHDR"][8:10]
        keyed = color_type in (png.GRAY, png.RGB) and b"tRNS" in chunks
        if keyed:  # Pillow matches the see-through color rightly at 8 bits only.
            image.info.pop("transparency", None)
        deep_color = depth == 16 and color_type != png.GRAY
        pixels = _deep_png(stream, name, color_type) if deep_color else _rgba(image)
        if keyed:
            key = np.frombuffer(chunks[b"tRNS"], ">u2") * (opaque_value(pixels) // (2**depth - 1))
            pixels[(pixels[..., :3] == key).all(axis=2), 3] = 0
        return pixels


def _rgba(image: "ImageFile") -> Pixels:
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


def _deep_png(stream: BinaryIO, name: str, color_type: int) -> Pixels:
    """Pillow keeps a sample's high byte only. Told that the order is reversed, it keeps the low.

    Decoding twice takes far less time than starting Blender for its OpenImageIO.
    """

    def unpacked(layout: str) -> Array:
        with _pillow(stream, name) as image:
            image.info.pop("transparency", None)
            image.tile = [tile._replace(args=layout) for tile in image.tile]
            return _rgba(image)

    if color_type == png.GRAY_ALPHA:
        return unpacked("RGBA").view(">u2").astype(np.uint16).take([0, 0, 0, 1], axis=2)
    mode = "RGB" if color_type == png.RGB else "RGBA"
    pixels = unpacked(f"{mode};16B").astype(np.uint16)
    pixels <<= 8
    pixels |= unpacked(f"{mode};16L")
    return pixels


def _png_chunks(stream: BinaryIO) -> dict[bytes, bytes]:
    """The start of each chunk before the pixels: enough for the header and the palette."""
    chunks: dict[bytes, bytes] = {}
    place = len(png.SIGNATURE)
    while True:
        stream.seek(place)
        length, kind = struct.unpack(">I4s", stream.read(8))
        if kind == b"IDAT":
            return chunks
        chunks[kind] = stream.read(min(length, 3 * 256))
        place += length + 12
