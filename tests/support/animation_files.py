"""Small animations, and what an independent reader makes of a file."""

import struct
import zlib
from io import BytesIO

import numpy as np
from PIL import Image, ImageSequence

RED, DARK, BLUE, CLEAR = (200, 40, 40, 255), (120, 24, 24, 255), (40, 70, 200, 255), (0, 0, 0, 0)
DURATIONS = [100, 40, 40, 250, 70]


def walk(background=CLEAR):
    """A red block with a dark foot crosses a blue post, and rests for a frame on its way."""
    frames = np.full((5, 9, 14, 4), background, np.uint8)
    frames[:, 1:8, 11] = BLUE
    for frame, x in zip(frames, (0, 3, 3, 6, 10), strict=True):
        frame[2:6, x : x + 3], frame[6, x : x + 3] = RED, DARK
    return frames


def shown(pixels):
    return pixels * (pixels[..., 3:] > 0)


def by_pillow(file):
    """The frames, their durations, and the file's own loop number."""
    with Image.open(BytesIO(file) if isinstance(file, bytes) else file) as movie:
        loop, frames, durations = movie.info.get("loop"), [], []
        for frame in ImageSequence.Iterator(movie):
            frames.append(np.array(frame.convert("RGBA")))
            durations.append(frame.info.get("duration", 0))
    return shown(np.stack(frames)), durations, loop


def gif(size, table, frames):
    """Each frame is (left, top, rows of indices, disposal, transparent index or None)."""
    parts = [b"GIF89a", struct.pack("<HHBBB", *size, 0x81, 0, 0), bytes(np.ravel(table).tolist())]
    for left, top, rows, disposal, clear in frames:
        flags = disposal << 2 | (clear is not None)
        parts.append(struct.pack("<3sBHBB", b"!\xf9\4", flags, 5, clear or 0, 0))
        parts.append(struct.pack("<c4HBB", b",", left, top, len(rows[0]), len(rows), 0, 7))
        # With a clear code before each, the indices need no compression.
        codes = bytes(k for index in np.ravel(rows).tolist() for k in (128, index)) + b"\x81"
        parts += [bytes([len(codes)]), codes, b"\0"]
    return b"".join([*parts, b";"])


def apng(size, frames, poster=None, count=None):
    """Each frame is (left, top, rows of RGBA, disposal, blend)."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    def packed(rows):
        return zlib.compress(b"".join(b"\0" + bytes(np.ravel(row).tolist()) for row in rows))

    parts = [b"\x89PNG\r\n\x1a\n", chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, 6, 0, 0, 0))]
    parts.append(chunk(b"acTL", struct.pack(">II", count or len(frames), 1)))
    parts += [chunk(b"IDAT", packed(poster))] if poster else []
    numbers = iter(range(99))
    for k, (left, top, rows, *how) in enumerate(frames):
        control = next(numbers), len(rows[0]), len(rows), left, top, 1, 30, *how
        parts.append(chunk(b"fcTL", struct.pack(">5I2H2B", *control)))
        if k or poster:
            parts.append(chunk(b"fdAT", struct.pack(">I", next(numbers)) + packed(rows)))
        else:
            parts.append(chunk(b"IDAT", packed(rows)))
    return b"".join([*parts, chunk(b"IEND", b"")])
