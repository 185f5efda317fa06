"""Turns layers into a `Program`: one graph and the data it reads, ready for any back end."""

import keyword
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Array
from ..color.pixels import Picture
from ..color.spaces import LUMINANCE, largest
from ..errors import ColorwayError
from ..formula.graph import FLOAT, VECTOR, Graph, Value, record, variable
from ..formula.ops import Sampler, Table, clamp, dot, floor, mix, rounded, select, spread
from .channel_kinds import FINISH_CHANNELS
from .finish_inputs import bind_finishes
from .method import Layer, Method, Pixel
from .params import Choice, Choices, ColorSocket, Map, Number, Swaps, Toggle
from .swatch_inputs import SwatchesShape, SwatchInputs, bind_swatches
from .swatches import Swatches
from .tints import TINTS_FOLLOW

SOURCE = "source"  # The image that `filtered` programs read for themselves.
COLORWAY = "colorway"  # The input that picks a row of a program of several colorways.
FINISH = "finish"  # An input and an output: roughness, metallic and coat as one vector.
OWN_FINISH = "own_finish"


class Program(NamedTuple):
    """The graph has the outputs `color` and `alpha`, and on request `finish`.

    Its inputs are `color`, `alpha`, `uv`, `size`, `colorway` and the uniforms. Layer k's names
    start with `prefix(k)`; none comes from a user's text. A new number, color or ramp gives the
    very same graph object, so back ends can cache by it.
    """

    graph: Graph
    uniforms: dict[str, NDArray[np.float32]]  # Of shape (1,) or (3,).
    tables: dict[str, NDArray[np.float32]]
    images: dict[str, Picture]

    def with_data_of(self, other: "Program") -> "Program":
        """Also holding what another program of the same layers reads."""
        return Program(
            self.graph,
            other.uniforms | self.uniforms,
            other.tables | self.tables,
            other.images | self.images,
        )


@dataclass(frozen=True)
class Options:
    # Look up four source texels and blend the results, where the first layer asks for that. It
    # changes nothing at texel centers, so a bake has no use for it.
    filtered: bool = False
    guide: bool = False  # Show what the last layer goes by, instead of its result.
    glow: bool = False  # For emission: black stays black, so that nothing starts to shine.
    # For colors that are not the source's, such as emission or sheen, and so not in its maps. Such
    # a program reads tables of its own: see `Program.with_data_of`.
    by_color: bool = False
    tint: bool = False  # With `by_color`: a tint of one color, which follows the material's paint.
    finish: bool = False  # Add the input and the output `finish`.
    # Layers in another program came first, and the input `own_finish` has what they started from.
    refinished: bool = False


def prefix(position: int) -> str:
    return f"layer{position + 1}_"


def changed_finish_channels(*stacks: Sequence[Layer]) -> tuple[str, ...]:
    """Those of roughness, metallic and coat that a layer sets, in any of these colorways."""
    layers = (layer for stack in stacks for layer in stack if layer.enabled)
    finishes = [swatch.finish for layer in layers for swatch in layer.values.get("swaps", ())]
    return tuple(
        name for k, name in enumerate(FINISH_CHANNELS) if any(f[k] is not None for f in finishes)
    )


def compile_stack(layers: Sequence[Layer], options: Options = Options()) -> Program:
    return compile_colorways([layers], options)


def compile_colorways(
    stacks: Sequence[Sequence[Layer]], options: Options = Options(), live: tuple[int, ...] = ()
) -> Program:
    """One program for several colorways of a stack. What differs between them goes in tables.

    The rows in `live` are all the first colorway. They read the uniforms, and so an edit to that
    colorway changes no table.
    """
    if options.by_color:
        kept = TINTS_FOLLOW if options.tint else ""
        stacks = [[layer.without_derived(kept) for layer in layers] for layers in stacks]
    live = live if stacks[1:] else ()  # One colorway has no tables, and so only one graph.
    data = _Data(tuple(row not in live for row in range(len(stacks))))
    shapes = tuple(
        _bind_layer(prefix(position), variants, data, options.finish)
        for position, variants in enumerate(zip(*stacks, strict=True))
        if any(layer.enabled for layer in variants)
    )
    graph = _trace(shapes, len(stacks), options, bool(live))
    sampled = {how.image for how in graph.samplings}
    return Program(
        graph,
        {name: value for name, value in data.uniforms.items() if name in graph.inputs},
        {name: table for name, table in data.tables.items() if name in graph.tables},
        {name: image for name, image in data.images.items() if name in sampled},
    )


# Binding splits a layer into its shape, which decides the graph, and data, which does not.


@dataclass
class _Data:
    is_stored: tuple[bool, ...]  # For each colorway, whether it reads the tables.
    uniforms: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    tables: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    images: dict[str, Picture] = field(default_factory=dict)


class _Uniform(NamedTuple):
    name: str
    width: int
    column: tuple[str, int] | None  # Where it differs by colorway: its table and column.


class _Grid(NamedTuple):
    name: str
    columns: _Uniform
    rows: _Uniform
    first_row: _Uniform | None


class _List(NamedTuple):
    items: tuple[_Uniform, ...]


_Shape = tuple[Method, tuple[tuple[str, Hashable], ...]]


def _attributes(layer: Layer) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, param in layer.method.params.items():
        value = layer.values[name]
        if isinstance(param, Swaps):
            found[name] = tuple(swatch.is_part for swatch in value)
        elif isinstance(param, ColorSocket):
            found[name] = None if value is None else np.array(value[:3])
        elif isinstance(param, Number):
            found[name] = float(value)
        elif isinstance(param, Choice | Choices | Toggle | Map):
            found[name] = value
    if not found.pop("enabled"):
        found["strength"] = 0.0
    return found | dict(layer.prepared())


def _bind_layer(start: str, variants: Sequence[Layer], data: _Data, with_finish: bool) -> _Shape:
    method = variants[0].method
    attributes = [_attributes(layer) for layer in variants]
    shape: list[tuple[str, Hashable]] = []
    for name in attributes[0]:
        values = [each.get(name) for each in attributes]
        if len({_kind(value) for value in values}) > 1:
            raise ColorwayError(
                f"The colorways differ in '{name}' of the {method.label} layer; one material or "
                "shader can hold only colorways that differ in numbers, colors, ramps and palettes"
            )
        if isinstance(method.params.get(name), Swaps):
            lists = tuple(tuple(each.values[name]) for each in variants)
            shape.append((name, _bind_swatches(start + name, lists, data, with_finish)))
        elif values[0] is not None and isinstance(method.params.get(name), Map):
            data.images[start + name] = variants[0].pictures[name]
            shape.append((name, Sampler(start + name)))
        else:
            shape.append((name, _bind(start, name, values, data)))
    return method, tuple(shape)


def _bind_swatches(
    name: str, colorways: tuple[Swatches, ...], data: _Data, with_finish: bool
) -> SwatchesShape:
    shape, uniforms, table = bind_swatches(name, colorways, data.is_stored)
    data.uniforms |= uniforms
    data.tables[shape.table] = table
    if not with_finish or not any(k.has_finish for swatches in colorways for k in swatches):
        return shape
    finishes, uniforms, table = bind_finishes(name, colorways, data.is_stored)
    data.uniforms |= uniforms
    data.tables[finishes.table] = table
    return shape._replace(finishes=finishes)


def _kind(value: object) -> Hashable:
    if isinstance(value, np.ndarray):
        return "table" if value.ndim == 3 else value.shape
    assert isinstance(value, Hashable)
    return float if isinstance(value, float | np.floating) else value


def _bind(start: str, name: str, values: list[Any], data: _Data) -> Hashable:
    first = values[0]
    if not isinstance(first, np.ndarray | float | np.floating):
        assert isinstance(first, Hashable)
        return first
    if np.ndim(first) == 3:
        return _bind_table(start, name, values, data)
    if np.ndim(first) == 2 and all(each is first for each in values):  # As below, only quicker.
        rows = np.asarray(first, np.float32)
        names = _names(start, name, len(rows))
        data.uniforms.update(zip((each.name for each in names), rows, strict=True))
        return _List(names)
    if np.ndim(first) == 2:
        columns = zip(*values, strict=True)
        return _List(tuple(_uniform(start, f"{name}_{k}", c, data) for k, c in enumerate(columns)))
    return _uniform(start, name, values, data)


@lru_cache(maxsize=256)
def _names(start: str, name: str, count: int) -> tuple[_Uniform, ...]:
    return tuple(_Uniform(f"{start}{name}_{k}", VECTOR, None) for k in range(count))


def _uniform(start: str, name: str, values: Sequence[ArrayLike], data: _Data) -> _Uniform:
    """Where it goes in the table, alpha says whether the row counts."""
    rows = np.array(values, np.float32).reshape(len(values), -1)
    data.uniforms[start + name] = rows[0]
    if len(rows) == 1 or (rows == rows[0]).all():
        return _Uniform(start + name, rows.shape[1], None)
    table = f"{start}colorways"
    column = np.ones((len(rows), 1, 4), np.float32)
    column[:, 0, :3] = rows
    column[~np.array(data.is_stored)] = 0
    data.tables[table] = np.hstack([data.tables.get(table, column[:, :0]), column])
    return _Uniform(start + name, rows.shape[1], (table, data.tables[table].shape[1] - 1))


def _bind_table(start: str, name: str, tables: list[Array], data: _Data) -> _Grid:
    if all(np.array_equal(table, tables[0]) for table in tables[1:]):
        tables = tables[:1]
    heights, widths = ([table.shape[axis] for table in tables] for axis in (0, 1))
    padded = [_padded(table, max(widths)) for table in tables]
    data.tables[start + name] = np.concatenate(padded, dtype=np.float32)
    first_rows = accumulate([0, *heights[:-1]])
    return _Grid(
        start + name,
        _uniform(start, f"{name}_columns", widths, data),
        _uniform(start, f"{name}_rows", heights, data),
        _uniform(start, f"{name}_first_row", list(first_rows), data) if len(tables) > 1 else None,
    )


def _padded(table: Array, width: int) -> Array:
    """Repeating the last column is harmless even to a search for the nearest one."""
    return table if table.shape[1] == width else table.take(np.arange(width), axis=1, mode="clip")


class _Inputs:
    """A formula's `p`. Besides these two, it has what the method's own class declares."""

    strength: Value
    limit: Sampler | None

    def __init__(self, symbols: Mapping[str, object]) -> None:
        for name, symbol in symbols.items():
            setattr(self, name + "_" * keyword.iskeyword(name), symbol)


@lru_cache(maxsize=256)
def _trace(shapes: tuple[_Shape, ...], colorways: int, options: Options, live: bool) -> Graph:
    pixel = Pixel(
        variable("color", VECTOR),
        variable("alpha", FLOAT),
        variable("uv", VECTOR),
        variable("size", VECTOR),
        is_tint=options.tint,
    )
    if options.finish:
        finish = variable(FINISH, VECTOR)
        own = variable(OWN_FINISH, VECTOR) if options.refinished else finish
        pixel = replace(pixel, finish=finish, own_finish=own)
    row = clamp(rounded(variable(COLORWAY, FLOAT)), 0.0, colorways - 1.0)
    for position, (method, shape) in enumerate(shapes):
        p = _Inputs({name: _symbol(each, row, live) for name, each in shape})
        if options.guide and position == len(shapes) - 1:
            guide = method.guide(pixel, p) if method.guide else spread(1.0)
            pixel = pixel.painted(spread(guide) * _share(pixel, p))
        elif (
            options.filtered
            and position == 0
            and method.reads_codes
            and getattr(p, "smooth", False)
        ):
            pixel = _filtered(method, pixel, p)
        elif options.glow:
            pixel = _mixed(pixel, _run_layer(method, pixel, p), clamp(largest(pixel.color) * 100))
        else:
            pixel = _run_layer(method, pixel, p)
    outputs = {"color": spread(pixel.color), "alpha": pixel.alpha}
    return record(outputs if pixel.finish is None else outputs | {FINISH: pixel.finish})


def _symbol(shape: Hashable, row: Value, live: bool) -> object:
    if isinstance(shape, SwatchesShape):
        return SwatchInputs(shape, row, live)
    if isinstance(shape, _List):
        return [_value(item, row, live) for item in shape.items]
    if isinstance(shape, _Grid):
        return Table(shape.name, *(_value(part, row, live) for part in shape[1:] if part))
    return _value(shape, row, live) if isinstance(shape, _Uniform) else shape


def _value(shape: _Uniform, row: Value, live: bool) -> Value:
    own = variable(shape.name, shape.width)
    if shape.column is None:
        return own
    color, counts = Table(shape.column[0], row, row).at(float(shape.column[1]), row)
    stored = color if shape.width == VECTOR else color.x
    return select(counts, stored, own) if live else stored


def _share(pixel: Pixel, p: _Inputs) -> Value:
    if p.limit is None:
        return clamp(p.strength)
    mask = p.limit.raw(pixel.uv)
    return clamp(p.strength * dot(mask.color, LUMINANCE) * mask.alpha)


def _run_layer(method: Method, pixel: Pixel, p: _Inputs) -> Pixel:
    return _mixed(pixel, method.formula(pixel, p), _share(pixel, p))


def _mixed(a: Pixel, b: Pixel, share: Value) -> Pixel:
    alpha = a.alpha if a.alpha is b.alpha else mix(a.alpha, b.alpha, share)
    finish = a.finish
    if finish is not None and b.finish is not None and finish is not b.finish:
        finish = mix(finish, b.finish, share)
    return replace(a, color=mix(a.color, b.color, share), alpha=alpha, finish=finish)


def _filtered(method: Method, pixel: Pixel, p: _Inputs) -> Pixel:
    place = pixel.uv * pixel.size - (0.5, 0.5, 0.0)
    corner = floor(place)

    def texel(right: float, up: float) -> Pixel:
        uv = (corner + (right + 0.5, up + 0.5, 0.0)) / pixel.size
        color, alpha = Sampler(SOURCE).color(uv, closest=True)
        return _run_layer(method, replace(pixel, color=color, alpha=alpha), p)

    share = place - corner
    below, above = (_mixed(texel(0, up), texel(1, up), share.x) for up in (0, 1))
    return _mixed(below, above, share.y)
