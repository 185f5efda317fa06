"""Which finishes a layer has in any colorway or frame.

The material is wired for all of them at once, so that switching colorways recompiles no shader.
"""

from collections.abc import Collection, Iterable, Mapping

from bpy.types import ID

from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ...stack.method import Layer
from ...stack.swatches import Swatch, finish_keys
from . import own_values
from .channels import finish_inputs
from .colorways import Colorways
from .layer_nodes import LayerNode
from .reading import Reading

# By a swatch's id and a channel's name: whether the value is ever other than 0.
FinishUse = Mapping[tuple[int, str], bool]


def finishes_in(layers: Iterable[Layer]) -> dict[tuple[int, str], bool]:
    found: dict[tuple[int, str], bool] = {}
    for swatch in (k for layer in layers for k in layer.values.get("swaps", ()) if k.has_finish):
        for name, value in zip(FINISH_CHANNELS, swatch.finish, strict=True):
            if value is not None:
                found[swatch.id, name] = found.get((swatch.id, name), False) or value != 0
    return found


def finish_use(owner: ID, layer: LayerNode) -> FinishUse:
    with_sockets = [swatch for swatch in layer.swatches if layer.has_finish_sockets(swatch)]
    if not with_sockets:
        return {}
    colorways = Colorways.of(owner)
    own = colorways.own_variants(layer).values() if colorways else ()
    found, keyed = finishes_in([layer.read(), *own]), own_values.keyed_parts(layer)
    for swatch in with_sockets:
        for key, name in zip(finish_keys(swatch.id), FINISH_CHANNELS * 2, strict=True):
            if key in keyed or layer.socket(key).is_linked:
                found[swatch.id, name] = True
    return found


def _asked(uses: Iterable[FinishUse]) -> list[str]:
    """A shader without metal or coat already has what a value of 0 asks for."""
    names = {name for use in uses for (_, name), k in use.items() if k or name == "roughness"}
    return [name for name in FINISH_CHANNELS if name in names]


def check_every_shader(reading: Reading, uses: Collection[FinishUse]) -> None:
    check_finishes(reading, uses)
    for name in _asked(uses):
        if len(finish_inputs(reading.stack, name)) > len(reading.finishes[name].outlets):
            raise ColorwayError(
                f"Only one shader of '{reading.material.name}' gets the finish, since they differ "
                f"in {CHANNEL_KINDS[name].socket}; plug the same value into all of them"
            )


def check_finishes(reading: Reading, uses: Iterable[FinishUse]) -> None:
    """Whether the foremost shader can take them."""
    lacking = [name for name in _asked(uses) if name not in reading.finishes]
    if not lacking:
        return
    material, socket = reading.material.name, CHANNEL_KINDS[lacking[0]].socket
    color = reading.shader_color
    if color.shader.type != "BSDF_PRINCIPLED":
        cause = f"its shader is {color.shader.bl_label}; use a Principled BSDF"
    elif color.input.groups:
        cause = f"its {socket} is inside a node group; give the group an input for it"
    else:
        cause = f"its {socket} is made from the recolored color; plug in the texture instead"
    raise ColorwayError(f"'{material}' cannot take this finish: {cause}")


def holding(layer: Layer, use: FinishUse) -> Layer:
    """With an amount of 0 for each finish in use that it lacks, so that its graph has them all."""

    def held(swatch: Swatch) -> Swatch:
        rows = zip(FINISH_CHANNELS, swatch.finish, swatch.finish_amounts, strict=True)
        pairs = [
            (CHANNEL_KINDS[name].usual, 0.0)
            if k is None and (swatch.id, name) in use
            else (k, share)
            for name, k, share in rows
        ]
        return swatch.with_finish((k for k, _ in pairs), (share for _, share in pairs))

    return layer.changed({"swaps": tuple(map(held, layer.values["swaps"]))}) if use else layer
