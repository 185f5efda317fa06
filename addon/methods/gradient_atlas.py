from dataclasses import replace

from ..color.histogram import Textures
from ..color.palette_tools import accent, shades, turned
from ..color.patterns import white_noise
from ..color.ramp import Ramp, ramp_rows
from ..formula.graph import Value
from ..formula.ops import Table, clamp, floor, minimum, mix, rounded, wrap
from ..stack.lookups import INPUT, RESOLUTION, SMOOTH, level, ramp_at, tiled
from ..stack.method import Method, Pixel
from ..stack.params import Choice, Gradients, Number, Text, Values


class AtlasInputs:
    atlas: Table
    index_from: str
    index: Value
    grain: Table
    noise: Value
    noise_scale: Value
    input: str
    smooth: bool


def gradient_atlas(pixel: Pixel, p: AtlasInputs) -> Pixel:
    count = p.atlas.rows
    if p.index_from == "random":  # The scene feeds `index` a number from 0 to 1.
        row = minimum(floor(clamp(p.index) * count), count - 1)
    else:
        row = wrap(rounded(p.index), count)
    position = level(pixel, p.input) + _grain(p.grain, pixel.uv * p.noise_scale) * p.noise
    return pixel.painted(*ramp_at(p.atlas, clamp(position), row, p.smooth))


def _grain(noise: Table, place: Value) -> Value:
    """Smooth noise from −0.5 to 0.5."""
    corner = floor(place)
    share = place - corner
    below, above = (
        mix(tiled(noise, corner + (0, up, 0)), tiled(noise, corner + (1, up, 0)), share.x)
        for up in (0, 1)
    )
    return mix(below, above, share.y) - 0.5


def start(textures: Textures) -> Values:
    color = accent(textures)
    ramps = (replace(shades(turned(color, k / 6)), name=f"Gradient {k}") for k in range(6))
    return {"ramps": tuple(ramps)}


def feeds(values: Values) -> dict[str, tuple[str, str]]:
    kind = values["index_from"]
    return {} if kind == "layer" else {"index": (kind, values["attribute"])}


METHOD = Method(
    "gradient_atlas",
    "Gradient Atlas",
    "Give each object its own ramp, with one material and one texture",
    (
        Gradients("ramps", "The atlas's gradients", (Ramp(),), required=True),
        Choice(
            "index_from",
            "What picks the gradient: this layer, a property of the object or instance, "
            "a face attribute, or chance",
            "layer",
            ("layer", "object", "face", "random"),
            title="Index From",
        ),
        Number(
            "index",
            "Which gradient is used, counting from 0",
            0.0,
            -1e6,
            1e6,
            (0, 127),
            whole=True,
            shown=lambda values: values["index_from"] == "layer",
        ),
        Text(
            "attribute",
            "The name of the property or attribute that holds the index",
            "gradient",
            shown=lambda values: values["index_from"] in ("object", "face"),
        ),
        Number("noise", "How much paper-like grain is added", 0.0),
        Number(
            "noise_scale", "Grains across the texture", 200.0, 0.0, 1e4, (1, 1000), title="Scale"
        ),
        INPUT,
        RESOLUTION,
        SMOOTH,
    ),
    gradient_atlas,
    prepare=lambda v: {"atlas": ramp_rows(v["ramps"], v["resolution"]), "grain": white_noise()},
    start=start,
    feeds=feeds,
    reads_stored=True,
)
