"""The demo model with a live stack and a few colorways."""

from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Context, Object

from ..blender.edit import editing
from ..blender.material.colorways import Colorways
from ..color.colors import from_hex
from ..color.spaces import to_oklab
from ..methods.registry import METHODS
from ..stack.method import Layer
from ..stack.params import Values
from ..stack.swatches import Swatch
from .model import add_model
from .texture import PAINTS

_COLORWAYS: dict[str, dict[str, str]] = {
    "Classic": {},
    "Lagoon": {"fins": "#12a594", "trim": "#ff8a5c", "glass": "#ffe08a"},
    "Midnight": {"hull": "#2b3252", "fins": "#8b5cf6", "trim": "#5eead4", "engine": "#c9cedd"},
    "Bumblebee": {"hull": "#f7c531", "fins": "#26262b", "trim": "#f5f2ea"},
}


def add_demo(context: Context) -> Object:
    rocket = add_model(context)
    material = rocket.active_material
    assert material
    editing.add_method([material], METHODS["regions"], [rocket])
    colorways = Colorways.shared_by([material])
    for name, colors in _COLORWAYS.items():
        colorways.add(name, partial(_repainted, colors=colors))
    return rocket


def _repainted(layer: Layer, colors: dict[str, str]) -> Values:
    swaps: list[Swatch] = list(layer.values["swaps"])
    found = to_oklab.on([swatch.pick[:3] for swatch in swaps])
    for paint, new in colors.items():
        k = int(np.linalg.norm(found - to_oklab.on(from_hex(PAINTS[paint])[:3]), axis=1).argmin())
        swaps[k] = replace(swaps[k], new=from_hex(new))
    return {"swaps": tuple(swaps)}
