"""Finds where a material's color goes, and where it comes from."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy

from ...color.colors import Color
from ...errors import ColorwayError
from ..data import owned, working_space
from ..data.links import feed, origin, upstream

_COLOR_INPUTS = ("Base Color", "Color")


class Flat(NamedTuple):
    color: Color


@dataclass(frozen=True)
class Texture:
    """An Image Texture node, perhaps times a constant color."""

    node: Any
    entry: Any  # The input that the image is plugged into, on its way to the stack.
    factor: tuple[float, float, float] = (1.0, 1.0, 1.0)


class Nodes(NamedTuple):
    """Anything else. Only Cycles can say what it gives."""

    output: Any


ColorSource = Flat | Texture | Nodes


def surface_input(material: Any) -> Any:
    tree = material.node_tree
    if bpy.app.version < (5, 0) and not material.use_nodes:
        tree = None
    output = tree and (tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES"))
    if not output or not output.inputs["Surface"].is_linked:
        raise ColorwayError(f"Material '{material.name}' has no shader; press Set Up Material")
    return output.inputs["Surface"]


def color_input(material: Any) -> Any:
    """The input of the material's shader that takes its color."""
    surface = surface_input(material)
    found = list(_color_inputs(surface, set()))
    if found:
        # Among mixed shaders, the textured one is the one that the artist means.
        return max(found, key=lambda socket: (socket.is_linked, socket.name == "Base Color"))
    groups = [
        node.node_tree for node in upstream([surface]) if node.type == "GROUP" and node.node_tree
    ]
    if groups:
        raise ColorwayError(
            f"The color of '{material.name}' is inside node group '{groups[0].name}'; "
            "give the group a color input, or ungroup it"
        )
    raise ColorwayError(f"The shader of '{material.name}' has no color to recolor")


def _color_inputs(socket: Any, seen: set[Any]) -> Any:
    """Color inputs in the tree of `socket` that reach it as a shader's color."""
    output = origin(socket)
    if output is None or output in seen:
        return
    seen.add(output)
    node = output.node
    if output.type != "SHADER":
        yield socket  # A color that is plugged straight into the output is unlit.
    elif node.type == "GROUP":
        yield from _through_group(node, output, seen)
    elif node.type != "BSDF_TRANSPARENT":
        yield from [each for each in node.inputs if each.name in _COLOR_INPUTS][:1]
    for each in node.inputs:
        if each.type == "SHADER" and output.type == "SHADER":
            yield from _color_inputs(each, seen)


def _through_group(node: Any, output: Any, seen: set[Any]) -> Any:
    nodes = node.node_tree.nodes if node.node_tree else ()
    ends = [each for each in nodes if each.type == "GROUP_OUTPUT" and each.is_active_output]
    inner = [s for end in ends for s in end.inputs if s.identifier == output.identifier]
    for color in (each for socket in inner for each in _color_inputs(socket, seen)):
        feeding = [color, *(socket for each in upstream([color]) for socket in each.inputs)]
        used = {o.identifier for s in feeding if (o := feed(s)) and o.node.type == "GROUP_INPUT"}
        yield from (s for s in node.inputs if s.identifier in used and s.type == "RGBA")


def is_adapter(node: Any) -> bool:
    return bool(node.type == "GROUP" and owned.kind(node.node_tree) == owned.ADAPTER)


def trace(socket: Any) -> ColorSource:
    """What reaches a color input."""
    output = origin(socket)
    if output is None:
        return Flat(working_space.read_color(getattr(socket, "default_value", (0, 0, 0))[:]))
    node = output.node
    if node.mute or is_adapter(node):
        passed = [link.from_socket for link in node.internal_links if link.to_socket == output]
        return trace(passed[0]) if passed and passed[0].type == "RGBA" else Nodes(feed(socket))
    if node.type == "RGB":
        return Flat(working_space.read_color(output.default_value[:]))
    if node.type == "TEX_IMAGE" and output.name == "Color":
        return Texture(node, socket)
    return _product(node) or Nodes(feed(socket))


def _product(node: Any) -> ColorSource | None:
    if node.type not in ("MIX", "MIX_RGB") or node.blend_type != "MULTIPLY":
        return None
    share, *sides = (socket for socket in node.inputs if socket.enabled)
    clamped = node.use_clamp if node.type == "MIX_RGB" else node.clamp_result
    if sides[0].type != "RGBA" or share.is_linked or share.default_value != 1 or clamped:
        return None
    other, flat = sorted(map(trace, sides), key=lambda source: isinstance(source, Flat))
    # In another working space the product would be taken on other primaries.
    if not isinstance(flat, Flat) or working_space.from_rec709() is not None:
        return None
    if isinstance(other, Flat):
        return Flat((*_times(other.color, flat.color), 1.0))
    return (
        replace(other, factor=_times(other.factor, flat.color))
        if isinstance(other, Texture)
        else None
    )


def _times(a: tuple[float, ...], b: tuple[float, ...]) -> tuple[float, float, float]:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]
