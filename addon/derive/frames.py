"""One analysis for many frames or sheets, so that nothing flickers from one to the next.

Paint Regions goes by a texel's neighbors as well as its color, and those change as a sprite moves.
So it is run once on sheets of the frames, and each color then has, in every frame, the shares that
most of its texels got there.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..color.colors import from_bytes
from ..color.distinct import find_distinct
from ..color.packing import packed
from ..color.pixels import RGB_BITS, MemoryPicture, Picture, Pixels, as_words, convert, from_words
from ..stack.idle_parts import without_idle_parts
from ..stack.method import Layer
from ..stack.needs import reads_place
from ..stack.recolor import ImageSource
from ..stack.swatches import Swatch, Swatches

Words = NDArray[np.uint32]
_SHEET_TEXELS = 1 << 20  # Of the frames that are analyzed, or recolored, at a time.
_FEW_COLORS = 256
_SAME_LEVELS = 24  # How far a clicked color may drift from frame to frame.
# A color that no sheet has goes by one that is the same but for these low bits.
_ROUNDINGS = tuple(0x010101 * (0xFF << bits & 0xFF) for bits in range(9))


def telling_frames(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    """The first frames, and then only those that bring new colors."""
    seen, room = np.zeros(RGB_BITS + 1, bool), _SHEET_TEXELS
    for frame in frames:
        words = as_words(convert(frame, np.uint8))
        colors = words[(words >> 24 > 0) & np.append(True, words[1:] != words[:-1])] & RGB_BITS
        if len(np.unique(colors[:: len(colors) // 4096 | 1])) > _FEW_COLORS:
            colors &= _ROUNDINGS[4]
        if room > 0 or not seen[colors].all():
            seen[colors], room = True, room - len(words)
            yield frame


def sheets_of(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    batch: list[Pixels] = []
    texels = 0
    for frame in frames:
        if texels >= _SHEET_TEXELS:
            yield _sheet(batch)
            batch, texels = [], 0
        batch.append(frame)
        texels += frame.size // 4
    yield _sheet(batch)


def _sheet(frames: list[Pixels]) -> Pixels:
    if len(frames) == 1:
        return frames[0]
    return packed([convert(frame, np.uint8) for frame in frames], "The frames")[0]


class _SharesByColor:
    def __init__(self, sheets: Sequence[Pixels], maps: Sequence[Pixels]) -> None:
        tallies = [self._tally(*pair) for pair in zip(sheets, maps, strict=True)]
        pairs, which = np.unique(np.concatenate([k for k, _ in tallies]), return_inverse=True)
        counts = np.bincount(which, np.concatenate([k for _, k in tallies]))
        pairs = pairs[np.argsort(-counts, kind="stable")]
        self._colors, self._shares = (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32)
        self._tables: dict[int, tuple[Words, NDArray[np.intp]]] = {}

    @staticmethod
    def _tally(sheet: Pixels, shares: Pixels) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        words = as_words(convert(sheet, np.uint8))
        pairs = (words & RGB_BITS).astype(np.int64) << 32 | as_words(shares)
        found, which = np.unique(pairs, return_inverse=True)
        return found, np.bincount(which, (words >> 24) + 1e-3).astype(np.float64)

    def map_for(self, pixels: Pixels) -> Pixels:
        pixels = convert(pixels, np.uint8)
        distinct = find_distinct(pixels)
        words = as_words(distinct.texels if distinct else pixels)
        shares, left = np.zeros(len(words), np.uint32), np.arange(len(words))
        for mask in _ROUNDINGS:
            if not len(left):
                break
            if mask not in self._tables:  # The first of each color is its commonest.
                self._tables[mask] = np.unique(self._colors & mask, return_index=True)
            keys, firsts = self._tables[mask]
            wanted = words[left] & mask
            places = np.searchsorted(keys, wanted).clip(0, len(keys) - 1)
            found = keys[places] == wanted
            shares[left[found]], left = self._shares[firsts[places[found]]], left[~found]
        return from_words(shares[distinct.rows] if distinct else shares).reshape(pixels.shape)


class SharedPaints:
    """Which paint each color of some frames belongs to. They are read only if a layer asks."""

    def __init__(self, frames: Callable[[], Iterable[Pixels]]) -> None:
        self._frames = frames
        self._by_maps: dict[tuple[Picture, ...], _SharesByColor] = {}
        self._by_layers: dict[Hashable, tuple[_SharesByColor, bool]] = {}

    @cached_property
    def _sheets(self) -> list[ImageSource]:
        return [ImageSource(sheet) for sheet in sheets_of(telling_frames(self._frames()))]

    def shares(self, layer: Layer, above: Sequence[Layer]) -> tuple[_SharesByColor, bool]:
        """For a layer without parts. Also whether it repaints the source under the layers above."""
        above = [each.without_derived() for each in above]
        key = repr([(each.method.id, each.values) for each in (*above, layer)])
        if key not in self._by_layers:
            placed = [sheet.placed(layer, above).values for sheet in self._sheets]
            maps = tuple(values["shares"] for values in placed)
            if maps not in self._by_maps:  # Colorways mostly get the very same.
                sheets = [sheet.pixels for sheet in self._sheets]
                self._by_maps[maps] = _SharesByColor(sheets, [each.pixels() for each in maps])
            self._by_layers[key] = self._by_maps[maps], placed[0]["original"] is not None
        return self._by_layers[key]


@dataclass(frozen=True, eq=False)
class FrameSource(ImageSource):
    """`count` frames, one below the other. Masks, dithering and clicks lie on each alike."""

    count: int = 1
    paints: SharedPaints | None = None

    def recolor(self, layers: Sequence[Layer], kind: DTypeLike | None = None) -> Pixels:
        layers = list(map(without_idle_parts, layers))
        if self.count == 1:
            return super().recolor(layers, kind)
        frames = self.pixels.reshape(self.count, -1, *self.pixels.shape[1:])
        step = 1 if goes_by_place(layers) else max(_SHEET_TEXELS * 4 // frames[0].size, 1)
        result = np.empty(frames.shape, kind or frames.dtype)
        clicks = _ClickFollower(frames[0], layers)
        for start in range(0, self.count, step):
            some = frames[start : start + step]
            source = replace(self, pixels=some.reshape(-1, *some.shape[2:]), count=1)
            recolored = source.recolor(clicks.layers_for(some[0]) if start else layers, kind)
            result[start : start + step] = recolored.reshape(some.shape)
        return result.reshape(self.pixels.shape)

    def placed(self, layer: Layer, above: Sequence[Layer]) -> Layer:
        swaps: Swatches = layer.values.get("swaps", ())
        positions = np.array([k for k, each in enumerate(swaps) if not each.is_part], np.uint8)
        if not (self.paints and layer.enabled and len(positions)) or layer.values["shares"]:
            return super().placed(layer, above)
        only_paints = layer.changed({"swaps": tuple(swaps[k] for k in positions)})
        by_color, is_covered = self.paints.shares(only_paints, above)
        texels = by_color.map_for(self.pixels)
        if len(positions) < len(swaps):
            texels[..., :2] = positions[texels[..., :2]]
            shares = MemoryPicture("Paint Shares", texels)
            return super().placed(layer, above).changed({"paint_shares": shares})
        original = self._picture if is_covered else None
        return layer.changed({"shares": MemoryPicture("Shares", texels), "original": original})


def goes_by_place(layers: Sequence[Layer]) -> bool:
    """Whether the layers ask for texels of one color to come out different."""

    def by_place(layer: Layer) -> bool:
        if "swaps" not in layer.values:
            return reads_place(layer)
        return layer.values["limit"] is not None or any(k.is_part for k in layer.values["swaps"])

    return any(by_place(without_idle_parts(layer)) for layer in layers if layer.enabled)


class _ClickFollower:
    """Clicks are on the first frame. In each later one, they move to the nearest of that color."""

    def __init__(self, first: Pixels, layers: Sequence[Layer]) -> None:
        self._first, self._layers = convert(first, np.uint8), layers
        self._places: dict[tuple[float, ...], tuple[int, int]] = {}

    def layers_for(self, frame: Pixels) -> list[Layer]:
        frame = convert(frame, np.uint8)

        def moved(layer: Layer) -> Layer:
            if not layer.enabled or "swaps" not in layer.values:
                return layer
            swaps = (self._moved(swatch, frame) for swatch in layer.values["swaps"])
            return layer.changed({"swaps": tuple(filter(None, swaps))})

        return [moved(layer) for layer in self._layers]

    def _moved(self, swatch: Swatch, frame: Pixels) -> Swatch | None:
        """None for a part that this frame does not show."""
        if not (clicks := swatch.clicks) or len(clicks.at[0]) != 2:
            return swatch
        at, not_at = (
            tuple(filter(None, (self._followed(point, frame) for point in points)))
            for points in (clicks.at, clicks.not_at)
        )
        old = swatch.old or from_bytes([self._color(clicks.at[0])[:3]])[0]
        return (
            replace(swatch, old=old, clicks=clicks._replace(at=at, not_at=not_at)) if at else None
        )

    def _color(self, point: tuple[float, ...]) -> Pixels:
        return np.asarray(self._first[int(point[1]), int(point[0])])

    def _followed(self, point: tuple[float, ...], frame: Pixels) -> tuple[int, int] | None:
        x, y = self._places.get(point, (int(point[0]), int(point[1])))
        gaps = abs(frame - self._color(point).astype(np.int16)).max(axis=2)
        rows, columns = np.nonzero(gaps <= _SAME_LEVELS)
        if not len(rows):
            return None
        nearest = (np.hypot(columns - x, rows - y) + gaps[rows, columns] / 4).argmin()
        self._places[point] = int(columns[nearest]), int(rows[nearest])
        return self._places[point]
