"""Makes the mask that limits a layer to part of the model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...color.islands import grown
from ...color.triangles import covered
from ...errors import ColorwayError
from ..data import images, owned
from ..data.uv_faces import faces_of, mapping_of
from ..live.layer_groups import NO_IMAGE_SIZE
from ..material.layer_nodes import LayerNode
from ..material.sources import Texture
from ..material.stack import Stack, check_images
from . import editing

_MARGIN = 4  # Texels, so that filtering at an island's edge does not reach the old color.


def _size(stack: Stack) -> tuple[int, int]:
    check_images(stack)
    return (stack.image.size[0], stack.image.size[1]) if stack.image else NO_IMAGE_SIZE


def _set_limit(stack: Stack, layer: LayerNode, mask: Any) -> Any:
    pixels = np.full((*mask.shape, 4), 255, np.uint8)
    pixels[..., :3] *= mask[..., None]
    image = images.new_image(f"{stack.material.name} Limit", pixels, raw=True)
    limit = images.BlenderPicture(owned.mark(image, owned.MASK))
    editing.change_everywhere(stack.material, layer, lambda old: {"limit": limit}, shared=False)
    return image


def limit_to_faces(stack: Stack, layer: LayerNode, objects: Sequence[Any]) -> bool:
    """Returns whether other faces use some of the same texels, and so change too."""
    source = stack.source
    mapping = mapping_of(source.node.inputs["Vector"] if isinstance(source, Texture) else None)
    faces = mapping and faces_of(objects, stack.material, mapping)
    if not faces:
        raise ColorwayError(f"A limit needs faces with UVs that use '{stack.material.name}'")
    if not faces.selected.any():
        raise ColorwayError(f"Select some faces of '{stack.material.name}' in Edit Mode first")
    width, height = _size(stack)
    inside, others = (
        covered(faces.uv[k], width, height) for k in (faces.selected, ~faces.selected)
    )
    _set_limit(stack, layer, grown(inside, ~others, _MARGIN))
    # Neighbors always share the texels along their common edge.
    core = ~grown(~inside, inside, 1)
    return bool(((core if core.any() else inside) & others).any())


def paintable_limit(stack: Stack, layer: LayerNode) -> Any:
    """The layer's limit; a black one, if it has none."""
    width, height = _size(stack)
    return layer.settings.limit or _set_limit(stack, layer, np.zeros((height, width), bool))
