"""The one reading of a material.

Find Colors, the eyedropper, previews, bakes, Save Image and exports all go by this, or refuse by
it. None of them looks at the material's nodes for itself.
"""

from collections.abc import Sequence
from functools import cached_property

from bpy.types import Material, NodeSocket, Object

from ...color.colors import Color
from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS
from ...stack.method import Layer
from ...stack.needs import reads_alpha, uses_alpha
from ...stack.program import Options, prefix
from ...stack.socket_values import with_sockets
from ..data import images
from ..data.links import consumers, unchanging
from ..data.saved import material_data
from ..data.uv_faces import Mapping
from .channels import Channel, finish_channels, further_channels, options_for, original_input
from .dependence import dependence_of
from .layer_nodes import LayerNode
from .opacity import Opacity, opacity_of
from .placement import Placement
from .scene_values import value_on
from .shaders import ShaderColor, is_changing
from .shading import opacity_layer, shading_layers
from .sources import ColorSource, Flat, Nodes, Texture, VertexColors
from .stack import Stack
from .tracing import End, constant, is_adapter, is_layer

DARK = 0.02  # A base color below this shows less than a sheen on it does.
_GRAYISH = 0.7
_SHEEN_SHOWN = 0.25  # Of a sheen's tint, in the color that a rounded shape seems to have.


class Reading:
    """A snapshot: make a new one after the tree has changed. Each answer is found on demand."""

    def __init__(self, stack: Stack) -> None:
        self.stack, self.material = stack, stack.material

    @staticmethod
    def of(material: Material) -> "Reading":
        return Reading(Stack(material))

    # Where the color goes.

    @property
    def shader_color(self) -> ShaderColor:
        """The input of the foremost shader. It may lie inside a group."""
        return self.stack.main.color

    @property
    def layers(self) -> list[LayerNode]:
        return self.stack.layers

    @cached_property
    def possible_channels(self) -> list[Channel]:
        with unchanging():
            return further_channels(self.stack)

    @property
    def switches(self) -> list[str]:
        """The settings of the material that make a difference to it."""
        image = self.stack.image
        is_tagged = image and not (image.is_float or images.is_srgb(image))
        own = (channel.switch for channel in self.possible_channels if channel.switch)
        return [*dict.fromkeys(own), *(["as_srgb"] if is_tagged else [])]

    @cached_property
    def channels(self) -> dict[str, Channel]:
        """Each color that the layers change, by name. The main one is first."""
        data = material_data(self.material)
        main = Channel("color", "color", End(self.stack.entry), tuple(self.stack.outlets))
        further = (k for k in self.possible_channels if not k.switch or getattr(data, k.switch))
        return {channel.name: channel for channel in (main, *further)}

    @cached_property
    def shading(self) -> list[Layer] | None:
        """What happens between the stack and the shader, as layers. None if no layers can say."""
        with unchanging():
            layers = shading_layers(self.stack)
        # Linked sockets can move a bake onto a new UV map, where a map would not follow.
        return None if self.linked and any(k.pictures for k in layers or ()) else layers

    @cached_property
    def follows_view(self) -> str:
        """The name of a node, if one makes the shader's color depend on the camera or lights."""
        return dependence_of([self.shader_color.input]).on_view

    def finished(self) -> tuple["Reading", list[Layer]]:
        """A reading, and layers to run after its own, that give the color that the shader gets.

        Where lighting comes in after the stack, as in toon shaders, that is the stack's result.
        """
        if self.shading is not None or self.follows_view:
            return self, self.shading or []
        return FinishedReading(self.stack), []

    # Where it comes from.

    def source(self, channel: str = "color") -> ColorSource:
        entry = End(self.stack.entry) if channel == "color" else self.channels[channel].entry
        return self.stack.source_at(entry)

    def texture(self, channel: str = "color") -> Texture | None:
        """The image, if the color is one, or one times vertex colors."""
        source = self.source(channel)
        source = source.times if isinstance(source, VertexColors) else source
        return source if isinstance(source, Texture) else None

    @property
    def mapping(self) -> Mapping | None:
        """How that image and the layers' masks follow from a UV map. None if they do not."""
        texture = self.texture()
        return texture.mapping if texture else Placement().mapping

    # Its tints.

    @cached_property
    def plain_tints(self) -> dict[str, Color]:
        """The sheen and specular channels that are one still color, perhaps times a gray map."""
        roles = (each.color.role for each in self.stack.inputs)
        if "sheen" not in roles and not self._has_specular_tint():
            return {}  # Without the work of finding all channels.
        found = {}
        tints = (k for k in self.channels.values() if k.kind in ("sheen", "specular"))
        for name in (k.name for k in tints if not is_changing(k.entry)):
            source = self.source(name)
            if isinstance(source, Flat):
                found[name] = source.color
            elif isinstance(source, Texture) and source.node.image and images.is_gray(source.image):
                found[name] = (*source.factor, 1.0)
        return found

    def _has_specular_tint(self) -> bool:
        tints = (each for each in self.stack.inputs if each.color.role == "specular")
        return any(not each.is_flat or each.is_colorful for each in tints)

    @cached_property
    def velvet_color(self) -> Color | None:
        """How a flat black looks under a colorful sheen, which is how velvets are often made."""
        sheen = self.plain_tints.get("sheen")
        if not sheen or min(sheen[:3]) > _GRAYISH * max(sheen[:3]):
            return None
        if not isinstance(source := self.source(), Flat) or max(source.color[:3]) >= DARK:
            return None
        r, g, b, _ = (k + tint * _SHEEN_SHOWN for k, tint in zip(source.color, sheen, strict=True))
        return r, g, b, 1.0

    def options(self, channel: str) -> Options:
        """How the layers are compiled for a color channel."""
        return options_for(channel, channel != "color" and channel in self.plain_tints)

    # What the layers read.

    @cached_property
    def linked(self) -> dict[str, NodeSocket]:
        """The parameters that other nodes feed, by the name of their uniform."""
        return {
            prefix(position) + name: socket
            for position, layer in enumerate(self.layers)
            for name, socket in layer.parameter_sockets()
            if socket.is_linked and not layer.node.mute
        }

    def varying(self, objects: Sequence[Object]) -> dict[str, NodeSocket]:
        """Those of `linked` whose value changes over an object's surface."""
        linked = self.linked.items()
        return {name: k for name, k in linked if any(value_on(obj, k) is None for obj in objects)}

    def as_data(self, layers: Sequence[Layer], where: str) -> list[Layer]:
        """The layers of one colorway with the values that nodes give them, for use outside Blender.

        `where` names that place, for the refusal if plain values cannot say what the nodes do.
        """
        if earlier := dependence_of([End(self.stack.entry)]).layers:
            raise ColorwayError(
                f"{where} cannot hold the node between layers '{earlier[0].label}' and "
                f"'{self.layers[0].label}' of '{self.material.name}'; remove it, or bake instead"
            )
        pairs = zip(self.layers, layers, strict=True)
        return [self._with_linked_values(node, layer, where) for node, layer in pairs]

    def _with_linked_values(self, node: LayerNode, layer: Layer, where: str) -> Layer:
        fed = node.method.feeds(node.read().values)
        values: dict[str, object] = {}
        for name, socket in node.parameter_sockets() if layer.enabled else ():
            if not socket.is_linked or name in fed:
                continue
            value = value_on(None, socket) if constant(End(socket)) else None
            if value is None:
                raise ColorwayError(
                    f"{where} cannot hold the nodes that feed '{socket.name}' of layer "
                    f"'{node.label}' in '{self.material.name}'; unplug them, or bake instead"
                )
            values[name] = (*value, 1.0) if socket.type == "RGBA" else value[0]
        return with_sockets(layer, values)

    # The rest of the surface.

    @cached_property
    def opacity(self) -> Opacity | None:
        return opacity_of(self.shader_color)

    @property
    def alpha_input(self) -> NodeSocket | None:
        return self.opacity.socket if self.opacity else None

    @property
    def is_see_through(self) -> bool:
        return self.opacity is not None and self.opacity.is_used

    @property
    def hides_by_own_alpha(self) -> bool:
        """Whether the source image's alpha is the material's transparency."""
        texture, found = self.texture(), self.opacity and self.opacity.map
        return bool(texture and found and found[1] and found[0].image == texture.node.image)

    @cached_property
    def opacity_layers(self) -> list[Layer] | None:
        """What gives the alpha where the source's own does not. None if no layer can."""
        opacity, texture = self.opacity, self.texture()
        if not opacity or not opacity.is_used:
            return []
        if not opacity.is_plain:
            return None
        if stated := constant(opacity.original):
            return [opacity_layer(stated[0])]
        if self.hides_by_own_alpha or not opacity.map:
            return []
        lies_alike = opacity.map[0].placement == (texture.placement if texture else Placement())
        return [opacity_layer(opacity.map)] if lies_alike else None

    def other_alpha(self, layers: Sequence[Layer]) -> End | None:
        """The input with the alpha that these layers work on, unless that is the source's own."""
        if not self.opacity or not self.alpha_input or self.hides_by_own_alpha:
            return None
        end = End(original_input(self.alpha_input))
        is_stated = constant(end) != (1,) or is_changing(end)
        # The layers come last, since each has to be compiled to tell.
        is_other = is_stated or self.keeps_data_in_alpha(layers)
        return end if is_other and uses_alpha(layers) else None

    def keeps_data_in_alpha(self, layers: Sequence[Layer]) -> bool:
        """Whether the source's alpha is wired to, say, the roughness, and no layer reads it."""
        texture = self.texture()
        if texture is None or self.hides_by_own_alpha:
            return False
        is_wired = not all(map(_takes_as_alpha, consumers(texture.node.outputs["Alpha"])))
        return is_wired and not any(map(reads_alpha, layers))

    @property
    def is_two_sided(self) -> bool:
        return not self.material.use_backface_culling

    @cached_property
    def finishes(self) -> dict[str, Channel]:
        """Those of roughness, metallic and coat that layers can change, whether or not any does."""
        with unchanging():
            return {channel.name: channel for channel in finish_channels(self.stack)}

    def own_finish(self, name: str) -> End | None:
        """The input with the material's own value, before any layer. See `finish_source`."""
        if channel := self.finishes.get(name):
            return channel.entry
        return self.shader_color.beside(CHANNEL_KINDS[name].socket)

    @property
    def roughness(self) -> End | None:
        return self.shader_color.beside("Roughness")

    @property
    def metallic(self) -> End | None:
        return self.shader_color.beside("Metallic")


def _takes_as_alpha(socket: NodeSocket) -> bool:
    """Whether it is an input that we have plugged an image's alpha into, as an opacity."""
    node = socket.node
    return is_adapter(node) or (is_layer(node) and socket == LayerNode(node).input("alpha"))


class FinishedReading(Reading):
    """Takes the colors where the shaders get them. The layers are just nodes before that."""

    @property
    def layers(self) -> list[LayerNode]:
        return []

    @cached_property
    def channels(self) -> dict[str, Channel]:
        main, *further = Reading(self.stack).channels.values()
        ends = [self.shader_color.input, *(End(channel.outlets[0]) for channel in further)]
        return {
            k.name: k._replace(entry=end) for k, end in zip((main, *further), ends, strict=True)
        }

    def source(self, channel: str = "color") -> ColorSource:
        return Nodes()
