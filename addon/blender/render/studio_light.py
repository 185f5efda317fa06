"""The studio's light: a gray room with softboxes, as a world that turns with the camera.

A world lights a model of any size alike, and gives metals and gloss something to reflect.
"""

from math import cos, radians, sin

import bpy
import numpy as np
from bpy.types import ShaderNodeMapping, ShaderNodeTexCoord, ShaderNodeTexEnvironment, World
from mathutils import Matrix

from ...arrays import Array
from ..data.links import new_node, with_nodes
from ..data.temporary import Temporary

ELEVATION = radians(16)  # The room is laid out for a camera that looks down by this much.
_ROWS = 128
# In degrees: how far around from the camera (to its right), how far up, width and height. Then the
# brightness that it adds to the walls'.
_SOFTBOXES = (
    (-46, 24, 26, 64, 6.0),  # The key light.
    (70, 0, 14, 90, 2.0),  # The fill.
    (0, 80, 380, 30, 2.0),  # Overhead.
    (-142, 10, 14, 80, 3.0),  # These two draw the outline of a black model.
    (138, 10, 14, 80, 3.5),
)
_SOFT_EDGE = 7  # Degrees.


def room() -> Array:
    """Brightness in each direction, as a panorama from the bottom up with the camera in its middle.

    A surface that faces the camera gets just enough light to show its own color.
    """
    up = ((np.arange(_ROWS) + 0.5) / _ROWS * 180 - 90)[:, None]
    around = (180 - (np.arange(2 * _ROWS) + 0.5) / _ROWS * 180)[None, :]
    ahead = np.cos(np.radians(around)) * np.cos(np.radians(up))
    # Darker toward the back, which draws the outline of a white model.
    light = 0.14 + 0.42 * _smooth(1.4 * ahead - 0.2)
    light += 0.26 * _smooth((-up - 25) / 12)  # A pale floor.
    for x, y, width, height, brightness in _SOFTBOXES:
        across = _smooth((width / 2 - abs(around - x)) / _SOFT_EDGE + 0.5)
        light += brightness * across * _smooth((height / 2 - abs(up - y)) / _SOFT_EDGE + 0.5)
    facing = ahead * cos(ELEVATION) + np.sin(np.radians(up)) * sin(ELEVATION)
    return np.asarray(light / np.average(light, weights=facing.clip(0) * np.cos(np.radians(up))))


def _smooth(value: Array) -> Array:
    value = value.clip(0, 1)
    return np.asarray(value * value * (3 - 2 * value))


class StudioLight:
    def __init__(self, temporary: Temporary) -> None:
        image = bpy.data.images.new("Studio", 2 * _ROWS, _ROWS, float_buffer=True, is_data=True)
        temporary.block(image)
        light = room()
        pixels = np.dstack([light, light, light, np.ones_like(light)]).astype(np.float32)
        image.pixels.foreach_set(pixels.reshape(-1))
        self.world: World = temporary.block(bpy.data.worlds.new("Studio"))
        # By itself, Cycles would spend a second of each render on a far finer map of the light.
        temporary.set(self.world.cycles, "sampling_method", "MANUAL")
        temporary.set(self.world.cycles, "sample_map_resolution", 2 * _ROWS)
        tree = with_nodes(self.world)
        background = next(node for node in tree.nodes if node.type == "BACKGROUND")
        direction = new_node(tree, ShaderNodeTexCoord)
        self._turn = new_node(tree, ShaderNodeMapping)
        self._turn.vector_type = "TEXTURE"
        panorama = new_node(tree, ShaderNodeTexEnvironment)
        panorama.image = image
        tree.links.new(direction.outputs["Generated"], self._turn.inputs["Vector"])
        tree.links.new(self._turn.outputs["Vector"], panorama.inputs["Vector"])
        tree.links.new(panorama.outputs["Color"], background.inputs["Color"])

    def face(self, camera: Matrix) -> None:
        """Turns the room for a camera with this world matrix."""
        level = camera.to_quaternion().to_matrix() @ Matrix.Rotation(
            ELEVATION - radians(90), 3, "X"
        )
        # A panorama's middle lies along +X, and a level camera stands on -Y.
        turn = level @ Matrix.Rotation(radians(-90), 3, "Z")
        self._turn.inputs["Rotation"].default_value = turn.to_euler()
