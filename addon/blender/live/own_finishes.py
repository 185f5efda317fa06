"""Keeps a layer's `typical` value in step with its material: see `stack/typical_finishes.py`."""

from functools import cached_property

import numpy as np
from bpy.types import Image, Mesh, Object

from ...arrays import Array
from ...color.colors import to_encoded
from ...color.pixels import to_planes
from ...color.spaces import stored
from ...color.triangles import surface_points, texels_at
from ...paints.likeness import Bytes
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.typical_finishes import FinishSamples, typical_text
from ..data import images
from ..data.cache import Recent
from ..data.image_checksums import image_checksum
from ..data.uv_faces import Mapping, at_corners, faces_with_values
from ..material.dependence import ImageUse, dependence_of
from ..material.finish_estimates import estimate
from ..material.finish_maps import finish_source
from ..material.finish_use import finish_use
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from ..material.tracing import End
from .part_model import PartModel
from .share_images import stamp_of

_STAMP = "colorway_typical"
_POINTS = 1 << 15
_SQUARE = np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]], np.float32)
_PROBES = np.linspace(0.02, 0.98, 24).reshape(6, 4)  # Texels that tell node setups apart.
_texels: Recent[Array] = Recent(8)


def refresh(stack: Stack, layer: LayerNode) -> bool:
    """After the layer's maps have been made. Returns whether anything was out of date."""
    own = _OwnFinish(stack, layer) if finish_use(stack.material, layer) else None
    stamp = own.stamp() if own and own.ends else ""
    if stamp == layer.tree.get(_STAMP, "") and bool(stamp) == bool(layer.settings.typical):
        return False
    layer.write({"typical": own.text() if own and stamp else ""})
    layer.tree[_STAMP] = stamp
    return True


class _OwnFinish:
    def __init__(self, stack: Stack, layer: LayerNode) -> None:
        self.layer, self.material, self.model = layer, stack.material, PartModel([stack])
        self.coating = self.model.coatings[stack.material]
        entries = {name: k.entry for name, k in self.coating.reading.finishes.items()}
        probed = {name: estimate(end, _probe) for name, end in entries.items() if _varies(end)}
        self.probes = {name: found for name, found in probed.items() if found is not None}
        self.ends = {name: entries[name] for name in self.probes}
        self.uses = dependence_of(list(self.ends.values())).images

    @cached_property
    def objects(self) -> list[Object]:
        return list({obj.data: obj for obj in self.model.slots}.values())

    def stamp(self) -> str:
        settings, faces = self.layer.settings, (self.layer.settings.face_attribute,)
        return stamp_of(
            {name: probe.round(4).tolist() for name, probe in self.probes.items()},
            [(image_checksum(use.image), use.placement) for use in self.uses],
            [
                image and image["colorway_stamp"]
                for image in (settings.shares, settings.paint_shares)
            ],
            [(swatch.id, swatch.pick, swatch.is_part) for swatch in self.layer.swatches],
            sorted({self.model.mesh_key(obj, [self.material], faces) for obj in self.objects}),
        )

    def text(self) -> str:
        finish = np.zeros((_POINTS, 3))
        for name, end in self.ends.items():
            finish[:, FINISH_CHANNELS.index(name)] = estimate(end, self._texels_of)
        paints = self._paint_shares()
        samples = FinishSamples(finish, self._shares(paints), paints)
        return typical_text(self.layer.swatches, samples, [k in self.ends for k in FINISH_CHANNELS])

    def _points(self, mapping: Mapping | None) -> Array:
        """UV, the face's part and the vertex color. The points are the same for any mapping."""
        attribute = self.layer.settings.face_attribute

        def corners(mesh: Mesh) -> Array:
            found, faces = np.ones((len(mesh.loops), 6), np.float32), mesh.attributes.get(attribute)
            uv, colors = (
                mapping.corners(mesh) if mapping else None,
                self.coating.corner_colors(mesh),
            )
            found[:, :2] = np.resize(_SQUARE, (len(found), 2)) if uv is None else uv
            found[:, 2] = at_corners(mesh, faces, "value", 1) if faces else 0
            found[:, 3:] = 1 if colors is None else colors
            return found

        if faces := faces_with_values(self.objects, self.material, corners):
            return surface_points(faces.uv, faces.area, _POINTS)
        whole = np.dstack([_SQUARE, np.zeros((2, 3, 1)), np.ones((2, 3, 3))])
        return surface_points(whole, np.ones(2), _POINTS)

    @cached_property
    def _surface(self) -> Array:
        return self._points(self.coating.mapping)

    def _texels_of(self, use: ImageUse) -> Array:
        mapping = use.placement.mapping if use.placement else None
        points = self._surface if mapping == self.coating.mapping else self._points(mapping)
        uv = np.ascontiguousarray(points[:, :2])
        key = image_checksum(use.image), stamp_of(uv.sum(), uv[::64].tobytes())
        return _texels.get(key, lambda: _linear_texels(use.image, uv))

    def _map_texels(self, image: Image) -> Bytes:
        return np.asarray(texels_at(images.read_pixels(image), self._surface[:, :2]), np.uint8)

    def _paint_shares(self) -> Bytes:
        settings = self.layer.settings
        if image := settings.paint_shares or settings.shares:
            return self._map_texels(image)
        # Paints go by color alone, and the nearest one is near enough.
        paints = {k: each.pick for k, each in enumerate(self.layer.swatches) if not each.is_part}
        found, pixels = np.zeros((_POINTS, 4), np.uint8), self.coating.pixels()
        if paints and self.coating.has_colors:
            colors = self._surface[:, 3:] * self.coating.factor
            if pixels is not None:
                colors *= to_planes(texels_at(pixels, self._surface[:, :2]))[:3].T
            gaps = stored.on(colors)[:, None] - to_encoded(list(paints.values()))[:, :3]
            found[:, 0] = np.take(list(paints), np.square(gaps).sum(axis=2).argmin(axis=1))
            found[:, 2] = 255
        return found

    def _shares(self, paints: Bytes) -> Bytes:
        settings, faces = self.layer.settings, self._surface[:, 2].round()
        has_map = settings.shares and settings.paint_shares
        found = self._map_texels(settings.shares) if has_map else paints.copy()
        found[faces < 0] = paints[faces < 0]
        found[faces > 0] = 0, 0, 255, 0
        found[faces > 0, 0] = faces[faces > 0] - 1
        return found


def _varies(end: End) -> bool:
    """And can be read. Any other input has no detail to keep, and simply gets the new value."""
    used = (use.image for use in dependence_of([end]).images)
    is_readable = all(k.source in ("FILE", "GENERATED", "TILED") and all(k.size) for k in used)
    return is_readable and not isinstance(finish_source(end), float)


def _probe(use: ImageUse) -> Array:
    return _PROBES


def _linear_texels(image: Image, uv: Array) -> Array:
    pixels = images.read_pixels(image, images.tiles(image)[0])
    return to_planes(texels_at(pixels, uv), raw=not images.is_srgb(image)).T
