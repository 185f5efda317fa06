"""Colorways that vary the active one's colors by a plain rule, for scripts that count on it."""

from collections.abc import Sequence
from functools import partial

from ...color.color_names import color_name
from ...color.colors import Palette
from ...errors import ColorwayError
from ...stack import variations
from ...stack.variations import Change
from ..data.changes import edit
from ..material import own_values
from ..material.colorways import Colorways, check_count
from ..material.layer_nodes import layer_nodes
from .generating import ORIGINAL, worn_materials


def _main_paint(colorways: Colorways) -> tuple[str, Palette]:
    layers = (k for material in worn_materials(colorways) for k in layer_nodes(material.node_tree))
    found = variations.main_paint(map(own_values.read, layers))
    if found is None:
        raise ColorwayError("There is no color to vary: all are locked, or the layers have none")
    return found


@edit()
def _add_all(colorways: Colorways, changes: Sequence[Change]) -> None:
    """Each is named for what it makes of the main paint."""
    check_count(max(len(colorways.entries), 1) + len(changes))
    which, colors = _main_paint(colorways)
    if not colorways.entries:  # What the sockets hold must not be lost.
        colorways.add(ORIGINAL)
    for change in changes:
        name = color_name(variations.strongest(change(colors, which)))
        colorways.add(name, partial(variations.varied, change=change))


def from_palette(colorways: Colorways, palette: Palette) -> None:
    which, _ = _main_paint(colorways)
    _add_all(colorways, [variations.painted(color, which) for color in dict.fromkeys(palette)])


def around_the_wheel(colorways: Colorways, count: int) -> None:
    """Evenly spaced, counting the active colorway as one."""
    _add_all(colorways, [variations.hue_turn(k / (count + 1)) for k in range(1, count + 1)])


def by_chance(colorways: Colorways, count: int, seed: int, amount: float) -> None:
    _add_all(colorways, [variations.by_chance(seed, k, amount) for k in range(count)])
