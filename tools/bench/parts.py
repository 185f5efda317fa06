"""Find Colors, hovering and clicks: on a model as large as a game's or a scan, and on an image."""

import statistics
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import bpy

# isort: split
import bmesh
import numpy as np
from bpy.types import Object
from colorway.addon.blender.data import images
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit import derived_materials, eyedropper, parts, swatches
from colorway.addon.blender.material.stack import Stack
from colorway.addon.errors import ColorwayError
from mathutils import Vector

from .art import SHOE, texture, textures
from .measure import empty_file, head, ms, once, row, time_and_memory, versus
from .peers import ramp_bake

_TRIANGLES = {2048: 40_000, 8192: 1_000_000}  # By the texture's side.
_CLICKS = 18
_COLUMNS = ("Cycles", "Find Colors", "Its memory", "Hover (worst)", "Click (worst)")


def shoe(side: int, triangles: int) -> Object:
    """In an empty file, with its texture scaled and its faces cut to these sizes."""
    empty_file()
    with quiet():
        bpy.ops.import_scene.gltf(filepath=str(SHOE.with_name("MaterialsVariantsShoe.gltf")))
    (obj,) = (each for each in bpy.context.scene.objects if each.type == "MESH")
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    if (cuts := int(np.sqrt(triangles / len(mesh.faces))) - 1) > 0:
        bmesh.ops.subdivide_edges(mesh, edges=mesh.edges[:], cuts=cuts, use_grid_fill=True)
    bmesh.ops.poke(mesh, faces=mesh.faces[: max(triangles - len(mesh.faces), 0) // 2])
    mesh.to_mesh(obj.data)
    mesh.free()
    node = Stack(obj.active_material).source.node
    node.image.scale(side, side)
    scaled, node.image = node.image, images.new_image("texture", images.read_pixels(node.image))
    bpy.data.images.remove(scaled)
    return obj


def places_on(obj: Object) -> Iterator[tuple[Stack, eyedropper.Hit]]:
    """What a mouse would hit, from all sides."""
    corners = np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box])
    dice, size = np.random.default_rng(0), np.ptp(corners, axis=0)
    while True:
        way = Vector(dice.normal(size=3)).normalized()
        aim = Vector(corners.mean(axis=0) + dice.uniform(-0.4, 0.4, 3) * size)
        try:
            yield eyedropper.surface_hit(bpy.context, aim - way * float(3 * size.max()), way)
        except ColorwayError:
            continue


def _pointing(
    objects: list[Object], places: Iterator[tuple[Stack, eyedropper.Place]], count: int
) -> list[str]:
    """The median and the worst of hovers, and of clicks that change the swatches."""
    hovers, clicks = [], []
    for mode, (stack, place) in zip(cycle(("select", "add", "remove")), places):
        before = stack.layers[0].swatches
        hovers.append(once(partial(parts.hovered, stack, objects, place)))
        try:
            took = once(partial(parts.click, stack, objects, place, mode))
        except ColorwayError:  # Nothing would be left of the part.
            continue
        took += once(bpy.context.view_layer.update)
        clicks += [took] * (stack.layers[0].swatches != before)
        if len(clicks) == count:
            break
    return [f"{ms(statistics.median(each))} ({ms(max(each))})" for each in (hovers, clicks)]


def _finding(find: Callable[[], object], cycles: float) -> list[str]:
    seconds, memory = time_and_memory(find)
    return [ms(cycles), versus(seconds, cycles), memory]


def finding_and_clicking(options: Namespace, folder: Path) -> None:
    head("Model", *_COLUMNS)
    for side in options.sizes:
        cycles = ramp_bake(texture("photo", side, options.photo), folder).baking
        obj = shoe(side, _TRIANGLES.get(side, 0))
        cells = (
            *_finding(bpy.ops.colorway.find_colors, cycles),
            *_pointing([obj], places_on(obj), 2 if options.tiny else _CLICKS),
        )
        row(f"{len(obj.data.polygons):,} triangles, {side}²", *cells)


def _places_on_image(stack: Stack) -> Iterator[tuple[Stack, eyedropper.Place]]:
    dice = np.random.default_rng(0)
    while True:
        yield stack, (dice.random(), dice.random())


def clicking_on_images(options: Namespace, folder: Path) -> None:
    head("Image", *_COLUMNS)
    for title, pixels in textures(options):
        cycles = ramp_bake(pixels, folder).baking
        empty_file()
        material = derived_materials.sprite_material(images.new_image("sheet", pixels))
        found = _finding(partial(swatches.find_colors, [material], []), cycles)
        places = _places_on_image(Stack(material))
        row(title, *found, *_pointing([], places, 2 if options.tiny else _CLICKS))
