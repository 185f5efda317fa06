"""Builds the preview's shaders: hand-written stages around the text of a stack's graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import gpu
import numpy as np
from gpu.types import GPUShader, GPUShaderCreateInfo
from numpy.typing import NDArray

from ...arrays import Array
from ...color.gloss import WITH_GLOSS
from ...color.spaces import from_srgb, to_srgb
from ...errors import ColorwayError
from ...formula.graph import FLOAT, VECTOR, Graph
from ...formula.ops import Sampling
from ...formula.shader_text import Dialect, Printer, function_name
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.program import FINISH, SOURCE
from .state import state
from .surfaces import ByFace

T = TypeVar("T")
TABLE_WIDTH = 1024
_STAGES = Path(__file__).parents[3] / "shaders" / "preview"
_DIALECT = Dialect(fetch="table_at(values.{table}_place, float({column}), {row})")
_CONVERSIONS = {"TO_SRGB": to_srgb.traced(VECTOR), "FROM_SRGB": from_srgb.traced(VECTOR)}
_ARGUMENTS = ("color", "alpha", "uv", FINISH)
FINISH_MAPS = tuple(f"{name}_map" for name in FINISH_CHANNELS)
_FINISH_FIELDS = [f"{k}_{end}" for k in FINISH_CHANNELS for end in ("weights", "numbers", "x", "y")]

# What the stages read besides the stack's own values, with what leaves a texel as it is.
UNIFORMS: dict[str, tuple[float, ...]] = {
    "size": (1, 1, 1),
    "factor": (1, 1, 1),
    "uv_x": (1, 0, 0),
    "uv_y": (0, 1, 0),
    "tile": (0, 0, 0),  # A UDIM tile's corner, and 1 to draw nothing outside it.
    "source_form": (0,),
    "closest": (0,),
    "snapped": (0,),  # Run the stack at texel centers only, as the bake does.
    "mapped": (0,),  # The stack reads a share map.
    "edge": (0,),
    "mirrored": (0,),
    "clipped": (0,),
    "columns": (-1e9, 1e9),  # The side of a split, in pixels.
    "cutoff": (0,),
    "opacity": (-1,),
    "premultiplied": (0,),
    "brightest": (65504,),
    "checker_size": (0,),  # Above 0, only the checkerboard is drawn.
    "checker_0": (0, 0, 0),
    "checker_1": (0, 0, 0),
    "to_red": (1, 0, 0),  # Into the working space.
    "to_green": (0, 1, 0),
    "to_blue": (0, 0, 1),
    "ambient": (1, 1, 1),
    "glossy": (0,),  # Show the finish, if the stack has one.
    **{f"{name}_{k}": (0, 0, 0) for name in ("direction", "light") for k in range(4)},
}
Uniforms = Mapping[str, Sequence[float] | Array]


@dataclass(frozen=True, eq=False)
class StackShader:
    on_gpu: GPUShader
    fields: dict[str, int]
    defaults: NDArray[np.float32]  # A block of uniforms, with a row for each field.

    def write(self, block: NDArray[np.float32], settings: Uniforms) -> NDArray[np.float32]:
        """Settings that this shader does not read are passed over."""
        for name, value in settings.items():
            if name in self.fields:
                block[self.fields[name], : len(value)] = value
        return block


def stack_shader(graph: Graph, by_face: ByFace = ()) -> StackShader:
    """`by_face` names the uniforms that come from the mesh's attributes instead."""

    def make() -> StackShader | None:
        fields = field_names(graph)
        samplers = [SOURCE, *sampled(graph), *["tables"] * bool(_tables(graph))]
        samplers += FINISH_MAPS if FINISH in graph.outputs else ()
        defaults = np.array([(*UNIFORMS.get(name, ()), 0, 0, 0, 0)[:4] for name in fields], "f4")
        shader = _create(_surface_info(fields, samplers, fragment_text(graph, by_face)))
        numbers = {name: k for k, name in enumerate(fields)}
        return StackShader(shader, numbers, defaults) if shader else None

    return _usable(state.shaders.get((graph.signature, by_face), make))


def cover_shader(only_holes: bool) -> GPUShader:
    def make() -> GPUShader | None:
        fragment = f"#define ONLY_HOLES {only_holes:d}\n{stage('cover.frag')}"
        info = _info(stage("cover.vert"), fragment, ["picture"])
        info.depth_write("ANY")
        return _create(info)

    return _usable(state.fixed_shaders.get(only_holes, make))


def hatch_shader() -> GPUShader:
    def make() -> GPUShader | None:
        info = gpu.types.GPUShaderCreateInfo()
        info.push_constant("MAT4", "projection")
        info.push_constant("VEC3", "line_color")
        for name in ("slant", "line_width", "dot_size"):
            info.push_constant("FLOAT", name)
        info.vertex_in(0, "VEC3", "position")
        info.fragment_out(0, "VEC4", "result")
        info.vertex_source(stage("hatch.vert"))
        info.fragment_source(stage("hatch.frag"))
        return _create(info)

    return _usable(state.fixed_shaders.get("hatch", make))


def _usable(shader: T | None) -> T:
    if shader is None:
        raise ColorwayError(
            "The graphics driver cannot build this preview; see it in Material Preview"
        )
    return shader


def _create(info: GPUShaderCreateInfo) -> GPUShader | None:
    """None where the driver refuses, so that it is not asked again at every redraw."""
    try:
        return gpu.shader.create_from_info(info)
    except Exception:  # Blender raises nothing narrower, and has printed the driver's log.
        return None


def stage(name: str) -> str:
    return (_STAGES / name).read_text("utf-8")


def sampled(graph: Graph) -> list[str]:
    names = (how.image for how in graph.samplings)
    return [name for name in dict.fromkeys(names) if name != SOURCE]


def _tables(graph: Graph) -> list[str]:
    return sorted(graph.tables)


def field_names(graph: Graph) -> list[str]:
    uniforms = (name for name in graph.inputs if name not in (*_ARGUMENTS, *UNIFORMS))
    places = (f"{name}_place" for name in _tables(graph))
    finish = _FINISH_FIELDS if FINISH in graph.outputs else ()
    return [*UNIFORMS, *uniforms, *places, *finish, *(f"{name}_form" for name in sampled(graph))]


def fragment_text(graph: Graph, by_face: ByFace = ()) -> str:
    def read(name: str) -> str:
        if name in _ARGUMENTS:
            return name
        if name in dict(by_face):
            return f"by_face[{dict(by_face)[name]}]"
        return f"values.{name}.{'x' if graph.inputs[name] == FLOAT else 'xyz'}"

    printer = Printer(read, _sample, _DIALECT)
    body = printer.statements(
        graph.only("color", "alpha"), {"color": "color = {};", "alpha": "alpha = {};"}
    )
    functions, finish = dict(_CONVERSIONS), []
    if FINISH in graph.outputs:
        functions["WITH_GLOSS"] = WITH_GLOSS
        finish = [
            stage("finish.glsl"),
            "vec3 refinish(vec3 color, float alpha, vec3 uv, vec4 by_face, vec3 finish) {",
            printer.statements(graph.only(FINISH), {FINISH: "return {};"}) + "\n}",
        ]
    # The searches among the helpers need the tables, and texels need the conversions.
    parts = [
        f"#define TABLE_WIDTH {TABLE_WIDTH}",
        *(f"#define {name} {function_name(each)}" for name, each in functions.items()),
        stage("tables.glsl") if _tables(graph) else "",
        printer.helpers(graph, *functions.values()),
        stage("texels.glsl"),
        "vec4 recolor(vec3 color, float alpha, vec3 uv, vec4 by_face) {",
        f"{body}\n    return vec4(color, alpha);\n}}",
        *finish,
        stage("surface.frag"),
    ]
    return "\n".join(parts)


def _sample(how: Sampling, uv: str) -> str:
    function = "closest_at" if how.closest else "blended_at"
    edge = "values.edge.x" if how.image == SOURCE else "0.0"
    raw = "true" if how.raw else "false"
    return f"{function}({how.image}, ({uv}).xy, {edge}, values.{how.image}_form.x, {raw})"


def _surface_info(fields: list[str], samplers: list[str], fragment: str) -> GPUShaderCreateInfo:
    info = _info(stage("surface.vert"), fragment, samplers)
    info.typedef_source(f"struct Values {{\n{''.join(f'  vec4 {n};' for n in fields)}\n}};\n")
    info.uniform_buf(0, "Values", "values")
    info.vertex_in(1, "VEC3", "normal")
    info.vertex_in(2, "VEC2", "mesh_uv")
    info.vertex_in(3, "VEC3", "mesh_color")
    info.vertex_in(4, "VEC4", "mesh_numbers")
    passed = gpu.types.GPUStageInterfaceInfo("colorway_surface")
    passed.smooth("VEC3", "view_normal")
    passed.smooth("VEC3", "to_eye")
    passed.smooth("VEC2", "texture_uv")
    passed.smooth("VEC3", "vertex_color")
    passed.smooth("VEC4", "numbers")
    info.vertex_out(passed)
    return info


def _info(vertex: str, fragment: str, samplers: list[str]) -> GPUShaderCreateInfo:
    info = gpu.types.GPUShaderCreateInfo()
    # These fill the 128 bytes that every back end grants.
    info.push_constant("MAT4", "model_view")
    info.push_constant("MAT4", "projection")
    info.vertex_in(0, "VEC3", "position")
    info.fragment_out(0, "VEC4", "result")
    for slot, name in enumerate(samplers):
        info.sampler(slot, "FLOAT_2D", name)
    info.vertex_source(vertex)
    info.fragment_source(fragment)
    return info
