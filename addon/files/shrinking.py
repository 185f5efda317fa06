"""Makes a model's textures small, or just readable, by what each is used for."""

from typing import NamedTuple

import numpy as np

from ..color.data_maps import data_as, fitted_data, stretched
from ..color.distinct import few_words
from ..color.pixels import Pixels, as_words, convert, is_opaque
from ..color.resample import fitted, fitted_size
from .encoding import WEBP_SIDE, encode_as
from .images import decode_image, encode_image

_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp"}
_FEW_COLORS = 64  # Pixel art and flat palettes have no more.
_SMALL_TEXELS = 128 * 128  # So small a texture is seen enlarged, and costs little as it is.
_FLAT_BITS = 0.75  # A palette of gradients takes fewer for each texel as a PNG. Paintings take 4.
_WORTH_IT = 0.8  # A lossy file must be this much smaller to replace an exact one.
_NORMAL_QUALITY = 10  # More than a color's: light magnifies a normal's errors.
_CROSSTALK = 24  # Of 255. Past this, a map's channels have run into each other.
_PIXELATED_SIDE = 1024


class TextureUse(NamedTuple):
    is_color: bool = True  # Else its channels are numbers, such as roughness.
    has_alpha: bool = False  # Whether anything reads it.
    cutoff: float = 0.0  # Alpha below this is a hole.
    is_pixelated: bool = False
    normal_strength: float = 0.0  # Above 0 for a normal map. Any other than 1 goes into its texels.

    def joined(self, other: "TextureUse") -> "TextureUse":
        """Careful enough for both uses."""
        return TextureUse(
            self.is_color and other.is_color,
            self.has_alpha or other.has_alpha,
            max(self.cutoff, other.cutoff),
            self.is_pixelated or other.is_pixelated,
            max(self.normal_strength, other.normal_strength),
        )


class TextureLimits(NamedTuple):
    formats: tuple[str, ...] = ("jpeg", "png")  # What the reader knows. PNG is always allowed.
    size: int | None = None  # Of the longer side, at most.
    quality: int | None = None  # None is lossless.
    always_filters: bool = False  # The reader would blur pixel art, unless that is enlarged.


def shrunk(data: bytes, name: str, use: TextureUse, limits: TextureLimits) -> tuple[bytes, str]:
    """An image file within the limits, and its key in `FORMATS`. `name` is for messages."""
    format = next((v for k, v in _SIGNATURES.items() if data.startswith(k)), "")
    is_usable = format in ("png", *limits.formats) and use.normal_strength in (0, 1)
    enlarges = use.is_pixelated and limits.always_filters
    if is_usable and not (limits.size or limits.quality or enlarges):
        return data, format
    source = decode_image(data, name)
    pixels = _as_bytes(source, use)
    is_crisp = use.is_pixelated or _has_few_colors(pixels)
    if limits.size and max(pixels.shape[:2]) > limits.size:
        pixels = _smaller(pixels, limits.size, use, is_crisp)
        is_usable = False
    side = min(limits.size or _PIXELATED_SIDE, _PIXELATED_SIDE)
    if enlarges and (times := side // max(pixels.shape[:2])) > 1:
        pixels, is_usable = pixels.repeat(times, axis=0).repeat(times, axis=1), False
    if use.normal_strength and not is_usable:
        pixels = _normalized(pixels, use.normal_strength)
    exact = [(data, format)] if is_usable else []
    if format != "jpeg" or not is_usable:
        exact.append((encode_image(pixels), "png"))
    best = min(exact, key=lambda each: len(each[0]))
    texels = pixels.shape[0] * pixels.shape[1]
    if is_crisp or texels <= _SMALL_TEXELS or len(best[0]) * 8 < texels * _FLAT_BITS:
        return best
    lossy = _lossy(pixels, use, limits)
    return lossy if lossy and len(lossy[0]) < len(best[0]) * _WORTH_IT else best


def _as_bytes(source: Pixels, use: TextureUse) -> Pixels:
    pixels = convert(source, np.uint8) if use.is_color else data_as(source, np.uint8)
    return pixels if use.has_alpha else pixels | np.array([0, 0, 0, 255], np.uint8)


def _has_few_colors(pixels: Pixels) -> bool:
    """Not a gray map with faint detail, which has few values too but no hard edges."""
    words = few_words([as_words(pixels)], _FEW_COLORS)
    if len(words) > _FEW_COLORS:
        return False
    colors = words.view(np.uint8).reshape(-1, 4).astype(int)
    gaps = np.abs(colors[:, None] - colors).max(axis=2) + np.eye(len(colors), dtype=int) * 255
    return bool(np.median(gaps.min(axis=1)) > 2)


def _smaller(pixels: Pixels, size: int, use: TextureUse, is_crisp: bool) -> Pixels:
    if is_crisp:  # It gets no color that it did not have.
        return stretched(pixels, *fitted_size(pixels, size))
    small = fitted(pixels, size) if use.is_color else fitted_data(pixels, size)
    if use.cutoff:
        _keep_coverage(pixels[..., 3], small[..., 3], use.cutoff * 255)
    return small


def _keep_coverage(before: Pixels, alpha: Pixels, cutoff: float) -> None:
    """Averaging would thin out leaves and hair, so as much must pass the cutoff as did before."""
    share = float((before >= cutoff).mean())
    edge = float(np.quantile(alpha, 1 - share))
    if 0 < share < 1 and 0 < edge < 255:
        alpha[:] = np.interp(alpha, (0, edge, 255), (0, np.ceil(cutoff), 255))


def _normalized(pixels: Pixels, strength: float) -> Pixels:
    normals = pixels[..., :3] / np.float32(127.5) - 1
    normals[..., :2] *= strength
    normals /= np.linalg.norm(normals, axis=2, keepdims=True).clip(1e-6)
    return np.dstack([data_as(normals / 2 + 0.5, np.uint8), pixels[..., 3]])


def _lossy(pixels: Pixels, use: TextureUse, limits: TextureLimits) -> tuple[bytes, str] | None:
    if not limits.quality:
        return None
    quality = min(limits.quality + _NORMAL_QUALITY * bool(use.normal_strength), 100)
    can_be_jpeg = "jpeg" in limits.formats and is_opaque(pixels)
    if "webp" not in limits.formats or max(pixels.shape) > WEBP_SIDE:
        return (_jpeg(pixels, quality, use), "jpeg") if can_be_jpeg else None
    # Its alpha is lossless, and `exact` keeps the color under it, which filtering brings out.
    webp = encode_as(pixels, "WEBP", quality=quality, exact=True, method=3)
    # WebP halves the resolution of color, which to a map with three meanings is most of its data.
    if not use.is_color and can_be_jpeg and (error := _worst_error(pixels, webp)) > _CROSSTALK:
        jpeg = _jpeg(pixels, quality, use)
        if _worst_error(pixels, jpeg) < error:
            return jpeg, "jpeg"
    return webp, "webp"


def _jpeg(pixels: Pixels, quality: int, use: TextureUse) -> bytes:
    """The eye does not miss half the resolution of a color's hue. A map's channels need it all."""
    sampling = "4:2:0" if use.is_color else "4:4:4"
    return encode_as(pixels, "JPEG", quality=quality, subsampling=sampling, progressive=True)


def _worst_error(pixels: Pixels, data: bytes) -> float:
    """But for one value in a thousand."""
    gaps = decode_image(data, "texture")[::3, ::3, :3].astype(np.int16) - pixels[::3, ::3, :3]
    return float(np.quantile(np.abs(gaps), 0.999))
