"""Fits a network that chooses, so that its choices come closest to the artists'."""

from typing import NamedTuple

import numpy as np
from colorway.addon.paints.likeness import Floats
from colorway.addon.paints.weighing import Network
from numpy.random import Generator

_HIDDEN, _NETWORKS = 16, 3  # The mean of several depends less on chance than one does.
_RATE = 0.012
_DECAY, _NOISE = 0.01, 0.1  # Both keep the network from learning its cases by heart.
_MOST_AT_STAKE = 25  # No one example counts for more than such an error.
NO_CHOICE = 1000.0


class Examples(NamedTuple):
    clues: Floats  # (examples, choices, clues)
    errors: Floats  # (examples, choices), or NO_CHOICE where an example has fewer.
    untouched: Floats  # The error if nothing is chosen.
    weights: Floats


def trained(data: Examples, steps: int, batch: int, random: Generator) -> Network:
    """By Adam, on clues that are scaled alike. The result takes them unscaled."""
    worst = np.where(data.errors < NO_CHOICE, data.errors, data.untouched[:, None]).max(axis=1)
    stakes = np.maximum(worst, data.untouched) - np.minimum(data.errors.min(axis=1), data.untouched)
    stakes = np.minimum(stakes, _MOST_AT_STAKE)
    chances = (stakes * data.weights).astype(np.float64)
    batches = random.choice(len(stakes), (steps, batch), p=chances / chances.sum())
    first = batches[:100].ravel()
    some = data.clues[first][data.errors[first] < NO_CHOICE].astype(np.float32)
    mean, scale = some.mean(axis=0), some.std(axis=0)
    shapes = (_HIDDEN, len(mean)), _HIDDEN, _HIDDEN, ()
    network = Network(*(np.asarray(random.normal(0, 0.1, each), np.float32) for each in shapes))
    pushes, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    for step, at in enumerate(batches):
        clues = (data.clues[at] - mean) / scale
        clues += random.standard_normal((batch, 1, len(mean)), np.float32) * _NOISE
        slopes = _slopes(network, clues, data.errors[at], data.untouched[at], stakes[at])
        rate = _RATE * min((step + 1) / 500, 1) * (1 - step / steps)
        for value, slope, push, square in zip(network, slopes, pushes, squares, strict=True):
            push += (slope - push) * 0.1
            square += (slope * slope - square) * max(0.002, 1 / (step + 1))
            value -= rate * (push / (np.sqrt(square) + 1e-8) + _DECAY * value)
    inner = network.inner / scale
    return network._replace(inner=inner, inner_bias=network.inner_bias - inner @ mean)


def _slopes(
    network: Network, clues: Floats, errors: Floats, untouched: Floats, stakes: Floats
) -> Network:
    """The gradient of the expected error: whether anything is chosen, and what."""
    flat = clues.reshape(-1, clues.shape[2])
    hidden = network.hidden(flat.T)
    odds = np.where(errors < NO_CHOICE, network.odds(flat.T).reshape(errors.shape), -50)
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


def averaged(each: list[Examples], steps: int, batch: int, random: Generator) -> Network:
    """Several networks side by side, as one."""
    data = Examples(*map(np.concatenate, zip(*each, strict=True)))
    networks = [trained(data, steps, batch, random) for _ in range(_NETWORKS)]
    *weights, biases = zip(*networks, strict=True)
    inner, inner_bias, outer = map(np.concatenate, weights)
    return Network(inner, inner_bias, outer / _NETWORKS, np.asarray(np.mean(biases)))
