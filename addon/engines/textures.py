"""The textures of an export, and the files that carry floats without changing them."""

import struct
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import Pixels, to_planes
from ..files.images import encode_image

_EXR_BLOCK_ROWS = 16  # What ZIP compression prescribes.


@dataclass(frozen=True, eq=False)
class EngineTexture:
    """A picture. Engines import its stored values, and the shader decodes them."""

    name: str
    pixels: Pixels
    filtered: bool  # Otherwise it has no mipmaps either.

    @property
    def encoded(self) -> bool:
        return bool(self.pixels.dtype.kind != "f")

    @property
    def deep(self) -> bool:
        return bool(self.pixels.dtype != np.uint8)

    @property
    def memory(self) -> int:
        """Bytes on the GPU, uncompressed. Mipmaps add a third."""
        plain = self.pixels.size * (2 if self.deep else 1)
        return int(plain + (plain // 3 if self.filtered and self.pixels.size > 4 else 0))

    def halves(self) -> NDArray[np.float16]:
        values = to_planes(self.pixels.reshape(-1, 4), raw=True).T.reshape(self.pixels.shape)
        top = np.finfo(np.float16).max
        return np.asarray(np.clip(values, -top, top), np.float16)

    def file(self, stem: str) -> tuple[str, bytes]:
        """Not 16-bit PNG for deep pictures, since engines cut that down to 8 bits."""
        if self.deep:
            return f"{stem}_{self.name}.exr", plain_exr(self.halves())
        return f"{stem}_{self.name}.png", encode_image(self.pixels)


def plain_exr(values: NDArray[Any]) -> bytes:
    """RGBA halves or floats, bit for bit. An ordinary EXR has its color multiplied by alpha."""
    height, width = values.shape[:2]
    kind = struct.pack("<iiii", values.itemsize // 2, 0, 1, 1)
    window = struct.pack("<iiii", 0, 0, width - 1, height - 1)
    attributes = {
        b"channels\0chlist": b"".join(c + b"\0" + kind for c in (b"A", b"B", b"G", b"R")) + b"\0",
        b"compression\0compression": b"\3",
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
        b"pixelAspectRatio\0float": struct.pack("<f", 1),
        b"screenWindowCenter\0v2f": struct.pack("<ff", 0, 0),
        b"screenWindowWidth\0float": struct.pack("<f", 1),
    }
    entries = (key + struct.pack("<xi", len(value)) + value for key, value in attributes.items())
    header = b"v/1\x01\x02\0\0\0" + b"".join(entries) + b"\0"
    blocks = [_exr_block(values, top) for top in range(0, height, _EXR_BLOCK_ROWS)]
    starts = np.cumsum([len(header) + 8 * len(blocks), *map(len, blocks[:-1])])
    return b"".join([header, starts.astype("<u8").tobytes(), *blocks])


def _exr_block(values: NDArray[Any], top: int) -> bytes:
    plain = values[top : top + _EXR_BLOCK_ROWS, :, ::-1].transpose(0, 2, 1).tobytes()
    steps = np.frombuffer(plain[::2] + plain[1::2], np.uint8).copy()
    steps[1:] = np.diff(steps) + np.uint8(128)
    data = min(plain, zlib.compress(steps.tobytes(), 1), key=len)
    return struct.pack("<ii", top, len(data)) + data
