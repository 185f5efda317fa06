"""A list of named colorways, which several materials can share.

The list is a record that the materials point to. The layers' sockets hold the active colorway, and
each layer keeps its own values for the others.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

import bpy

from ... import limits
from ...errors import ColorwayError
from ...files.recipes import free_id
from ...stack.method import Layer
from ...stack.params import Values
from ..data import owned
from ..data.changes import edit, quietly
from .layer_nodes import LayerNode, layer_nodes
from .scene_values import by_chance, random_of
from .stack import materials_of

OBJECT_PROPERTY = "colorway"  # On an object or instance: the number of the colorway it shows.
UNNAMED = "recolored"  # What a stack's result is called while it has no colorways.
P = ParamSpec("P")
T = TypeVar("T")


def _edits(
    method: Callable[Concatenate["Colorways", P], T],
) -> Callable[Concatenate["Colorways", P], T]:
    """For the methods that change a list: all of its materials follow."""

    def editing(self: "Colorways", /, *args: P.args, **more: P.kwargs) -> T:
        with self.editing():
            return method(self, *args, **more)

    return editing


@dataclass(frozen=True)
class Colorways:
    record: Any

    @classmethod
    def of(cls, material: Any) -> "Colorways | None":
        record = isinstance(material, bpy.types.Material) and material.colorway.record  # type: ignore[attr-defined]
        return cls(record) if record else None

    @classmethod
    @edit()
    def shared_by(cls, materials: Sequence[Any]) -> "Colorways":
        """One list for all the materials. Lists that they had are merged by name."""
        lists = list(dict.fromkeys(filter(None, map(cls.of, materials))))
        for each in lists:
            owned.check_format(each.record)
        check_count(len({name for each in lists for name in each.names}))
        joint = lists[0] if lists else cls(owned.new_group(".Colorways", owned.RECORD))
        for other in lists[1:]:
            joint._absorb(other)
        for material in materials:
            if not material.colorway.record:
                with edit(material.node_tree):
                    material.colorway.record = joint.record
                    for layer in layer_nodes(material.node_tree):
                        joint.enroll(layer)
        return joint

    @property
    def data(self) -> Any:
        return self.record.colorway_list

    @property
    def entries(self) -> Any:
        return self.data.colorways

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    @property
    def active_name(self) -> str:
        return next((e.name for e in self.entries if e.number == self.data.current), UNNAMED)

    @property
    def materials(self) -> list[Any]:
        materials: Any = bpy.data.materials
        return [m for m in materials if m.colorway.record == self.record and not m.library]

    def editing(self) -> AbstractContextManager[None]:
        return edit(*(material.node_tree for material in self.materials))

    def layers(self) -> Iterator[LayerNode]:
        return (layer for material in self.materials for layer in layer_nodes(material.node_tree))

    def objects(self) -> list[Any]:
        mine = set(self.materials)
        return [each for each in bpy.data.objects if mine.intersection(materials_of([each]))]

    def variants(self, layer: LayerNode) -> dict[str, Layer]:
        """The layer in each colorway."""
        now = layer.read()
        return {
            entry.name: now
            if entry.number == self.data.current
            else now.changed(layer.saved(entry.number))
            for entry in self.entries
        }

    def numbered(self, layer: LayerNode) -> list[Layer]:
        """The layer in the colorways that objects pick, from number 1. Gaps show the active one."""
        variants = self.variants(layer)
        if self.data.per_object != "assigned":
            return list(variants.values()) if self.data.per_object == "random" else []
        by_number = {entry.number: variants[entry.name] for entry in self.entries}
        numbers = range(1, max(by_number, default=0) + 1)
        return [by_number.get(number) or layer.read() for number in numbers]

    def enroll(self, layer: LayerNode) -> None:
        """Gives every colorway the layer's present values."""
        values = layer.read().values
        layer.data.saved.clear()
        for entry in self.entries:
            layer.save_as(entry.number, values)

    @_edits
    def add(self, name: str, change: Callable[[Layer], Values] = lambda layer: {}) -> int:
        """A copy of the active colorway, changed. Returns its index; the first becomes active."""
        check_count(len(self.entries) + 1)
        changed = {node: (now := node.read()).changed(change(now)) for node in self.layers()}
        number = self._new_entry(name)
        for node, layer in changed.items():
            node.save_as(number, layer.values)
        if len(self.entries) == 1:
            self.switch(0)
        return len(self.entries) - 1

    def _new_entry(self, name: str) -> int:
        taken = {entry.number for entry in self.entries}
        name = free_id(name, set(self.names), " ")
        with quietly():
            entry = self.entries.add()
            entry.name, entry.number = name, min(set(range(1, len(taken) + 2)) - taken)
        return int(entry.number)

    @_edits
    def switch(self, index: int) -> None:
        number, before = self.entries[index].number, self.data.current
        if number != before:
            for layer in self.layers():
                if before:
                    layer.save_as(before, layer.read().values)
                layer.write(layer.saved(number))
        with quietly():
            self.data.current, self.data.active = number, index

    def follow_edits(self) -> None:
        """After the user clicked or renamed an entry."""
        names: list[str] = []
        # The active entry comes last: it is the one being renamed, and so the one that gives way.
        for entry in sorted(self.entries, key=lambda entry: entry.number == self.data.current):
            names.append(free_id(entry.name if entry.name.strip() else "Colorway", set(names), " "))
            if entry.name != names[-1]:
                with quietly():
                    entry.name = names[-1]
        if self.entries:
            self.switch(min(self.data.active, len(self.entries) - 1))

    @_edits
    def remove(self, index: int) -> None:
        number = self.entries[index].number
        if number == self.data.current and len(self.entries) > 1:
            self.switch(index - 1 if index else 1)
        for layer in self.layers():
            layer.forget(number)
        self._renumber_objects({number: 0})
        self.entries.remove(index)
        if not self.entries:
            self.data.current = 0
        self._point_at_current()

    @_edits
    def move(self, index: int, target: int) -> None:
        self.entries.move(index, target)
        self._point_at_current()

    def _point_at_current(self) -> None:
        numbers = [entry.number for entry in self.entries]
        with quietly():
            self.data.active = numbers.index(self.data.current) if numbers else 0

    def _renumber_objects(self, numbers: dict[int, int]) -> None:
        for each in self.objects():
            old = each.get(OBJECT_PROPERTY)
            if isinstance(old, int) and old in numbers and not each.library:
                each[OBJECT_PROPERTY] = numbers[old]
                each.update_tag()

    def _absorb(self, other: "Colorways") -> None:
        theirs = {layer: other.variants(layer) for layer in other.layers()}
        for name in other.names:
            if name not in self.names:
                self.add(name)
        other._renumber_objects({e.number: self.entries[e.name].number for e in other.entries})
        for material in other.materials:
            material.colorway.record = self.record
        for layer, variants in theirs.items():
            self.enroll(layer)
            for name, variant in variants.items():
                layer.save_as(self.entries[name].number, variant.values)
            layer.write(layer.saved(self.data.current))


def check_count(count: int) -> None:
    if count > limits.COLORWAYS:
        raise ColorwayError(f"A list holds at most {limits.COLORWAYS} colorways")


def stacks_of(material: Any, layers: Sequence[LayerNode]) -> dict[str, list[Layer]]:
    """The layers' values in each of the material's colorways."""
    colorways = Colorways.of(material)
    if not colorways or not colorways.entries:
        return {UNNAMED: [layer.read() for layer in layers]}
    variants = [colorways.variants(layer) for layer in layers]
    return {name: [each[name] for each in variants] for name in colorways.names}


def shown_colorway(material: Any, obj: Any, random: float | None = None) -> str:
    """`random` is an instance's own number, in place of the object's."""
    colorways = Colorways.of(material)
    if not colorways or not colorways.entries:
        return UNNAMED
    names = colorways.names
    if colorways.data.per_object == "random":
        return names[by_chance(random_of(obj) if random is None else random, len(names))]
    number = obj.get(OBJECT_PROPERTY) if colorways.data.per_object == "assigned" else None
    return next((e.name for e in colorways.entries if e.number == number), colorways.active_name)
