"""What a material lays on a mesh before any layer: the colors and finish that parts are told by."""

from functools import cached_property

import numpy as np
from bpy.types import Image, Mesh

from ...arrays import Array
from ...cache import Recent
from ...color.pixels import Pixels, opaque_value
from ..data import images, working_space
from ..data.image_checksums import image_checksum
from ..data.uv_faces import Mapping, at_corners, color_attribute
from .dependence import dependence_of
from .finish_maps import FinishMap, finish_at
from .placement import Placement
from .reading import Reading
from .sources import Factor, Flat, Texture, VertexColors
from .tracing import End

_pixels: Recent[Pixels] = Recent(2)


class Coating:
    """A snapshot, like the `Reading` that it is made from."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.material = reading, reading.material
        self.source = source = reading.source()
        self.plain = source.times if isinstance(source, VertexColors) else source
        self.attribute = source.attribute if isinstance(source, VertexColors) else None

    @cached_property
    def texture(self) -> Texture | None:
        """The image, if it is one still picture that a UV map lays on."""
        plain = self.plain
        is_usable = isinstance(plain, Texture) and _is_still(plain.node.image) and plain.mapping
        return plain if isinstance(plain, Texture) and is_usable else None

    @property
    def has_share_map(self) -> bool:
        """Whether a texel says all about the color."""
        return self.texture is not None and self.attribute is None

    @property
    def is_blended(self) -> bool:
        """Whether colors run into each other, as those of vertices and those made by nodes do."""
        return self.attribute is not None or not self.has_colors

    @property
    def has_colors(self) -> bool:
        """If not, other nodes make them, and `pixels` at best shows where their edges are."""
        return self.texture is not None or isinstance(self.plain, Flat)

    @cached_property
    def _picture(self) -> tuple[Image, Mapping] | None:
        if self.texture and self.texture.mapping:
            return self.texture.image, self.texture.mapping
        uses = () if self.has_colors else dependence_of([End(self.reading.stack.entry)]).images
        laid = ((k.image, m) for k in uses if (m := k.mapping) and _is_still(k.image))
        return min(laid, key=lambda each: images.is_gray(each[0]), default=None)

    @cached_property
    def _finishes(self) -> list[float | FinishMap | None]:
        ends = map(self.reading.own_finish, ("roughness", "metallic"))
        found = [end and finish_at(end) for end in ends]
        return [None if isinstance(k, FinishMap) and not _is_readable(k) else k for k in found]

    @cached_property
    def mapping(self) -> Mapping:
        if self._picture:
            return self._picture[1]
        maps = (each for each in self._finishes if isinstance(each, FinishMap))
        found = (each.use.mapping for each in maps)
        return next(filter(None, (*found, Placement().mapping)))

    @property
    def factor(self) -> Factor:
        """A black velvet counts as the color that its sheen gives it."""
        velvet = self.reading.velvet_color
        return velvet[:3] if velvet else self.base_factor

    @property
    def base_factor(self) -> Factor:
        plain = self.plain
        if isinstance(plain, Flat):
            return plain.color[:3]
        return plain.factor if isinstance(plain, Texture) else (1.0, 1.0, 1.0)

    @cached_property
    def _holes(self) -> FinishMap | None:
        """The opacity, if an image has it that lies as the colors do."""
        opacity = self.reading.opacity
        if not (opacity and opacity.is_used and opacity.map and self._picture) or opacity.inverted:
            return None
        found = FinishMap(opacity.map[0], 3 if opacity.map[1] else 1)
        return found if _is_readable(found) and found.use.mapping == self.mapping else None

    @property
    def has_holes(self) -> bool:
        return self._holes is not None

    def with_holes(self) -> Pixels | None:
        """`pixels`, with the opacity as their alpha if it `has_holes`."""
        pixels = self.pixels()
        if pixels is None or not self._holes or self.reading.hides_by_own_alpha:
            return pixels
        opacity = self._holes.values()
        rows, columns = (
            np.arange(n) * m // n for n, m in zip(pixels.shape[:2], opacity.shape, strict=True)
        )
        pixels = pixels.copy()
        pixels[..., 3] = opacity[np.ix_(rows, columns)] * np.float32(opaque_value(pixels) / 255)
        return pixels

    @cached_property
    def color_key(self) -> str:
        """Equal while the texels and their factor are."""
        image = self._picture and image_checksum(self._picture[0])
        converted = self.texture is not None and self.texture.is_converted
        return repr((image, converted, np.round(self.factor, 5).tolist()))

    @cached_property
    def key(self) -> str:
        """Equal while all is that gives parts their edges."""
        maps = (each for each in (*self._finishes, self._holes) if isinstance(each, FinishMap))
        finishes = [(image_checksum(each.use.image), each.channel) for each in maps]
        place = self.mapping.uv_map, np.round(self.mapping.rows, 5).tolist()
        return repr((self.color_key, place, self.attribute, self.has_holes, finishes))

    def pixels(self) -> Pixels | None:
        if not self._picture:
            return None
        image, texture = self._picture[0], self.texture
        key = image_checksum(image), texture is not None and texture.is_converted
        return _pixels.get(key, texture.pixels if texture else lambda: images.read_pixels(image))

    def finishes(self) -> tuple[float | Pixels, float | Pixels]:
        """Roughness and metallic. A map that lies otherwise than the colors is of no use."""

        def values(found: float | FinishMap | None, usual: float) -> float | Pixels:
            if isinstance(found, FinishMap):
                return found.values() if found.use.mapping == self.mapping else usual
            return usual if found is None else found

        return values(self._finishes[0], 0.5), values(self._finishes[1], 0.0)

    def corner_colors(self, mesh: Mesh) -> Array | None:
        attribute = None if self.attribute is None else color_attribute(mesh, self.attribute)
        if attribute is None:
            return None
        colors = at_corners(mesh, attribute, "color", 4)[:, :3]
        working_space.make_rec709(colors)
        return colors


def _is_still(image: Image | None) -> bool:
    return image is not None and image.source in ("FILE", "GENERATED")


def _is_readable(finish: FinishMap) -> bool:
    return _is_still(finish.use.image) and all(finish.use.image.size)
