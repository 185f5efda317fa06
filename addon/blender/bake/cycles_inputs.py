"""Inputs that cannot be read from one image's texels. Cycles bakes them once, for all colorways."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...errors import ColorwayError
from ...stack.method import Layer
from ..data import images
from ..data.links import feed, origin, upstream
from ..data.slots import slot_numbers
from ..live import wiring
from ..material.dependence import Dependence, End, Placement, dependence_of, placement_of
from ..material.scene_values import output_value
from ..material.sources import Texture
from ..material.stack import Stack
from .cycles import SocketRef, check_cycles
from .inputs import Input, flat_input, place_sockets, varying_sockets
from .rendering import OnMesh, OnSquare, SocketRefs
from .uv_layout import UvLayouts, faces_with, surface_of

_CUTOFF = ("ROUND", "LESS_THAN", "GREATER_THAN", "SUBTRACT")  # As glTF's alpha mask is built.


def render_inputs(
    stack: Stack,
    channels: Sequence[str],
    objects: Sequence[Any],
    layers: Sequence[Layer],
    layouts: UvLayouts,
) -> list[tuple[list[Any], dict[str, Input]]]:
    """For each group of objects that can share them. `layers`: those of all colorways.

    Images are baked only when a `Bake` asks for them, and at its size.
    """
    check_cycles(stack.material)
    needs = [_Channel(stack, channel, objects, layers) for channel in channels]
    groups: dict[Any, list[Any]] = {}
    for obj in objects:
        if all(need.shows_on(obj) for need in needs):
            groups.setdefault(tuple(need.key(obj) for need in needs), []).append(obj)
    return [
        (group, {need.channel: need.input(group, layouts) for need in needs})
        for group in groups.values()
    ]


@dataclass(frozen=True)
class _Alpha:
    """What a texture's alpha holds: an image's own, else what reaches a socket, else a number."""

    image: Any = None  # The node.
    socket: Any = None
    value: float = 1.0


class _Channel:
    def __init__(
        self, stack: Stack, channel: str, objects: Sequence[Any], layers: Sequence[Layer]
    ) -> None:
        self.stack, self.channel, self.objects, self.layers = stack, channel, objects, layers
        self.entry = wiring.entry_of(stack, channel)
        self.varying = varying_sockets(stack, objects)
        self.places = place_sockets(stack, layers)
        self.uses_alpha = channel == "color" and wiring.uses_alpha(layers)
        self.foreign = wiring.foreign_alpha(stack, layers) if self.uses_alpha else None
        self.sockets = [self.entry, *self.varying.values(), *filter(None, [self.foreign])]
        self.found = dependence_of(self.sockets, objects)
        self.on_square = self._fits_square(self.found)
        self.alpha = self._alpha()
        more = [
            *filter(None, [self.alpha.socket]),
            *([] if self.on_square else self.places.values()),
        ]
        self.whole = dependence_of([*self.sockets, *more], objects)
        self._check()

    def _check(self) -> None:
        if self.whole.on_view:
            raise ColorwayError(
                f"'{self.stack.material.name}' cannot be baked: node '{self.whole.on_view}' "
                "follows the view or the lights; put the layers before it"
            )
        for end in self.whole.images:
            images.check_loaded(end.socket.node.image)

    def _fits_square(self, found: Dependence) -> bool:
        """Whether the result depends only on texels, all of which lie on the model in one way."""
        placements = found.placements + [placement_of(each) for each in self.places.values()]
        if found.on_mesh or found.on_view or None in placements:
            return False
        nodes = [end.socket.node for end in found.images]
        if not nodes:
            return not self.places or (
                not self.varying and placements == [Placement()] * len(placements)
            )
        ways = {each.on(self.objects) for each in placements if each}
        return len(ways) == 1 and len({(k.extension, k.projection) for k in nodes}) == 1

    def _main_image(self) -> End | None:
        """The one that the result takes its name, sampling and alpha from."""

        def rank(end: End) -> tuple[bool, bool, int]:
            image = end.socket.node.image
            is_color = end in colors and not image.colorspace_settings.is_data
            return is_color, end in colors, image.size[0] * image.size[1]

        colors = dependence_of([self.entry], self.objects).images
        return max(self.found.images, key=rank, default=None)

    def _alpha(self) -> _Alpha:
        if self.foreign:
            linked = self.foreign.is_linked
            return (
                _Alpha(socket=self.foreign) if linked else _Alpha(value=self.foreign.default_value)
            )
        main, source = self._main_image(), self.stack.source
        if self.uses_alpha:  # As the live layers get it.
            if not isinstance(source, Texture):
                return _Alpha()
            return _Alpha(source.node) if self.on_square else _Alpha(socket=self._own_alpha())
        own = _Alpha(main.socket.node if main and self.on_square else None)
        socket = self.stack.shader.inputs.get("Alpha") if self.channel == "color" else None
        if not socket or not socket.is_linked or own.image in upstream([socket]):
            return own
        socket = _before_cutoff(socket)
        found = dependence_of([*self.sockets, socket], self.objects)
        fits = own.image and self._fits_square(found) if self.on_square else not found.on_view
        return _Alpha(socket=socket) if fits else own

    def _own_alpha(self) -> Any:
        """An input that the source image's alpha is plugged into, whichever colorway is active."""
        socket = wiring.channel_entry(self.stack, "alpha") or self.stack.shader.inputs.get("Alpha")
        return _before_cutoff(socket) if socket and socket.is_linked else None

    def shows_on(self, obj: Any) -> bool:
        if self.on_square:
            return True
        if obj.type != "MESH":
            raise ColorwayError(
                f"The color of '{self.stack.material.name}' depends on the surface, and "
                f"'{obj.name}' has no UVs to bake it on; convert it to a mesh"
            )
        return bool(faces_with(obj, self.stack.material).any())

    def key(self, obj: Any) -> Any:
        """Equal for objects on which the input comes out the same."""
        values = repr([output_value(obj, output) for output in self.whole.object_values])
        if self.on_square:
            return values
        is_own = self.whole.on_object or obj.modifiers
        return values, obj if is_own else obj.data, tuple(slot_numbers(obj, self.stack.material))

    @cached_property
    def _surfaces(self) -> dict[Any, float]:
        return {obj: surface_of(obj, self.stack.material) for obj in self.objects}

    def input(self, group: Sequence[Any], layouts: UvLayouts) -> Input:
        material, main, alpha = self.stack.material, self._main_image(), self.alpha
        refs = SocketRefs(
            SocketRef.at(self.entry),
            SocketRef.at(alpha.socket) if alpha.socket else alpha.image or alpha.value,
            {name: SocketRef.at(socket) for name, socket in self.varying.items()},
            {}
            if self.on_square
            else {k: SocketRef.at(socket) for k, socket in self.places.items()},
        )
        used = [end.socket.node.image for end in self.whole.images]
        name = material.name if self.channel == "color" else f"{material.name}_{self.channel}"
        common: dict[str, Any] = {"channel": self.channel, "format": _format(used)}
        common["alpha_of"] = self._alpha_of()
        if not self.on_square:
            share = max(self._surfaces[obj] for obj in group) / (max(self._surfaces.values()) or 1)
            on_mesh = OnMesh(material, group[0], refs, self.whole, share, layouts)
            place = Placement(on_mesh.uv_map)
            return Input(
                name=name, tiles=on_mesh.stand_ins(), place=place, rendering=on_mesh, **common
            )
        square = OnSquare(material, group[0], refs, used)
        if main is None:
            color, fixed = square.constants()
            return flat_input(self.stack, self.channel, color, self.layers).with_fixed(fixed)
        node = main.socket.node
        return Input(
            name=images.stem(node.image),
            tiles=square.stand_ins(),
            like=node,
            place=placement_of(node.inputs["Vector"], main.groups) if main.groups else None,
            rendering=square,
            **common,
        )

    def _alpha_of(self) -> tuple[str, str] | None:
        node = self.alpha.image
        if self.channel != "color" or (node and node.id_data != self.stack.tree):
            return None
        output = node.outputs["Alpha"] if node else self.alpha.socket and feed(self.alpha.socket)
        return (output.node.name, output.identifier) if output else None


def _before_cutoff(socket: Any) -> Any:
    """A cutoff stays in the material: it makes a crisper edge, and exporters look for it."""
    while (output := origin(socket)) and output.node.type == "MATH":
        linked = [each for each in output.node.inputs if each.is_linked]
        if output.node.operation not in _CUTOFF or len(linked) != 1:
            break
        socket = linked[0]
    return socket


def _format(used: Sequence[Any]) -> str:
    deep = [image for image in used if image.is_float and not image.colorspace_settings.is_data]
    if not deep:
        return "png"
    return "png16" if all(map(images.is_srgb, deep)) else "exr"
