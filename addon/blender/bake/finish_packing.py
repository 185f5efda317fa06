"""One map of a baked finish: which channels it holds, what they start from and where they go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Image, Object

from ...arrays import Array
from ...color.data_maps import data_as, resized_data, stretched
from ...color.pixels import Picture, Pixels, convert
from ...derive.face_source import FaceSource
from ...derive.map_planes import MapPlane, packed, stacked
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.program import Program
from ...stack.recolor import FinishSource, Source
from ..data import images
from ..material.dependence import ImageUse
from ..material.finish_maps import FinishMap
from ..material.placement import Placement
from .tiles import Tiles

GRAY_MAP = MapPlane(None)


@dataclass(frozen=True, eq=False)
class FinishPacking:
    # What each channel starts from: a number, a plane of the map, or None for what Cycles baked.
    starts: Mapping[str, float | MapPlane | None]
    image: Image | None = None  # The material's own map.
    texels: Tiles | None = None  # Of that, and no coarser than the color.
    # The new map is a copy of that one, with only these channels changed. Otherwise it is gray.
    rest: Tiles | None = None
    reads_color: bool = False  # Paints go by color alone, for want of a share map.
    has_nodes: bool = False  # No model file can hold the material's own as it is.
    placement: Placement | None = None  # How the material's own map lies.

    @property
    def planes(self) -> dict[str, MapPlane]:
        """Where the new map holds each channel. A map of smoothness stays one."""
        return {
            name: MapPlane(start.channel if self.rest else None, *(-1, 1) * start.is_inverted)
            if isinstance(start, MapPlane)
            else GRAY_MAP
            for name, start in self.starts.items()
        }

    def source(self, color: Source, tile: int, is_flat: bool = False) -> FinishSource:
        """`color` is what the stack starts from, with all else that Cycles baked."""
        own = self.texels[tile].pixels if self.texels else None
        shape = (color.pixels if own is None else own).shape
        kind = own.dtype if own is not None else np.dtype(np.float32 if is_flat else np.uint8)
        planes = [self._start(name, color, own) for name in FINISH_CHANNELS]
        varying = {k: v for k, v in color.varying.items() if k not in self.starts}
        fixed = {k: v for k, v in color.fixed.items() if k not in self.starts}
        if self.reads_color:
            colors = convert(color.pixels, np.float32) * np.float32([*color.factor, 1])
            if colors.size == 4:
                *rgb, alpha = colors.ravel().tolist()
                fixed |= {"color": tuple(rgb), "alpha": (alpha,)}
            else:
                varying |= {
                    "color": colors,
                    "alpha": np.broadcast_to(colors[..., 3:], colors.shape),
                }
        varying = {k: stretched(v, shape[1], shape[0]) for k, v in varying.items()}
        return FinishSource(stacked(planes, shape, kind), varying=varying, fixed=fixed)

    def _start(self, name: str, color: Source, own: Pixels | None) -> Array | float:
        start = self.starts.get(name, 0.0)
        if isinstance(start, MapPlane):
            assert own is not None
            return start.values(own)
        if start is None:
            return color.varying[name][..., 0] if name in color.varying else color.fixed[name][0]
        return start

    def pixels(self, source: Source, program: Program, tile: int) -> tuple[Pixels, bool]:
        """The new map, and whether it says anything else than the material's own inputs."""
        before = source.unchanged() if isinstance(source, FaceSource) else source.pixels
        after = source.run(program)
        numbers = {name: FINISH_CHANNELS.index(name) for name in self.starts}
        is_changed = any(_differ(before[..., k], after[..., k]) for k in numbers.values())
        planes = [(plane, after[..., numbers[name]]) for name, plane in self.planes.items()]
        return packed(planes, self.rest[tile].pixels if self.rest else None), is_changed


def _differ(a: Array, b: Array) -> bool:
    return not (np.allclose(a, b, 0, 1e-6) if a.dtype.kind == "f" else np.array_equal(a, b))


@dataclass(frozen=True)
class StretchedPicture:
    """A share map at the size of a finer finish map, so that the two are read texel for texel."""

    picture: Picture
    size: tuple[int, int]

    @property
    def name(self) -> str:
        return self.picture.name

    def pixels(self) -> Pixels:
        pixels = self.picture.pixels()
        is_coarser = pixels.shape[1] <= self.size[0] and pixels.shape[0] <= self.size[1]
        return stretched(pixels, *self.size) if is_coarser else pixels


def lies_as(
    use: ImageUse, placement: Placement | None, extension: str, objects: Sequence[Object]
) -> bool:
    """Whether a map lies on these objects as a texture with that placement and extension does."""
    if not placement or not (own := use.placement):
        return False
    is_alike = (use.node.projection, use.node.extension) == ("FLAT", extension)
    return is_alike and own.on(objects) == placement.on(objects)


def plane_of(found: FinishMap) -> MapPlane:
    return MapPlane(None if found.is_luminance else found.channel, found.scale, found.offset)


def map_pixels(image: Image, tile: int = images.FIRST_TILE) -> Pixels:
    """What shaders read from the image, stored with no color space."""
    if image.colorspace_settings.is_data:
        return images.read_pixels(image, tile)
    if image.is_float or images.is_srgb(image):
        linear = convert(images.read_pixels(image, tile), np.float32)
    else:
        linear = images.read_converted(image, tile)
    return linear if image.is_float else data_as(linear, np.uint8)


def no_coarser(pixels: Pixels, size: tuple[int, int], is_crisp: bool) -> Pixels:
    """Enlarged by a whole number, so that a finish's edges can be as fine as the color's."""
    width, height = (-(-k // own) * own for k, own in zip(size, pixels.shape[1::-1], strict=True))
    return (stretched if is_crisp else resized_data)(pixels, width, height)
