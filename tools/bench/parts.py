"""Find Colors, hovering and clicks on a real model, made as large as a game's and as a scan."""

import statistics
from argparse import Namespace
from collections.abc import Iterator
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
from colorway.addon.blender.edit import eyedropper, parts
from colorway.addon.blender.material.stack import Stack
from colorway.addon.errors import ColorwayError
from mathutils import Vector

from .art import SHOE, texture
from .measure import empty_file, head, ms, once, row, time_and_memory, versus
from .peers import ramp_bake

_TRIANGLES = {2048: 40_000, 8192: 1_000_000}  # By the texture's side.
_CLICKS = 18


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


def _pointing(obj: Object, count: int) -> list[str]:
    """The median and the worst of hovers, and of clicks that change the swatches."""
    hovers, clicks = [], []
    for mode, (stack, place) in zip(cycle(("select", "add", "remove")), places_on(obj)):
        before = stack.layers[0].swatches
        hovers.append(once(partial(parts.hovered, stack, [obj], place)))
        try:
            took = once(partial(parts.click, stack, [obj], place, mode))
        except ColorwayError:  # Nothing would be left of the part.
            continue
        took += once(bpy.context.view_layer.update)
        clicks += [took] * (stack.layers[0].swatches != before)
        if len(clicks) == count:
            break
    return [f"{ms(statistics.median(each))} ({ms(max(each))})" for each in (hovers, clicks)]


def _finding(cycles: float) -> list[str]:
    seconds, memory = time_and_memory(bpy.ops.colorway.find_colors)
    return [ms(cycles), versus(seconds, cycles), memory]


def finding_and_clicking(options: Namespace, folder: Path) -> None:
    head("Model", "Cycles", "Find Colors", "Its memory", "Hover (worst)", "Click (worst)")
    for side in options.sizes:
        cycles = ramp_bake(texture("photo", side, options.photo), folder).baking
        obj = shoe(side, _TRIANGLES.get(side, 0))
        cells = *_finding(cycles), *_pointing(obj, 2 if options.tiny else _CLICKS)
        row(f"{len(obj.data.polygons):,} triangles, {side}²", *cells)
