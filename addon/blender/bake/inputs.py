"""What a stack starts from, as pixels. Texels are read directly wherever that is enough."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Mesh, NodeSocket, Object, ShaderNodeTexImage

from ...cache import Recent
from ...color.pixels import Picture, Pixels, convert, opaque_value
from ...derive.texel_copies import TexelCopies
from ...stack.method import Layer
from ...stack.needs import reads_place
from ...stack.program import Program
from ...stack.recolor import Source
from ..data import images
from ..data.uv_faces import Mapping as UvMapping
from ..data.uv_faces import mesh_of
from ..live.layer_groups import NO_IMAGE_SIZE
from ..material.placement import Placement, placement_of
from ..material.reading import Reading
from ..material.sources import Flat, Texture
from ..material.tracing import constant
from .finish_packing import FinishPacking
from .rendering import OnMesh, Rendering
from .tiles import Tiles
from .uv_layout import UvLayout, UvLayouts

Stacks = Mapping[str, Sequence[Layer]]  # The layers in each colorway.


class MovedUvs(NamedTuple):
    """The UVs of a texture in which some faces got copies of their texels."""

    layouts: dict[Object, UvLayout]  # For one object of each mesh.
    before: UvMapping  # How the source lies.
    copies: TexelCopies | None  # Where maps that lie so can be given the same copies.

    @property
    def uv_map(self) -> str:
        return next(iter(self.layouts.values())).name


@dataclass(frozen=True, eq=False)
class Input:
    """The start of one of a material's channels."""

    channel: str
    name: str  # The stem for what is made from it.
    tiles: Tiles  # With `rendering`, only stand-ins.
    is_flat: bool = False
    like: ShaderNodeTexImage | None = None  # The live node whose sampling the result takes over.
    place: Placement | None = None  # How the result lies, unless that is as `like` does.
    alpha_of: tuple[str, str] | None = None  # The node and output that its alpha stands in for.
    is_opacity: bool = False  # Its alpha is what makes the material see-through.
    format: str = "png"  # What to write by default.
    rendering: Rendering | None = None
    moved: MovedUvs | None = None
    finish: FinishPacking | None = None  # For roughness, metallic or coat, in place of a color.

    @property
    def placement(self) -> Placement | None:
        """How the result lies on the model. None unless it is projected flat, in a known way."""
        if self.like is None:
            return self.place or Placement()
        is_flat = self.like.projection == "FLAT"
        return (self.place or placement_of(self.like.inputs["Vector"])) if is_flat else None

    @property
    def extension(self) -> Literal["REPEAT", "EXTEND", "CLIP", "MIRROR"]:
        if self.like:
            return self.like.extension
        # An island at one border must not blend with the opposite one.
        return "EXTEND" if self.place and not self.moved else "REPEAT"

    @property
    def on_new_uvs(self) -> list[Object]:
        """The objects whose meshes need a new UV map before they can wear the result."""
        made = self.rendering
        if isinstance(made, OnMesh) and made.needs_layout:
            return [made.obj]
        return list(self.moved.layouts) if self.moved else []

    @property
    def uv_layouts(self) -> dict[Mesh, UvLayout]:
        """Those UV maps. One that is unwrapped is known only once the pixels have been made."""
        if self.rendering and self.rendering.layout:
            return {mesh_of(self.rendering.obj): self.rendering.layout}
        return {mesh_of(k): v for k, v in self.moved.layouts.items()} if self.moved else {}

    def source(self, tile: int, size: int | None, program: Program, colorway: str = "") -> Source:
        if self.rendering is None:
            return self.tiles[tile]
        source = self.rendering.source(tile, size, program, colorway)
        source = replace(source, fixed=self.tiles.fixed) if self.tiles.fixed else source
        return self.finish.source(source, tile, self.is_flat) if self.finish else source

    def with_fixed(self, fixed: dict[str, tuple[float, ...]]) -> "Input":
        return replace(self, tiles=self.tiles.with_fixed(fixed)) if fixed else self


@dataclass(frozen=True)
class KeptPicture:
    """A layer's mask or share map, which is read from Blender once for all colorways."""

    picture: Picture
    kept: Recent[Pixels]

    @property
    def name(self) -> str:
        return self.picture.name

    def pixels(self) -> Pixels:
        return self.kept.get(self.picture, self.picture.pixels)


@dataclass
class InputReader:
    """Materials that use one image get the same tiles, so that it is read and baked once."""

    _sources: dict[Hashable, Tiles] = field(default_factory=dict)
    layouts: UvLayouts = field(default_factory=UvLayouts)
    # Enough for one material, so that memory grows with neither the colorways nor the materials.
    kept: Recent[Source] = field(default_factory=lambda: Recent(4))
    pictures: Recent[Pixels] = field(default_factory=lambda: Recent(8))

    def read(
        self, reading: Reading, channel: str, objects: Sequence[Object], stacks: Stacks
    ) -> Input | None:
        """None where the result depends on more than texels."""
        source, layers = reading.source(channel), all_layers(stacks)
        if not isinstance(source, Flat | Texture) or reading.varying(objects):
            return None
        alpha = reading.other_alpha(layers) if channel == "color" else None
        stated = constant(alpha) if alpha else None
        if (alpha and not stated) or _masks_lie_elsewhere(reading, source, objects, stacks):
            return None
        opacity = stated[0] if stated else None
        if isinstance(source, Flat):
            color = (*source.color[:3], 1.0 if opacity is None else opacity)
            return flat_input(reading, channel, color, layers)
        tiles = self._tiles(source, opacity)
        return Input(
            channel,
            images.stem(source.image),
            tiles,
            like=source.node,
            alpha_of=(source.node.name, "Alpha") if opacity is None else None,
            is_opacity=bool(alpha) or reading.hides_by_own_alpha,
            format=_format(source, tiles),
        )

    def _tiles(self, texture: Texture, opacity: float | None) -> Tiles:
        def read(tile: int) -> Source:
            return Source(_with_alpha(texture.pixels(tile), opacity), texture.factor)

        key = texture.image, texture.is_converted, texture.factor, opacity
        return self.shared(key, Tiles(tuple(images.tiles(texture.image)), read, self.kept))

    def shared(self, key: Hashable, tiles: Tiles) -> Tiles:
        """The first that came with this key."""
        return self._sources.setdefault(key, tiles)


def _format(texture: Texture, tiles: Tiles) -> str:
    """As deep as the source. An ordinary 8-bit image need not be read to tell."""
    if texture.is_converted:
        return fitting_format(tiles)
    is_deep = texture.image.is_float or len(tiles) > 1
    return images.lossless_format(tiles[min(tiles)].pixels) if is_deep else "png"


def fitting_format(tiles: Tiles) -> str:
    """Bytes, as the source has, unless its colors go past what those can hold in sRGB."""
    fits = all(k.pixels.min() > -1e-3 and k.pixels.max() < 1 + 1e-3 for k in tiles.values())
    return "png" if fits else "exr"


def all_layers(stacks: Stacks) -> list[Layer]:
    return [layer for layers in stacks.values() for layer in layers]


def place_sockets(reading: Reading, stacks: Stacks) -> dict[int, NodeSocket]:
    """The Vector input of each layer that `reads_place` in some colorway, by its position."""
    return {
        position: node.input("uv")
        for position, node in enumerate(reading.layers)
        if any(reads_place(layers[position]) for layers in stacks.values())
    }


def _masks_lie_elsewhere(
    reading: Reading, source: Flat | Texture, objects: Sequence[Object], stacks: Stacks
) -> bool:
    own = source.placement if isinstance(source, Texture) else Placement()
    places = map(placement_of, place_sockets(reading, stacks).values())
    return any(not (each and own) or each.on(objects) != own.on(objects) for each in places)


def _with_alpha(pixels: Pixels, opacity: float | None) -> Pixels:
    if opacity is not None:
        pixels[..., 3] = opacity * opaque_value(pixels) + (pixels.dtype.kind != "f") / 2
    return pixels


def own_name(reading: Reading, channel: str) -> str:
    """For a result that no image gives its name to."""
    return reading.material.name + ("" if channel == "color" else f"_{channel}")


def flat_input(
    reading: Reading, channel: str, color: tuple[float, ...], layers: Sequence[Layer]
) -> Input:
    name, texel = own_name(reading, channel), np.array([[color]], np.float32)
    placed = [layer for layer in layers if reads_place(layer)]
    if not placed:
        return Input(channel, name, Tiles.of({images.FIRST_TILE: Source(texel)}), is_flat=True)
    # A mask or a dither turns even a flat color into a texture.
    sizes = [p.pixels().shape[1::-1] for layer in placed for p in layer.pictures.values()]
    width, height = max(sizes, default=NO_IMAGE_SIZE)
    white = convert(np.array([[(1, 1, 1, color[3])]], np.float32), np.uint8)
    source = Source(np.tile(white, (height, width, 1)), (color[0], color[1], color[2]))
    return Input(channel, name, Tiles.of({images.FIRST_TILE: source}))
