"""The largest regions layers that the panel makes, in Cycles, whose stack could overflow."""

import numpy as np
import scenes
from cases import SIDE, disagreement, probe_pixels
from colorway.addon import limits
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.color.colors import from_bytes
from colorway.addon.methods.regions import METHOD


def full_layer(seed):
    rng = np.random.default_rng(seed)
    old, new, shades = (from_bytes(rng.integers(0, 256, (limits.SWATCHES, 3))) for _ in range(3))
    swaps = tuple(zip(old, new, strict=True))
    return METHOD.layer({"swaps": swaps, "anchors": (), "shades": shades, "shade_of": old})


def unchanged(layer):
    return {"swaps": tuple((old, old) for old, _ in layer.values["swaps"])}


def test_two_full_layers_with_a_colorway_per_object_render_as_they_bake(addon):
    # Noise in the first layer's result would be magnified by a second one that is as wild.
    layers = [full_layer(0), full_layer(1).changed({"strength": 0.05})]
    scenes.reset()
    material = scenes.new_material(scenes.user_image(probe_pixels()))
    for layer in layers:
        editing.add_layer([material], layer)
    colorways = Colorways.shared_by([material])
    colorways.add("Wild")
    colorways.add("Plain", unchanged)
    colorways.data.per_object = "assigned"
    (result,) = scenes.rendered_texels([material], (SIDE, SIDE))
    result[..., 3] = probe_pixels()[..., 3]
    assert disagreement(result, probe_pixels(), layers, slack=2e-5) <= 1
