"""Gives roughness, metallic and coat a gray map each, where a file cannot say how to get them.

No exporter knows an Invert node, and FBX and OBJ cannot name one channel of a packed map.
"""

import numpy as np
from bpy.types import Image, Material, ShaderNodeTexImage

from ...color.data_maps import data_as
from ...derive.map_planes import MapPlane, packed
from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ..bake.finish_packing import GRAY_MAP, map_pixels, plane_of
from ..data import images
from ..data.links import feed, new_node, plug
from ..data.temporary import Temporary
from ..live.adapters import sample_like
from ..material.finish_maps import ALPHA, FinishMap, finish_source
from ..material.tracing import End
from .shader_edits import has_finish, shader_of


class GrayMaps:
    """Each image is made once, and it and the changes last as long as `temporary`."""

    def __init__(self, temporary: Temporary, reads_planes: bool) -> None:
        """`reads_planes` says that the format can take a channel of an image, times a factor."""
        self._temporary, self._reads_planes = temporary, reads_planes
        self._made: dict[tuple[Image, MapPlane], Image] = {}

    def put_on(self, material: Material) -> None:
        shader = shader_of(material) if material.is_editable else None
        if shader is None or shader.id_data != material.node_tree:
            return
        for name in FINISH_CHANNELS:
            socket = shader.inputs.get(CHANNEL_KINDS[name].socket)
            found = socket and finish_source(End(socket))
            if not socket or not isinstance(found, FinishMap) or self._is_read(found, material):
                continue
            if image := self._gray(found, name):
                node = new_node(socket.id_data, ShaderNodeTexImage)
                self._temporary.callback(socket.id_data.nodes.remove, node)
                self._temporary.callback(plug, feed(socket), [socket])
                sample_like(found.use.node, node)
                node.image = image
                plug(node.outputs["Color"], [socket])

    def _is_read(self, found: FinishMap, material: Material) -> bool:
        is_plain = found.offset == 0 if self._reads_planes else plane_of(found) == GRAY_MAP
        # Files read such a map as data. Beside colorways whose maps were decoded, that would show.
        is_color = not found.use.image.colorspace_settings.is_data and found.channel != ALPHA
        return is_plain and not (is_color and has_finish(material))

    def _gray(self, found: FinishMap, name: str) -> Image | None:
        plane, image = plane_of(found), found.use.image
        if found.use.groups or image.source == "TILED":
            return None
        if (image, plane) not in self._made:
            try:
                pixels = packed([(GRAY_MAP, plane.values(map_pixels(image)))], None)
            except ColorwayError:  # The exporters tell of a missing file themselves.
                return None
            stored = data_as(pixels, np.uint16) if image.is_float else pixels
            made = images.new_image(f"{images.stem(image)}_{name}", stored, raw=True)
            self._made[image, plane] = self._temporary.block(made)
        return self._made[image, plane]
