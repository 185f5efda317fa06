"""Game shaders for materials."""

from collections.abc import Sequence
from typing import Any

from ...engines import EngineExport, export_engine
from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ..bake.samples import whole_source
from ..data import images
from ..data.links import upstream
from ..material.colorways import stacks_of
from ..material.sources import Nodes, Texture, surface_input
from ..material.stack import Stack, check_images, has_layers


def engine_exports(
    materials: Sequence[Any], engine: str, pick: str, pixelated: bool = False
) -> list[EngineExport]:
    stacks = [stack for stack in map(Stack, filter(has_layers, materials)) if stack.layers]
    if not stacks:
        raise ColorwayError("Nothing to export: no material of these objects has a layer")
    names = distinct_names([stack.material.name for stack in stacks])
    return [
        _export(s, name, engine, pick, pixelated) for s, name in zip(stacks, names, strict=True)
    ]


def _export(stack: Stack, name: str, engine: str, pick: str, pixelated: bool) -> EngineExport:
    check_images(stack)
    source = stack.source
    if isinstance(source, Nodes) or (stack.image and len(images.tiles(stack.image)) > 1):
        raise ColorwayError(
            f"The color of '{stack.material.name}' must come from one image or be flat for a game "
            "shader; bake its colorways instead"
        )
    alpha = stack.shader.inputs.get("Alpha")
    nodes = upstream([surface_input(stack.material)])
    opaque = not (alpha and alpha.is_linked) and all(n.type != "BSDF_TRANSPARENT" for n in nodes)
    return export_engine(
        engine,
        name,
        whole_source(stack),
        stacks_of(stack.material, stack.layers),
        pick=pick,
        pixelated=pixelated
        or (isinstance(source, Texture) and source.node.interpolation == "Closest"),
        opaque=opaque,
    )
