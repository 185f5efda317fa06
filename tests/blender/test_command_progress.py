"""The progress bar reaches a terminal although Blender's own printing is shut off."""

import os
import subprocess
from contextlib import suppress

import pytest
from checkout import python
from PIL import Image


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminal in Python")
def test_bake_shows_its_progress(tmp_path):
    Image.new("RGB", (4, 4), "#c82828").save(tmp_path / "a.png")
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    command = python("from colorway.addon.cli import main; sys.exit(main(sys.argv[1:]))")
    command += ["bake", "a.obj", "--image", "a.png", "--swap", "#c82828=#2040d0", "-o", "out"]
    screen, terminal = os.openpty()
    done = subprocess.run(command, cwd=tmp_path, stderr=terminal, timeout=120)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", 0) as stream, suppress(OSError):  # How Linux says "the end".
        while more := stream.read(4096):
            shown += more
    assert done.returncode == 0 and b"%" in shown
    assert shown.endswith(b" " * 40 + b"\r")
