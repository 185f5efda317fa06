"""Windows on Arm has no isal, so zlib writes PNG files there."""

import subprocess

import checkout
import numpy as np
from PIL import Image

WRITE = """
import numpy as np
sys.modules["isal"] = None
from colorway.addon.files import png
open("made.png", "wb").write(png.encode(np.load("pixels.npy")))
"""


def test_a_picture_of_several_strips_reads_back_whole(tmp_path):
    pixels = np.random.RandomState(0).randint(0, 4, (900, 700, 4)).astype(np.uint8)
    np.save(tmp_path / "pixels.npy", pixels)
    subprocess.run(checkout.python(WRITE), cwd=tmp_path, check=True)
    with Image.open(tmp_path / "made.png") as made:
        assert np.array_equal(made, pixels)
