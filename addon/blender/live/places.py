"""Keeps the maps and face attributes that say where swatches act in step with what they follow.

That is the swatches' records, the textures and the meshes, but no new color.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from bpy.types import Image, Material, Object

from ...arrays import Array
from ...errors import ColorwayError
from ...stack.method import Layer
from ...stack.swatches import Swatches, finish_keys
from ..data.images import BlenderPicture
from ..data.uv_faces import mesh_of
from ..material import own_values
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from . import share_images
from .part_colors import repainted_parts, set_old_colors
from .part_faces import PartFaces, attribute_name, chosen_name, write_faces
from .part_model import PartModel
from .part_paints import PartPaints
from .part_points import points_of, tie_points
from .share_images import stamp_of
from .shared_layers import with_siblings

_STAMP = "colorway_places"
_COLORS = "colorway_textures"  # Those that the parts' old colors were taken from.
_WAITING = "colorway_waiting"  # Whether linked duplicates will have to differ once a part acts.

Use = tuple[Stack, LayerNode]


def uses_of(material: Material, layer: LayerNode) -> list[Use]:
    """The layer and those that are edited as one with it, where they are part of a stack."""
    found = []
    for each, node in with_siblings(material, layer):
        try:
            stack = Stack(each)
        except ColorwayError:
            continue
        if node in stack.layers and not node.tree.library:
            found.append((stack, node))
    return found


def model_of(uses: Sequence[Use]) -> PartModel:
    return PartModel([stack for stack, _ in uses], [layer for _, layer in uses])


def refresh(uses: Sequence[Use]) -> bool:
    """Returns whether anything was out of date."""
    places = _Places(uses, model_of(uses))
    stamp, waiting = places.stamp(), any(layer.tree.get(_WAITING) for _, layer in uses)
    if all(layer.tree.get(_STAMP) == stamp for _, layer in uses) and not (waiting and places.acts):
        return False
    places.make()
    stamp = _Places(uses, places.model).stamp()
    for _, layer in uses:
        layer.tree[_STAMP] = stamp
    return True


def clear(layer: LayerNode) -> None:
    """For a layer that has left its stack: it gets other colors than its maps are for."""
    if _STAMP in layer.tree:
        params = layer.method.params
        layer.write({name: param.default for name, param in params.items() if param.derived})
        del layer.tree[_STAMP]


def take_off_meshes(stack: Stack, layer: LayerNode) -> None:
    """Before the layer is removed."""
    if layer.swatches and (layer.settings.face_attribute or any(k.clicks for k in layer.swatches)):
        model = model_of([(stack, layer)])
        for name in (attribute_name(layer), chosen_name(layer)):
            write_faces(model, name, dict.fromkeys(model.slots, np.zeros(1, np.int32)), False)


class _Places:
    def __init__(self, uses: Sequence[Use], model: PartModel) -> None:
        self.uses, self.first, self.model = uses, uses[0][1], model
        self.layer: Layer = self.first.read()
        self.swatches: Swatches = self.layer.values["swaps"]
        self.has_parts = any(swatch.is_part for swatch in self.swatches)
        self.mapped = [stack.material for stack, layer in uses if self._can_map(stack, layer)]

    def _can_map(self, stack: Stack, layer: LayerNode) -> bool:
        """Not where the user has plugged in other coordinates than the texture's."""
        has_own_uv = layer.input("uv").is_linked and "colorway_uv" not in layer.node
        coating = self.model.coatings[stack.material]
        return bool(self.swatches) and coating.has_share_map and not has_own_uv

    @cached_property
    def acting(self) -> set[int]:
        """The ids of the parts with a color or finish of their own. The others do not show."""
        saved = (self.first.saved(entry.number).get("swaps", ()) for entry in self.first.data.saved)
        looks = (k for swatches in (self.swatches, *saved) for k in swatches)
        found = {k.id for k in looks if k.new or k.has_finish}
        driven = set[str]()
        for _, layer in self.uses:
            driven |= own_values.keyed_parts(layer)
            driven |= {name for name, socket in layer.parameter_sockets() if socket.is_linked}
        return {
            k.id
            for k in self.swatches
            if k.is_part and (k.id in found or driven & {f"swaps_{k.id}", *finish_keys(k.id)})
        }

    @property
    def acts(self) -> bool:
        return bool(self.acting)

    def stamp(self) -> str:
        # Sorted, since any of the layers may be the first.
        materials = sorted(self._material_stamp(*use) for use in self.uses)
        if not self.has_parts:
            return stamp_of(materials)
        if self.model.image:
            return stamp_of(
                materials, [(k.clicks, k.softness, k.id in self.acting) for k in self.swatches]
            )
        model, members, worn = self.model, self.model.members, self.model.materials
        names = attribute_name(self.first), chosen_name(self.first)
        clicks = [k.clicks and (k.id, members.in_model(k.clicks)) for k in self.swatches]
        untied = [point for point in points_of(self.swatches) if point not in members.ties]
        inside = (*members.present, *members.duplicates)
        meshes = {(model.mesh_key(k, worn, names), *members.barred_from(k)) for k in inside}
        outside = members.outsiders if members.outsiders and self.acts else ()
        others = {model.mesh_key(obj, worn, names) for obj in outside}
        return stamp_of(
            materials, clicks, untied, model.key, sorted(map(repr, meshes)), sorted(others)
        )

    def _material_stamp(self, stack: Stack, layer: LayerNode) -> str:
        settings, coating = layer.settings, self.model.coatings[stack.material]
        held = bool(settings.shares), bool(settings.paint_shares), settings.face_attribute
        if stack.material not in self.mapped:
            return repr((held, settings.blended, coating.is_blended))
        above = [each.data.method for each in stack.layers[: stack.layers.index(layer)]]
        return repr((held, share_images.paint_stamp(coating, self.layer, above)))

    def make(self) -> None:
        faces, wanted = self._faces(), {}
        if faces:
            self._follow_textures()
            wanted = self._face_values(faces)
        elif any(layer.settings.face_attribute for _, layer in self.uses):
            wanted = dict.fromkeys(self.model.slots, np.zeros(1, np.int32))
        maps = [self._maps(stack, layer, faces) for stack, layer in self.uses]
        name = attribute_name(self.first)
        write_faces(self.model, name, wanted, bool(faces) and self.acts)
        waiting = bool(faces) and not self.acts and len(set(map(mesh_of, wanted))) < len(wanted)
        by_face = {k for obj, v in wanted.items() if v.any() for k in self.model.slots[obj]}
        for (stack, layer), own in zip(self.uses, maps, strict=True):
            pictures = {key: image and BlenderPicture(image) for key, image in own.items()}
            attribute = name if stack.material in by_face else ""
            blended = self.model.coatings[stack.material].is_blended
            layer.write({**pictures, "face_attribute": attribute, "blended": blended})
            layer.tree[_WAITING] = waiting

    def _follow_textures(self) -> None:
        coatings = [self.model.coatings[material] for material in self.model.materials]
        now = [each.color_key for each in coatings]
        before = json.loads(self.first.tree.get(_COLORS, "null"))
        # Under other layers, or other nodes, a part's color is not the one in the analysis.
        are_first = all(layer == stack.layers[0] for stack, layer in self.uses)
        is_replaced = before and not set(before) <= set(now) and not set(now) <= set(before)
        if is_replaced and are_first and all(each.has_colors for each in coatings):
            set_old_colors(self.uses, repainted_parts(self.model, self.swatches))
        for _, layer in self.uses:
            layer.tree[_COLORS] = json.dumps(now)

    def _faces(self) -> PartFaces | None:
        if not self.has_parts or self.model.image:
            return None
        members = self.model.members
        if untied := [point for point in points_of(self.swatches) if point not in members.ties]:
            # A script has written them, as points in the world.
            members.join(() if members.present else self.model.slots)
            tie_points(self.model, [point for point in untied if len(point) == 3])
            for pixel in (point for point in untied if len(point) == 2):
                with suppress(ColorwayError):  # It was clicked before the image was on a model.
                    tie_points(self.model, [pixel])
        members.save(layer for _, layer in self.uses)
        if not self.model.has_faces:
            return None
        # An object whose mesh is linked cannot be told to keep out of a map's parts.
        fixed = [obj for obj in members.outsiders if mesh_of(obj).library and self.acts]
        mapped = [k for k in self.mapped if not any(k in self.model.slots[obj] for obj in fixed)]
        return PartFaces(self.model, self.swatches, mapped, chosen_name(self.first))

    def _face_values(self, faces: PartFaces) -> dict[Object, Array]:
        members = self.model.members
        # Outsiders come first, and so keep a mesh that they share with a member.
        outside = {obj: faces.of_outsider(obj) for obj in members.outsiders if self.acts}
        inside = [*members.present, *members.duplicates]
        inside.sort(key=lambda obj: -len(members.barred_from(obj)))
        return outside | {obj: faces.of_member(obj) for obj in inside}

    @cached_property
    def _above(self) -> dict[Material, list[Layer]]:
        return {
            stack.material: [each.read() for each in stack.layers[: stack.layers.index(layer)]]
            for stack, layer in self.uses
            if stack.material in self.mapped
        }

    @cached_property
    def _part_paints(self) -> PartPaints:
        # Read again, since a new texture gives parts other colors.
        return PartPaints(self.model, self.first.read(), self._above)

    def _maps(
        self, stack: Stack, layer: LayerNode, faces: PartFaces | None
    ) -> dict[str, Image | None]:
        if stack.material not in self.mapped:
            return dict.fromkeys(("shares", "paint_shares", "original"))
        coating = self.model.coatings[stack.material]
        followed = paints = share_images.paint_image(
            coating, self.layer, self._above[stack.material]
        )
        if faces and (maps := faces.maps.get(stack.material)):
            shares = share_images.part_image(paints, maps, faces.model_key)
            followed = self._part_paints.image(paints, maps, faces.model_key)
        elif self.has_parts and self.model.image:
            shares = share_images.spot_image(paints, self.model.image, self.swatches, self.acting)
        else:
            shares = paints
        return {
            "shares": shares,
            "paint_shares": followed if self.has_parts else None,
            "original": share_images.original_image(coating, paints),
        }
