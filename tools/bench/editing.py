"""The add-on's own Python while the user edits, while idle, and when it is enabled."""

import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from colorway.addon.blender.data.changes import listeners
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material import ramp_widgets
from colorway.addon.color.colors import from_bytes
from colorway.addon.methods.registry import METHODS

from .art import texture
from .measure import head, ms, once, row, textured_plane


def _in_handlers(edit: Callable[[int], object]) -> float:
    """The median time that an edit spends in the add-on's handlers and property callbacks."""
    spent: list[float] = []

    def timed(function: Callable[..., None]) -> Callable[..., None]:
        def call(*args: object) -> None:
            start = time.perf_counter()
            function(*args)
            spent[-1] += time.perf_counter() - start

        return lambda *args: call(*args[: function.__code__.co_argcount])

    hooks = [bpy.app.handlers.depsgraph_update_post, listeners]
    before = [list(each) for each in hooks]
    bpy.context.view_layer.update()
    for each in hooks:
        each[:] = [timed(f) if "colorway" in f.__module__ else f for f in each]
    for k in range(1, 40):
        spent.append(0.0)
        edit(k)
        bpy.context.view_layer.update()
    for each, functions in zip(hooks, before, strict=True):
        each[:] = functions
    return statistics.median(spent)


def edits_and_idle(options: Namespace, folder: Path) -> None:
    side = max(options.sizes)
    head(f"Edit, on a {side}² texture", "The add-on's Python")
    material = textured_plane(texture("photo", side, options.photo))
    (paints,) = editing.add_method([material], METHODS["regions"])
    (gradient,) = editing.add_method([material], METHODS["gradient"])
    (palette,) = editing.add_method([material], METHODS["palettize"])
    stop = ramp_widgets.widget(gradient.tree, "ramp").color_ramp.elements[1]
    edits = {
        "A swatch": lambda k: setattr(paints.socket("swaps_0"), "default_value", (k / 40, 0, 0, 1)),
        "A number": lambda k: setattr(gradient.socket("strength"), "default_value", k / 40),
        "A ramp stop": lambda k: setattr(stop, "color", (k / 40, 0, 0, 1)),
        "A palette color": lambda k: setattr(
            palette.settings.palette[0], "color", (k / 40, 0, 0, 1)
        ),
    }
    for name, edit in edits.items():
        row(f"{name}, in a stack of three", ms(_in_handlers(edit)))
    plane = bpy.context.object
    for _ in range(999):
        bpy.context.scene.collection.objects.link(plane.copy())
    row("Moving one of 1,000 objects", ms(_in_handlers(lambda k: setattr(plane.location, "x", k))))
    full = METHODS["palettize"].layer(
        {"palette": from_bytes(np.random.default_rng(0).integers(0, 256, (256, 3)))}
    )
    row(
        "Adding a 256-color Palettize layer",
        ms(once(lambda: editing.add_layer([material], full))),
    )


_ENABLE = """
import bpy, os, time
start = time.perf_counter()
import colorway
colorway.register()
print("took", time.perf_counter() - start, flush=True)
os._exit(0)
"""


def enabling(options: Namespace, folder: Path) -> None:
    head("Enabling the add-on in a new Blender", "Time")
    runs = 1 if options.tiny else 4
    outputs = (
        subprocess.check_output([sys.executable, "-c", _ENABLE], text=True) for _ in range(runs)
    )
    row(f"Best of {runs}", ms(min(float(text.split("took")[1].split()[0]) for text in outputs)))
