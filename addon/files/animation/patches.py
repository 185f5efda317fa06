"""Animation files hold each frame as a patch on the one before.

Pillow decodes and encodes the patches, but does not put them together here. Its writers merge equal
neighbors, and its readers lose transparency in GIFs that start opaque and in blended PNG frames.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array
from ...color.pixels import Pixels, as_words, opaque_value
from ...derive.indexing import IndexedArt

Disposal = Literal["keep", "clear", "restore"]


class Patch(NamedTuple):
    left: int
    top: int
    pixels: Pixels
    indexed: IndexedArt | None
    blends: bool  # Otherwise it replaces what lies under it, alpha included.
    disposal: Disposal  # What becomes of its area before the next frame.


class Reel(NamedTuple):
    """An animation file with only its headers read."""

    width: int
    height: int
    durations: list[float]  # Complete once the patches have been read.
    length: int  # In frames.
    plays: int
    patches: Iterator[Patch]


class PatchArea(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def of(self, image: Array) -> Array:
        return image[self.top : self.top + self.height, self.left : self.left + self.width]


def played(reel: Reel) -> tuple[Pixels, IndexedArt | None]:
    """The whole frames, and their indices if one table serves them all."""
    first = next(reel.patches)
    frames = np.zeros((reel.length, reel.height, reel.width, 4), first.pixels.dtype)
    canvas = frames[0].copy()
    art = first.indexed and IndexedArt(np.zeros(frames.shape[:3], np.uint8), first.indexed.table)
    clear = art.clear_index if art else 0
    indices = np.full(canvas.shape[:2], clear, np.uint8)
    for number in range(reel.length):
        patch = next(reel.patches) if number else first
        box = PatchArea(patch.left, patch.top, *patch.pixels.shape[1::-1])
        under, under_indices = box.of(canvas), box.of(indices)
        before = under.copy(), under_indices.copy()
        _draw(patch, under, under_indices)
        frames[number] = canvas
        if art and _shows(art.table, indices, canvas):
            art.indices[number] = indices
        else:
            art = None
        if patch.disposal != "keep":
            under[:], under_indices[:] = before if patch.disposal == "restore" else (0, clear)
    return frames, art


def _draw(patch: Patch, canvas: Pixels, indices: NDArray[np.uint8]) -> None:
    inside = PatchArea(0, 0, *canvas.shape[1::-1])
    pixels, opaque = inside.of(patch.pixels), opaque_value(canvas)
    alpha = pixels[..., 3]
    covers = alpha == opaque if patch.blends else np.ones(alpha.shape, bool)
    np.copyto(canvas, pixels, where=covers[..., None])
    if (partly := ~covers & (alpha > 0)).any():
        over, under = pixels[partly] / opaque, canvas[partly] / opaque
        through = under[:, 3:] * (1 - over[:, 3:])
        total = over[:, 3:] + through
        color = (over[:, :3] * over[:, 3:] + under[:, :3] * through) / total
        canvas[partly] = np.rint(np.hstack([color, total]) * opaque)
    if patch.indexed:
        np.copyto(indices, inside.of(patch.indexed.indices), where=covers | partly)


def _shows(table: Pixels, indices: NDArray[np.uint8], pixels: Pixels) -> bool:
    wanted, found = as_words(pixels), as_words(table).take(indices.ravel(), mode="clip")
    return bool(((wanted == found) | ((wanted | found) >> 24 == 0)).all())


def box_around(marked: NDArray[np.bool_], grid: int = 1) -> PatchArea:
    """The smallest that starts on multiples of `grid`. With nothing marked, one pixel."""
    rows, columns = (np.flatnonzero(marked.any(axis=k)) for k in (1, 0))
    if not len(rows):
        return PatchArea(0, 0, 1, 1)
    left, top = (int(each[0]) // grid * grid for each in (columns, rows))
    return PatchArea(left, top, int(columns[-1]) + 1 - left, int(rows[-1]) + 1 - top)


def changes(frames: Array, number: int) -> NDArray[np.bool_]:
    """Where a frame, of pixels or of indices, differs from the one before."""
    if not number:
        return np.ones(frames.shape[1:3], bool)
    pair = np.ascontiguousarray(frames[number - 1 : number + 1])
    if pair.ndim == 4:
        pair = pair.view(f"u{4 * pair.itemsize}")[..., 0]
    return np.asarray(pair[0] != pair[1])


def in_ticks(durations: tuple[float, ...], tick: int) -> list[int]:
    """Rounding the ends, not the lengths, keeps the whole time true."""
    return [int(ticks) for ticks in np.diff(np.rint(np.cumsum([0, *durations]) / tick))]
