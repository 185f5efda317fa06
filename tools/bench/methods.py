"""Baking each method, against a Cycles bake of the same nodes."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import bpy
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import MemoryPicture, Pixels
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.method import Layer

from .art import texture
from .measure import (
    best,
    cycles_bake,
    cycles_time,
    extra_memory,
    head,
    ms,
    row,
    textured_plane,
    versus,
)

_COLORWAYS = 16


def working_layers(pixels: Pixels, photo: Path) -> dict[str, Layer]:
    """Each method with the panel's starting values, changed where those do nothing."""
    layers = {id: method.layer(method.start([pixels])) for id, method in METHODS.items()}
    mask = MemoryPicture("mask", texture("photo", len(pixels), photo)[::-1].copy())
    swaps = tuple(replace(k, new=from_hex("#c83232")) for k in layers["regions"].values["swaps"])
    return layers | {
        "regions": layers["regions"].changed({"swaps": swaps}),
        "mask_tint": layers["mask_tint"].changed({"mask": mask}),
        "palettize+dither": layers["palettize"].changed({"dither": "blue_noise"}),
        "gradient+limit": layers["gradient"].changed({"limit": mask}),
    }


def recolor_without_encoding() -> None:
    """All that Bake does before it encodes: reading the material and its pixels, and the maths."""
    for variant in plan([bpy.context.object], every_colorway=False):
        for input in variant.target.inputs:
            for source in input.tiles.values():
                source.run(variant.program(input))


def every_method(options: Namespace, folder: Path) -> None:
    head("Texture", "Method", "Cycles", "Without encoding", "Bake operator")
    for side, kind in ((side, kind) for side in options.sizes for kind in options.art):
        pixels = texture(kind, side, options.photo)
        material = textured_plane(pixels)
        for name, layer in working_layers(pixels, options.photo).items():
            if options.methods and name not in options.methods:
                continue
            editing.add_layer([material], layer)
            cycles = cycles_time(material)
            ours = best(recolor_without_encoding), best(bpy.ops.colorway.bake)
            row(f"{kind} {side}²", name, ms(cycles), *(versus(each, cycles) for each in ours))
            bpy.ops.colorway.back_to_live()
            editing.remove_stack(material)


def _with_colorways(method: str, photo: Path, folder: Path, count: int) -> bpy.types.Material:
    material = textured_plane(texture("photo", 2048, photo))
    editing.add_method([material], METHODS[method])
    bpy.ops.colorway.generate_colorways(count=count - 1)
    bpy.context.scene.colorway_bake.to, bpy.context.scene.colorway_bake.folder = (
        "folder",
        str(folder),
    )
    return material


def further_colorways(options: Namespace, folder: Path) -> None:
    head(
        "Method, on a 2048² photo",
        "Cycles bake and save",
        f"Each of {_COLORWAYS} colorways",
        "PNG size over Blender's",
        "Extra memory, 2 and 16",
    )
    for method in options.methods or ("gradient", "regions"):
        _further_colorways(method, options, folder / method)


def _further_colorways(method: str, options: Namespace, folder: Path) -> None:
    few = _with_colorways(method, options.photo, folder / "few", 2) and extra_memory(
        bpy.ops.colorway.bake_all
    )
    material = _with_colorways(method, options.photo, folder / "many", _COLORWAYS)
    many = extra_memory(bpy.ops.colorway.bake_all)
    ours = best(bpy.ops.colorway.bake_all) / _COLORWAYS
    with cycles_bake(material) as (bake, image):
        cycles = best(
            lambda: (bake(), image.save(filepath=str(folder / "cycles.png"), save_copy=True)),
            enough=10,
        )
    size = (
        next(folder.glob("many/*Original.png")).stat().st_size
        / (folder / "cycles.png").stat().st_size
    )
    row(method, ms(cycles), versus(ours, cycles), f"{size:.2f}", f"{few} MB, {many} MB")


def scaling(options: Namespace, folder: Path) -> None:
    head("Texture", "Bake at 2048²", "Bake at 8192²", "Growth", "Extra memory at 8192²")
    for kind in ("flat", "photo", "noise"):
        times = []
        for side in (2048, 8192):
            material = textured_plane(texture(kind, side, options.photo))
            editing.add_layer([material], METHODS["gradient"].layer())
            assert Stack(material).image.size[0] == side  # Loaded, as it is once it shows.
            memory = extra_memory(bpy.ops.colorway.bake)
            times.append(best(bpy.ops.colorway.bake))
        row(kind, *map(ms, times), f"{times[1] / times[0]:.1f}x", f"{memory:,} MB")
