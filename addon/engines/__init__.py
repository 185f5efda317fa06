"""Engine export: a shader printed from the methods' formulas, and the textures that it reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..choices import ENGINES, PICKS
from ..errors import ColorwayError
from ..stack.method import Layer
from ..stack.recolor import Source
from .laying import Laying, check_laying
from .mesh_numbers import as_uv, as_vertex_color

if TYPE_CHECKING:
    from .plan import ShaderPlan

__all__ = ["EngineExport", "Laying", "as_uv", "as_vertex_color", "export_engine"]


@dataclass(frozen=True)
class EngineExport:
    files: dict[str, bytes]  # By file name. Each starts with the safe form of the export's name.
    summary: str


def export_engine(
    engine: str,
    name: str,
    source: Source,
    stacks: Mapping[str, Sequence[Layer]],
    *,
    pick: str = "instance",
    pixelated: bool = False,
    opaque: bool = False,
    laying: Laying = Laying(),
    destination: Path | None = None,
) -> EngineExport:
    """One material in all its colorways, which the game numbers from 0 in the order of `stacks`.

    `pick` is a key of `PICKS`: where Godot's shaders look for that number. `pixelated` turns
    off the source's filtering. `opaque` says that the material ignores alpha. `destination` is
    the folder that the files will go in, which keeps the ids of Unity's assets apart.
    """
    for what, value, known in (("engine", engine, ENGINES), ("pick", pick, PICKS)):
        if value not in known:
            raise ColorwayError(f"Unknown {what} {value!r}; use one of {', '.join(known)}")
    check_laying(name, laying, pick)
    from .plan import make_plan

    plan = make_plan(name, source, stacks, pick, pixelated, opaque, laying, destination)
    # Each engine's id names a module here with a `files(plan)`.
    return EngineExport(import_module(f".{engine}", __name__).files(plan), _summary(plan))


def _summary(plan: "ShaderPlan") -> str:
    count = len(plan.colorways)
    used = sum(texture.memory for texture in plan.textures) + plan.lookup.texels.nbytes
    baked = count * plan.source.memory
    outcome = f"saves {_size(baked - used)}" if baked > used else "baking is smaller"
    return (
        f"{count} colorway{'s' * (count != 1)} in {_size(used)} of texture memory, "
        f"against {_size(baked)} baked: {outcome}"
    )


def _size(count: int) -> str:
    if count < 1 << 10:
        return f"{count} bytes"
    return f"{count / (1 << 10):.1f} KiB" if count < 1 << 20 else f"{count / (1 << 20):,.1f} MiB"
