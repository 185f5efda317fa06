"""Fits the network of paints/weighing.py, so that what it takes comes closest to the artists'."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from colorway.addon.color.colors import from_hex
from colorway.addon.paints.cells import CellGrid, stored_bytes
from colorway.addon.paints.clues import CellClues
from colorway.addon.paints.likeness import Floats, Picks
from colorway.addon.paints.repainting import repaint_pixels
from colorway.addon.paints.rules import CellDistances
from colorway.addon.paints.share_map import palette_colors
from colorway.addon.paints.weighing import Network
from numpy.random import Generator
from share_cases import all_cases

from .cases import Case, gaps, typical_swaps
from .mosaics import mosaic, surfaces
from .variants import off_center, variants, with_all_paints

_TEXELS = 1000  # From each case.
_CHOICES = 3  # Of a texel's picks, only the nearest are tried.
_MOSAICS = 900
_HIDDEN, _NETWORKS = 16, 3  # The mean of several depends less on chance than one does.
_STEPS, _BATCH, _RATE = 10_000, 512, 0.012
_DECAY, _NOISE = 0.01, 0.1  # Both keep the network from learning its cases by heart.
_MOST_AT_STAKE = 25  # No one texel counts for more than such an error.
_NO_CHOICE = 1000.0


class Examples(NamedTuple):
    clues: Floats  # (texels, choices, clues)
    errors: Floats  # (texels, choices), if that pick takes the texel.
    untouched: Floats  # The error if none does.
    weights: Floats


def lessons(
    cases: list[Case], games: list[Case], random: Generator
) -> Iterator[tuple[Case, float]]:
    """Each with its weight. One game has half of the pairs, and must not have half of the say."""
    for case in [*cases, *games]:
        if palette_colors(case.source) is not None:
            continue  # Those go by color alone.
        weight = 0.5 if case.name.startswith("0ad") else 1 if case.folder == games[0].folder else 9
        for way in (case, case.backward()):
            yield way, weight
            yield from ((each, weight) for each in variants(way, games, random))
    plain = surfaces(games)
    for number in range(_MOSAICS):
        case = mosaic(plain, random)
        if number % 2:
            case = replace(case, swaps=typical_swaps(case, 2, random)[0])
        case = off_center(case, random) if number % 4 < 2 else case
        yield with_all_paints(case) if number % 3 == 0 else case, 1
    for name, made in all_cases().items():
        swaps = [(from_hex(made.picks[0]), from_hex("#ff00ff"))]
        target = repaint_pixels(made.pixels, made.take[..., None] * np.uint8([0, 0, 255, 0]), swaps)
        yield Case("made", name, made.pixels, target, made.take | made.leave, swaps), 20


def examples(case: Case, weight: float, random: Generator) -> Examples:
    grid = CellGrid.of(stored_bytes(case.source))
    rules = CellDistances.of(grid, Picks.of([old for old, _ in case.swaps]))
    found = map(CellClues(grid, rules).of_pick, range(len(case.swaps)))
    y, x = random.choice(np.argwhere(case.counted), _TEXELS).T
    cells = y // grid.side * grid.weights.shape[1] + x // grid.side
    source, target, clues, errors = case.source[y, x], case.target[y, x], [], []
    for number, (candidates, values) in enumerate(found):
        shares = rules.blend(np.full(_TEXELS, number), cells).texels(np.ones(_TEXELS, "f4"))
        error = gaps(repaint_pixels(source, shares, case.swaps), target)
        clues.append(np.pad(values, ((0, 0), (0, 1))).T[np.searchsorted(candidates, cells)])
        errors.append(np.where(np.isin(cells, candidates), error, _NO_CHOICE))
    nearest = np.argsort(rules.result[:, cells], axis=0)[:_CHOICES], np.arange(_TEXELS)
    spare, untouched = (0, _CHOICES - len(nearest[0])), gaps(source, target)
    return Examples(
        np.pad(np.array(clues, np.float16)[nearest], (spare, (0, 0), (0, 0))).swapaxes(0, 1),
        np.pad(np.array(errors)[nearest], (spare, (0, 0)), constant_values=_NO_CHOICE).T,
        untouched,
        np.full(_TEXELS, weight / np.sqrt(untouched.mean() + 1)),
    )


def trained(data: Examples, random: Generator) -> Network:
    """By Adam, on clues that are scaled alike. The result takes them unscaled."""
    worst = np.where(data.errors < _NO_CHOICE, data.errors, data.untouched[:, None]).max(axis=1)
    stakes = np.maximum(worst, data.untouched) - np.minimum(data.errors.min(axis=1), data.untouched)
    stakes = np.minimum(stakes, _MOST_AT_STAKE)
    chances = (stakes * data.weights).astype(np.float64)
    batches = random.choice(len(stakes), (_STEPS, _BATCH), p=chances / chances.sum())
    some = data.clues[batches[:100].ravel(), 0].astype(np.float32)
    mean, scale = some.mean(axis=0), some.std(axis=0)
    shapes = (_HIDDEN, len(mean)), _HIDDEN, _HIDDEN, ()
    network = Network(*(np.asarray(random.normal(0, 0.1, each), np.float32) for each in shapes))
    pushes, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    for step, at in enumerate(batches):
        clues = (data.clues[at] - mean) / scale
        clues += random.standard_normal((_BATCH, 1, len(mean)), np.float32) * _NOISE
        slopes = _slopes(network, clues, data.errors[at], data.untouched[at], stakes[at])
        rate = _RATE * min((step + 1) / 500, 1) * (1 - step / _STEPS)
        for value, slope, push, square in zip(network, slopes, pushes, squares, strict=True):
            push += (slope - push) * 0.1
            square += (slope * slope - square) * max(0.002, 1 / (step + 1))
            value -= rate * (push / (np.sqrt(square) + 1e-8) + _DECAY * value)
    inner = network.inner / scale
    return network._replace(inner=inner, inner_bias=network.inner_bias - inner @ mean)


def _slopes(
    network: Network, clues: Floats, errors: Floats, untouched: Floats, stakes: Floats
) -> Network:
    """The gradient of the expected error: whether a texel is taken, and by which pick."""
    flat = clues.reshape(-1, clues.shape[2])
    hidden = network.hidden(flat.T)
    odds = np.where(errors < _NO_CHOICE, network.odds(flat.T).reshape(errors.shape), -50)
    best = odds.max(axis=1, keepdims=True)
    chances = np.exp(odds - best)
    chances /= chances.sum(axis=1, keepdims=True)
    errors = np.minimum(errors, 60)
    expected = (chances * errors).sum(axis=1, keepdims=True)
    gain = (untouched[:, None] - expected).clip(-_MOST_AT_STAKE, _MOST_AT_STAKE)
    taken = 0.5 + 0.5 * np.tanh(best / 2)
    # Some cross entropy too, since the expected error has no slope where the network is sure.
    whether = 0.3 * abs(gain) * (taken - (gain > 0)) - gain * taken * (1 - taken)
    which = taken * chances * (errors - expected)
    outer = ((whether * (odds == best) + which) / stakes[:, None]).ravel().astype(np.float32)
    inner = network.outer[:, None] * outer * (hidden > 0)
    return Network(inner @ flat, inner.sum(axis=1), hidden @ outer, outer.sum())


def averaged(data: Examples, random: Generator) -> Network:
    """Several networks side by side, as one."""
    networks = [trained(data, random) for _ in range(_NETWORKS)]
    *weights, biases = zip(*networks, strict=True)
    inner, inner_bias, outer = map(np.concatenate, weights)
    return Network(inner, inner_bias, outer / _NETWORKS, np.asarray(np.mean(biases)))


def train(cases: list[Case], games: list[Case]) -> Network:
    random = np.random.default_rng(0)
    each = [examples(*lesson, random) for lesson in lessons(cases, games, random)]
    return averaged(Examples(*map(np.concatenate, zip(*each, strict=True))), random)
