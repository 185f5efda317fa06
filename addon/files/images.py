"""Image files, in and out."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..color.pixels import Pixels
from .animation import encode_animation
from .decoding import decode_image, read_image, read_indexed
from .encoding import FORMATS, Format, encode_image, encode_indexed, format_for

__all__ = [
    "FORMATS",
    "FilePicture",
    "Format",
    "decode_image",
    "encode_animation",
    "encode_image",
    "encode_indexed",
    "format_for",
    "read_image",
    "read_indexed",
]


@dataclass(frozen=True)
class FilePicture:
    """A `Picture` on disk, read once when it is first needed."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    def pixels(self) -> Pixels:
        return self._pixels

    @cached_property
    def _pixels(self) -> Pixels:
        return read_image(self.path)
