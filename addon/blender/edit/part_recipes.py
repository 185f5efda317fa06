"""A layer's parts as a recipe has them: points in the world."""

from collections.abc import Sequence

import bpy
from bpy.types import Material, Object

from ...stack.swatches import Swatches
from ..data.rest_mesh import checksums
from ..data.slots import slot_numbers
from ..live import places
from ..live.part_choices import with_chosen_faces
from ..live.part_points import in_world
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack


def parts_in_world(
    stack: Stack, layer: LayerNode, onto: Sequence[Material] = ()
) -> dict[LayerNode, Swatches]:
    """For the layer, and for those that are edited as one with it.

    With `onto`, the points are on the objects that wear those materials and have the same shape.
    """
    uses = places.uses_of(stack.material, layer) or [(stack, layer)]
    model = places.model_of(uses)
    wearers = {obj: _lookalikes(obj, onto) if onto else [obj] for obj in model.objects}
    swatches = with_chosen_faces(layer, in_world(model, layer.swatches, wearers), wearers)
    return {each: swatches for _, each in uses}


def _lookalikes(obj: Object, materials: Sequence[Material]) -> list[Object]:
    meshes = (each for each in bpy.data.objects if each.type == "MESH" and each != obj)
    wearers = (each for each in meshes if any(slot_numbers(each, k) for k in materials))
    return [each for each in wearers if checksums(each).shape == checksums(obj).shape]
