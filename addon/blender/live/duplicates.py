"""Gives a copied material or node its own layers. Blender leaves it sharing the original's groups.

Make Local leaves a material in the same state, with the original in another file.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

import bpy
from bpy.types import Material, NodeTree, Object

from ...files.recipes import free_id
from ..data import images, owned
from ..data.changes import edit, quietly
from ..data.hierarchy import root_of
from ..data.links import set_group
from ..data.saved import material_data
from ..material.colorways import Colorways
from ..material.layer_nodes import LayerNode, layer_nodes
from ..material.owners import Owner, owners, tree_of
from ..material.stack import materials_of


@edit()
def separate_copies(owner: Owner) -> list[Owner]:
    """Returns the owners that it changed: all copies, since those made together stay together."""
    colorways = Colorways.of(owner)
    if owner.library or owner.override_library:
        return []
    is_linked = colorways and colorways.record.library
    if not is_linked and not any(_is_borrowed(k.tree) for k in layer_nodes(tree_of(owner))):
        return []
    copies = _copies()
    with edit(*(tree_of(holder) for holder, _, _ in copies)), quietly():
        _make_lists_local()
        originals = {
            holder: first
            for holder, _, first in copies
            if holder != first and isinstance(holder, Material) and isinstance(first, Material)
        }
        shares = _shares(copies)
        for holder, layer, _ in copies:
            _make_own(holder, layer, shares[layer])
        _part_lists(originals)
    return list(dict.fromkeys(holder for holder, _, _ in copies))


def _is_borrowed(tree: NodeTree) -> bool:
    return bool(tree.library or tree.users - tree.use_fake_user > 1)


# A layer whose group is another's, after its owner, and before the owner of that other.
_Copy = tuple[Owner, LayerNode, Owner | None]


def _copies() -> list[_Copy]:
    firsts: dict[NodeTree, Owner] = {}
    found: list[_Copy] = []
    for holder in sorted(owners(), key=lambda each: each.session_uid):  # Originals are older.
        for layer in layer_nodes(tree_of(holder)):
            if holder.override_library or owned.is_newer(layer.tree):
                continue
            if layer.tree.library or layer.tree in firsts:
                found.append((holder, layer, firsts.get(layer.tree)))
            else:
                firsts[layer.tree] = holder
    return found


def _models(materials: Iterable[Owner]) -> set[Object]:
    wanted = set(materials)
    return {root_of(obj) for obj in bpy.data.objects if wanted.intersection(materials_of([obj]))}


def _shares(copies: list[_Copy]) -> dict[LayerNode, str]:
    """Which layers each copy is edited as one with.

    With the original's, unless another model wears that. Else with those that were copied with it.
    """
    counts = Counter(layer.data.share for _, layer, _ in copies)
    fresh: dict[str, str] = defaultdict(lambda: uuid.uuid4().hex)

    def share(holder: Owner, layer: LayerNode, first: Owner | None) -> str:
        old: str = layer.data.share
        if first is None:
            return old
        if not old or holder == first:
            return ""
        if (mine := _models([holder])) and _models([first]) <= mine:
            return old
        return fresh[old] if counts[old] > 1 else ""

    return {layer: share(holder, layer, first) for holder, layer, first in copies}


def _make_own(holder: Owner, layer: LayerNode, share: str) -> None:
    taken = {each.data.id for each in layer_nodes(tree_of(holder)) if each != layer}
    group = layer.tree.copy()
    set_group(layer.node, group)
    layer.data.tables.clear()
    layer.data.id, layer.data.share = free_id(layer.data.id, taken), share
    layer.tree["colorway_signature"] = ""
    _own_limits(holder, layer)


def _own_limits(holder: Owner, layer: LayerNode) -> None:
    """Painting the copy's limit must not change the original's."""
    copy = cache(lambda picture: own_mask(picture, holder.name))
    for number in [entry.number for entry in layer.data.saved]:
        values = layer.saved(number)
        if values.get("limit"):
            layer.save_as(number, {**values, "limit": copy(values["limit"])})
    if limit := layer.read().values["limit"]:
        layer.write({"limit": copy(limit)})


def own_mask(mask: images.BlenderPicture, owner_name: str) -> images.BlenderPicture:
    """A copy of a mask that we made, unsaved strokes included. A user's own image stays shared."""
    if owned.kind(mask.image) != owned.MASK:
        return mask
    raw = mask.image.colorspace_settings.is_data
    image = images.new_image(f"{owner_name} Limit", mask.pixels(), raw)
    return images.BlenderPicture(owned.mark(image, owned.MASK))


def _make_lists_local() -> None:
    lists = {Colorways.of(material) for material in bpy.data.materials}
    for colorways in lists:
        if colorways and colorways.record.library:
            _move(colorways, [k for k in colorways.materials if not k.override_library])


def _part_lists(originals: dict[Material, Material]) -> None:
    """A copy of a whole model gets a list of its own. A copy of a part stays in the model's."""
    for colorways in set(filter(None, map(Colorways.of, originals))):
        copies = [material for material in colorways.materials if material in originals]
        copied = {originals[material] for material in copies}
        others = [material for material in colorways.materials if material not in copies]
        if not _models(set(others) - copied) and not _models(copies) & _models(others):
            _move(colorways, copies)


def _move(colorways: Colorways, materials: list[Material]) -> None:
    if materials:
        record = colorways.record.copy()
        for material in materials:
            material_data(material).record = record
