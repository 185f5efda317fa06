"""Palette and gradient files, in and out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ... import limits
from ...color.colors import Palette
from ...color.named import NamedColor
from ...color.palette_tools import ramp_to_palette
from ...color.ramp import Ramp
from ...errors import ColorwayError
from ..reading import about, read_small
from . import binary, ggr, krita, pictures, plain, svg
from .entries import Entry, check_count, to_named_colors, to_palette

GRADIENT_SAMPLES = 64

_READERS: dict[str, Callable[[bytes], Iterator[Entry]]] = {
    ".gpl": lambda data: plain.read_text(data, ".gpl"),
    ".hex": lambda data: plain.read_text(data, ".hex"),
    ".txt": lambda data: plain.read_text(data, ".txt"),
    ".pal": lambda data: _read_pal(data),
    ".json": plain.read_json,
    ".ase": binary.read_ase,
    ".aco": binary.read_aco,
    ".act": binary.read_act,
    ".kpl": krita.read_kpl,
}
_GRADIENT_READERS: dict[str, Callable[[bytes], tuple[Ramp, ...]]] = {
    ".ggr": lambda data: (ggr.read_ggr(data),),
    ".svg": svg.read_svg,
}
IMAGE_SUFFIXES = (".png", ".gif", ".bmp", ".tga", ".webp", ".jpg", ".jpeg", ".tif", ".tiff", ".exr")
_WRITERS: dict[str, Callable[[Palette, str], bytes]] = {
    ".gpl": plain.write_gimp,
    ".hex": plain.write_hex,
    ".ase": binary.write_ase,
    ".pal": plain.write_jasc,
    ".png": pictures.write_strip,
}

READ_SUFFIXES = (*_READERS, *_GRADIENT_READERS, *IMAGE_SUFFIXES)
WRITE_SUFFIXES = tuple(_WRITERS)


def read_palette(path: Path | str) -> Palette:
    """The colors as stored, duplicates too. Of a gradient, colors from its start to its end."""
    path = Path(path)
    suffix = _suffix(path)
    if suffix in _GRADIENT_READERS:
        ramp = read_ramps(path)[0]
        # An SVG stores a list of colors. A GIMP gradient stores curves.
        return ramp.colors if suffix == ".svg" else ramp_to_palette(ramp, GRADIENT_SAMPLES)
    if suffix in IMAGE_SUFFIXES:
        return pictures.read_image_palette(path)
    data = read_small(path)
    with about(path):
        return to_palette(_READERS[suffix](data))


def read_named_colors(path: Path) -> tuple[NamedColor, ...]:
    """`read_palette`, with the names and codes that the file gives."""
    if (suffix := _suffix(path)) not in _READERS:
        return tuple(map(NamedColor, read_palette(path)))
    data = read_small(path)
    with about(path):
        return to_named_colors(_READERS[suffix](data))


def read_ramps(path: Path, is_set: bool = False) -> tuple[Ramp, ...]:
    """Every gradient in the file, at least one. A palette is one evenly spaced ramp.

    `is_set` says that several are expected, so that even a narrow image has one in each row.
    """
    suffix = _suffix(path)
    if suffix in _GRADIENT_READERS:
        data = read_small(path)
        with about(path):
            ramps = _GRADIENT_READERS[suffix](data)
    elif suffix in IMAGE_SUFFIXES:
        ramps = pictures.read_image_ramps(path, is_set)
    else:
        ramps = (Ramp.even(read_palette(path)),)
    numbers = [f" {k + 1}" if len(ramps) > 1 else "" for k in range(len(ramps))]
    return tuple(
        replace(_within_limit(ramp), name=ramp.name or path.stem + number)
        for ramp, number in zip(ramps, numbers, strict=True)
    )


def parse_hex_codes(text: str) -> Palette:
    return tuple(each.color for each in parse_named_codes(text))


def parse_named_codes(text: str) -> tuple[NamedColor, ...]:
    with about("Hex codes"):
        return to_named_colors(plain.hex_codes(plain.lines(text.encode(errors="replace"))))


def encode_palette(palette: Palette, suffix: str, name: str = "") -> bytes:
    if suffix.lower() not in _WRITERS:
        raise ColorwayError(f"A palette is saved as {', '.join(_WRITERS)}, not {suffix!r}")
    with about("The palette cannot be saved"):
        check_count(len(palette))
    return _WRITERS[suffix.lower()](palette, name)


def _suffix(path: Path) -> str:
    if path.suffix.lower() not in READ_SUFFIXES:
        known = " ".join(READ_SUFFIXES)
        raise ColorwayError(f"{path}: not a known kind of palette or gradient file ({known})")
    return path.suffix.lower()


def _read_pal(data: bytes) -> Iterator[Entry]:
    if data.startswith(b"RIFF"):
        return binary.read_riff(data)
    if b"\0" in data:
        raise ColorwayError("neither a JASC palette in UTF-8 nor a RIFF palette")
    return plain.read_text(data, ".pal")


def _within_limit(ramp: Ramp) -> Ramp:
    if len(ramp.stops) <= limits.RAMP_STOPS:
        return ramp
    return Ramp.even(ramp_to_palette(ramp, limits.RAMP_STOPS), space=ramp.space)
