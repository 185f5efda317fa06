"""The formula of Paint Regions: which swatches act on a texel, and what they make of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..color.spaces import to_srgb
from ..formula.graph import Value, lift
from ..formula.ops import (
    Sampler,
    Table,
    clamp,
    maximum,
    minimum,
    mix,
    rounded,
    select,
    shared,
    spread,
)
from ..paints.likeness import Floats
from ..paints.repainting import PickChange, repainted
from ..paints.share_table import PickShare, looked_up
from .finish_inputs import ChosenFinish
from .method import Pixel
from .refinishing import FinishChange, refinished
from .swatch_inputs import SwatchInputs, is_repainted
from .swatch_maps import SoughtColor
from .swatches import Swatches
from .tints import TintLeaders, tint_like

# The rows of `picks`, whose columns are positions among the swatches, except in the last.
_OLD = 0  # The pick as sRGB values. Alpha is a paint's rank among the paints, from 1.
_DIMMING = 1  # What brings a pick that is past white down to white.
# By a number from the table of shares: the paint's position, and in alpha if it has one.
_SOUGHT = 2

_NO_SHARE = PickShare(lift(0.0), lift(0.0))


class RegionsInputs:
    swaps: SwatchInputs
    shares: Sampler | None
    paint_shares: Sampler | None
    original: Sampler | None
    face: Value
    by_face: bool
    picks: Table
    is_past_white: bool
    guides: Table
    by_color: Table | None
    typicals: Table | None
    mapped: tuple[bool, ...]
    leaders: TintLeaders | None


def _from_map(shares: Sampler, uv: Value) -> list[PickShare]:
    texel = shares.raw(uv, closest=True)
    first, second = (rounded(texel.color.component(k) * 255) for k in (0, 1))
    return [PickShare(first, texel.color.z), PickShare(second, texel.alpha)]


def _paint_shares(pixel: Pixel, p: RegionsInputs) -> list[PickShare]:
    """What the paints alone take of a texel. All numbers from here on are positions."""
    if p.leaders and p.leaders.is_whole and p.leaders.paint is not None:
        return [PickShare(lift(p.leaders.paint), lift(1.0)), _NO_SHARE]
    if p.by_color:
        found = ((p.picks.at(k.number, _SOUGHT), k) for k in looked_up(p.by_color, pixel.color))
        return [PickShare(paint.color.x, k.share * paint.alpha) for paint, k in found]
    shares = p.paint_shares or p.shares
    return _from_map(shares, pixel.uv) if shares else [_NO_SHARE] * 2


def _part_shares(pixel: Pixel, p: RegionsInputs) -> list[PickShare]:
    """What the parts, and the paints beside them, take of a texel. Empty without parts."""
    if not p.swaps.has_parts:
        return []
    found = _from_map(p.shares, pixel.uv) if p.shares else []
    if not p.by_face:
        return found
    is_part, by_map = p.face > 0.5, abs(p.face) < 0.5
    whole = rounded(p.face) - 1
    is_part *= whole < len(p.swaps) - 0.5
    if not found:
        return [PickShare(whole * is_part, is_part)]
    first, second = found
    return [
        PickShare(select(is_part, whole, first.number), first.share * by_map + is_part),
        PickShare(second.number, second.share * by_map),
    ]


def _has_own_color(found: PickShare, p: RegionsInputs) -> Value:
    """1 for a part that has a share here and a color of its own."""
    return p.swaps.at(found.number).own * (found.share > 0.0)


def _acting_shares(pixel: Pixel, p: RegionsInputs) -> list[PickShare]:
    """The paints' shares count, except where a part acts."""
    paints, parts = _paint_shares(pixel, p), _part_shares(pixel, p)
    if not parts:
        return paints
    acts = maximum(*(_has_own_color(each, p) for each in parts))
    return [
        PickShare(*(select(acts, b, a) for a, b in zip(under, over, strict=True)))
        for under, over in zip(paints, [*parts, _NO_SHARE], strict=False)
    ]


@shared
def swatch_values(color: Value) -> Value:
    """A swatch's color as sRGB values."""
    return to_srgb(maximum(color, 0.0))


def _color_change(found: PickShare, p: RegionsInputs) -> PickChange:
    """A paint past white is repainted as a dimmer one."""
    color, contrast, _ = p.swaps.at(found.number)
    if p.is_past_white:
        color *= p.picks.at(found.number, _DIMMING).alpha
    new = swatch_values(color)
    return PickChange(p.picks.at(found.number, _OLD).color, new, contrast, found.share)


def _finish_change(
    finish: ChosenFinish, weight: Value, rank: Value, part: Value, p: RegionsInputs
) -> FinishChange:
    """`rank` is the paint's and `part` a position, both from 1, as `typical_table` has them."""
    typical = p.typicals.at(rank, part) if p.typicals else (lift(0.0), lift(0.0))
    return FinishChange(weight, finish.values, *typical)


def _finish_changes(pixel: Pixel, p: RegionsInputs) -> list[FinishChange]:
    """As for the color: the paints' shares count, except where a part acts. Channel by channel."""
    entries, acts, inside = [], [], lift(0.0)
    for found in _part_shares(pixel, p):
        rank, finish = p.picks.at(found.number, _OLD).alpha, p.swaps.finish_at(found.number)
        assert finish
        is_part = (rank < 0.5) * (found.share > 0.0)
        acts.append(maximum(finish.amounts * is_part, _has_own_color(found, p)))
        position = (found.number + 1) * is_part
        inside = select(is_part * (found.share > 0.5), position, inside)
        entries.append((finish, found.share, rank, position))
    over = maximum(*acts) if acts else lift(0.0)
    changes = [
        _finish_change(finish, minimum(finish.amounts, over) * share, rank, position, p)
        for finish, share, rank, position in entries
    ]
    for found in _paint_shares(pixel, p):
        if own := p.swaps.finish_at(found.number, of_paint=True):
            weight = own.amounts * found.share * (1 - over) if acts else own.amounts * found.share
            changes.append(
                _finish_change(own, weight, p.picks.at(found.number, _OLD).alpha, inside, p)
            )
    return changes


def _finished(pixel: Pixel, source: Pixel, p: RegionsInputs) -> Pixel:
    finish, own = pixel.finish, pixel.own_finish
    changes = _finish_changes(source, p) if p.swaps.finishes else []
    if finish is None or own is None or not changes:
        return pixel
    result = refinished(own, changes, p.mapped)
    if finish is not own:  # What the layers above did stays, except where this one acts.
        weight = sum((change.weight for change in changes), lift(0.0))
        result = mix(clamp(finish + (result - own)), result, weight)
    return replace(pixel, finish=result)


def _tinted(tint: Value, leaders: TintLeaders, p: RegionsInputs) -> Value:
    def led_by(position: int) -> Value:
        return tint_like(tint, *_color_change(PickShare(lift(position), lift(1.0)), p)[:2])

    result = tint if leaders.paint is None else led_by(leaders.paint)
    if leaders.part is not None:
        result = select(p.swaps.at(lift(leaders.part)).own, led_by(leaders.part), result)
    return result


def regions(pixel: Pixel, p: RegionsInputs) -> Pixel:
    if not p.swaps:
        return pixel
    if pixel.is_tint and p.leaders:
        return pixel.painted(_tinted(pixel.color, p.leaders, p))
    source = pixel.painted(p.original.color(pixel.uv).color) if p.original else pixel
    pixel = _finished(pixel, source, p)
    first, second = (_color_change(each, p) for each in _acting_shares(source, p))
    result = repainted(source.color, first, second)
    if p.original:  # What the layers above did stays, except where this one paints.
        one, other = (each.share * is_repainted(*each[:3]) for each in (first, second))
        result = mix(maximum(pixel.color + (result - source.color), 0.0), result, one + other)
    return pixel.painted(select(p.swaps.any_acts, result, pixel.color))


def guide(pixel: Pixel, p: RegionsInputs) -> Value:
    if not p.swaps:
        return spread(0.0)

    def colored(shares: Sequence[PickShare]) -> Value:
        return sum((p.guides.at(k.number).color * k.share for k in shares), spread(0.0))

    paints, parts = colored(_paint_shares(pixel, p)), _part_shares(pixel, p)
    if not parts:
        return paints
    return select(maximum(*(k.share for k in parts)) > 0.0, colored(parts), paints)


def pick_table(swaps: Swatches, sought: Sequence[SoughtColor]) -> Floats:
    colors = np.array([swatch.pick[:3] for swatch in swaps], np.float32).clip(0)
    dimming = 1 / colors.max(axis=1).clip(1)
    is_paint = np.array([not swatch.is_part for swatch in swaps])
    table = np.zeros((3, max(len(swaps), len(sought)), 4), np.float32)
    table[_OLD, : len(swaps), :3] = to_srgb.on(colors * dimming[:, None])
    table[_OLD, : len(swaps), 3] = is_paint.cumsum() * is_paint
    table[_DIMMING, : len(swaps), 3] = dimming
    for number, each in enumerate(sought):
        table[_SOUGHT, number] = each.position or 0, 0, 0, each.position is not None
    return table
