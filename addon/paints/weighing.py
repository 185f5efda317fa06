"""Weighs the clues about each cell with a small network, fitted to artists' own colorways.

Grain hides edges from the rules, so they take too much of some rough surfaces and too little of
others. On clean art they are steadier than the network, which has no say there.
`tuning.py` says how to fit it again.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import tuning
from .cells import CellGrid
from .clues import CellClues
from .likeness import Floats
from .rules import CellDistances

WEIGHTS = Path(__file__).with_name("weights.json")
_MOST_CHANGE = 1.5
_BATCH = 128  # For larger products, BLAS starts threads that cost more than they save.


class Network(NamedTuple):
    inner: Floats  # (hidden, clues)
    inner_bias: Floats
    outer: Floats
    outer_bias: Floats

    def hidden(self, clues: Floats) -> Floats:
        sums = self.inner @ clues
        sums += self.inner_bias[:, None]
        return np.asarray(np.maximum(sums, 0, out=sums))

    def odds(self, clues: Floats) -> Floats:
        """For each column of clues, the log odds that it is the one sought."""
        count = clues.shape[1]
        batches = np.pad(clues, ((0, 0), (0, -count % _BATCH))).reshape(len(clues), -1, _BATCH)
        odds = self.outer @ self.hidden(batches.swapaxes(0, 1))
        return np.asarray(odds.ravel()[:count] + self.outer_bias)


@cache
def fitted_network(path: Path) -> Network:
    weights = json.loads(path.read_bytes())
    return Network(*(np.array(weights[name], np.float32) for name in Network._fields))


def weighed_distances(grid: CellGrid, rules: CellDistances) -> Floats:
    """The rules' result, corrected where a surface has grain."""
    clues = CellClues(grid, rules)
    trust = (clues.grain / tuning.SMOOTH - 1).clip(0, 1)
    if not trust.any():
        return rules.result
    changes = np.zeros_like(rules.result)  # Of the distances' logarithms.
    for number, plane in enumerate(changes):
        cells, values = clues.of_pick(number)
        by_rules = np.log(rules.result[number][cells] + 0.02)
        odds = fitted_network(WEIGHTS).odds(values) - tuning.RULES * by_rules
        plane[cells] = (odds / -tuning.ODDS - by_rules).clip(-_MOST_CHANGE, _MOST_CHANGE)
    # Its answers leap from cell to cell, which would show as blotches.
    changes = grid.pooled(changes.reshape(-1, *grid.weights.shape)).reshape(changes.shape)
    # It decides the doubtful cells only. What the rules are sure is a pick's stays so.
    most = np.log1p(np.square(np.square(rules.result / tuning.SURE)))
    return np.asarray(rules.result * np.exp(np.minimum(changes, most) * trust))
