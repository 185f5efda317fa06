"""The first 22 modes are Unity Shader Graph's, oddities included, so that a look carries over."""

from collections.abc import Callable

from ..color.palette_tools import accent
from ..color.spaces import from_hsv, from_srgb, to_hsv, to_srgb
from ..formula.graph import Value
from ..formula.ops import TINY, Sampler, maximum, minimum, mix, select, sqrt, vector
from ..stack.method import Method, Pixel
from ..stack.params import Choice, ColorSocket, Map, Number

Mode = Callable[[Value, Value], Value]
_GRAY = 1e-4  # Saturation. Blender tests for exactly 0, which rounding would upset.


class BlendInputs:
    mode: str
    color: Value
    image: Sampler | None
    opacity: Value
    space: str


def _over(a: Value, b: Value) -> Value:
    return a / maximum(b, TINY)


def _light(dark: Value, b: Value, s: Value) -> Value:
    return select(dark, 2 * b * s, 1 - 2 * (1 - b) * (1 - s))


def _linear_light(b: Value, s: Value) -> Value:
    return select(s < 0.5, maximum(b + 2 * s - 1, 0.0), minimum(b + 2 * s - 1, 1.0))


def _soft_light(b: Value, s: Value) -> Value:
    return select(s < 0.5, 2 * b * s + b * b * (1 - 2 * s), sqrt(b) * (2 * s - 1) + 2 * b * (1 - s))


def _taking(hue: bool = False, saturation: bool = False, value: bool = False) -> Mode:
    """Takes parts of HSV from the blend color, as Blender's Mix node does."""

    def mode(b: Value, s: Value) -> Value:
        base, blend = to_hsv(b), to_hsv(s)
        sides = (blend if taken else base for taken in (hue, saturation, value))
        mixed = from_hsv(vector(*(side.component(k) for k, side in enumerate(sides))))
        return mixed if value else select((blend if hue else base).y < _GRAY, b, mixed)

    return mode


MODES: dict[str, Mode] = {
    "burn": lambda b, s: 1 - _over(1 - s, b),
    "darken": minimum,
    "difference": lambda b, s: abs(s - b),
    "dodge": lambda b, s: _over(b, 1 - s),
    "divide": _over,
    "exclusion": lambda b, s: b + s - 2 * b * s,
    "hard_light": lambda b, s: _light(1 - (s > 0.5), b, s),
    "hard_mix": lambda b, s: 1 - (s + b < 1 - TINY),
    "lighten": maximum,
    "linear_burn": lambda b, s: b + s - 1,
    "linear_dodge": lambda b, s: b + s,
    "linear_light": _linear_light,
    "linear_light_add_sub": lambda b, s: s + 2 * b - 1,
    "multiply": lambda b, s: b * s,
    "negation": lambda b, s: 1 - abs(1 - s - b),
    "overlay": lambda b, s: _light(1 - (b > 0.5), b, s),
    "pin_light": lambda b, s: select(s < 0.5, minimum(2 * b, s), maximum(2 * b - 1, s)),
    "screen": lambda b, s: 1 - (1 - b) * (1 - s),
    "soft_light": _soft_light,
    "subtract": lambda b, s: b - s,
    "vivid_light": lambda b, s: select(b < 0.5, 1 - _over(1 - s, 2 * b), _over(s, 2 * (1 - b))),
    "overwrite": lambda b, s: s,
    "color_burn": lambda b, s: 1 - _over(1 - b, s),
    "hue": _taking(hue=True),
    "saturation": _taking(saturation=True),
    "color": _taking(hue=True, saturation=True),
    "value": _taking(value=True),
}


def blend(pixel: Pixel, p: BlendInputs) -> Pixel:
    top, opacity = p.color, p.opacity
    if p.image is not None:
        top, alpha = p.image.color(pixel.uv)
        opacity = opacity * alpha
    if p.space == "linear":
        return pixel.painted(mix(pixel.color, MODES[p.mode](pixel.color, top), opacity))
    base = to_srgb(pixel.color)
    return pixel.painted(from_srgb(mix(base, MODES[p.mode](base, to_srgb(top)), opacity)))


METHOD = Method(
    "blend",
    "Blend",
    "Lay a color or an image over the texture, in a paint program's blend modes",
    (
        Choice("mode", "How the two colors combine", "multiply", tuple(MODES)),
        ColorSocket(
            "color", "The color on top", title="Blend", shown=lambda values: values["image"] is None
        ),
        Map("image", "An image on top, in place of the color"),
        Number("opacity", "Above 1 exaggerates the effect", 1.0, -100.0, 100.0, (0, 1)),
        Choice(
            "space", "Paint programs blend in sRGB, engines in linear", "linear", ("linear", "srgb")
        ),
    ),
    blend,
    start=lambda textures: {"color": accent(textures), "mode": "overlay", "space": "srgb"},
)
