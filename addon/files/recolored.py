"""Writes recolored images to files, for the command line and the Image Editor alike."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.colors import Palette, from_bytes, to_bytes
from ..color.flipbook import Flipbook, check_frames, laid_out
from ..color.histogram import histogram
from ..color.pixels import Pixels, convert
from ..color.resample import fitted, fitted_size
from ..derive.cycling import cycle_frames, sheet_columns, sprite_sheet
from ..derive.frames import FrameSource, SharedPaints
from ..derive.indexing import IndexedArt, covers, indexed_result
from ..errors import ColorwayError
from ..stack.method import Layer
from ..stack.recolor import Source
from . import png
from .animation import decode_animation, encode_animation, encode_frames
from .decoding import is_animated, read_indices, read_upright
from .images import FORMATS, encode_image, format_for
from .profiles import in_srgb
from .reading import read_whole

INDEXED_FORMATS = ("png_indexed", "gif")
_SPRITE_TEXELS = 512 * 512
_SPRITE_COLORS = 4096


class SourceForm(NamedTuple):
    """What a source's file holds besides pixels."""

    flipbook: Flipbook | None = None
    indexed: IndexedArt | None = None


class SourceFile:
    """An image file to recolor, upright and in sRGB as a viewer shows it.

    An animation's frames lie one below the other. Set `paints` to analyze it along with others.
    """

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """`data` is a packed animation's file."""
        self.path = path
        self.flipbook: Flipbook | None = None
        self._indexed: IndexedArt | None = None
        self.paints: SharedPaints | None = None
        if data or is_animated(path):
            animation, self._indexed, self._profile = decode_animation(
                data or read_whole(path), str(path)
            )
            self._pixels = laid_out(animation.frames)
            self.flipbook = Flipbook(animation.durations, animation.plays)
            self.paints = SharedPaints(partial(in_srgb, animation.frames, self._profile))
        else:
            self._pixels, self._profile = read_upright(path)

    @cached_property
    def indexed(self) -> IndexedArt | None:
        if self.flipbook:
            return self._indexed
        return read_indices(read_whole(self.path), str(self.path), upright=True)

    @cached_property
    def frames(self) -> Pixels:
        pixels = in_srgb(self._pixels, self._profile)
        return self.flipbook.frames(pixels) if self.flipbook else pixels[None]

    @cached_property
    def _shown(self) -> Source:
        return FrameSource(laid_out(self.frames), count=len(self.frames), paints=self.paints)

    @cached_property
    def _stored(self) -> Source:
        if np.may_share_memory(self.frames, self._pixels):
            return self._shown
        return FrameSource(self._pixels, count=len(self.frames))

    def for_layers(self, layers: Sequence[Layer]) -> tuple[Source, list[Layer]]:
        """The profile must not spoil the exact values that the first layer goes by."""
        layers = [layer for layer in layers if layer.enabled]
        first = layers[0] if layers else None
        if first and first.method.reads_stored and (first.method.reads_codes or covers(first)):
            return self._stored, layers
        if first and first.method.reads_codes and self._shown is not self._stored:
            keys = (param.name for param in first.method.own_params if param.is_key)
            layers[0] = first.changed({key: self._as_shown(first.values[key]) for key in keys})
        return self._shown, layers

    def _as_shown(self, colors: Palette) -> Palette:
        texels = convert(to_bytes(colors), self._stored.pixels.dtype)
        return from_bytes(convert(in_srgb(texels, self._profile), np.uint8))


def read_together(paths: Sequence[Path]) -> Iterator[SourceFile]:
    """Each file in turn. Frames, sprites and sheets share one analysis; textures keep their own."""
    series = Counter(map(_unnumbered, paths))

    def is_shared(file: SourceFile) -> bool:
        frames = file.frames
        if file.flipbook or series[_unnumbered(file.path)] > 1 or frames.size <= 4 * _SPRITE_TEXELS:
            return True
        return len(histogram([frames[0]]).colors) <= _SPRITE_COLORS

    def frames() -> Iterator[Pixels]:
        for file in filter(is_shared, map(SourceFile, paths)):
            yield from file.frames

    paints = SharedPaints(frames)
    for file in map(SourceFile, paths):
        if len(paths) > 1 and is_shared(file):
            file.paints = paints
        yield file


def _unnumbered(path: Path) -> str:
    """What walk_01.png and walk_02.png have in common."""
    return re.sub(r"\d+(?=\D*$)", "", path.stem)


def encode_recolored(
    source: Source,
    layers: Sequence[Layer],
    path: Path,
    format: str | None = None,
    size: int | None = None,
    cycle: str | None = None,
    fps: float = 8.0,
    cutout: bool = True,
    form: SourceForm = SourceForm(),
) -> bytes:
    """The file's content. Without a `format`, the path's suffix decides.

    `cycle` is "sheet" or "animation" for the frames of a palette cycle; "sheet" also lays out an
    animation's own frames. `cutout` is as in `encode_image`.
    """
    if cycle == "animation" and form.flipbook:
        raise ColorwayError("The image is an animation already, so it cannot get a cycle's frames")
    if cycle == "animation":
        cycled = [fitted(frame, size) for frame in cycle_frames(source, layers)]
        return encode_animation(cycled, path.suffix, fps)
    format = format or ("gif" if path.suffix.lower() == ".gif" else format_for(path, source.pixels))
    flipbook = form.flipbook or Flipbook((0.0,), plays=1)
    if cycle and not form.flipbook:
        sheet = sprite_sheet([fitted(frame, size) for frame in cycle_frames(source, layers)])
        frames, table = sheet[None], None
    else:
        frames, table = _result(source, layers, format, form.indexed, flipbook)
        frames = _fitted_frames(frames, size)
    if cycle and form.flipbook:
        columns = sheet_columns(*frames.shape[:3])
        empty = 0 if table is None else int(table[:, 3].argmin())
        frames = laid_out(frames, columns, empty)[None]
    if form.flipbook and not cycle:
        return encode_frames(frames, table, flipbook, format)
    if format == "gif":
        return encode_frames(frames, table, Flipbook((0.0,), plays=1), format)
    if table is not None:
        return png.encode_indexed(frames[0], table)
    return encode_image(frames[0], format, cutout)


def _result(
    source: Source,
    layers: Sequence[Layer],
    format: str,
    stored: IndexedArt | None,
    flipbook: Flipbook,
) -> tuple[Array, Pixels | None]:
    """The frames as pixels or, where the artist gave an order, as indices and a table."""
    pixels = source.recolor(layers, np.uint8 if format == "gif" else FORMATS[format].kind)
    art = None
    if format in INDEXED_FORMATS:
        # A GIF has other ways to hold more colors than one table does.
        with suppress(*[ColorwayError] * (format == "gif")):
            art = indexed_result(source, layers, pixels, stored)
    return (flipbook.frames(art.indices), art.table) if art else (flipbook.frames(pixels), None)


def _fitted_frames(frames: Array, size: int | None) -> Array:
    """Indices cannot be blended, so they take the nearest."""
    if not size:
        return frames
    width, height = fitted_size(frames[0], size)
    check_frames(len(frames), width, height, "At that size")
    if frames.ndim == 4:
        return np.stack([fitted(frame, size) for frame in frames])
    rows, columns = (
        (2 * np.arange(k) + 1) * old // (2 * k)
        for k, old in zip((height, width), frames.shape[1:], strict=True)
    )
    return np.asarray(frames.take(rows, axis=1).take(columns, axis=2))
