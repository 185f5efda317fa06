"""The studio's camera: a three-quarter view that the model fills."""

from collections.abc import Sequence
from math import radians

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Euler, Matrix, Vector

from ...arrays import Array
from ...errors import ColorwayError
from ..data.rest_mesh import transformed
from ..data.temporary import Temporary
from ..data.uv_faces import array_of
from ..export.instances import shown_by
from .studio_light import ELEVATION

_LENS, _SENSOR = 85.0, 36.0  # Millimeters. A long lens keeps the proportions.
_FILLED = 0.88  # Of the picture's side.
_FLAT = 0.02  # A model that is thinner than this share of its length is seen face on.
_MOST_POINTS = 4_000_000  # Past this many, the corners of boxes stand in for vertices.
_SOLID = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME")


def framing_camera(temporary: Temporary, objects: Sequence[Object]) -> Object:
    points = _points(objects)
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    turn = _direction(size).to_matrix()
    seen = (points - middle) @ np.array(turn)  # Right, up, and toward the camera.
    # Each side of the view rests on the point that sticks out farthest.
    slope = _SENSOR / 2 / _LENS * _FILLED
    high = (seen[:, :2] + slope * seen[:, 2:]).max(axis=0)
    low = (seen[:, :2] - slope * seen[:, 2:]).min(axis=0)
    distance = float((high - low).max() / (2 * slope))
    lens = temporary.block(bpy.data.cameras.new("Studio"))
    lens.lens, lens.sensor_width = _LENS, _SENSOR
    lens.clip_start, lens.clip_end = distance / 100, distance * 10
    camera = temporary.block(bpy.data.objects.new("Studio", lens))
    place = Vector(middle.tolist()) + turn @ Vector([*((high + low) / 2).tolist(), distance])
    camera.matrix_world = Matrix.Translation(place) @ turn.to_4x4()
    return camera


def _direction(size: Array) -> Euler:
    """Models face -Y. One that is long that way, such as a car, shows more of its side."""
    if size.min() < _FLAT * size.max():
        tilt, around = ((90, 90), (90, 0), (0, 0))[int(size.argmin())]
        return Euler((radians(tilt), 0, radians(around)))
    around = 58 if size[1] > 1.4 * size[0] else 32
    return Euler((radians(90) - ELEVATION, 0, radians(around)))


def _points(objects: Sequence[Object]) -> Array:
    """In world space, as modifiers, the pose and instances have them."""
    found, count = [], 0
    for each in shown_by(objects):
        if (obj := each.object).type not in _SOLID:
            continue
        if not each.show_self or (isinstance(obj.data, Mesh) and not obj.data.polygons):
            continue
        if isinstance(obj.data, Mesh) and count < _MOST_POINTS:
            local = array_of(obj.data.vertices, "co", "f4", 3)
        else:
            local = np.array(obj.bound_box, np.float32)
        found.append(transformed(np.array(each.matrix_world), local))
        count += len(local)
    points = np.concatenate(found or [np.zeros((1, 3))])
    if not np.ptp(points, axis=0).max() > 0:
        raise ColorwayError("Nothing to render: these objects have no faces")
    return points
