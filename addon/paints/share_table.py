"""Shares by color alone, for vertex colors, procedural colors and screens, which have no texture.

The table has the texels of a share map, at the nodes of a cube of sRGB values: red runs along the
columns and then green, and blue down the rows. One more row holds the picks' own colors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..color.colors import Color
from ..color.spaces import largest, stored
from ..formula.graph import Value
from ..formula.ops import Table, Texel, clamp, dot, maximum, mix, rounded, shared, vector
from . import tuning
from .likeness import Bytes, Floats, Picks, best_blend, by_color, faded, located, shade_place

SIDE = 33  # Nodes along each edge of the cube.
_FADE = 0.22  # As tuning.FADE. Less, since nothing here tells a gradient from another paint.
_FLAT_SHARE = 0.01  # A color that makes up this much of the samples is a flat color.
_MOST_SAMPLES = 4096
_STAGES = 6  # A gradient has samples in each of this many stretches between two picks.
_OFF_GRADIENT = 0.04
_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class PickShare(NamedTuple):
    number: Value
    share: Value


def share_table(
    samples: ArrayLike, picks: Sequence[Color], softness: Sequence[float] | None = None
) -> Bytes:
    """The table, of the shape (SIDE + 1, SIDE², 4). `looked_up` reads it, divided by 255.

    `samples` are rows of linear RGB that the surface shows, if any are known. A flat color among
    them is wholly a pick's or wholly nobody's, and a gradient between two picks is wholly theirs.
    """
    chosen = Picks.of(picks, softness)
    table = np.zeros((SIDE + 1, SIDE * SIDE, 4), np.uint8)
    if not picks:
        return table
    linear = np.nan_to_num(np.array(samples, np.float32).reshape(-1, 3), posinf=65504)
    linear = linear[:: len(linear) // _MOST_SAMPLES + 1]
    seen = stored.on(linear / linear.max(axis=1, initial=1, keepdims=True)).T
    nodes = np.indices((SIDE,) * 3, np.float32)[::-1].reshape(3, -1) / np.float32(SIDE - 1)
    places = shade_place(nodes)
    distances = chosen.distances(places) * tuning.BY_COLOR
    first = distances.argmin(axis=0)
    gradients = _gradients(chosen, seen)
    joined = np.maximum(gradients[:, first], np.arange(len(picks))[:, None] == first)
    blend = best_blend(chosen, nodes, places, first, joined.astype(np.float32))
    distance = np.minimum(distances.min(axis=0), blend.distance)
    cube = blend.texels(faded(distance, _FADE)).reshape(SIDE, SIDE, SIDE, 4)
    _settle_flat_colors(cube, chosen, seen)
    _list_picks(cube, chosen)
    table[:SIDE] = cube.reshape(SIDE, -1, 4)
    table[SIDE, : len(picks), :3] = chosen.stored
    return table


def _gradients(picks: Picks, seen: Floats) -> Floats:
    """For each two picks, 1 if the samples run all the way from one to the other."""
    count = len(picks.stored)
    found = np.zeros((count, count), np.float32)
    for a, b in zip(*np.triu_indices(count, 1), strict=True):
        start, end = picks.colors[:, a, None], picks.colors[:, b, None]
        along, miss = located(seen - start, end - start)
        stages = (along[miss < _OFF_GRADIENT**2] * _STAGES).astype(np.intp).clip(0, _STAGES - 1)
        found[a, b] = found[b, a] = len(np.unique(stages)) == _STAGES
    return found


def _settle_flat_colors(cube: Bytes, picks: Picks, seen: Floats) -> None:
    colors, counts = np.unique(np.rint(seen * 255), axis=1, return_counts=True)
    flat = (colors[:, counts > _FLAT_SHARE * seen.shape[1]] / 255).astype(np.float32)
    for color, texel in zip(flat.T, by_color(picks, flat), strict=True):
        low = (color[::-1] * (SIDE - 1)).astype(np.intp).clip(0, SIDE - 2)
        cube[tuple(slice(start, start + 2) for start in low)] = texel


def _list_picks(cube: Bytes, picks: Picks) -> None:
    """Names each pick at its nearest node, so that the formula can tell its very color."""
    listed: dict[tuple[int, ...], list[int]] = {}
    for number in sorted(np.unique(picks.stored, axis=0, return_index=True)[1].tolist()):
        node = np.floor(picks.colors[::-1, number] * (SIDE - 1) + 0.5).astype(np.intp)
        listed.setdefault(tuple(node.tolist()), []).append(number)
    for at, (first, *others) in listed.items():
        cube[at] = (first, others[0], 128, 127) if others else (first, 0, 255, 0)


def looked_up(table: Table, color: Value) -> tuple[PickShare, PickShare]:
    """The two picks of a linear color, and their shares."""
    encoded = stored(color / maximum(largest(color), 1.0))
    point = encoded * (SIDE - 1)
    node = rounded(point)
    offset = point - node

    def at(place: Value) -> Texel:
        return table.at(dot(place, (1.0, SIDE, 0.0)), place.z)

    nearest = at(node)
    # Both picks are worked on at once, as X and Y.
    numbers = vector(nearest.color.x, nearest.color.y, 0.0)
    own = vector(nearest.color.z, nearest.alpha, 0.0)
    shares = own
    toward = (offset > 0.0) - (offset < 0.0)
    # Numbers cannot be interpolated. The shares lean toward the next node along each axis.
    for k, axis in enumerate(_AXES):
        beside = at(node + toward * axis)
        shares += lean_shares(numbers, own, *beside, offset.component(k))
    numbers = rounded(numbers * 255)
    one, other = (is_pick(encoded, table.at(k, SIDE).color) for k in (numbers.x, numbers.y))
    shares = settle_shares(numbers, shares, one, other)
    return PickShare(numbers.x, shares.x), PickShare(numbers.y, shares.y)


@shared
def lean_shares(numbers: Value, own: Value, texel: Value, alpha: Value, offset: Value) -> Value:
    """How much two picks' shares change on the way to the next node."""
    there = _same(numbers, texel.x) * texel.z + _same(numbers, texel.y) * alpha
    return (there - own) * abs(offset)


@shared
def settle_shares(numbers: Value, shares: Value, one: Value, other: Value) -> Value:
    """Two shares that add up to 1 at most. A pick has all of its very color."""
    distinct = abs(numbers.x - numbers.y) > 0.5
    first, second = clamp(shares.x), clamp(shares.y) * distinct
    total = maximum(first + second, 1.0)
    first, second = first / total, second / total
    other = other * (1 - one)
    return vector(mix(first * (1 - other), 1.0, one), mix(second * (1 - one), 1.0, other), 0.0)


def _same(numbers: Value, number: Value) -> Value:
    return abs(numbers - number) < 0.5 / 255


@shared
def is_pick(encoded: Value, pick: Value) -> Value:
    """1 if two sRGB colors have the same bytes."""
    return largest(abs(encoded - pick)) < 0.6 / 255
