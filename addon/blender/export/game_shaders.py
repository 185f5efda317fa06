"""Game shaders for materials."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bpy.types import Material, Mesh, Object

from ...engines import EngineExport, Laying, export_engine
from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...stack.method import Layer
from ...stack.needs import uses_alpha
from ...stack.program import changed_finish_channels
from ..bake.samples import whole_source
from ..data import images
from ..data.slots import wearers_of
from ..data.uv_faces import uv_layer
from ..live import sync
from ..material.colorways import stacks_of
from ..material.reading import Reading
from ..material.sources import Flat, Texture
from ..material.stack import Stack, check_images, has_layers
from .game_finishes import own_finish
from .sprite_layouts import sprite_layouts


def engine_exports(
    materials: Sequence[Material],
    engine: str,
    pick: str,
    pixelated: bool = False,
    destination: Path | None = None,
) -> list[EngineExport]:
    sync.sync(materials)
    stacks = [stack for stack in map(Stack, filter(has_layers, materials)) if stack.layers]
    if not stacks:
        raise ColorwayError("Nothing to export: no material of these objects has a layer")
    names = distinct_names([stack.material.name for stack in stacks])
    pairs = zip(map(Reading, stacks), names, strict=True)
    made = {name: _export(each, name, engine, pick, pixelated, destination) for each, name in pairs}
    return [replace(k, summary=f"{n}: {k.summary}") if names[1:] else k for n, k in made.items()]


def _export(
    reading: Reading, name: str, engine: str, pick: str, pixelated: bool, destination: Path | None
) -> EngineExport:
    check_images(reading.stack)
    stacks = _whole_stacks(reading)
    source, texture = reading.source(), reading.texture()
    if not isinstance(source, Flat | Texture) or (texture and len(images.tiles(texture.image)) > 1):
        raise _refusal(reading, "must come from one image or be flat")
    wearers = wearers_of(reading.material)
    has_finish = changed_finish_channels(*stacks.values())
    return export_engine(
        engine,
        name,
        whole_source(reading.stack),
        stacks,
        pick=pick,
        pixelated=pixelated or bool(texture and texture.node.interpolation == "Closest"),
        opaque=not reading.is_see_through,
        destination=destination,
        laying=_laying(reading, wearers),
        finish=own_finish(reading, wearers) if has_finish else (),
        sprites=sprite_layouts(reading.stack, list(stacks)),
    )


def _whole_stacks(reading: Reading) -> dict[str, list[Layer]]:
    """Each colorway's layers, with what the material does to its color and alpha besides."""
    stacks = stacks_of(reading.material, reading.layers)
    stacks = {name: reading.as_data(layers, "A game shader") for name, layers in stacks.items()}
    if reading.shading is None and not reading.follows_view:
        raise _refusal(reading, "must have no nodes after its layers but a multiply")
    if (opacity := reading.opacity_layers) is None:
        raise _refusal(
            reading, "must have its alpha in a number, or in a map that lies as it does,"
        )
    # Last where it can be, so that the layers keep their numbers in the names of the uniforms.
    first, last = (opacity, []) if any(map(uses_alpha, stacks.values())) else ([], opacity)
    return {name: [*first, *k, *(reading.shading or ()), *last] for name, k in stacks.items()}


def _laying(reading: Reading, wearers: Sequence[Object]) -> Laying:
    mapping, texture = reading.mapping, reading.texture()
    if mapping is None:
        raise _refusal(reading, "must be laid on by a UV map")
    meshes = (obj.data for obj in wearers if isinstance(obj.data, Mesh) and texture)
    numbers = {
        mesh.uv_layers.find(k.name) for mesh in meshes if (k := uv_layer(mesh, mapping.uv_map))
    }
    if len(numbers) > 1:
        raise _refusal(reading, "must lie on the same UV map of every mesh")
    return Laying(
        mapping.rows,
        texture.node.extension if texture else "REPEAT",
        max(numbers, default=0),
        reading.is_two_sided,
        reading.opacity.cutoff if reading.opacity else 0.0,
    )


def _refusal(reading: Reading, need: str) -> ColorwayError:
    return ColorwayError(
        f"The color of '{reading.material.name}' {need} for a game shader; "
        "bake its colorways instead"
    )
