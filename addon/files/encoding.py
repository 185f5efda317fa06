"""Pixels to image files."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Array
from ..color.colors import Palette, to_bytes
from ..color.distinct import find_distinct
from ..color.pixels import Pixels, as_words, convert, is_opaque
from ..errors import ColorwayError
from . import oiio, png
from .reading import cause

if TYPE_CHECKING:
    from PIL.Image import Image

_INDEXED_COLORS = 256
_GIF_CLEAR = _INDEXED_COLORS - 1
_WEBP_SIDE = 16383
# `exact` keeps the color under alpha 0. More effort than this takes long and saves little.
_WEBP = {"lossless": True, "exact": True, "quality": 25, "method": 1}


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
    if format == "WEBP" and max(image.size) > _WEBP_SIDE:
        raise ColorwayError(f"WebP holds at most {_WEBP_SIDE:,} pixels a side; use PNG")
    stream = BytesIO()
    try:
        image.save(stream, format, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise ColorwayError(f"The image cannot be saved as {format}: {cause(error)}") from error
    return stream.getvalue()


def _indexed_png(pixels: Pixels) -> bytes:
    distinct = find_distinct(pixels)
    if distinct is None or len(distinct.texels) > _INDEXED_COLORS:
        raise ColorwayError(
            f"An indexed PNG holds at most {_INDEXED_COLORS} colors and this image has more; "
            "add a Palettize layer or use plain PNG"
        )
    indices = distinct.rows.astype(np.uint8).reshape(pixels.shape[:2])
    return png.encode_indexed(indices, distinct.texels)


def _jpeg(pixels: Pixels) -> bytes:
    # Color at full resolution, since color is what a colorway is about.
    return _saved(_image(pixels, False), "JPEG", quality=95, subsampling=0)


def _webp(pixels: Pixels) -> bytes:
    return _saved(_image(pixels, not is_opaque(pixels)), "WEBP", **_WEBP)


def _tga(pixels: Pixels) -> bytes:
    return _saved(_image(pixels, not is_opaque(pixels)), "TGA", compression="tga_rle")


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


def _on_white(pixels: Pixels) -> Pixels:
    from PIL import Image

    if is_opaque(pixels):
        return pixels
    image = _image(pixels, True)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image))


def encode_indexed(indices: Array, palette: Palette) -> bytes:
    """An indexed PNG with just this palette, in this order."""
    if len(palette) > _INDEXED_COLORS:
        raise ColorwayError(
            f"An indexed PNG holds at most {_INDEXED_COLORS} colors, not {len(palette):,}"
        )
    if indices.min() < 0 or indices.max() >= len(palette):
        raise ColorwayError(f"An index lies outside the palette of {len(palette)} colors")
    return png.encode_indexed(indices.astype(np.uint8), to_bytes(palette))


def encode_animation(frames: Sequence[Pixels], suffix: str, fps: float) -> bytes:
    """A looping .gif, .png or .webp."""
    if not frames or not 0.02 <= fps <= 1000:
        raise ColorwayError("An animation needs a frame, and from 0.02 to 1,000 frames a second")
    frames = [convert(frame, np.uint8) for frame in frames]
    alpha = not all(is_opaque(frame) for frame in frames)
    options: dict[str, object] = {"save_all": True, "loop": 0}
    match suffix.lower():
        case ".gif":
            # Its times are hundredths of a second, and viewers slow down any below two.
            options |= {"duration": _durations(len(frames), min(fps, 50), 10), "disposal": 2}
            first, *rest = (_gif_frame(frame, alpha) for frame in frames)
            return _saved(first, "GIF", append_images=rest, optimize=False, **options)
        case ".png" | ".webp" as known:
            options |= {"duration": _durations(len(frames), fps, 1), **_WEBP}
            first, *rest = (_image(frame, alpha) for frame in frames)
            return _saved(first, known[1:].upper(), append_images=rest, **options)
    raise ColorwayError(f"An animation is saved as .gif, .png or .webp, not {suffix!r}")


def _durations(count: int, fps: float, tick: int) -> list[int]:
    """In milliseconds. Rounding the ends, not the lengths, keeps the loop's time true."""
    ends = np.rint(np.arange(count + 1) * 1000 / fps / tick)
    return [int(ticks) * tick for ticks in np.diff(ends)]


def _gif_frame(pixels: Pixels, alpha: bool) -> "Image":
    """Exact where the colors fit. GIF has no partial alpha, so it is cut at one half."""
    from PIL import Image

    clear = pixels[..., 3] < 128
    shown = pixels.copy()
    shown[clear] = pixels.reshape(-1, 4)[clear.argmin()]  # Hidden colors must not take up room.
    shown[..., 3] = 255
    room = _INDEXED_COLORS - alpha
    words, index = np.unique(as_words(shown), return_inverse=True)
    if len(words) <= room:
        table = words.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    else:
        reduced = _image(shown, False).quantize(room)
        table, index = bytes(reduced.getpalette() or ())[: 3 * room], np.asarray(reduced)
    indices = index.reshape(clear.shape).astype(np.uint8)
    indices[clear] = _GIF_CLEAR
    image = Image.fromarray(indices)
    image.putpalette(table.ljust(3 * _INDEXED_COLORS, b"\0"))
    if alpha:
        image.info["transparency"] = _GIF_CLEAR
    return image
