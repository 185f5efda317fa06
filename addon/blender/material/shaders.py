"""The shaders that a material really renders with, in each engine and inside groups."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import bpy
from bpy.types import Material, Node, NodeTree, ShaderNodeOutputMaterial

from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS
from ..data import owned
from ..data.animation import is_animated
from ..data.links import group_of
from .tracing import End, Groups, constant, last_input, resolve

# "unlit" is an Emission shader, or a color that is plugged in where a shader goes.
Role = Literal["color", "unlit", "emission", "sheen", "specular"]
_TINT_ROLES: tuple[Role, ...] = ("emission", "sheen", "specular")
# A Principled BSDF's further colors: each one's input, and the one that turns it on.
TINTS: dict[Role, tuple[str, str]] = {
    role: (CHANNEL_KINDS[role].socket, CHANNEL_KINDS[role].weight) for role in _TINT_ROLES
}
_ENGINES = ("EEVEE", "CYCLES")


class ShaderColor(NamedTuple):
    """A color input of a shader that renders."""

    input: End
    role: Role
    share: float  # Of the surface, as far as the Mix Shader nodes state it.
    # The factor that mixes its shader with a transparent one, and whether 1 is the clear end.
    mixed_by: tuple[End, bool] | None

    @property
    def shader(self) -> Node:
        return self.input.socket.node

    def beside(self, name: str) -> End | None:
        """Another input of the same shader."""
        socket = self.shader.inputs.get(name)
        return End(socket, self.input.groups) if socket else None


def shader_tree(material: Material) -> NodeTree:
    if material.node_tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        raise _no_shader(material)
    return material.node_tree


def _no_shader(material: Material) -> ColorwayError:
    return ColorwayError(f"Material '{material.name}' has no shader; press Set Up Material")


def surfaces(material: Material) -> list[End]:
    """The Surface input of the output that each engine uses."""
    outputs = list(material_outputs(shader_tree(material)))
    found = []
    for engine in _ENGINES:
        # One that names the engine wins over one for all, even from inside a group.
        ranks = [(k.target == engine, not groups, k.is_active_output) for k, groups in outputs]
        usable = [n for n, (node, _) in enumerate(outputs) if node.target in (engine, "ALL")]
        if usable:
            node, groups = outputs[max(usable, key=ranks.__getitem__)]
            found.append(End(node.inputs["Surface"], groups))
    linked = [each for each in dict.fromkeys(found) if each.socket.is_linked]
    if not linked:
        raise _no_shader(material)
    return linked


def material_outputs(
    tree: NodeTree, groups: Groups = ()
) -> Iterator[tuple[ShaderNodeOutputMaterial, Groups]]:
    for node in tree.nodes:
        if isinstance(node, ShaderNodeOutputMaterial):
            yield node, groups
        elif (group := group_of(node)) and not node.mute and not owned.kind(group):
            yield from material_outputs(group, (*groups, node))


def shader_colors(material: Material) -> list[ShaderColor]:
    found = (color for surface in surfaces(material) for color in colors_behind(surface))
    return list({color.input: color for color in found}.values())


def colors_behind(
    start: End, share: float = 1.0, mixed_by: tuple[End, bool] | None = None
) -> Iterator[ShaderColor]:
    """Those of the shaders that are plugged into a shader input."""
    output, groups = resolve(start, "SHADER")
    node = output.node
    if not output.is_output or node.type == "BSDF_TRANSPARENT":
        return
    if output.type != "SHADER":
        yield ShaderColor(last_input(start, "SHADER"), "unlit", share, mixed_by)
    elif node.type == "MIX_SHADER":
        factor, *sides = (End(socket, groups) for socket in node.inputs)
        stated = constant(factor)
        second = min(max(stated[0], 0), 1) if stated and not is_changing(factor) else 0.5
        clear = [resolve(side).socket.node.type == "BSDF_TRANSPARENT" for side in sides]
        if any(clear) and not _is_light_path(factor):
            mixed_by = mixed_by or (factor, clear[1])
        for side, own in zip(sides, (1 - second, second), strict=True):
            yield from colors_behind(side, share * own, mixed_by)
    elif node.type == "ADD_SHADER":
        for socket in node.inputs:
            yield from colors_behind(End(socket, groups), share, mixed_by)
    else:
        yield from (ShaderColor(*each, share, mixed_by) for each in _own_colors(node, groups))


def _is_light_path(factor: End) -> bool:
    """Such a mix hides a surface from shadows and reflections, and leaves no holes in it."""
    return resolve(factor).socket.node.type == "LIGHT_PATH"


def _own_colors(node: Node, groups: Groups) -> Iterator[tuple[End, Role]]:
    if main := node.inputs.get("Base Color") or node.inputs.get("Color"):
        yield End(main, groups), "unlit" if node.type in ("EMISSION", "BACKGROUND") else "color"
    for role, (color, amount) in TINTS.items() if node.type == "BSDF_PRINCIPLED" else ():
        if not is_zero(End(node.inputs[amount], groups)):
            yield End(node.inputs[color], groups), role


def is_changing(end: End) -> bool:
    """Whether keyframes or a driver set the constant that an input gets."""
    return is_animated(resolve(end).socket)


def is_zero(end: End) -> bool:
    """Whether a number is 0, or a color black, everywhere and in every frame."""
    stated = constant(end)
    return stated is not None and max(stated[:3]) <= 0 and not is_changing(end)
