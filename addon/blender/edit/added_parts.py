"""Parts that someone has added to a recipe by hand, beside those that Find Colors listed."""

from collections.abc import Sequence

from ...stack.swatches import Swatch, Swatches
from ..live.part_model import PartModel

_AS_LARGE = 0.7  # A part that is smaller than this share of another is a detail on it.


def without_replaced(model: PartModel, lists: Sequence[Swatches]) -> Swatches:
    """The first colorway's swatches, less the found parts that an added one was clicked over.

    Two parts on one thing divide it, so one that never has a look of its own would keep half of
    the new color off. Found parts name their paint, and added ones do not.
    """
    acting = {k.id for each in lists for k in each if k.new or k.has_finish}
    own = [swatch for swatch in lists[0] if swatch.is_part]
    added = [model.labels([k]) > 0 for k in own if k.paint is None and k.id in acting]

    def is_replaced(found: Swatch) -> bool:
        assert found.clicks
        size = model.labels([found]).sum()
        clicked = model.samples_at(found.clicks.at)
        return any(each[clicked].all() and size >= _AS_LARGE * each.sum() for each in added)

    idle = (k for k in own if added and k.paint is not None and k.id not in acting)
    replaced = {swatch.id for swatch in idle if is_replaced(swatch)}
    return tuple(swatch for swatch in lists[0] if swatch.id not in replaced)
