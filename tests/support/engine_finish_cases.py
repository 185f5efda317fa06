"""Materials with finishes for the engines to draw, and what they must give, worked out by hand."""

from dataclasses import replace

import numpy as np
from colorway.addon.engines.finishes import MapChannel, finish_texture
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.typical_finishes import FinishSamples, typical_text
from engine_cases import with_parts

STRIPE = 12  # The source is red, white, blue and red again. That last stripe is a part.


def _own(shape, scratch):
    """Bare metal with a roughness of 0.4. `scratch` is added in the top row."""
    own = np.full((*shape, 3), (0.4, 1.0, 0.0))
    own[0, :, 0] += scratch
    return own


def _map(name, *channels):
    pixels = np.stack(np.broadcast_arrays(*channels, 1.0), axis=-1)
    return finish_texture(name, np.uint8(np.rint(pixels * 255)), True, True)


def _finishes(own):
    rough, metal = own[..., 0], own[..., 1]
    packed = _map("roughness", 0.2, rough, metal)
    return {
        "packed": (MapChannel(packed, 1), MapChannel(packed, 2), 0.0),
        "separate": (
            MapChannel(_map("roughness", *[rough] * 3), 0),
            MapChannel(_map("metallic", *[metal] * 3), 0),
            0.0,
        ),
        "smoothness": (MapChannel(_map("roughness", *[1 - rough] * 3), 0, -1.0, 1.0), 1.0, 0.0),
        "plain": (0.4, 1.0, 0.0),
    }


def finished_materials():
    """By name: a material, and each colorway's roughness, metallic and coat as bytes."""
    base = with_parts()
    shape, (layer,) = base.source.pixels.shape[:2], base.stacks["First"]
    red, blue, *parts = layer.values["swaps"]
    swaps = (replace(red, roughness=0.8, metallic=0.0), replace(blue, coat=1.0), *parts)
    maps = [layer.values[name].pixels().reshape(-1, 4) for name in ("shares", "paint_shares")]
    found = {}
    for name, finish in _finishes(_own(shape, -0.2)).items():
        own = _own(shape, 0.0 if name == "plain" else -0.2)
        mapped = [isinstance(each, MapChannel) for each in finish]
        typical = typical_text(swaps, FinishSamples(own.reshape(-1, 3), *maps), mapped)
        stacks = {
            "Unchanged": [layer.changed({"typical": typical})],
            "Finished": [layer.changed({"typical": typical, "swaps": swaps})],
            "Another branch": [METHODS["tint"].layer()],
        }
        changed = own.copy()
        changed[:, :STRIPE] += 0.4, -1.0, 0.0
        changed[:, 2 * STRIPE : 3 * STRIPE, 2] = 1.0
        material = replace(base, name=f"{name} finish", stacks=stacks, options={"finish": finish})
        found[name] = material, [np.rint(each * 255) for each in (own, changed, own)]
    return found
