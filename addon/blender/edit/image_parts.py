"""Clicking parts of an image that no object wears. Its clicks are [x, y] in pixels."""

from dataclasses import replace

import numpy as np

from ...parts import Clicks, ImageParts, Point
from ...parts.arrays import Flags
from ...stack.swatches import Swatch, Swatches
from . import finding
from .highlights import NOWHERE, Highlight
from .part_refusals import nothing_left, nothing_shows, taken_by
from .swatch_list import SwatchList

_SOFTNESS_STEP = 0.1
_CORNERS = np.array([[0, 1, 1, 0, 1, 0], [0, 0, 1, 0, 1, 1]])  # Their x and y, in a unit square.


def pixel_at(image: ImageParts, uv: tuple[float, float]) -> Point:
    height, width = image.pixels.shape[:2]
    point = float(np.floor(uv[0] * width)), float(np.floor((1 - uv[1]) * height))
    if not image.shows(point):
        raise nothing_shows()
    return point


def part_at(image: ImageParts, swatches: Swatches, point: Point) -> Swatch | None:
    """Later parts lie on top."""
    cell = image.cell_at(point)
    parts = (k for k in reversed(swatches) if k.clicks and image.cells(k.clicks, k.softness)[cell])
    return next(parts, None)


def highlight(image: ImageParts, cells: Flags, swatch_id: int | None) -> Highlight:
    """Two triangles for each run of cells in a row."""
    rows = np.flatnonzero(cells.any(axis=1))
    lines, ends = np.nonzero(np.diff(cells[rows], prepend=False, append=False))
    x, y = ends.reshape(-1, 2)[:, _CORNERS[0]], rows[lines[::2], None] + _CORNERS[1]
    height, width = image.pixels.shape[:2]
    u, v = np.minimum(x * image.side / width, 1), np.maximum(1 - y * image.side / height, 0)
    triangles = np.dstack([u, v]).reshape(-1, 3, 2).astype(np.float32)
    return NOWHERE._replace(uv_triangles=triangles, swatch_id=swatch_id)


def click(
    listed: SwatchList, image: ImageParts, point: Point, part: Swatch | None, adds: bool
) -> int:
    """Changes `part`, or else selects one."""
    if part:
        changed = _with_click(image, part, point, adds)
        if adds:
            listed.store(_making_room(image, listed, changed, point))
        else:
            listed.store(listed.with_changed(changed))
    elif not (part := part_at(image, listed.swatches, point)):
        listed.store((*listed.swatches, part := _new_part(image, listed, point)))
    return part.id


def _new_part(image: ImageParts, listed: SwatchList, point: Point) -> Swatch:
    clicks, old = Clicks((point,)), image.color_at(point)
    name = image.name_of(clicks, [swatch.name for swatch in listed.swatches])
    paint = finding.paint_under(listed.values, old)
    return Swatch(listed.next_id, old, name, clicks, paint, new=old)


def _with_click(image: ImageParts, part: Swatch, point: Point, is_inside: bool) -> Swatch:
    """A click takes back the opposite ones that lie in what it would take by itself."""
    assert part.clicks
    clicks, own = image.usable(part.clicks), image.cells(Clicks((point,)), part.softness)
    same, opposite = (clicks.at, clicks.not_at) if is_inside else (clicks.not_at, clicks.at)
    apart = tuple(k for k in opposite if not own[image.cell_at(k)])
    if not (is_inside or apart):  # A lone area is divided.
        apart = tuple(k for k in opposite if image.cell_at(k) != image.cell_at(point))
    at, not_at = ((*same, point), apart) if is_inside else (apart, (*same, point))
    if not at:
        raise nothing_left(part)
    return replace(part, clicks=clicks._replace(at=at, not_at=not_at))


def _making_room(image: ImageParts, listed: SwatchList, part: Swatch, point: Point) -> Swatches:
    """With `part` changed. The others give up their clicks in what it has gained at the point."""
    gained, found = image.cells(Clicks((point,)), part.softness), []
    for other in listed.swatches:
        clicks = other.clicks and image.usable(other.clicks)
        if other.id == part.id or not clicks or not clicks.at:
            found.append(part if other.id == part.id else other)
        elif at := tuple(k for k in clicks.at if not gained[image.cell_at(k)]):
            found.append(replace(other, clicks=clicks._replace(at=at)))
        elif listed.is_edited(other):
            raise taken_by(other)
    return tuple(found)


def resized(part: Swatch, steps: int) -> Swatch:
    """On an image, a part grows by taking a wider range of shades."""
    return replace(part, softness=round(min(max(part.softness + steps * _SOFTNESS_STEP, 0), 1), 6))
