"""Writes PNG files on all cores. Encoding is most of the time that a colorway costs."""

import struct
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..color.pixels import Pixels, is_opaque
from ..parallel import in_parts

SIGNATURE = b"\x89PNG\r\n\x1a\n"
END = b"\0\0\0\0IEND\xaeB`\x82"
GRAY, RGB, INDEXED, GRAY_ALPHA, RGBA = 0, 2, 3, 4, 6

_NONE, _SUB, _UP = range(3)
_STRIP_BYTES = 1 << 20
_TRIAL_SHARE = 32  # One row in so many is compressed in every way, to choose one.
_QUICK, _THOROUGH = 2, 3  # ISA-L's levels. The second takes twice as long.
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"
_ADLER_BASE = 65521

Rows = NDArray[np.uint8]


class _Strip(NamedTuple):
    chunk: bytes
    checksum: int
    length: int


def encode(pixels: Pixels, alpha: bool = False) -> bytes:
    """uint8 or uint16 pixels. Opaque ones get no alpha channel, unless `alpha` asks for one."""
    if not alpha and is_opaque(pixels):
        return _file(pixels[..., :3], RGB)
    return _file(pixels, RGBA)


def encode_indexed(indices: NDArray[np.uint8], colors: NDArray[np.uint8]) -> bytes:
    """`colors` are rows of RGBA bytes."""
    tables = chunk(b"PLTE", colors[:, :3].tobytes())
    if alphas := colors[:, 3].tobytes().rstrip(b"\xff"):
        tables += chunk(b"tRNS", alphas)
    return _file(indices[..., None], INDEXED, tables)


def _file(samples: Array, color_type: int, tables: bytes = b"") -> bytes:
    return encode_rows(samples.__getitem__, len(samples), color_type, tables)


def encode_rows(
    rows: Callable[[slice], Array], height: int, color_type: int = RGBA, tables: bytes = b""
) -> bytes:
    """For an image that is made strip by strip, on all cores, and is never in memory as a whole."""
    (top,) = rows(slice(0, 1))
    header = struct.pack(">IIBBBBB", len(top), height, 8 * top.itemsize, color_type, 0, 0, 0)
    strips = in_parts(partial(_strip, rows), height, max(1, _STRIP_BYTES // top.nbytes))
    return b"".join(
        [
            SIGNATURE,
            chunk(b"IHDR", header),
            tables,
            *(strip.chunk for strip in strips),
            chunk(b"IDAT", _LAST_BLOCK + _joined_checksum(strips)),
            END,
        ]
    )


def _strip(samples: Callable[[slice], Array], part: slice) -> _Strip:
    """Deflate blocks that end on a whole byte, so that strips can simply follow each other."""
    zlib = _zlib()
    source = samples(slice(max(part.start - 1, 0), part.stop))
    rows, step = _rows_with_one_above(source, part), source[0, 0].nbytes
    kind, level = _filter_and_level(rows, step)
    lines = _filtered(rows, kind, step).data
    packer = zlib.compressobj(level, wbits=-15)
    blocks = packer.compress(lines) + packer.flush(zlib.Z_SYNC_FLUSH)
    data = chunk(b"IDAT", blocks if part.start else _ZLIB_HEADER + blocks)
    return _Strip(data, zlib.adler32(lines), lines.nbytes)


def _rows_with_one_above(source: Array, part: slice) -> Rows:
    """The bytes as PNG orders them. Above the first row are zeros."""
    shape = (part.stop - part.start + 1, *source.shape[1:])
    rows = np.empty(shape, source.dtype.newbyteorder(">"))
    rows[0] = 0
    if source.flags.c_contiguous:
        rows[-len(source) :] = source
    else:  # numpy copies three long runs several times faster than many runs of three.
        for channel in range(shape[2]):
            rows[-len(source) :, :, channel] = source[..., channel]
    return rows.view(np.uint8).reshape(len(rows), -1)


def _filter_and_level(rows: Rows, step: int) -> tuple[int, int]:
    zlib = _zlib()
    middle = (len(rows) - 1) // 2
    trial = rows[middle : middle + 1 + max(len(rows) // _TRIAL_SHARE, 6)]

    def size(kind: int, level: int) -> int:
        return len(zlib.compress(_filtered(trial, kind, step).data, level))

    quick, kind = min((size(kind, _QUICK), kind) for kind in (_NONE, _SUB, _UP))
    # The quick level hurries over grain, and so misses that a tiled pattern repeats.
    return kind, _THOROUGH if size(kind, _THOROUGH) < 0.8 * quick else _QUICK


def _filtered(rows: Rows, kind: int, step: int) -> Rows:
    """Every row but the first, led by the filter's number. A pixel has `step` bytes."""
    lines = np.empty((len(rows) - 1, rows.shape[1] + 1), np.uint8)
    lines[:, 0] = kind
    if kind == _UP:
        np.subtract(rows[1:], rows[:-1], out=lines[:, 1:])
    elif kind == _SUB:
        lines[:, 1 : step + 1] = rows[1:, :step]
        np.subtract(rows[1:, step:], rows[1:, :-step], out=lines[:, step + 1 :])
    else:
        lines[:, 1:] = rows[1:]
    return lines.reshape(-1)


def _joined_checksum(strips: list[_Strip]) -> bytes:
    """The Adler-32 of the whole, from those of its parts."""
    low, high = 1, 0
    for strip in strips:
        high = (high + (strip.checksum >> 16) + strip.length * (low - 1)) % _ADLER_BASE
        low = (low + (strip.checksum & 0xFFFF) - 1) % _ADLER_BASE
    return struct.pack(">HH", high, low)


def chunk(kind: bytes, body: bytes) -> bytes:
    zlib = _zlib()
    checksum = zlib.crc32(body, zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(body)), kind, body, struct.pack(">I", checksum)])


def chunks(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """The kind and body of each chunk before the closing one."""
    stream.seek(len(SIGNATURE))
    while len(start := stream.read(8)) == 8 and start[4:] != b"IEND":
        yield start[4:], stream.read(int.from_bytes(start[:4], "big"))
        stream.read(4)


@cache
def _zlib() -> ModuleType:
    """ISA-L is several times faster, but has no build for Windows on Arm. The calls are alike."""
    try:
        return import_module("isal.isal_zlib")
    except ModuleNotFoundError:
        return import_module("zlib")
