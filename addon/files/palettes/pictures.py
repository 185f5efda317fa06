"""Palettes and gradients that are images: strips, sheets of swatches, and any other art."""

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...color.colors import Palette, as_palette, from_encoded, to_bytes
from ...color.histogram import thinned
from ...color.pixels import Pixels, as_words, check_size, convert, opaque_value
from ...color.ramp import Ramp
from ...errors import ColorwayError
from ..encoding import encode_image
from .entries import check_count

_SHEET_CELLS = 1024
_ATLAS_COLUMNS = 32  # From this many colors in a row, each row is taken for a gradient.
_NOISY_THICKNESS = 8
_PART = 1 << 20


def image_palette(pixels: Pixels, table: Palette | None) -> Palette:
    """`table` is the file's own list of colors, if it has one."""
    if strip := _strip(pixels):
        line, thickness = strip
        swatches = _swatches(line, thickness)
        return _colors(line[_starts(line)] if swatches is None else swatches)
    cells = cells_of(pixels)
    sheet = _sheet(cells)
    if sheet is not None:
        return _colors(sheet)
    return table or _colors(_distinct(cells))


def image_ramps(pixels: Pixels, table: Palette | None) -> tuple[Ramp, ...]:
    if strip := _strip(pixels):
        swatches = _swatches(*strip)
        return (_even(strip[0] if swatches is None else swatches),)
    if len(_starts(pixels.swapaxes(0, 1))) < _ATLAS_COLUMNS:
        return (Ramp.even(image_palette(pixels, table)),)
    rows = _swatch_places(pixels, 0)
    rows = _starts(pixels) if rows is None else rows
    if len(rows) > limits.ATLAS_RAMPS:
        raise ColorwayError(f"too many rows of gradients; the limit is {limits.ATLAS_RAMPS:,}")
    return tuple(_even(pixels[row]) for row in rows)


def write_strip(palette: Palette, name: str) -> bytes:
    check_size(len(palette), 1, "The palette image")
    return encode_image(to_bytes(palette)[None])


def _colors(texels: Pixels) -> Palette:
    check_count(len(texels))
    if texels.dtype.kind == "f":
        return as_palette(np.nan_to_num(texels).clip(0, (65504, 65504, 65504, 1)))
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
    counts = np.rint(runs / size).astype(np.intp)
    return starts.repeat(counts) if (abs(runs - counts * size) <= runs / 8).all() else None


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
