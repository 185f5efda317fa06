"""Animated PNG: each frame's data is that of a small still PNG."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from itertools import count

from ...arrays import Array
from ...color.flipbook import Flipbook, check_frames
from ...color.pixels import Pixels, is_opaque
from ...errors import ColorwayError
from ...parallel import each
from .. import png
from ..decoding import decode_image, read_indices
from .patches import Disposal, Patch, Reel, box_around, changes

_CONTROL = struct.Struct(">5I2H2B")  # Number, size, place, delay as a fraction, disposal, blend.
_DISPOSALS: tuple[Disposal, ...] = ("keep", "clear", "restore")
_LARGEST = 0xFFFF


def read_apng(data: bytes, name: str) -> Reel:
    shared: dict[bytes, bytes] = {}
    frames: list[tuple[bytes, list[bytes]]] = []
    for kind, body in png.chunks(BytesIO(data)):
        if kind == b"fcTL":
            frames.append((body, []))
            check_frames(len(frames), 1, 1, name)
        elif kind not in (b"IDAT", b"fdAT"):
            shared.setdefault(kind, body)
        elif frames:  # Before the first frame, it is a still for viewers that play nothing.
            frames[-1][1].append(body if kind == b"IDAT" else body[4:])
    width, height = struct.unpack_from(">II", shared[b"IHDR"])
    stated, plays = struct.unpack(">II", shared[b"acTL"])
    check_frames(stated, width, height, name)
    controls = [_CONTROL.unpack(control) for control, _ in frames]
    if len(frames) < stated or any(k[1] > width or k[2] > height for k in controls):
        raise ColorwayError(f"{name}: the animation is damaged or cut short")
    durations = [1000 * k[5] / (k[6] or 100) for k in controls]
    tables = b"".join(png.chunk(k, shared[k]) for k in (b"PLTE", b"tRNS") if k in shared)

    def patches() -> Iterator[Patch]:
        for (_, *size, left, top, _, _, disposal, blend), (_, bodies) in zip(
            controls, frames, strict=True
        ):
            start = png.chunk(b"IHDR", struct.pack(">II", *size) + shared[b"IHDR"][8:]) + tables
            still = png.SIGNATURE + start + png.chunk(b"IDAT", b"".join(bodies)) + png.END
            art = read_indices(still, name)
            pixels = art.pixels if art else decode_image(still, name)
            yield Patch(left, top, pixels, art, bool(blend), _DISPOSALS[disposal])

    return Reel(width, height, durations, len(frames), plays, patches())


def write_apng(frames: Array, table: Pixels | None, flipbook: Flipbook) -> bytes:
    """`frames` are indices into `table`, or pixels."""
    has_alpha = table is None and not is_opaque(frames)
    boxes = [box_around(changes(frames, number)) for number in range(len(frames))]

    def still(number: int) -> bytes:
        patch = boxes[number].of(frames[number])
        return png.encode(patch, has_alpha) if table is None else png.encode_indexed(patch, table)

    stills, numbers = each(still, range(len(frames))), count()
    first = png.chunks(BytesIO(stills[0]))
    parts = [png.chunk(kind, body) for kind, body in first if kind != b"IDAT"]
    parts.append(png.chunk(b"acTL", struct.pack(">II", len(frames), flipbook.plays)))
    for box, file, duration in zip(boxes, stills, flipbook.durations, strict=True):
        number = next(numbers)
        control = _CONTROL.pack(number, *box[2:], *box[:2], *_seconds(duration), 0, 0)
        body = b"".join(body for kind, body in png.chunks(BytesIO(file)) if kind == b"IDAT")
        data = (b"fdAT", struct.pack(">I", next(numbers)) + body) if number else (b"IDAT", body)
        parts += [png.chunk(b"fcTL", control), png.chunk(*data)]
    return b"".join([png.SIGNATURE, *parts, png.END])


def _seconds(duration: float) -> tuple[int, int]:
    """The nearest fraction of two 16-bit numbers."""
    seconds = Fraction(min(duration / 1000, _LARGEST))
    return seconds.limit_denominator(int(_LARGEST / max(float(seconds), 1))).as_integer_ratio()
