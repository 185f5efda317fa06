"""Materials in the one form that Blender's exporters understand: a lone Principled BSDF."""

from collections.abc import Iterable, Mapping

from bpy.types import (
    Material,
    Node,
    NodeSocket,
    NodeTree,
    ShaderNodeBsdfPrincipled,
    ShaderNodeBsdfTransparent,
    ShaderNodeMath,
    ShaderNodeMixShader,
    ShaderNodeNormalMap,
    ShaderNodeOutputMaterial,
    ShaderNodeRGB,
    ShaderNodeValue,
)

from ...color.colors import BLACK, Color
from ...errors import ColorwayError
from ..data.animation import is_animated
from ..data.links import feed, new_node, plug, upstream
from ..material.opacity import Opacity
from ..material.reading import Reading
from ..material.shaders import TINTS, material_outputs, surfaces
from ..material.sources import Nodes
from ..material.stack import has_layers
from ..material.tracing import End, constant, last_input, resolve

_MATTE = ("BSDF_DIFFUSE", "BSDF_TOON", "BSDF_TRANSLUCENT", "EMISSION", "OUTPUT_MATERIAL")
_METALS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")


def is_portable(material: Material) -> bool:
    """Whether an exporter finds the color as it is. Any other material is baked for the export."""
    try:
        reading = Reading.of(material)
    except ColorwayError:  # It has no color that we could carry over.
        return True
    is_plain = is_standard(reading) and not isinstance(reading.source(), Nodes)
    texture = reading.texture()
    is_converted = bool(texture and texture.node.image and texture.is_converted)
    return is_plain and not is_converted and not has_layers(material)


def is_standard(reading: Reading) -> bool:
    """Whether the stack's result goes straight into a Principled BSDF, and only that renders."""
    shader, groups = reading.shader_color.shader, reading.shader_color.input.groups
    ends = (resolve(surface) for surface in surfaces(reading.material))
    is_alone = all(end.socket.node == shader and not end.groups for end in ends)
    return shader.type == "BSDF_PRINCIPLED" and not groups and is_alone and reading.shading == []


def put(value: NodeSocket | Color | float, inputs: Iterable[NodeSocket]) -> None:
    """Gives each input an output, or else a color or a number."""
    for socket in inputs:
        kind = "VALUE" if isinstance(value, float) else "RGBA"
        if isinstance(value, NodeSocket):
            plug(value, [socket])
        elif socket.type == kind and not is_animated(socket):
            plug(None, [socket])
            socket.default_value = value
        else:  # Its own keyframes would bring the old color back.
            node = new_node(socket.id_data, ShaderNodeValue if kind == "VALUE" else ShaderNodeRGB)
            node.location_absolute = (
                socket.node.location_absolute.x - 200,
                socket.node.location_absolute.y,
            )
            node.outputs[0].default_value = value
            plug(node.outputs[0], [socket])


def make_portable(
    reading: Reading, colors: Mapping[str, NodeSocket | Color], alpha: NodeSocket | float | None
) -> set[Node]:
    """Rebuilds a baked material around its finished colors. Returns nodes that may be spare."""
    tree, main = reading.stack.tree, reading.shader_color
    outputs = list(material_outputs(tree))
    before = {*upstream(k for node, groups in outputs for k in (groups or (node,))[0].inputs)}
    shader = _principled(reading)
    _set_alpha(reading, shader.inputs["Alpha"], alpha)
    for role, (name, amount) in TINTS.items():
        if role in colors:
            put(colors[role], [shader.inputs[name]])
            if shader != main.shader:
                _carry(_amount(reading, role), shader.inputs[amount])
    glows = main.role == "emission" or (main.role == "unlit" and not _is_unlit(reading))
    glows &= not reading.follows_view
    put(colors["color"], [shader.inputs["Emission Color" if glows else "Base Color"]])
    if glows and shader != main.shader:
        put(BLACK, [shader.inputs["Base Color"]])
        _carry(
            main.beside("Strength") or main.beside("Emission Strength"),
            shader.inputs["Emission Strength"],
        )
    is_unlit = _is_unlit(reading)
    output = _only_output(tree, outputs)
    plug(shader.outputs[0], [output.inputs["Surface"]])
    for node in [k for k in tree.nodes if k.type == "BSDF_PRINCIPLED" and k != shader]:
        before.update(upstream(node.inputs))
        tree.nodes.remove(node)  # The OBJ exporter takes the first, even if it feeds nothing.
    if is_unlit:
        _add_unlit(tree, colors["color"], shader.inputs["Alpha"])
    return before


def _is_unlit(reading: Reading) -> bool:
    """Whether the surface simply shows its color, as sprites do."""
    strength = reading.shader_color.beside("Strength")
    is_plain = strength is None or constant(strength) == (1,)
    return reading.shader_color.role == "unlit" and is_plain and not reading.follows_view


def _principled(reading: Reading) -> Node:
    """The material's own if it is in its own tree, else a new one that is like its shader."""
    main = reading.shader_color
    if main.shader.type == "BSDF_PRINCIPLED" and not main.input.groups:
        return main.shader
    shader = new_node(reading.stack.tree, ShaderNodeBsdfPrincipled)
    inputs = shader.inputs
    if main.shader.type in _MATTE or main.role == "unlit":
        inputs["Roughness"].default_value, inputs["Specular IOR Level"].default_value = 1, 0
    else:
        inputs["Metallic"].default_value = float(main.shader.type in _METALS)
        _carry(reading.roughness, inputs["Roughness"])
        _carry(reading.metallic, inputs["Metallic"])
        for name in ("Specular IOR Level", "Coat Weight", "Coat Roughness"):
            _carry(main.beside(name), inputs[name])
    _carry_normal(main.beside("Normal"), inputs["Normal"])
    return shader


def _amount(reading: Reading, role: str) -> End | None:
    """The input that says how strong an emission, sheen or specular tint is."""
    outlets = reading.channels[role].outlets
    color = next(each.color for each in reading.stack.inputs if each.socket in outlets)
    return color.beside(TINTS[color.role][1] if color.role in TINTS else "Strength")


def _carry(end: End | None, socket: NodeSocket) -> None:
    """Gives the socket what another input gets, unless that is worked out inside a group."""
    if end is None:
        return
    last = last_input(end)
    if (stated := constant(end)) and socket.type == "VALUE":
        socket.default_value = sum(stated[:3]) / len(stated[:3])
    elif not last.groups:
        plug(feed(last.socket), [socket])


def _carry_normal(end: End | None, socket: NodeSocket) -> None:
    output, groups = resolve(end) if end else End(socket)
    if groups and isinstance(output.node, ShaderNodeNormalMap):
        node = new_node(socket.id_data, ShaderNodeNormalMap)
        for name in ("Strength", "Color"):
            _carry(End(output.node.inputs[name], groups), node.inputs[name])
        plug(node.outputs[0] if node.inputs["Color"].is_linked else None, [socket])
    else:
        _carry(end, socket)


def _set_alpha(reading: Reading, socket: NodeSocket, baked: NodeSocket | float | None) -> None:
    opacity = reading.opacity
    if opacity is None:
        return
    cutoff, tree = opacity.cutoff, socket.id_data
    if baked is None:
        _carry(opacity.uncut, socket)
    else:
        put(baked, [socket])
    if opacity.inverted:
        _through_math(tree, socket, "SUBTRACT", 1.0, side=1)
    elif cutoff and socket.is_linked and not Opacity(End(socket)).cutoff:
        _through_math(tree, socket, "GREATER_THAN", cutoff, side=0)


def _through_math(
    tree: NodeTree, socket: NodeSocket, operation: str, other: float, side: int
) -> None:
    node = new_node(tree, ShaderNodeMath)
    setattr(node, "operation", operation)  # noqa: B010
    node.inputs[side].default_value, node.inputs[1 - side].default_value = (
        socket.default_value,
        other,
    )
    plug(feed(socket), [node.inputs[side]])
    plug(node.outputs[0], [socket])


def _only_output(
    tree: NodeTree, outputs: list[tuple[ShaderNodeOutputMaterial, tuple[Node, ...]]]
) -> ShaderNodeOutputMaterial:
    """One of the material's own, which keeps its volume and displacement. The others go."""
    own = (node for node, groups in outputs if not groups)
    kept = max(own, key=lambda node: node.is_active_output, default=None)
    for node in {(groups or (node,))[0] for node, groups in outputs} - {kept}:
        tree.nodes.remove(node)
    kept = kept or new_node(tree, ShaderNodeOutputMaterial)
    kept.target, kept.is_active_output = "ALL", True
    return kept


def _add_unlit(tree: NodeTree, color: NodeSocket | Color, alpha: NodeSocket) -> None:
    """glTF reads this active output. The formats with no unlit materials find the Principled."""
    output = new_node(tree, ShaderNodeOutputMaterial)
    output.is_active_output, surface = True, output.inputs["Surface"]
    if alpha.is_linked or alpha.default_value < 1:
        mix = new_node(tree, ShaderNodeMixShader)
        put(feed(alpha) or float(alpha.default_value), mix.inputs[:1])
        plug(new_node(tree, ShaderNodeBsdfTransparent).outputs[0], mix.inputs[1:2])
        plug(mix.outputs[0], [surface])
        surface = mix.inputs[2]
    put(color, [surface])
