"""Measures how a layer's swatches lie on the model, and keeps the result with the layer."""

import json
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from bpy.types import Image, Material, Object

from ...generate import coverage
from ...generate.coverage import Coverage, Probes
from ...paints.likeness import Bytes
from ...stack.params import Values
from ...stack.swatch_maps import sought_colors
from ...stack.swatches import Swatches
from ..data import images
from ..data.rest_mesh import checksums
from ..live import places
from ..live.part_model import PartModel
from ..live.share_images import stamp_of
from ..material.layer_nodes import LayerNode
from . import finding

_SAVED = "colorway_coverage"


def measured(material: Material, layer: LayerNode, objects: Sequence[Object]) -> Coverage | None:
    """None for a layer with no swatches, or outside its stack. A model is measured only once."""
    if not layer.swatches or not (uses := places.uses_of(material, layer)):
        return None
    model, values = places.model_of(uses), layer.read().values
    if not model.objects:  # With no parts, the layer has no members. These join only this copy.
        worn = [obj for obj in objects if obj in model.slots] or list(model.slots)
        kinds = {(checksums(obj).shape, *model.slots[obj]): obj for obj in reversed(worn)}
        model.members.join(kinds.values())  # One of a crowd will do.
    swatches: Swatches = values["swaps"]
    records = [(k.id, k.clicks, k.softness) for k in swatches]
    # Where the objects stand does not count, and so neither does `model.key`.
    meshes = [model.mesh_key(obj, model.materials) for obj in model.objects]
    coatings = sorted(coating.key for coating in model.coatings.values())
    stamp = stamp_of(records, sought_colors(values), meshes, coatings)
    if _parsed(layer.tree.get(_SAVED, ""))[0] != stamp:
        found = _measure(uses, model, values)
        text = json.dumps([stamp, [k.id for k in swatches], found], default=_as_list)
        for _, each in uses:
            each.tree[_SAVED] = text
    return remembered(layer)


def remembered(layer: LayerNode) -> Coverage | None:
    """Quick enough for a redraw. It may be out of date, but is for the swatches that there are."""
    _, ids, found = _parsed(layer.tree.get(_SAVED, ""))
    return found if ids == [swatch.id for swatch in layer.swatches] else None


def _measure(uses: Sequence[places.Use], model: PartModel, values: Values) -> Coverage:
    stacks = [stack for stack, _ in uses]
    positions = [stack.layers.index(layer) for stack, layer in uses]
    has_colors = all(coating.has_colors for coating in model.coatings.values())
    if has_colors and finding.can_find_parts(stacks, positions, model.objects) and model.has_faces:
        labels = model.labels(values["swaps"])
        return coverage.of_model(model.analysis, values, labels, _paint_maps(uses, model))
    if any(swatch.is_part for swatch in values["swaps"]):
        return coverage.assumed(values["swaps"])
    if values["shares"] and (pixels := model.coatings[stacks[0].material].pixels()) is not None:
        return coverage.of_image(pixels, values)
    shown = finding.shown_colors(stacks, positions, model.objects)
    largest = max(shown, key=lambda each: each.size)
    return coverage.of_image(largest, {**values, "shares": None})


def _paint_maps(uses: Sequence[places.Use], model: PartModel) -> dict[int, Bytes]:
    """By the materials' numbers in the model."""
    maps: dict[Material, Image | None] = {
        stack.material: layer.settings.paint_shares or layer.settings.shares
        for stack, layer in uses
    }
    texels = {image: images.read_pixels(image) for image in set(maps.values()) if image}
    return {k: texels[image] for k, each in enumerate(model.materials) if (image := maps[each])}


def _as_list(array: object) -> object:
    return np.asarray(array).round(5).tolist()


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[str, list[int], Coverage | None]:
    if not text:
        return "", [], None
    stamp, ids, (size, *numbers, words, probes) = json.loads(text)
    areas, contacts, grains, tops, metallic = map(np.array, numbers)
    found = Probes(np.array(probes[0], np.uint8), *map(np.array, probes[1:]))
    return stamp, ids, Coverage(size, areas, contacts, grains, tops, metallic, words, found)
