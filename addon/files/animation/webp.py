"""Writes animated WebP. Each frame's data is that of a small lossless still."""

import struct

from ...color.flipbook import Flipbook
from ...color.pixels import Pixels, is_opaque
from ...parallel import each
from ..encoding import encode_image
from .patches import box_around, changes, in_ticks

_ANIMATED, _HAS_ALPHA = 0x02, 0x10
_REPLACES = b"\x02"
_FIRST_CHUNK = 12


def write_webp(frames: Pixels, flipbook: Flipbook) -> bytes:
    durations = in_ticks(flipbook.durations, 1)

    def frame(number: int) -> bytes:
        box = box_around(changes(frames, number), grid=2)
        place = box.left // 2, box.top // 2, box.width - 1, box.height - 1
        still = encode_image(box.of(frames[number]), "webp")[_FIRST_CHUNK:]
        return _chunk(b"ANMF", _numbers(*place, durations[number]) + _REPLACES + still)

    flags = _ANIMATED | _HAS_ALPHA * (not is_opaque(frames))
    canvas = struct.pack("<I", flags) + _numbers(frames.shape[2] - 1, frames.shape[1] - 1)
    looping = struct.pack("<IH", 0, min(flipbook.plays, 0xFFFF))
    start = [b"WEBP", _chunk(b"VP8X", canvas), _chunk(b"ANIM", looping)]
    return _chunk(b"RIFF", b"".join(start + each(frame, range(len(frames)))))


def _numbers(*values: int) -> bytes:
    return b"".join(min(value, 0xFFFFFF).to_bytes(3, "little") for value in values)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)
