"""Engine export for materials, and writing the numbers that a game reads from meshes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engines import EngineExport, as_uv, as_vertex_color, export_engine
from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ..bake.samples import whole_source
from ..data import images, owned
from ..data.links import upstream
from ..data.uv_faces import array_of
from ..edit.gradient_choice import face_gradients
from ..material.colorways import shown_colorway, stacks_of
from ..material.sources import Nodes, Texture, surface_input
from ..material.stack import Stack, check_images, has_layers, materials_of

ATTRIBUTE = "Colorway"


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


def write_picks(objects: Sequence[Any], pick: str) -> int:
    """Stores each object's colorway and gradient in its mesh. Returns how many meshes got them."""
    encode = as_uv if pick == "uv" else as_vertex_color
    meshes = [
        obj for obj in objects if obj.type == "MESH" and any(map(has_layers, materials_of([obj])))
    ]
    values = {}
    for obj in meshes:
        owned.check_editable(obj.data)
        if pick == "uv" and [k.name for k in obj.data.uv_layers][1:] not in ([], [ATTRIBUTE]):
            raise ColorwayError(f"'{obj.name}' already has a second UV map; use a vertex color")
        colorway, gradients = _picks(obj)
        values[obj] = np.array([encode(colorway, int(g)) for g in gradients], np.float32)
    for obj, per_face in values.items():
        if obj.data.users > 1:  # Its numbers are now the mesh's, and the others' may differ.
            obj.data = obj.data.copy()
        _store(obj.data, pick, per_face.repeat(array_of(obj.data.polygons, "loop_total", "i4"), 0))
    return len(values)


def _picks(obj: Any) -> tuple[int, Any]:
    """The object's colorway, and each face's gradient."""
    stack = Stack(next(filter(has_layers, materials_of([obj]))))
    names = list(stacks_of(stack.material, stack.layers))
    return names.index(shown_colorway(stack.material, obj)), face_gradients(obj, stack)


def _store(mesh: Any, pick: str, values: Any) -> None:
    if pick == "uv":
        layer = mesh.uv_layers.get(ATTRIBUTE) or mesh.uv_layers.new(name=ATTRIBUTE)
        layer.uv.foreach_set("vector", values.ravel())
    else:
        colors = mesh.color_attributes
        layer = colors.get(ATTRIBUTE) or colors.new(ATTRIBUTE, "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", values.ravel())
        colors.active_color_name = colors.default_color_name = ATTRIBUTE
    mesh.update()
