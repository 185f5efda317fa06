"""Clocks, tables, and the scene that the Blender benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Material
from colorway.addon.blender.data import images
from colorway.addon.blender.data.operators import quiet
from colorway.addon.blender.edit.material_setup import set_up
from colorway.addon.color.pixels import Pixels


def once(work: Callable[[], object]) -> float:
    """In seconds."""
    with quiet():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start


def best(work: Callable[[], object], runs: int = 3, enough: float = 2.0) -> float:
    """The shortest run. Slow work is run only until it has taken `enough` seconds."""
    taken: list[float] = []
    while len(taken) < runs and sum(taken) < enough:
        taken.append(once(work))
    return min(taken)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: object) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 2}f} ms"


def times(ours: float, theirs: float) -> str:
    """How many times as long ours takes."""
    return f"{ours / theirs:.2f}"


def versus(ours: float, theirs: float) -> str:
    """How many times faster ours is."""
    return f"{theirs / ours:.1f}x ({ms(ours)})"


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def run_python(script: str, *arguments: object) -> None:
    run(sys.executable, "-c", script, *arguments)


def command_line(*arguments: object) -> None:
    """As the installed `colorway` script starts it."""
    run_python("import sys; from colorway.addon.cli import main; sys.exit(main())", *arguments)


def empty_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def textured_plane(pixels: Pixels) -> Material:
    """In an empty file."""
    empty_file()
    bpy.ops.mesh.primitive_plane_add()
    set_up(bpy.context.object, images.new_image("texture", pixels))
    return bpy.context.object.active_material


def megabytes(name: str) -> int:
    """One of the process's memory figures. Linux only."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith(name)).split()[1]) // 1024


def time_and_memory(work: Callable[[], object]) -> tuple[float, str]:
    """Of one run: its seconds, and how far the process's peak rose above where it stood."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, seconds = megabytes("VmRSS"), once(work)
    return seconds, f"{megabytes('VmHWM') - before:,} MB"
