"""Rewrites a graph in fewer and cheaper shader nodes. Cycles and EEVEE both pay for each."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, reduce

from .choosing import choose, is_choice
from .graph import FLOAT, VECTOR, Graph, Value, lift, record

FUSED = ("multiply_add", "clamp", "fract")  # Only the node back end knows these steps.


@lru_cache(maxsize=1024)
def fused(graph: Graph, constants_are_free: bool = False) -> Graph:
    """The same maths, with `FUSED` steps in place of some pairs.

    If `constants_are_free`, it takes many steps on sockets alone to save one on the texel.
    """
    graph = chosen_last(graph) if constants_are_free else graph
    return reduce(_rewritten, (_by_reciprocal, _joined, _as_mix), graph)


@lru_cache(maxsize=256)
def chosen_last(graph: Graph) -> Graph:
    """With functions of a chosen value run on each option instead, which pays for constants."""
    return _rewritten(graph, _before_choice)


def _rewritten(graph: Graph, rule: Callable[[Value, list[Value]], Value]) -> Graph:
    """The rule gets a step, and those of its arguments that no other step reads."""
    uses = Counter([*(arg for step in graph.steps for arg in step.args), *graph.outputs.values()])
    values: list[Value] = []
    for op, args, width, detail in graph.steps:
        value = Value(op, tuple(values[arg] for arg in args), width, detail)
        values.append(rule(value, [values[arg] for arg in args if uses[arg] == 1]))
    return record({name: values[number] for name, number in graph.outputs.items()})


def _before_choice(value: Value, own: list[Value]) -> Value:
    """Options are sockets, so Cycles works out a function of each once and not for every sample."""
    if value.op != "call" or list(value.args) != own or len(own) != 1 or not is_choice(own[0]):
        return value
    index, *options = own[0].args
    return choose(index, [Value("call", (each,), value.width, value.detail) for each in options])


def _by_reciprocal(value: Value, own: list[Value]) -> Value:
    if value.op != "divide" or [arg.width for arg in value.args] != [VECTOR, FLOAT]:
        return value
    return value.args[0] * (1 / value.args[1])


def _joined(value: Value, own: list[Value]) -> Value:
    if len(value.args) != 2:
        return value
    (a, b), width = value.args, value.width

    def is_product(each: Value) -> bool:
        return each in own and each.op == "multiply" and each.width == width

    match value.op:
        case "add" if is_product(a):
            return Value("multiply_add", (*a.args, b), width)
        case "add" if is_product(b):
            return Value("multiply_add", (*b.args, a), width)
        case "subtract" if is_product(a) and isinstance(b.detail, float):
            return Value("multiply_add", (*a.args, lift(-b.detail)), width)
        case "subtract" if is_product(b) and isinstance(factor := b.args[1].detail, float):
            return Value("multiply_add", (b.args[0], lift(-factor), a), width)
        case "subtract" if b in own and b.op == "floor" and b.args[0] is a:
            return Value("fract", (a,), width)
        case "min" if a in own and a.op == "max" and width == FLOAT:
            return Value("clamp", (*a.args, b), width)
    return value


def _as_mix(value: Value, own: list[Value]) -> Value:
    """In Cycles, a Mix node multiplies a vector in less than half the time of Vector Math."""
    if value.op != "multiply" or value.width != VECTOR:
        return value
    return Value("mix", (lift(0.0), *sorted(value.args, key=lambda k: -k.width)), VECTOR)
