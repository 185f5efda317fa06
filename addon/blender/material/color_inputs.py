"""Chooses the inputs that a stack feeds: all that render the material's color, and no other.

Layers live in the material's own tree. So a shader's color is followed out of its groups, and
back past nodes that depend on the view, to inputs of that tree.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bpy.types import Material, Node, NodeSocket

from ...errors import ColorwayError
from ..data import images
from ..data.animation import is_animated
from ..data.links import group_of, origin
from .dependence import Dependence, dependence_of, feeding, image_at
from .shaders import ShaderColor, colors_behind, is_zero, shader_colors
from .sources import is_multiply
from .tracing import End, constant, is_layer, passed_on

# What the names of a group's inputs, and of images, say about them.
_DATA = re.compile(r"(?i)(?<![a-z])ao(?![a-z])|occlu|cavity|light ?map|rough|normal|mask")
_MAIN = re.compile(r"(?i)albedo|base|diffuse|(?<![a-z])lit(?![a-z])|main|^colou?r$|^tex")
_SHADE = re.compile(r"(?i)shade(?!r)|shadow|dark")
_REFLECTIONS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_GLASS", "BSDF_REFRACTION")
GRAY = 0.02  # The most by which a gray's red, green and blue differ.


@dataclass(frozen=True)
class ColorInput:
    """An input in the material's own tree, whose value ends up in a shader's color."""

    socket: NodeSocket
    color: ShaderColor
    products: frozenset[Node] = frozenset()  # The nodes on its way that multiply it by others.

    @cached_property
    def dependence(self) -> Dependence:
        return dependence_of([End(self.socket)])

    @cached_property
    def is_layered(self) -> bool:
        if not (output := origin(self.socket)):
            return False
        if is_layer(output.node) and not output.node.mute and output == output.node.outputs[0]:
            return True  # As nearly always, and without following all that feeds the layer.
        made = (end.socket for end, _ in feeding([End(self.socket)]) if not end.groups)
        return any(is_layer(each.node) and each == each.node.outputs[0] for each in made)

    @property
    def is_direct(self) -> bool:
        return self.socket == self.color.input.socket

    @property
    def is_flat(self) -> bool:
        return constant(End(self.socket)) is not None

    def is_named(self, words: re.Pattern[str]) -> bool:
        return self.socket.node.type == "GROUP" and bool(words.search(self.socket.name))

    @property
    def is_data(self) -> bool:
        """Such as ambient occlusion, which only shades the color."""
        if self.is_direct or self.is_named(_DATA):
            return not self.is_direct
        used = [use.image for use in self.dependence.images]
        maps = [k.colorspace_settings.is_data or _DATA.search(k.name) for k in used]
        return bool(maps) and all(maps) and not self.is_named(_MAIN)

    @property
    def is_colorful(self) -> bool:
        if stated := constant(End(self.socket)):
            return max(stated[:3]) - min(stated[:3]) > GRAY
        used = self.dependence.images
        return not used or not all(images.is_gray(use.image) for use in used)

    @property
    def rank(self) -> tuple[bool, ...]:
        """The highest is the one that the artist means by the material's color."""
        color = self.color
        return (
            not self.is_data,
            color.share > 0,
            not is_zero(End(self.socket)),
            color.role != "emission",
            not self.is_flat,
            self.is_named(_MAIN) or self.socket.name == "Base Color",
            not self.is_named(_SHADE),
            color.shader.type not in _REFLECTIONS,
        )


def value_key(socket: NodeSocket) -> Hashable:
    """Equal for inputs that always get the same."""
    return origin(socket) or (socket if is_animated(socket) else constant(End(socket)))


def color_inputs(material: Material) -> list[ColorInput]:
    return [each for color in shader_colors(material) for each in _inputs_of(color)]


def _inputs_of(color: ShaderColor) -> list[ColorInput]:
    socket, groups = color.input
    own = [] if groups else [ColorInput(socket, color)]
    if own and (not socket.is_linked or _is_layer_output(socket) or not own[0].dependence.on_view):
        return own
    found = list(_further_back(color.input, color, frozenset(), set()))
    # A toon ramp that holds the colors itself is recolored after the lighting.
    return own if own and all(each.is_flat for each in found) else found


def _is_layer_output(socket: NodeSocket) -> bool:
    return bool((output := origin(socket)) and is_layer(output.node))


def _further_back(
    end: End, color: ShaderColor, products: frozenset[Node], seen: set[End]
) -> Iterator[ColorInput]:
    socket, groups = end
    if end in seen:
        return
    seen.add(end)
    here = ColorInput(socket, color, products)
    is_usable = not groups and socket.type == "RGBA"
    if is_usable and (_is_layer_output(socket) or not here.dependence.on_view):
        yield here
        return
    if (output := origin(socket)) is None:
        return
    node = output.node
    if onward := passed_on(End(output, groups)):
        inputs = [onward]
    elif node.type == "SHADERTORGB":
        inputs = [each.input for each in colors_behind(End(node.inputs[0], groups))]
    else:
        kinds = ("RGBA", "VECTOR") if node.type == "VECT_MATH" else ("RGBA",)
        inputs = [End(k, groups) for k in node.inputs if k.enabled and k.type in kinds]
        products |= {node} if is_multiply(node) else set()
    for each in inputs:
        yield from _further_back(each, color, products, seen)


def main_input(material: Material, inputs: Sequence[ColorInput]) -> ColorInput:
    usable = [each for each in inputs if each.color.role in ("color", "unlit", "emission")]
    if layered := [each for each in usable if each.is_layered]:
        return max(layered, key=lambda each: each.rank) if layered[1:] else layered[0]
    if not usable:
        raise _no_color(material)
    best = max(each.rank for each in usable)
    tied = [each for each in usable if each.rank == best]
    main = max(tied, key=lambda k: (k.is_colorful, k.color.share)) if tied[1:] else tied[0]
    if main.is_data or (main.is_flat and _has_picture_inside(main.color)):
        raise _no_color(material)
    return main


def _has_picture_inside(color: ShaderColor) -> bool:
    """Then a flat input of the group only tints the color."""
    ends = feeding([color.input]) if color.input.groups else ()
    used = (use for end, places in ends if end.groups and not places and (use := image_at(end)))
    return any(not k.image.colorspace_settings.is_data and k.placement for k in used)


def _no_color(material: Material) -> ColorwayError:
    groups = [each.input.groups[0] for each in shader_colors(material) if each.input.groups]
    if group := groups and group_of(groups[0]):
        return ColorwayError(
            f"The color of '{material.name}' is inside node group '{group.name}'; "
            "give the group a color input, or ungroup it"
        )
    return ColorwayError(f"The shader of '{material.name}' has no color to recolor")


def same_inputs(main: ColorInput, inputs: Sequence[ColorInput]) -> list[NodeSocket]:
    """Those that get the very same color, and so the stack's one result."""
    key = value_key(main.socket)
    alike = (k for k in inputs if k.color.role == main.color.role and not k.is_data)
    # Equal flat colors may be chance, as with a white gloss or a group's white factors.
    same = (k for k in alike if k.socket.is_linked or (k.is_direct and _adds_color(k, main)))
    return list(
        dict.fromkeys([main.socket, *(k.socket for k in same if value_key(k.socket) == key)])
    )


def _adds_color(each: ColorInput, main: ColorInput) -> bool:
    return each.is_colorful or each.color.shader.type == main.color.shader.type


def second_colors(main: ColorInput, inputs: Sequence[ColorInput]) -> list[NodeSocket]:
    """Inputs with another color of the surface, such as a toon shade. They pass the layers too."""
    taken, products = same_inputs(main, inputs), set(main.products)
    found = []
    for each in sorted(inputs, key=lambda each: each.rank, reverse=True):
        # What is multiplied by a recolored input would be recolored twice.
        if each.socket in taken or products & each.products:
            continue
        if each.color.role == main.color.role and _is_second_color(each, main):
            found.append(each.socket)
            products |= each.products
    return found


def _is_second_color(each: ColorInput, main: ColorInput) -> bool:
    if each.is_data or not each.color.share:
        return False
    if each.is_flat:
        is_own = each.is_named(_SHADE) or (each.is_direct and main.is_flat)
        return is_own and each.is_colorful and each.color.shader.type not in _REFLECTIONS
    pictures = {use.image for use in main.dependence.images}
    if pictures & {use.image for use in each.dependence.images}:
        return True
    is_own = each.is_named(_SHADE) or each.is_named(_MAIN) or each.is_direct
    return is_own and each.color.shader.type not in _REFLECTIONS and each.is_colorful
