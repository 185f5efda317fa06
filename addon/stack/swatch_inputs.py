"""A layer's swatches as a formula gets them: to be chosen by number, texel by texel.

What differs between the colorways of one program goes in a table, with a row for each colorway.
A lookup for each swatch, as other values have, would overflow Cycles' stack.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formula.graph import FLOAT, VECTOR, Value, lift, variable
from ..formula.ops import Table, choose, clamp, mix, rounded, spread, vector
from .finish_inputs import ChosenFinish, FinishesShape, FinishInputs
from .swatches import Swatch


class SwatchSockets(NamedTuple):
    """A swatch's color, its contrast and, for a part, whether it has a color of its own."""

    uniforms: tuple[str, ...]
    differs: tuple[bool, ...]  # From colorway to colorway.

    @property
    def is_part(self) -> bool:
        return len(self.uniforms) > 2


class SwatchesShape(NamedTuple):
    swatches: tuple[SwatchSockets, ...]
    table: str
    finishes: FinishesShape | None = None


class ChosenSwatch(NamedTuple):
    color: Value
    contrast: Value
    own: Value  # Means something only for a part.


def bind_swatches(
    name: str, colorways: Sequence[Sequence[Swatch]]
) -> tuple[SwatchesShape, dict[str, NDArray[np.float32]], NDArray[np.float32]]:
    """The shape, the uniforms, which are named as the first colorway's sockets, and the table.

    The table has two texels for each swatch, and then again for each paint. One has the color and
    whether it counts, and the other the contrast, `own`, and whether each of those counts.
    """
    rows = np.array([[_numbers(each) for each in row] for row in colorways], np.float32)
    rows = rows.reshape(len(colorways), -1, 5)
    varies = (rows != rows[0]).any(axis=0)
    differs = np.column_stack([varies[:, :3].any(axis=1), varies[:, 3:]])
    shapes, uniforms = [], dict[str, NDArray[np.float32]]()
    for swatch, own, flags in zip(colorways[0], rows[0], differs.tolist(), strict=True):
        keys = tuple(swatch.sockets(name))
        uniforms.update(zip(keys, (own[:3], own[3:4], own[4:]), strict=False))
        shapes.append(SwatchSockets(keys, tuple(flags[: len(keys)])))
    counts = np.broadcast_to(differs, (*rows.shape[:2], 3))
    texels = np.dstack([rows[..., :3], counts[..., :1], rows[..., 3:], counts[..., 1:]])
    is_paint = np.array([not shape.is_part for shape in shapes], bool)
    table = np.hstack([texels, texels[:, is_paint]]).reshape(len(rows), -1, 4)
    return SwatchesShape(tuple(shapes), f"{name}_colorways"), uniforms, table


def _numbers(swatch: Swatch) -> tuple[float, ...]:
    return (*swatch.color[:3], swatch.contrast, swatch.is_part and swatch.new is not None)


def _column(index: Value, count: int, first: int = 0) -> Value:
    return (clamp(rounded(index), 0.0, count - 1.0) + first) * 2


class SwatchInputs:
    """`row` is the colorway. If the program is `live`, number 0 reads the uniforms."""

    def __init__(self, shape: SwatchesShape, row: Value, live: bool) -> None:
        self._swatches, self._row, self._live = shape.swatches, row, live
        self._table = Table(shape.table, row, row)
        self._paints = [swatch for swatch in shape.swatches if not swatch.is_part]
        self.finishes = shape.finishes and FinishInputs(shape.finishes, row, live)

    def __len__(self) -> int:
        return len(self._swatches)

    @property
    def has_parts(self) -> bool:
        return len(self._paints) < len(self)

    def at(self, position: Value) -> ChosenSwatch:
        return self._chosen(position, self._swatches, 0)

    def paint(self, rank: Value) -> ChosenSwatch:
        """By its number among the paints, which is less work where no part can be."""
        return self._chosen(rank, self._paints, len(self)) if self._paints else self.at(lift(0.0))

    def finish_at(self, position: Value) -> ChosenFinish:
        assert self.finishes
        return self.finishes.chosen(position, self.finishes.swatches, _column(position, len(self)))

    def paint_finish(self, rank: Value) -> ChosenFinish | None:
        """By its number among the paints. None if no paint has a finish."""
        assert self.finishes
        pairs = zip(self.finishes.swatches, self._swatches, strict=True)
        among = [finish for finish, swatch in pairs if not swatch.is_part]
        column = _column(rank, len(among), len(self))
        return self.finishes.chosen(rank, among, column) if any(among) else None

    def _chosen(self, index: Value, among: Sequence[SwatchSockets], first: int) -> ChosenSwatch:
        sockets = [self._sockets(swatch) for swatch in among]
        color = choose(index, [spread(each[0]) for each in sockets])
        numbers = choose(
            index, [vector(k[1], k[2], 0.0) if k[2:] else spread(k[1]) for k in sockets]
        )
        column = _column(index, len(among), first)
        is_stored = self._row > 0.5 if self._live else 1.0
        if any(swatch.differs[0] for swatch in among):
            stored = self._table.at(column, self._row)
            color = mix(color, stored.color, stored.alpha * is_stored)
        if any(any(swatch.differs[1:]) for swatch in among):
            stored = self._table.at(column + 1, self._row)
            counts = vector(stored.color.z, stored.alpha, 0.0)
            numbers = mix(numbers, stored.color, counts * is_stored)
        return ChosenSwatch(color, numbers.x, numbers.y)

    def _sockets(self, swatch: SwatchSockets) -> list[Value]:
        return [
            variable(name, width) if self._live or not differs else lift(0.0)
            for name, differs, width in zip(*swatch, (VECTOR, FLOAT, FLOAT), strict=False)
        ]
