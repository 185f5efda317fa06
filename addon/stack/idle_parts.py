"""Leaves out the parts that make no difference to a plain image."""

from .method import Layer
from .swatches import Swatches


def without_idle_parts(layer: Layer) -> Layer:
    """Less those that follow their paint and lie on no part that does not.

    Looking for a part is slow. And so a recipe that Find Colors made on one image suits any other,
    until a part has a color of its own.
    """
    swatches: Swatches = layer.values.get("swaps", ())
    if not any(swatch.is_part for swatch in swatches) or layer.values["shares"] is not None:
        return layer
    needed = (n for n, k in enumerate(swatches) if k.is_part and (k.new or k.old is None))
    first = next(needed, len(swatches))
    kept = (k for n, k in enumerate(swatches) if n >= first or not k.is_part)
    return layer.changed({"swaps": tuple(kept)})
