"""Writes recolored images to files, for the command line and the Image Editor alike."""

from collections.abc import Sequence
from pathlib import Path

from ..color.resample import fitted
from ..derive.cycling import cycle_frames, sprite_sheet
from ..stack.method import Layer
from ..stack.recolor import Source
from .images import FORMATS, encode_animation, encode_image, format_for


def encode_recolored(
    source: Source,
    layers: Sequence[Layer],
    path: Path,
    format: str | None = None,
    size: int | None = None,
    cycle: str | None = None,
    fps: float = 8.0,
) -> bytes:
    """The file's content. Without a `format`, the path's suffix decides.

    `cycle` is "sheet" or "animation" for the frames of a palette cycle.
    """
    if cycle == "animation":
        frames = [fitted(frame, size) for frame in cycle_frames(source, layers)]
        return encode_animation(frames, path.suffix.lower(), fps)
    format = format or format_for(path, source.pixels)
    if cycle:
        frames = [fitted(frame, size) for frame in cycle_frames(source, layers)]
        return encode_image(sprite_sheet(frames), format)
    return encode_image(fitted(source.recolor(layers, FORMATS[format].kind), size), format)
