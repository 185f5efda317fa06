"""Giving a swatch a finish, in the active colorway."""

from collections.abc import Callable

from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ...stack.finishes import ReadyFinish, as_followed, with_finish
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatches import Swatch, finish_keys
from ...stack.typical_finishes import typical_of
from ..data.changes import edit
from ..live import material_values
from ..live.shared_layers import with_siblings
from ..material import own_values
from ..material.finish_maps import finish_source
from ..material.finish_use import check_finishes, finishes_in
from ..material.layer_nodes import LayerNode
from ..material.reading import Reading
from ..material.stack import Stack
from . import editing


def give_finish(stack: Stack, layer: LayerNode, id: int, ready: ReadyFinish) -> None:
    _change(stack, layer, id, lambda swatch: with_finish(swatch, ready))


def set_channel(stack: Stack, layer: LayerNode, id: int, name: str, value: float | None) -> None:
    """Roughness, metallic or coat. None gives it back to the material."""

    def change(swatch: Swatch) -> Swatch:
        values, amounts = list(swatch.finish), list(swatch.finish_amounts)
        values[FINISH_CHANNELS.index(name)], amounts[FINISH_CHANNELS.index(name)] = value, 1.0
        return swatch.with_finish(values, amounts)

    _change(stack, layer, id, change)


def present_value(stack: Stack, layer: LayerNode, swatch: Swatch, name: str) -> float:
    """What a swatch typically shows now, and so where its slider starts."""
    number, reading = FINISH_CHANNELS.index(name), Reading(stack)
    shown = as_followed(swatch, layer.read().values["swaps"]).shown_finish[number]
    if shown is not None:
        return shown
    own = finish_source(end) if (end := reading.own_finish(name)) else None
    if isinstance(own, float):
        return own
    typical = typical_of(swatch, material_values.typical(stack, layer))[number]
    return CHANNEL_KINDS[name].usual if typical is None else round(typical, 2)


@edit()
def keyframe_finish(stack: Stack, layer: LayerNode, swatch: Swatch) -> None:
    """Its values and their amounts, so that As It Is can fade into a finish."""
    editing.editable_stack(stack.material)
    for material, each in with_siblings(stack.material, layer):
        with edit(material.node_tree):
            each.add_finish_sockets([swatch])
            for key in finish_keys(swatch.id):
                each.socket(key).keyframe_insert("default_value")


@edit()
def _change(stack: Stack, layer: LayerNode, id: int, change: Callable[[Swatch], Swatch]) -> None:
    def changed(now: Layer) -> Values:
        return {"swaps": tuple(change(k) if k.id == id else k for k in now.values["swaps"])}

    own = own_values.read(layer)
    values = changed(own)
    _check(stack, layer, own.changed({"swaps": [k for k in values["swaps"] if k.id == id]}))
    editing.set_values(stack.material, layer, values)
    # As with a slider, a value that has keyframes shows until the frame changes.
    for _, each in with_siblings(stack.material, layer):
        if not own_values.keyed_parts(each).isdisjoint(finish_keys(id)):
            each.write(changed(each.read()))


def _check(stack: Stack, layer: LayerNode, wanted: Layer) -> None:
    """Refuses only if none of the materials can take the finish. The others say so themselves."""
    errors, uses = [], with_siblings(stack.material, layer)
    for material, _ in uses:
        try:
            check_finishes(Reading.of(material), [finishes_in([wanted])])
        except ColorwayError as error:
            errors.append(error)
    if len(errors) == len(uses):
        raise errors[0]
