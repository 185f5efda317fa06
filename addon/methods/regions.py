"""Paint Regions: changes a finished texture's paints, and keeps their shades and soft edges."""

import colorsys
from collections.abc import Callable, Sequence
from functools import reduce
from operator import add

from .. import limits
from ..arrays import Array
from ..color.colors import Color, Palette, to_encoded, to_hexes
from ..color.histogram import Textures
from ..color.spaces import from_srgb, largest, to_srgb
from ..errors import ColorwayError
from ..formula.graph import Value
from ..formula.ops import clamp, length, maximum, minimum, mix, shared, spread
from ..paints.finding import Paints, analyze, analyze_around
from ..paints.repaint import repaint
from ..paints.unmix import Unmixing, UnmixingInputs, paint_shares
from ..stack.method import Method, Pixel
from ..stack.params import ColorList, Swaps, Values

_STEPS = 255 * 256


class RegionsInputs(UnmixingInputs):
    swaps: list[Value]
    paints: list[Value]


@shared
def add_share(blend: Value, share: Value, encoded: Value) -> Value:
    """Adds a share of a paint to a blend of sRGB values, which is how paint programs blend."""
    return blend + share * encoded


@shared
def add_swatch(blend: Value, share: Value, swatch: Value) -> Value:
    """Adds a share of a swatch's color to a blend of sRGB values."""
    zero = minimum(blend, 0.0)  # Waiting for it keeps Cycles from filling its stack with swatches.
    return add_share(blend, share, to_srgb(maximum(swatch, zero)))


@shared
def change_paint(color: Value, old_blend: Value, new_blend: Value) -> Value:
    """Repaints a color. Where the two blends are alike, it stays exactly as it is."""
    changed = clamp(length(new_blend - old_blend) * 2000 - 0.1)
    peak = maximum(largest(color), 1.0)  # A color past white is repainted as a dimmer one.
    result = repaint(color / peak, from_srgb(old_blend), from_srgb(new_blend)) * peak
    return mix(color, result, changed)


def regions(pixel: Pixel, p: RegionsInputs) -> Pixel:
    if not p.swaps:
        return pixel
    shares = paint_shares(pixel.color, p)
    count = len(p.swaps)
    staying = spread(0.0)
    for share, anchor in zip(shares[count:], p.paints[count:], strict=True):
        staying = add_share(staying, share, anchor)
    old = new = staying
    for share, pick, swatch in zip(shares, p.paints, p.swaps, strict=False):
        old, new = add_share(old, share, pick), add_swatch(new, share, swatch)
    total = reduce(add, shares)
    return pixel.painted(change_paint(pixel.color, old / total, new / total))


def guide_color(swatch: int) -> tuple[float, float, float]:
    """Steps of the golden angle keep any number of hues apart."""
    return colorsys.hsv_to_rgb(swatch * 0.381966 % 1, 1.0, 1.0)


def guide(pixel: Pixel, p: RegionsInputs) -> Value:
    if not p.swaps:
        return spread(0.0)
    shares = paint_shares(pixel.color, p)
    total = reduce(add, shares)
    return reduce(add, (shares[k] * guide_color(k) for k in range(len(p.swaps)))) / total


def _picks(values: Values) -> Palette:
    return tuple(old for old, _ in values["swaps"])


def _names(colors: Sequence[Color]) -> list[str]:
    """Colors count as the same if their bytes are, since files and sockets round them."""
    return [name[:7] for name in to_hexes(colors)]


def _rgb(colors: Sequence[Color]) -> Array:
    """Rounded to a 256th of a byte, so that colorways share constants however each is stored."""
    return from_srgb.on((to_encoded(colors)[:, :3] * _STEPS).round() / _STEPS)


def _paints(values: Values) -> Palette:
    return (*_picks(values), *(values["anchors"] or ()))


def unmixing(values: Values) -> Unmixing:
    """For a layer's paints: its swaps, then its anchors."""
    names = _names(_paints(values))
    shades = [
        (_rgb([shade])[0], names.index(owner))
        for shade, owner in zip(values["shades"], _names(values["shade_of"]), strict=True)
        if owner in names
    ]
    return Unmixing.of(_rgb(_paints(values)), shades)


def prepare(values: Values) -> Values:
    if not values["swaps"]:
        return {}
    paints = to_encoded(_rgb(_paints(values)))[:, :3].clip(0)
    return {**unmixing(values)._asdict(), "paints": paints}


def _findings(paints: Paints) -> Values:
    return {"anchors": paints.anchors, "shades": paints.shades, "shade_of": paints.shade_of}


def find_colors(textures: Textures, count: int | None = None) -> Values:
    """The values of a layer with an unchanged swap for each paint."""
    paints = analyze(textures, count)
    return {"swaps": tuple((paint, paint) for paint in paints.swatches), **_findings(paints)}


def refitted(textures: Textures, values: Values) -> Values:
    """Anchors and shades to go with the swaps as they are now, after one was added or repicked."""
    return _findings(analyze_around(textures, _picks(values)))


def merged(values: Values, swap: int, into: int) -> Values:
    """The values without one swap, whose paint and shades then follow another."""
    picks = _picks(values)
    gone, heir = _names([picks[swap]])[0], picks[into]
    owners = zip(values["shade_of"], _names(values["shade_of"]), strict=True)
    return {
        "swaps": tuple(each for k, each in enumerate(values["swaps"]) if k != swap),
        "shades": (*values["shades"], picks[swap]),
        "shade_of": (*(heir if name == gone else owner for owner, name in owners), heir),
    }


def complete(values: Values, textures: Callable[[], Textures]) -> Values:
    if values["anchors"] is not None or not values["swaps"]:
        return {}
    return refitted(textures(), values)


def check(values: Values) -> None:
    if len(values["shades"]) != len(values["shade_of"]):
        raise ColorwayError(
            f"'shades' has {len(values['shades'])} colors and 'shade_of' has "
            f"{len(values['shade_of'])}; they must pair up"
        )


def check_nodes(values: Values) -> None:
    swaps = len(values["swaps"])
    colors = swaps + len(values["anchors"] or ()) + len(values["shades"])
    if swaps > limits.SWATCHES or colors > limits.NODE_PAINTS:
        raise ColorwayError(
            f"Paint Regions has {swaps} swaps and {colors} colors in all; a material holds "
            f"{limits.SWATCHES} and {limits.NODE_PAINTS}"
        )


def _hidden(name: str, tip: str) -> ColorList:
    return ColorList(name, tip, (), fewest=0, shown=lambda values: False)


METHOD = Method(
    "regions",
    "Paint Regions",
    "Change the paints of a finished texture, and keep their shading and soft edges",
    (
        Swaps("swaps", "Each paint, and the color that it becomes", required=True),
        ColorList("anchors", "Paints that stay as they are", fewest=0),
        _hidden("shades", "Further colors that belong to a paint"),
        _hidden("shade_of", "The paint that each of the shades belongs to"),
    ),
    regions,
    prepare=prepare,
    start=find_colors,
    complete=complete,
    check=check,
    check_nodes=check_nodes,
    guide=guide,
)
