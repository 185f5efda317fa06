"""Runs a graph in numpy.

A float is an array of shape (n,) and a vector one of shape (3, n). Whatever is the same for all
texels has n = 1 or is a Python float, so that maths on parameters costs nothing per texel.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from .graph import FLOAT, Function, Graph, Sampling, Step

_DISTANCES_AT_ONCE = 1 << 16  # Keeps the search for the nearest color inside the cache.


class Data(NamedTuple):
    """What a graph reads."""

    inputs: Mapping[str, Array]
    tables: Mapping[str, Array] = {}
    sample: Callable[[Sampling, Array], Array] | None = None  # From UVs to texels (4, n).


def run(graph: Graph, data: Data) -> dict[str, Array]:
    values = run_steps(graph, data, range(len(graph.steps)), {}, keep=graph.outputs.values())
    return {name: values[number] for name, number in graph.outputs.items()}


def call(function: Function, args: Sequence[Array]) -> Array:
    if function.shortcut and (result := function.shortcut(*args)) is not None:
        return result
    return run(function.graph, Data(dict(zip(function.parameters, args, strict=True))))["result"]


def run_steps(
    graph: Graph,
    data: Data,
    numbers: Iterable[int],
    known: Mapping[int, Array],
    keep: Iterable[int],
) -> dict[int, Array]:
    """Runs some of the steps, given the `known` results of earlier ones."""
    values = dict(known)
    for number, step, spent in _schedule(graph, tuple(numbers), tuple(keep)):
        values[number] = run_step(step, [values[arg] for arg in step.args], data)
        for arg in spent:  # Freed at once, so that the next step reuses memory that is cached.
            del values[arg]
    return values


@lru_cache(maxsize=512)
def _schedule(
    graph: Graph, numbers: tuple[int, ...], keep: tuple[int, ...]
) -> list[tuple[int, Step, set[int]]]:
    last_use = {arg: number for number in numbers for arg in graph.steps[number].args}
    steps = ((number, graph.steps[number]) for number in numbers)
    return [
        (number, step, {arg for arg in step.args if last_use[arg] == number and arg not in keep})
        for number, step in steps
    ]


def run_step(step: Step, args: list[Array], data: Data) -> Any:
    if operation := _OPERATIONS.get(step.op):
        return operation(*args)
    match step.op:
        case "constant":
            return step.detail if step.width == FLOAT else np.array(step.detail, "f4")[:, None]
        case "input":
            return data.inputs[step.detail]
        case "component":
            return args[0][step.detail]
        case "call":
            return call(step.detail, [_array(arg) for arg in args])
        case "texel":
            return _texel(data.tables[step.detail], *args)
        case "nearest":
            return _nearest(data.tables[step.detail], *args)
    assert step.op == "sample" and data.sample
    return data.sample(step.detail, args[0])


def _array(value: Array | float) -> Array:
    return value if isinstance(value, np.ndarray) else np.array([value], np.float32)


def _vector(*parts: Array | float) -> Array:
    arrays = [_array(part) for part in parts]
    result = np.empty(
        (3, *np.broadcast_shapes(*(a.shape for a in arrays))), np.result_type(*arrays)
    )
    result[0], result[1], result[2] = arrays
    return result


def _less(a: Array | float, b: Array | float) -> Array:
    return np.asarray(np.less(_array(a), b), np.float32)


def _power(base: Array, exponent: Array | float) -> Array:
    # numpy has SIMD code for exp and log on every processor, but for power on few.
    result: Array = np.log(base) * exponent
    return np.exp(result, out=result)


def _mix(a: Array | float, b: Array | float, share: Array | float) -> Array | float:
    if np.size(share) == 1 and np.shape(a) == np.shape(b) and share in (0.0, 1.0):
        return b if share else a
    return a * (1.0 - share) + b * share


def chosen(index: Array, *options: Array) -> Array | None:
    """`ops.choose` as one lookup, where the options are the same for all texels."""
    if any(option.shape[-1] > 1 for option in options):
        return None
    places = np.ceil(index - 0.5).astype(np.intp)
    return np.asarray(np.concatenate(options, axis=-1).take(places, axis=-1, mode="clip"))


def _texel(table: Array, column: Array | float, row: Array | float) -> Array:
    index = (_array(row) * table.shape[1] + column).astype(np.intp)
    return np.asarray(np.take(table.reshape(-1, 4).T, index, axis=1, mode="clip"))


def _nearest(table: Array, points: Array, row: Array | float, columns: Array | float) -> Array:
    keys = table[int(_array(row)[0]), : int(_array(columns)[0]), :3].astype(np.float64)
    # |p − k|² is |p|² − 2p·k + |k|², and |p|² is the same for every key: one matrix product.
    weights = np.vstack([-2 * keys.T, (keys * keys).sum(axis=1)])
    padded = np.ones((points.shape[1], 4))
    padded[:, :3] = points.T
    nearest = np.empty(len(padded), np.float32)
    run_length = _DISTANCES_AT_ONCE // len(keys)
    for start in range(0, len(padded), run_length):
        part = slice(start, start + run_length)
        nearest[part] = (padded[part] @ weights).argmin(axis=1)
    return nearest


_OPERATIONS: dict[str, Callable[..., Array | float]] = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a / b,
    "min": lambda a, b: np.minimum(_array(a), b),
    "max": lambda a, b: np.maximum(_array(a), b),
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "power": _power,
    "less": _less,
    "mix": _mix,
    "dot": lambda a, b: a[0] * b[0] + a[1] * b[1] + a[2] * b[2],
    "vector": _vector,
    "color": lambda texel: texel[:3],
    "alpha": lambda texel: texel[3],
}
