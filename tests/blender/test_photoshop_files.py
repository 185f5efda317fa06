"""Real Photoshop files, checked against Blender's OpenImageIO."""

import json

import numpy as np
from colorway.addon.files import oiio
from colorway.addon.files.layered import flatten, read_layered


def test_real_files(assets):
    expected = json.loads((assets / "layered/layers.json").read_bytes())
    del expected["_method"]
    for name, facts in expected.items():
        path = assets / "layered" / name
        sprite = read_layered(path)
        wanted = [layer for layer in facts["reference"]["layers"] if layer["kind"] != "group"]
        assert [sprite.width, sprite.height] == facts["reference"]["size"]
        with oiio._input(path, name) as source:
            # OpenImageIO has the merged image first, and an empty image for each end of a group.
            numbers = [k for k in range(1, 9) if source.seek_subimage(k, 0) and source.spec().width]
            for number, layer, row in zip(numbers, sprite.layers, wanted, strict=True):
                height, width = layer.pixels.shape[:2]
                assert [layer.left, layer.top, layer.left + width, layer.top + height] == row[
                    "bbox"
                ]
                assert (layer.name, layer.visible) == (row["name"], row["visible"])
                assert source.seek_subimage(number, 0)
                samples = source.read_image("uint8")
                shown = layer.pixels[..., 3] > 0
                assert np.array_equal(layer.pixels[shown, : samples.shape[2]], samples[shown])
        # Photoshop's own merged image, which it rounds to 8 bits after each layer.
        assert np.abs(flatten(sprite).astype(int) - oiio.read(path, name)).max() <= 1
