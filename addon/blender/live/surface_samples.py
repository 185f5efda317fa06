"""Points spread evenly over a material's faces, and what its maps hold there."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from bpy.types import Image, Mesh, Object

from ...arrays import Array
from ...cache import Recent
from ...color.pixels import Pixels, to_planes
from ...color.triangles import surface_points, texels_at
from ...methods.regions import shares_by_color
from ...paints.likeness import Bytes
from ...stack.recolor import Source
from ..data import images, udim
from ..data.image_checksums import image_checksum
from ..data.uv_faces import Mapping, at_corners, faces_with_values
from ..material.dependence import ImageUse
from ..material.estimates import estimate, is_readable
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from ..material.tracing import End
from .part_model import PartModel
from .share_images import stamp_of

POINTS = 1 << 15
_SQUARE = np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]], np.float32)
_texels: Recent[Array] = Recent(8)


def _sampled(image: Image, read: Callable[[int], Pixels], uv: Array, raw: bool = False) -> Array:
    """RGBA at each point. `read` gives the pixels of a tile."""
    tiles, found = images.tiles(image), np.zeros((len(uv), 4), np.float32)
    for tile in tiles:
        on_it = udim.tiles_at(uv) == tile if udim.is_tiled(tiles) else slice(None)
        found[on_it] = to_planes(texels_at(read(tile), uv[on_it]), raw=raw).T
    return found


class SurfaceSamples:
    """A snapshot, for after the layer's maps have been made. Each answer is found on demand."""

    def __init__(self, stack: Stack, layer: LayerNode) -> None:
        self.layer, self.material, self.model = layer, stack.material, PartModel([stack])
        self.coating = self.model.coatings[stack.material]
        self.reading = self.coating.reading

    @cached_property
    def _objects(self) -> list[Object]:
        return list({obj.data: obj for obj in self.model.slots}.values())

    @cached_property
    def key(self) -> object:
        """Equal while the points and their shares are."""
        settings, faces = self.layer.settings, (self.layer.settings.face_attribute,)
        return (
            [k and k["colorway_stamp"] for k in (settings.shares, settings.paint_shares)],
            [(swatch.id, swatch.pick, swatch.is_part) for swatch in self.layer.swatches],
            sorted({self.model.mesh_key(obj, [self.material], faces) for obj in self._objects}),
            self.coating.mapping.rows,
            self.coating.base_factor,
            self.coating.color_key,
        )

    def _points(self, mapping: Mapping | None) -> Array:
        """UV, the face's part and the vertex color. The points are the same for any mapping."""
        attribute = self.layer.settings.face_attribute

        def corners(mesh: Mesh) -> Array:
            found, faces = np.ones((len(mesh.loops), 6), np.float32), mesh.attributes.get(attribute)
            uv = mapping.corners(mesh) if mapping else None
            colors = self.coating.corner_colors(mesh)
            found[:, :2] = np.resize(_SQUARE, (len(found), 2)) if uv is None else uv
            found[:, 2] = at_corners(mesh, faces, "value", 1) if faces else 0
            found[:, 3:] = 1 if colors is None else colors
            return found

        if faces := faces_with_values(self._objects, self.material, corners):
            return surface_points(faces.uv, faces.area, POINTS)
        whole = np.dstack([_SQUARE, np.zeros((2, 3, 1)), np.ones((2, 3, 3))])
        return surface_points(whole, np.ones(2), POINTS)

    @cached_property
    def _surface(self) -> Array:
        return self._points(self.coating.mapping)

    def texels_of(self, use: ImageUse) -> Array:
        """Linear RGBA."""
        mapping = use.mapping
        points = self._surface if mapping == self.coating.mapping else self._points(mapping)
        uv, image = points[:, :2], use.image

        def read() -> Array:
            raw = not images.is_srgb(image)
            return _sampled(image, partial(images.read_pixels, image), uv, raw)

        return _texels.get((image_checksum(image), stamp_of(uv[::16].tobytes())), read)

    def _map_texels(self, image: Image) -> Bytes:
        return np.asarray(texels_at(images.read_pixels(image), self._surface[:, :2]), np.uint8)

    @cached_property
    def paint_shares(self) -> Bytes:
        settings = self.layer.settings
        if image := settings.paint_shares or settings.shares:
            return self._map_texels(image)
        colors = np.ones((1, POINTS, 4), np.float32)
        colors[0, :, :3] = self._surface[:, 3:] * self.coating.base_factor
        if texture := self.coating.texture:
            colors[0] *= _sampled(texture.image, texture.pixels, self._surface[:, :2])
        elif (pixels := self.coating.pixels()) is not None:
            colors[0] *= to_planes(texels_at(pixels, self._surface[:, :2])).T
        entry = End(self.reading.stack.entry)
        if not self.coating.has_colors and is_readable(entry):
            guessed = estimate(entry, self.texels_of)
            colors[0, :, :3] = colors[0, :, :3] if guessed is None else guessed
        layers = self.reading.layers
        above = [each.read().without_derived() for each in layers[: layers.index(self.layer)]]
        return shares_by_color(self.layer.read().values, Source(colors).incoming(above)[0])

    @cached_property
    def shares(self) -> Bytes:
        """With the parts laid over the paints."""
        settings, faces, paints = (
            self.layer.settings,
            self._surface[:, 2].round(),
            self.paint_shares,
        )
        has_map = settings.shares and settings.paint_shares
        found = self._map_texels(settings.shares) if has_map else paints.copy()
        found[faces < 0] = paints[faces < 0]
        found[faces > 0] = 0, 0, 255, 0
        found[faces > 0, 0] = faces[faces > 0] - 1
        return found
