"""What makes a material see-through. An image's alpha is that only where it is wired so."""

from typing import NamedTuple

from bpy.types import NodeSocket, ShaderNodeMath

from .channels import original_input
from .dependence import ImageUse, dependence_of, feeding, image_at
from .shaders import ShaderColor, is_changing
from .tracing import End, constant, last_input, outside_groups, resolve


class Opacity(NamedTuple):
    input: End  # The shader's Alpha, or the factor that mixes it with a transparent one.
    inverted: bool = False  # 1 is clear.

    @property
    def socket(self) -> NodeSocket | None:
        """Its input in the material's own tree, where layers and bakes can plug in."""
        return None if self.inverted else outside_groups(self.input)

    @property
    def is_used(self) -> bool:
        return constant(self.input) != (0 if self.inverted else 1,) or is_changing(self.input)

    @property
    def uncut(self) -> End:
        """The input with the opacity before a cutoff."""
        return _before_cutoff(self.input)[0]

    @property
    def cutoff(self) -> float:
        """Alpha below this is a hole, and the rest is opaque. 0 where it is not cut."""
        return _before_cutoff(self.input)[1]

    @property
    def original(self) -> End:
        """Like `uncut`, but before the layers too."""
        socket, groups = end = last_input(self.uncut)
        return end if groups else End(original_input(socket))

    @property
    def map(self) -> tuple[ImageUse, bool] | None:
        """The image that has the opacity, and whether that is in its alpha."""
        ends = (end for end, places in feeding([self.original]) if not places)
        found = ((use, end.socket.name == "Alpha") for end in ends if (use := image_at(end)))
        return next(found, None)

    @property
    def is_plain(self) -> bool:
        """Whether it is just a number or that image's values, but for a cutoff."""
        end = self.original
        return not self.inverted and bool(constant(end) or image_at(resolve(end)))

    @property
    def is_layered(self) -> bool:
        return bool(dependence_of([self.input]).layers)


def opacity_of(color: ShaderColor) -> Opacity | None:
    """None where the shader has no way to be see-through."""
    alpha = color.beside("Alpha")
    if color.mixed_by and not (alpha and Opacity(alpha).is_used):
        return Opacity(*color.mixed_by)
    return Opacity(alpha) if alpha else None


def _before_cutoff(end: End) -> tuple[End, float]:
    """Knows the ways in which glTF's alpha mask is built."""
    output, groups = resolve(end)
    node = output.node
    if not output.is_output or not isinstance(node, ShaderNodeMath):
        return end, 0.0
    first, second = (End(socket, groups) for socket in node.inputs[:2])
    if node.operation == "ROUND":
        return first, 0.5
    if node.operation == "GREATER_THAN" and (limit := constant(second)):
        return first, max(limit[0], 1e-6)
    if node.operation == "LESS_THAN" and (limit := constant(first)):
        return second, max(limit[0], 1e-6)
    below, inside = resolve(second)
    is_flipped = node.operation == "SUBTRACT" and constant(first) == (1,)
    if (
        is_flipped
        and isinstance(below.node, ShaderNodeMath)
        and below.node.operation == "LESS_THAN"
    ):
        value, threshold = (End(socket, inside) for socket in below.node.inputs[:2])
        if limit := constant(threshold):
            return value, limit[0]
    return end, 0.0
