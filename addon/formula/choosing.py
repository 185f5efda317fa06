"""Choosing among options by number. Shader nodes have no arrays and no branches."""

from collections.abc import Mapping, Sequence
from functools import cache

from . import numpy_backend
from .graph import FLOAT, Function, Value, lift, record, variable
from .ops import fract, maximum, minimum, positive_power, rounded, select, shared

_DIGITS = 16  # In one float, with room to spare for a GPU's inexact power and division.


def choose(index: Value, options: Sequence[Value]) -> Value:
    """The option at the nearest whole index. Past either end, the first or the last one."""
    if isinstance(index.detail, float):
        return options[min(max(round(index.detail), 0), len(options) - 1)]
    if len(options) == 1:
        return options[0]
    width = options[0].width
    return Value("call", (index, *options), width, _chooser(len(options), width))


def is_choice(value: Value) -> bool:
    """Whether `choose` made it. Its arguments are then the index and the options."""
    return value.op == "call" and getattr(value.detail, "shortcut", None) is numpy_backend.chosen


@cache
def _chooser(count: int, width: int) -> Function:
    """A tree, in which each binary digit of the index halves the options that are left."""
    parameters = {"index": FLOAT} | {f"option_{k}": width for k in range(count)}
    index, *left = (variable(*parameter) for parameter in parameters.items())
    index = minimum(index, count - 1.0) if count & (count - 1) else index
    digits: list[Value] = []
    for worth in (1 << k for k in reversed(range((count - 1).bit_length()))):
        digits.insert(0, index > worth - 0.5)
        index = index - digits[0] * worth
    for digit in digits:
        pairs = (left[k : k + 2] for k in range(0, len(left), 2))
        left = [select(digit, pair[1], pair[0]) if pair[1:] else pair[0] for pair in pairs]
    graph = record({"result": left[0]})
    return Function("choose", "Chooses by number.", parameters, graph, numpy_backend.chosen)


def choose_flag(index: Value, flags: Mapping[int, Value]) -> Value:
    """The flag, which is 0 or 1, at a whole index that is not negative. Those left out are 0.

    They become the binary digits of a few numbers, so the work for each texel hardly grows.
    """
    if not flags or isinstance(index.detail, float):
        return choose(index, [flags.get(k, lift(0.0)) for k in range(max(flags, default=0) + 2)])
    first, *later = (_word(flags, start) for start in range(0, max(flags) + 1, _DIGITS))
    word, place = first, index
    for each in later:
        is_past = place > _DIGITS - 0.5
        word, place = select(is_past, each, word), place - is_past * _DIGITS
    return binary_digit(word, place, maximum(first, *later))


def _word(flags: Mapping[int, Value], first: int) -> Value:
    own = {k - first: flag for k, flag in flags.items() if first <= k < first + _DIGITS}
    if not own:
        return lift(0.0)
    return Value("call", tuple(own.values()), FLOAT, _binary_number(tuple(own)))


@cache
def _binary_number(places: tuple[int, ...]) -> Function:
    parameters = {f"digit_{k}": FLOAT for k in places}
    first, *others = (variable(f"digit_{k}", FLOAT) * float(1 << k) for k in places)
    name = f"binary_{sum(1 << k for k in places)}"  # Shader text tells functions apart by name.
    graph = record({"result": sum(others, first)})
    return Function(name, "A number from some of its binary digits.", parameters, graph)


@shared
def binary_digit(number: Value, place: Value, largest: Value) -> Value:
    """A whole number's digit, counted from the lowest.

    `largest` is the most that the number can be. While that is 0, Cycles leaves out all the rest.
    """
    worth = rounded(positive_power(2.0, minimum(place, float(_DIGITS))))
    return (fract((number * 0.5 + 0.25) / worth) > 0.5) * (largest > 0.5)
