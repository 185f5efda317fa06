"""Bakes keep their colors in other working spaces and color configurations."""

import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
import scenes
from colorway.addon.blender.edit import editing
from models import (
    bake,
    node,
    paint,
)
from node_colors import (
    NEUTRAL,
)

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Blender 4.5 has only one working space")
@pytest.mark.parametrize("space", ["Linear Rec.2020", "ACEScg"])
def test_red_stays_red_in_another_working_space(space):
    bpy.ops.wm.set_working_color_space(working_space=space)
    plain, through_nodes = (scenes.textured_quad(scenes.solid((255, 0, 0))) for _ in range(2))
    live = through_nodes[1]
    paint(live, node(live, "MixRGB", 0, scenes.image_node(live).outputs[0]).outputs[0])
    for obj, material in (plain, through_nodes):
        editing.add_layer([material], NEUTRAL)
        assert scenes.gap(scenes.baked_pixels(bake([obj])[0]), scenes.solid((255, 0, 0))) <= 1


_UNDER_ACES = """
import checkout, colorway, scenes
from colorway.addon.blender.edit import editing
from colorway.addon.methods.registry import METHODS
from models import bake, node, paint
colorway.register()
try:
    scenes.reset()
    for through_nodes in (False, True):
        obj, live = scenes.textured_quad(scenes.solid((255, 0, 0)))
        if through_nodes:
            paint(live, node(live, "MixRGB", 0, scenes.image_node(live).outputs[0]).outputs[0])
        editing.add_layer([live], METHODS["tint"].layer())
        print("texel", *scenes.baked_pixels(bake([obj])[0])[0, 0])
finally:
    colorway.unregister()
"""


def test_red_stays_red_under_an_aces_configuration():
    variables = {**os.environ, "OCIO": "ocio://cg-config-v2.1.0_aces-v1.3_ocio-v2.3"}
    done = subprocess.run(
        [sys.executable, "-c", _UNDER_ACES],
        cwd=Path(__file__).parents[1] / "support",
        env=variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "aces" in (done.stdout + done.stderr).lower()
    texels = [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("texel")]
    assert len(texels) == 2 and scenes.gap(texels, (255, 0, 0, 255)) <= 1
