"""The operations that formulas are written in, besides the arithmetic on `Value` itself."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from . import numpy_backend
from .graph import FLOAT, TEXEL, VECTOR, Function, Operand, Value, apply, lift, record, variable
from .graph import Sampling as Sampling

TINY = 1e-6


def vector(x: Operand, y: Operand, z: Operand) -> Value:
    return Value("vector", (lift(x), lift(y), lift(z)), VECTOR)


def spread(operand: Operand) -> Value:
    value = lift(operand)
    return value if value.width == VECTOR else vector(value, value, value)


def dot(a: Operand, b: Operand) -> Value:
    return Value("dot", (spread(a), spread(b)), FLOAT)


def minimum(*operands: Operand) -> Value:
    return lift(reduce(lambda a, b: apply("min", a, b), operands))


def maximum(*operands: Operand) -> Value:
    return lift(reduce(lambda a, b: apply("max", a, b), operands))


def floor(x: Operand) -> Value:
    return apply("floor", x)


def power(base: Operand, exponent: Operand) -> Value:
    """The base counts as at least 1e-30: GLSL leaves zero and negative bases undefined."""
    return positive_power(maximum(base, 1e-30), exponent)


def positive_power(base: Operand, exponent: Operand) -> Value:
    """For a base that is known to be above 0."""
    return apply("power", base, exponent)


def sqrt(x: Operand) -> Value:
    return apply("sqrt", maximum(x, 0.0))


def mix(a: Operand, b: Operand, share_of_b: Operand) -> Value:
    return apply("mix", a, b, share_of_b)


def select(condition: Operand, if_true: Operand, if_false: Operand) -> Value:
    """Both sides are always worked out, so both must be finite."""
    return mix(if_false, if_true, condition)


def clamp(x: Operand, low: Operand = 0.0, high: Operand = 1.0) -> Value:
    return minimum(maximum(x, low), high)


def rounded(x: Value) -> Value:
    return floor(x + 0.5)


def fract(x: Value) -> Value:
    return x - floor(x)


def wrap(whole: Value, count: Operand) -> Value:
    """`mod` for whole numbers. The half keeps a GPU's inexact division on the right side."""
    return whole - floor((whole + 0.5) / count) * count


def length(v: Value) -> Value:
    return sqrt(dot(v, v))


def transform(rows: ArrayLike, v: Value) -> Value:
    """A 3×3 matrix times a vector."""
    return vector(*(dot(v, (row[0], row[1], row[2])) for row in np.asarray(rows)))


class Texel(NamedTuple):
    color: Value
    alpha: Value


def _split(texel: Value) -> Texel:
    return Texel(Value("color", (texel,), VECTOR), Value("alpha", (texel,), FLOAT))


@dataclass(frozen=True)
class Table:
    """A small grid of exact RGBA floats, such as ramp rows or a palette."""

    name: str
    columns: Value
    rows: Value
    first_row: Value | None = None  # Set where one texture holds the tables of several colorways.

    def _row(self, row: Operand) -> Value:
        return lift(row) if self.first_row is None else self.first_row + row

    def at(self, column: Operand, row: Operand = 0.0) -> Texel:
        """Both coordinates must be whole numbers inside the table."""
        return _split(Value("texel", (lift(column), self._row(row)), TEXEL, self.name))

    def nearest(self, point: Value, row: Operand = 0.0) -> Value:
        """The column of `row` whose RGB lies nearest to `point`; the lowest on a tie."""
        return Value("nearest", (point, self._row(row), self.columns), FLOAT, self.name)


@dataclass(frozen=True)
class Sampler:
    """A picture laid over the surface, such as a mask."""

    name: str

    def color(self, uv: Value, closest: bool = False) -> Texel:
        return _split(Value("sample", (uv,), TEXEL, Sampling(self.name, False, closest)))

    def raw(self, uv: Value, closest: bool = False) -> Texel:
        return _split(Value("sample", (uv,), TEXEL, Sampling(self.name, True, closest)))


class shared:  # noqa: N801 (a decorator)
    """Makes a function of `Value`s one node group and one shader function, wherever it is used.

    Its docstring becomes the group's tooltip. It may not read tables or images.
    """

    def __init__(self, body: Callable[..., Value]) -> None:
        self.body = body
        self._traced: dict[tuple[int, ...], Function] = {}

    def __call__(self, *operands: Operand) -> Value:
        args = tuple(lift(operand) for operand in operands)
        function = self.traced(*(arg.width for arg in args))
        return Value("call", args, function.width, function)

    def traced(self, *widths: int) -> Function:
        if widths not in self._traced:
            parameters = dict(zip(inspect.signature(self.body).parameters, widths, strict=True))
            result = self.body(*(variable(*parameter) for parameter in parameters.items()))
            self._traced[widths] = Function(
                self.body.__name__.strip("_"),
                (inspect.getdoc(self.body) or "").partition("\n")[0],
                parameters,
                record({"result": result}),
            )
        return self._traced[widths]

    def on(self, *colors: ArrayLike) -> Array:
        """Runs the function in numpy, on arrays whose last axis is a 3-vector."""
        arrays = np.broadcast_arrays(*(np.asarray(color) for color in colors))
        kind = np.result_type(*arrays, np.float32)
        planes = [np.ascontiguousarray(array.reshape(-1, 3).T, kind) for array in arrays]
        function = self.traced(*[VECTOR] * len(arrays))
        result = numpy_backend.call(function, planes)
        shape = arrays[0].shape
        return result.T.reshape(shape if function.width == VECTOR else shape[:-1])
