from .. import limits
from ..color.colors import BLACK
from ..color.histogram import Textures
from ..color.palette_tools import exact_colors, sorted_palette
from ..errors import ColorwayError
from ..formula.graph import Value
from ..formula.ops import Table, length, select
from ..paints.finding import main_colors
from ..stack.lookups import byte_values, key_row, palette_row
from ..stack.method import Method, Pixel
from ..stack.params import ColorList, Number, Values


class PaletteSwapInputs:
    keys: Table
    colors: Table
    tolerance: Value


def _match(pixel: Pixel, p: PaletteSwapInputs) -> tuple[Value, Value]:
    """The nearest `from` color's index, and whether it is near enough."""
    point = byte_values(pixel.color)
    index = p.keys.nearest(point)
    return index, length(point - p.keys.at(index).color) < p.tolerance * 255 + 0.87


def palette_swap(pixel: Pixel, p: PaletteSwapInputs) -> Pixel:
    index, matches = _match(pixel, p)
    color, alpha = p.colors.at(index)
    return pixel.painted(select(matches, color, pixel.color), select(matches, alpha, 1.0))


def prepare(values: Values) -> Values:
    keys = byte_values.on(palette_row(values["from"])[0, :, :3])
    return {"keys": key_row(keys), "colors": palette_row(values["to"])}


def check(values: Values) -> None:
    if len(values["from"]) != len(values["to"]):
        raise ColorwayError(
            f"'from' has {len(values['from'])} colors and 'to' has {len(values['to'])}; "
            "they must pair up"
        )


def mend(values: Values) -> Values:
    old, new = values["from"], values["to"]
    return {**values, "to": (*new, *old[len(new) :])[: len(old)]}


def start(textures: Textures) -> Values:
    if colors := exact_colors(textures, limits.PALETTE_COLORS):
        return {"from": colors, "to": colors}
    colors = sorted_palette(main_colors(textures, 16), "lightness")
    return {"from": colors, "to": colors, "tolerance": 0.05}


METHOD = Method(
    "palette_swap",
    "Palette Swap",
    "Swap each exact color of pixel art for another",
    (
        ColorList("from", "The colors to look for", (BLACK,), required=True, is_key=True),
        ColorList("to", "The color that replaces each", (BLACK,), required=True),
        Number(
            "tolerance",
            "How far a color may differ, as a distance in sRGB values",
            0.0,
            0.0,
            2.0,
            (0, 0.25),
        ),
    ),
    palette_swap,
    prepare=prepare,
    start=start,
    check=check,
    mend=mend,
    reads_codes=True,
    guide=lambda pixel, p: _match(pixel, p)[1],
)
