"""Paint Regions: changes a finished texture's paints, and keeps their shades and soft edges."""

import colorsys
from collections.abc import Callable
from functools import reduce
from itertools import combinations
from operator import add
from typing import Any

import numpy as np

from ..color.histogram import Textures
from ..color.paints import find_paints, other_paints
from ..color.spaces import from_oklab, from_srgb, largest, stored, to_oklab, to_srgb
from ..formula.graph import Value
from ..formula.ops import (
    clamp,
    dot,
    length,
    maximum,
    minimum,
    mix,
    power,
    select,
    shared,
    spread,
    vector,
)
from .method import Method, Pixel
from .params import Swaps, Swatches, Values

K, WL, BC, BL, P = 0.25, 0.35, 0.03, 0.4, 4.0


@shared
def paint_place(encoded: Value) -> Value:
    level = dot(encoded, 1 / 3)
    a, b = dot(encoded, (0.816, -0.408, -0.408)), dot(encoded, (0, 0.707, -0.707))
    return vector(level * WL, a / (level + K), b / (level + K))


@shared
def unmix(place: Value, first: Value, second: Value, fit: Value) -> Value:
    offset = place - first
    along = dot(offset, second - first) - fit.y
    t = clamp(along / fit.x)
    miss = offset - (second - first) * t
    cost = dot(miss, miss) + 2 * fit.y * t * (1 - t) + 1e-8
    return vector(1 - t, t, 0.0) * power(cost * 10, -P)


@shared
def shifted(color: Value, old: Value, new: Value) -> Value:
    c, s, t = to_oklab(color), to_oklab(old), to_oklab(new)
    up = c.x > s.x
    room, new_room = (maximum(select(up, 1 - v.x, v.x), 1e-3) for v in (s, t))
    slope = minimum(power((t.x + 0.1) / (s.x + 0.1), 0.7), 1.0)
    reach = minimum(new_room, room * 1.5)
    u = clamp(abs(c.x - s.x) / room)
    r = slope * room / reach
    step = reach * r * u / (1 - u + r * u)
    flat = (0.0, 1.0, 1.0)
    rest = (c - s * (1 - u)) * flat
    a, b = s * flat, t * flat
    norm = maximum(dot(a, a), length(a) * length(b)) + 1e-4
    cos, sin = (dot(a, b) + 1e-4) / norm, (s.y * t.z - s.z * t.y) / norm
    tint = b * (1 - step / new_room) + rest * cos + vector(0.0, -rest.z, rest.y) * sin
    return maximum(from_oklab(tint + vector(t.x + step * (2 * up - 1), 0.0, 0.0)), 0.0)


@shared
def add_change(total: Value, weight: Value, old: Value, new: Value) -> Value:
    return total + weight * (to_srgb(maximum(new, 0.0)) - old)


def _weights(color: Value, p: Any) -> list[Value]:
    place = paint_place(stored(color))
    parts: list[list[Value]] = [[] for _ in p.places]
    for (i, j), fit in zip(p.pairs, p.fits, strict=True):
        shares = unmix(place, p.places[i], p.places[j], fit)
        parts[i].append(shares.x)
        parts[j].append(shares.y)
    return [reduce(add, each) * scale.x for each, scale in zip(parts, p.scales, strict=True)]


def _formula(pixel: Pixel, p: Any) -> Pixel:
    if not p.swaps:
        return pixel
    peak = maximum(largest(pixel.color), 1.0)
    color = pixel.color / peak
    weights = _weights(color, p)
    total = reduce(add, weights)
    old = reduce(add, (w * key for w, key in zip(weights, p.keys, strict=True))) / total
    change = spread(0.0)
    for weight, key, new in zip(weights, p.keys, p.swaps, strict=False):
        change = add_change(change, weight, key, new)
    change = change / total
    result = shifted(color, from_srgb(old), from_srgb(old + change)) * peak
    return pixel.painted(mix(pixel.color, result, clamp(length(change) * 2000 - 0.1)))


def _guide(pixel: Pixel, p: Any) -> Value:
    if not p.swaps:
        return spread(0.0)
    weights = _weights(pixel.color, p)
    hues = [colorsys.hsv_to_rgb(k * 0.381966 % 1, 0.95, 1) for k in range(len(p.swaps))]
    parts = (weight * hue for weight, hue in zip(weights, hues, strict=False))
    return reduce(add, parts) / reduce(add, weights)


def _prepare(values: Values) -> Values:
    colors = [*(old for old, _ in values["swaps"]), *(values["anchors"] or ())]
    if not colors:
        return {}
    keys = stored.on(np.array(colors)[:, :3])
    places = paint_place.on(keys)
    pairs = tuple(combinations(range(len(keys)), 2)) or ((0, 0),)
    gaps = np.array([places[j] - places[i] for i, j in pairs]) ** 2
    penalty = gaps @ (BL, BC, BC)
    fits = np.column_stack([gaps.sum(axis=1) - penalty + 1e-12, penalty / 2, penalty * 0])
    scales = np.repeat(1 / (keys.mean(axis=1, keepdims=True) + K), 3, axis=1)
    return {"keys": keys, "places": places, "pairs": pairs, "fits": fits, "scales": scales}


def _start(textures: Textures) -> Values:
    return {"swaps": tuple((paint, paint) for paint in find_paints(textures)), "anchors": ()}


def _complete(values: Values, textures: Callable[[], Textures]) -> Values:
    if values["anchors"] is not None:
        return {}
    return {"anchors": other_paints(textures(), tuple(old for old, _ in values["swaps"]))}


METHOD = Method(
    "regions",
    "Paint Regions",
    "Change the paints of a finished texture, and keep their shading and soft edges",
    (
        Swaps("swaps", "Each paint, and the color that it becomes", required=True),
        Swatches("anchors", "Paints that stay as they are", fewest=0),
    ),
    _formula,
    prepare=_prepare,
    start=_start,
    complete=_complete,
    guide=_guide,
)
