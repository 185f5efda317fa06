"""A list of named colorways, which several materials can share.

The list is a record that the materials point to. The layers' sockets hold the active colorway, and
each layer keeps its own values for the others.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import bpy
from bpy.types import ID, Material, NodeTree, Object

from ... import limits
from ...errors import ColorwayError
from ...files.recipes import free_id
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.recipe import UNNAMED
from ..data import owned
from ..data.changes import edit, quietly
from ..data.saved import ColorwayEntry, ListData, list_data, material_data
from . import own_values
from .layer_nodes import LayerNode, layer_nodes
from .scene_values import by_chance, random_of
from .stack import materials_of
from .swatch_notes import forget_looks

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection_idprop

OBJECT_PROPERTY = "colorway"  # On an object or instance: the number of the colorway it shows.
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
    record: NodeTree

    @classmethod
    def of(cls, material: ID | None) -> "Colorways | None":
        record = isinstance(material, Material) and material_data(material).record
        return cls(record) if record else None

    @classmethod
    @edit()
    def shared_by(cls, materials: Sequence[Material]) -> "Colorways":
        """One list for all the materials. Lists that they had are merged by name."""
        lists = list(dict.fromkeys(filter(None, map(cls.of, materials))))
        lists.sort(key=lambda each: not each.entries)
        for each in lists:
            owned.check_format(each.record)
            owned.check_editable(each.record)
        check_count(len({name for each in lists for name in each.names}))
        joint = lists[0] if lists else cls(owned.new_group(".Colorways", owned.RECORD))
        for other in lists[1:]:
            joint._absorb(other)
        for material in materials:
            if not material_data(material).record:
                with edit(material.node_tree):
                    material_data(material).record = joint.record
                    for layer in layer_nodes(material.node_tree):
                        joint.enroll(layer)
        return joint

    @property
    def data(self) -> ListData:
        return list_data(self.record)

    @property
    def entries(self) -> "bpy_prop_collection_idprop[ColorwayEntry]":
        return self.data.colorways

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    @property
    def active_name(self) -> str:
        return next((e.name for e in self.entries if e.number == self.data.current), UNNAMED)

    @property
    def materials(self) -> list[Material]:
        local = (material for material in bpy.data.materials if not material.library)
        return [material for material in local if material_data(material).record == self.record]

    def number(self, name: str) -> int:
        return self.entries[name].number

    def editing(self) -> AbstractContextManager[None]:
        return edit(*(material.node_tree for material in self.materials))

    def layers(self) -> Iterator[LayerNode]:
        for material in self.materials:
            # A duplicated node shares the first one's group, and so its colorways, until a sync.
            nodes = layer_nodes(material.node_tree)
            yield from (k for n, k in enumerate(nodes) if all(k.tree != o.tree for o in nodes[:n]))

    def objects(self) -> list[Object]:
        mine = set(self.materials)
        return [each for each in bpy.data.objects if mine.intersection(materials_of([each]))]

    def own_variants(self, layer: LayerNode) -> dict[str, Layer]:
        """The layer in each colorway, as the user made it."""
        now, names = own_values.read(layer), {k.number: k.name for k in self.entries}
        saved = layer.all_saved(names.keys() - {self.data.current})
        return {name: now.changed(saved[k]) if k in saved else now for k, name in names.items()}

    def variants(self, layer: LayerNode) -> dict[str, Layer]:
        """The layer in each colorway, as it renders at this frame."""
        return {k: own_values.as_shown(layer, own) for k, own in self.own_variants(layer).items()}

    def variant(self, layer: LayerNode, name: str) -> Layer:
        """One of `variants`, without the work of the others."""
        now, number = own_values.read(layer), self.number(name)
        own = now if number == self.data.current else now.changed(layer.saved(number))
        return own_values.as_shown(layer, own)

    def write(self, layer: LayerNode, values: Values) -> None:
        """Changes the layer in the active colorway."""
        others = (k.number for k in self.entries if k.number != self.data.current)
        stays_on = self.data.per_object != "off" and any(
            layer.saved(number).get("enabled") for number in others
        )
        own_values.write(layer, values, stays_on)

    def numbered(self, layer: LayerNode, now: Layer | None = None) -> list[Layer]:
        """The layer in the colorways that objects pick, from number 1. Gaps show the active one.

        That one is `now`, which is what the node holds.
        """
        if self.data.per_object == "off":
            return []
        now, variants = now or layer.read(), self.variants(layer)
        others = {k.number: variants[k.name] for k in self.entries if k.number != self.data.current}
        numbers = [entry.number for entry in self.entries]
        if self.data.per_object == "assigned":
            numbers = list(range(1, max(numbers, default=0) + 1))
        return [others.get(number, now) for number in numbers]

    def enroll(self, layer: LayerNode) -> None:
        """Gives every colorway the layer's present values."""
        values = own_values.read(layer).values
        layer.data.saved.clear()
        for entry in self.entries:
            layer.save_as(entry.number, values)

    def add(self, name: str, change: Callable[[Layer], Values] = lambda layer: {}) -> int:
        """A copy of the active colorway, changed. Returns its index; the first becomes active."""
        self.add_all([(name, {k: change(own_values.read(k)) for k in self.layers()})])
        return len(self.entries) - 1

    @_edits
    def add_all(self, wanted: Sequence[tuple[str, Mapping[LayerNode, Values]]]) -> list[str]:
        """Like `add`, for many, each with its changes by layer. Returns the names that they got."""
        check_count(len(self.entries) + len(wanted))
        layers, was_empty = {k: own_values.read(k) for k in self.layers()}, not self.entries
        changed = [{k: v.changed(own.get(k, {})) for k, v in layers.items()} for _, own in wanted]
        for (name, _), variants in zip(wanted, changed, strict=True):
            number = self._new_entry(name)
            for node, layer in variants.items():
                node.save_as(number, layer.values)
        if was_empty and wanted:
            self.switch(0)
        return self.names[len(self.entries) - len(wanted) :]

    def _new_entry(self, name: str) -> int:
        taken = {entry.number for entry in self.entries}
        name = free_id(name, set(self.names), " ")
        with quietly():
            entry = self.entries.add()
            entry.name, entry.number = name, min(set(range(1, len(taken) + 2)) - taken)
        return entry.number

    @_edits
    def switch(self, index: int) -> None:
        number, before = self.entries[index].number, self.data.current
        for layer in self.layers() if before and number != before else ():
            layer.save_as(before, own_values.read(layer).values)
        with quietly():
            self.data.current, self.data.active = number, index
        for layer in self.layers() if number != before else ():
            self.write(layer, layer.saved(number))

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

    def remove(self, index: int) -> None:
        self.remove_all([self.names[index]])

    @_edits
    def remove_all(self, names: Collection[str]) -> None:
        numbers = [self.number(name) for name in names]
        kept = [k for k, name in enumerate(self.names) if name not in names]
        if self.data.current in numbers and kept:
            before = [k for k in kept if k < self.names.index(self.active_name)]
            self.switch(before[-1] if before else kept[0])
        for layer, number in product(self.layers(), numbers):
            layer.forget(number)
            forget_looks(layer.tree, number)
        self._renumber_objects(dict.fromkeys(numbers, 0))
        for name in names:
            self.entries.remove(self.names.index(name))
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

    def _renumber_objects(self, numbers: dict[int, int], but: Sequence[Object] = ()) -> None:
        for each in set(self.objects()).difference(but):
            old = each.get(OBJECT_PROPERTY)
            if isinstance(old, int) and old in numbers and not each.library:
                each[OBJECT_PROPERTY] = numbers[old]
                each.update_tag()

    def _absorb(self, other: "Colorways") -> None:
        theirs = {layer: other.own_variants(layer) for layer in other.layers()}
        for name in other.names:
            if name not in self.names:
                self.add(name)
        if self.data.per_object == "off":
            with quietly():
                self.data.per_object = other.data.per_object
        # An object that has both lists keeps what its number means in this one.
        numbers = {entry.number: self.number(entry.name) for entry in other.entries}
        other._renumber_objects(numbers, but=self.objects())
        for material in other.materials:
            material_data(material).record = self.record
        for layer, variants in theirs.items():
            self.enroll(layer)
            for name, variant in variants.items():
                layer.save_as(self.number(name), variant.values)
            self.write(layer, layer.saved(self.data.current))


def check_count(count: int) -> None:
    if count > limits.COLORWAYS:
        raise ColorwayError(f"A list holds at most {limits.COLORWAYS} colorways")


def write_active(owner: ID, layer: LayerNode, values: Values) -> None:
    """Changes the layer in the active colorway, if the owner has any."""
    if colorways := Colorways.of(owner):
        colorways.write(layer, values)
    else:
        layer.write(values)


def own_stacks(material: ID, layers: Sequence[LayerNode]) -> dict[str, list[Layer]]:
    """The layers' values in each of the material's colorways, whatever keyframes make of them."""
    colorways = Colorways.of(material)
    if not colorways or not colorways.entries:
        return {UNNAMED: [own_values.read(layer) for layer in layers]}
    variants = [colorways.own_variants(layer) for layer in layers]
    return {name: [each[name] for each in variants] for name in colorways.names}


def stacks_of(material: Material, layers: Sequence[LayerNode]) -> dict[str, list[Layer]]:
    """The layers' values in each of the material's colorways, as they render at this frame."""
    return {
        name: list(map(own_values.as_shown, layers, stack))
        for name, stack in own_stacks(material, layers).items()
    }


def shown_colorway(material: Material, obj: Object, random: float | None = None) -> str:
    """`random` is an instance's own number, in place of the object's."""
    colorways = Colorways.of(material)
    if not colorways or not colorways.entries:
        return UNNAMED
    names = colorways.names
    if colorways.data.per_object == "random":
        return names[by_chance(random_of(obj) if random is None else random, len(names))]
    number = obj.get(OBJECT_PROPERTY) if colorways.data.per_object == "assigned" else None
    return next((e.name for e in colorways.entries if e.number == number), colorways.active_name)
