"""What the analysis is given: a model or a flat image, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..color.pixels import Pixels, to_planes
from ..color.triangles import texels_at
from ..paints.pixel_ramps import without_ramps
from .arrays import Floats, Ints


class VertexGroups(NamedTuple):
    """Of a rigged model, these are its bones. Parts take their names from them."""

    names: list[str]
    numbers: Ints  # The group that has most weight at each vertex, or -1.


@dataclass(frozen=True, eq=False)
class ModelPiece:
    """The faces of one object that have one material."""

    positions: Floats  # (vertices, 3), in world space. They may be split at seams.
    triangles: Ints  # (triangles, 3), into `positions`.
    uv: Floats | None = None  # (triangles, 3, 2), as in Blender: V points up, and it repeats.
    texture: Pixels | None = None  # The same for all pieces of a material.
    factor: tuple[float, float, float] = (1.0, 1.0, 1.0)  # Linear.
    vertex_colors: Floats | None = None  # (triangles, 3, 3 or 4), linear.
    has_alpha: bool = False  # Whether the texture's alpha cuts holes.
    # A number, or a map (height, width) on the same UVs: floats, or whole numbers at full range.
    roughness: float | Pixels = 0.5
    metallic: float | Pixels = 0.0
    object_name: str = ""
    material_name: str = ""
    object_number: int = 0
    material_number: int = 0
    groups: VertexGroups | None = None

    def uv_at(self, faces: Ints, weights: Floats) -> Floats:
        """At points given by their triangles and the weights (n, 3) of its corners."""
        if self.uv is None:
            return np.zeros((len(faces), 2), np.float32)
        return np.nan_to_num(blended(self.uv[faces], weights), posinf=0, neginf=0)

    def colors_at(self, faces: Ints, weights: Floats, uv: Floats) -> Floats:
        """Linear base color and alpha (n, 4)."""
        colors = np.ones((len(faces), 4), np.float32)
        if self.texture is not None:
            width = 4 if self.has_alpha else 3
            colors[:, :width] = to_planes(texels_at(self.texture, uv))[:width].T
        if self.vertex_colors is not None:
            colors[:, :3] *= blended(self.vertex_colors[faces][..., :3], weights)
        colors[:, :3] *= self.factor
        return colors.clip(0, 1)

    def finishes_at(self, uv: Floats) -> Floats:
        """Roughness and metallic (n, 2)."""
        return np.column_stack([_values(each, uv) for each in (self.roughness, self.metallic)])


@dataclass(frozen=True, eq=False)
class Model:
    pieces: Sequence[ModelPiece]
    is_image: bool = False

    @classmethod
    def of_image(cls, pixels: Pixels) -> "Model":
        """One piece, of material 0. Points on it are (x, y) in pixels from the top left."""
        corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float64)
        triangles = np.array([[0, 1, 2], [0, 2, 3]])
        uv = (corners[:, :2] * (1, -1) + (0, 1))[triangles]
        positions = corners * (pixels.shape[1], pixels.shape[0], 0)
        return cls([ModelPiece(positions, triangles, uv, pixels, has_alpha=True)], is_image=True)

    def unshaded(self) -> "Model":
        """In pixel art every shade has a hard edge, and would pass for a part."""
        textures = {id(k.texture): k.texture for k in self.pieces if k.texture is not None}
        plain = {key: without_ramps(texture) for key, texture in textures.items()}
        return replace(
            self, pieces=[replace(k, texture=plain.get(id(k.texture))) for k in self.pieces]
        )


def blended(corners: Floats, weights: Floats) -> Floats:
    """Values (n, 3, width) at the corners of triangles, at one point in each."""
    # Written from the first corner, so that three equal values give exactly that value.
    first = corners[:, 0]
    along = (corners[:, 1] - first) * weights[:, 1:2]
    return first + along + (corners[:, 2] - first) * weights[:, 2:]


def _values(source: float | Pixels, uv: Floats) -> Floats:
    if not isinstance(source, np.ndarray):
        return np.full(len(uv), source, np.float32)
    top = 1 if source.dtype.kind == "f" else np.iinfo(source.dtype).max
    return np.asarray(np.nan_to_num(texels_at(source, uv) / np.float32(top)).clip(0, 1))
