"""Shares by color alone, for vertex colors, procedural colors and screens, which have no texture.

The table has the texels of a share map, at the nodes of a cube of sRGB values: red runs along the
columns and then green, and blue down the rows. One more row holds the picks' own colors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..color.colors import Color
from ..color.spaces import from_srgb, largest, stored
from ..formula.graph import Value
from ..formula.ops import Table, Texel, clamp, dot, maximum, mix, rounded, shared, vector
from . import tuning
from .likeness import Bytes, Floats, Picks, best_blend, faded, located, packed, shade_place

SIDE = 33  # Nodes along each edge of the cube.
_FADE = 0.22  # As tuning.FADE. Less, since nothing here tells a gradient from another paint.
_POINTS = 96  # Along a blend of two picks: more than the nodes that it passes.
_SURE = 0.5  # A node this near to a pick is its shade, whichever other picks' blend passes by.
_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class PickShare(NamedTuple):
    number: Value
    share: Value


def share_table(
    picks: Sequence[Color], softness: Sequence[float] | None = None, blended: bool = False
) -> Bytes:
    """The table, of the shape (SIDE + 1, SIDE², 4). `looked_up` reads it, divided by 255.

    `blended` says that the surface's colors run into each other, as vertex colors do. A blend of
    two picks is then wholly theirs.
    """
    chosen = Picks.of(picks, softness)
    table = np.zeros((SIDE + 1, SIDE * SIDE, 4), np.uint8)
    if not picks:
        return table
    nodes = np.indices((SIDE,) * 3, np.float32)[::-1].reshape(3, -1) / np.float32(SIDE - 1)
    places = shade_place(nodes)
    distances = chosen.distances(places) * tuning.BY_COLOR
    blend = best_blend(chosen, nodes, places, distances.argmin(axis=0), np.zeros_like(distances))
    texels = blend.texels(faded(distances.min(axis=0), _FADE))
    if blended and len(picks) > 1:
        _share_blends(texels, chosen, nodes, distances)
    cube = texels.reshape(SIDE, SIDE, SIDE, 4)
    _list_picks(cube, chosen)
    table[:SIDE] = cube.reshape(SIDE, -1, 4)
    table[SIDE, : len(picks), :3] = chosen.stored
    return table


def _share_blends(texels: Bytes, picks: Picks, nodes: Floats, distances: Floats) -> None:
    """Gives the nodes around each blend of two picks to those two. The nearest blend wins."""
    pairs = np.array(np.triu_indices(len(picks.stored), 1))
    start, end = picks.colors.T[pairs][:, :, None]
    steps = np.linspace(0, 1, _POINTS, dtype=np.float32)[:, None]
    # Blender blends in linear light. Even steps of that are long ones near black, hence the ease.
    eased = steps**2 / (steps**2 + (1 - steps) ** 2)
    points = stored.on(from_srgb.on(start) * (1 - eased) + from_srgb.on(end) * eased) * (SIDE - 1)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    near = points.astype(np.intp).clip(0, SIDE - 2)[:, :, None] + corners
    gaps = np.linalg.norm(near - points[:, :, None], axis=-1).ravel()
    at, pair = (near @ (1, SIDE, SIDE**2)).ravel(), np.arange(len(gaps)) // (_POINTS * 8)
    order = np.argsort(gaps, kind="stable")
    at, nearest = np.unique(at[order], return_index=True)
    first, second = pairs[:, pair[order[nearest]]]
    owner = distances[:, at].argmin(axis=0)
    free = (owner == first) | (owner == second) | (distances[owner, at] > _SURE)
    at, first, second = at[free], first[free], second[free]
    origin = picks.colors[:, first]
    along = located(nodes[:, at] - origin, picks.colors[:, second] - origin)[0]
    texels[at] = packed(first, second, 1 - along, along)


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
