"""Formulas and recipes are in linear Rec.709. Blender's sockets are in the file's working space."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import bpy
import numpy as np
from mathutils import Color as BlenderColor
from numpy.typing import NDArray

from ...arrays import Array
from ...color.colors import Color
from ...errors import ColorwayError

# What OpenColorIO configurations call the sRGB of ordinary textures.
_SRGB_NAMES = (
    "sRGB",
    "sRGB Encoded Rec.709 (sRGB)",
    "sRGB - Texture",
    "Utility - sRGB - Texture",
    "srgb_texture",
    "srgb_tx",
)
_LINEAR_NAMES = (
    "Linear Rec.709",
    "Linear Rec.709 (sRGB)",
    "Utility - Linear - sRGB",
    "lin_srgb",
    "lin_rec709",
    "Linear",
)
_AXES = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


def from_rec709() -> NDArray[np.float64] | None:
    """The matrix into the working space, or None where that is Rec.709 itself."""
    columns = (BlenderColor(axis).from_rec709_linear_to_scene_linear()[:] for axis in _AXES)
    return _matrix(*columns)


@cache  # This runs for every color that is read or written.
def _matrix(*columns: tuple[float, ...]) -> NDArray[np.float64] | None:
    return None if abs(np.subtract(columns, _AXES)).max() < 1e-3 else np.array(columns).T


def to_rec709() -> NDArray[np.float64] | None:
    matrix = from_rec709()
    return None if matrix is None else np.linalg.inv(matrix)


def make_rec709(colors: Array) -> None:
    """In place, for floats in the working space whose last axis starts with red, green and blue."""
    if (matrix := to_rec709()) is not None:
        colors[..., :3] = colors[..., :3] @ matrix.T.astype(colors.dtype)


def _converted(color: Sequence[float], matrix: NDArray[np.float64] | None) -> Color:
    r, g, b = color[:3] if matrix is None else (matrix @ color[:3]).tolist()
    return r, g, b, color[3] if len(color) > 3 else 1.0


def read_color(color: Sequence[float]) -> Color:
    return _converted(color, to_rec709())


def color_reader() -> Callable[[Sequence[float]], Color]:
    """`read_color`, for many colors in a row."""
    return partial(_converted, matrix=to_rec709())


def scene_color(color: Sequence[float]) -> Color:
    return _converted(color, from_rec709())


def convert_to_rec709(pixels: NDArray[np.float32], space: str) -> None:
    """In place, from one of the color spaces that Blender offers for images."""
    bpy.utils.expose_bundled_modules()
    import PyOpenColorIO

    bundled = Path(bpy.utils.system_resource("DATAFILES", path="colormanagement"), "config.ocio")
    config = PyOpenColorIO.Config.CreateFromFile(os.environ.get("OCIO") or str(bundled))
    config.getProcessor(space, linear_name()).getDefaultCPUProcessor().applyRGBA(pixels)


def srgb_name() -> str:
    return _known(_SRGB_NAMES)


def linear_name() -> str:
    return _known(_LINEAR_NAMES)


@cache  # The configuration is fixed when Blender starts.
def _known(wanted: tuple[str, ...]) -> str:
    spaces = bpy.types.ColorManagedInputColorspaceSettings.bl_rna.properties["name"]
    assert isinstance(spaces, bpy.types.EnumProperty)
    names = [item.identifier for item in spaces.enum_items]
    found = next((name for name in wanted if name in names), None)
    if found is None:
        raise ColorwayError(f"The OpenColorIO configuration has no color space like '{wanted[0]}'")
    return found
