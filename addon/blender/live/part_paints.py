"""Which paint each part of a model follows, and the maps in which it follows that one alone."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from bpy.types import Image, Material

from ... import parts
from ...arrays import Array
from ...color.colors import Color
from ...paints.cells import stored_bytes
from ...paints.palette_art import palette_colors
from ...stack.method import Layer
from ...stack.swatches import Swatch, Swatches
from ..material.coating import Coating
from . import share_images
from .part_model import PartModel


class PartPaints:
    """`above` has the layers above this one, for each material that has a share map."""

    def __init__(
        self, model: PartModel, layer: Layer, above: Mapping[Material, Sequence[Layer]]
    ) -> None:
        self.model, self.layer, self.above = model, layer, above
        self.swatches: Swatches = layer.values["swaps"]
        self.positions = [k for k, swatch in enumerate(self.swatches) if not swatch.is_part]
        self.probes, self.materials = parts.PaintProbes.of(model.analysis), model.materials

    def has_maps_on(self, inside: Array) -> bool:
        """Whether share maps tell about all of these samples."""
        worn = np.unique(self.probes.materials[inside[self.probes.samples]])
        return bool(self.positions and len(worn)) and all(
            self.materials[k] in self.above for k in worn
        )

    def paint_of(self, inside: Array, color: Color) -> Swatch | None:
        """For a part with these samples."""
        rank = self.claims.paint_of(inside, color)
        return None if rank is None else self.swatches[self.positions[rank]]

    @cached_property
    def claims(self) -> parts.PaintClaims:
        keys = tuple(
            share_images.paints_key(self.model.coatings[k], self.layer, self.above[k])
            if k in self.above
            else None
            for k in self.materials
        )
        return self.model.analyzed.claims.get(keys, self._claims)

    def _claims(self) -> parts.PaintClaims:
        probes = self.probes
        texels, unsure = np.zeros((len(probes.uv), 4), np.uint8), np.zeros(len(probes.uv), bool)
        for number, material in enumerate(self.materials):
            if material in self.above:
                at, coating = probes.materials == number, self.model.coatings[material]
                above = self.above[material]
                texels[at] = share_images.paints_at(coating, self.layer, above, probes.uv[at])
                unsure[at] = not _is_palette_art(coating)
        softness = [self.swatches[k].softness for k in self.positions]
        return parts.PaintClaims(self.model.analysis, texels, unsure, softness)

    @cached_property
    def mends(self) -> list[parts.Mend]:
        colors = {n + 1: k.pick for n, k in enumerate(self.swatches) if k.is_part}
        return list(self.claims.mends(self.model.labels(self.swatches), colors))

    def image(self, paints: Image, maps: parts.PartMaps, model_key: str) -> Image:
        """A material's map of the paints, without the blotches in its parts."""
        if not self.positions:
            return paints
        is_here = (self.probes.materials == maps.material) & self.claims.unsure
        labels = np.bincount(maps.labels[self.probes.samples[is_here]], minlength=256)
        own = [mend for mend in self.mends if labels[mend.label]]
        if not any(mend.losers for mend in own):
            return paints
        mend = partial(
            parts.mended, positions=self.positions, maps=maps, claims=self.claims, mends=own
        )
        return share_images.mended_image(paints, (model_key, maps.key, own), mend)


def _is_palette_art(coating: Coating) -> bool:
    """There a color means the same wherever it is."""
    pixels = coating.pixels()
    assert pixels is not None
    return palette_colors(stored_bytes(pixels)) is not None
