"""Palettes and gradients that are images: strips, sheets of swatches, and any other art."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...arrays import Array
from ...color.colors import Palette, as_palette, from_bytes, from_encoded, to_bytes
from ...color.flipbook import laid_out
from ...color.histogram import thinned
from ...color.pixels import LARGEST, Pixels, as_words, check_size, convert, opaque_value
from ...color.ramp import Ramp
from .. import png
from ..animation import decode_animation
from ..decoding import decode_image, is_animated, read_indices
from ..encoding import encode_image
from ..reading import about, read_small
from .entries import check_count
from .ramp_textures import likely_lines, noted_lines
from .soft_swatches import soft_swatches

_SHEET_CELLS = 1024
_ATLAS_COLUMNS = 32  # From this many colors in a row, each row is taken for a gradient.
_NOISY_THICKNESS = 8
_RAMP_BLUR = 0.3  # With wider edges between its colors, a picture is a gradient.
_PART = 1 << 20


def read_image_palette(path: Path) -> Palette:
    data = read_small(path)
    image = _decoded(data, str(path))
    with about(path):
        return image_palette(*image)


def read_image_ramps(path: Path, is_set: bool) -> tuple[Ramp, ...]:
    data = read_small(path)
    pixels, table = _decoded(data, str(path))
    with about(path):
        lines = noted_lines(data, pixels)
        return image_ramps(pixels, table, is_set) if lines is None else _even_ramps(lines)


def _decoded(data: bytes, name: str) -> tuple[Pixels, Palette | None]:
    """An animation's frames lie one below the other."""
    if is_animated(data):
        animation, art, _ = decode_animation(data, name)
        pixels = laid_out(animation.frames)
    else:
        pixels, art = decode_image(data, name), read_indices(data, name)
    # Other formats pad their tables.
    return pixels, from_bytes(art.table) if art and data.startswith(png.SIGNATURE) else None


def image_palette(pixels: Pixels, table: Palette | None) -> Palette:
    """`table` is the file's own list of colors, if it has one."""
    if strip := _strip(pixels):
        line, thickness = strip
        soft = _soft(pixels) if _has_soft_edges(line) else None
        swatches = _swatches(line, thickness) if soft is None else soft
        return _colors(line[_starts(line)] if swatches is None else swatches)
    cells = cells_of(pixels)
    sheet = _sheet(cells)
    if sheet is None and cells.size > 4 * _SHEET_CELLS:
        sheet = _soft(pixels)
    if sheet is not None:
        return _colors(sheet)
    return table or _colors(_distinct(cells))


def image_ramps(pixels: Pixels, table: Palette | None, is_set: bool = False) -> tuple[Ramp, ...]:
    """`is_set` says that several gradients are expected, however narrow the image is."""
    strip = _strip(pixels)
    if is_set and len(rows := _row_places(pixels)) > 1 and pixels.shape[1] > 1:
        is_noise = strip and len(_starts(pixels.swapaxes(0, 1))) > 1
        if not is_noise:
            return _even_ramps(likely_lines(pixels[rows]))
    if strip:
        soft = _soft(pixels, _RAMP_BLUR) if _has_soft_edges(strip[0]) else None
        swatches = _swatches(*strip) if soft is None else soft
        return (_even(strip[0] if swatches is None else swatches),)
    is_narrow = len(_starts(pixels.swapaxes(0, 1))) < _ATLAS_COLUMNS
    if is_narrow or _soft(pixels, _RAMP_BLUR) is not None:
        return (Ramp.even(image_palette(pixels, table)),)
    return _even_ramps(likely_lines(pixels[_row_places(pixels)]))


def _even_ramps(lines: Pixels) -> tuple[Ramp, ...]:
    return tuple(map(_even, lines))


def _row_places(pixels: Pixels) -> NDArray[np.intp]:
    rows = _swatch_places(pixels, 0)
    return _starts(pixels) if rows is None else rows


def _has_soft_edges(line: Pixels) -> bool:
    return bool(np.diff(_starts(line), append=len(line)).min() < 3)


def _soft(pixels: Pixels, most_blur: float = 1.0) -> Pixels | None:
    """The swatches of a resized or compressed picture, in reading order."""
    found = soft_swatches(pixels)
    if found is None or found.blur > most_blur:
        return None
    if min(found.cells.shape[:2]) > 1:
        return _sheet(found.cells)
    counts = _counts(np.array(found.widths), min(found.widths))
    return found.cells.reshape(-1, 4).repeat(1 if counts is None else counts, axis=0)


def write_strip(palette: Palette, name: str) -> bytes:
    check_size(len(palette), 1, "The palette image")
    return encode_image(to_bytes(palette)[None])


def _colors(texels: Pixels) -> Palette:
    check_count(len(texels))
    if texels.dtype.kind == "f":
        return as_palette(np.nan_to_num(texels).clip(0, (LARGEST, LARGEST, LARGEST, 1)))
    return from_encoded(texels / opaque_value(texels))


def _even(line: Pixels) -> Ramp:
    places = np.linspace(0, len(line) - 1, min(len(line), limits.RAMP_STOPS))
    return Ramp.even(_colors(line[np.rint(places).astype(np.intp)]))


def _starts(items: Pixels) -> NDArray[np.intp]:
    """Where each run of equal items begins, along the first axis."""
    step = max(1, _PART // items[0].size)
    differs = [np.array([True])]
    for start in range(0, len(items) - 1, step):
        part = items[start : start + step + 1]
        differs.append((part[1:] != part[:-1]).any(axis=tuple(range(1, items.ndim))))
    return np.flatnonzero(np.concatenate(differs))


def _strip(pixels: Pixels) -> tuple[Pixels, int] | None:
    """The colors along an image that changes in one direction only, and its thickness."""
    ways = sorted((pixels, pixels.swapaxes(0, 1)), key=len)
    for rows in ways:
        if len(_starts(rows)) == 1:
            return rows[0], len(rows)
    for rows in ways:  # Dithering and JPEG make rows differ a little.
        sample = convert(thinned(rows, 1 << 16), np.uint8).astype(np.float32)
        across, along = (sample.var(axis=k).mean() for k in (0, 1))
        if len(rows) >= _NOISY_THICKNESS and across < min(4, along / 100):
            mean = rows.mean(axis=0, dtype=np.float64)
            return (mean if rows.dtype.kind == "f" else np.rint(mean)).astype(rows.dtype), len(rows)
    return None


def _swatch_places(items: Pixels, thickness: int) -> NDArray[np.intp] | None:
    """A place in each swatch, if all are about one size. A run twice as long is two swatches."""
    starts = _starts(items)
    runs = np.diff(starts, append=len(items))
    square = thickness and not (runs % thickness).any()
    # Runs that are all alike are oblong swatches sooner than a palette with every color twice.
    oblong = thickness > 1 and len(runs) > 1 and runs.min() == runs.max()
    size = thickness if square and not oblong else runs.min()
    counts = _counts(runs, float(size))
    return None if counts is None else starts.repeat(counts)


def _counts(runs: Array, size: float) -> NDArray[np.intp] | None:
    """How many swatches of about this size each run is, if all are whole numbers of them."""
    counts = np.rint(runs / size).astype(np.intp)
    fits = abs(runs - counts * size) <= np.minimum(runs / 8, 2 * counts + runs / 50)
    return counts if fits.all() else None


def _swatches(line: Pixels, thickness: int) -> Pixels | None:
    places = _swatch_places(line, thickness)
    return None if places is None else line[places]


def cells_of(pixels: Pixels) -> Pixels:
    """The image with any whole-number enlargement undone."""
    height, width = (
        int(np.gcd.reduce(np.r_[_starts(rows), len(rows)]))
        for rows in (pixels, pixels.swapaxes(0, 1))
    )
    return pixels[::height, ::width]


def _sheet(cells: Pixels) -> Pixels | None:
    """The cells in reading order if they are few and mostly differ, less empty ones at the end."""
    if cells.shape[0] * cells.shape[1] > _SHEET_CELLS:
        return None
    texels = cells.reshape(-1, 4)
    texels = texels[: np.flatnonzero(texels[:, 3]).max(initial=0) + 1]
    return texels if 2 * len(np.unique(texels, axis=0)) > len(texels) else None


def _distinct(pixels: Pixels) -> Pixels:
    """The visible colors at 8 bits, in the order in which they first appear."""
    found = np.empty(0, np.uint32)
    step = max(1, _PART // pixels.shape[1])
    for start in range(0, len(pixels), step):
        words = as_words(convert(pixels[start : start + step], np.uint8))
        words = np.concatenate([found, words[words >> 24 > 0]])
        found = words[np.sort(np.unique(words, return_index=True)[1])]
        if len(found) > limits.PALETTE_FILE_COLORS:
            break
    return found.view(np.uint8).reshape(-1, 4)
