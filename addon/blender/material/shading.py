"""What a material does to its color and alpha besides the stack, as further layers.

Multiplying by a color or by a map, such as ambient occlusion, is by far the commonest. As layers,
those reach previews, files and game shaders with no need for Cycles.
"""

from dataclasses import replace
from typing import Protocol

from ...color.spaces import LUMINANCE
from ...formula.graph import Value
from ...formula.ops import Sampler, dot
from ...methods.registry import METHODS
from ...stack.method import Layer, Method, Pixel
from ...stack.params import Map, Number, Toggle
from ..data import images
from .dependence import ImageUse, image_at
from .placement import Placement
from .sources import Flat, Texture, product
from .stack import Stack
from .tracing import End, resolve


class _ShadeInputs(Protocol):
    map: Sampler
    raw: bool


def _shade(pixel: Pixel, p: _ShadeInputs) -> Pixel:
    return pixel.painted(pixel.color * (p.map.raw if p.raw else p.map.color)(pixel.uv).color)


_SHADE = Method("shade", "Shade", "", (Map("map", ""), Toggle("raw", "")), _shade)


class _OpacityInputs(Protocol):
    map: Sampler | None
    in_alpha: bool
    raw: bool
    amount: Value


def _alpha(pixel: Pixel, p: _OpacityInputs) -> Pixel:
    if p.map is None:
        return replace(pixel, alpha=p.amount)
    texel = (p.map.raw if p.raw or p.in_alpha else p.map.color)(pixel.uv)
    return replace(pixel, alpha=texel.alpha if p.in_alpha else dot(texel.color, LUMINANCE))


_OPACITY = Method(
    "opacity",
    "Opacity",
    "",
    (Map("map", ""), Toggle("in_alpha", ""), Toggle("raw", ""), Number("amount", "", 1.0)),
    _alpha,
    sets_alpha=lambda values: True,
)


def opacity_layer(found: tuple[ImageUse, bool] | float) -> Layer:
    """One that sets the alpha to a number, or to an image's alpha or gray."""
    if isinstance(found, float):
        return _OPACITY.layer({"amount": found})
    image, in_alpha = found[0].image, found[1]
    values = {"map": images.BlenderPicture(image), "raw": image.colorspace_settings.is_data}
    return _OPACITY.layer({**values, "in_alpha": in_alpha})


def shading_layers(stack: Stack) -> list[Layer] | None:
    """None where the nodes after the stack do more than multiply."""
    outlets = stack.outlets
    factor, others = product(stack.main.color.input, outlets)
    maps = [_map_layer(stack, each) for each in others if each.socket not in outlets]
    if len(maps) != len(others) - 1 or None in maps:
        return None
    tint = [METHODS["tint"].layer({"color": (*factor, 1.0)})] if factor != (1, 1, 1) else []
    return [*tint, *filter(None, maps)]


def _map_layer(stack: Stack, end: End) -> Layer | None:
    """For an image that lies on the model just as the stack's own does."""
    output = resolve(end, "RGBA")
    use, source = image_at(output), stack.source
    if (
        use is None
        or output.socket.name != "Color"
        or use.image.source not in ("FILE", "GENERATED")
    ):
        return None
    if isinstance(source, Texture):
        lies_alike = (
            use.placement == source.placement and use.node.extension == source.node.extension
        )
        # A bake has the source's texels, and would lose the detail of a finer map.
        lies_alike &= use.image.size[0] <= source.image.size[0]
    else:
        lies_alike = isinstance(source, Flat) and use.placement == Placement()
    is_data = use.image.colorspace_settings.is_data
    is_readable = is_data or use.image.is_float or images.is_srgb(use.image)
    if not (lies_alike and is_readable and use.node.projection == "FLAT" and use.image.size[0]):
        return None
    return _SHADE.layer({"map": images.BlenderPicture(use.image), "raw": is_data})
