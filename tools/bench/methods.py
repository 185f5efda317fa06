"""Baking each method, against a Cycles bake of a plain ramp."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Material
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import MemoryPicture, Pixels
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.method import Layer

from .art import painted_mask, texture, textures
from .measure import best, head, ms, row, textured_plane, time_and_memory, times, versus
from .peers import CyclesTimes, ramp_bake

_COLUMNS = ("Cycles", "Without encoding", "Bake operator", "Against Cycles with its PNG")


def _started(method: str, pixels: Pixels) -> Layer:
    return METHODS[method].layer(METHODS[method].start([pixels]))


def working_layers(pixels: Pixels) -> dict[str, Layer]:
    """Each method that needs no mask, with starting values that do something."""
    layers = {id: _started(id, pixels) for id in METHODS if id != "mask_tint"}
    swaps = tuple(replace(k, new=from_hex("#c83232")) for k in layers["regions"].values["swaps"])
    return layers | {
        "regions": layers["regions"].changed({"swaps": swaps}),
        "palettize+dither": layers["palettize"].changed({"dither": "blue_noise"}),
    }


def recolor_without_encoding() -> None:
    """All that Bake does before it encodes: reading the material and its pixels, and the maths."""
    for variant in plan([bpy.context.object], every_colorway=False):
        for input in variant.target.inputs:
            for tile in input.tiles:
                variant.pixels(input, tile, None, None)


def _baking(material: Material, layer: Layer, cycles: CyclesTimes) -> list[str]:
    editing.add_layer([material], layer)
    bare, whole = best(recolor_without_encoding), best(bpy.ops.colorway.bake)
    bpy.ops.colorway.back_to_live()
    editing.remove_stack(material)
    pairs = (bare, cycles.baking), (whole, cycles.baking), (whole, cycles.with_file)
    return [ms(cycles.baking), *(versus(*pair) for pair in pairs)]


def every_method(options: Namespace, folder: Path) -> None:
    head("Texture", "Method", *_COLUMNS)
    for title, pixels in textures(options):
        cycles, material = ramp_bake(pixels, folder), textured_plane(pixels)
        for name, layer in working_layers(pixels).items():
            if not options.methods or name in options.methods:
                row(title, name, *_baking(material, layer, cycles))


def masked_layers(options: Namespace, folder: Path) -> None:
    """Cycles mixes its ramp in by the same mask. A photo is the worst mask: it repeats nothing."""
    head("Texture", "Mask", "Layer", *_COLUMNS)
    for title, pixels in textures(options):
        photo = texture("photo", len(pixels), options.photo)[::-1].copy()
        for kind, mask in {"painted": painted_mask(len(pixels)), "photo": photo}.items():
            cycles, material = ramp_bake(pixels, folder, mask), textured_plane(pixels)
            for method, name in (("mask_tint", "mask"), ("gradient", "limit")):
                layer = _started(method, pixels).changed({name: MemoryPicture("mask", mask)})
                row(title, kind, f"{method}'s {name}", *_baking(material, layer, cycles))


def scaling(options: Namespace, folder: Path) -> None:
    sides = min(options.sizes), max(options.sizes)
    head("Texture", *(f"Bake at {side}²" for side in sides), "Growth", "Extra memory")
    for kind in options.art:
        taken = []
        for side in sides:
            material = textured_plane(texture(kind, side, options.photo))
            editing.add_layer([material], METHODS["gradient"].layer())
            assert Stack(material).image.size[0] == side  # Loaded, as it is once it shows.
            _, memory = time_and_memory(bpy.ops.colorway.bake)
            taken.append(best(bpy.ops.colorway.bake))
        row(kind, *map(ms, taken), times(taken[1], taken[0]), memory)
