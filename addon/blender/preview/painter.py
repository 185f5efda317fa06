"""Draws views on triangles."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, NamedTuple

import gpu
import numpy as np
from gpu.types import GPUBatch, GPUFrameBuffer, GPUShader, GPUTexture, GPUUniformBuf, GPUVertBuf
from mathutils import Matrix

from ...arrays import Array
from ...color.pixels import Pixels
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.program import SOURCE
from ..data import images, working_space
from ..live.layer_groups import NO_IMAGE_SIZE
from . import shaders, textures
from .own_finish import ShownInput
from .shaders import StackShader, Uniforms
from .surfaces import Start
from .views import ShaderInputs, View

_WIDTHS = {"position": 3, "normal": 3, "mesh_uv": 2, "mesh_color": 3, "mesh_numbers": 4}


class Shape(NamedTuple):
    batch: GPUBatch
    model_view: Matrix
    cull: Literal["NONE", "FRONT", "BACK"] = "NONE"


def has_gpu() -> bool:
    try:
        return gpu.platform.backend_type_get() != "NONE"
    except SystemError:  # Blender has no window, and nothing has started a GPU context.
        return False


def bound_frame_buffer() -> GPUFrameBuffer:
    return gpu.state.active_framebuffer_get()


def new_corners(count: int, **values: Array) -> GPUVertBuf:
    """A vertex buffer. What is not given is 0, except that the color is white."""
    layout = gpu.types.GPUVertFormat()
    for name, width in _WIDTHS.items():
        layout.attr_add(id=name, comp_type="F32", len=width, fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, count)
    for name, width in _WIDTHS.items():
        given = values.get(name, 1 if name == "mesh_color" else 0)
        buffer.attr_fill(name, np.ascontiguousarray(np.broadcast_to(given, (count, width)), "f4"))
    return buffer


def quad(left: float, bottom: float, right: float, top: float) -> GPUBatch:
    """A rectangle whose UVs are its coordinates."""
    uv = np.array([(left, bottom), (right, bottom), (left, top), (right, top)])
    corners = new_corners(4, position=np.column_stack([uv, np.zeros(4)]), mesh_uv=uv)
    return gpu.types.GPUBatch(type="TRI_STRIP", buf=corners)


class Settings:
    """Those of `shaders.UNIFORMS`, or others that replace a view's own. Views can share one."""

    def __init__(self, uniforms: Uniforms) -> None:
        self._uniforms = uniforms
        self._blocks: dict[StackShader, tuple[Array, Array]] = {}

    def over(self, binding: ShaderInputs) -> GPUUniformBuf:
        shader = binding.shader
        if shader not in self._blocks:
            block = shader.write(np.full_like(shader.defaults, np.nan), self._uniforms)
            self._blocks[shader] = np.isnan(block), block
        is_unset, block = self._blocks[shader]
        return gpu.types.GPUUniformBuf(np.where(is_unset, binding.block, block))


def paint(
    view: View, shapes: Sequence[Shape], projection: Matrix, settings: Uniforms | Settings
) -> None:
    settings = settings if isinstance(settings, Settings) else Settings(settings)
    if not view.bindings:
        tiles = images.tiles(view.start.image) if view.start.image else [images.FIRST_TILE]
        view.bindings = [_binding(view, tile) for tile in tiles]
    for binding in view.bindings:
        bound = {name: fetch() for name, fetch in binding.textures.items()}
        shader, values = binding.shader.on_gpu, settings.over(binding)
        shader.bind()
        shader.uniform_block("values", values)
        for name, texture in bound.items():
            shader.uniform_sampler(name, texture)
        draw(shader, shapes, projection)


def draw(shader: GPUShader, shapes: Sequence[Shape], projection: Matrix) -> None:
    shader.uniform_float("projection", projection)
    for shape in shapes:
        gpu.state.face_culling_set(shape.cull)
        shader.uniform_float("model_view", shape.model_view)
        shape.batch.draw(shader)
    gpu.state.face_culling_set("NONE")


def _binding(view: View, tile: int) -> ShaderInputs:
    program, start = view.program, view.start
    shader = shaders.stack_shader(program.graph, view.by_face)
    bound = {name: textures.of_image(images.as_image(k)) for name, k in program.images.items()}
    bound[SOURCE] = textures.of_start(start, tile)
    own = {**program.uniforms, **_of_start(view), **_of_tile(start, tile, bound[SOURCE].fetch())}
    for name, shown in zip(FINISH_CHANNELS, start.finish, strict=False):
        bound[f"{name}_map"] = textures.of_image(shown.image) if shown.image else textures.white()
        own.update(_of_finish(name, shown, bound[f"{name}_map"]))
    own.update({f"{name}_form": (texture.form,) for name, texture in bound.items()})
    fetches = {name: texture.fetch for name, texture in bound.items()}
    if program.tables:
        tables, places = textures.of_tables(program.tables)
        fetches["tables"] = lambda: tables
        own.update(places)
    return ShaderInputs(shader, shader.write(shader.defaults.copy(), own), fetches)


def _of_start(view: View) -> Uniforms:
    start = view.start
    return {
        "factor": start.factor,
        "uv_x": start.mapping[0],
        "uv_y": start.mapping[1],
        "closest": (start.closest,),
        "mapped": (view.has_share_map and start.image is not None,),
        "edge": (start.extension != "REPEAT",),
        "mirrored": (start.extension == "MIRROR",),
        "clipped": (start.extension == "CLIP",),
    }


def _of_finish(name: str, shown: ShownInput, texture: textures.GpuTexture) -> Uniforms:
    is_encoded = shown.image and images.is_srgb(shown.image) and texture.form == textures.STORED
    return {
        f"{name}_weights": shown.weights,
        f"{name}_numbers": (shown.offset, bool(is_encoded)),
        f"{name}_x": shown.mapping[0],
        f"{name}_y": shown.mapping[1],
    }


def _of_tile(start: Start, tile: int, source: GPUTexture) -> Uniforms:
    image = start.image
    size = {"size": (*((source.width, source.height) if image else NO_IMAGE_SIZE), 1)}
    if not image or image.source != "TILED":
        return size
    row, column = divmod(tile - images.FIRST_TILE, 10)
    return {**size, "tile": (column, row, 1), "edge": (1,), "mirrored": (0,)}


def into_working_space() -> Uniforms:
    matrix = working_space.from_rec709()
    return (
        {} if matrix is None else dict(zip(("to_red", "to_green", "to_blue"), matrix, strict=True))
    )


def sides(split: float | None, width: int) -> list[tuple[bool, Uniforms]]:
    """For each side of a before/after split: whether it is the before, and its setting."""
    if split is None:
        return [(False, {})]
    column = round(split * width)
    return [(True, {"columns": (-1e9, column)}), (False, {"columns": (column, 1e9)})]


@contextmanager
def drawing(
    depth_test: Literal["NONE", "LESS_EQUAL"] = "NONE", write_depth: bool = False
) -> Iterator[None]:
    """No blending. Other add-ons draw after us, so all is put back."""
    current = gpu.state
    with ExitStack() as undo:
        undo.callback(current.blend_set, current.blend_get())
        undo.callback(current.depth_test_set, current.depth_test_get())
        undo.callback(current.depth_mask_set, current.depth_mask_get())
        current.blend_set("NONE")
        current.depth_test_set(depth_test)
        current.depth_mask_set(write_depth)
        yield


def read_back(width: int, height: int) -> Pixels:
    """The bound frame buffer, as floats."""
    buffer: Any = bound_frame_buffer().read_color(0, 0, width, height, 4, 0, "FLOAT")
    buffer.dimensions = width * height * 4
    return np.array(buffer, np.float32).reshape(height, width, 4)[::-1].copy()
