"""Folders and lists of images."""

from collections.abc import Sequence
from pathlib import Path

from ..color.pixels import Pixels
from ..derive.frames import sheets_of, telling_frames
from ..errors import ColorwayError
from .layered import natural_order
from .reading import cause
from .recolored import SourceFile

_SUFFIXES = {".png", ".apng", ".gif", ".webp", ".avif", ".jpg", ".jpeg", ".jp2", ".tga", ".bmp"}
_SUFFIXES |= {".tif", ".tiff", ".dds", ".exr", ".hdr", ".psd", ".psb", ".dpx", ".sgi"}


def image_files(name: Path) -> list[Path]:
    """A folder stands for the images in it, with 2 before 10."""
    if not name.is_dir():
        return [name]
    try:
        shown = [path for path in name.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise ColorwayError(f"{name}: cannot be read: {cause(error)}") from error
    found = [path for path in shown if path.suffix.lower() in _SUFFIXES and path.is_file()]
    if not found:
        raise ColorwayError(f"{name}: there are no images in this folder")
    return sorted(found, key=natural_order)


def sample_sheets(paths: Sequence[Path]) -> list[Pixels]:
    """Textures that have the colors of all the files' frames. Of one still image, itself."""
    frames = (frame for path in paths for frame in SourceFile(path).frames)
    return list(sheets_of(telling_frames(frames)))
