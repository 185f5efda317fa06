"""Inputs that cannot be read from one image's texels. Cycles bakes them once, for all colorways."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bpy.types import Image, Object, ShaderNodeTexImage

from ...errors import ColorwayError
from ...stack.needs import reads_place, uses_alpha
from ..data import images
from ..data.links import consumers, feed
from ..data.slots import slot_numbers
from ..material.colorways import stacks_of
from ..material.dependence import Dependence, ImageUse, dependence_of
from ..material.placement import Placement, placement_of
from ..material.reading import FinishedReading, Reading
from ..material.scene_values import output_value
from ..material.tracing import End, constant, is_layer, last_input
from .cycles import SocketRef, check_cycles
from .inputs import Input, Stacks, all_layers, flat_input, own_name, place_sockets
from .rendering import OnMesh, OnSquare, SocketRefs
from .tiles import Tiles
from .uv_layout import UvLayouts, faces_with, surface_of


def render_inputs(
    reading: Reading,
    channels: Sequence[str],
    objects: Sequence[Object],
    stacks: Stacks,
    layouts: UvLayouts,
    numbers: Mapping[str, End] | None = None,
) -> list[tuple[list[Object], dict[str, Input]]]:
    """For each group of objects that can share them.

    Images are baked only when they are asked for, and at the size that is asked for. What reaches
    the inputs in `numbers` is baked too, into the sources' `varying` or `fixed`.
    """
    check_cycles(reading.material)
    needs = [_ChannelBake(reading, channel, objects, stacks, numbers or {}) for channel in channels]
    groups: dict[Hashable, list[Object]] = {}
    for obj in objects:
        if all(need.shows_on(obj) for need in needs):
            groups.setdefault(tuple(need.key(obj) for need in needs), []).append(obj)
    return [
        (group, {need.channel: need.input(group, layouts) for need in needs})
        for group in groups.values()
    ]


@dataclass(frozen=True)
class _Alpha:
    """What a texture's alpha holds: an image's own, else what reaches an input, else a number."""

    image: ShaderNodeTexImage | None = None
    input: End | None = None
    value: float = 1.0
    is_opacity: bool = False


class _ChannelBake:
    """What Cycles has to bake for one channel."""

    def __init__(
        self,
        reading: Reading,
        channel: str,
        objects: Sequence[Object],
        stacks: Stacks,
        numbers: Mapping[str, End],
    ) -> None:
        self.reading, self.material = reading, reading.material
        self.channel, self.objects, self.layers = channel, objects, all_layers(stacks)
        self.entry = reading.channels[channel].entry
        self.varying = {name: End(socket) for name, socket in reading.varying(objects).items()}
        self.varying |= numbers
        self.places = place_sockets(reading, stacks)
        self.other_alpha = reading.other_alpha(self.layers) if channel == "color" else None
        self.inputs = [self.entry, *self.varying.values(), *filter(None, [self.other_alpha])]
        self.found = dependence_of(self.inputs, objects)
        self.on_square = self._fits_square(self.found)
        self.alpha = self._alpha() if channel == "color" else self._image_alpha()
        places = () if self.on_square else map(End, self.places.values())
        self.whole = dependence_of(
            [*self.inputs, *filter(None, [self.alpha.input]), *places], objects
        )
        self._check()

    def _check(self) -> None:
        if self.whole.on_view:
            raise ColorwayError(
                f"'{self.material.name}' cannot be baked: node '{self.whole.on_view}' "
                "follows the view or the lights; put the layers before it"
            )
        for use in self.whole.images:
            images.check_loaded(use.image)

    def _fits_square(self, found: Dependence) -> bool:
        """Whether the result depends only on texels, all of which lie on the model in one way."""
        placements = found.placements + [placement_of(each) for each in self.places.values()]
        if found.on_mesh or found.on_view or None in placements or self._has_masks(found):
            return False
        if not found.images:
            plain = placements == [Placement()] * len(placements)
            return not self.places or (not self.varying and plain)
        ways = {each.on(self.objects) for each in placements if each}
        samplings = {(use.node.extension, use.node.projection) for use in found.images}
        return len(ways) == len(samplings) == 1

    def _has_masks(self, found: Dependence) -> bool:
        """Whether a layer among the nodes has a mask, dithering or grain in some colorway.

        Share maps do not count, since they always lie as their source does.
        """
        own = [layer for layer in found.layers if layer.node.id_data == self.material.node_tree]
        layers = all_layers(stacks_of(self.material, own)) if own else []
        layers += [layer.read() for layer in found.layers]
        return any(reads_place(layer.without_derived()) for layer in layers)

    @cached_property
    def _main_image(self) -> ImageUse | None:
        """The one that the result takes its name, sampling and alpha from."""

        def rank(use: ImageUse) -> tuple[bool, bool, bool, int]:
            image = use.image
            is_color = use in colors and not image.colorspace_settings.is_data
            return image == self.reading.stack.image, is_color, use in colors, math.prod(image.size)

        colors = dependence_of([self.entry], self.objects).images
        return max(self.found.images, key=rank, default=None)

    def _image_alpha(self) -> _Alpha:
        return _Alpha(self._main_image.node if self._main_image and self.on_square else None)

    def _alpha(self) -> _Alpha:
        reading, opacity = self.reading, self.reading.opacity
        if self.other_alpha:
            if stated := constant(self.other_alpha):
                return _Alpha(value=stated[0], is_opacity=True)
            return _Alpha(input=self.other_alpha, is_opacity=True)
        if uses_alpha(self.layers):
            return self._layers_alpha()
        if opacity and isinstance(reading, FinishedReading):
            stacks = stacks_of(self.material, reading.stack.layers)
            if any(layer.enabled and layer.changes_alpha for layer in all_layers(stacks)):
                return _Alpha(input=opacity.uncut, is_opacity=True)
        own = self._image_alpha()
        if not opacity or opacity.inverted or constant(opacity.input):
            return own
        if opacity.map and opacity.map[0].node == own.image:
            return replace(own, is_opacity=opacity.map[1] and opacity.is_plain)
        found = dependence_of([*self.inputs, opacity.original], self.objects)
        fits = own.image and self._fits_square(found) if self.on_square else not found.on_view
        return _Alpha(input=opacity.original, is_opacity=True) if fits else own

    def _layers_alpha(self) -> _Alpha:
        """The source image's alpha, as the live layers get it."""
        texture = self.reading.texture()
        if texture is None or self.on_square:
            return _Alpha(texture.node if texture else None, is_opacity=True)
        users = consumers(texture.node.outputs["Alpha"])
        users.sort(key=lambda socket: not is_layer(socket.node))
        return _Alpha(input=End(users[0]) if users else None, is_opacity=True)

    def shows_on(self, obj: Object) -> bool:
        if self.on_square:
            return True
        if obj.type != "MESH":
            raise ColorwayError(
                f"The color of '{self.material.name}' depends on the surface, and "
                f"'{obj.name}' has no UVs to bake it on; convert it to a mesh"
            )
        return bool(faces_with(obj, self.material).any())

    def key(self, obj: Object) -> Hashable:
        """Equal for objects on which the input comes out the same."""
        values = repr([output_value(obj, output) for output in self.whole.object_values])
        if self.on_square:
            return values
        is_own = self.whole.on_object or obj.modifiers
        return values, obj if is_own else obj.data, tuple(slot_numbers(obj, self.material))

    @cached_property
    def _surfaces(self) -> dict[Object, float]:
        return {obj: surface_of(obj, self.material) for obj in self.objects}

    def input(self, group: Sequence[Object], layouts: UvLayouts) -> Input:
        material, main, alpha = self.material, self._main_image, self.alpha
        places = {} if self.on_square else self.places
        refs = SocketRefs(
            SocketRef.at(self.entry),
            SocketRef.at(alpha.input) if alpha.input else alpha.image or alpha.value,
            {name: SocketRef.at(end) for name, end in self.varying.items()},
            {k: SocketRef.at(End(socket)) for k, socket in places.items()},
        )
        made = Input(
            self.channel,
            own_name(self.reading, self.channel),
            Tiles.of({}),
            alpha_of=self._alpha_of(),
            is_opacity=alpha.is_opacity,
            format=_format([use.image for use in self.whole.images]),
        )
        if not self.on_square:
            share = max(self._surfaces[obj] for obj in group) / (max(self._surfaces.values()) or 1)
            on_mesh = OnMesh(material, group[0], refs, self.whole, share, layouts)
            place: Placement | None = Placement(on_mesh.uv_map)
            return replace(made, tiles=on_mesh.stand_ins(), place=place, rendering=on_mesh)
        square = OnSquare(material, group[0], refs, self.whole)
        made = replace(made, tiles=square.stand_ins(), rendering=square)
        if main:
            place = main.placement if main.groups else None
            return replace(made, name=images.stem(main.image), like=main.node, place=place)
        if self.whole.layers:  # It is flat, but not the same in every colorway.
            return replace(made, is_flat=True)
        color, fixed = square.constants()
        return flat_input(self.reading, self.channel, color, self.layers).with_fixed(fixed)

    def _alpha_of(self) -> tuple[str, str] | None:
        node, end = self.alpha.image, self.alpha.input and last_input(self.alpha.input)
        output = node.outputs["Alpha"] if node else end and feed(end.socket)
        if self.channel != "color" or not output or output.id_data != self.material.node_tree:
            return None
        return None if is_layer(output.node) else (output.node.name, output.identifier)


def _format(used: Sequence[Image]) -> str:
    deep = [image for image in used if image.is_float and not image.colorspace_settings.is_data]
    if not deep:
        return "png"
    return "png16" if all(map(images.is_srgb, deep)) else "exr"
