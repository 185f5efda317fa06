"""Folders and lists of images."""

from collections.abc import Sequence
from pathlib import Path

from ..color.pixels import Pixels
from ..derive.frames import sheets_of, telling_frames
from ..errors import ColorwayError
from .reading import files_in
from .recolored import SourceFile

_SUFFIXES = {".png", ".apng", ".gif", ".webp", ".avif", ".jpg", ".jpeg", ".jp2", ".tga", ".bmp"}
_SUFFIXES |= {".tif", ".tiff", ".dds", ".exr", ".hdr", ".psd", ".psb", ".dpx", ".sgi"}


def image_files(name: Path) -> list[Path]:
    """A folder stands for the images in it, with 2 before 10."""
    if not name.is_dir():
        return [name]
    if not (found := files_in(name, _SUFFIXES)):
        raise ColorwayError(f"{name}: there are no images in this folder")
    return found


def sample_sheets(paths: Sequence[Path]) -> list[Pixels]:
    """Textures that have the colors of all the files' frames. Of one still image, itself."""
    frames = (frame for path in paths for frame in SourceFile(path).frames)
    return list(sheets_of(telling_frames(frames)))
