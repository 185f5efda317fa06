"""Tracing: running a formula on `Value`s records its operations as a `Graph`."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..arrays import Array

FLOAT, VECTOR, TEXEL = 1, 3, 4


class Value:
    """A float or a 3-vector in a formula. Floats spread over vectors, as in GLSL."""

    __slots__ = ("args", "detail", "op", "width")
    __array_ufunc__ = None  # So that `numpy_scalar * value` comes here.

    def __init__(self, op: str, args: tuple[Value, ...], width: int, detail: object = None) -> None:
        self.op, self.args, self.width, self.detail = op, args, width, detail

    def __add__(self, other: Operand) -> Value:
        return apply("add", self, other)

    def __radd__(self, other: Operand) -> Value:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Value:
        return apply("subtract", self, other)

    def __rsub__(self, other: Operand) -> Value:
        return apply("subtract", other, self)

    def __mul__(self, other: Operand) -> Value:
        return apply("multiply", self, other)

    def __rmul__(self, other: Operand) -> Value:
        return apply("multiply", other, self)

    def __truediv__(self, other: Operand) -> Value:
        """The formula must keep the divisor from zero: back ends differ there."""
        return apply("divide", self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return apply("divide", other, self)

    def __neg__(self) -> Value:
        return apply("subtract", 0.0, self)

    def __abs__(self) -> Value:
        return apply("abs", self)

    def __lt__(self, other: Operand) -> Value:
        """1 where true and 0 where false, per component."""
        return apply("less", self, other)

    def __gt__(self, other: Operand) -> Value:
        return apply("less", other, self)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch on a Value; use select()")

    @property
    def x(self) -> Value:
        return self.component(0)

    @property
    def y(self) -> Value:
        return self.component(1)

    @property
    def z(self) -> Value:
        return self.component(2)

    def component(self, index: int) -> Value:
        if self.width == FLOAT:
            return self
        if self.op == "vector":
            return self.args[index]
        return Value("component", (self,), FLOAT, index)


Operand = Value | float | tuple[float, float, float]


def lift(operand: Operand) -> Value:
    if isinstance(operand, Value):
        return operand
    if isinstance(operand, tuple):
        return Value("constant", (), VECTOR, tuple(float(part) for part in operand))
    return Value("constant", (), FLOAT, float(operand))


def apply(op: str, *operands: Operand) -> Value:
    """A per-component operation, as wide as its widest operand."""
    args = tuple(lift(operand) for operand in operands)
    return Value(op, args, max(arg.width for arg in args))


def variable(name: str, width: int) -> Value:
    return Value("input", (), width, name)


class Sampling(NamedTuple):
    image: str
    raw: bool  # Stored values, rather than linear color.
    closest: bool  # Otherwise bilinear. Both repeat outside 0..1.


class Step(NamedTuple):
    op: str
    args: tuple[int, ...]
    width: int
    detail: Any  # By `op`: a constant, a name, a component's number, a `Sampling` or a `Function`.


@dataclass(frozen=True, eq=False)
class Graph:
    """Steps in an order that can be run. Each is needed by an output, and none is repeated."""

    steps: tuple[Step, ...]
    outputs: Mapping[str, int]

    @cached_property
    def inputs(self) -> dict[str, int]:
        """The width of each input that is read."""
        return {step.detail: step.width for step in self.steps if step.op == "input"}

    @cached_property
    def reads(self) -> dict[str, frozenset[str]]:
        """For each output, the inputs that it depends on."""
        found: list[frozenset[str]] = []
        for step in self.steps:
            own = frozenset([step.detail] if step.op == "input" else [])
            found.append(own.union(*(found[arg] for arg in step.args)))
        return {name: found[number] for name, number in self.outputs.items()}

    def only(self, *outputs: str) -> Graph:
        """Without the other outputs, and the steps that only they need."""
        return _only(self, outputs)

    @cached_property
    def tables(self) -> set[str]:
        return {step.detail for step in self.steps if step.op in ("texel", "nearest")}

    @cached_property
    def samplings(self) -> list[Sampling]:
        return [step.detail for step in self.steps if step.op == "sample"]

    @cached_property
    def signature(self) -> str:
        """Equal for graphs that do the same thing, also from one run of Blender to the next."""
        return hashlib.sha1(repr((self.steps, dict(self.outputs))).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """A shared piece of maths: one node group, or one function in shader text."""

    name: str
    summary: str
    parameters: Mapping[str, int]
    graph: Graph  # Its one output is "result".
    # A quicker way to the same result in numpy. It may decline by giving None.
    shortcut: Callable[..., Array | None] | None = None

    @property
    def width(self) -> int:
        return self.graph.steps[self.graph.outputs["result"]].width

    def __repr__(self) -> str:
        return f"{self.name}:{self.graph.signature}"


@lru_cache(maxsize=64)
def _only(graph: Graph, outputs: tuple[str, ...]) -> Graph:
    values: list[Value] = []
    for op, args, width, detail in graph.steps:
        values.append(Value(op, tuple(values[arg] for arg in args), width, detail))
    return record({name: values[graph.outputs[name]] for name in outputs})


def record(outputs: Mapping[str, Value]) -> Graph:
    numbers: dict[Step, int] = {}
    placed: dict[int, int] = {}
    # A loop rather than recursion: a long stack is deeper than Python's call limit.
    pending = list(outputs.values())[::-1]
    while pending:
        value = pending[-1]
        waiting = [arg for arg in value.args if id(arg) not in placed]
        if waiting:
            pending.extend(reversed(waiting))
            continue
        args = tuple(placed[id(arg)] for arg in value.args)
        step = Step(value.op, args, value.width, value.detail)
        placed[id(pending.pop())] = numbers.setdefault(step, len(numbers))
    return Graph(tuple(numbers), {name: placed[id(value)] for name, value in outputs.items()})
