"""A square to bake a material on, where no mesh wears it or the mesh does not matter."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Material, Object

from ..data import images, udim
from ..data.temporary import Temporary

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


def stand_in_object(
    temporary: Temporary, material: Material, tiles: Mapping[str, int] | None = None
) -> Object:
    """`tiles` names its UV maps, and the UDIM tile that each covers. The first one renders."""
    mesh = temporary.block(bpy.data.meshes.new("Colorway"))
    mesh.from_pydata([(x, y, 0) for x, y in _CORNERS.tolist()], [], [range(4)])
    for name, tile in (tiles or {"UVMap": images.FIRST_TILE}).items():
        uv = _CORNERS + udim.origin_of(tile)
        mesh.uv_layers.new(name=name).uv.foreach_set("vector", uv.ravel())
    mesh.materials.append(material)
    return temporary.block(bpy.data.objects.new("Colorway", mesh))
