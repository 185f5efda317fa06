"""Generating for several models merges their lists, but not if it is refused."""

import bpy
import pytest
import scenes
from colorway.addon.blender.material.colorways import Colorways
from colorway_scenes import layer, select
from generating import shoe

ops = bpy.ops.colorway


@pytest.mark.parametrize("name", ["generate", "shuffle", "crowd"])
def test_the_lists_stay_apart(blender, name):
    def lists():
        return [Colorways.of(obj.active_material).names for obj in objects]

    objects = []
    for colorway in ("Left", "Right"):
        objects.append(scenes.textured_quad(shoe())[0])
        select(objects[-1])
        ops.find_colors()
        ops.add_colorway(name=colorway)
    select(*objects)
    swatches = [swatch for obj in objects for swatch in layer(obj).settings.swaps]
    for swatch in swatches:
        swatch.locked = True
    with pytest.raises(RuntimeError, match="all swatches are locked"):
        getattr(ops, name)()
    assert lists() == [["Left"], ["Right"]]
    swatches[0].locked = False
    getattr(ops, name)()
    assert lists()[0] == lists()[1]
