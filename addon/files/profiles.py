"""Embedded color profiles: from an image's own color space to sRGB, through Pillow's LittleCMS."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from ..color.pixels import Pixels, convert
from ..parallel import in_parts

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageCms import ImageCmsTransform

_MODES = {"RGB": "RGB", "GRAY": "L", "CMYK": "CMYK"}


def in_srgb(pixels: Pixels, profile: bytes | None) -> Pixels:
    """The colors that a viewer shows. Those that sRGB cannot hold become the nearest it can."""
    transform = _transform(profile) if profile and pixels.dtype.kind != "f" else None
    if transform is None or transform.input_mode == "CMYK" or _changes_nothing(transform):
        return pixels
    texels = pixels.reshape(-1, 4).copy()
    if transform.input_mode == "L" and (texels[:, :2] != texels[:, 1:3]).any():
        return pixels  # A gray profile says nothing about colors.
    converted = _deep if pixels.dtype == np.uint16 else _bytes

    def work(part: slice) -> None:
        texels[part, :3] = converted(texels[part, :3], transform)

    in_parts(work, len(texels))
    return texels.reshape(pixels.shape)


def printed(inks: "Image", profile: bytes) -> "Image":
    """A CMYK image as its press would print it, in sRGB."""
    transform = _transform(profile)
    return transform.apply(inks) if transform and transform.input_mode == "CMYK" else inks


@lru_cache(maxsize=8)
def _transform(profile: bytes) -> "ImageCmsTransform | None":
    """None for a damaged profile, which viewers pass over too."""
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        mode = _MODES[source.profile.xcolor_space.strip()]
        # Without the cache, threads can share it. The shortcuts are several levels off in shadows.
        flags = ImageCms.Flags.NOCACHE | ImageCms.Flags.NOOPTIMIZE
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags
        )
    except (OSError, KeyError, ValueError, ImageCms.PyCMSError):
        return None


def _changes_nothing(transform: "ImageCmsTransform") -> bool:
    """The many sRGB profiles differ by a rounding, which must not upset exact colors."""
    levels = np.arange(0, 256, 15, dtype=np.uint8)
    cube = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(-1, 3)
    colors = cube if transform.input_mode == "RGB" else cube[:, [0, 0, 0]]
    gaps = np.abs(_bytes(colors, transform).astype(int) - colors)
    return bool(np.percentile(gaps, 95) <= 1)


def _bytes(colors: Pixels, transform: "ImageCmsTransform") -> Pixels:
    from PIL import Image

    row = colors[None] if transform.input_mode == "RGB" else colors[None, :, 0]
    image = Image.fromarray(np.ascontiguousarray(row, np.uint8))
    result: Pixels = np.asarray(transform.apply(image))[0]
    return result


def _deep(colors: Pixels, transform: "ImageCmsTransform") -> Pixels:
    """Pillow converts 8 bits only. This blends the four 8-bit colors around each 16-bit one."""
    below, rest = np.divmod(colors, 257)
    edges = np.pad(np.sort(rest), ((0, 0), (1, 1)), constant_values=(0, 257))
    corner = np.full((len(colors), 4), 255, np.uint8)
    total = np.zeros(corner.shape, np.float32)
    for edge, width in zip(edges.T, np.diff(edges).T, strict=False):
        corner[:, :3] = _bytes(below + (rest > edge[:, None]), transform)
        total += convert(corner, np.float32) * (width[:, None] / np.float32(257))
    return convert(total, np.uint16)[:, :3]
