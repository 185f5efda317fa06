"""Bakes of a colorway or a gradient for each object."""

import numpy as np
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways, shown_colorway
from colorway.addon.blender.material.scene_values import object_random
from colorway.addon.color.pixels import convert
from models import (
    bake,
    node,
    paint,
    tints,
)
from node_colors import ATLAS

pytestmark = pytest.mark.usefixtures("blender")


NAMES = ["Quad", "Quad.001", "b", "Größe", "騎士", "x" * 63, "Tree 7", "~", "Cube", "Rock", "Hat"]


def test_object_random_is_the_renderers():
    material = scenes.new_material()
    paint(material, node(material, "ObjectInfo").outputs["Random"])
    for k, name in enumerate(NAMES):
        scenes.new_quad(material, name, at=(k, 0))
    with scenes.Showing([material]):
        shown = scenes.render(len(NAMES), 1, len(NAMES))[0, :, 0]
    assert shown == pytest.approx([object_random(name) for name in NAMES], abs=1e-3)


@pytest.mark.parametrize("by", ["assigned", "random", "atlas object", "atlas random"])
def test_each_object_bakes_as_it_looks(by):
    live = scenes.new_material(scenes.user_image(scenes.solid((255, 255, 255))))
    objects = [scenes.new_quad(live, name, at=(k, 0)) for k, name in enumerate(NAMES)]
    for k, obj in enumerate(objects):
        obj.data, obj["colorway"], obj["gradient"] = objects[0].data, k % 4, k - 2
    if by.startswith("atlas"):
        editing.add_layer([live], ATLAS.changed({"index_from": by.split()[1]}))
    else:
        tints(objects)
        Colorways.of(live).data.per_object = by
    with scenes.Showing([live]):
        shown = convert(scenes.render(len(NAMES), 1, len(NAMES)), np.uint8)[0]
    assert len(bake(objects)) == len(np.unique(shown, axis=0)) == 3
    assert np.array_equal([scenes.baked_pixels(k.active_material)[0, 0] for k in objects], shown)
    assert by != "assigned" or shown_colorway(live, objects[2]) == "Green"
