"""`blender -c colorway`, which only a real Blender can dispatch."""

import json
import os
import shutil
import subprocess

import pytest
import scenes
from colorway.addon.files.images import encode_image, read_image

from . import harness

pytestmark = pytest.mark.window


def test_the_command_runs_inside_blender(window_zip, tmp_path):
    variables = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    variables.pop("PYTHONPATH", None)

    def command(text):
        options = {"cwd": tmp_path, "env": variables, "timeout": harness.TIMEOUT, "text": True}
        return subprocess.run(
            [harness.blender(), "-c", *text.split()], capture_output=True, **options
        )

    shutil.copy(window_zip, tmp_path / "colorway.zip")
    assert command("extension install-file -r user_default -e colorway.zip").returncode == 0
    (tmp_path / "white.png").write_bytes(encode_image(scenes.solid((255, 255, 255))))
    (tmp_path / "tri.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    (tmp_path / "look.json").write_text(
        json.dumps({"layers": [{"method": "tint", "color": "#336699"}]})
    )
    for out in ("out", "tri.glb"):
        done = command(f"colorway bake tri.obj --image white.png --recipe look.json -o {out}")
        assert done.returncode == 0, done.stderr
    assert read_image(tmp_path / "out/white_recolored.png")[0, 0].tolist() == [51, 102, 153, 255]
    failed = command("colorway bake gone.glb --recipe look.json -o out")
    assert (
        failed.returncode == 1 and "gone.glb" in failed.stderr and "Traceback" not in failed.stderr
    )
