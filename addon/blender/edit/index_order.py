"""Reorders an Indexed Palette layer. Its materials get a new index texture to match."""

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Image, Material, ShaderNodeTexImage

from ...color.pixels import Pixels, convert
from ...derive.reordering import Order, Reordering, Run, RunRule
from ...errors import ColorwayError
from ..data import image_forms, images, owned
from ..data.changes import edit
from ..data.links import image_of
from ..live.shared_layers import with_siblings
from ..material import own_values
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode
from ..material.owners import Owner, possible_owners, tree_of
from ..material.sources import Texture
from ..material.stack import Stack
from . import editing
from .derived_materials import INDEX_TEXTURE, incoming_pixels


def index_image_of(owner: Owner, layer: LayerNode) -> Image | None:
    """None unless the layer reads one image's own texels."""
    with suppress(ColorwayError):
        stack = Stack(owner) if isinstance(owner, Material) else None
        if stack and layer in stack.layers and isinstance(source := stack.source, Texture):
            above = stack.layers[: stack.layers.index(layer)]
            is_direct = source.factor == (1, 1, 1) and all(each.node.mute for each in above)
            return source.image if is_direct else None
    return None


def is_cycling(layer: LayerNode) -> bool:
    """Whether keyframes, a driver or a node move its offset."""
    return "offset" in own_values.keyed_parts(layer) or bool(layer.socket("offset").is_linked)


@edit()
def reorder(owner: Owner, layer: LayerNode, order: Order, run: Run | RunRule | None = None) -> None:
    """In every colorway, and every material that shares the layer."""
    textures: dict[Image, Pixels] = {}
    readers: dict[Material, Image] = {}
    for each, node in with_siblings(owner, layer):
        image = index_image_of(each, node)
        if image is None or not isinstance(each, Material):
            raise ColorwayError(
                "Indices can be moved only where the layer reads an image directly, "
                "with no layer above it"
            )
        owned.check_editable(each)
        readers[each], textures[image] = image, convert(incoming_pixels(Stack(each)), np.uint8)
    colorways = Colorways.of(owner)
    variants = [
        own_values.read(layer),
        *(colorways.own_variants(layer).values() if colorways else ()),
    ]
    values = [variant.values for variant in variants]
    change = Reordering(values, list(textures.values()), order, run, is_cycling(layer))
    for each_values in values:  # Any refusal comes before the first change.
        change.values(each_values)
    editing.change_everywhere(owner, layer, lambda old: change.values(old.values))
    for old, pixels in textures.items():
        if not np.array_equal(moved := change.texture(pixels), pixels):
            _replace(old, moved, [material for material, k in readers.items() if k == old])


def _replace(old: Image, pixels: Pixels, materials: list[Material]) -> None:
    is_ours = INDEX_TEXTURE in old and bool(old.packed_file)
    name = old.name if is_ours else f"{images.stem(old)}_indexed"
    new = image_forms.inherit_frames(old, images.new_image(name, pixels))
    new[INDEX_TEXTURE] = True
    for tree in (Stack(material).tree for material in materials):
        with edit(tree):
            for node in tree.nodes:
                if isinstance(node, ShaderNodeTexImage) and node.image == old:
                    node.image = new
    trees = filter(None, map(tree_of, possible_owners()))
    if is_ours and not any(image_of(node) == old for tree in trees for node in tree.nodes):
        old.user_remap(new)
        bpy.data.images.remove(old)
        new.name = name
    elif not old.library:
        old.use_fake_user = True  # Nothing may use it now, and Blender would drop it on saving.
