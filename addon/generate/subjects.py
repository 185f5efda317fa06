"""What is to be colored: the swatches of some layers, as one list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..color.colors import Color, Palette
from ..color.named import NamedColor
from ..color.oklch import lab_of
from ..stack import variations
from ..stack.finishes import as_followed
from ..stack.method import Layer
from ..stack.params import Values
from ..stack.shown_colors import shown_colors
from ..stack.swatches import Swatch, Swatches
from .coverage import Coverage, assumed

NO_PAINT = -1


@dataclass(frozen=True, eq=False)
class Subject:
    """A layer in the colorway that the new ones start from.

    In a layer without swatches, each color, ramp and palette counts as one.
    """

    layer: Layer
    measured: Coverage | None = None
    others: Sequence[Layer] = ()  # The layer in the colorways that there are already.

    @cached_property
    def swatches(self) -> Swatches:
        return swatches_of(self.layer)

    @cached_property
    def coverage(self) -> Coverage:
        return self.measured or assumed(self.swatches)

    def values(self, swatches: Swatches) -> Values:
        """What gives the layer these swatches."""
        if "swaps" in self.layer.values:
            return {"swaps": swatches}
        new = {k.name: variations.painted(k.new, k.name) for k in swatches if k.new}
        return variations.varied(self.layer, lambda old, k: new[k](old, k) if k in new else old)


def swatches_of(layer: Layer) -> Swatches:
    if "swaps" in layer.values:
        return tuple(layer.values["swaps"])
    found: dict[str, Palette] = {}
    variations.varied(layer, lambda colors, name: found.setdefault(name, colors))
    return tuple(Swatch(k, variations.strongest(v), n) for k, (n, v) in enumerate(found.items()))


def worth_coloring(layers: Sequence[Layer]) -> list[int]:
    """Positions in one stack. Where it has swatches, its other layers are left as they are."""
    usable = [k for k, layer in enumerate(layers) if layer.enabled and swatches_of(layer)]
    return [k for k in usable if "swaps" in layers[k].values] or usable


class AllSwatches:
    """Those of all subjects in a row. Each array has a row for each, and numbers are rows."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.subjects = subjects
        self.swatches = [swatch for subject in subjects for swatch in subject.swatches]
        self.starts = np.cumsum([0, *(len(subject.swatches) for subject in subjects)]).tolist()
        sizes = np.array([subject.coverage.size for subject in subjects])
        self.shares = sizes / sizes.sum()  # Of each subject.
        self.areas = np.concatenate(
            [k.coverage.areas * share for k, share in zip(subjects, self.shares, strict=True)]
        )
        self.grains = np.concatenate([subject.coverage.grains for subject in subjects])
        self.contacts = np.zeros((len(self.swatches),) * 2)
        self.shown: list[Color] = []  # In the colorway that the new ones start from.
        self._rows: list[dict[int | None, int]] = []  # By id, among the swatches of its layer.
        for subject, start, end in zip(subjects, self.starts, self.starts[1:], strict=False):
            self.contacts[start:end, start:end] = subject.coverage.contacts
            self.shown += shown_colors(subject.swatches).values()
            rows: dict[int | None, int] = {k.id: n for n, k in enumerate(subject.swatches, start)}
            self._rows += [rows] * (end - start)
        self._followed = [as_followed(k, each.swatches) for each in subjects for k in each.swatches]
        self.paints = [self.row(n, k.paint) for n, k in enumerate(self.swatches)]
        self.old = lab_of([swatch.pick for swatch in self.swatches])

    def row(self, beside: int, id: int | None) -> int:
        """Of the swatch with this id in the same layer, or NO_PAINT."""
        return self._rows[beside].get(id, NO_PAINT)

    def can_follow(self, row: int) -> bool:
        """Whether a part would keep its finish if it followed its paint."""
        paint = self.swatches[self.paints[row]]
        return self.swatches[row].new is None or not paint.has_finish

    def recolored(self, new: Mapping[int, NamedColor | None]) -> list[Swatches]:
        """Each subject's swatches, with new colors by row. None lets a part follow its paint."""
        found = list(self.swatches)
        for row, given in new.items():
            color, name = given or (None, "")
            # A part that stops following its paint keeps the finish that it had from there.
            swatch = found[row].with_finish(self._followed[row].finish) if given else found[row]
            found[row] = replace(swatch, new=color, new_name=name)
        return [tuple(found[a:b]) for a, b in zip(self.starts, self.starts[1:], strict=False)]
