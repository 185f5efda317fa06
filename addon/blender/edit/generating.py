"""Adding colorways: the next one, or many at once."""

from collections.abc import Sequence
from functools import partial

from ...color.color_names import color_name
from ...color.colors import Palette
from ...errors import ColorwayError
from ...methods import regions
from ...stack import variations
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatches import Swatch
from ...stack.variations import Change
from ..data.changes import edit
from ..material import own_values
from ..material.colorways import Colorways, check_count
from ..material.layer_nodes import layer_nodes
from ..material.stack import materials_of

ORIGINAL = "Original"


@edit()
def start_list(colorways: Colorways) -> None:
    """Keeps the present look as a colorway, after the texture's own if swatches have changed it."""
    layers = [own_values.read(node) for node in colorways.layers()]
    changed = [k.color for layer in layers for k in layer.values.get("swaps", ()) if k.is_changed]
    # Other layers have no values that are sure to give the texture's own colors.
    if not changed or any(layer.method is not regions.METHOD for layer in layers):
        colorways.add(ORIGINAL)
        return
    colorways.add(color_name(changed[0]))
    reset = colorways.add(ORIGINAL, lambda k: {"swaps": tuple(map(_unchanged, k.values["swaps"]))})
    colorways.move(reset, 0)


def _unchanged(swatch: Swatch) -> Swatch:
    """A part that protects its color goes on doing so."""
    return swatch.plain if swatch.is_changed else swatch


def _main_paint(colorways: Colorways) -> tuple[str, Palette]:
    # A list may still hold a material that a prepared one has replaced on the model.
    worn = set(materials_of(colorways.objects()))
    materials = [each for each in colorways.materials if each in worn] or colorways.materials
    layers = (layer for material in materials for layer in layer_nodes(material.node_tree))
    found = variations.main_paint(map(own_values.read, layers))
    if found is None:
        raise ColorwayError("There is no color to vary: all are locked, or the layers have none")
    return found


def _varied(change: Change, layer: Layer) -> Values:
    return variations.varied(layer, change)


@edit()
def _add_all(colorways: Colorways, changes: Sequence[Change]) -> None:
    """Each is named for what it makes of the main paint."""
    check_count(max(len(colorways.entries), 1) + len(changes))
    which, colors = _main_paint(colorways)
    if not colorways.entries:  # What the sockets hold must not be lost.
        colorways.add(ORIGINAL)
    for change in changes:
        name = color_name(variations.strongest(change(colors, which)))
        colorways.add(name, partial(_varied, change))


def from_palette(colorways: Colorways, palette: Palette) -> None:
    which, _ = _main_paint(colorways)
    _add_all(colorways, [variations.painted(color, which) for color in dict.fromkeys(palette)])


def around_the_wheel(colorways: Colorways, count: int) -> None:
    """Evenly spaced, counting the active colorway as one."""
    _add_all(colorways, [variations.hue_turn(k / (count + 1)) for k in range(1, count + 1)])


def by_chance(colorways: Colorways, count: int, seed: int, amount: float) -> None:
    _add_all(colorways, [variations.by_chance(seed, k, amount) for k in range(count)])
