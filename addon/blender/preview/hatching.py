"""Hatches parts of a model and of its texture, to show what a click would take."""

from typing import NamedTuple

import gpu
import numpy as np
from bpy.types import Context, RegionView3D, SpaceImageEditor
from gpu.types import GPUBatch
from mathutils import Matrix

from ...arrays import Array
from ..edit.highlights import Highlight
from . import image_view, painter, shaders

_LINE_WIDTH = 2
_LIFT = 0.004  # Toward the viewer, as a share of the distance, to lie over the surface.
_MEASURED_DOTS = 64


class Style(NamedTuple):
    color: tuple[float, float, float]
    slant: int


HOVERED, SELECTED = Style((1.0, 1.0, 1.0), 1), Style((1.0, 0.35, 0.02), -1)


class _Area(NamedTuple):
    """Whole triangles, and dots that are large enough to touch."""

    batches: list[GPUBatch]
    dot_size: float

    @classmethod
    def of(cls, triangles: Array, dots: Array) -> "_Area":
        corners = triangles.reshape(-1, triangles.shape[-1])
        batches = [GPUBatch(type="TRIS", buf=_buffer(corners))] if len(corners) else []
        batches += [GPUBatch(type="POINTS", buf=_buffer(dots))] if len(dots) else []
        return cls(batches, 2 * _spacing(dots))


def _buffer(points: Array) -> gpu.types.GPUVertBuf:
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="position", comp_type="F32", len=3, fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(points))
    buffer.attr_fill("position", np.pad(points, ((0, 0), (0, 3 - points.shape[1]))).astype("f4"))
    return buffer


def _spacing(dots: Array) -> float:
    """The usual distance from a dot to the nearest other one."""
    some = dots[:: len(dots) // _MEASURED_DOTS + 1]
    gaps = (np.abs(dots - dot).max(axis=1) for dot in some)
    nearest = [each[each > 0].min() for each in gaps if each.any()]
    return float(np.median(nearest)) if nearest else 0.0


class Hatching:
    """Holds nothing of the open file, so an undo cannot harm it."""

    def __init__(self, part: Highlight, style: Style, image: int) -> None:
        """`image` is the `session_uid` of the texture."""
        self.part, self.style, self.image = part, style, image
        self._areas: dict[bool, _Area] = {}

    def draw(self, context: Context) -> None:
        space, region = context.space_data, context.region
        assert region
        if isinstance(view := region.data, RegionView3D):
            projection = _lifted(view)
            with painter.drawing("LESS_EQUAL"):
                self._draw(context, False, projection @ view.view_matrix, projection[0][0])
        image = space.image if isinstance(space, SpaceImageEditor) else None
        if image and image.session_uid == self.image:
            projection = image_view.projection_of(region)
            with painter.drawing():
                self._draw(context, True, projection, projection[0][0])

    def _draw(self, context: Context, is_flat: bool, projection: Matrix, zoom: float) -> None:
        assert context.region
        if is_flat not in self._areas:
            part = self.part
            shapes = (part.uv_triangles, part.uv_points) if is_flat else part[:2]
            self._areas[is_flat] = _Area.of(*shapes)
        area, shader = self._areas[is_flat], shaders.hatch_shader()
        shader.bind()
        shader.uniform_float("projection", projection)
        shader.uniform_float("line_color", self.style.color)
        shader.uniform_float("slant", self.style.slant)
        shader.uniform_float("line_width", _LINE_WIDTH * context.preferences.system.pixel_size)
        shader.uniform_float("dot_size", area.dot_size * zoom * context.region.width / 2)
        gpu.state.program_point_size_set(True)
        for batch in area.batches:
            batch.draw(shader)
        gpu.state.program_point_size_set(False)


def _lifted(view: RegionView3D) -> Matrix:
    """The view's projection, with everything a little nearer in depth."""
    projection = view.window_matrix.copy()
    nearer = projection[2][3] if view.is_perspective else projection[2][2] * view.view_distance
    projection[2][3] += _LIFT * nearer
    return projection
