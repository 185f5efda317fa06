"""What a method is, and a layer: one use of it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

from ..cache import Recent
from ..color.colors import Color
from ..color.histogram import Textures
from ..color.pixels import Picture, Pixels
from ..formula.graph import Value
from ..formula.ops import floor
from .params import (
    ColorList,
    ColorSocket,
    Gradient,
    Gradients,
    Map,
    Number,
    Param,
    Swaps,
    Toggle,
    Values,
    without_live_parts,
)
from .swatches import as_swatches

T = TypeVar("T")


@dataclass(frozen=True)
class Pixel:
    """What passes from layer to layer."""

    color: Value  # Linear Rec.709.
    alpha: Value  # Straight.
    uv: Value  # From the bottom left, as in Blender.
    size: Value  # Of the source image, in texels.
    # Roughness, metallic and coat, if the program is asked for them, and those before any layer.
    finish: Value | None = None
    own_finish: Value | None = None
    is_tint: bool = False  # The color is a sheen or specular tint: see `tints.py`.

    @property
    def position(self) -> Value:
        """The texel's whole coordinates."""
        return floor(self.uv * self.size)

    def painted(self, color: Value, opacity: Value | None = None) -> "Pixel":
        alpha = self.alpha if opacity is None else self.alpha * opacity
        return replace(self, color=color, alpha=alpha)


@dataclass(frozen=True)
class PlainImage:
    """A plain image, as one layer of a stack finds it."""

    picture: Picture  # Before any layer.
    is_covered: bool  # Whether other layers come first.
    incoming: Callable[[], Pixels]  # After those layers.
    memory: Recent[object]  # Lasts from colorway to colorway.

    def remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        return cast(T, self.memory.get(key, make))


STRENGTH = Number("strength", "How much of this layer's result is used", 1.0)
LIMIT = Map("limit", "A mask image: the layer acts where it is white", scope="material")
ENABLED = Toggle("enabled", "Whether this layer is used", True)


@dataclass(frozen=True, eq=False)
class Method:
    """One way of recoloring.

    `formula(pixel, p)` finds each parameter as an attribute of `p`: numbers and colors as `Value`s,
    images as `Sampler`s, choices and toggles as they are, and None for what is left out. `swaps`
    arrives as `SwatchInputs`. The attribute for `from` is `from_`. A method declares
    those that it reads in a small class, which is `p`'s type.

    `prepare(values)` adds more attributes. A float or an array (3,) arrives as a `Value`, an array
    (n, 3) as a list of them, an array (rows, columns, 4) as a `Table`, and anything else, which
    must be hashable, as it is. It is not given sockets, which can be keyframed, and of
    an image only whether there is one.
    """

    id: str
    label: str
    summary: str
    own_params: tuple[Param, ...]
    formula: Callable[[Pixel, Any], Pixel]
    prepare: Callable[[Values], Values] = lambda values: {}
    # The panel's starting values for a texture.
    start: Callable[[Textures], Values] = lambda textures: {}
    # The derived values for a plain image. On a model, they are kept with the material.
    place: Callable[[Values, PlainImage], Values] = lambda values, texture: {}
    # Raises ColorwayError where values that are each allowed do not fit together.
    check: Callable[[Values], None] = lambda values: None
    # Raises ColorwayError where the layer's nodes would overflow Cycles, which then renders black.
    check_nodes: Callable[[Values], None] = lambda values: None
    # The nearest values that do fit, for a panel in the middle of being edited.
    mend: Callable[[Values], Values] = lambda values: values
    # Whether alpha changes, other than through a ramp's or a palette's own alpha.
    sets_alpha: Callable[[Values], bool] = lambda values: False
    # Sockets that the scene fills, each as (kind, attribute name): "object", "face" or "random".
    feeds: Callable[[Values], dict[str, tuple[str, str]]] = lambda values: {}
    # The source holds exact codes, so neighboring texels must not be blended before the formula.
    reads_codes: bool = False
    # The source's stored values are data, such as levels or zones, even if it is tagged Non-Color.
    reads_stored: bool = False
    # What the layer goes by (its mask, zones or indices), for the preview to show.
    guide: Callable[[Pixel, Any], Value] | None = None

    @cached_property
    def params(self) -> dict[str, Param]:
        return {param.name: param for param in (*self.own_params, STRENGTH, LIMIT, ENABLED)}

    @cached_property
    def socket_params(self) -> set[str]:
        """The names of those that are sockets, or have some."""
        return {k for k, p in self.params.items() if isinstance(p, Number | ColorSocket | Swaps)}

    def layer(self, values: Values | None = None, id: str = "") -> "Layer":
        defaults = {name: param.default for name, param in self.params.items()}
        return Layer(self, defaults, id).changed(values or {})


@dataclass(frozen=True)
class Layer:
    method: Method
    values: Values = field(hash=False)  # Every parameter of the method.
    id: str = ""
    materials: tuple[str, ...] = ("*",)
    name: str = field(default="", compare=False)  # The user's own, in a recipe.

    def changed(self, values: Values) -> "Layer":
        """Swatches may be given as pairs of colors."""
        merged = {**self.values, **values}
        for name, value in values.items():
            if isinstance(self.method.params.get(name), Swaps):
                merged[name] = as_swatches(value, self.values[name])
        return self.with_values(merged)

    def with_values(self, values: Values) -> "Layer":
        """For values that come from another layer, and so need no converting."""
        return Layer(self.method, {**self.values, **values}, self.id, self.materials, self.name)

    def without_derived(self, but: str = "") -> "Layer":
        """As a recipe has it: without the maps of any one texture, so going by color alone."""
        params = self.method.params.items()
        return self.changed({k: p.default for k, p in params if p.derived and k != but})

    @property
    def pictures(self) -> dict[str, Picture]:
        maps = (name for name, param in self.method.params.items() if isinstance(param, Map))
        return {name: self.values[name] for name in maps if self.values[name] is not None}

    def with_pictures(self, change: Callable[[Picture], object]) -> "Layer":
        return self.changed({name: change(picture) for name, picture in self.pictures.items()})

    def prepared(self) -> Values:
        """The method's `prepare`. Cached, since most edits change only a socket."""
        params = self.method.params.values()
        return _prepared(
            self.method, tuple(without_live_parts(p, self.values[p.name]) for p in params)
        )

    @property
    def enabled(self) -> bool:
        return bool(self.values["enabled"])

    @property
    def changes_alpha(self) -> bool:
        params = self.method.params.values()
        colors = (color for p in params for color in _table_colors(p, self.values))
        return self.method.sets_alpha(self.values) or any(color[3] < 1 for color in colors)


@lru_cache(maxsize=512)
def _prepared(method: Method, values: tuple[object, ...]) -> Values:
    return method.prepare(dict(zip(method.params, values, strict=True)))


def _table_colors(param: Param, values: Values) -> Iterable[Color]:
    value = values[param.name]
    if value is None or not isinstance(param, ColorList | Gradient | Gradients):
        return ()
    if isinstance(param, ColorList):
        return tuple(value)
    ramps = (value,) if isinstance(param, Gradient) else value
    return (color for ramp in ramps for color in ramp.colors)
