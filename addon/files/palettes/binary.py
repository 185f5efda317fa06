"""Palettes that are binary: Adobe's .ase, .aco and .act, and Microsoft's RIFF .pal."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from ...color.colors import Palette, to_encoded, to_hexes
from ...errors import ColorwayError
from ..reading import Cursor
from .entries import Entry, byte_entry, check_opaque

_ASEPRITE_MARK = b"\xe0\xa5"
_COLOR, _GROUP_START, _GROUP_END = 0x0001, 0xC001, 0xC002
_ASE_CHANNELS = {"rgb": 3, "cmyk": 4, "lab": 3, "gray": 1}
_PROCESS_COLOR = 2


def read_ase(data: bytes) -> Iterator[Entry]:
    if not data.startswith(b"ASEF"):
        if data[4:6] == _ASEPRITE_MARK:
            raise ColorwayError(
                "this is an Aseprite sprite, not an Adobe swatch file; "
                "save its palette from Aseprite as .gpl"
            )
        raise ColorwayError("not an Adobe swatch exchange file")
    file = Cursor(BytesIO(data))
    missing = file.number(">8xI")
    open_groups = 0  # Some programs count the end of a group and never write it.
    while missing > open_groups or file.left >= 6:
        kind, length = file.unpack(">HI")
        block = file.part(length)
        missing -= 1
        open_groups += (kind == _GROUP_START) - (kind == _GROUP_END)
        if kind == _COLOR:
            yield _ase_entry(block)


def _ase_entry(block: Cursor) -> Entry:
    name = _name(block, ">H")
    model = block.take(4).decode("latin-1").strip().lower()
    if model not in _ASE_CHANNELS:
        raise ColorwayError(f"a swatch has the unknown color model {model!r}")
    first, *rest = block.unpack(f">{_ASE_CHANNELS[model]}f")
    # Adobe stores lightness from 0 to 1, and some others from 0 to 100.
    first = first * 100 if model == "lab" and first <= 1.001 else first
    return Entry(model, (first, *rest), name=name)


def _name(file: Cursor, layout: str) -> str:
    return file.take(2 * file.number(layout)).decode("utf-16-be", "replace")


def write_ase(palette: Palette, name: str) -> bytes:
    check_opaque(palette, ".ase")

    def block(kind: int, label: str, body: bytes = b"") -> bytes:
        text = (label + "\0").encode("utf-16-be", "replace")
        return struct.pack(">HIH", kind, 2 + len(text) + len(body), len(text) // 2) + text + body

    blocks = [
        block(_COLOR, code, struct.pack(">4s3fH", b"RGB ", *row[:3], _PROCESS_COLOR))
        for code, row in zip(to_hexes(palette), to_encoded(palette).clip(0, 1), strict=True)
    ]
    if name:
        blocks = [block(_GROUP_START, name[:255]), *blocks, struct.pack(">HI", _GROUP_END, 0)]
    return struct.pack(">4sHHI", b"ASEF", 1, 0, len(blocks)) + b"".join(blocks)


def read_aco(data: bytes) -> Iterator[Entry]:
    """A second section repeats the first with names. The colors are good without it."""
    file = Cursor(BytesIO(data))
    version, count = file.unpack(">HH")
    if version == 1 and not count and file.left:
        version, count = file.unpack(">HH")
    if version not in (0, 1, 2):
        raise ColorwayError("not a Photoshop swatch file")
    entries = _aco_section(file, version, count)
    with suppress(ColorwayError):
        if version == 1 and file.unpack(">HH") == (2, count):
            pairs = zip(entries, _aco_section(file, 2, count), strict=True)
            entries = [entry._replace(name=named.name) for entry, named in pairs]
    yield from entries


def _aco_section(file: Cursor, version: int, count: int) -> list[Entry]:
    entries = (_aco_entry(file.number(">H"), file.take(8)) for _ in range(count))
    return [k._replace(name=_name(file, ">I")) if version == 2 else k for k in entries]


def _aco_entry(space: int, data: bytes) -> Entry:
    words = struct.unpack(">4H", data)
    match space:
        case 0 | 1:
            return Entry("hsb" if space else "rgb", [word / 65535 for word in words[:3]])
        case 2:
            return Entry("cmyk", [1 - word / 65535 for word in words])
        case 7:
            return Entry("lab", [word / 100 for word in struct.unpack(">3h2x", data)])
        case 8:  # The share of black ink.
            return Entry("gray", [1 - words[0] / 10000])
        case 9:
            return Entry("cmyk", [word / 10000 for word in words])
    raise ColorwayError(
        f"a swatch names an ink from a color book (space {space}) and has no color values; "
        "save the swatches as .ase"
    )


def read_act(data: bytes) -> Iterator[Entry]:
    if len(data) not in (768, 772):
        raise ColorwayError(f"an Adobe color table has 768 or 772 bytes, not {len(data):,}")
    count, clear = struct.unpack(">HH", data[768:]) if data[768:] else (256, None)
    for k in range(min(count, 256) or 256):
        yield byte_entry([*data[3 * k : 3 * k + 3], 0 if k == clear else 255])


def read_riff(data: bytes) -> Iterator[Entry]:
    file = Cursor(BytesIO(data))
    if file.take(12)[8:] != b"PAL ":
        raise ColorwayError("a RIFF file, but not a palette")
    while (head := file.unpack("<4sI"))[0] != b"data":
        file.part(head[1] + head[1] % 2)
    for _ in range(file.number("<2xH")):
        yield byte_entry(file.take(4)[:3])  # The fourth byte holds flags, not alpha.
