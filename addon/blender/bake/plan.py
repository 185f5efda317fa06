"""Works out what a bake has to make. Nothing in the scene is changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...color.colors import Color, as_palette
from ...color.pixels import Pixels
from ...color.resample import fitted
from ...errors import ColorwayError
from ...stack.method import Layer
from ...stack.program import Options, Program, compile_stack
from ...stack.recolor import completed
from ..data import images, owned
from ..live import sync, wiring
from ..material.colorways import shown_colorway, stacks_of
from ..material.scene_values import value_on
from ..material.stack import Stack, check_images, has_layers, materials_of
from .cycles_inputs import render_inputs
from .inputs import Input, InputReader, linked_sockets


@dataclass(frozen=True, eq=False)
class Target:
    """A material on those objects that can all wear the same baked textures."""

    material: Any
    objects: tuple[Any, ...]
    inputs: tuple[Input, ...]
    label: str = ""  # Tells apart the targets of one material.


@dataclass(frozen=True, eq=False)
class Variant:
    """A target in one colorway."""

    target: Target
    colorway: str
    layers: tuple[Layer, ...]
    shown_on: tuple[Any, ...]  # The objects that show this colorway now.

    @property
    def shows_alpha(self) -> bool:
        alpha = Stack(self.target.material).shader.inputs.get("Alpha")
        changed = any(layer.enabled and layer.changes_alpha for layer in self.layers)
        return changed or bool(alpha and alpha.is_linked)

    def program(self, input: Input) -> Program:
        color = self.target.inputs[0]
        layers = self.layers if color.rendering else completed(self.layers, [*color.tiles.values()])
        return compile_stack(layers, Options(glow=input.channel == "emission"))

    def pixels(self, input: Input, tile: int, size: int | None, kind: DTypeLike) -> Pixels:
        """One tile, recolored. `size` is that of the longer side; None keeps the source's."""
        program = self.program(input)
        return fitted(input.source(tile, size, program).run(program, kind), size)

    def flat_color(self, input: Input) -> Color:
        """The result of an input that `is_flat`."""
        texel = input.tiles[images.FIRST_TILE].run(self.program(input), np.float32)
        return as_palette(texel[0].clip(0))[0]


def plan(objects: Sequence[Any], every_colorway: bool) -> list[Variant]:
    """For the materials that have an enabled layer. Without `every_colorway`, only what shows."""
    reader, variants = InputReader(), []
    for material, users in users_of(objects).items():
        if has_layers(material):
            owned.check_editable(material)
            variants += variants_of(material, users, every_colorway, reader)
    if not variants:
        raise ColorwayError("Nothing to bake: no material of these objects has an enabled layer")
    return variants


def users_of(objects: Sequence[Any]) -> dict[Any, list[Any]]:
    users: dict[Any, list[Any]] = {}
    for obj in objects:
        for material in materials_of([obj]):
            users.setdefault(material, []).append(obj)
    return users


def variants_of(
    material: Any,
    objects: list[Any],
    every_colorway: bool,
    reader: InputReader,
    always: bool = False,
) -> list[Variant]:
    """With `always`, also where no layer is enabled: exporters stumble even over a muted one."""
    sync.sync([material])
    stack = Stack(material)
    shown = {obj: shown_colorway(material, obj) for obj in objects}
    stacks = stacks_of(material, stack.layers)
    stacks = {name: k for name, k in stacks.items() if every_colorway or name in shown.values()}
    if not always and not any(layer.enabled for layers in stacks.values() for layer in layers):
        return []
    check_images(stack)
    return [
        Variant(
            target, name, tuple(layers), tuple(obj for obj in target.objects if shown[obj] == name)
        )
        for target in _targets(stack, objects, stacks, reader)
        for name, layers in stacks.items()
        if every_colorway or any(shown[obj] == name for obj in target.objects)
    ]


def _targets(
    stack: Stack, objects: list[Any], stacks: dict[str, list[Layer]], reader: InputReader
) -> list[Target]:
    layers = [layer for each in stacks.values() for layer in each]
    channels = ["color", *wiring.driven_channels(stack)]
    direct = {channel: reader.read(stack, channel, objects, layers) for channel in channels}
    missing = [channel for channel, input in direct.items() if input is None]
    groups: list[tuple[list[Any], dict[str, Input]]] = [(objects, {})]
    if missing:
        groups = render_inputs(stack, missing, objects, layers, reader.layouts)
    targets = [
        Target(
            stack.material,
            tuple(group),
            tuple(direct[channel] or rendered[channel] for channel in channels),
        )
        for group, rendered in groups
    ]
    targets = [each for target in targets for each in _by_object_values(target, stack, stacks)]
    return targets if len(targets) == 1 else [replace(p, label=p.objects[0].name) for p in targets]


def _by_object_values(target: Target, stack: Stack, stacks: dict[str, list[Layer]]) -> list[Target]:
    """Splits a target whose layers read a property of the object, such as an atlas index."""
    sockets = linked_sockets(stack)
    if not sockets:
        return [target]
    programs = [compile_stack(layers) for layers in stacks.values()]
    source = next(iter(target.inputs[0].tiles.values()))
    groups: dict[Any, tuple[Any, list[Any]]] = {}
    for obj in target.objects:
        fixed = {k: v for k, socket in sockets.items() if (v := value_on(obj, socket)) is not None}
        effect = tuple(map(replace(source, fixed=fixed).effect_of_fixed, programs))
        groups.setdefault(effect, (fixed, []))[1].append(obj)
    return [
        Target(
            target.material, tuple(group), tuple(input.with_fixed(fixed) for input in target.inputs)
        )
        for fixed, group in groups.values()
    ]
