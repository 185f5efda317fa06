"""Gives roughness, metallic and coat a gray map each, where a file cannot say how to get them.

No exporter knows an Invert node, and FBX and OBJ cannot name one channel of a packed map.
"""

import numpy as np
from bpy.types import Image, Material, NodeSocket, ShaderNodeTexImage

from ...color.data_maps import data_as
from ...color.pixels import Pixels
from ...derive.map_planes import MapPlane, packed
from ...errors import ColorwayError
from ...files.images import encode_image
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ..bake.finish_packing import GRAY_MAP, map_pixels, plane_of
from ..bake.plain_materials import lay
from ..data import images
from ..data.links import feed, new_node, plug
from ..data.temporary import Temporary
from ..data.tiled_images import saved_tiles
from ..live.adapters import copy_sampling, sample_like
from ..material.dependence import ImageUse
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
                self._plug_in(image, found.use, socket)

    def _plug_in(self, image: Image, like: ImageUse, socket: NodeSocket) -> None:
        tree = socket.id_data
        before, node = set(tree.nodes), new_node(tree, ShaderNodeTexImage)
        if like.groups and like.placement:
            copy_sampling(like.node, node)
            lay(tree, node, like.placement)
        else:
            sample_like(like.node, node)
        for each in set(tree.nodes) - before:
            self._temporary.callback(tree.nodes.remove, each)
        self._temporary.callback(plug, feed(socket), [socket])
        node.image = image
        plug(node.outputs["Color"], [socket])

    def _is_read(self, found: FinishMap, material: Material) -> bool:
        is_plain = found.offset == 0 if self._reads_planes else plane_of(found) == GRAY_MAP
        # Files read such a map as data. Beside colorways whose maps were decoded, that would show.
        is_color = not found.use.image.colorspace_settings.is_data and found.channel != ALPHA
        return is_plain and not (is_color and has_finish(material))

    def _gray(self, found: FinishMap, name: str) -> Image | None:
        plane, image = plane_of(found), found.use.image
        if found.use.groups and not found.use.placement:  # No node outside them can lie as it does.
            return None
        if (image, plane) not in self._made:
            format, kind = ("png16", np.uint16) if image.is_float else ("png", np.uint8)
            try:
                files = {
                    tile: encode_image(data_as(_gray_tile(image, tile, plane), kind), format)
                    for tile in images.tiles(image)
                }
            except ColorwayError:  # The exporters tell of a missing file themselves.
                return None
            # Not packed: the glTF exporter reads the tiles of such a map only from files.
            stem, folder = f"{images.stem(image)}_{name}", self._temporary.folder()
            made = saved_tiles(folder, stem, files, format, raw=True)
            self._made[image, plane] = self._temporary.block(made)
        return self._made[image, plane]


def _gray_tile(image: Image, tile: int, plane: MapPlane) -> Pixels:
    return packed([(GRAY_MAP, plane.values(map_pixels(image, tile)))], None)
