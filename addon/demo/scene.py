"""The demo model with a live stack and a few colorways."""

from dataclasses import replace

import numpy as np
from bpy.types import Context, Object

from ..blender.edit.recipes import attach
from ..color.colors import from_hex
from ..methods.registry import METHODS
from ..parts import Clicks, Point
from ..stack.finishes import READY_FINISHES, with_finish
from ..stack.recipe import Recipe
from ..stack.swatches import Swatch, Swatches
from . import shape
from .model import add_model

# As Find Colors has them: each paint with the texture's shading on it.
_PAINTS = {
    "Fins": "#cf392f",
    "Hull": "#e8decb",
    "Engine": "#2e3954",
    "Trim": "#e8aa29",
    "Glass": "#35a1c4",
}
# Each part's paint, a click on it, and a click on that paint elsewhere.
_PARTS = {
    "Nose": ("Fins", (shape.HULL, 0.5, 0.85), (shape.FIN, 0.25, 0.6)),
    "Nozzle": ("Engine", (shape.NOZZLE, 0.5, 0.45), (shape.HULL, 0.58, 0.25)),
}
# A swatch's new color, that color's name and its finish. A metal brings its own color.
_COLORWAYS: dict[str, dict[str, tuple[str, str, str]]] = {
    "Classic": {},
    "Lagoon": {
        "Fins": ("#12a594", "Lagoon", "matte"),
        "Nose": ("#ff8a5c", "Coral", "matte"),
        "Trim": ("#ff8a5c", "Coral", "matte"),
        "Nozzle": ("", "", "copper"),
        "Glass": ("#ffe08a", "Lamplight", "as_it_is"),
    },
    "Midnight": {
        "Hull": ("#2b3252", "Midnight", "lacquer"),
        "Fins": ("#8b5cf6", "Violet", "lacquer"),
        "Trim": ("#5eead4", "Mint", "as_it_is"),
        "Engine": ("#c9cedd", "Mist", "as_it_is"),
        "Nose": ("", "", "gold"),
        "Nozzle": ("", "", "gold"),
    },
    "Bumblebee": {
        "Hull": ("#f7c531", "Honey", "gloss"),
        "Fins": ("#26262b", "Soot", "rubber"),
        "Trim": ("#f5f2ea", "Chalk", "as_it_is"),
        "Nose": ("", "", "chrome"),
        "Nozzle": ("", "", "chrome"),
    },
}


def add_demo(context: Context) -> Object:
    rocket = add_model(context)
    assert rocket.active_material
    attach([rocket.active_material], demo_recipe(), [rocket])
    return rocket


def demo_recipe(with_parts: bool = True) -> Recipe:
    """Parts lie on the model. Without them, the recipe also fits its texture alone."""
    swatches = tuple(each for each in _swatches() if with_parts or not each.is_part)
    colorways = {
        name: {"regions": {"swaps": tuple(_styled(each, looks) for each in swatches)}}
        for name, looks in _COLORWAYS.items()
    }
    return Recipe((METHODS["regions"].layer({"swaps": swatches}, "regions"),), colorways)


def _swatches() -> Swatches:
    found = [Swatch(id, from_hex(code), name) for id, (name, code) in enumerate(_PAINTS.items())]
    for name, (paint, inside, outside) in _PARTS.items():
        clicks = Clicks((_point(*inside),), (_point(*outside),))
        under = found[list(_PAINTS).index(paint)]
        found.append(Swatch(len(found), under.old, name, clicks, under.id))
    return tuple(found)


def _point(piece: shape.Piece, u: float, v: float) -> Point:
    """On the piece's first copy."""
    x, y, z = map(float, piece.surface(np.array(u), np.array(v)))
    turned = complex(x, y) * np.exp(2j * np.pi * piece.turns[0])
    return float(turned.real), float(turned.imag), z


def _styled(swatch: Swatch, looks: dict[str, tuple[str, str, str]]) -> Swatch:
    if swatch.name not in looks:
        return swatch
    code, name, finish = looks[swatch.name]
    colored = replace(swatch, new=from_hex(code), new_name=name) if code else swatch
    return with_finish(colored, READY_FINISHES[finish])
