"""A Photoshop file as a sprite. Groups, masks and clipping are folded into plain layers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..color.pixels import Pixels, check_size, opaque_value
from ..errors import ColorwayError
from .psd_records import ALPHA, Header, Record, read_header, read_plane, read_records
from .reading import Cursor
from .sprite import Sprite, SpriteLayer, check_layers, overlap

_GROUP_TOPS, _GROUP_BOTTOM = (1, 2), 3
_PLAIN_BLENDS = (b"norm", b"pass")
_EFFECTS = {b"lfx2", b"lmfx"}
_FILLS = {b"SoCo", b"GdFl", b"PtFl", b"vscg"}
_NO_PIXELS = _FILLS | set(
    b"brit levl curv expA vibA hue2 blnc blwh phfl mixr clrL nvrt post thrs grdm selc".split()
)


class _Stencil(NamedTuple):
    """How much shows, from 0 to 1, inside a rectangle and around it."""

    left: int
    top: int
    inside: NDArray[np.float32]
    outside: float


def read_psd(file: Cursor) -> Sprite:
    header = read_header(file)
    records = read_records(file, header)
    if not records:
        layer = SpriteLayer("Background", 0, 0, _merged(file, header))
        return Sprite(header.width, header.height, (layer,))
    _check(records)
    # Each open group's layers, and those that a clipped layer in it would be clipped to.
    groups: list[tuple[list[SpriteLayer], list[SpriteLayer]]] = [([], [])]
    for record in records:
        section = _section(record)
        if section == _GROUP_BOTTOM:
            groups.append(([], []))
            continue
        if section in _GROUP_TOPS:
            layers = groups.pop()[0] if len(groups) > 1 else []
        else:
            layers = [_layer(record, header)] if record.box.area else []
        for stencil in _stencils(record, header):
            for layer in layers:
                _cut(layer, _shown(layer, stencil))
        layers = _dimmed(layers, record.opacity, not record.hidden)
        siblings, base = groups[-1]
        if not record.clipped:
            base[:] = layers
        elif base:
            layers = _clipped(layers, base)
        siblings += layers
    if not (found := tuple(layer for layers, _ in groups for layer in layers)):
        raise ColorwayError("no layer has any pixels")
    return Sprite(header.width, header.height, found, tuple(_notes(records)))


def _check(records: list[Record]) -> None:
    for record in records:
        for box in (record.box, *(mask.box for mask in record.masks.values())):
            check_size(*box.shape[::-1], f"the layer {record.name[:40]!r}")
    check_layers(len(records) // 3, sum(m.box.area for r in records for m in r.masks.values()))
    check_layers(sum(r.box.area > 0 for r in records), sum(r.box.area for r in records))


def _section(record: Record) -> int:
    block = record.blocks.get(b"lsdk", record.blocks.get(b"lsct"))
    return block.number(">I") if block else 0


def _pixels(planes: list[Array], alpha: Array | None = None) -> Pixels:
    alpha = np.full_like(planes[0], opaque_value(planes[0])) if alpha is None else alpha
    return np.dstack([*planes * (3 // len(planes)), alpha])


def _merged(file: Cursor, header: Header) -> Pixels:
    """A file without layers has only this image. Any further channels are saved selections."""
    skip = (header.channels - header.colors) * header.height
    stacked = read_plane(file, (header.colors * header.height, header.width), header, skip)
    return _pixels(np.split(stacked, header.colors))


def _layer(record: Record, header: Header) -> SpriteLayer:
    def plane(number: int) -> Array:
        if number not in record.channels:
            raise ColorwayError(f"the layer {record.name[:40]!r} lacks a color channel")
        return read_plane(record.channels[number], record.box.shape, header)

    colors = [plane(number) for number in range(header.colors)]
    pixels = _pixels(colors, plane(ALPHA) if ALPHA in record.channels else None)
    return SpriteLayer(record.name, record.box.left, record.box.top, pixels)


def _stencils(record: Record, header: Header) -> Iterator[_Stencil]:
    for number, mask in record.masks.items():
        # A shape's pixels are already cut to its path.
        drawn = mask.from_path and not _FILLS.isdisjoint(record.blocks)
        if mask.disabled or drawn or number not in record.channels:
            continue
        hidden = np.zeros((0, 0), np.float32)
        if mask.box.area:
            plane = read_plane(record.channels[number], mask.box.shape, header)
            hidden = 1 - np.divide(plane, opaque_value(plane), dtype=np.float32)
        outside = 1 - (1 - mask.outside / 255) * mask.density
        yield _Stencil(mask.box.left, mask.box.top, 1 - hidden * np.float32(mask.density), outside)


def _shown(layer: SpriteLayer, stencil: _Stencil) -> NDArray[np.float32]:
    shown = np.full(layer.pixels.shape[:2], stencil.outside, np.float32)
    here, there = overlap(shown, stencil.inside, stencil.left - layer.left, stencil.top - layer.top)
    here[:] = there
    return shown


def _cut(layer: SpriteLayer, shown: NDArray[np.float32]) -> None:
    layer.pixels[..., 3] = np.rint(layer.pixels[..., 3] * shown)


def _dimmed(layers: list[SpriteLayer], opacity: float, visible: bool) -> list[SpriteLayer]:
    return [replace(k, opacity=k.opacity * opacity, visible=k.visible and visible) for k in layers]


def _clipped(layers: list[SpriteLayer], base: list[SpriteLayer]) -> list[SpriteLayer]:
    """`base` is one layer, or those of a group."""
    showing = [under for under in base if under.visible]
    for layer in layers:
        uncovered = np.ones(layer.pixels.shape[:2], np.float32)
        for under in showing or base:
            alpha = under.pixels[..., 3]
            here, there = overlap(uncovered, alpha, under.left - layer.left, under.top - layer.top)
            here *= 1 - there * np.float32(under.opacity / opaque_value(alpha))
        _cut(layer, 1 - uncovered)
    return _dimmed(layers, 1, bool(showing))


def _notes(records: list[Record]) -> Iterator[str]:
    for record in records:
        if record.hidden:
            continue
        if not record.box.area and not _NO_PIXELS.isdisjoint(record.blocks):
            yield f"{record.name}: an adjustment or fill without pixels is left out"
        elif record.blend not in _PLAIN_BLENDS:
            yield f"{record.name}: its blend mode is shown as Normal"
        if not _EFFECTS.isdisjoint(record.blocks):
            yield f"{record.name}: its layer effects are left out"
