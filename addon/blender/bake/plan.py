"""Works out what a bake has to make. Nothing in the scene is changed."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import replace

import numpy as np
from bpy.types import ArrayModifier, Material, MirrorModifier, Modifier, Object

from ...errors import ColorwayError
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.program import FINISH, Options, compile_stack
from ...stack.recolor import Source
from ..data import owned
from ..data.slots import by_material
from ..live import sync
from ..material.channels import kind_of
from ..material.colorways import shown_colorway, stacks_of
from ..material.reading import Reading
from ..material.scene_values import value_on
from ..material.stack import check_images, has_layers
from .by_face import inputs_by_face
from .cycles_inputs import render_inputs
from .finish_plan import changed_finishes, finish_inputs
from .inputs import Input, InputReader, Stacks, all_layers
from .numbered_faces import face_attributes
from .rendering import OnMesh
from .variants import Target, Variant


def plan(
    objects: Sequence[Object], every_colorway: bool, reader: InputReader | None = None
) -> list[Variant]:
    """For the materials that have an enabled layer. Without `every_colorway`, only what shows."""
    reader, variants = reader or InputReader(), []
    layered = {k: users for k, users in by_material(objects).items() if has_layers(k)}
    for material in layered:
        owned.check_editable(material)
    sync.sync(layered)  # All at once, since each call looks at all that share a layer.
    for material, users in layered.items():
        variants += variants_of(material, users, every_colorway, reader)
    for target in {variant.target for variant in variants}:
        _check_copies(target)
    if not variants:
        raise ColorwayError("Nothing to bake: no material of these objects has an enabled layer")
    return variants


def _check_copies(target: Target) -> None:
    """Copies of a face share its UVs, so one texture cannot give them different colors."""
    if not any(isinstance(k.rendering, OnMesh) and k.rendering.on_position for k in target.inputs):
        return
    for obj in target.objects:
        if modifier := next((k for k in obj.modifiers if _shares_uvs(k)), None):
            raise ColorwayError(
                f"The copies that '{modifier.name}' makes of '{obj.name}' differ in color but "
                "share their UVs; apply the modifier first, or use Export Model"
            )


def _shares_uvs(modifier: Modifier) -> bool:
    if not isinstance(modifier, ArrayModifier | MirrorModifier) or not modifier.show_render:
        return False
    flips = isinstance(modifier, MirrorModifier) and (
        modifier.use_mirror_u or modifier.use_mirror_v
    )
    return not (flips or modifier.offset_u % 1 or modifier.offset_v % 1)


def variants_of(
    material: Material,
    objects: Sequence[Object],
    every_colorway: bool,
    reader: InputReader,
    always: bool = False,
    with_finish: bool = True,
) -> list[Variant]:
    """`always` is for files: it gives the color that the shader gets, even with no layer on.

    Sync the material first, and before any mesh is swapped for a stand-in: parts follow the meshes.
    """
    reading = Reading.of(material)
    shown = {obj: shown_colorway(material, obj) for obj in objects}

    def wanted(stacks: Stacks) -> Stacks:
        return {name: k for name, k in stacks.items() if every_colorway or name in shown.values()}

    every: Stacks = stacks_of(material, reading.layers)
    if not always and not any(layer.enabled for layer in all_layers(wanted(every))):
        return []
    check_images(reading.stack)
    channels = list(reading.channels) + (changed_finishes(reading, every) if with_finish else [])
    if always:
        reading, after = reading.finished()
        every = {name: [*k[: len(reading.layers)], *after] for name, k in every.items()}
        channels = [name for name in channels if name == kind_of(name)]  # Files hold one of each.
    stacks = wanted(every)
    return [
        Variant(target, name, tuple(layers), tuple(k for k in target.objects if shown[k] == name))
        for each in targets_of(reading, channels, objects, stacks, reader, every)
        for target in [replace(each, is_finished=always)]
        for name, layers in stacks.items()
        if every_colorway or any(shown[obj] == name for obj in target.objects)
    ]


def targets_of(
    reading: Reading,
    channels: Sequence[str],
    objects: Sequence[Object],
    stacks: Stacks,
    reader: InputReader,
    every: Stacks | None = None,
) -> list[Target]:
    """`every` has the colorways that must share a UV layout, if those are more than `stacks`."""
    targets = _by_face(reading, channels, objects, every or stacks, reader)
    targets = targets or _targets(reading, channels, objects, stacks, reader)
    return [replace(k, label=k.objects[0].name) for k in targets] if targets[1:] else targets


def _by_face(
    reading: Reading,
    channels: Sequence[str],
    objects: Sequence[Object],
    stacks: Stacks,
    reader: InputReader,
) -> list[Target]:
    """For layers that read a number from each face. Empty if none does, or it takes Cycles."""
    if not (attributes := face_attributes(reading, objects)):
        return []
    rest, found = copy(reading), []
    rest.linked = {name: k for name, k in reading.linked.items() if name not in attributes}
    kinds = ([obj for obj in objects if (obj.type == "MESH") == is_mesh] for is_mesh in (1, 0))
    for some in [each for each in kinds if each] or [[]]:
        for target in _targets(rest, channels, some, stacks, reader):
            variants = [Variant(target, name, tuple(k), ()) for name, k in stacks.items()]
            programs = {k.channel: [v.program(k) for v in variants] for k in target.inputs}
            inputs = inputs_by_face(
                reading, target.objects, target.inputs, attributes, programs, reader.layouts
            )
            if inputs is None:
                return []
            found.append(replace(target, reading=reading, inputs=tuple(inputs)))
    return found


def _targets(
    reading: Reading,
    channels: Sequence[str],
    objects: Sequence[Object],
    stacks: Stacks,
    reader: InputReader,
) -> list[Target]:
    finishes = [name for name in channels if name in FINISH_CHANNELS]
    channels = [name for name in channels if name not in finishes]
    direct = {channel: reader.read(reading, channel, objects, stacks) for channel in channels}
    missing = [channel for channel, input in direct.items() if input is None]
    groups: list[tuple[list[Object], dict[str, Input]]] = [(list(objects), {})]
    if missing:
        groups = render_inputs(reading, missing, objects, stacks, reader.layouts)
    whole = []
    for group, rendered in groups:
        colors = [direct[name] or rendered[name] for name in channels]
        for some, more in finish_inputs(reading, finishes, colors[0], group, stacks, reader):
            whole.append(Target(reading, tuple(some), (*colors, *more), reader.pictures))
    return [each for target in whole for each in _by_object_values(target, stacks)]


def _by_object_values(target: Target, stacks: Stacks) -> list[Target]:
    """Splits a target whose layers read a property of the object, such as an atlas index."""
    sockets = target.reading.linked
    if not sockets:
        return [target]
    options = Options(finish=any(input.finish for input in target.inputs))
    programs = [compile_stack(layers, options) for layers in stacks.values()]
    source = Source(texel := np.ones((1, 1, 4), np.float32), varying={FINISH: texel})
    groups: dict[Hashable, tuple[dict[str, tuple[float, ...]], list[Object]]] = {}
    for obj in target.objects:
        fixed = {k: v for k, socket in sockets.items() if (v := value_on(obj, socket)) is not None}
        effect = tuple(map(replace(source, fixed=fixed).effect_of_fixed, programs))
        groups.setdefault(effect, (fixed, []))[1].append(obj)
    return [
        replace(
            target, objects=tuple(group), inputs=tuple(k.with_fixed(fixed) for k in target.inputs)
        )
        for fixed, group in groups.values()
    ]
