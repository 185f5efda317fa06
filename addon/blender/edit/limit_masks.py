"""Makes the mask that limits a layer to part of the model."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object
from numpy.typing import NDArray

from ...color.islands import grown
from ...color.triangles import covered
from ...errors import ColorwayError
from ..data import images, owned
from ..data.changes import edit
from ..data.slots import slot_numbers
from ..data.uv_faces import Faces, array_of, faces_of
from ..live.layer_groups import NO_IMAGE_SIZE
from ..live.shared_layers import with_siblings
from ..material.layer_nodes import LayerNode
from ..material.reading import Reading
from ..material.stack import Stack, check_images
from . import editing

_MARGIN = 4  # Texels, so that filtering at an island's edge does not reach the old color.
Mask = NDArray[np.bool_]


def _black(stack: Stack) -> Mask:
    check_images(stack)
    width, height = stack.image.size[:] if stack.image else NO_IMAGE_SIZE
    return np.zeros((height, width), bool)


def _set_limit(stack: Stack, layer: LayerNode, mask: Mask) -> Image:
    """Also in the colorways that have the same limit. Those with one of their own keep it."""
    pixels = np.full((*mask.shape, 4), 255, np.uint8)
    pixels[..., :3] *= mask[..., None]
    image: Image = owned.mark(
        images.new_image(f"{stack.material.name} Limit", pixels, True), owned.MASK
    )
    before, limit = layer.read().values["limit"], {"limit": images.BlenderPicture(image)}
    editing.change_everywhere(
        stack.material, layer, lambda old: limit if old.values["limit"] == before else {}, False
    )
    return image


def _faces(stack: Stack, objects: Sequence[Object] | None = None) -> Faces | None:
    """Those that wear the material: of these objects, or else of all."""
    mapping = Reading(stack).mapping
    among = bpy.data.objects[:] if objects is None else objects
    return faces_of(among, stack.material, mapping) if mapping else None


def _has_selection(material: Material, objects: Sequence[Object]) -> bool:
    for obj in objects:
        if isinstance(obj.data, Mesh) and (slots := slot_numbers(obj, material)):
            obj.update_from_editmode()
            faces = obj.data.polygons
            selected = array_of(faces, "material_index", "i4")[array_of(faces, "select", "?")]
            if np.isin(selected, slots).any():
                return True
    return False


def _is_tiled(stack: Stack) -> bool:
    return bool(stack.image and len(images.tiles(stack.image)) > 1)


def _one_mask_for_all_tiles(stack: Stack) -> ColorwayError:
    return ColorwayError(
        f"A limit is one mask for all UDIM tiles of '{stack.material.name}', and would act on the "
        "other tiles too. Give these faces a material of their own"
    )


def _selection_mask(stack: Stack, objects: Sequence[Object]) -> tuple[Mask, bool]:
    """The texels of the selected faces, and whether other faces use some of them."""
    faces = _faces(stack, objects)
    if not faces:
        raise ColorwayError(f"A limit needs faces with UVs that use '{stack.material.name}'")
    height, width = _black(stack).shape
    meshes = {obj.data for obj in objects}
    elsewhere = _faces(stack, [obj for obj in bpy.data.objects if obj.data not in meshes])
    chosen = faces.uv[faces.selected]
    rest = np.concatenate([faces.uv[~faces.selected], *([elsewhere.uv] if elsewhere else [])])
    inside, others = (covered(uv, width, height) for uv in (chosen, rest))
    if _is_tiled(stack):
        # The mask repeats on each tile, so a tile's faces must be clear of what the others add.
        chosen_tiles, rest_tiles = (np.floor(uv.mean(axis=1)) @ (1, 10) for uv in (chosen, rest))
        for tile in np.unique(chosen_tiles):
            pair = chosen[chosen_tiles == tile], rest[rest_tiles != tile]
            if _overlap(*(covered(uv, width, height) for uv in pair)):
                raise _one_mask_for_all_tiles(stack)
    return grown(inside, ~others, _MARGIN), _overlap(inside, others)


def _overlap(inside: Mask, others: Mask) -> bool:
    # Neighbors always share the texels along their common edge.
    core = ~grown(~inside, inside, 1)
    return bool(((core if core.any() else inside) & others).any())


@edit()
def limit_to_faces(stack: Stack, layer: LayerNode, objects: Sequence[Object]) -> bool:
    """In every material that shares the layer. Returns whether other faces share some texels."""
    masks, has_selection, spills = [], False, False
    for material, each in with_siblings(stack.material, layer):
        own = editing.editable_stack(material)
        if _has_selection(material, objects):
            mask, shared = _selection_mask(own, objects)
            has_selection, spills = True, spills or shared
            masks.append((own, each, mask))
        elif not each.settings.limit or any(slot_numbers(obj, material) for obj in objects):
            # A limit that was made earlier, for another object, stays.
            masks.append((own, each, _black(own)))
    if not has_selection:
        raise ColorwayError(f"Select some faces of '{stack.material.name}' in Edit Mode first")
    for own, each, mask in masks:
        _set_limit(own, each, mask)
    return spills


def paintable_limit(stack: Stack, layer: LayerNode) -> Image:
    """The layer's limit; a black one, if it has none."""
    if _is_tiled(stack):
        raise _one_mask_for_all_tiles(stack)
    limit: Image | None = layer.settings.limit
    return limit or _set_limit(stack, layer, _black(stack))


def limits_fit(source: Stack, target: Stack) -> bool:
    """Whether a mask marks the same things on both: they have one texture, or the same UVs."""
    if source.image and source.image == target.image:
        return True
    ours, theirs = _faces(source), _faces(target)
    if not ours or not theirs:
        return False
    a, b = (np.unique(faces.uv.round(4), axis=0) for faces in (ours, theirs))
    return np.array_equal(a, b)
