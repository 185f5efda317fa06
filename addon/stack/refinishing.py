"""The formula that gives a texel a new finish.

Roughness, metallic and coat are the x, y and z of one vector, and none has a say in another.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..formula.graph import Operand, Value
from ..formula.ops import TINY, clamp, maximum, mix, shared, spread, vector

_LEAST_ROOM = 1e-4


class FinishChange(NamedTuple):
    """What one of a texel's swatches asks for."""

    weight: Value  # Its share of the texel, in each channel that it sets.
    new: Value  # From 0 to 1.
    typical: Value  # Of the material's own values, where the swatch is.
    leeway: Value  # How far metallic may be from `typical`, and still be no scratch.


def refinished(
    finish: Value, changes: Sequence[FinishChange], mapped: tuple[bool, ...] = ()
) -> Value:
    """The weights add up to 1 at most. Channels that are not `mapped` have no detail to keep."""
    weight = sum((change.weight for change in changes[1:]), changes[0].weight)

    def total(values: Sequence[Value]) -> Value:
        first, *others = (k.weight * value for k, value in zip(changes, values, strict=True))
        return sum(others, first)

    def mean(values: Sequence[Value]) -> Value:
        return total(values) / maximum(weight, TINY) if values[1:] else values[0]

    if not any(mapped):
        return finish * (1 - weight) + total([change.new for change in changes])
    new = mean([change.new for change in changes])
    typical = mean([change.typical for change in changes])
    leeway = mean([change.leeway for change in changes]).y if mapped[1] else 0.0
    if not all(mapped):
        typical = mix(finish, typical, vector(*map(float, mapped)))
    return refinish_share(finish, spread(typical), vector(0.0, leeway, 0.0), spread(new), weight)


@shared
def refinish_share(finish: Value, typical: Value, leeway: Value, new: Value, share: Value) -> Value:
    """Moves the typical finish of a texel's share to a new one, and keeps the detail."""
    # On a soft edge the share is taken to be typical, as far as the rest can then lie in 0..1.
    # So no seam of metal is left between a part that was metal and one that never was.
    scale = 1 / maximum(share, TINY)
    most = clamp(finish) * scale
    own = clamp(typical, most + (1 - scale), most)
    above = _eased(maximum(own - typical - leeway, 0.0), 1 - typical, 1 - new)
    below = _eased(maximum(typical - leeway - own, 0.0), typical, new)
    return finish + (clamp(new + above - below) - own) * share


def _eased(step: Value, room: Operand, new_room: Operand) -> Value:
    """A step toward 0 or 1. Where there is less room than before, it is squeezed, not clipped."""
    squeeze = 1 / maximum(new_room, _LEAST_ROOM) - 1 / maximum(room, _LEAST_ROOM)
    return step / (1 + step * maximum(squeeze, 0.0))
