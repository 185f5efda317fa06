"""Lookup textures of gradients, out and back in.

One has a row for each gradient or, if compact, each gradient's two ends side by side. At 16 × 16 it
could be either, so a note in the file says which.
"""

import re
from collections.abc import Sequence

import numpy as np

from ... import limits
from ...color.pixels import Pixels, convert
from ...color.ramp import Ramp, ramp_rows
from ...derive.textures import compact_atlas
from ...errors import ColorwayError
from ..encoding import encode_with_note

_NOTE = re.compile(rb"Colorway: (\d{1,5}) gradients of (\d{1,5}) colors in (\d{1,5})x(\d{1,5})\.")
_COMPACT_SIDES = (16, 32, 64)


def encode_ramps(ramps: Sequence[Ramp], resolution: int | None, format: str = "png") -> bytes:
    """Without a `resolution`, the texture is compact."""
    pixels = convert(ramp_rows(ramps, resolution), np.uint8) if resolution else compact_atlas(ramps)
    height, width = pixels.shape[:2]
    note = f"Colorway: {len(ramps)} gradients of {resolution or 2} colors in {width}x{height}."
    return encode_with_note(pixels, format, note)


def noted_lines(data: bytes, pixels: Pixels) -> Pixels | None:
    """Each gradient's texels, if the file has our note and has not been resized since."""
    if not (note := _NOTE.search(data)):
        return None
    count, colors, width, height = map(int, note.groups())
    if pixels.shape[:2] != (height, width) or not 0 < count * colors <= width * height:
        return None
    return _checked(pixels.reshape(-1, 4)[: count * colors].reshape(count, colors, 4))


def likely_lines(pixels: Pixels) -> Pixels:
    """Each gradient's texels, in a texture that another program has saved."""
    height, width = pixels.shape[:2]
    if height != width or width not in _COMPACT_SIDES:
        return _checked(pixels)
    pairs = pixels.reshape(-1, 2, 4)
    pairs = pairs[: np.flatnonzero(pairs.any(axis=(1, 2))).max(initial=0) + 1]
    # A gradient mostly goes on as it went. Pairs of ends go there and back.
    steps = np.diff(pixels.astype(np.float32), axis=1)
    turns_back = (steps[:, 1:] * steps[:, :-1]).sum() < -0.25 * (steps**2).sum()
    return _checked(pairs if turns_back or 2 * len(pairs) <= (height - 1) * width else pixels)


def _checked(lines: Pixels) -> Pixels:
    if len(lines) > limits.ATLAS_RAMPS:
        raise ColorwayError(f"too many rows of gradients; the limit is {limits.ATLAS_RAMPS:,}")
    return lines
