from ..color.spaces import from_hsv, from_srgb, to_hsv, to_srgb
from ..formula.graph import Value
from ..formula.ops import clamp, maximum, vector
from ..stack.method import Method, Pixel
from ..stack.params import Number

CONTRAST = Number(
    "contrast", "Spreads values from middle gray; 1 changes nothing", 1.0, 0.0, 10.0, (0, 2)
)


class AdjustInputs:
    hue: Value
    saturation: Value
    value: Value
    contrast: Value


def with_contrast(encoded: Value, contrast: Value) -> Value:
    return (encoded - 0.5) * contrast + 0.5


def adjust(pixel: Pixel, p: AdjustInputs) -> Pixel:
    hsv = to_hsv(to_srgb(pixel.color))
    rgb = from_hsv(vector(hsv.x + p.hue, clamp(hsv.y * p.saturation), hsv.z * p.value))
    return pixel.painted(from_srgb(maximum(with_contrast(rgb, p.contrast), 0.0)))


METHOD = Method(
    "adjust",
    "Adjust",
    "Shift hue, saturation, value and contrast everywhere",
    (
        Number("hue", "Turns around the color wheel", 0.0, -1000.0, 1000.0, (-0.5, 0.5)),
        Number("saturation", "0 is gray; 1 changes nothing", 1.0, 0.0, 10.0, (0, 2)),
        Number("value", "0 is black; 1 changes nothing", 1.0, 0.0, 10.0, (0, 2)),
        CONTRAST,
    ),
    adjust,
    start=lambda textures: {"hue": 0.15},
)
