"""Image files, in and out."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..color.pixels import Pixels
from .decoding import decode_image, read_image
from .encoding import FORMATS, encode_image, format_for

__all__ = [
    "FORMATS",
    "FilePicture",
    "decode_image",
    "encode_image",
    "format_for",
    "read_image",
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
