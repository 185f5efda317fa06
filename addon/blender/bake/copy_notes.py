"""A baked material notes which texels were copied, so that an export can copy other maps' too."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Material
from mathutils import Matrix

from ...derive.texel_copies import TexelCopies
from ..data.uv_faces import Mapping
from .inputs import Input

_KEY = "colorway_copies"


class CopyNote(NamedTuple):
    copies: TexelCopies
    before: Mapping  # How the source lay.
    uv_map: str  # The one that the baked color lies on.


def note_copies(material: Material, inputs: Sequence[Input]) -> None:
    moved = next((input.moved for input in inputs if input.moved), None)
    if moved and moved.copies:
        matrix = np.array(moved.before.matrix).tolist()
        material[_KEY] = json.dumps(
            [moved.copies.text(), moved.before.uv_map, matrix, moved.uv_map]
        )


def noted_copies(material: Material) -> CopyNote | None:
    if _KEY not in material:
        return None
    copies, before, matrix, uv_map = json.loads(material[_KEY])
    return CopyNote(TexelCopies.from_text(copies), Mapping(before, Matrix(matrix)), uv_map)
