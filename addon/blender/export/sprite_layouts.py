"""The layered sprites that wear a material, as they are arranged and colored now."""

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...engines.sprites import PlacedLayer, SpriteLayout
from ..data.slots import slot_numbers
from ..edit.gradient_choice import face_gradients
from ..edit.layered_sprites import CANVAS, CELL, canvas_to_root, is_plane
from ..material.colorways import shown_colorway
from ..material.stack import Stack


def sprite_layouts(stack: Stack, colorways: list[str]) -> list[SpriteLayout]:
    if not any(map(is_plane, bpy.data.objects)):
        return []
    bpy.context.view_layer.update()  # For planes that a script has just moved.
    roots: dict[Object, list[Object]] = {}
    for obj in bpy.context.view_layer.objects:
        if is_plane(obj) and slot_numbers(obj, stack.material) and (root := _root_of(obj)):
            roots.setdefault(root, []).append(obj)
    return [_layout(k, roots[k], stack, colorways) for k in sorted(roots, key=lambda k: k.name)]


def _root_of(obj: Object | None) -> Object | None:
    """A layer may have been put under another, to move with it."""
    while obj and CANVAS not in obj:
        obj = obj.parent
    return obj


def _layout(root: Object, planes: list[Object], stack: Stack, colorways: list[str]) -> SpriteLayout:
    to_canvas = (root.matrix_world @ canvas_to_root(root)).inverted_safe()
    pixel = canvas_to_root(root).to_3x3().to_4x4()  # A plane's own origin is its top left corner.
    placed = [(plane, to_canvas @ plane.matrix_world @ pixel) for plane in planes]
    placed.sort(key=lambda each: each[1].translation.z, reverse=True)
    colorway = colorways.index(shown_colorway(stack.material, placed[0][0]))
    layers = tuple(_layer(plane, matrix, stack) for plane, matrix in placed)
    return SpriteLayout(root.name, tuple(root[CANVAS]), colorway, layers)


def _layer(plane: Object, matrix: Matrix, stack: Stack) -> PlacedLayer:
    def column(number: int, digits: int) -> tuple[float, float]:
        # Rounded, so that a whole pixel stays one after its trip through meters.
        return round(matrix[0][number], digits) + 0.0, round(matrix[1][number], digits) + 0.0

    return PlacedLayer(
        plane.name,
        tuple(plane[CELL]),
        column(3, 2),
        column(0, 5),
        column(1, 5),
        int(face_gradients(plane, stack)[0]),
        plane.visible_get(),
    )
