"""Engine export: a shader printed from the methods' formulas, and the textures that it reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..choices import ENGINES, PICKS
from ..errors import ColorwayError
from ..stack.method import Layer
from ..stack.recolor import Source
from .finishes import USUAL_FINISH, OwnFinish
from .laying import Laying, check_laying
from .mesh_numbers import as_uv, as_vertex_color
from .sprites import SpriteLayout, layout_file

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
    sprites: Sequence[SpriteLayout] = (),
    finish: OwnFinish = USUAL_FINISH,
) -> EngineExport:
    """One material in all its colorways, which the game numbers from 0 in the order of `stacks`.

    `pick` is a key of `PICKS`: where Godot's shaders look for that number. `pixelated` turns
    off the source's filtering. `opaque` says that the material ignores alpha. `destination` is
    the folder that the files will go in, which keeps the ids of Unity's assets apart. `sprites`
    are the layered sprites whose sheet the source is. `finish` is the material's own, and is used
    only if a swatch sets one.
    """
    for what, value, known in (("engine", engine, ENGINES), ("pick", pick, PICKS)):
        if value not in known:
            raise ColorwayError(f"Unknown {what} {value!r}; use one of {', '.join(known)}")
    check_laying(name, laying, pick)
    from .plan import make_plan

    plan = make_plan(name, source, stacks, pick, pixelated, opaque, laying, destination, finish)
    plan = replace(plan, sprites=tuple(sprites))
    # Each engine's id names a module here with a `files(plan)`.
    files = import_module(f".{engine}", __name__).files(plan)
    if sprites:
        sheet = next(name for name in files if name.startswith(f"{plan.stem}_source."))
        files[f"{plan.stem}_layers.json"] = layout_file(sprites, sheet)
    return EngineExport(files, _summary(plan))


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
