"""The blocks of a GIF file. Pillow packs and unpacks each frame's indices."""

import struct
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...arrays import Array
from ...color.flipbook import Flipbook, check_frames
from ...color.pixels import OPAQUE, Pixels, as_words, from_words, is_opaque
from ...derive.indexing import IndexedArt
from ...errors import ColorwayError
from ..decoding import header
from .patches import Disposal, Patch, PatchArea, Reel, box_around, changes, in_ticks

_COLORS = 256
_HAS_TABLE, _INTERLACED = 0x80, 0x40
_CONTROL, _APPLICATION = 0xF9, 0xFF
_LOOPS = (b"\x0bNETSCAPE2.0\x03\x01", b"\x0bANIMEXTS1.0\x03\x01")
_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore"}
_GRAYS = np.arange(_COLORS, dtype=np.uint8).repeat(3).tobytes()
_SAMPLE = 1 << 20  # Texels that a reduced table is chosen from.


class _GifFrame(NamedTuple):
    box: PatchArea
    interlace: int
    table: bytes
    packed: bytes  # Its indices, compressed.
    control: bytes  # Flags, delay and transparent index.


def read_gif(data: bytes, name: str) -> Reel:
    width, height = struct.unpack_from("<HH", data, 6)
    repeats: list[int] = []
    frames = list(islice(_frames(data, repeats), limits.ANIMATION_FRAMES + 1))
    for frame in frames:  # One may reach past the canvas.
        check_frames(len(frames), frame.box.width, frame.box.height, name)
    durations = [10.0 * int.from_bytes(frame.control[1:3], "little") for frame in frames]
    plays = (repeats[0] and repeats[0] + 1) if repeats else 1
    patches = (_patch(frame, name) for frame in frames)
    return Reel(width, height, durations, len(frames), plays, patches)


def _frames(data: bytes, repeats: list[int]) -> Iterator[_GifFrame]:
    """A loop count that it passes goes in `repeats`."""
    shared, place = _table(data, 13, data[10])
    control = bytes(4)
    while (mark := data[place : place + 1]) not in (b";", b""):
        place += 1
        if mark == b"!":
            kind, start = data[place], place + 1
            place = _past_blocks(data, start)
            if kind == _CONTROL:
                control = data[start + 1 : start + 5]
            elif kind == _APPLICATION and data.startswith(_LOOPS, start):
                repeats += struct.unpack_from("<H", data, start + len(_LOOPS[0]))
        elif mark == b",":
            *box, flags = struct.unpack_from("<4HB", data, place)
            own, start = _table(data, place + 9, flags)
            place = _past_blocks(data, start + 1)
            table = own or shared or _GRAYS
            yield _GifFrame(PatchArea(*box), flags & _INTERLACED, table, data[start:place], control)
            control = bytes(4)


def _table(data: bytes, start: int, flags: int) -> tuple[bytes, int]:
    end = start + (6 << (flags & 7) if flags & _HAS_TABLE else 0)
    return data[start:end], end


def _past_blocks(data: bytes, place: int) -> int:
    while length := data[place]:
        place += length + 1
    return place + 1


def _patch(frame: _GifFrame, name: str) -> Patch:
    size = struct.pack("<HH", frame.box.width, frame.box.height)
    alone = [b"GIF89a", size, bytes(3), b",", bytes(4), size, bytes([frame.interlace])]
    with header(BytesIO(b"".join([*alone, frame.packed, b";"])), name) as image:
        indices = np.asarray(image)
    flags, clear = frame.control[0], frame.control[3]
    count = max(len(frame.table) // 3, int(indices.max()) + 1, (flags & 1) * (clear + 1))
    table = np.full((count, 4), 255, np.uint8)
    table[:, :3] = np.frombuffer(frame.table.ljust(3 * count, b"\0"), np.uint8).reshape(-1, 3)
    if flags & 1:
        table[clear, 3] = 0
    art = IndexedArt(indices, table)
    disposal = _DISPOSALS.get(flags >> 2 & 7, "keep")
    return Patch(frame.box.left, frame.box.top, art.pixels, art, True, disposal)


def write_gif(frames: Array, table: Pixels | None, flipbook: Flipbook) -> bytes:
    """`frames` are indices into `table`, or pixels. Alpha is cut at one half."""
    height, width = frames.shape[1:3]
    colors = _TableChoice(frames, table)
    shared, flags = _padded(colors.shared)
    parts = [b"GIF89a", struct.pack("<HHBBB", width, height, flags | 0x70, 0, 0), shared]
    if flipbook.plays != 1:
        repeats = min(max(flipbook.plays - 1, 0), 0xFFFF)
        parts += [b"!", bytes([_APPLICATION]), _LOOPS[0], struct.pack("<HB", repeats, 0)]
    for number, delay in enumerate(_delays(flipbook.durations)):
        box, art = colors.patch(number)
        own, flags = (b"", 0) if art.table is colors.shared else _padded(art.table)
        # A frame cannot rub out what lies under it, so see-through ones start on a cleared canvas.
        control = (2 if colors.has_holes else 1) << 2 | (art.table[:, 3].min() == 0)
        parts.append(struct.pack("<cBBBHBB", b"!", _CONTROL, 4, control, delay, art.clear_index, 0))
        parts += [b",", struct.pack("<4HB", *box, flags), own, _packed(art.indices)]
    return b"".join([*parts, b";"])


def _delays(durations: tuple[float, ...]) -> list[int]:
    """In hundredths of a second. Viewers slow down any below two, so none is rounded to that."""
    if max(durations) > 10 * 0xFFFF:
        raise ColorwayError("A GIF shows a frame for at most 655 seconds; use PNG or WebP")
    pairs = zip(in_ticks(durations, 10), durations, strict=True)
    return [round(time / 10) if time in (0, 10) else max(ticks, 2) for ticks, time in pairs]


def _padded(table: Pixels) -> tuple[bytes, int]:
    """A color table, and the flags that give its size."""
    bits = max((len(table) - 1).bit_length(), 2)
    return table[:, :3].tobytes().ljust(3 << bits, b"\0"), _HAS_TABLE | bits - 1


def _packed(indices: NDArray[np.uint8]) -> bytes:
    from PIL import Image

    stream = BytesIO()
    Image.fromarray(np.ascontiguousarray(indices)).save(stream, "GIF", optimize=False, interlace=0)
    return next(_frames(stream.getvalue(), [])).packed


class _TableChoice:
    """One table for all frames where that is exact, else each frame's own where that is.

    The other frames share a reduced table, so that nothing flickers.
    """

    def __init__(self, frames: Array, table: Pixels | None) -> None:
        self.frames, self.is_indexed = frames, table is not None
        if table is not None:
            self.shared = table.copy()
            self.shared[:, 3] = (table[:, 3] >= 128) * 255
            self.has_holes = not is_opaque(self.shared)
            return
        self.has_holes = bool(frames[..., 3].min() < 128)
        words = np.zeros(int(self.has_holes), np.uint32)
        for frame in frames:
            if len(words := np.union1d(words, _cut(frame))) > _COLORS:
                break
        self.is_exact = len(words) <= _COLORS
        self.shared = from_words(words) if self.is_exact else self._reduced()

    def _reduced(self) -> Pixels:
        from PIL import Image

        texels = self.frames.reshape(-1, 4)
        texels = texels[:: len(texels) // _SAMPLE | 1]
        shown = np.concatenate([texels[texels[:, 3] >= 128], texels[:1]])[None, :, :3]
        reduced = Image.fromarray(np.ascontiguousarray(shown)).quantize(_COLORS - self.has_holes)
        colors = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)
        table = np.column_stack([colors, np.full(len(colors), 255, np.uint8)])
        return np.vstack([table, np.zeros((int(self.has_holes), 4), np.uint8)])

    def patch(self, number: int) -> tuple[PatchArea, IndexedArt]:
        frame, changed = self.frames[number], changes(self.frames, number)
        if self.has_holes and number:
            changed = (self.shared[frame, 3] if self.is_indexed else frame[..., 3]) >= 128
        box = box_around(changed)
        if self.is_indexed:
            indices = np.arange(len(self.shared), dtype=np.uint8)
            indices[self.shared[:, 3] == 0] = self.shared[:, 3].argmin()  # A GIF has only one.
            return box, IndexedArt(indices[box.of(frame)], self.shared)
        words = _cut(box.of(frame)).reshape(box.height, box.width)
        if self.is_exact:
            found = np.searchsorted(as_words(self.shared), words)
            return box, IndexedArt(found.astype(np.uint8), self.shared)
        words *= box.of(changed)  # What shows through takes no room in the table.
        own = np.union1d(words, np.zeros(int(self.has_holes), np.uint32))
        if len(own) <= _COLORS:
            return box, IndexedArt(np.searchsorted(own, words).astype(np.uint8), from_words(own))
        return box, IndexedArt(self._nearest(box.of(frame)), self.shared)

    def _nearest(self, pixels: Pixels) -> NDArray[np.uint8]:
        from PIL import Image

        palette = Image.new("P", (1, 1))
        palette.putpalette(self.shared[self.shared[:, 3] > 0, :3].tobytes())
        image = Image.fromarray(np.ascontiguousarray(pixels[..., :3]))
        indices = np.array(image.quantize(palette=palette, dither=Image.Dither.NONE))
        indices[pixels[..., 3] < 128] = len(self.shared) - 1
        return indices


def _cut(pixels: Pixels) -> NDArray[np.uint32]:
    """As words that are either opaque or 0."""
    words = as_words(pixels)
    return np.asarray((words | OPAQUE) * (words >> 31), np.uint32)
