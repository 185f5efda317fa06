"""Small stacks and plain colors for the tests of the previews."""

import numpy as np
import scenes
from cases import probe_pixels
from colorway.addon.blender.edit import editing
from colorway.addon.color.colors import from_bytes
from colorway.addon.methods.registry import METHODS
from previews import drawn_scene

RED, GREEN, BLUE, WHITE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4


def tint(color):
    return METHODS["tint"].layer({"color": from_bytes([color])[0]})


WARM = tint((255, 180, 90))


def stacked(pixels, layer=WARM, **image_settings):
    obj, material = scenes.textured_quad(pixels, **image_settings)
    return obj, material, editing.add_layer([material], layer)[0]


def opaque_probe():
    return probe_pixels() | np.array([0, 0, 0, 255], np.uint8)


def colors_across(count):
    """The middle of each unit square in a row."""
    return drawn_scene(count, 1, count)[0].tolist()
