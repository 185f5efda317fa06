"""The finishes of a layer's swatches as a formula gets them. See `swatch_inputs.py`."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formula.choosing import choose
from ..formula.graph import FLOAT, Value, lift, variable
from ..formula.ops import Table, clamp, maximum, minimum, spread, vector
from .swatches import Swatch


class FinishSockets(NamedTuple):
    """A swatch's three values, and then how much each counts."""

    uniforms: tuple[str | None, ...]  # None in a channel that no colorway sets.
    differs: tuple[bool, ...]  # From colorway to colorway.


class FinishesShape(NamedTuple):
    swatches: tuple[FinishSockets | None, ...]
    table: str


class ChosenFinish(NamedTuple):
    values: Value  # From 0 to 1, as the amounts are.
    amounts: Value  # 0 in a channel that the swatch leaves alone.


def bind_finishes(
    name: str, colorways: Sequence[Sequence[Swatch]], is_stored: Sequence[bool]
) -> tuple[FinishesShape, dict[str, NDArray[np.float32]], NDArray[np.float32]]:
    """The shape, the uniforms, and a table that is laid out as that of `bind_swatches`.

    It holds each number plus 1, or 0 where the uniform counts.
    """
    is_set = np.array([[[v is not None for v in k.finish] for k in row] for row in colorways])
    rows = np.array([[[*k.finish_sockets().values()] for k in row] for row in colorways], "f4")
    used, differs = np.tile(is_set.any(axis=0), 2), (rows != rows[0]).any(axis=0)
    shapes, uniforms = list[FinishSockets | None](), dict[str, NDArray[np.float32]]()
    for k, swatch in enumerate(colorways[0]):
        keys = swatch.finish_sockets(name)
        uniforms.update(zip(keys, rows[0, k, :, None], strict=True))
        read = tuple(key if is_used else None for key, is_used in zip(keys, used[k], strict=True))
        shapes.append(FinishSockets(read, tuple(differs[k].tolist())) if any(read) else None)
    stored = (rows.clip(0, 1) + 1) * differs
    stored[~np.array(is_stored)] = 0
    colors = stored.reshape(len(rows), -1, 3)
    table = np.dstack([colors, np.ones(colors.shape[:2], np.float32)])
    return FinishesShape(tuple(shapes), f"{name}_finishes"), uniforms, table


class FinishInputs:
    """`row` is the colorway. If the program is `live`, some rows read the uniforms."""

    def __init__(self, shape: FinishesShape, row: Value, live: bool) -> None:
        self.swatches, self._row, self._live = shape.swatches, row, live
        self._table = Table(shape.table, row, row)

    @property
    def channels(self) -> tuple[bool, ...]:
        """For roughness, metallic and coat, whether any swatch sets it."""
        return tuple(any(k and k.uniforms[n] for k in self.swatches) for n in range(3))

    def chosen(
        self, index: Value, among: Sequence[FinishSockets | None], column: Value
    ) -> ChosenFinish:
        """`column` is where the chosen swatch starts in the table."""
        # Most swatches have no finish, and each run of those is one option.
        runs = [(sockets, len(list(run))) for sockets, run in groupby(among)]
        if len(runs) < len(among):
            starts = np.cumsum([count for _, count in runs[:-1]]).tolist()
            index = sum((index > start - 0.5 for start in starts), lift(0.0))
        halves = []
        for half in (0, 1):
            own = choose(index, [self._sockets(sockets, half) for sockets, _ in runs])
            if any(k and any(k.differs[half * 3 : half * 3 + 3]) for k in among):
                stored = self._table.at(column + half, self._row).color
                own = own * (1 - minimum(stored, 1.0)) + maximum(stored - 1, 0.0)
            halves.append(own)
        return ChosenFinish(*halves)

    def _sockets(self, sockets: FinishSockets | None, half: int) -> Value:
        """Kept from 0 to 1 before the choice, where Cycles does it once and not per sample."""
        if sockets is None:
            return spread(0.0)
        pairs = list(zip(*sockets, strict=True))[half * 3 : half * 3 + 3]
        return vector(
            *(
                clamp(variable(k, FLOAT)) if k and (self._live or not differs) else 0.0
                for k, differs in pairs
            )
        )
