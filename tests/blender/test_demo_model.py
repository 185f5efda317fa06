"""The built-in rocket and its picture."""

import bpy
import numpy as np
import pytest
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake
from colorway.addon.blender.data.images import read_pixels
from colorway.addon.demo import lineup, model, scene, shape, texture
from colorway.addon.files.images import decode_image
from colorway.addon.stack.finishes import finish_name


@pytest.fixture
def rocket():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return model.add_model(bpy.context)


@pytest.mark.parametrize("size", [200, 512])
def test_the_texture_is_opaque_and_shaded_and_shows_every_paint(size):
    pixels = texture.paint(size)
    assert (pixels.shape, pixels.dtype) == ((size, size, 4), np.uint8)
    assert pixels[..., 3].min() == 255
    assert pixels[..., :3].max(axis=2).min() > 0, "a texel was left unpainted"
    assert len(np.unique(pixels.view(np.uint32))) > 1000
    for name, code in texture.PAINTS.items():
        distance = np.abs(pixels[..., :3] - np.array(list(bytes.fromhex(code[1:])))).max(axis=2)
        assert (distance < 24).mean() > 0.01, name


def test_the_model_is_a_valid_mesh_that_wears_the_packed_texture(rocket):
    assert bpy.context.active_object == rocket
    assert not rocket.data.validate()
    assert all(face.use_smooth for face in rocket.data.polygons)
    shader = rocket.active_material.node_tree.nodes["Principled BSDF"]
    image = shader.inputs["Base Color"].links[0].from_node.image
    assert image.packed_file
    assert np.array_equal(read_pixels(image), texture.paint())


def test_the_demo_has_parts_that_differ_from_their_paint_and_finishes(blender):
    demo = scene.add_demo(bpy.context)
    (variant,) = (k for k in plan([demo], every_colorway=True) if k.colorway == "Lagoon")
    (layer,) = variant.layers
    swatches = {swatch.name: swatch for swatch in layer.values["swaps"]}
    assert swatches["Nose"].is_part and finish_name(swatches["Nozzle"]) == "Copper"
    (data,) = Bake([variant]).run().textures[0].files.values()
    pixels = decode_image(data, "Lagoon")

    def strongest(piece, u, v):
        x, y = piece.to_texture(u, v)
        return pixels[int((1 - y) * len(pixels)), int(x * len(pixels)), :3].argmax()

    nose, fin = strongest(shape.HULL, 0.2, 0.9), strongest(shape.FIN, 0.3, 0.8)
    nozzle, belt = strongest(shape.NOZZLE, 0.2, 0.3), strongest(shape.HULL, 0.2, 0.25)
    assert (nose, fin, nozzle, belt) == (0, 1, 0, 2)  # Coral, teal, copper and navy.


def test_the_lineup_shows_each_render_whole():
    renders = np.zeros((2, 80, 80, 4), np.uint8)
    renders[0, 10:70, 20:60], renders[1, 10:70, 20:60] = (255, 0, 0, 255), (0, 0, 255, 255)
    left, right = np.array_split(lineup.lineup(list(renders)), 2, axis=1)
    assert (left == (255, 0, 0, 255)).all(axis=2).sum() == 60 * 40
    assert (right == (0, 0, 255, 255)).all(axis=2).sum() == 60 * 40
