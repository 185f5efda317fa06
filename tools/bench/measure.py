"""Clocks, tables, and the scene that the Blender benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import Image, Material
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit.material_setup import set_up
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.pixels import Pixels


def best(work: Callable[[], object], runs: int = 3, enough: float = 4.0) -> float:
    """The shortest run, in seconds. Slow work is run only until it has taken `enough`."""
    times: list[float] = []
    while len(times) < runs and sum(times) < enough:
        with quiet():
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return min(times)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: object) -> None:
    row(*cells)
    print("|" + "---|" * len(cells))


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 2}f} ms"


def versus(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}x ({ms(ours)})"


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def command_line(*arguments: object) -> None:
    """As the installed `colorway` script starts it."""
    run(
        sys.executable,
        "-c",
        "import sys; from colorway.addon.cli import main; sys.exit(main())",
        *arguments,
    )


def textured_plane(pixels: Pixels) -> Material:
    """In an empty file. A plane is the quickest mesh that Cycles can bake a whole texture on."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_plane_add()
    set_up(bpy.context.object, images.new_image("texture", pixels))
    return bpy.context.object.active_material


@contextmanager
def cycles_bake(material: Material) -> Iterator[tuple[Callable[[], object], Image]]:
    """The fastest sensible Cycles bake of the material's nodes, and the image that it fills."""
    stack, nodes = Stack(material), material.node_tree.nodes
    surface = material.node_tree.get_output_node("ALL").inputs["Surface"]
    shader, emission, target = (
        feed(surface),
        nodes.new("ShaderNodeEmission"),
        nodes.new("ShaderNodeTexImage"),
    )
    target.image = image = bpy.data.images.new(
        "baked", *stack.image.size, float_buffer=stack.image.is_float
    )
    plug(feed(stack.target), [emission.inputs[0]])
    plug(emission.outputs[0], [surface])
    target.select, nodes.active = True, target
    bpy.context.scene.render.engine, bpy.context.scene.cycles.samples = "CYCLES", 1
    try:
        yield (lambda: bpy.ops.object.bake(type="EMIT", margin=16)), image
    finally:
        plug(shader, [surface])
        nodes.remove(emission)
        nodes.remove(target)
        bpy.data.images.remove(image)


def cycles_time(material: Material) -> float:
    with cycles_bake(material) as (bake, _):
        return best(bake, runs=2)


def extra_memory(work: Callable[[], object]) -> int:
    """How far the process's peak rose above where it stood, in MB. Linux only."""

    def megabytes(name: str) -> int:
        lines: Sequence[str] = Path("/proc/self/status").read_text().splitlines()
        return int(next(line for line in lines if line.startswith(name)).split()[1]) // 1024

    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = megabytes("VmRSS")
    with quiet():
        work()
    return megabytes("VmHWM") - before
