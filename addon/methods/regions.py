"""Paint Regions: changes a finished texture's paints and parts, and keeps their shading.

Where each swatch acts is worked out beforehand (see `stack/swatch_maps.py`), so the formula, in
`stack/swatch_formula.py`, is a few lookups and one repaint. Without maps, paints act by color
alone, through a table.
"""

import colorsys
from dataclasses import replace
from functools import lru_cache

import numpy as np

from .. import limits
from ..color.color_names import color_name
from ..color.histogram import Textures
from ..errors import ColorwayError
from ..formula.graph import VECTOR, lift, record, variable
from ..formula.numpy_backend import Data, run
from ..formula.ops import Table
from ..paints.finding import paints_among
from ..paints.likeness import Bytes, Floats
from ..paints.share_table import looked_up, share_table
from ..paints.tones import find_tones
from ..parts.names import numbered
from ..stack.method import Method
from ..stack.params import ColorList, Map, Number, Swaps, Text, Toggle, Values
from ..stack.swatch_formula import guide, pick_table, regions
from ..stack.swatch_maps import SoughtColor, placed_on_image, sought_colors
from ..stack.swatches import Swatch, Swatches, same_color
from ..stack.tints import TINTS_FOLLOW, leaders_in
from ..stack.typical_finishes import typical_table


def guide_color(swatch: int) -> tuple[float, float, float]:
    """Steps of the golden angle keep any number of hues apart."""
    return colorsys.hsv_to_rgb(swatch * 0.381966 % 1, 1.0, 1.0)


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
    needs_table = sought and not values["shares"]
    mapped, typicals = typical_table(swaps, values["typical"]) if values["typical"] else ((), None)
    return {
        "leaders": leaders_in(swaps, values[TINTS_FOLLOW]) if values[TINTS_FOLLOW] else None,
        "mapped": mapped,
        "typicals": typicals,
        "picks": pick_table(swaps, sought),
        "is_past_white": any(max(swatch.pick[:3]) > 1 for swatch in swaps),
        "guides": np.array([[(*guide_color(k), 1) for k in range(len(swaps))]], np.float32),
        "by_color": _by_color(sought, values["blended"]) if needs_table else None,
        "by_face": bool(values["face_attribute"]),
    }


def find_colors(textures: Textures, count: int | None = None) -> Values:
    """The values of a layer with an unchanged, named swatch for each paint."""
    paints, shades, owners = paints_among(find_tones(textures), count)
    swaps = map(Swatch, range(len(paints)), paints, numbered([color_name(k) for k in paints]))
    return {"swaps": tuple(swaps), "anchors": None, "shades": shades, "shade_of": owners}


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
