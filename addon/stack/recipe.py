"""A recipe: a stack and its colorways as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Literal

from .method import Layer
from .params import Values

Overrides = Mapping[str, Values]  # Parameter values by layer id.
PerObject = Literal["off", "assigned", "random"]
UNNAMED = "recolored"  # What a stack's result is called while it has no colorways.


@dataclass(frozen=True)
class Recipe:
    layers: tuple[Layer, ...]
    colorways: Mapping[str, Overrides] = field(default_factory=dict)
    per_object: PerObject = "off"  # Which colorway each object of a model shows.

    def stack(self, colorway: str | None = None) -> list[Layer]:
        overrides = self.colorways.get(colorway, {}) if colorway is not None else {}
        return [layer.changed(overrides.get(layer.id, {})) for layer in self.layers]

    def stacks(self) -> dict[str, list[Layer]]:
        """The layers of each colorway. A recipe that names none has one, called `UNNAMED`."""
        return {name: self.stack(name) for name in self.colorways or [UNNAMED]}

    def for_material(self, name: str) -> "Recipe":
        return replace(self, layers=tuple(each for each in self.layers if applies_to(each, name)))


def applies_to(layer: Layer, material: str) -> bool:
    return any(material == pattern or fnmatchcase(material, pattern) for pattern in layer.materials)
