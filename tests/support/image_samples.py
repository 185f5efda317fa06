"""Pixels and image files for the tests of reading and writing."""

import struct
import zlib

import numpy as np
from PIL import Image

# Red, green and blue as XYZ under D50.
P3 = ((0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407))
REC709 = ((0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410))
_D50 = struct.pack(">3i", 63190, 65536, 54061)
# What a viewer does for each EXIF orientation.
UPRIGHT = {
    1: np.copy,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}


def turned(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    return exif


def profile(primaries, gamma=None):
    """An ICC profile with sRGB's curve, or a plain gamma. Without primaries it is for gray."""

    def fixed(*numbers):
        return struct.pack(f">{len(numbers)}i", *(round(k * 65536) for k in numbers))

    srgb = b"\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    curve = b"para" + bytes(4) + (bytes(4) + fixed(gamma) if gamma else srgb)
    tags = {"wtpt": b"XYZ \0\0\0\0" + _D50} | ({} if primaries else {"kTRC": curve})
    for name, xyz in zip("rgb", primaries, strict=False):
        tags |= {f"{name}XYZ": b"XYZ \0\0\0\0" + fixed(*xyz), f"{name}TRC": curve}
    return _icc(b"mntrRGB XYZ " if primaries else b"mntrGRAYXYZ ", tags)


def gray_press():
    """A CMYK profile by which only the black ink prints."""
    ramp, matrix = bytes(range(256)), struct.pack(">9i", *np.eye(3, dtype=int).ravel() << 16)
    table = (
        b"mft1\0\0\0\0\4\3\2\0"
        + matrix
        + ramp * 4
        + bytes([255, 128, 128, 0, 128, 128] * 8)
        + ramp * 3
    )
    return _icc(b"prtrCMYKLab ", {"A2B0": table})


def _icc(kinds, tags):
    table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4sII", name.encode(), end, len(body))
        end += len(body)
    header = struct.pack(">I4xI12s12x4s28x12s48x", end, 2 << 24, kinds, b"acsp", _D50)
    return header + table + b"".join(tags.values())


def noise(height=9, width=7, kind=np.uint8, opaque=False):
    top = np.iinfo(kind).max
    pixels = np.random.default_rng(1).integers(0, top + 1, (height, width, 4), kind)
    pixels[0, 0, 3] = 0
    if opaque:
        pixels[..., 3] = top
    return pixels


def plain_png(width, height, depth, color_type, rows, **chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I4s{len(b)}sI", len(b), k.encode(), b, zlib.crc32(k.encode() + b))
        for k, b in parts.items()
    )


def inflated(data):
    """zlib checks the stream's checksum, and this those of the chunks."""
    place, stream = 8, b""
    while place < len(data):
        end = place + 8 + int.from_bytes(data[place : place + 4])
        assert zlib.crc32(data[place + 4 : end]) == int.from_bytes(data[end : end + 4])
        stream += data[place + 8 : end] * (data[place + 4 : place + 8] == b"IDAT")
        place = end + 4
    return zlib.decompress(stream)


def drawings():
    y, x = np.mgrid[:768, :768]
    radius = np.hypot(x - 300, y - 400)
    grain = noise(32, 32, opaque=True)
    yield np.dstack([radius < 300, radius < 100, x // 64, x * 0 + 1]).astype(np.uint8) * 255
    yield np.dstack([x // 3, y // 3, radius // 3, x * 0 + 255]).astype(np.uint8)
    yield np.array(Image.fromarray(grain).resize((768, 768), Image.Resampling.BICUBIC))
    yield np.tile(grain, (24, 24, 1))
