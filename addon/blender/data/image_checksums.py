"""Tells whether an image still has the same colors, also after the file was moved or reopened."""

import zlib

from bpy.types import Image

from ...cache import Recent
from . import images
from .image_versions import version

_checksums: Recent[str] = Recent(1024)


def image_checksum(image: Image) -> str:
    """Raises ColorwayError if the image is missing."""
    images.check_loaded(image)
    return _checksums.get(image.session_uid, lambda: _summed(image), version(image))


def _summed(image: Image) -> str:
    data = images.stored_bytes(image)
    if data is None and image.source == "FILE" and images.file_path(image).is_file():
        data = images.file_path(image).read_bytes()
    # Versions of Blender decode a lossy file a little differently, so its bytes count if they can.
    number = zlib.crc32(images.read_pixels(image).data if data is None or image.is_dirty else data)
    return f"{number:x} {image.size[:]} {image.alpha_mode} {image.colorspace_settings.name}"
