"""Kinds of parameter. Sockets, panel rows, uniforms and recipe checks all derive from these."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, Literal, TypeVar, dataclass_transform

from .. import limits
from ..color.colors import WHITE, Color, Palette
from ..color.ramp import Ramp
from .swatches import Swatch, Swatches, as_swatches

Values = Mapping[str, Any]
# Who keeps a value: each colorway, the layer once for all colorways, or each material that has
# the layer, since it fits only that material's texture or mesh.
Scope = Literal["colorway", "layer", "material"]
T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def _declaration(cls: type[T]) -> type[T]:
    # Generating methods that nothing calls would take a tenth of the time to enable the add-on.
    return dataclass(cls, eq=False, repr=False)


@_declaration
class Param:
    name: str
    tip: str
    default: object = None  # What a recipe gets by leaving it out. None: the parameter is optional.
    _: KW_ONLY
    title: str = ""
    required: bool = False  # A recipe must give it; the default only starts off the panel.
    is_key: bool = False  # Colors to look for, rather than to paint with.
    scope: Scope = "colorway"
    # Worked out from the other values and the model, so never written to a recipe or a colorway.
    derived: bool = False
    shown: Callable[[Values], bool] = lambda values: True

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").title()


@_declaration
class Number(Param):
    """A socket. Sliders stop at `soft`, typed values at `low` and `high`."""

    default: float = 0.0
    low: float = 0.0
    high: float = 1.0
    soft: tuple[float, float] | None = None
    whole: bool = False


@_declaration
class ColorSocket(Param):
    """A color socket."""

    default: Color | None = WHITE


@_declaration
class Swaps(Param):
    """Swatches. The layer keeps what each one is; its color, contrast and finish are sockets."""

    default: Swatches = ()


@_declaration
class Count(Param):
    """A whole number that shapes a table, and so is no socket."""

    default: int = 0
    low: int = 0
    high: int = 256


@_declaration
class Span(Param):
    """A first and a last index."""

    default: tuple[int, int] | None = None


@_declaration
class Toggle(Param):
    default: bool = False


@_declaration
class Choice(Param):
    default: str = ""
    options: tuple[str, ...] = ()


@_declaration
class Choices(Param):
    """Any of the options, in their declared order."""

    default: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


@_declaration
class Text(Param):
    default: str = ""


@_declaration
class ColorList(Param):
    """A palette."""

    default: Palette | None = None
    fewest: int = 1
    most: int = limits.PALETTE_COLORS


@_declaration
class Gradient(Param):
    default: Ramp | None = None


@_declaration
class Gradients(Param):
    default: tuple[Ramp, ...] = ()
    fewest: int = 1
    most: int = limits.ATLAS_RAMPS


@_declaration
class Map(Param):
    """An image, as a `Picture`."""


def socket_values(param: Param, value: Any) -> dict[str, Any]:
    """The numbers and colors in a value that are sockets, by the name that the formula reads."""
    if isinstance(param, Swaps):
        own = (_swatch_sockets(swatch, param.name) for swatch in as_swatches(value))
        return {key: part for sockets in own for key, part in sockets.items()}
    return (
        {param.name: value} if isinstance(param, Number | ColorSocket) and value is not None else {}
    )


@lru_cache(maxsize=1024)
def _swatch_sockets(swatch: Swatch, stem: str) -> Values:
    return swatch.sockets(stem) | swatch.finish_sockets(stem)


def with_socket_values(param: Param, value: Any, sockets: Values) -> object:
    """The reverse of `socket_values`."""
    if isinstance(param, Swaps):
        return tuple(each.with_sockets(sockets, param.name) for each in as_swatches(value))
    return sockets.get(param.name, value) if socket_values(param, value) else value


def without_live_parts(param: Param, value: Any) -> object:
    """The value without its sockets, in a form that can be hashed. An image is True or None."""
    if isinstance(param, Swaps):
        return tuple(swatch.place for swatch in as_swatches(value))
    if isinstance(param, Map):
        return None if value is None else True
    if isinstance(param, Number | ColorSocket):
        return None
    return tuple(value) if isinstance(value, list) else value
