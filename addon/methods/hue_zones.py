from dataclasses import replace

from ..color.colors import BLACK, WHITE
from ..color.histogram import Textures
from ..color.palette_tools import accent, shades, turned
from ..color.ramp import Ramp, ramp_rows
from ..color.spaces import from_hsv, from_srgb, largest, smallest, stored, to_hsv
from ..formula.graph import Value, lift
from ..formula.ops import Table, clamp, rounded, select, vector, wrap
from ..stack.lookups import RESOLUTION, SMOOTH, ramp_at
from ..stack.method import Method, Pixel
from ..stack.params import Gradient, Gradients, Number, Values
from .adjust import CONTRAST, with_contrast

ZONES = {
    "Red": (1.0, 0.0, 0.0, 1.0),
    "Yellow": (1.0, 1.0, 0.0, 1.0),
    "Green": (0.0, 1.0, 0.0, 1.0),
    "Cyan": (0.0, 1.0, 1.0, 1.0),
    "Blue": (0.0, 0.0, 1.0, 1.0),
    "Magenta": (1.0, 0.0, 1.0, 1.0),
}
# These give a zone texture back as it is.
_PLAIN = tuple(Ramp.even([BLACK, c, WHITE], space="srgb", name=name) for name, c in ZONES.items())


class HueZonesInputs:
    zones: Table
    grays: Table | None
    gray_threshold: Value
    brightness: Value
    contrast: Value
    smooth: bool


def _zone(v: Value, count: Value) -> Value:
    return wrap(rounded(to_hsv(v).x * count + 1e-4), count)  # The nudge settles exact halves.


def _is_gray(v: Value, threshold: Value) -> Value:
    return largest(v) - smallest(v) < threshold


def hue_zones(pixel: Pixel, p: HueZonesInputs) -> Pixel:
    v = stored(pixel.color)
    lightness = (largest(v) + smallest(v)) / 2
    color, alpha = ramp_at(p.zones, lightness, _zone(v, p.zones.rows), p.smooth)

    def adjusted(encoded: Value) -> Value:
        return clamp(with_contrast(encoded, p.contrast) + p.brightness)

    if p.grays is None:
        gray, gray_alpha = from_srgb(adjusted(v)), lift(1.0)
    else:
        gray, gray_alpha = ramp_at(p.grays, adjusted(lightness), 0.0, p.smooth)
    is_gray = _is_gray(v, p.gray_threshold)
    return pixel.painted(select(is_gray, gray, color), select(is_gray, gray_alpha, alpha))


def guide(pixel: Pixel, p: HueZonesInputs) -> Value:
    v = stored(pixel.color)
    hue = _zone(v, p.zones.rows) / p.zones.rows
    return select(_is_gray(v, p.gray_threshold), 0.2, from_hsv(vector(hue, 1.0, 1.0)))


def prepare(values: Values) -> Values:
    resolution, grays = values["resolution"], values["gray_ramp"]
    return {
        "zones": ramp_rows(values["ramps"], resolution),
        "grays": grays and ramp_rows([grays], resolution),
    }


def start(textures: Textures) -> Values:
    color = accent(textures)
    ramps = (replace(shades(turned(color, k / 6)), name=name) for k, name in enumerate(ZONES))
    return {"ramps": tuple(ramps)}


METHOD = Method(
    "hue_zones",
    "Hue Zones",
    "Give each hue of a zone texture its own ramp",
    (
        Gradients(
            "ramps", "One ramp for each zone, around the color wheel from red", _PLAIN, 2, 32
        ),
        Number(
            "gray_threshold",
            "Colors with less hue than this belong to no zone",
            0.02,
            title="Grays Below",
        ),
        Number("brightness", "Added to the grays", 0.0, -1.0, 1.0),
        CONTRAST,
        Gradient("gray_ramp", "Colors for the grays"),
        RESOLUTION,
        SMOOTH,
    ),
    hue_zones,
    prepare=prepare,
    start=start,
    guide=guide,
    reads_stored=True,
)
