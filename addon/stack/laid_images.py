"""A program's images, for a source whose texels do not lie as theirs do."""

from collections.abc import Mapping

import numpy as np

from ..color.pixels import Picture, Pixels
from ..color.resample import sample
from ..color.triangles import texels_at
from ..formula.ops import Sampling
from ..parallel import in_parts
from .program import Program


class LaidImages:
    """Keeps those of the last program, which the next colorway mostly has too."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Sampling, Picture], Pixels] = {}

    def of(self, program: Program, places: Mapping[str, Pixels]) -> dict[str, Pixels]:
        """For `Source.varying`. `places` has each texel's UV, by how the images' names start."""
        kept, self._kept, laid = self._kept, {}, {}
        for start, uv in places.items():
            for how in (how for how in program.graph.samplings if how.image.startswith(start)):
                key = how, program.images[how.image]
                found = kept[key] if key in kept else _laid(key[1].pixels(), uv, how)
                laid[how.image] = self._kept[key] = found
        return laid


def _laid(pixels: Pixels, uv: Pixels, how: Sampling) -> Pixels:
    if how.closest:  # As they are stored, which is smaller and lets equal texels be found.
        return texels_at(pixels, uv.reshape(-1, 4)[:, :2]).reshape(uv.shape)
    points, result = uv.reshape(-1, 4), np.empty(uv.shape, np.float32).reshape(-1, 4)

    def work(part: slice) -> None:
        result[part] = sample(pixels, points[part].T, how.raw, closest=False).T

    in_parts(work, len(points))
    return result.reshape(uv.shape)
