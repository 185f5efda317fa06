"""Puts a material's other maps on the UVs of a baked color that has copied texels.

FBX and OBJ have one UV map, and many readers of glTF put every texture on the first.
"""

from collections.abc import Sequence

from bpy.types import Image, Material, Mesh, Object, ShaderNodeTexImage, ShaderNodeUVMap

from ...errors import ColorwayError
from ..bake.copy_notes import CopyNote, noted_copies
from ..data import images
from ..data.links import new_node, plug
from ..data.saved import live_of
from ..data.slots import slot_numbers
from ..data.temporary import Temporary
from ..data.uv_faces import uv_layer
from ..material.placement import placement_of


class OtherMaps:
    """Each image is made once for all colorways, and lasts as long as `temporary`."""

    def __init__(self, temporary: Temporary, objects: Sequence[Object]) -> None:
        self._temporary, self._objects = temporary, objects
        self._made: dict[tuple[int, str], Image] = {}

    def follow_color(self, material: Material) -> None:
        """Changes the material, which must be the export's own."""
        note, tree = noted_copies(material), material.node_tree
        if note is None or tree is None:
            return
        wearers = (obj for obj in self._objects if slot_numbers(obj, live_of(material)))
        meshes = [obj.data for obj in wearers if isinstance(obj.data, Mesh)]
        for node in [each for each in tree.nodes if isinstance(each, ShaderNodeTexImage)]:
            if _lies_as_source(node, note, meshes) and (image := self._copied(node.image, note)):
                uv = new_node(tree, ShaderNodeUVMap)
                node.image, uv.uv_map = image, note.uv_map
                plug(uv.outputs[0], [node.inputs["Vector"]])

    def _copied(self, image: Image | None, note: CopyNote) -> Image | None:
        if image is None or image.source == "TILED":
            return None
        key = image.session_uid, note.copies.text()
        if key not in self._made:
            try:
                pixels = note.copies.applied(images.read_pixels(image))
            except ColorwayError:  # The exporters tell of a missing file themselves.
                return None
            space = image.colorspace_settings
            made = images.new_image(f"{images.stem(image)}_parts", pixels, raw=space.is_data)
            if not image.is_float:
                made.colorspace_settings.name = space.name
            self._made[key] = self._temporary.block(made)
        return self._made[key]


def _lies_as_source(node: ShaderNodeTexImage, note: CopyNote, meshes: Sequence[Mesh]) -> bool:
    placement = placement_of(node.inputs["Vector"])
    mapping = placement.mapping if placement and node.projection == "FLAT" else None
    if not mapping or mapping.uv_map == note.uv_map or mapping.rows != note.before.rows:
        return False
    (across, shear_x, _), (shear_y, up, _) = mapping.rows
    if shear_x or shear_y or min(across, up) <= 0:  # The new UVs would turn a normal map's axes.
        return False
    return all(uv_layer(k, mapping.uv_map) == uv_layer(k, note.before.uv_map) for k in meshes)
