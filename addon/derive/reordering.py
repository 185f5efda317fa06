"""Moves the entries of an Indexed Palette layer, and its indices with them, so the picture stays.

An `order` has, for each new place, the entry's old one.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..color.colors import Palette
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..methods.indexed import METHOD, default_step, read_index, step_of, write_index
from ..stack.params import Values
from ..stack.recolor import Source

Run = tuple[int, int]  # A first and a last index.
Order = Sequence[int]
RunRule = Callable[[Run, Order], Run]  # Where a run lies after the entries have moved.


def moved(count: int, index: int, to: int) -> list[int]:
    _check_indices(count, [index, to])
    order = list(range(count))
    order.insert(to, order.pop(index))
    return order


def gathered(count: int, chosen: Sequence[int]) -> tuple[list[int], Run]:
    """The chosen entries side by side in the given order, where the lowest of them was."""
    _check_indices(count, chosen)
    if len(chosen := list(dict.fromkeys(chosen))) < 2:
        raise ColorwayError("Choose at least two colors to cycle")
    rest, first = [k for k in range(count) if k not in chosen], min(chosen)
    return [*rest[:first], *chosen, *rest[first:]], (first, first + len(chosen) - 1)


def _check_indices(count: int, indices: Sequence[int]) -> None:
    for index in indices:
        if not 0 <= index < count:
            raise ColorwayError(f"There is no index {index}; the palette has 0 to {count - 1}")


def keeping_run(order: Order, run: Run | None) -> list[int]:
    """Where the order would scatter the run that cycles, it is sorted by itself instead."""
    if run is None or _hull(run, order) == _first_stretch(run, order):
        return list(order)
    inside = [k for k in order if run[0] <= k <= run[1]]
    rest = [k for k in order if not run[0] <= k <= run[1]]
    return [*rest[: run[0]], *inside, *rest[run[0] :]]


def _hull(run: Run, order: Order) -> Run:
    places = [place for place, k in enumerate(order) if run[0] <= k <= run[1]]
    return places[0], places[-1]


def _first_stretch(run: Run, order: Order) -> Run:
    first = _hull(run, order)[0]
    return first, first + run[1] - run[0]


def run_after_move(index: int) -> RunRule:
    """An entry that is moved into the run joins it, and one that is moved away leaves it."""

    def rule(run: Run, order: Order) -> Run:
        whole = _hull(run, order)
        if whole == _first_stretch(run, order) or not run[0] <= index <= run[1]:
            return whole
        return _hull(run, [-1 if k == index else k for k in order])

    return rule


def _shown(values: Values, count: int) -> NDArray[np.intp]:
    """The entry that each index shows, or -1 for none. The layer's own formula says."""
    numbers = tuple((float(k), 0.0, 0.0, 1.0) for k in range(len(values["palette"])))
    kept = {name: values[name] for name in ("offset", "shift", "cycle")}
    layer = METHOD.layer({**kept, "palette": numbers, "step": 1.0, "wide": True})
    texels = write_index(np.full((1, count, 4), 255, np.uint8), np.arange(count), layer.values)
    result = Source(texels).recolor([layer], np.float32)[0]
    return np.asarray(np.where(result[:, 3] > 0, np.rint(result[:, 0]), -1), np.intp)


def _entries(values: Values, numbers: NDArray[np.intp]) -> Values:
    palette, shadows = values["palette"], values["shadows"]
    return {
        "palette": tuple(palette[k] if k >= 0 else (0.0, 0.0, 0.0, 0.0) for k in numbers),
        "shadows": tuple(shadows[min(k, len(shadows) - 1)] for k in numbers)
        if len(shadows) > 1
        else shadows,
    }


def shown_palette(values: Values) -> Palette:
    """Each index's color at the present offset."""
    palette: Palette = _entries(values, _shown(values, len(values["palette"])))["palette"]
    return palette


class Reordering:
    """One move of entries, for a layer's colorways and for the index textures that it reads."""

    def __init__(
        self,
        colorways: Sequence[Values],
        textures: Sequence[Pixels],
        order: Order,
        run: Run | RunRule | None = None,
        is_animated: bool = False,
    ) -> None:
        """`run` is a new run to cycle, or how the old one moves. An animated offset is left."""
        self._old = colorways[0]
        self._shades = any(each["shade"] != "none" for each in colorways)
        if len({(step_of(each), each["wide"]) for each in colorways}) > 1:
            raise ColorwayError(
                "The colorways read the indices differently; give them all the same Step first"
            )
        # A shorter palette is filled up with what its missing indices show now.
        used = (int(read_index(texture, self._old).max()) + 1 for texture in textures)
        self._count = max(len(order), *used, 0)
        self._order, self._run, self._is_animated = list(order), run or _hull, is_animated
        most = 65535 if self._old["wide"] else 255
        if self._count - 1 > most:
            raise ColorwayError("The texture has more indices than a palette holds; raise Step")
        self._step = step_of(self._old)
        if self._step < 1 or (self._count - 1) * self._step > most + 0.01:
            self._step = 1.0 if self._old["wide"] else default_step(self._count)

    def _whole(self, count: int) -> list[int]:
        return [*self._order, *range(len(self._order), count)]

    def values(self, old: Values) -> Values:
        order = self._whole(max(self._count, len(old["palette"])))
        run = (
            (old["cycle"] and self._run(old["cycle"], order)) if callable(self._run) else self._run
        )
        at_rest, shown = _shown({**old, "offset": 0.0}, len(order)), _shown(old, len(order))
        new = {**_entries(old, at_rest[order]), "cycle": run}
        if step_of({**old, **new}) != self._step:
            new["step"] = self._step
        after = at_rest[order][_shown({**old, **new}, len(order))]
        if self._is_animated or np.array_equal(after, shown[order]):
            return new
        if old["shift"] != "loop":  # Taking a clamped offset into the palette would lose colors.
            raise ColorwayError("Set Offset to 0 first, in every colorway")
        return {**new, **_entries(old, shown[order]), "offset": 0.0}

    def texture(self, old: Pixels) -> Pixels:
        places = np.argsort(self._whole(self._count))[read_index(old, self._old)]
        new = write_index(old, places, {**self._old, "step": self._step})
        is_gray = (old[..., :2] == old[..., 1:3]).all()
        if is_gray and not self._old["wide"] and not self._shades:
            new[..., 1:3] = new[..., :1]
        return new
