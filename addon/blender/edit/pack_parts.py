"""Which of a recipe's parts each model of a pack has.

A part is a place on the model that it was clicked on. Another model has it only if that has the
same surface there, in the same paint, as trucks may have the same wheels. Elsewhere the paints act
alone, and no time goes into looking for parts.
"""

from collections.abc import Sequence
from contextlib import suppress

from bpy.types import Material, Object

from ... import parts
from ...errors import ColorwayError
from ...stack.recipe import Recipe, applies_to
from ...stack.swatches import Swatch
from ..data import rest_mesh
from ..live.part_model import PartModel
from ..live.part_points import PointFinder, points_of, tie_points
from ..material.stack import Stack
from .finding import has_color
from .recipes import without_parts

# Where the model's longest side is 1. A click may lie ten times as far off its own model, but some
# surface is often that near by chance.
_SAME_SURFACE = 0.002


class PackParts:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._layers = {layer.id: dict[parts.Clicks, Swatch]() for layer in recipe.layers}
        self._acting: dict[parts.Clicks, Swatch] = {}  # Those with a color or finish of their own.
        self._found: set[parts.Clicks] = set()
        for layer in (layer for each in recipe.stacks().values() for layer in each):
            for swatch in (k for k in layer.values.get("swaps", ()) if k.is_part):
                self._layers[layer.id].setdefault(swatch.clicks, swatch)
                if swatch.new or swatch.has_finish:
                    self._acting.setdefault(swatch.clicks, swatch)

    def recipe_for(
        self, objects: Sequence[Object], materials: Sequence[Material], notes: list[str]
    ) -> tuple[Recipe, bool]:
        """With only the parts that this model has, and whether it has any."""
        here: set[parts.Clicks] = set()
        rest_mesh.forget()
        for layer in self._recipe.layers:
            users = [material for material in materials if applies_to(layer, material.name)]
            if users and not self._acting.keys().isdisjoint(own := self._layers[layer.id]):
                here |= self._on(PartModel(list(map(Stack, users))), objects, own)
        self._found |= here
        if lacking := [part for clicks, part in self._acting.items() if clicks not in here]:
            notes.append(f"Recolored by its paints, since it lacks {_listed(lacking)}")
        return without_parts(self._recipe, here), bool(here)

    def _on(
        self, model: PartModel, objects: Sequence[Object], wanted: dict[parts.Clicks, Swatch]
    ) -> set[parts.Clicks]:
        surface = PointFinder(obj for obj in objects if obj in model.slots)
        near = {k: part for k, part in wanted.items() if _is_near(surface, part, parts.REACH)}
        is_whole = len(near) == len(wanted)
        if not is_whole:
            near = {k: part for k, part in near.items() if _is_near(surface, part, _SAME_SURFACE)}
        # In a kit, flat faces lie on one grid, so just one of Find Colors' parts fits by chance.
        is_chance = not is_whole and [k.paint is not None for k in near.values()] == [True]
        if is_chance or self._acting.keys().isdisjoint(near):
            return set()
        model.members.join(objects)
        # Several parts that all fit are no chance: it is their model, in whatever colors.
        is_theirs, found = is_whole and len(wanted) > 1, set()
        for clicks, part in near.items():
            with suppress(ColorwayError):
                tie_points(model, points_of([part]))
                if is_theirs or not part.old or has_color(model, clicks, part.old):
                    found.add(clicks)
        return set() if self._acting.keys().isdisjoint(found) else found

    def check(self) -> None:
        """After the last model."""
        if lost := [part for clicks, part in self._acting.items() if clicks not in self._found]:
            raise ColorwayError(
                f"Nothing was written, because no model has {_listed(lost)}; "
                "add the model that the recipe was made on, or correct the points"
            )


def _is_near(surface: PointFinder, part: Swatch, reach: float) -> bool:
    """A pixel of the texture has no place of its own, so it may be anywhere."""
    try:
        for point in (point for point in points_of([part]) if len(point) == 3):
            surface.under(point, reach=reach)
        for on_face in (*part.faces, *part.not_faces):
            surface.under(on_face, prefers_rest=True, reach=reach)
    except ColorwayError:
        return False
    return True


def _listed(swatches: Sequence[Swatch]) -> str:
    names = (
        f"'{k.name}'" if k.name else f"at {parts.written(points_of([k])[0])}" for k in swatches
    )
    return f"the part{'s' if swatches[1:] else ''} {', '.join(names)}"
