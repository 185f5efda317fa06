"""A surface as the user asked to see it: a colorway, a guide or a highlight, to some viewer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from gpu.types import GPUTexture
from numpy.typing import NDArray

from ...color.colors import Color, from_hex
from ...color.spaces import LUMINANCE
from ...color.vision import VISIONS
from ...stack.method import Layer, Method
from ...stack.params import Choice
from ...stack.program import Options, Program, compile_stack
from ...stack.swatches import Swatch, Swatches
from .shaders import StackShader
from .surfaces import ByFace, Start, Surface

SIGNAL = from_hex("#ff00c8")
_DIMMED = 0.3
_KEPT_VIEWS = 600  # For each surface: both sides of a split, in every colorway.


@dataclass(frozen=True)
class Showing:
    vision: str = ""  # A key of VISIONS.
    before: bool = False  # The other side of a split: no layers.
    # A guide or a highlight is of the layer with this group, and of those that share its edits.
    layer: tuple[int, str] = (0, "")
    guide: bool = False
    highlight: int = -1


class ShaderInputs(NamedTuple):
    """All that a view gives its shader. A scene may have hundreds to draw in each frame."""

    shader: StackShader
    block: NDArray[np.float32]
    textures: dict[str, Callable[[], GPUTexture]]


@dataclass(eq=False)
class View:
    # Not the surface, which holds this: a cycle would keep GPU objects until the GPU is gone.
    start: Start
    by_face: ByFace
    cutoff: float
    program: Program
    changes_alpha: bool = False
    has_share_map: bool = False
    # One for each UDIM tile. `painter` makes them when it first draws the view.
    bindings: list[ShaderInputs] = field(default_factory=list)

    def update(self, uniforms: dict[str, NDArray[np.float32]]) -> None:
        self.program.uniforms.update(uniforms)
        for binding in self.bindings:
            binding.shader.write(binding.block, uniforms)


def view_of(surface: Surface, colorway: str, showing: Showing) -> View:
    key = "" if showing.before else colorway, showing
    if key not in surface.views:
        if len(surface.views) > _KEPT_VIEWS:
            surface.views.clear()
        layers = [] if showing.before else surface.layers(colorway)
        surface.views[key] = _view(surface, layers, showing)
    return surface.views[key]


def _view(surface: Surface, layers: Sequence[Layer], showing: Showing) -> View:
    tree, share = showing.layer
    marks = enumerate(surface.marks[: len(layers)])
    place = next((k for k, mark in marks if mark[0] == tree or (share and mark[1] == share)), None)
    is_guide = place is not None and showing.guide and showing.highlight < 0
    finish = surface.start.finish
    if place is not None and (showing.guide or showing.highlight >= 0):
        finish = ()
        last = layers[place].changed({"enabled": True, "strength": 1.0})
        layers = [*layers[:place], last if is_guide else highlighted(last, showing.highlight)]
    if not is_guide:
        layers = [*layers, *surface.after]
    if showing.vision and not is_guide:
        layers = [*layers, vision_layer(showing.vision)]
    if not all(each.is_exact for each in finish):  # Then there is no detail to keep.
        layers = [k.changed({"typical": ""}) if "typical" in k.values else k for k in layers]
    options = Options(filtered=surface.start.image is not None, guide=is_guide, finish=bool(finish))
    changes_alpha = any(layer.enabled and layer.changes_alpha for layer in layers)
    program = compile_stack(layers, options)
    is_mapped = any(layer.enabled and layer.values.get("shares") for layer in layers)
    start = replace(surface.start, finish=finish)
    return View(start, surface.by_face, surface.cutoff, program, changes_alpha, is_mapped)


def highlighted(layer: Layer, swap: int) -> Layer:
    """A regions layer that turns all that one swatch changes a signal color, and the rest gray."""
    swatches: Swatches = layer.values["swaps"]
    marked = [swatch.id for swatch in swatches[swap : swap + 1]]

    def color(swatch: Swatch) -> Color:
        if swatch.id in marked or (swatch.paint in marked and swatch.new is None):
            return SIGNAL
        gray = float(np.dot(swatch.pick[:3], LUMINANCE)) * _DIMMED
        return gray, gray, gray, 1.0

    return layer.changed({"swaps": tuple(replace(k.plain, new=color(k)) for k in swatches)})


# Steps that only previews take are written as methods too, so every back end can run them.


_VISION = Method(
    "vision",
    "Color Vision",
    "",
    (Choice("kind", "", "deutan", tuple(VISIONS)),),
    lambda pixel, p: pixel.painted(VISIONS[p.kind](pixel.color)),
)


def vision_layer(kind: str) -> Layer:
    return _VISION.layer({"kind": kind})
