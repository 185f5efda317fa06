"""Changes to the shader of a material that is about to be exported."""

from bpy.types import Material, Node, NodeSocket, ShaderNodeTexImage

from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS
from ...stack.program import changed_finish_channels
from ..bake.plain_materials import BAKED_FINISH
from ..bake.variants import Variant
from ..data import owned
from ..data.links import feed, origin, plug
from ..data.node_copies import copy_feed
from ..data.saved import live_of
from ..data.temporary import Temporary
from ..material.colorways import stacks_of
from ..material.layer_nodes import layer_nodes
from ..material.placement import placement_of
from ..material.reading import Reading

_COLOR_INPUTS = ("Base Color", "Color")


def shader_of(material: Material) -> Node | None:
    try:
        return Reading.of(material).shader_color.shader
    except ColorwayError:
        return None


def uv_name(node: Node | None) -> str:
    """Of the map that an image node lies on. Empty for the one that renders."""
    placement = placement_of(node.inputs["Vector"]) if node else None
    mapping = placement.mapping if placement else None
    return mapping.uv_map if mapping else ""


def _image_node(socket: NodeSocket) -> ShaderNodeTexImage | None:
    """The image that is plugged straight into the input."""
    output = origin(socket)
    return output.node if output and isinstance(output.node, ShaderNodeTexImage) else None


def take_colors(material: Material, baked: Material, variant: Variant) -> bool:
    """Gives a copy of a worn bake the colors of `baked`, and so carries its other edits over.

    Returns False where the two are built so differently that the colors would not fit.
    """
    ours, theirs, live = map(shader_of, (material, baked, variant.target.material))
    if not ours or not theirs or not live or ours.type != theirs.type:
        return False
    finish = _finish_inputs(material, variant)
    for socket, source in zip(ours.inputs, theirs.inputs, strict=True):
        node, wanted = _image_node(socket), _image_node(source)
        if source.name in finish:
            copy_feed(source, socket)
        elif wanted and owned.kind(wanted.image) == owned.BAKED:
            if node is None or uv_name(node) != uv_name(wanted):
                return False
            node.image = wanted.image
        elif source.name in _COLOR_INPUTS and source.is_linked:
            return False
        elif source.name in _COLOR_INPUTS or _was_baked_flat(source, live):
            plug(None, [socket])
            socket.default_value = source.default_value
    return True


def _finish_inputs(bake: Material, variant: Variant) -> set[str]:
    """The names of the shader's inputs that the bake or the variant has a finish in."""
    own = (name for input in variant.target.inputs if input.finish for name in input.finish.starts)
    return {CHANNEL_KINDS[name].socket for name in (*own, *bake.get(BAKED_FINISH, "").split())}


def has_finish(material: Material) -> bool:
    """Whether a swatch has one, in any colorway of the material or of what it was baked from."""
    live = live_of(material)
    layers = layer_nodes(live.node_tree)
    stacks = stacks_of(live, layers).values() if layers else ()
    return BAKED_FINISH in material or bool(changed_finish_channels(*stacks))


def _was_baked_flat(socket: NodeSocket, live_shader: Node) -> bool:
    before = live_shader.inputs.get(socket.name)
    return bool(before and before.is_linked and not socket.is_linked)


def limit_colors(material: Material) -> None:
    """File formats hold flat colors from 0 to 1. A brighter emission moves to its strength."""
    shader = shader_of(material)
    if shader is None or shader.type != "BSDF_PRINCIPLED":
        return
    strength = shader.inputs["Emission Strength"]
    for socket in (each for each in shader.inputs if each.type == "RGBA" and not each.is_linked):
        *color, alpha = socket.default_value
        if socket.name == "Emission Color" and (peak := max(color)) > 1 and not strength.is_linked:
            color = [value / peak for value in color]
            strength.default_value *= peak
        limited = tuple(min(max(value, 0), 1) for value in (*color, alpha))
        if limited != socket.default_value[:]:  # Blender's update takes longer with each material.
            socket.default_value = limited


def use_principled(temporary: Temporary, material: Material) -> None:
    """For the exporters that read only a Principled node at the output: FBX, OBJ and USD."""
    tree, shader = material.node_tree, shader_of(material)
    if tree is None or shader is None:
        return
    ends = [k.inputs["Surface"] for k in tree.nodes if k.type == "OUTPUT_MATERIAL"]
    if shader.type != "BSDF_PRINCIPLED":
        reading = Reading.of(material)
        color, texture = reading.stack.entry, reading.texture()
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        temporary.callback(tree.nodes.remove, shader)
        shader.inputs["Roughness"].default_value = 1
        if color.type == "RGBA":
            shader.inputs["Base Color"].default_value = color.default_value
        plug(feed(color), [shader.inputs["Base Color"]])
        if texture and reading.hides_by_own_alpha:
            plug(texture.node.outputs["Alpha"], [shader.inputs["Alpha"]])
    for surface in (each for each in ends if shader.id_data == tree):
        temporary.callback(plug, feed(surface), [surface])
        plug(shader.outputs[0], [surface])
