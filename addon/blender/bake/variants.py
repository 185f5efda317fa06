"""What a bake makes: a material on some objects, in one colorway, and its pixels."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Material, Object
from numpy.typing import DTypeLike

from ...cache import Recent
from ...color.colors import Color, as_palette
from ...color.data_maps import fitted_data
from ...color.pixels import Pixels
from ...color.resample import fitted
from ...stack.method import Layer
from ...stack.program import Program, changed_finish_channels, compile_stack
from ...stack.recolor import Pending, Source
from ..data import images
from ..material.channels import kind_of
from ..material.reading import Reading
from .finish_packing import StretchedPicture
from .finish_plan import finish_program
from .inputs import Input, KeptPicture


@dataclass(frozen=True, eq=False)
class Target:
    """A material on those objects that can all wear the same baked textures."""

    reading: Reading
    objects: tuple[Object, ...]
    inputs: tuple[Input, ...]
    pictures: Recent[Pixels]
    label: str = ""  # Tells apart the targets of one material.
    is_finished: bool = False  # Its color is the one that the shader gets, as files need it.

    @property
    def material(self) -> Material:
        return self.reading.material


@dataclass(frozen=True, eq=False)
class Variant:
    """A target in one colorway."""

    target: Target
    colorway: str
    layers: tuple[Layer, ...]  # The stack's own, and then those of `Reading.shading`.
    shown_on: tuple[Object, ...]  # The objects that show this colorway now.

    @property
    def own_layers(self) -> tuple[Layer, ...]:
        return self.layers[: len(self.target.reading.layers)]

    @property
    def shows_alpha(self) -> bool:
        changed = any(layer.enabled and layer.changes_alpha for layer in self.layers)
        return changed or self.target.reading.is_see_through

    def needs(self, input: Input) -> bool:
        """False for a map of the finish that this colorway plainly leaves as it is."""
        if input.finish is None or self.must_bake(input):
            return True
        return not input.finish.starts.keys().isdisjoint(changed_finish_channels(self.layers))

    def must_bake(self, input: Input) -> bool:
        """Whether nodes make this finish, and it is for a file, which cannot hold those."""
        return bool(input.finish and input.finish.has_nodes and self.target.is_finished)

    def program(self, input: Input) -> Program:
        layers = self.layers if input.channel == "color" else self.own_layers
        options = self.target.reading.options(input.channel)
        program = finish_program(layers) if input.finish else compile_stack(layers, options)
        kept = self.target.pictures
        return program._replace(images={k: KeptPicture(v, kept) for k, v in program.images.items()})

    def source(self, input: Input, tile: int, size: int | None = None) -> Source:
        return input.source(tile, size, self.program(input), self.colorway)

    def pixels(self, input: Input, tile: int, size: int | None, kind: DTypeLike | None) -> Pixels:
        """One tile, recolored. `size` is that of the longer side; None keeps the source's."""
        return self.begin(input, tile, size, kind)[0]()

    def begin(
        self, input: Input, tile: int, size: int | None, kind: DTypeLike | None
    ) -> tuple[Pending, int]:
        """The rest of `pixels`, for any thread to do, and how many values the source has."""
        program = self.program(input)
        source = input.source(tile, size, program, self.colorway)
        pending = source.begin(program, kind)
        return lambda: fitted(pending(), size), source.pixels.size

    def finish_map(self, input: Input, tile: int, size: int | None) -> tuple[Pixels, bool]:
        """One tile, and whether the material's own inputs would not do in its place."""
        assert input.finish
        program, kept = self.program(input), self.target.pictures
        source = input.source(tile, size, program, self.colorway)
        shape = source.pixels.shape[1], source.pixels.shape[0]
        fitting = {
            how.image: KeptPicture(StretchedPicture(program.images[how.image], shape), kept)
            for how in program.graph.samplings
            if how.closest
        }
        program = program._replace(images={**program.images, **fitting})
        pixels, is_changed = input.finish.pixels(source, program, tile)
        return fitted_data(pixels, size), is_changed or self.must_bake(input)

    def is_past_white(self, input: Input, size: int | None) -> bool:
        """Whether nodes make a glow so bright that only floats can hold it."""
        glows = (
            kind_of(input.channel) == "emission" or self.target.reading.shader_color.role != "color"
        )
        if not glows or input.rendering is None or input.finish:
            return False
        return bool(self.source(input, min(input.tiles), size).pixels[..., :3].max() > 1.005)

    def flat_color(self, input: Input) -> Color | None:
        """The result of an input that `is_flat`: a gray for a finish, or None if that stays."""
        if input.finish:
            pixels, is_changed = self.finish_map(input, images.FIRST_TILE, None)
            return as_palette(pixels[0].clip(0, 1))[0] if is_changed else None
        return as_palette(self.pixels(input, images.FIRST_TILE, None, np.float32)[0].clip(0))[0]
