"""The structure of a Photoshop file: its header, layer records and channels.

OpenImageIO loses groups, visibility and names in other scripts, and Pillow misreads layers.
"""

import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.pixels import check_size
from ..errors import ColorwayError
from .reading import Cursor

ALPHA, MASK, REAL_MASK = -1, -2, -3  # Channel numbers. Colors count from 0.

_COLOR_CHANNELS = {1: 1, 3: 3, 8: 1}  # Grayscale, RGB, and duotone, which is stored as gray.
_OTHER_MODES = {0: "Bitmap", 2: "Indexed", 4: "CMYK", 7: "Multichannel", 9: "Lab"}
_RAW, _PACKBITS, _ZIP, _ZIP_OF_DIFFERENCES = range(4)
# In a .psb, the length of these blocks has 8 bytes.
_LONG_BLOCKS = b"LMsk Lr16 Lr32 Layr Mt16 Mt32 Mtrn Alph FMsk lnk2 lnk3 lnkE FEid FXid PxSD".split()
_DAMAGED = "the file is damaged or cut short"


class Header(NamedTuple):
    big: bool  # A .psb.
    channels: int
    height: int
    width: int
    depth: int
    colors: int

    @property
    def length(self) -> str:
        return ">Q" if self.big else ">I"


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def area(self) -> int:
        return self.shape[0] * self.shape[1]


class Mask(NamedTuple):
    box: Box
    outside: int  # 0 or 255.
    disabled: bool
    from_path: bool
    density: float = 1.0


@dataclass
class Record:
    name: str
    box: Box
    blend: bytes
    opacity: float
    clipped: bool
    hidden: bool
    masks: dict[int, Mask]
    blocks: dict[bytes, Cursor]
    lengths: list[tuple[int, int]]
    channels: dict[int, Cursor] = field(default_factory=dict)


def read_header(file: Cursor) -> Header:
    if file.left < 4 or file.take(4) != b"8BPS":
        raise ColorwayError("not a Photoshop file")
    version, channels, height, width, depth, mode = file.unpack(">H6xHIIHH")
    if mode not in _COLOR_CHANNELS or depth not in (8, 16):
        kind = _OTHER_MODES.get(mode, f"{depth}-bit")
        raise ColorwayError(f"{kind} files are not read; save it as 8- or 16-bit RGB or Grayscale")
    if version not in (1, 2) or not width * height or not _COLOR_CHANNELS[mode] <= channels <= 56:
        raise ColorwayError(_DAMAGED)
    check_size(width, height, "the canvas")
    for _ in ("color mode data", "image resources"):
        file.part(file.number(">I"))
    return Header(version == 2, channels, height, width, depth, _COLOR_CHANNELS[mode])


def read_records(file: Cursor, header: Header) -> list[Record]:
    """From the bottom to the top. Leaves `file` at the merged image."""
    section = file.part(file.number(header.length))
    layers = section.part(section.number(header.length) if section.left else 0)
    if layers.left <= 2 and section.left >= 4:  # Those of a 16-bit file are in a later block.
        section.part(section.number(">I"))
        blocks = _blocks(section, header, padding=4)
        layers = blocks.get(b"Lr16", blocks.get(b"Layr", layers))
    count = abs(layers.number(">h")) if layers.left else 0
    records = [_record(layers, header) for _ in range(count)]
    for record in records:
        record.channels = {number: layers.part(length) for number, length in record.lengths}
    return records


def _record(layers: Cursor, header: Header) -> Record:
    box = Box(*layers.unpack(">4i"))
    lengths = [layers.unpack(">h" + header.length[1]) for _ in range(layers.number(">H"))]
    signature, blend, opacity, clipped, flags, length = layers.unpack(">4s4sBBBxI")
    if signature != b"8BIM":
        raise ColorwayError(_DAMAGED)
    extra = layers.part(length)
    masks = _masks(extra.part(extra.number(">I")), REAL_MASK in dict(lengths))
    extra.part(extra.number(">I"))  # Blending ranges.
    size = extra.number("B")
    name = extra.take(size).decode("mac-roman")
    extra.part(min(-(size + 1) % 4, extra.left))
    blocks = _blocks(extra, header, padding=1)
    if unicode := blocks.get(b"luni"):
        name = unicode.take(2 * unicode.number(">I")).decode("utf-16-be", "replace")
    if fill := blocks.get(b"iOpa"):
        opacity *= fill.number("B") / 255
    name = name.replace("\0", "")
    return Record(
        name, box, blend, opacity / 255, bool(clipped), bool(flags & 2), masks, blocks, lengths
    )


def _masks(data: Cursor, two: bool) -> dict[int, Mask]:
    """A layer with both a painted mask and a path has the painted one second."""
    if data.left < 18:
        return {}
    *box, outside, flags = data.unpack(">4iBB")
    masks = {MASK: Mask(Box(*box), outside, bool(flags & 2), bool(flags & 8))}
    if two and data.left >= 18:
        real_flags, outside, *box = data.unpack(">BB4i")
        masks[REAL_MASK] = Mask(Box(*box), outside, bool(real_flags & 2), False)
    if flags & 16 and data.left >= 2 and data.number("B") & 1:
        painted = min(masks)
        masks[painted] = masks[painted]._replace(density=data.number("B") / 255)
    return masks


def _blocks(data: Cursor, header: Header, padding: int) -> dict[bytes, Cursor]:
    blocks = {}
    while data.left >= 12 and (head := data.unpack("4s4s"))[0] in (b"8BIM", b"8B64"):
        length = data.number(header.length if head[1] in _LONG_BLOCKS else ">I")
        blocks[head[1]] = data.part(length)
        data.part(min(-length % padding, data.left))
    return blocks


def read_plane(data: Cursor, shape: tuple[int, int], header: Header, skip: int = 0) -> Array:
    """A channel's samples. `skip` rows at the end of the data are not wanted."""
    height, width = shape
    kind = np.dtype(f">u{header.depth // 8}")
    row = width * kind.itemsize
    method = data.number(">H")
    if method == _PACKBITS:
        data.part((height + skip) * (4 if header.big else 2))  # The length of each row.
    raw = data.take(height * row if method == _RAW else data.left)
    try:
        if method == _PACKBITS:
            from PIL import Image

            raw = Image.frombytes("L", (row, height), raw, "packbits", "L").tobytes()
        elif method in (_ZIP, _ZIP_OF_DIFFERENCES):
            raw = zlib.decompressobj().decompress(raw, height * row)
        elif method != _RAW:
            raise ColorwayError(_DAMAGED)
        plane = np.frombuffer(raw, kind).reshape(shape).astype(kind.newbyteorder("="))
    except (ValueError, zlib.error) as error:
        raise ColorwayError(_DAMAGED) from error
    return plane.cumsum(axis=1, dtype=plane.dtype) if method == _ZIP_OF_DIFFERENCES else plane
