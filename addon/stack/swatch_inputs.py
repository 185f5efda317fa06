"""A layer's swatches as a formula gets them: to be chosen by number, texel by texel.

What differs between the colorways of one program goes in a table, with a row for each colorway.
A lookup for each swatch, as other values have, would overflow Cycles' stack.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formula.choosing import choose, choose_flag
from ..formula.graph import FLOAT, VECTOR, Value, lift, variable
from ..formula.ops import Table, clamp, dot, maximum, mix, shared
from ..paints.repainting import CONTRAST
from .finish_inputs import ChosenFinish, FinishesShape, FinishInputs
from .swatches import SAME_COLOR, Swatch, Swatches

_OLD = "_old"  # Ends the name of the uniform that holds a swatch's color in the texture.
_UNREAD = {FLOAT: lift(0.0), VECTOR: lift((0.0, 0.0, 0.0))}  # In place of what the table holds.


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
    own: Value  # 1 for a part that does not follow its paint.


@lru_cache(maxsize=64)
def bind_swatches(
    name: str, colorways: tuple[Swatches, ...], is_stored: tuple[bool, ...]
) -> tuple[SwatchesShape, dict[str, NDArray[np.float32]], NDArray[np.float32]]:
    """The shape, the uniforms, which are named as the first colorway's sockets, and the table.

    The table has two texels for each swatch. One has the color and whether it counts, and the other
    the contrast, `own`, and whether each of those counts.
    """
    rows = np.array([[_numbers(each) for each in row] for row in colorways], np.float32)
    rows = rows.reshape(len(colorways), -1, 5)
    varies = (rows != rows[0]).any(axis=0)
    differs = np.column_stack([varies[:, :3].any(axis=1), varies[:, 3:]])
    shapes, uniforms = [], dict[str, NDArray[np.float32]]()
    for swatch, own, flags in zip(colorways[0], rows[0], differs.tolist(), strict=True):
        keys = tuple(swatch.sockets(name))
        uniforms.update(zip(keys, (own[:3], own[3:4], own[4:]), strict=False))
        uniforms[keys[0] + _OLD] = np.array(swatch.pick[:3], np.float32)
        shapes.append(SwatchSockets(keys, tuple(flags[: len(keys)])))
    counts = np.broadcast_to(differs, (*rows.shape[:2], 3))
    texels = np.dstack([rows[..., :3], counts[..., :1], rows[..., 3:], counts[..., 1:]])
    table = texels.reshape(len(rows), -1, 4)
    table[~np.array(is_stored)] = 0
    return SwatchesShape(tuple(shapes), f"{name}_colorways"), uniforms, table


def _numbers(swatch: Swatch) -> tuple[float, ...]:
    return (*swatch.color[:3], swatch.contrast, swatch.is_part and swatch.new is not None)


@shared
def has_own_color(old: Value, new: Value, own: Value) -> Value:
    """1 if a part does not follow its paint."""
    return dot(new - old, new - old) * (0.5 / SAME_COLOR**2) + own > 0.5


@shared
def is_repainted(old: Value, new: Value, contrast: Value) -> Value:
    """1 if a swatch changes anything."""
    return dot(new - old, new - old) + abs(contrast - CONTRAST) > SAME_COLOR**2


class SwatchInputs:
    """`row` is the colorway. If the program is `live`, some rows read the uniforms."""

    def __init__(self, shape: SwatchesShape, row: Value, live: bool) -> None:
        self._swatches, self._row, self._live = shape.swatches, row, live
        self._table = Table(shape.table, row, row)
        self._options = list(zip(*map(self._from_sockets, shape.swatches), strict=True))
        self.finishes = shape.finishes and FinishInputs(shape.finishes, row, live)

    def __len__(self) -> int:
        return len(self._swatches)

    @property
    def has_parts(self) -> bool:
        return any(swatch.is_part for swatch in self._swatches)

    @property
    def any_acts(self) -> Value:
        """0 while no color changes. Cycles works that out once, and then skips the rest."""
        if any(any(swatch.differs) for swatch in self._swatches):
            return lift(1.0)
        acting = (
            own if swatch.is_part else is_repainted(_old(swatch), color, contrast)
            for swatch, color, contrast, own in zip(self._swatches, *self._options, strict=True)
        )
        return maximum(*acting)

    def at(self, position: Value) -> ChosenSwatch:
        color, contrast = (choose(position, each) for each in self._options[:2])
        flags = {k: own for k, own in enumerate(self._options[2]) if self._swatches[k].is_part}
        own = choose_flag(position, flags)
        first, second = (self._table.at(self._column(position) + k, self._row) for k in (0, 1))
        return ChosenSwatch(
            self._or_stored(0, color, first.color, first.alpha),
            self._or_stored(1, contrast, second.color.x, second.color.z),
            self._or_stored(2, own, second.color.y, second.alpha),
        )

    def finish_at(self, position: Value, of_paint: bool = False) -> ChosenFinish | None:
        """`of_paint` says that no part can be there, which is less work. None if none has one."""
        assert self.finishes
        pairs = zip(self.finishes.swatches, self._swatches, strict=True)
        among = [None if of_paint and swatch.is_part else finish for finish, swatch in pairs]
        return self.finishes.chosen(position, among, self._column(position)) if any(among) else None

    def _column(self, position: Value) -> Value:
        return clamp(position, 0.0, len(self) - 1.0) * 2

    def _or_stored(self, field: int, own: Value, stored: Value, counts: Value) -> Value:
        if not any(any(swatch.differs[field : field + 1]) for swatch in self._swatches):
            return own
        return mix(own, stored, counts)

    def _from_sockets(self, swatch: SwatchSockets) -> ChosenSwatch:
        """What is worked out here, before the choice, Cycles works out once and not per sample."""
        color, contrast, *own = (
            variable(name, width) if self._live or not differs else _UNREAD[width]
            for name, differs, width in zip(*swatch, (VECTOR, FLOAT, FLOAT), strict=False)
        )
        if not own:
            return ChosenSwatch(color, contrast, lift(0.0))
        return ChosenSwatch(color, contrast, has_own_color(_old(swatch), color, own[0]))


def _old(swatch: SwatchSockets) -> Value:
    return variable(swatch.uniforms[0] + _OLD, VECTOR)
