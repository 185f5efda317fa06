"""What a stack starts from, as pixels. Texels are read directly wherever that is enough."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...color.pixels import Pixels, convert, opaque_value
from ...stack.method import Layer
from ...stack.program import Program, compile_stack, prefix
from ...stack.recolor import Source
from ..data import images
from ..live import wiring
from ..live.layer_groups import NO_IMAGE_SIZE
from ..material.dependence import Placement, placement_of
from ..material.scene_values import value_on
from ..material.sources import Flat, Texture, trace
from ..material.stack import Stack
from .rendering import Rendering
from .uv_layout import UvLayouts


@dataclass(frozen=True, eq=False)
class Input:
    """The start of one channel: "color", "emission" or "sheen"."""

    channel: str
    name: str  # The stem for what is made from it.
    # By UDIM number; an ordinary image has only the first. With `rendering`, only stand-ins.
    tiles: dict[int, Source]
    is_flat: bool = False
    like: Any = None  # The live Image Texture node whose way of sampling the result takes over.
    place: Placement | None = None  # How the result lies, unless that is as `like` does.
    alpha_of: tuple[str, str] | None = None  # The node and output that its alpha stands in for.
    format: str | None = None  # What to write by default, if not the pixels' own precision.
    rendering: Rendering | None = None

    def source(self, tile: int, size: int | None, program: Program) -> Source:
        if self.rendering is None:
            return self.tiles[tile]
        source, fixed = self.rendering.source(tile, size, program), self.tiles[tile].fixed
        return replace(source, fixed=fixed) if fixed else source

    def with_fixed(self, fixed: dict[str, tuple[float, ...]]) -> "Input":
        if not fixed:
            return self
        tiles = {n: replace(s, fixed={**s.fixed, **fixed}) for n, s in self.tiles.items()}
        return replace(self, tiles=tiles)


@dataclass
class InputReader:
    """Reads each image once, however many materials use it."""

    _sources: dict[Any, dict[int, Source]] = field(default_factory=dict)
    layouts: UvLayouts = field(default_factory=UvLayouts)

    def read(
        self, stack: Stack, channel: str, objects: Sequence[Any], layers: Sequence[Layer]
    ) -> Input | None:
        """None where the result depends on more than texels. `layers`: those of all colorways."""
        source = trace(wiring.entry_of(stack, channel))
        if varying_sockets(stack, objects) or _masks_lie_elsewhere(stack, source, objects, layers):
            return None
        alpha = wiring.foreign_alpha(stack, layers) if channel == "color" else None
        if alpha and alpha.is_linked:
            return None
        opacity = alpha.default_value if alpha else None
        if isinstance(source, Flat):
            return flat_input(
                stack, channel, (*source.color[:3], 1.0 if opacity is None else opacity), layers
            )
        if not isinstance(source, Texture):
            return None
        image = source.node.image
        key = image, source.factor, opacity
        if key not in self._sources:
            self._sources[key] = {
                tile: Source(_with_alpha(images.read_pixels(image, tile), opacity), source.factor)
                for tile in images.tiles(image)
            }
        alpha_of = (source.node.name, "Alpha") if opacity is None else None
        tiles = self._sources[key]
        return Input(channel, images.stem(image), tiles, like=source.node, alpha_of=alpha_of)


def linked_sockets(stack: Stack) -> dict[str, Any]:
    """The parameters that other nodes feed, by the name of their uniform."""
    return {
        prefix(position) + name: socket
        for position, layer in enumerate(stack.layers)
        for name, socket in layer.parameter_sockets()
        if socket.is_linked and not layer.node.mute
    }


def varying_sockets(stack: Stack, objects: Sequence[Any]) -> dict[str, Any]:
    """Those of `linked_sockets` whose value changes over an object's surface."""
    return {
        name: socket
        for name, socket in linked_sockets(stack).items()
        if any(value_on(obj, socket) is None for obj in objects)
    }


def reads_place(layer: Layer) -> bool:
    """Whether texels of one color can come out different, by a mask, dithering or grain."""
    probe = Source(np.ones((1, 1, 4), np.float32))
    return probe.depends_on_place(compile_stack([layer]))


def place_sockets(stack: Stack, layers: Sequence[Layer]) -> dict[int, Any]:
    """The Vector input of each layer that `reads_place` in some colorway, by its position."""
    count = len(stack.layers)
    placed = {k % count for k, layer in enumerate(layers) if layer.enabled and reads_place(layer)}
    return {position: stack.layers[position].input("uv") for position in sorted(placed)}


def _masks_lie_elsewhere(
    stack: Stack, source: Any, objects: Sequence[Any], layers: Sequence[Layer]
) -> bool:
    own = placement_of(source.node.inputs["Vector"]) if isinstance(source, Texture) else Placement()
    places = map(placement_of, place_sockets(stack, layers).values())
    return any(not (each and own) or each.on(objects) != own.on(objects) for each in places)


def _with_alpha(pixels: Pixels, opacity: float | None) -> Pixels:
    if opacity is not None:
        pixels[..., 3] = opacity * opaque_value(pixels) + (pixels.dtype.kind != "f") / 2
    return pixels


def flat_input(
    stack: Stack, channel: str, color: tuple[float, ...], layers: Sequence[Layer]
) -> Input:
    name = stack.material.name if channel == "color" else f"{stack.material.name}_{channel}"
    texel = np.array([[color]], np.float32)
    placed = [layer for layer in layers if reads_place(layer)]
    if not placed:
        return Input(channel, name, {images.FIRST_TILE: Source(texel)}, is_flat=True)
    # A mask or a dither turns even a flat color into a texture.
    sizes = [p.pixels().shape[1::-1] for layer in placed for p in layer.pictures.values()]
    width, height = max(sizes, default=NO_IMAGE_SIZE)
    white = np.tile(
        convert(np.array([[(1, 1, 1, color[3])]], np.float32), np.uint8), (height, width, 1)
    )
    return Input(channel, name, {images.FIRST_TILE: Source(white, (color[0], color[1], color[2]))})
