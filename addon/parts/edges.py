"""Where a part ends inside an island, color decides each texel."""

from typing import NamedTuple

import numpy as np

from ..color.spaces import stored
from . import tuning
from .analysis import Analysis
from .arrays import Floats, Ints, dots, least_in_groups, lengths, means
from .samples import Samples

SIDES = 3  # Labels that are weighed at one sample, its own included.


class Edges(NamedTuple):
    """For the samples near a border between labels, what lies on each side of it."""

    rows: Ints  # Of each sample in `labels` and `keys`, or -1 if it is on no border.
    detail_rows: Ints  # The same for samples farther in, which have fine detail of both sides.
    labels: Ints  # (rows, SIDES), its own first. Sides that it lacks repeat the first.
    keys: Floats  # (rows, SIDES, 6): the side's sRGB color, and its weighted position.
    hashes: Ints  # Of each row's labels and keys.
    place_weight: float

    def split(self, rows: Ints, colors: Floats, positions: Floats) -> tuple[Ints, Ints]:
        """The label, and its share in bytes, of texels with these sRGB colors and positions."""
        keys, labels = self.keys.take(rows, axis=0), self.labels.take(rows, axis=0)
        offsets = np.hstack([colors, positions * np.float32(self.place_weight)])[:, None] - keys
        starts = np.arange(len(rows)) * SIDES
        gaps = dots(offsets, offsets)
        best = starts + gaps.argmin(axis=1)
        near = labels.take(best)
        gaps[labels == near[:, None]] = np.inf
        second = starts + gaps.argmin(axis=1)
        far, way = labels.take(second), _of_sides(keys, second) - _of_sides(keys, best)
        along = dots(_of_sides(offsets, best), way) / (dots(way, way) + 1e-12)
        toward = ((along - tuning.EDGE_FLAT) / (1 - 2 * tuning.EDGE_FLAT)).clip(0, 1)
        # Between two parts the edge is hard, or a line of the old color would be left there.
        share = np.where(near == 0, toward, np.where(far == 0, 1 - toward, 1))
        whole = (share * 255 + 0.5).astype(np.uint8) * ((near | far) > 0)
        return np.where(near == 0, far, near) * (whole > 0), whole


def _of_sides(values: Floats, sides: Ints) -> Floats:
    """`sides` count on from row to row."""
    return values.reshape(-1, values.shape[-1]).take(sides, axis=0)


def edges_of(analysis: Analysis, labels: Ints) -> Edges:
    samples, count = analysis.samples, len(labels)
    first, second = analysis.links
    joined = samples.islands[first] == samples.islands[second]
    ends = np.concatenate([first[joined], second[joined], np.arange(count)])
    others = np.concatenate([second[joined], first[joined], np.arange(count)])
    bordering = np.zeros(count, bool)
    bordering[ends[labels[ends] != labels[others]]] = True
    if analysis.model.is_image and samples.cell * analysis.faces.scale < 1.5:
        bordering[:] = False  # Each sample is one pixel, and pixel art must stay crisp.
    place_weight = tuning.EDGE_PLACE / samples.cell
    # A side's color comes from one step farther in, and from samples that are no blend of both.
    purity = samples.areas / (0.01 + samples.variances[:, :3].sum(axis=1))
    purity *= np.where(bordering, 0.3, 1)
    keys = np.column_stack([stored.on(samples.colors), samples.positions * place_weight])
    same = (labels[ends] == labels[others]) & bordering[ends]
    inner = means(ends[same], keys[others[same]], purity[others[same]], count)
    links = ends, others
    ends, others = (each[bordering[ends] & bordering[others]] for each in (ends, others))
    sides, which = np.unique(ends << 8 | labels[others], return_inverse=True)
    side_keys = means(which, inner[others], purity[others], len(sides))
    chosen = np.flatnonzero(bordering)
    rows = np.where(bordering, np.cumsum(bordering) - 1, -1)
    table = np.repeat(np.searchsorted(sides, chosen << 8 | labels[chosen])[:, None], SIDES, axis=1)
    costs = -np.bincount(which, samples.areas[others], len(sides)).astype(float)
    for side in range(1, SIDES):
        costs[table[:, side - 1]] = np.inf
        best = least_in_groups(rows[sides >> 8], costs, len(chosen))
        table[:, side] = np.where(np.isfinite(costs[best]), best, table[:, 0])
    side_labels = (sides & 255).astype(np.uint8)[table]
    side_keys = side_keys[table].astype(np.float32)
    contrasts = lengths(side_keys[:, 0, :3] - side_keys[:, 1, :3])
    details = _detail_rows(samples, links, rows, contrasts)
    return Edges(
        rows, details, side_labels, side_keys, _hashes(side_labels, side_keys), place_weight
    )


def _hashes(labels: Ints, keys: Floats) -> Ints:
    bits = np.hstack([labels, keys.reshape(-1, SIDES * 6).view(np.int32)]).astype(np.int64)
    return np.asarray(bits @ np.random.default_rng(0).integers(1 << 62, size=bits.shape[1]))


def _detail_rows(samples: Samples, links: tuple[Ints, Ints], rows: Ints, contrasts: Floats) -> Ints:
    """Hands the rows of strong borders on, from each sample to those beside it that are mixed."""
    # OKLab lightness steps about as far as each of the three sRGB values does.
    spreads = np.sqrt(3 * samples.variances[:, 0]) * tuning.LIGHTNESS / samples.gain
    found = rows.copy()
    open_to = (rows < 0) & (spreads > tuning.DETAIL_MIXED * tuning.DETAIL_CONTRAST)
    ends, others = (each[open_to[links[1]]] for each in links)
    for _ in range(tuning.DETAIL_REACH):
        open_ = (found[ends] >= 0) & (found[others] < 0)
        row, other = found[ends[open_]], others[open_]
        mixed = spreads[other] > tuning.DETAIL_MIXED * contrasts[row]
        mixed &= contrasts[row] > tuning.DETAIL_CONTRAST
        np.maximum.at(found, other[mixed], row[mixed])
    return np.where(rows < 0, found, -1)
