"""The largest regions layers that a material holds, in Cycles, whose stack could overflow."""

import numpy as np
import pytest
import scenes
from cases import SIDE, disagreement, probe_pixels
from colorway.addon import limits
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_bytes
from colorway.addon.methods.regions import METHOD
from colorway.addon.stack.swatches import Swatch
from made_art import BLUE, GREEN, RED, swapping


def full_layer(seed):
    rng = np.random.default_rng(seed)
    old = from_bytes(probe_pixels()[2 + 2 * seed :, :, :3].reshape(-1, 3)[: limits.SWATCHES])
    new = from_bytes(rng.integers(0, 256, (len(old), 3)))
    swaps = [Swatch(k, old[k], new=new[k], contrast=0.5 + k / 64) for k in range(len(old))]
    return METHOD.layer({"swaps": swaps})


def unchanged(layer):
    return {"swaps": tuple(swatch.plain for swatch in layer.values["swaps"])}


def through_a_node(material):
    """The texture's colors stay as they are, but no longer have a map."""
    node = material.node_tree.nodes.new("ShaderNodeGamma")
    plug(scenes.image_node(material).outputs["Color"], [node.inputs[0]])
    plug(node.outputs[0], [scenes.principled(material).inputs["Base Color"]])


@pytest.mark.parametrize("has_map", [True, False])
def test_two_full_layers_with_a_colorway_per_object_render_as_they_bake(addon, has_map):
    scenes.reset()
    pixels = probe_pixels()
    pixels[..., 3] = 255
    material = scenes.new_material(scenes.user_image(pixels))
    if not has_map:
        through_a_node(material)
    # Noise in the first layer's result would be magnified by a second one that is as wild.
    for layer in (full_layer(0), full_layer(1).changed({"strength": 0.05})):
        editing.add_layer([material], layer)
    colorways = Colorways.shared_by([material])
    colorways.add("Wild")
    colorways.add("Plain", unchanged)
    colorways.data.per_object = "assigned"
    (result,) = scenes.rendered_texels([material], (SIDE, SIDE))
    layers = Stack(material).read()
    assert [bool(layer.values["shares"]) for layer in layers] == [has_map] * 2
    assert scenes.gap(result, pixels) > 100
    assert disagreement(result, pixels, layers, slack=2e-5) <= 1


def test_the_blend_between_two_vertex_colors_follows_their_swatches(addon):
    scenes.reset()
    material = scenes.new_material()
    node = material.node_tree.nodes.new("ShaderNodeVertexColor")
    plug(node.outputs["Color"], [scenes.principled(material).inputs["Base Color"]])
    editing.add_layer([material], swapping((RED, BLUE), (GREEN, GREEN)))
    assert Stack(material).read()[0].values["blended"]
