"""What live materials cost in Cycles, in EEVEE's first frame, and while a swatch is dragged."""

import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest import mock

import bpy
import gpu
import numpy as np
from bpy.types import Material, NodeSocket, Object
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import dragging, handlers
from colorway.addon.blender.material.layer_nodes import LayerNode
from colorway.addon.blender.material.stack import Stack, has_layers, materials_of
from colorway.addon.blender.preview import model, painter, scene_index
from colorway.addon.blender.preview.views import Showing
from gpu.types import GPUShader
from mathutils import Matrix, Vector

from .art import SHOE
from .measure import best, empty_file, head, ms, row
from .scenes import write_model
from .sidebar import in_sidebar, redraw

_ASSETS = SHOE.parents[2]
_MODELS = ("sneaker", "atlas_barbarian", "blacksmith")
_CASES = {"None changed": (0,), "3 changed": (3,), "All changed": (99,), "2 finishes": (99, 2)}


def _meshes() -> list[Object]:
    return [k for k in bpy.context.scene.objects if k.type == "MESH" and k.active_material]


def _layers() -> list[tuple[Material, LayerNode]]:
    return [(k, Stack(k).layers[0]) for k in materials_of(_meshes()) if has_layers(k)]


def stage(name: str) -> None:
    """The model alone under a sun and a sky, twice as large as the frame, with its swatches."""
    empty_file()
    with quiet():
        bpy.ops.import_scene.gltf(filepath=str(_ASSETS / "parts" / name / "model.glb"))
        bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, 0.6))
        bpy.ops.object.camera_add(rotation=(1.3, 0, 0.5))
        scene = bpy.context.scene
        scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("Sky")
        scene.render.resolution_x = scene.render.resolution_y = 320
        corners = [k.matrix_world @ Vector(corner) for k in _meshes() for corner in k.bound_box]
        depsgraph, flat = bpy.context.evaluated_depsgraph_get(), np.ravel(corners).tolist()
        scene.camera.location = scene.camera.camera_fit_coords(depsgraph, flat)[0]
        scene.camera.data.clip_start = 0.001
        scene.camera.data.lens *= 2
        for obj in scene.objects:
            obj.select_set(obj in _meshes())
        bpy.context.view_layer.objects.active = _meshes()[0]
        bpy.ops.colorway.find_colors()


def recolor(changed: int, finishes: int = 0) -> int:
    """Changes the first swatches, and resets the others. Returns how many there are."""
    (material, layer), dice = _layers()[0], np.random.default_rng(0)
    swatches = [
        replace(
            swatch.plain,
            new=tuple(dice.random(3)) if k < changed else None,
            roughness=0.3 if k < finishes else None,
        )
        for k, swatch in enumerate(layer.swatches)
    ]
    editing.set_values(material, layer, {"swaps": tuple(swatches)})
    return len(swatches)


def cycles_renders(options: Namespace, folder: Path) -> None:
    """With the swatches that Find Colors gives, and then with fewer."""
    head("Model", "Swatches", "Baked", *_CASES)
    for name in _MODELS[: 1 if options.tiny else None]:
        stage(name)
        scene, found = bpy.context.scene, recolor(0)
        scene.render.engine, scene.cycles.samples = "CYCLES", 1 if options.tiny else 16
        # Denoising would take the same time for both.
        scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
        _compare_with_bake(name, _CASES)
        for count in (count for count in (16, 8) if count < found):
            with quiet():
                bpy.ops.colorway.back_to_live()
                bpy.ops.colorway.change_color_count(by=count - recolor(0))
            _compare_with_bake(name, ["All changed"])


def _compare_with_bake(name: str, cases: Iterable[str]) -> None:
    times = {}
    for case in cases:
        recolor(*_CASES[case])
        times[case] = best(bpy.ops.render.render, runs=2)
    count = recolor(99)
    best(bpy.ops.colorway.bake, runs=1)
    baked = best(bpy.ops.render.render, runs=2)
    ratios = (f"{times[case] / baked:.2f} times" if case in times else "" for case in _CASES)
    row(name, count, ms(baked), *ratios)


# Each in a new process, where no shader has been compiled yet.
_FIRST_FRAME = """
import os, sys, time
os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
import bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene, layer = bpy.context.scene, bpy.context.view_layer
scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
scene.eevee.taa_render_samples, scene.render.resolution_percentage = 1, 25
worn = {slot: slot.material for obj in scene.objects for slot in obj.material_slots}
for materials in (dict.fromkeys(worn), worn):
    for slot, material in materials.items():
        slot.material = material
    start = time.perf_counter()
    bpy.ops.render.render()
    print("took", time.perf_counter() - start, flush=True)
os._exit(0)
"""


def _first_frame(path: Path) -> list[float]:
    """The seconds for EEVEE's own shaders, and then for the materials'."""
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    text = subprocess.check_output([sys.executable, "-c", _FIRST_FRAME, path], text=True)
    return [float(each.split()[0]) for each in text.split("took")[1:]]


def first_eevee_frames(options: Namespace, folder: Path) -> None:
    head("Model", "Swatches", "Plain", "Live", "Plain, EEVEE running", "Live, EEVEE running")
    stage(_MODELS[1])
    count = recolor(99)
    with quiet():
        live = _first_frame(folder / "live.blend")
        editing.remove_stacks([material for material, _ in _layers()])
        plain = _first_frame(folder / "plain.blend")
    pairs = (sum(plain), sum(live)), (plain[1], live[1])
    row(_MODELS[1], count, *(k for a, b in pairs for k in (ms(a), f"{b / a:.2f} times")))


def _start_gpu() -> None:
    """Before Blender 5.2, only a render does that."""
    if hasattr(gpu, "init"):
        gpu.init()
        return
    bpy.ops.object.camera_add()
    scene = bpy.context.scene
    scene.camera, scene.render.engine = bpy.context.object, "BLENDER_WORKBENCH"
    scene.render.resolution_percentage = 1
    bpy.ops.render.render()


def many_materials(count: int, options: Namespace, folder: Path) -> LayerNode:
    """Spheres with a texture each, after Find Colors."""
    path = write_model(folder / "spheres.glb", count, 64, options.photo)
    empty_file()
    with quiet():
        _start_gpu()
        bpy.ops.import_scene.gltf(filepath=str(path))
        bpy.ops.colorway.find_colors()
    return Stack(bpy.context.object.active_material).layers[0]


def drag_steps(socket: NodeSocket, steps: int) -> list[float]:
    """The median seconds of a step's edit, preview and side panel, and of the preview's draw calls.

    Without a GPU, those calls also run the vertex shader.
    """
    canvas, identity, times = gpu.types.GPUOffScreen(64, 64), Matrix.Identity(4), []
    # No face is in view, so that a software renderer's filling of triangles is not counted.
    camera = model.Camera(Matrix.Translation((0, 0, 1000)), identity, model.studio_light())
    draw, calls = painter.draw, list[float]()

    def timed_draw(shader: GPUShader, shapes: list[painter.Shape], projection: Matrix) -> None:
        start = time.perf_counter()
        draw(shader, shapes, projection)
        calls.append(time.perf_counter() - start)

    in_window = mock.patch.object(handlers, "can_wait", lambda: True)
    with in_window, mock.patch.object(painter, "draw", timed_draw), canvas.bind(), in_sidebar():
        for value in np.random.default_rng().random(steps + 1):  # No cache has seen these.
            calls.clear()
            start = time.perf_counter()
            socket.default_value = (value, 0.2, 0.1, 1) if socket.type == "RGBA" else value
            depsgraph = bpy.context.evaluated_depsgraph_get()
            edited = time.perf_counter()
            model.draw(scene_index.of(depsgraph).instances, camera, Showing(), {})
            drawn = time.perf_counter()
            redraw(bpy.context)
            panel = time.perf_counter() - drawn
            times.append((edited - start, drawn - edited - sum(calls), panel, sum(calls)))
    handlers.cancel_waiting()
    dragging.catch_up()
    canvas.free()
    return [statistics.median(each) for each in zip(*times[1:], strict=True)]


def _drags(layer: LayerNode) -> Iterator[tuple[str, NodeSocket]]:
    """Each changes the scene for those that follow."""
    name = f"swaps_{layer.swatches[0].id}"
    yield "A color", layer.socket(name)
    yield "Contrast", layer.socket(f"{name}_contrast")
    with quiet():
        bpy.ops.colorway.generate(count=8)
    yield "A color, with 9 colorways", layer.socket(name)
    with quiet():
        bpy.ops.colorway.scatter_colorways()
    yield "The same, scattered", layer.socket(name)


def swatch_edits(options: Namespace, folder: Path) -> None:
    head("Materials", "Swatches", "Dragging", "Edit", "Preview", "Panel", "Those", "Draw calls")
    for count in (2,) if options.tiny else (1, 12, 120):
        layer = many_materials(count, options, folder)
        for title, socket in islice(_drags(layer), 1 if count in (1, 12) else None):
            *times, calls = drag_steps(socket, 2 if options.tiny else 20)
            row(count, len(layer.swatches), title, *map(ms, (*times, sum(times), calls)))
