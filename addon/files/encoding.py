"""Pixels to image files."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..color.pixels import Pixels, convert, is_opaque
from ..derive.indexing import IndexedArt
from ..errors import ColorwayError
from . import oiio, png
from .reading import cause

if TYPE_CHECKING:
    from PIL.Image import Image

WEBP_SIDE = 16383
# `exact` keeps the color under alpha 0. More effort than this takes long and saves little.
_WEBP = {"lossless": True, "exact": True, "quality": 25, "method": 1}
_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="{}"/>'
    "</rdf:RDF></x:xmpmeta>"
)


class Format(NamedTuple):
    label: str
    suffix: str
    kind: type[np.generic]
    encode: Callable[[Pixels], bytes]


def _image(pixels: Pixels, alpha: bool) -> "Image":
    from PIL import Image

    image = Image.fromarray(np.ascontiguousarray(pixels))
    return image if alpha else image.convert("RGB")


def _saved(image: "Image", format: str, **options: object) -> bytes:
    if format == "WEBP" and max(image.size) > WEBP_SIDE:
        raise ColorwayError(f"WebP holds at most {WEBP_SIDE:,} pixels a side; use PNG")
    stream = BytesIO()
    try:
        image.save(stream, format, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise ColorwayError(f"The image cannot be saved as {format}: {cause(error)}") from error
    return stream.getvalue()


def _indexed_png(pixels: Pixels) -> bytes:
    return png.encode_indexed(*IndexedArt.of(pixels))


def encode_as(pixels: Pixels, format: str, **options: object) -> bytes:
    """In one of Pillow's formats, with its options. Opaque pixels get no alpha channel."""
    return _saved(_image(pixels, not is_opaque(pixels)), format, **options)


def _jpeg(pixels: Pixels) -> bytes:
    # Color at full resolution, since color is what a colorway is about.
    return _saved(_image(pixels, False), "JPEG", quality=95, subsampling=0)


def _webp(pixels: Pixels) -> bytes:
    return encode_as(pixels, "WEBP", **_WEBP)


def _tga(pixels: Pixels) -> bytes:
    return encode_as(pixels, "TGA", compression="tga_rle")


FORMATS = {
    "png": Format("PNG", ".png", np.uint8, png.encode),
    "png16": Format("PNG, 16-bit", ".png", np.uint16, png.encode),
    "png_indexed": Format("PNG, Indexed", ".png", np.uint8, _indexed_png),
    "jpeg": Format("JPEG", ".jpg", np.uint8, _jpeg),
    "webp": Format("WebP", ".webp", np.uint8, _webp),
    "tga": Format("Targa", ".tga", np.uint8, _tga),
    "exr": Format("OpenEXR", ".exr", np.float32, oiio.encode_exr),
}


def format_for(path: Path, pixels: Pixels) -> str:
    """The key in `FORMATS` that the path's suffix asks for."""
    suffix = path.suffix.lower().replace(".jpeg", ".jpg")
    if suffix == ".png" and pixels.dtype != np.uint8:
        return "png16"
    for key, format in FORMATS.items():
        if format.suffix == suffix:
            return key
    known = ", ".join(dict.fromkeys(format.suffix for format in FORMATS.values()))
    raise ColorwayError(f"{path}: an image's name must end in one of {known}")


def encode_image(pixels: Pixels, format: str = "png", cutout: bool = True) -> bytes:
    """JPEG has no alpha, so a `cutout` is laid on white. Pass False where alpha hides nothing."""
    pixels = convert(pixels, FORMATS[format].kind)
    return FORMATS[format].encode(_on_white(pixels) if cutout and format == "jpeg" else pixels)


def encode_with_note(pixels: Pixels, format: str, note: str) -> bytes:
    """A PNG, WebP or Targa file of 8-bit pixels, with a line of plain text in it."""
    if format == "png":
        text = png.chunk(b"tEXt", b"Comment\0" + note.encode())
        return png.encode(pixels).removesuffix(png.END) + text + png.END
    if format not in ("webp", "tga"):
        raise ColorwayError("A lookup texture is saved as .png, .webp or .tga")
    description = _XMP.format(note).encode()
    return encode_as(pixels, format.upper(), id_section=note.encode(), xmp=description, **_WEBP)


def _on_white(pixels: Pixels) -> Pixels:
    from PIL import Image

    if is_opaque(pixels):
        return pixels
    image = _image(pixels, True)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image))
