"""Writes recolored images to files, for the command line and the Image Editor alike."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ..color.colors import Palette, from_bytes, to_bytes
from ..color.pixels import convert
from ..color.resample import fitted
from ..derive.cycling import cycle_frames, sprite_sheet
from ..stack.method import Layer
from ..stack.recolor import ImageSource, Source
from .decoding import read_upright
from .images import FORMATS, encode_animation, encode_image, format_for
from .profiles import in_srgb


class SourceFile:
    """An image file to recolor, upright and in sRGB as a viewer shows it."""

    def __init__(self, path: Path) -> None:
        pixels, self._profile = read_upright(path)
        self._stored = ImageSource(pixels)

    @cached_property
    def _shown(self) -> Source:
        pixels = in_srgb(self._stored.pixels, self._profile)
        return self._stored if pixels is self._stored.pixels else ImageSource(pixels)

    def for_layers(self, layers: Sequence[Layer]) -> tuple[Source, list[Layer]]:
        """The profile must not spoil the exact values that the first layer goes by."""
        layers = [layer for layer in layers if layer.enabled]
        first = layers[0] if layers else None
        if first and first.method.reads_stored and (first.method.reads_codes or _covers(first)):
            return self._stored, layers
        if first and first.method.reads_codes and self._shown is not self._stored:
            keys = (param.name for param in first.method.own_params if param.is_key)
            layers[0] = first.changed({key: self._as_shown(first.values[key]) for key in keys})
        return self._shown, layers

    def _as_shown(self, colors: Palette) -> Palette:
        texels = convert(to_bytes(colors), self._stored.pixels.dtype)
        return from_bytes(convert(in_srgb(texels, self._profile), np.uint8))


def _covers(layer: Layer) -> bool:
    """Whether nothing of the source shows through."""
    return layer.values["strength"] >= 1 and layer.values["limit"] is None


def encode_recolored(
    source: Source,
    layers: Sequence[Layer],
    path: Path,
    format: str | None = None,
    size: int | None = None,
    cycle: str | None = None,
    fps: float = 8.0,
    cutout: bool = True,
) -> bytes:
    """The file's content. Without a `format`, the path's suffix decides.

    `cycle` is "sheet" or "animation" for the frames of a palette cycle. `cutout` is as in
    `encode_image`.
    """
    if cycle == "animation":
        frames = [fitted(frame, size) for frame in cycle_frames(source, layers)]
        return encode_animation(frames, path.suffix.lower(), fps)
    format = format or format_for(path, source.pixels)
    if cycle:
        frames = [fitted(frame, size) for frame in cycle_frames(source, layers)]
        return encode_image(sprite_sheet(frames), format, cutout)
    pixels = fitted(source.recolor(layers, FORMATS[format].kind), size)
    return encode_image(pixels, format, cutout)
