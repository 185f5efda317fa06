"""Every method gives the same texels on every back end. A new method joins by being registered."""

from dataclasses import replace
from functools import cache

import bpy  # noqa: F401 (`gpu` exists only after it)
import gpu
import live_finishes
import numpy as np
import previews
import pytest
import scenes
from cases import SIDE, cases, disagreement, probe_pixels
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview import image_view, shaders
from colorway.addon.blender.preview.state import state
from colorway.addon.cache import Recent
from colorway.addon.color.pixels import MemoryPicture, convert
from colorway.addon.formula.ops import shared
from colorway.addon.stack.program import Options, compile_stack
from colorway.addon.stack.recolor import FinishSource, recolor

CASES = cases()
TOLERANCE = {"glsl": 1, "cycles": 1, "eevee": 2}
SLACK = {"glsl": 2e-5, "cycles": 2e-5, "eevee": 1e-3}  # EEVEE's film holds half floats.


def at_texel_centers(image, name):
    """A material whose UVs are snapped, since a camera's rays miss the centers a little."""
    material = scenes.new_material(image, name)
    nodes = material.node_tree.nodes
    place = nodes.new("ShaderNodeUVMap").outputs[0]
    for operation, amount in (("SNAP", 1 / SIDE), ("ADD", 0.5 / SIDE)):
        node = nodes.new("ShaderNodeVectorMath")
        node.operation, node.inputs[1].default_value = operation, (amount, amount, 0)
        plug(place, [node.inputs[0]])
        place = node.outputs[0]
    plug(place, [scenes.image_node(material).inputs["Vector"]])
    return material


@cache
def source(back_end):
    """Mesa decodes sRGB textures with a rough polynomial, so numpy starts from what EEVEE gets."""
    if back_end != "eevee":
        return probe_pixels()
    scenes.reset()
    image = scenes.user_image(probe_pixels())
    image.alpha_mode = "CHANNEL_PACKED"
    plain = [at_texel_centers(image, "Plain")]
    (decoded,) = scenes.rendered_texels(plain, (SIDE, SIDE), "eevee", kind=np.float32)
    decoded[..., 3] = probe_pixels()[..., 3] / 255
    assert scenes.gap(convert(decoded, np.uint8), probe_pixels()) <= 1
    return decoded


@cache
def rendered(engine):
    """For each case, its texels, and its layer with any maps that the material worked out."""
    scenes.reset()
    image = scenes.user_image(probe_pixels())
    if engine == "glsl":
        return {name: (previews.drawn_layers(image, [k]), k) for name, k in CASES.items()}
    materials = [at_texel_centers(image, name) for name in CASES]
    for material, layer in zip(materials, CASES.values(), strict=True):
        editing.add_layer([material], layer)
    results = scenes.rendered_texels(materials, (SIDE, SIDE), engine)
    for result, layer in zip(results, CASES.values(), strict=True):
        if not layer.changes_alpha:  # Then the material's alpha is left as it was: opaque.
            assert (result[..., 3] == 255).all()
            result[..., 3] = probe_pixels()[..., 3]
    layers = map(with_maps_of, materials, CASES.values())
    return dict(zip(CASES, zip(results, layers, strict=True), strict=True))


def with_maps_of(material, layer):
    (live,) = Stack(material).read()
    live = live.with_pictures(lambda picture: MemoryPicture(picture.name, picture.pixels()))
    return layer.changed({k: live.values[k] for k, p in layer.method.params.items() if p.derived})


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("back_end", TOLERANCE)
def test_back_end_equals_numpy(addon, back_end, name):
    (got, layer), pixels = rendered(back_end)[name], source(back_end)
    assert disagreement(got, pixels, [layer], SLACK[back_end]) <= TOLERANCE[back_end]


@pytest.mark.parametrize("name", CASES)
def test_case_changes_the_probe(name):
    assert scenes.gap(recolor(probe_pixels(), [CASES[name]]), probe_pixels()) > 8


def drawn_finish(material):
    """What the Solid preview shades with, in place of the shading."""
    show = shared(lambda color, finish, lit, normal, eye: finish).traced(*[3] * 5)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shaders, "WITH_GLOSS", replace(show, name="shown"))
        patch.setattr(state, "shaders", Recent(1))
        patch.setattr(previews, "convert", lambda floats, kind: floats)
        patch.setattr(image_view, "TEXELS", {**image_view.TEXELS, "glossy": (1,)})
        drawn = previews.drawn_texels(material, (live_finishes.SIDE,) * 2)
        gpu.shader.unbind()  # Before it is freed.
    return drawn[..., :3]


@cache
def finished(engine):
    """For each way of giving a material its finish: what is rendered, and what numpy gives."""
    scenes.reset()
    cases, owns = zip(*map(live_finishes.made, live_finishes.SETUPS), strict=True)
    materials = [case.material for case in cases]
    live_finishes.add_finish(materials, (0.85, 0.25, 1.0), (0.1, 1.0), strength=0.9)
    expected = []
    for material, own in zip(materials, owns, strict=True):
        source = FinishSource(np.dstack([own, own[..., 0]]).astype(np.float32))
        program = compile_stack(Stack(material).read(), Options(finish=True))
        expected.append(source.run(program)[..., :3])
    if engine == "glsl":
        results = list(map(drawn_finish, materials))
    else:
        results = live_finishes.rendered_finishes(materials, engine)
    return dict(zip(live_finishes.SETUPS, zip(results, expected, owns, strict=True), strict=True))


@pytest.mark.parametrize("name", live_finishes.SETUPS)
@pytest.mark.parametrize("back_end", TOLERANCE)
def test_finish_equals_numpy(addon, back_end, name):
    got, expected, own = finished(back_end)[name]
    if (back_end, name) == ("glsl", "remapped"):  # The preview leaves that map out.
        got, expected, own = (each[..., 1:] for each in (got, expected, own))
    assert np.abs(got - expected).max() <= 1 / 255
    assert np.abs(got - own).max(axis=(0, 1)).min() > 0.4
