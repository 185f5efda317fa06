"""GIMP gradients. Each segment becomes as few straight pieces as follow its curve."""

import colorsys
from itertools import islice

import numpy as np

from ... import limits
from ...color.colors import from_encoded
from ...color.ramp import Ramp
from ...color.spaces import from_hsv
from ...errors import ColorwayError
from ..reading import about
from .entries import Rows
from .plain import bad_line, lines, to_number

_LINEAR, _CURVED, _SINE, _SPHERE_UP, _SPHERE_DOWN, _STEP = range(6)
_RGB, _HUE_UP, _HUE_DOWN = range(3)
_TRANSPARENT_ENDS = (2, 4)  # "Foreground, transparent" and "background, transparent".
_TOLERANCE = 0.4 / 255
# Where each half of a segment is tried: closest at the ends, where the curves are steepest.
_TRIALS = (1 - np.cos(np.linspace(0, np.pi, 129))) / 2


def read_ggr(data: bytes) -> Ramp:
    rows = lines(data)
    if next(rows, (1, ""))[1].lower().split() != ["gimp", "gradient"]:
        raise ColorwayError("not a GIMP gradient: the first line must be 'GIMP Gradient'")
    name = ""
    number, line = next(rows, (2, ""))
    if line.lower().startswith("name:"):
        name = line[5:].strip()
        number, line = next(rows, (number + 1, ""))
    if not (line.isdecimal() and len(line) < 9 and 0 < int(line) <= limits.RAMP_STOPS):
        raise bad_line(number, line, f"a number of segments from 1 to {limits.RAMP_STOPS:,}")
    segments = [_segment(*row) for row in islice(rows, int(line))]
    if len(segments) < int(line):
        raise ColorwayError(f"the header promises {line} segments, but there are {len(segments)}")
    table = np.concatenate(segments)
    table[:, 0] = np.maximum.accumulate(table[:, 0])
    table = table[np.r_[True, np.diff(table, axis=0).any(axis=1)]]  # Where segments just meet.
    stops = zip(table[:, 0].tolist(), from_encoded(table[:, 1:]), strict=True)
    return Ramp(tuple(stops), space="srgb", name=name)


def _segment(number: int, line: str) -> Rows:
    """Rows of position, sRGB values and alpha."""
    with about(f"line {number}"):
        values = [to_number(word) for word in line.split(maxsplit=15)]
    if len(values) not in (13, 15) or values[11] not in range(6) or values[12] not in range(3):
        raise bad_line(number, line, "a segment of 13 or 15 numbers, of a known kind")
    left, middle, right = np.maximum.accumulate(np.clip(values[:3], 0, 1))
    ends = np.clip(values[3:11], 0, 1).reshape(2, 4)
    for end, kind in zip(ends, values[13:], strict=False):
        end[3] *= kind not in _TRANSPARENT_ENDS
    if values[11] == _STEP or right - left < 1e-9:
        return np.column_stack([[left, middle, middle, right], ends.repeat(2, axis=0)])
    x = np.r_[left + (middle - left) * _TRIALS, middle + (right - middle) * _TRIALS[1:]]
    factors = _factors(int(values[11]), (x - left) / (right - left))
    colors = _mixed(int(values[12]), ends, factors)
    x[-1], colors[[0, -1]] = right, ends
    return _thinned(np.column_stack([x, colors]))


def _factors(kind: int, t: Rows) -> Rows:
    """How far the color has come at each trial. The middle one is at the segment's midpoint."""
    if kind == _CURVED:
        return np.asarray(t ** (np.log(0.5) / np.log(np.clip(t[len(t) // 2], 1e-9, 1 - 1e-9))))
    even = np.r_[_TRIALS, 1 + _TRIALS[1:]] / 2
    return np.asarray(
        {
            _LINEAR: even,
            _SINE: (1 - np.cos(np.pi * even)) / 2,
            _SPHERE_UP: np.sqrt(1 - (1 - even) ** 2),
            _SPHERE_DOWN: 1 - np.sqrt(1 - even**2),
        }[kind]
    )


def _mixed(coloring: int, ends: Rows, factors: Rows) -> Rows:
    start, end = ends.copy()
    if coloring != _RGB:
        start[:3], end[:3] = (colorsys.rgb_to_hsv(*color[:3]) for color in ends)
        # Between equal hues, GIMP goes all the way around.
        end[0] += int(end[0] <= start[0]) if coloring == _HUE_UP else -int(end[0] >= start[0])
    colors: Rows = start + (end - start) * factors.clip(0, 1)[:, None]
    if coloring != _RGB:
        colors[:, :3] = from_hsv.on(colors[:, :3])
    return colors


def _thinned(table: Rows) -> Rows:
    """Without the rows that lie on a line between others."""
    x, colors = table[:, :1], table[:, 1:]
    along = (x - x[0]) / max(x[-1, 0] - x[0, 0], 1e-30)
    error = abs(colors[0] + (colors[-1] - colors[0]) * along - colors).max(axis=1)[1:-1]
    if len(table) < 3 or error.max() < _TOLERANCE or x[0] == x[-1]:
        return table[[0, -1]]
    worst = int(error.argmax()) + 1
    return np.concatenate([_thinned(table[: worst + 1])[:-1], _thinned(table[worst:])])
