"""Works out what a bake has to make. Nothing in the scene is changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...errors import ColorwayError
from ...stack.method import Layer
from ...stack.program import Options, Program, compile_stack
from ...stack.recolor import completed
from ..data import owned
from ..edit import editing
from ..live import sync, wiring
from ..material.colorways import shown_colorway, stacks_of
from ..material.scene_values import value_on
from ..material.stack import Stack, has_layers, materials_of
from .cycles_inputs import render_inputs
from .inputs import Input, Reader, linked_sockets


@dataclass(frozen=True, eq=False)
class Part:
    """A material on those objects that can all wear the same baked textures."""

    material: Any
    objects: tuple[Any, ...]
    inputs: tuple[Input, ...]
    label: str = ""  # Tells apart the parts of one material.


@dataclass(frozen=True, eq=False)
class Look:
    """A part in one colorway."""

    part: Part
    colorway: str
    layers: tuple[Layer, ...]
    shown_on: tuple[Any, ...]  # The objects that show this colorway now.

    @property
    def shows_alpha(self) -> bool:
        alpha = Stack(self.part.material).shader.inputs.get("Alpha")
        changed = any(layer.enabled and layer.changes_alpha for layer in self.layers)
        return changed or bool(alpha and alpha.is_linked)

    def program(self, input: Input) -> Program:
        color = self.part.inputs[0]
        layers = self.layers if color.rendering else completed(self.layers, [*color.tiles.values()])
        return compile_stack(layers, Options(glow=input.lane == "emission"))


def plan(objects: Sequence[Any], every_colorway: bool) -> list[Look]:
    """For the materials that have an enabled layer. Without `every_colorway`, only what shows."""
    reader, looks = Reader(), []
    for material, users in users_of(objects).items():
        if has_layers(material):
            owned.check_editable(material)
            looks += looks_of(material, users, every_colorway, reader)
    if not looks:
        raise ColorwayError("Nothing to bake: no material of these objects has an enabled layer")
    return looks


def users_of(objects: Sequence[Any]) -> dict[Any, list[Any]]:
    users: dict[Any, list[Any]] = {}
    for obj in objects:
        for material in materials_of([obj]):
            users.setdefault(material, []).append(obj)
    return users


def looks_of(
    material: Any, objects: list[Any], every_colorway: bool, reader: Reader, always: bool = False
) -> list[Look]:
    """With `always`, also where no layer is enabled: exporters stumble even over a muted one."""
    sync.sync([material])
    stack = Stack(material)
    shown = {obj: shown_colorway(material, obj) for obj in objects}
    stacks = stacks_of(material, stack.layers)
    stacks = {name: k for name, k in stacks.items() if every_colorway or name in shown.values()}
    if not always and not any(layer.enabled for layers in stacks.values() for layer in layers):
        return []
    editing.check_images(stack)
    return [
        Look(part, name, tuple(layers), tuple(obj for obj in part.objects if shown[obj] == name))
        for part in _parts(stack, objects, stacks, reader)
        for name, layers in stacks.items()
        if every_colorway or any(shown[obj] == name for obj in part.objects)
    ]


def _parts(
    stack: Stack, objects: list[Any], stacks: dict[str, list[Layer]], reader: Reader
) -> list[Part]:
    layers = [layer for each in stacks.values() for layer in each]
    lanes = ["color", *wiring.driven_lanes(stack)]
    direct = {lane: reader.read(stack, lane, objects, layers) for lane in lanes}
    missing = [lane for lane, input in direct.items() if input is None]
    groups: list[tuple[list[Any], dict[str, Input]]] = [(objects, {})]
    if missing:
        groups = render_inputs(stack, missing, objects, layers, reader.layouts)
    parts = [
        Part(stack.material, tuple(group), tuple(direct[lane] or rendered[lane] for lane in lanes))
        for group, rendered in groups
    ]
    parts = [each for part in parts for each in _by_object_values(part, stack, stacks)]
    return parts if len(parts) == 1 else [replace(p, label=p.objects[0].name) for p in parts]


def _by_object_values(part: Part, stack: Stack, stacks: dict[str, list[Layer]]) -> list[Part]:
    """Splits a part whose layers read a property of the object, such as an atlas index."""
    sockets = linked_sockets(stack)
    if not sockets:
        return [part]
    programs = [compile_stack(layers) for layers in stacks.values()]
    source = next(iter(part.inputs[0].tiles.values()))
    groups: dict[Any, tuple[Any, list[Any]]] = {}
    for obj in part.objects:
        fixed = {k: v for k, socket in sockets.items() if (v := value_on(obj, socket)) is not None}
        effect = tuple(map(replace(source, fixed=fixed).effect_of_fixed, programs))
        groups.setdefault(effect, (fixed, []))[1].append(obj)
    return [
        Part(part.material, tuple(group), tuple(input.with_fixed(fixed) for input in part.inputs))
        for fixed, group in groups.values()
    ]
