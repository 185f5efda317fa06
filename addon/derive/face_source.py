"""Recolors a texture for faces that give the layers different numbers, on a `FaceLayout`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from ..color.distinct import gather, split_by
from ..color.pixels import Picture, Pixels
from ..parts.arrays import Flags, Floats, Ints
from ..stack.laid_images import LaidImages
from ..stack.method import Layer
from ..stack.program import Program
from ..stack.recolor import FinishSource, Pending, Source
from .face_layout import FaceLayout
from .texel_copies import TexelPairs

FaceNumbers = Mapping[str, Floats]  # For each uniform that faces feed, its value in each group.
_SAME = 1  # Looks count as the same if their bytes differ by no more.


class ChosenTexels:
    """Some texels of a source, each as one group of faces shows it. Keep it for all colorways."""

    def __init__(self, source: Source, index: Ints, groups: Ints, numbers: FaceNumbers) -> None:
        """`index` is flat, counted from the top row."""
        height, width = source.pixels.shape[:2]
        uv = np.zeros((1, len(index), 4), np.float32)
        uv[0, :, 0], uv[0, :, 1] = (
            (index % width + 0.5) / width,
            1 - (index // width + 0.5) / height,
        )
        varying = {
            **{k: v.reshape(-1, 4)[None, index] for k, v in source.varying.items()},
            **{
                k: np.broadcast_to(v.astype("f4")[groups, None], uv.shape)
                for k, v in numbers.items()
            },
            "uv": uv,
            "size": np.broadcast_to(np.array([width, height, 1, 1], np.float32), uv.shape),
        }
        texels = source.pixels.reshape(-1, 4)[None, index]
        kind = FinishSource if isinstance(source, FinishSource) else Source
        self._source = kind(texels, source.factor, varying, source.fixed)
        self._is_plain = not source.varying
        self._groups, self._images = groups, LaidImages()
        self._distinct: tuple[dict[str, Picture], Source, Ints] | None = None

    def run(self, program: Program, kind: DTypeLike | None = None) -> Pixels:
        """Of the shape (n, 4)."""
        source = self._source
        laid = self._images.of(program, {"": source.varying["uv"]})
        source = replace(source, varying={**source.varying, **laid})
        stored = [source.pixels, *laid.values()]
        if not self._is_plain or not _goes_by_bytes(program, stored):
            return source.run(program, kind).reshape(-1, 4)
        if self._distinct is None or self._distinct[0] != program.images:
            self._distinct = program.images, *self._without_repeats(source, stored)
        _, fewer, rows = self._distinct
        return gather(fewer.run(program, kind).reshape(-1, 4), rows)

    def _without_repeats(self, source: Source, stored: Sequence[Pixels]) -> tuple[Source, Ints]:
        """One of each texel that differs in its group, color or maps, and each texel's place."""
        places, rows = split_by(self._groups, int(self._groups.max()) + 1, stored)
        varying = {name: each[:, places] for name, each in source.varying.items()}
        return replace(source, pixels=source.pixels[:, places], varying=varying), rows


def _goes_by_bytes(program: Program, stored: Sequence[Pixels]) -> bool:
    """Whether a texel's place counts only through these pixels, and they are all 8-bit."""
    steps = program.graph.steps
    uv = next((n for n, k in enumerate(steps) if k.op == "input" and k.detail == "uv"), None)
    only_sampled = all(step.op == "sample" for step in steps if uv in step.args)
    return only_sampled and all(each.dtype == np.uint8 for each in stored)


def look_different(
    source: Source, programs: Sequence[Program], numbers: FaceNumbers, uv: Floats, pairs: Ints
) -> Flags:
    """Whether at each point (n, 2) the two groups (2, n) differ with any of the programs."""
    height, width = source.pixels.shape[:2]
    x, y = (uv * (width, height)).astype(np.intp).T
    index = (height - 1 - y) * width + x
    different = np.zeros(len(uv), bool)
    texels = ChosenTexels(source, np.tile(index, 2), pairs.ravel(), numbers)
    for program in programs:
        one, other = np.split(texels.run(program, np.uint8).astype(np.int16), 2)
        different |= (abs(one - other) > _SAME).any(axis=1)
        if different.all():
            break
    return different


@dataclass(frozen=True, eq=False, kw_only=True)
class FaceSource(Source):
    """`pixels` is the old texture, and the results are the new one. `fixed` is for group 0."""

    layout: FaceLayout
    numbers: FaceNumbers

    @cached_property
    def _pairs(self) -> TexelPairs:
        copies, groups, _ = self.layout
        height, width = self.pixels.shape[:2]
        return copies.pairs((width, height), copies.copied | (groups > 0))

    @cached_property
    def _chosen(self) -> ChosenTexels:
        groups = self.layout.groups.ravel()[self._pairs.cells]
        return ChosenTexels(self, self._pairs.old, groups, self.numbers)

    def begin(self, program: Program, kind: DTypeLike | None = None) -> Pending:
        result = super().begin(program, kind)()
        if self.layout.copies.growth != (1, 1):
            result = self.layout.copies.continued(result)
        if len(self._pairs.new):
            result.reshape(-1, 4)[self._pairs.new] = self._chosen.run(program, kind)
        return lambda: result

    def incoming(self, layers: Sequence[Layer]) -> Pixels:
        return self.recolor(layers)

    def unchanged(self) -> Pixels:
        """The new texture as it is with no layer."""
        return self.layout.copies.applied(self.pixels)


class FaceFinishSource(FaceSource, FinishSource):
    """The same for roughness, metallic and coat."""
