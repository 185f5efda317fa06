"""File > Export > FBX and OBJ cannot be served, so they are announced."""

import ctypes
import os
import subprocess
import sys

import bpy
import checkout
import pytest
import scenes
from models import (
    bake,
)

pytestmark = pytest.mark.usefixtures("blender")


def said(capfd, path, **options):
    capfd.readouterr()
    bpy.ops.export_scene.fbx(filepath=str(path), **options)
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
    return "".join(capfd.readouterr())


def test_every_fbx_export_of_a_live_stack_is_told_once(quad, tmp_path, capfd):
    for frame in (1, 5):
        quad.keyframe_insert("location", frame=frame)
    for _ in range(2):
        text = said(capfd, tmp_path / "out.fbx")
        assert text.count("'Paint' will lose its color") == 1 and "Colorway's Export Model" in text


def test_an_fbx_export_that_loses_nothing_is_not_told(quad, tmp_path, capfd):
    bpy.context.view_layer.update()
    scenes.new_quad(name="Other")
    quad.select_set(False)
    assert "Colorway" not in said(capfd, tmp_path / "out.fbx", use_selection=True)
    bake([quad])
    assert "Colorway" not in said(capfd, tmp_path / "out.fbx")


def test_a_script_is_told_once_before_it_can_export_an_obj(quad, tmp_path):
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend"))
    script = f"""
import runpy, sys
runpy.run_path({checkout.__file__!r})
import bpy, colorway
colorway.register()
for _ in range(2):
    bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "a.blend")!r})
    bpy.ops.wm.obj_export(filepath={str(tmp_path / "out.obj")!r})
    print("exported", file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    before, after, _ = done.stderr.split("exported\n")
    assert "OBJ" in before and "Colorway's Export Model" in before and "Colorway" not in after
