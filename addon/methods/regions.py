"""Paint Regions: changes a finished texture's paints and parts, and keeps their shading.

Where each swatch acts is worked out beforehand (see `stack/swatch_maps.py`), so the formula is a
few lookups and one repaint. Without maps, paints act by color alone, through a table.
"""

import colorsys
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import limits
from ..color.color_names import color_name
from ..color.histogram import Textures
from ..color.spaces import largest, to_srgb
from ..errors import ColorwayError
from ..formula.graph import VECTOR, Value, lift, record, variable
from ..formula.numpy_backend import Data, run
from ..formula.ops import (
    Sampler,
    Table,
    clamp,
    dot,
    maximum,
    minimum,
    mix,
    rounded,
    select,
    shared,
    spread,
)
from ..paints.finding import find_paints
from ..paints.likeness import Bytes, Floats
from ..paints.repainting import CONTRAST, PickChange, repainted
from ..paints.share_table import PickShare, looked_up, share_table
from ..parts.names import numbered
from ..stack.finish_inputs import ChosenFinish
from ..stack.method import Method, Pixel
from ..stack.params import ColorList, Map, Number, Swaps, Text, Toggle, Values
from ..stack.refinishing import FinishChange, refinished
from ..stack.swatch_inputs import SwatchInputs
from ..stack.swatch_maps import SoughtColor, placed_on_image, sought_colors
from ..stack.swatches import SAME_COLOR, Swatch, Swatches, same_color
from ..stack.tints import TINTS_FOLLOW, TintLeaders, leaders_in, tint_like
from ..stack.typical_finishes import typical_table

# The rows of `olds` and `guides`. One goes by a map's numbers, and the other by the table's.
_BY_POSITION, _BY_SOUGHT = 0.0, 1.0
_RANKS = 128  # Alpha in `olds` is a paint's rank among the paints, from 1, divided by this.

TwoShares = tuple[PickShare, PickShare]


class RegionsInputs:
    swaps: SwatchInputs
    shares: Sampler | None
    paint_shares: Sampler | None
    original: Sampler | None
    face: Value
    by_face: bool
    olds: Table
    guides: Table
    by_color: Table | None
    typicals: Table | None
    mapped: tuple[bool, ...]
    leaders: TintLeaders | None


class _Choice(NamedTuple):
    """One of a texel's two swatches, with linear colors."""

    old: Value
    new: Value
    contrast: Value
    share: Value


def _from_map(shares: Sampler, uv: Value) -> TwoShares:
    texel = shares.raw(uv, closest=True)
    numbers = rounded(texel.color * 255)
    return PickShare(numbers.x, texel.color.z), PickShare(numbers.y, texel.alpha)


def _paint_shares(pixel: Pixel, p: RegionsInputs) -> tuple[TwoShares, float]:
    """What the paints alone take of a texel, and the row in which their numbers count."""
    nothing = PickShare(lift(0.0), lift(0.0))
    if p.leaders and p.leaders.is_whole and p.leaders.paint is not None:
        return (PickShare(lift(p.leaders.paint), lift(1.0)), nothing), _BY_POSITION
    if p.by_color:
        return looked_up(p.by_color, pixel.color), _BY_SOUGHT
    shares = p.paint_shares or p.shares
    return _from_map(shares, pixel.uv) if shares else (nothing, nothing), _BY_POSITION


def _part_shares(pixel: Pixel, p: RegionsInputs) -> list[PickShare]:
    """What the parts, and the paints beside them, take of a texel. Empty without parts."""
    if not p.swaps.has_parts:
        return []
    found = list(_from_map(p.shares, pixel.uv)) if p.shares else []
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


def _paint(found: PickShare, row: float, p: RegionsInputs) -> _Choice:
    old, rank = p.olds.at(found.number, row)
    new, contrast, _ = p.swaps.paint(rank * _RANKS - 1)
    return _Choice(old, new, contrast, found.share * (rank > 0.0))


@shared
def has_own_color(old: Value, new: Value, own: Value) -> Value:
    """1 if a part does not follow its paint."""
    return maximum(own > 0.5, dot(new - old, new - old) > SAME_COLOR**2)


def _part(found: PickShare, p: RegionsInputs) -> tuple[_Choice, Value]:
    """The swatch, and 1 if it is a part that has a share here and a color of its own."""
    old, rank = p.olds.at(found.number, _BY_POSITION)
    new, contrast, own = p.swaps.at(found.number)
    acts = has_own_color(old, new, own) * (rank < 0.5 / _RANKS) * (found.share > 0.0)
    return _Choice(old, new, contrast, found.share), acts


def _choices(pixel: Pixel, p: RegionsInputs) -> list[_Choice]:
    shares, row = _paint_shares(pixel, p)
    paints = [_paint(each, row, p) for each in shares]
    parts = [_part(each, p) for each in _part_shares(pixel, p)]
    if not parts:
        return paints
    acts = maximum(*(each for _, each in parts))
    over = [choice for choice, _ in parts] + [paints[1]._replace(share=lift(0.0))]
    return [
        _Choice(*(a if a is b else select(acts, b, a) for a, b in zip(under, top, strict=True)))
        for under, top in zip(paints, over, strict=False)
    ]


@shared
def swatch_values(color: Value, old: Value) -> Value:
    """A swatch's color as sRGB values. A paint past white is repainted as a dimmer one."""
    return to_srgb(maximum(color, 0.0) / maximum(largest(old), 1.0))


@shared
def is_changed(old: Value, new: Value, contrast: Value) -> Value:
    """1 if a swatch does anything."""
    return dot(new - old, new - old) + abs(contrast - CONTRAST) > SAME_COLOR**2


def _change(
    finish: ChosenFinish, weight: Value, rank: Value, part: Value, p: RegionsInputs
) -> FinishChange:
    """`rank` is the paint's and `part` a position, both from 1, as `typical_table` has them."""
    typical = p.typicals.at(rank, part) if p.typicals else (lift(0.0), lift(0.0))
    return FinishChange(weight, finish.values, *typical)


def _finish_changes(pixel: Pixel, p: RegionsInputs) -> list[FinishChange]:
    """As for the color: the paints' shares count, except where a part acts. Channel by channel."""
    entries, acts, inside = [], [], lift(0.0)
    for found in _part_shares(pixel, p):
        rank = rounded(p.olds.at(found.number, _BY_POSITION).alpha * _RANKS)
        finish, is_part = p.swaps.finish_at(found.number), (rank < 0.5) * (found.share > 0.0)
        acts.append(maximum(finish.amounts * is_part, _part(found, p)[1]))
        position = (found.number + 1) * is_part
        inside = select(is_part * (found.share > 0.5), position, inside)
        entries.append((finish, found.share, rank, position))
    over = maximum(*acts) if acts else lift(0.0)
    changes = [
        _change(finish, minimum(finish.amounts, over) * share, rank, position, p)
        for finish, share, rank, position in entries
    ]
    shares, row = _paint_shares(pixel, p)
    for found in shares:
        rank = rounded(p.olds.at(found.number, row).alpha * _RANKS)
        if own := p.swaps.paint_finish(rank - 1):
            weight = own.amounts * (found.share * (rank > 0.5))
            changes.append(_change(own, weight * (1 - over) if acts else weight, rank, inside, p))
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
    def led_by(choice: _Choice) -> Value:
        return tint_like(tint, *(swatch_values(color, choice.old) for color in choice[:2]))

    result, whole = tint, lift(1.0)
    if leaders.paint is not None:
        result = led_by(_paint(PickShare(lift(leaders.paint), whole), _BY_POSITION, p))
    if leaders.part is not None:
        choice, acts = _part(PickShare(lift(leaders.part), whole), p)
        result = select(acts, led_by(choice), result)
    return result


def regions(pixel: Pixel, p: RegionsInputs) -> Pixel:
    if not p.swaps:
        return pixel
    if pixel.is_tint and p.leaders:
        return pixel.painted(_tinted(pixel.color, p.leaders, p))
    source = pixel.painted(p.original.color(pixel.uv).color) if p.original else pixel
    pixel, choices = _finished(pixel, source, p), _choices(source, p)
    first, second = (
        PickChange(swatch_values(old, old), swatch_values(new, old), contrast, share)
        for old, new, contrast, share in choices
    )
    result = repainted(source.color, first, second)
    if not p.original:
        return pixel.painted(result)
    # What the layers above did stays, except where this one paints.
    one, other = (choice.share * is_changed(*choice[:3]) for choice in choices)
    beside = maximum(pixel.color + (result - source.color), 0.0)
    return pixel.painted(mix(beside, result, one + other))


def guide_color(swatch: int) -> tuple[float, float, float]:
    """Steps of the golden angle keep any number of hues apart."""
    return colorsys.hsv_to_rgb(swatch * 0.381966 % 1, 1.0, 1.0)


def guide(pixel: Pixel, p: RegionsInputs) -> Value:
    if not p.swaps:
        return spread(0.0)

    def colored(shares: Sequence[PickShare], row: float) -> Value:
        return sum((p.guides.at(k.number, row).color * k.share for k in shares), spread(0.0))

    paints, parts = colored(*_paint_shares(pixel, p)), _part_shares(pixel, p)
    if not parts:
        return paints
    return select(maximum(*(k.share for k in parts)) > 0.0, colored(parts, _BY_POSITION), paints)


@lru_cache(maxsize=16)
def _by_color(sought: tuple[SoughtColor, ...], blended: bool) -> Floats:
    table = share_table([k.color for k in sought], [k.softness for k in sought], blended)
    return np.divide(table, 255, dtype=np.float32)


def shares_by_color(values: Values, colors: Floats) -> Bytes:
    """The share map texels that linear colors (n, 4) come to where a layer has no map."""
    if not (sought := sought_colors(values)):
        return np.zeros(colors.shape, np.uint8)
    found = looked_up(Table("table", lift(0.0), lift(0.0)), variable("color", VECTOR))
    graph = record({str(k): value for k, value in enumerate((*found[0], *found[1]))})
    data = Data({"color": colors[:, :3].T}, {"table": _by_color(sought, values["blended"])})
    planes = np.array(np.broadcast_arrays(*run(graph, data).values()))
    numbers = planes[::2].round().astype(np.intp).clip(0, len(sought) - 1)
    positions = np.array([-1 if k.position is None else k.position for k in sought])[numbers]
    return np.vstack([positions.clip(0), planes[1::2] * (positions >= 0) * 255]).T.astype(np.uint8)


def prepare(values: Values) -> Values:
    swaps: Swatches = values["swaps"]
    if not swaps:
        return {}
    sought = sought_colors(values)
    ranks = np.cumsum([not swatch.is_part for swatch in swaps]) / _RANKS
    olds, guides = np.zeros((2, 2, max(len(swaps), len(sought)), 4), np.float32)
    for row, positions in enumerate((range(len(swaps)), [each.position for each in sought])):
        for column, k in enumerate(positions):
            if k is not None:
                olds[row, column] = (*swaps[k].pick[:3], 0 if swaps[k].is_part else ranks[k])
                guides[row, column] = (*guide_color(k), 1)
    needs_table = sought and not values["shares"]
    mapped, typicals = typical_table(swaps, values["typical"]) if values["typical"] else ((), None)
    return {
        "leaders": leaders_in(swaps, values[TINTS_FOLLOW]) if values[TINTS_FOLLOW] else None,
        "mapped": mapped,
        "typicals": typicals,
        "olds": olds,
        "guides": guides,
        "by_color": _by_color(sought, values["blended"]) if needs_table else None,
        "by_face": bool(values["face_attribute"]),
    }


def find_colors(textures: Textures, count: int | None = None) -> Values:
    """The values of a layer with an unchanged, named swatch for each paint."""
    paints = find_paints(textures, count)
    swaps = map(Swatch, range(len(paints)), paints, numbered([color_name(k) for k in paints]))
    return {"swaps": tuple(swaps), "anchors": None, "shades": (), "shade_of": ()}


def merged(values: Values, swap: int, into: int) -> Values:
    """The values without one paint, whose colors and parts then follow another."""
    swaps: Swatches = values["swaps"]
    gone, heir = swaps[swap], swaps[into]
    kept = (k for k in swaps if k is not gone)
    owners = (heir.pick if same_color(k, gone.pick) else k for k in values["shade_of"])
    return {
        "swaps": tuple(replace(k, paint=heir.id) if k.paint == gone.id else k for k in kept),
        "shades": (*values["shades"], gone.pick),
        "shade_of": (*owners, heir.pick),
    }


def check(values: Values) -> None:
    if len(values["shades"]) != len(values["shade_of"]):
        raise ColorwayError(
            f"'shades' has {len(values['shades'])} colors and 'shade_of' has "
            f"{len(values['shade_of'])}; they must pair up"
        )


def check_nodes(values: Values) -> None:
    if (count := len(values["swaps"])) > limits.SWATCHES:
        raise ColorwayError(f"Paint Regions has {count} swaps; a material holds {limits.SWATCHES}")


def feeds(values: Values) -> dict[str, tuple[str, str]]:
    return {"face": ("face", values["face_attribute"])} if values["face_attribute"] else {}


def _never(values: Values) -> bool:
    return False


def _colors(name: str, tip: str, default: tuple[()] | None = ()) -> ColorList:
    return ColorList(name, tip, default, fewest=0, scope="layer", shown=_never)


def _map(name: str, tip: str) -> Map:
    return Map(name, tip, scope="material", derived=True, shown=_never)


def _text(name: str, tip: str) -> Text:
    return Text(name, tip, scope="material", derived=True, shown=_never)


METHOD = Method(
    "regions",
    "Paint Regions",
    "Change the paints and parts of a finished texture, and keep their shading and soft edges",
    (
        Swaps("swaps", "Each paint or part, and the color that it becomes", required=True),
        _colors("anchors", "Paints that stay as they are", None),
        _colors("shades", "Further colors that belong to a paint"),
        _colors("shade_of", "The paint that each of the shades belongs to"),
        _map("shares", "Which swatches each texel belongs to"),
        _map("paint_shares", "Which paints each texel belongs to, whatever part it is in"),
        _map("original", "The texture before the layers above changed it"),
        Toggle(
            "blended",
            "Whether the colors run into each other, as vertex colors do",
            scope="material",
            derived=True,
            shown=_never,
        ),
        Number(
            "face",
            "The part that the whole face is, from 1. At 0 the texture decides, and -1 is no part",
            low=-1,
            high=limits.SWAPS,
            whole=True,
            scope="material",
            derived=True,
            shown=_never,
        ),
        _text("face_attribute", "The face attribute that says which part a face is"),
        _text("typical", "The material's own finish where each swatch is"),
        _text(TINTS_FOLLOW, "The swatches that the material's sheen and specular tints follow"),
    ),
    regions,
    prepare=prepare,
    start=find_colors,
    place=placed_on_image,
    check=check,
    check_nodes=check_nodes,
    feeds=feeds,
    guide=guide,
)
