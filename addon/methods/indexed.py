import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..color.colors import BLACK, WHITE
from ..color.histogram import Textures
from ..color.palette_tools import ramp_to_palette, starting_ramp
from ..color.pixels import Pixels
from ..color.spaces import from_hsv, stored
from ..errors import ColorwayError
from ..formula.graph import Value
from ..formula.ops import TINY, Table, clamp, maximum, minimum, mix, rounded, select, vector, wrap
from ..stack.lookups import CHANNELS, level, palette_row
from ..stack.method import Method, Pixel
from ..stack.params import Choice, ColorList, Number, Span, Toggle, Values

_NUDGE = 1e-4  # Settles exact halves.


class IndexedInputs:
    colors: Table
    offset: Value
    shift: str
    first: Value | None
    last: Value | None
    step: Value
    default_step: Value
    wide: bool
    shade: str
    shade_channel: str
    shadow_colors: Table


def default_step(colors: int) -> float:
    return 255 / max(colors - 1, 1)


def step_of(values: Values) -> float:
    """How many red values lie between two indices."""
    return float(values["step"] or _own_step(values))


def _own_step(values: Values) -> float:
    return 1.0 if values["wide"] else default_step(len(values["palette"]))


def _index(pixel: Pixel, p: IndexedInputs) -> Value:
    code = rounded(stored(pixel.color) * 255)
    number = code.x + 256 * code.y if p.wide else code.x
    step = select(p.step > 0, maximum(p.step, TINY), p.default_step)
    return rounded(number / step + _NUDGE)


def read_index(texels: Pixels, values: Values) -> NDArray[np.int32]:
    """The index that each 8-bit texel stands for."""
    codes = texels[..., 0] + 256 * values["wide"] * texels[..., 1].astype(np.int32)
    every = np.arange(1 << 16 if values["wide"] else 1 << 8)
    return np.asarray(np.floor(every / step_of(values) + 0.5 + _NUDGE).astype(np.int32)[codes])


def write_index(texels: Pixels, indices: Array, values: Values) -> Pixels:
    """A copy of 8-bit texels that stands for these indices. Other channels stay."""
    codes = np.floor(indices * step_of(values) + 0.5).astype(np.int32)
    result = texels.copy()
    result[..., 0] = codes & 255 if values["wide"] else codes.clip(0, 255)
    if values["wide"]:
        result[..., 1] = (codes >> 8).clip(0, 255)
    return result


def _shifted(index: Value, p: IndexedInputs) -> Value:
    def into(value: Value, first: Value | float, count: Value) -> Value:
        if p.shift == "loop":
            return first + wrap(value - first, count)
        return clamp(value, first, first + count - 1)

    moved = index + rounded(p.offset)
    if p.first is not None and p.last is not None:
        outside = (index < p.first) + (index > p.last)
        moved = select(outside, index, into(moved, p.first, p.last - p.first + 1))
    return into(moved, 0.0, p.colors.columns)


def indexed(pixel: Pixel, p: IndexedInputs) -> Pixel:
    index, count = _index(pixel, p), p.colors.columns
    shown = minimum(index, count - 1) if p.shift == "none" else _shifted(index, p)
    color, alpha = p.colors.at(shown)
    if p.shift == "none":
        alpha = alpha * (index < count)
    if p.shade == "multiply":
        color = color * level(pixel, p.shade_channel)
    if p.shade == "shadow":
        shadow = p.shadow_colors.at(minimum(shown, p.shadow_colors.columns - 1)).color
        color = mix(color, shadow, level(pixel, p.shade_channel))
    return pixel.painted(color, alpha)


def prepare(values: Values) -> Values:
    first, last = map(float, values["cycle"]) if values["cycle"] else (None, None)
    return {
        "colors": palette_row(values["palette"]),
        "shadow_colors": palette_row(values["shadows"]),
        "default_step": _own_step(values),
        "first": first,
        "last": last,
    }


def check(values: Values) -> None:
    count = len(values["palette"])
    if values["cycle"] and values["cycle"][1] >= count:
        raise ColorwayError(
            f"'cycle' ends at {values['cycle'][1]}, but the last index is {count - 1}"
        )
    if count > 256 and not values["wide"]:
        raise ColorwayError(f"'palette' has {count} colors; more than 256 need 'wide'")


def mend(values: Values) -> Values:
    last = len(values["palette"]) - 1
    return {**values, "cycle": values["cycle"] and tuple(min(k, last) for k in values["cycle"])}


def start(textures: Textures) -> Values:
    return {"palette": ramp_to_palette(starting_ramp(textures), 8)}


def _shading(values: Values) -> bool:
    return bool(values["shade"] != "none")


METHOD = Method(
    "indexed",
    "Indexed Palette",
    "Look up an index texture in a palette; animate the offset to cycle colors",
    (
        ColorList("palette", "The color for each index", (BLACK, WHITE), most=4096, required=True),
        Number(
            "offset", "Added to every index. Keyframe it to cycle", 0.0, -1e6, 1e6, (-32, 32), True
        ),
        Choice("shift", "What happens past the palette's ends", "loop", ("loop", "clamp", "none")),
        Span("cycle", "Shift only this run of indices"),
        Number(
            "step",
            "Red values between indices; 0 spreads the palette over them all",
            0.0,
            0.0,
            255.0,
        ),
        Toggle("wide", "The index is red + 256 × green"),
        Choice("shade", "What a second channel does", "none", ("none", "multiply", "shadow")),
        Choice(
            "shade_channel",
            "The channel that shades",
            "green",
            CHANNELS,
            title="Channel",
            shown=_shading,
        ),
        ColorList(
            "shadows",
            "The shadow color for each index; the last serves all after it",
            (BLACK,),
            shown=lambda values: values["shade"] == "shadow",
        ),
        Toggle("smooth", "Filter after the lookup, for soft edges with no false colors"),
    ),
    indexed,
    prepare=prepare,
    start=start,
    check=check,
    mend=mend,
    sets_alpha=lambda values: values["shift"] == "none",
    reads_codes=True,
    guide=lambda pixel, p: from_hsv(vector(_index(pixel, p) * 0.381966, 0.9, 0.9)),
    reads_stored=True,
)
