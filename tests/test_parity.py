"""Every method gives the same texels on every back end. A new method joins by being registered."""

from functools import cache

import previews
import pytest
import scenes
from cases import SIDE, cases, disagreement, probe_pixels
from colorway.addon.blender import editing
from colorway.addon.methods.recolor import recolor

CASES = cases()
TOLERANCE = {"glsl": 1, "cycles": 1, "eevee": 2}
# EEVEE gets its texels through the GPU's own sRGB decoding, which is good to about 3 digits.
SLACK = {"glsl": 2e-5, "cycles": 2e-5, "eevee": 2e-3}


@cache
def rendered(engine):
    scenes.reset()
    image = scenes.user_image(probe_pixels())
    if engine == "glsl":
        return {name: previews.drawn_layers(image, [layer]) for name, layer in CASES.items()}
    materials = [scenes.new_material(image, name) for name in CASES]
    for material, layer in zip(materials, CASES.values(), strict=True):
        editing.add_layer([material], layer)
    results = scenes.rendered_texels(materials, (SIDE, SIDE), engine)
    for result, layer in zip(results, CASES.values(), strict=True):
        if not layer.changes_alpha:  # Then the material's alpha is left as it was: opaque.
            assert (result[..., 3] == 255).all()
            result[..., 3] = probe_pixels()[..., 3]
    return dict(zip(CASES, results, strict=True))


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("back_end", TOLERANCE)
def test_back_end_equals_numpy(addon, back_end, name):
    got = rendered(back_end)[name]
    assert disagreement(got, probe_pixels(), [CASES[name]], SLACK[back_end]) <= TOLERANCE[back_end]


@pytest.mark.parametrize("name", CASES)
def test_case_changes_the_probe(name):
    assert scenes.gap(recolor(probe_pixels(), [CASES[name]]), probe_pixels()) > 8
